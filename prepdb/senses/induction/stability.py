"""Compare the classes that a model and its refits predict for the same points.

`classes` and each array in `refit_classes` have a class for each point. `rows_by_preposition` has the indices of each
preposition's points.
"""

import numpy as np

from prepdb.evaluation.arrays import FloatArray, NumericArray, divide_safely


def compute_stability(
    classes: NumericArray,
    refit_classes: list[NumericArray],
    rows_by_preposition: list[NumericArray],
    frequencies: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Return the mean Jaccard overlap of each class, and of each sense, with the most similar one of each refit."""
    class_overlaps, sense_overlaps = [], []
    for predicted in refit_classes:
        contingency = np.zeros((len(rows_by_preposition), classes.max() + 1, predicted.max() + 1))
        for index, rows in enumerate(rows_by_preposition):
            np.add.at(contingency[index], (classes[rows], predicted[rows]), frequencies[index] / max(len(rows), 1))
        class_overlaps.append(_compute_max_jaccard(contingency.sum(axis=0)))
        sense_overlaps.append(_compute_max_jaccard(contingency))
    return np.mean(class_overlaps, axis=0), np.mean(sense_overlaps, axis=0)


def compute_agreement(
    classes: NumericArray, refit_classes: list[NumericArray], rows_by_preposition: list[NumericArray]
) -> FloatArray:
    """Return the mean adjusted Rand index between `classes` and each of `refit_classes`, for each preposition."""
    return np.array(
        [
            np.mean([_compute_adjusted_rand_index(classes[rows], predicted[rows]) for predicted in refit_classes])
            for rows in rows_by_preposition
        ]
    )


def _compute_adjusted_rand_index(first: NumericArray, second: NumericArray) -> float:
    """Return Hubert and Arabie's index for two arrays of labels from 0. It is 1 if they group the points equally."""

    def count_pairs(labels: NumericArray) -> int:
        sizes = np.bincount(labels)
        return int(sizes @ (sizes - 1)) // 2

    first_pairs, second_pairs = count_pairs(first), count_pairs(second)
    shared_pairs = count_pairs(first * (second.max(initial=0) + 1) + second)
    if first_pairs == second_pairs == shared_pairs:
        return 1.0
    all_pairs = len(first) * (len(first) - 1) // 2
    product = first_pairs * second_pairs
    return 2 * (all_pairs * shared_pairs - product) / (all_pairs * (first_pairs + second_pairs) - 2 * product)


def _compute_max_jaccard(contingency: FloatArray) -> FloatArray:
    """Return the Jaccard overlap of each row of a contingency table with its most similar column."""
    union = contingency.sum(axis=-1, keepdims=True) + contingency.sum(axis=-2, keepdims=True) - contingency
    return np.minimum(divide_safely(contingency, union, fill_value=0).max(axis=-1), 1)
