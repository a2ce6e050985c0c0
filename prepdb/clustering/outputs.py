"""Validation of the labels and weights that the user's methods return, and their conversion to a `Clustering`."""

import traceback
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prepdb.clustering.geometry import compute_row_shares
from prepdb.clustering.result import Clustering
from prepdb.common.errors import PrepdbError
from prepdb.evaluation.arrays import FloatArray

NOISE_LABEL = -1
_MAX_MESSAGE_LENGTH = 400
_EXPECTED_OUTPUT = "Return a label for each row, or non-negative weights with a column for each cluster."


class InvalidOutputError(PrepdbError):
    """A method has returned neither valid labels nor valid weights. The message continues "The method ..."."""


def describe_exception(error: BaseException) -> str:
    """Return the type and message of `error`, and the innermost line outside installed packages that it passed."""
    message = " ".join(str(error).split())[:_MAX_MESSAGE_LENGTH].rstrip(".")
    description = f"{type(error).__name__}: {message}" if message else type(error).__name__
    package_directory = Path(__file__).parents[1]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_library = "site-packages" in path.parts or path.is_relative_to(package_directory)
        if not is_library and path.suffix != ".pyx" and not frame.filename.startswith("<frozen"):
            return f"{description} ({path.name}, line {frame.lineno})"
    return description


def convert_output(output: Any, row_count: int, cluster_count: int | None) -> Clustering:
    """Return the clustering for `output`, which has a label or a row of weights for each of `row_count` rows.

    `cluster_count` is the requested k, or None if the method determines it. Raise InvalidOutputError for bad output.
    """
    try:
        array = np.asarray(output.toarray() if hasattr(output, "toarray") else output)
    except ValueError:
        raise InvalidOutputError(f"returned items of different lengths. {_EXPECTED_OUTPUT}") from None
    if array.ndim == 0:
        raise InvalidOutputError(f"returned {output!r:.60}, which is not an array. {_EXPECTED_OUTPUT}")
    if array.ndim > 2 or len(array) != row_count or not array.size:
        raise InvalidOutputError(
            f"returned the shape {array.shape}, but the shape must be ({row_count},) or "
            f"({row_count}, {cluster_count or 'k'}) for {row_count} prepositions. {_EXPECTED_OUTPUT}"
        )
    if array.ndim == 1:
        return Clustering(_encode_labels(array, cluster_count), np.nan, is_from_labels=True)
    return Clustering(_scale_weights(array, cluster_count), np.nan)


def _encode_labels(labels: NDArray[Any], cluster_count: int | None) -> FloatArray:
    """Return one-hot rows, and a zero row for noise. Labels other than 0 to k - 1 are numbered in sorted order."""
    if labels.dtype.kind == "O":
        if any(label is None or label != label for label in labels):
            raise InvalidOutputError(f"returned None or NaN as a label. Use {NOISE_LABEL} for a row in no cluster.")
        labels = np.array(labels.tolist())
    if labels.dtype.kind in "biuf":
        if not np.isfinite(labels).all():
            raise InvalidOutputError(f"returned NaN or infinity as a label. Use {NOISE_LABEL} for a row in no cluster.")
        if (is_fraction := labels != labels.astype(np.int64)).any():
            raise InvalidOutputError(
                f"returned the label {labels[is_fraction][0]:g}, which is not a whole number. {_EXPECTED_OUTPUT}"
            )
        labels = labels.astype(np.int64)
        if labels.min() < NOISE_LABEL:
            raise InvalidOutputError(
                f"returned the negative label {labels.min()}. Use {NOISE_LABEL} for a row in no cluster."
            )
        is_clustered = labels != NOISE_LABEL
        if cluster_count and labels.max() < cluster_count:
            return (labels[:, None] == np.arange(cluster_count)).astype(float)
    else:
        labels = labels.astype(str)
        is_clustered = labels != str(NOISE_LABEL)
    distinct_labels, indices = np.unique(labels[is_clustered], return_inverse=True)
    if cluster_count and len(distinct_labels) > cluster_count:
        raise InvalidOutputError(
            f"returned {len(distinct_labels)} distinct labels, more than k. "
            "A method that determines the number of clusters must have no parameter for k."
        )
    memberships = np.zeros((len(labels), cluster_count or max(len(distinct_labels), 1)))
    memberships[np.flatnonzero(is_clustered), indices] = 1
    return memberships


def _scale_weights(array: NDArray[Any], cluster_count: int | None) -> FloatArray:
    row_count, column_count = array.shape
    if column_count != cluster_count and (cluster_count or column_count > row_count):
        raise InvalidOutputError(
            f"returned the shape {array.shape}, but the number of columns must be "
            f"{cluster_count or f'at most {row_count}'}. {_EXPECTED_OUTPUT}"
        )
    try:
        weights = array.astype(float, casting="unsafe" if array.dtype.kind == "O" else "same_kind")
    except TypeError, ValueError:
        raise InvalidOutputError(f"returned weights of the type {array.dtype}. {_EXPECTED_OUTPUT}") from None
    if not np.isfinite(weights).all():
        raise InvalidOutputError("returned NaN or infinity as a weight. Use weights of 0 for a row in no cluster.")
    if weights.min() < 0:
        raise InvalidOutputError(
            f"returned negative weights, down to {weights.min():.3g}. Memberships must be non-negative. "
            "To cluster an embedding, follow it with a clustering step: make_pipeline(PCA(10), KMeans())."
        )
    return compute_row_shares(weights)
