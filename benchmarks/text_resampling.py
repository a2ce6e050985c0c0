"""Feature matrices of bootstrap resamples of a corpus's texts.

A text is a document. In a file that marks no documents, such as those of de-open, it is a block of consecutive
sentences. Each file keeps its number of texts, so that a resample has the same mix of genres.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

BLOCK_SENTENCES = 1000

TEXT_QUERY = f"""
SELECT file, min(sentence) AS first_sentence
FROM sentences_in($corpus)
GROUP BY file, document, CASE WHEN document IS NULL THEN sentence // {BLOCK_SENTENCES} END
ORDER BY ALL
"""
COUNT_QUERY = """
SELECT file, sentence, preposition, feature FROM occurrence_features WHERE corpus = $corpus AND relation = $relation
"""


class RelationCounts(NamedTuple):
    """The counts of one relation in each text.

    `cells_by_text` has shape (n_cells, n_texts). `rows` and `columns` give each cell's preposition and feature.
    The row `len(prepositions)` pools all other prepositions. The features are in alphabetical order.
    """

    prepositions: list[str]
    cells_by_text: csr_array
    rows: np.ndarray
    columns: np.ndarray

    def build_matrix(self, text_weights, prepositions, weighting, top):
        """Return what `db.features` would for a corpus that has each text `text_weights` times."""
        counts = np.zeros((len(self.prepositions) + 1, self.columns.max() + 1))
        counts[self.rows, self.columns] = self.cells_by_text @ text_weights
        selected = counts[[self.prepositions.index(preposition) for preposition in prepositions]]
        columns = np.lexsort((-selected.sum(axis=0), -np.count_nonzero(selected, axis=0)))[:top]
        columns = columns[selected[:, columns].any(axis=0)]
        relative = selected[:, columns] / np.maximum(selected.sum(axis=1, keepdims=True), 1)
        if weighting == "relative":
            return relative
        return np.log2(np.maximum(relative * counts.sum() / counts[:, columns].sum(axis=0), 1))


def read_texts(connection, corpus):
    """Return the columns text (an index), file and first_sentence."""
    return connection.fetch_frame(TEXT_QUERY, {"corpus": corpus}).with_row_index("text")


def read_relation_counts(connection, corpus, relation, texts, prepositions):
    query = f"""
        SELECT text, coalesce(list_position($rows, preposition) - 1, len($rows)) AS row, feature, count(*) AS count
        FROM ({COUNT_QUERY}) AS features
        ASOF JOIN texts ON features.file = texts.file AND sentence >= first_sentence
        GROUP BY ALL
    """
    counts = connection.fetch_frame(query, {"corpus": corpus, "relation": relation, "rows": prepositions}, texts=texts)
    row_count = len(prepositions) + 1
    keys = counts.select((pl.col("feature").rank("dense").cast(pl.Int64) - 1) * row_count + pl.col("row")).to_series()
    distinct_keys, cell_indices = np.unique(keys.to_numpy(), return_inverse=True)
    cells_by_text = csr_array(
        (counts["count"].to_numpy(), (cell_indices, counts["text"].to_numpy())), shape=(len(distinct_keys), len(texts))
    )
    columns, rows = np.divmod(distinct_keys, row_count)
    return RelationCounts(prepositions, cells_by_text, rows, columns)


def draw_text_weights(texts, rng):
    """Return how often each text is drawn, with replacement and within its file."""
    sizes = texts.group_by("file", maintain_order=True).len()["len"]
    return np.concatenate([rng.multinomial(size, np.full(size, 1 / size)) for size in sizes])
