"""Detect a file's annotation scheme, and reject the files and sentences whose annotation cannot be counted."""

import numpy as np

from prepdb.common.errors import PrepdbError
from prepdb.ingest.conll.arrays import NO_ROW, BoolArray, IntArray
from prepdb.ingest.conll.block_parser import ParsedBlock
from prepdb.ingest.conll.words import UNATTACHED, Words, is_neutral_label
from prepdb.ingest.grammar.schemes import SCHEMES, SCHEMES_BY_NAME
from prepdb.ingest.grammar.tags import WordClass, compute_tag_codes, get_word_classes
from prepdb.ingest.grammar.text_search import find_rows_matching
from prepdb.ingest.grammar.tree import Nodes, Tree
from prepdb.ingest.sources.blocks import Block
from prepdb.ingest.sources.layouts import MASK_CHARACTER, PARSER_OUTPUT

WITHHELD_REASON = "its words are withheld"

_SCHEME_NAMES = list(SCHEMES_BY_NAME)
# An anomaly that affects at most this many words is no evidence against a file.
_MAX_TOLERATED_WORDS = 5
_MIN_TAGGED_SHARE = 0.5
_MAX_UNKNOWN_LABEL_SHARE = 0.1
_MAX_EXAMPLE_LABELS = 5
_FLAT_VOTE, _NESTED_VOTE = 4, -1
_COLUMNS_HINT = "If the labels are in another column, name the columns with --columns."


