"""The result type of all clustering methods."""

from dataclasses import dataclass

from prepdb.evaluation.arrays import FloatArray


@dataclass(frozen=True)
class Clustering:
    """A fitted clustering.

    Attributes
    ----------
    memberships : ndarray of shape (n_rows, n_clusters)
        Each row sums to 1, or to 0 if the method cannot assign it to any cluster.
    objective : float
        The final value of the function that the method minimises, or NaN if it is unknown.
    converged : bool
        Whether the fit met its stopping criterion within its limit of iterations.
    components : ndarray of shape (n_clusters, n_features) or None
        Set by the methods that model the features.
    positions : ndarray of shape (n_clusters, 2) or None
        The x and y coordinates of each unit. Set by self-organising maps.
    is_from_labels : bool
        Whether a method of the user's has returned a label for each row, rather than weights.
    warnings : tuple of str
        The messages of the warnings that a method of the user's has issued.
    scaled_memberships : ndarray of shape (n_rows, n_clusters) or None
        If it is not None, the softening `membership` applies its thresholds to these values instead of `memberships`.
    """

    memberships: FloatArray
    objective: float
    converged: bool = True
    components: FloatArray | None = None
    positions: FloatArray | None = None
    is_from_labels: bool = False
    warnings: tuple[str, ...] = ()
    scaled_memberships: FloatArray | None = None
