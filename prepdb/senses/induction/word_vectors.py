"""Word vectors from the contexts in which words occur as the objects or governors of prepositions."""

import numpy as np
import polars as pl
import scipy.sparse

from prepdb.clustering.geometry import normalize_rows
from prepdb.evaluation.arrays import NumericArray
from prepdb.senses.induction.points import EmbeddingTable, find_enum_indices
from prepdb.senses.induction.settings import InductionSettings
from prepdb.senses.induction.svd import compute_principal_axes

_CONTEXT_SMOOTHING = 0.75
_MIN_PMI = 1e-9  # A smaller value is a rounding error of 0.


def fit_word_vectors(contexts: pl.DataFrame, weight: float, settings: InductionSettings) -> EmbeddingTable:
    """Embed words by truncated SVD of their PPMI profiles, so that evidence about `Stunde` generalises to `Woche`.

    `contexts` has one row per occurrence, with the column `word` and one column per context type.
    """
    words = count_values(contexts["word"].drop_nulls()).head(settings.vocabulary_size)
    profiles = compute_profiles(contexts, words["word"])
    if not profiles.nnz:
        return EmbeddingTable.from_vectors(words["word"], np.zeros((len(words), 0)))
    counts = words["count"].to_numpy().astype(np.float32)
    # The profiles of frequent words are more reliable, so they get more weight in the decomposition.
    weighted_profiles = scipy.sparse.diags_array(counts**0.25) @ profiles
    vectors = profiles @ compute_principal_axes(weighted_profiles, min(settings.word_dimensions, *profiles.shape)).T
    vectors = normalize_rows(vectors - np.average(vectors, axis=0, weights=counts))
    shrinkage = np.sqrt(counts / (counts + 3))  # This shrinks the vectors of rare words towards the mean.
    return EmbeddingTable.from_vectors(words["word"], weight * shrinkage[:, None] * vectors)


def compute_profiles(contexts: pl.DataFrame, vocabulary: pl.Series) -> scipy.sparse.csr_array:
    """Return the smoothed PPMI of each word of `vocabulary` with its contexts, with unit length for each context type.

    The columns are sorted by context type and then by context. A context that only one word has is omitted, because
    it contributes nothing to the similarity of words.
    """
    word_indices = find_enum_indices(contexts["word"], pl.Enum(vocabulary))
    blocks = [
        _compute_profile_block(word_indices, contexts[context_type], len(vocabulary))
        for context_type in sorted(contexts.drop("word").columns)
    ]
    return scipy.sparse.hstack(blocks, format="csr", dtype=np.float32)


def count_values(column: pl.Series) -> pl.DataFrame:
    """Return the distinct values of `column` with their `count`, sorted by descending count and then by value.

    Null is counted as the empty string.
    """
    counts = column.value_counts().with_columns(pl.col(column.name).cast(pl.String).fill_null(""))
    return counts.group_by(column.name).sum().sort("count", column.name, descending=[True, False])


def _compute_profile_block(word_indices: NumericArray, contexts: pl.Series, word_count: int) -> scipy.sparse.csr_array:
    context_names = contexts.unique().drop_nulls().cast(pl.String).sort()
    context_indices = find_enum_indices(contexts, pl.Enum(context_names))
    is_counted = (word_indices >= 0) & (context_indices >= 0)
    cells = (word_indices[is_counted], context_indices[is_counted])
    counts = scipy.sparse.csr_array((np.ones(is_counted.sum()), cells), (word_count, len(context_names))).tocoo()

    word_totals, context_totals = counts.sum(axis=1), counts.sum(axis=0) ** _CONTEXT_SMOOTHING
    pmi = np.log2(counts.data * context_totals.sum() / (word_totals[counts.row] * context_totals[counts.col]))
    is_positive = pmi > _MIN_PMI
    is_shared_context = np.bincount(counts.col[is_positive], minlength=len(context_names)) > 1
    is_included = is_positive & is_shared_context[counts.col]

    rows, columns, weights = counts.row[is_included], counts.col[is_included], pmi[is_included]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return scipy.sparse.csr_array((weights, (rows, columns)), counts.shape)[:, is_shared_context]
