"""Clustering methods. Each takes an array with a row for each preposition and returns a `Clustering`."""

from prepdb.clustering.cmeans import cmeans
from prepdb.clustering.geometry import compute_gram_coordinates
from prepdb.clustering.grids import Grid, list_grids
from prepdb.clustering.kmeans import kmeans
from prepdb.clustering.lsc import lsc
from prepdb.clustering.minisom import minisom
from prepdb.clustering.nmf import nmf
from prepdb.clustering.result import Clustering
from prepdb.clustering.softening import (
    DEFAULT_THRESHOLDS,
    assign_by_centroid,
    assign_by_membership,
    assign_by_preposition,
    assign_by_probability,
)
from prepdb.clustering.som import SomTask, som, train_soms

by_membership = assign_by_membership  # This is the name that docs/clustering.md shows.

__all__ = [
    "DEFAULT_THRESHOLDS",
    "Clustering",
    "Grid",
    "SomTask",
    "assign_by_centroid",
    "assign_by_membership",
    "assign_by_preposition",
    "assign_by_probability",
    "by_membership",
    "cmeans",
    "compute_gram_coordinates",
    "kmeans",
    "list_grids",
    "lsc",
    "minisom",
    "nmf",
    "som",
    "train_soms",
]
