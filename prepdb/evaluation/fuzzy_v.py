"""The fuzzy V-measure and coverage of Springorum, Schulte im Walde and Utt (2013), equations 8 to 12."""

from typing import NamedTuple

import numpy as np

from prepdb.evaluation.arrays import BoolArray, FloatArray, compute_harmonic_mean, divide_safely
from prepdb.evaluation.batches import Clusterings, count_memberships, ensure_batch


class VMeasure(NamedTuple):
    homogeneity: FloatArray
    completeness: FloatArray
    v: FloatArray


class Entropies(NamedTuple):
    """H(C), H(G) and H(C,G), for clusters C and gold classes G. They are NaN for an empty clustering."""

    clusters: FloatArray
    classes: FloatArray
    joint: FloatArray

    def compute_joint_v(self) -> VMeasure:
        """Return the V-measure as the 2013 paper prints and names it: homogeneity is 1 - H(C|G) / H(C,G)."""
        return _build_v_measure(
            homogeneity=_normalize_entropy(self.joint - self.classes, self.joint),
            completeness=_normalize_entropy(self.joint - self.clusters, self.joint),
        )

    def compute_marginal_v(self) -> VMeasure:
        """Return Rosenberg and Hirschberg's V-measure: homogeneity is 1 - H(G|C) / H(G)."""
        return _build_v_measure(
            homogeneity=_normalize_entropy(self.joint - self.clusters, self.classes),
            completeness=_normalize_entropy(self.joint - self.classes, self.clusters),
        )


def compute_entropies(assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> Entropies:
    """Compute the entropies of the fuzzy contingency table of clusters and gold classes.

    Each preposition's mass of 1 is divided equally among its classes, and added to every cluster that contains it.

    Parameters
    ----------
    assignments : boolean ndarray of shape (..., n_prepositions, n_clusters)
    gold : boolean ndarray of shape (n_prepositions, n_classes)
    mask : boolean ndarray of shape (n_prepositions,) or None
        The prepositions over which the log-probabilities are averaged. None selects all.
    """
    batch = ensure_batch(assignments)
    mass = divide_safely(gold, gold.sum(axis=1, keepdims=True), fill_value=0)
    row_mass = gold.any(axis=1, keepdims=True).astype(float)
    membership_counts = batch.membership_counts.reshape(len(batch), len(gold)).astype(float)
    total_mass = membership_counts @ row_mass[:, 0]
    total_masked_mass = total_mass if mask is None else membership_counts @ (row_mass[:, 0] * mask)
    members, clustering_indices, distinct_indices = batch.distinct_clusters

    def sum_terms(counts: FloatArray, masses: FloatArray) -> FloatArray:
        """Return, for each row of the table `counts @ masses`, the sum of masked mass × log(mass) over its cells."""
        cells = counts @ masses
        weights = cells if mask is None else counts @ (masses * mask[:, None])
        # Most cells are zero, and skipping them avoids slow logarithms.
        nonzero_cells = np.flatnonzero(cells > 0)
        terms = weights.take(nonzero_cells) * np.log(cells.take(nonzero_cells))
        return np.bincount(nonzero_cells // cells.shape[1], terms, len(cells))

    def sum_cluster_terms(masses: FloatArray) -> FloatArray:
        return np.bincount(clustering_indices, sum_terms(members, masses).take(distinct_indices), len(batch))

    term_sums = np.array([sum_cluster_terms(row_mass), sum_terms(membership_counts, mass), sum_cluster_terms(mass)])
    entropies = np.log(total_mass + (total_mass == 0)) - divide_safely(term_sums, total_masked_mass)
    # A rounding error must not count as a positive entropy.
    return Entropies(*np.where(entropies < 1e-12, 0, entropies).reshape(len(entropies), *batch.shape))


def compute_fuzzy_v(assignments: Clusterings, gold: BoolArray, mask: BoolArray | None = None) -> FloatArray:
    return compute_entropies(assignments, gold, mask).compute_joint_v().v


def compute_coverage(assignments: Clusterings, mask: BoolArray | None = None) -> FloatArray:
    """Return the share of prepositions that are in at least one cluster."""
    return (count_memberships(assignments) > 0).mean(axis=-1, where=True if mask is None else mask)


def _normalize_entropy(conditional_entropy: FloatArray, max_entropy: FloatArray) -> FloatArray:
    """Return 1 - `conditional_entropy` / `max_entropy`, or 1 where `max_entropy` is zero."""
    return np.clip(1 - divide_safely(conditional_entropy, max_entropy, fill_value=0), 0, 1)


def _build_v_measure(homogeneity: FloatArray, completeness: FloatArray) -> VMeasure:
    return VMeasure(homogeneity, completeness, compute_harmonic_mean(homogeneity, completeness))