def detect_schemes(words: Words, bounds: IntArray, block: Block, requested_scheme: str | None) -> list[str]:
    """Return the scheme name of each file in `block`. File `i` has the rows from `bounds[i]` up to `bounds[i + 1]`.

    Raise PrepdbError if a file is not tagged or not parsed, or if its labels do not fit `requested_scheme` or, without
    one, any scheme.
    """
    matcher = _LabelMatcher(words.deprel.values.to_pylist())
    word_classes = get_word_classes(compute_tag_codes(words), prefer_upos=False)
    flatness_votes = _compute_flatness_votes(words, word_classes)
    # The output of --parser is exempt, because a parser may find no structure in a list of words.
    requires_structure = block.layout != PARSER_OUTPUT
    scheme_names = []
    for path, start, end in zip(block.paths, bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        rows = slice(start, end)
        if requires_structure and _lacks_heads(words.head[rows], words.position[rows]):
            raise PrepdbError(f"{path} is not dependency-parsed: no word has a head. Run a parser on it first.")
        if np.count_nonzero(word_classes[rows]) < _MIN_TAGGED_SHARE * (end - start):
            raise PrepdbError(
                f"{path} has no part-of-speech tags in a known tag set (UPOS, STTS or Penn), and prepositions are "
                "identified by their tag. Run a tagger on it, or name the tag column with --columns."
            )
        label_counts = np.bincount(words.deprel.codes[rows], minlength=len(matcher.labels))
        is_unlabelled = not label_counts[matcher.is_informative].any()
        if requires_structure and is_unlabelled and _is_structure_expected(words.position[rows], word_classes[rows]):
            labels = " and ".join(repr(matcher.labels[index]) for index in np.flatnonzero(label_counts))
            raise PrepdbError(
                f"{path} is not dependency-parsed: its heads are dummies, with no label but {labels}. "
                f"Run a parser on it first. {_COLUMNS_HINT}"
            )
        scheme_name = matcher.select_scheme(label_counts, requested_scheme, path)
        if not requested_scheme and scheme_name == "TIGER nested" and flatness_votes[rows].sum() > 0:
            scheme_name = "TIGER flat"
        scheme_names.append(scheme_name)
    return scheme_names


class _LabelMatcher:
    """Compares the distinct dependency labels of a block with those of each scheme."""

    def __init__(self, labels: list[str]) -> None:
        self.labels = labels
        self.is_informative = np.array([not is_neutral_label(label) for label in labels], bool)
        # Both masks have the shape (schemes, labels).
        self._is_known = np.array([[bool(scheme.get_role(label)) for label in labels] for scheme in SCHEMES], bool)
        self._is_known &= self.is_informative
        self._is_distinctive = np.array(
            [[label in scheme.distinctive_labels for label in labels] for scheme in SCHEMES], bool
        )

    def select_scheme(self, label_counts: IntArray, requested_scheme: str | None, path: str) -> str:
        """Return `requested_scheme`, or else the scheme that knows the labels of the most words.

        Raise PrepdbError if that scheme does not know at least half of the informative labels in `label_counts`. A
        detected scheme must also stay within _MAX_UNKNOWN_LABEL_SHARE.
        """
        known_counts = self._is_known @ label_counts
        if requested_scheme:
            scheme_index = _SCHEME_NAMES.index(requested_scheme)
        else:
            scheme_index = int(np.lexsort((-(self._is_distinctive @ label_counts), -known_counts))[0])
        informative_count = label_counts[self.is_informative].sum()
        unknown_count = informative_count - known_counts[scheme_index]
        is_mostly_unknown = 0 < informative_count <= 2 * unknown_count
        exceeds_tolerance = unknown_count > max(_MAX_UNKNOWN_LABEL_SHARE * informative_count, _MAX_TOLERATED_WORDS)
        if is_mostly_unknown or (exceeds_tolerance and not requested_scheme):
            problem = (
                f"do not fit the scheme {requested_scheme}. Omit --scheme" if requested_scheme else "fit no scheme"
            )
            raise PrepdbError(
                f"{path}: its dependency labels ({self._format_unknown_labels(label_counts, scheme_index)}) {problem}. "
                f"Each file must use one of these schemes: {', '.join(_SCHEME_NAMES)}. {_COLUMNS_HINT}"
            )
        return _SCHEME_NAMES[scheme_index]

    def _format_unknown_labels(self, label_counts: IntArray, scheme_index: int) -> str:
        """Return a comma-separated list of the most frequent labels that the scheme does not know."""
        unknown_counts = label_counts * (self.is_informative & ~self._is_known[scheme_index])
        most_frequent = np.argsort(-unknown_counts, kind="stable")[:_MAX_EXAMPLE_LABELS]
        return ", ".join(repr(self.labels[index]) for index in most_frequent if unknown_counts[index])


def _lacks_heads(heads: IntArray, positions: IntArray) -> bool:
    """Return whether no word has a head. If all sentences are short, attachment to the root counts as a head."""
    if not len(heads):
        return False
    return bool(heads.max() <= (0 if positions.max() > _MAX_TOLERATED_WORDS else UNATTACHED))


def _is_structure_expected(positions: IntArray, word_classes: IntArray) -> bool:
    """Return whether these words must have dependency labels. A greeting or heading may consist of only a root."""
    is_non_initial = (positions > 1) & (word_classes != WordClass.PUNCTUATION.value)
    has_phrase = is_non_initial.any() and (word_classes == WordClass.ADPOSITION.value).any()
    return bool(has_phrase or np.count_nonzero(is_non_initial) > _MAX_TOLERATED_WORDS)


def _compute_flatness_votes(words: Words, word_classes: IntArray) -> IntArray:
    """Return each word's vote for flat (positive) or nested (negative) TIGER annotation.

    A modifier of a preposition's object votes flat if it depends on the preposition, and nested if it depends on the
    object. Flat votes have more weight: parsers trained on flat trees nest about half of their phrases, those trained
    on nested trees rarely flatten any, and treating a nested phrase as flat causes few errors.
    """
    parents = words.parent
    has_adposition_parent = np.append(word_classes == WordClass.ADPOSITION.value, False).take(parents)
    noun_rows = np.flatnonzero(has_adposition_parent[:-1] & (word_classes == WordClass.NOUN.value))
    vote_by_parent = np.zeros(len(parents), np.int8)
    vote_by_parent[noun_rows] = _NESTED_VOTE
    vote_by_parent[parents[noun_rows]] = _FLAT_VOTE
    vote_by_parent[NO_ROW] = 0
    has_modifier_label = words.deprel.map_values(lambda label: label.lower() in ("nk", "mnr", "pg", "ag"), bool)
    is_modifier = has_modifier_label & (words.head > 0)
    object_rows = noun_rows[words.deprel.take(noun_rows).matches("(?i)^nk$")]
    is_modifier[object_rows] = False
    return vote_by_parent.take(parents[:-1]) * is_modifier


def reject_inconsistent_sentences(block: ParsedBlock, tree: Tree) -> None:
    """Record an error for each sentence whose annotation differs from that of its file, as after a concatenation."""
    words = tree.words
    sentences = np.arange(block.sentence_count)
    lengths = np.zeros(len(sentences), int)
    lengths[words.sentence[tree.sentence_starts]] = np.diff(tree.sentence_starts, append=len(words))

    def count_by_sentence(nodes: Nodes) -> IntArray:
        return np.bincount(words.sentence[nodes.rows], minlength=len(sentences))

    def reject_sentences(mask: BoolArray, reason: str) -> None:
        block.errors.add_for_rows(sentences[mask], sentences, block.sentence_lines, reason)

    masked = Nodes(tree, find_rows_matching(words.form, f"^{MASK_CHARACTER}+$", MASK_CHARACTER))
    masked_counts = count_by_sentence(masked[~masked.has_class(WordClass.PUNCTUATION, WordClass.OTHER)])
    reject_sentences((masked_counts > 1) & (2 * masked_counts > lengths), WITHHELD_REASON)

    without_role = tree.select_by_mask(tree.role[:-1] == 0)
    roleless_counts = count_by_sentence(without_role)
    foreign_counts = count_by_sentence(without_role[~without_role.label.map_values(is_neutral_label, bool)])
    informative_counts = lengths - roleless_counts + foreign_counts
    reject_sentences(
        (foreign_counts > 2) & (2 * foreign_counts > informative_counts), "the labels do not fit the scheme of the file"
    )

    untagged_counts = count_by_sentence(tree.select_by_class(WordClass.UNKNOWN))
    reject_sentences(
        (untagged_counts > 2) & (2 * untagged_counts > lengths), "the sentence has no known part-of-speech tags"
    )

    unlabelled = without_role[(roleless_counts == lengths).take(without_role.read_values(words.sentence))]
    is_dummy = unlabelled.label.matches("(?i)^(root|[_-]*)$") & ~unlabelled.has_class(WordClass.PUNCTUATION)
    dummy_counts = count_by_sentence(unlabelled[is_dummy])
    reject_sentences((dummy_counts > 2) & (2 * dummy_counts > lengths), "the sentence is not parsed")
