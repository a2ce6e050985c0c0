"""Reconstruct the text of each sentence from its words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from prepdb.ingest.conll.arrays import make_string_array, to_arrow
from prepdb.ingest.conll.words import NOT_MULTIWORD, Words

_EMPTY, _SPACE = make_string_array(["", " "])


def build_sentence_texts(words: Words) -> pa.Array:
    """Return each sentence as it is written: with multiword tokens unsplit, and a space wherever `space_after` says."""
    spellings = pa.concat_arrays([words.form.values, words.multiword.values])
    is_single_word = words.multiword.is_in(NOT_MULTIWORD)
    codes = np.where(is_single_word, words.form.codes, words.multiword.codes.astype(np.int32) + len(words.form.values))
    spaced_spellings = pa.concat_arrays([spellings, pc.binary_join_element_wise(spellings, _EMPTY, _SPACE)])
    token_texts = spaced_spellings.take(to_arrow(codes + words.space_after * np.int32(len(spellings))))
    # The tokens are adjacent in one buffer, so a sentence only needs the offset of its first token.
    _, offset_buffer, data_buffer = token_texts.buffers()
    sentence_bounds = np.append(np.flatnonzero(words.position == 1), len(words))
    offsets = np.frombuffer(offset_buffer, np.int32, len(words) + 1).take(sentence_bounds)
    texts = pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), data_buffer)
    return pc.ascii_rtrim(texts, " ")
