"""Conversion of assignments for the bcubed package, the reference for B-Cubed."""

import numpy as np


def convert_to_sets(assignments):
    """Return the input format of the bcubed package, with a singleton cluster for each unassigned row."""
    return {row: set(np.flatnonzero(clusters)) or {f"singleton {row}"} for row, clusters in enumerate(assignments)}
