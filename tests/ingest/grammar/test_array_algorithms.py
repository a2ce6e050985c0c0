"""Compare the array algorithms behind the rules with plain Python."""

import re

import numpy as np
import pytest

from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import find_true_indices, select_first_true
from prepdb.ingest.grammar.subtrees import extend_within_subtrees
from prepdb.ingest.grammar.text_search import find_lowercase_indices, find_rows_equal_to, find_rows_matching

TEXTS = ["Über", "", "a|b", "ad²", "_", "", "FÜR", "__", "über", "x_", "In", "_", "\u212aurz"]


def make_column(texts):
    """Return a column whose dictionary is a slice of a longer array."""
    column = Column.from_codes(np.arange(len(texts) + 1), ["|_prefix", *texts])
    return Column(column.codes[1:] - 1, column.values[1:])


@pytest.mark.parametrize("density", [0, 0.01, 0.05, 0.1, 0.5, 1])
def test_true_indices_are_found_at_any_density(density):
    mask = np.random.default_rng(0).random(1000) < density
    assert find_true_indices(mask).tolist() == [index for index, is_true in enumerate(mask) if is_true]


def test_first_true_mask_selects_the_value():
    choices = [(7, np.array([True, False, True, False])), (0, np.array([True, True, False, False]))]
    assert select_first_true(choices, default=3).tolist() == [7, 0, 7, 3]


@pytest.mark.parametrize("texts", [TEXTS, [""], []])
def test_text_search_agrees_with_python(texts):
    column = make_column(texts)
    pattern, vocabulary = r"\||²$|^_+$", ["in", "über", "für", "kurz"]
    assert find_rows_matching(column, pattern, "|²_").tolist() == [
        row for row, text in enumerate(texts) if re.search(pattern, text)
    ]
    assert find_rows_equal_to(column, "", "_", "über").tolist() == [
        row for row, text in enumerate(texts) if text in ("", "_", "über")
    ]
    assert find_lowercase_indices(column, vocabulary).tolist() == [
        vocabulary.index(text.lower()) if text.lower() in vocabulary else -1 for text in texts
    ]


@pytest.mark.parametrize("seed", range(20))
def test_ranges_extend_to_the_ends_of_their_subtrees(seed):
    random = np.random.default_rng(seed)
    row_count = 60
    # Even seeds give deep trees, and odd seeds give cycles.
    parents = np.clip(np.arange(row_count) + random.choice([-3, -2, -1, -1, 2 if seed % 2 else -1], row_count), -1, 59)
    sequence = np.flatnonzero(random.random(row_count) < 0.8)
    roots, indices = random.integers(-1, row_count, 15), random.integers(0, len(sequence), 15)

    def is_in_subtree(row, root):
        path = []
        while row != -1 and row not in path:
            path.append(row)
            row = parents[row]
        return root in (path if row == -1 else path[: path.index(row) + 1])  # The path ends where a cycle starts.

    def find_end(index, root, step):
        while 0 <= index + step < len(sequence) and is_in_subtree(sequence[index + step], root):
            index += step
        return index

    starts, ends = extend_within_subtrees(parents, roots, sequence, indices, indices)
    assert starts.tolist() == [find_end(index, root, -1) for index, root in zip(indices, roots, strict=True)]
    assert ends.tolist() == [find_end(index, root, 1) for index, root in zip(indices, roots, strict=True)]
