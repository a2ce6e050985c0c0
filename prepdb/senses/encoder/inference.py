"""Compute the vectors of a preposition, its object and its governor in a middle layer of a pretrained transformer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from prepdb.common.cores import get_core_count
from prepdb.senses.encoder.conversion import load_tokenizer
from prepdb.senses.encoder.models import get_model_id, prepare_model

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

# The number of subwords in a window, including the preposition's. Inference time is proportional to it.
DEFAULT_WINDOW_WIDTH = 18

# A row of vectors is the concatenation of one vector for each of these words.
ROLES = ("preposition", "object", "governor")
CONTEXT_COLUMNS = ["before", "word", "after", "object_start", "object_end", "governor_start", "governor_end"]

_MAX_CHARACTERS_PER_SUBWORD = 16  # This exceeds the average subword length of every script.
_MAX_BATCH_SUBWORDS = 384  # Larger batches do not fit in the processor's cache.

type SubwordIds = tuple[int, ...]
type Vectors = NDArray[np.float16]


class Window(NamedTuple):
    """The model input for one occurrence.

    `ids` holds the start token and the subwords. The end token is omitted because it adds no information.
    `spans` selects from `ids` the subwords of each of ROLES. A span is empty if the word is not in the window.
    """

    ids: SubwordIds
    spans: tuple[slice, ...]


class Encoder:
    """A lazily loaded transformer that turns words in context into vectors.

    `model` is a directory, a Hub name with an optional `@revision`, or None for the default model. Each call runs on
    one core. Threads can share an encoder, which scales better than splitting one batch between cores.
    """

    def __init__(self, model: str | None = None, width: int = DEFAULT_WINDOW_WIDTH) -> None:
        self.model = model
        self.width = width

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickle to a shared instance, so that a worker process loads the model once for all its tasks."""
        return _get_shared_encoder, (self.model, self.width)

    @cached_property
    def name(self) -> str:
        """The key of this encoder's vectors. Encoders with equal names compute interchangeable vectors."""
        return f"{get_model_id(self.model)} width={self.width} pooling={'+'.join(ROLES)}"

    @cached_property
    def dimensions(self) -> int:
        return self._compute_hidden_states([(self._start_token_id,)]).shape[2]

    def encode_contexts(self, contexts: pl.DataFrame) -> Vectors:
        """Return, for each row of `contexts`, the mean hidden state of the subwords of each of ROLES, concatenated.

        `contexts` has CONTEXT_COLUMNS. The starts and ends are character offsets in before + word + after, or null.
        The vector of a word that is missing or outside the window is NaN. No row depends on the other rows.
        """
        vectors = np.full((len(contexts), len(ROLES), self.dimensions), np.nan, np.float16)
        spans_by_window: dict[SubwordIds, list[tuple[int, int, slice]]] = defaultdict(list)
        for row, window in enumerate(self.build_windows(contexts)):
            spans_by_window[window.ids] += [
                (row, role, span) for role, span in enumerate(window.spans) if span.start < span.stop
            ]
        for batch in _batch_by_length(spans_by_window):
            for ids, hidden_states in zip(batch, self._compute_hidden_states(batch), strict=True):
                for row, role, span in spans_by_window[ids]:
                    vectors[row, role] = hidden_states[span].mean(axis=0)
        return vectors.reshape(len(contexts), len(ROLES) * self.dimensions)

    def build_windows(self, contexts: pl.DataFrame) -> list[Window]:
        """Return a window for each row of `contexts`, centred on the word but shifted to stay inside the sentence.

        All words of a short sentence therefore have the same `ids`, and the sentence is encoded only once.
        """
        max_characters = self.width * _MAX_CHARACTERS_PER_SUBWORD
        before = pl.col("before").fill_null("").str.tail(max_characters)
        word, after = (pl.col(column).fill_null("").str.head(max_characters) for column in ("word", "after"))
        cut_length = (pl.col("before").str.len_chars() - before.str.len_chars()).fill_null(0).cast(pl.Int64)
        texts = contexts.select(
            (before + word + after).alias("text"),
            before.str.len_chars().alias("word_start"),
            (before + word).str.len_chars().alias("word_end"),
            *(pl.col(column).cast(pl.Int64) - cut_length for column in CONTEXT_COLUMNS[3:]),
        )
        return [self._build_window(text, offsets) for text, *offsets in texts.iter_rows()]

    def _build_window(self, text: str, offsets: Sequence[int | None]) -> Window:
        """Return the window of `text`. `offsets` has the start and the end of each of ROLES, in characters."""
        ids = self._tokenize_text(text)
        subword_ranges = [self._find_subwords(text, len(ids), *span) for span in batched(offsets, 2, strict=True)]
        window_start = max(0, min(subword_ranges[0].start - self.width // 2, len(ids) - self.width))
        window_ids = ids[window_start : window_start + self.width]
        spans = tuple(
            slice(*(1 + min(max(index - window_start, 0), len(window_ids)) for index in (indices.start, indices.stop)))
            for indices in subword_ranges
        )
        # A text without subwords has only the start token to represent its preposition.
        return Window((self._start_token_id, *window_ids), spans if ids else (slice(0, 1), *spans[1:]))

    def _find_subwords(self, text: str, subword_count: int, start: int | None, end: int | None) -> range:
        """Return the indices of the subwords of `text[start:end]`, or an empty range if `text` lacks that span."""
        if start is None or end is None or start < 0 or end > len(text):
            return range(0)
        end_index = min(max(len(self._tokenize_text(text[:end].rstrip())), 1), subword_count)
        # A word that is fused with the preceding word has no separate subword, so it uses that word's last subword.
        return range(min(len(self._tokenize_text(text[:start].rstrip())), end_index - 1), end_index)

    def _tokenize_text(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _compute_hidden_states(self, batch: Sequence[SubwordIds]) -> NDArray[np.float32]:
        """Return an array of shape (windows, subwords, dimensions)."""
        return np.array(self._network.forward_batch([list(ids) for ids in batch]).last_hidden_state)

    @cached_property
    def _start_token_id(self) -> int:
        return self._tokenizer.encode("a").ids[0]

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        return load_tokenizer(prepare_model(self.model))

    @cached_property
    def _network(self) -> Any:
        # prepare_model precedes the import because it reports a missing `encoder` extra.
        model_directory = prepare_model(self.model)
        import ctranslate2

        return ctranslate2.Encoder(
            str(model_directory), compute_type="int8", inter_threads=get_core_count(), intra_threads=1
        )


def get_preposition_vectors(vectors: Vectors) -> Vectors:
    """Return the columns of `vectors` that belong to the preposition itself."""
    return vectors[:, : vectors.shape[1] // len(ROLES)]


@cache
def _get_shared_encoder(model: str | None, width: int) -> Encoder:
    return Encoder(model, width)


def _batch_by_length(windows: Iterable[SubwordIds]) -> Iterator[tuple[SubwordIds, ...]]:
    """Yield batches of windows of equal length, so that no window needs padding."""
    windows_by_length = defaultdict(list)
    for ids in windows:
        windows_by_length[len(ids)].append(ids)
    for length, group in windows_by_length.items():
        yield from batched(group, max(1, _MAX_BATCH_SUBWORDS // length), strict=False)
