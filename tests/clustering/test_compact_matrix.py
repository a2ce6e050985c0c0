"""Tests that NMF and LSC solve the original problem when they merge columns and omit blocks of zeros."""

import numpy as np
import pytest

from prepdb import clustering


@pytest.fixture(scope="module")
def sparse_matrix():
    """A matrix with rare rows, a zero row, zero columns and proportional columns, wide enough for several blocks."""
    rng = np.random.default_rng(0)
    densities = np.array([0.8, 0.7, 0.6, 0.5, 0.3, 0.1, 0.02, 0.01, 0])
    matrix = rng.gamma(1, size=(9, 5000)) * (rng.random((9, 5000)) < densities[:, None])
    return np.hstack([matrix, 3 * matrix[:, :200]])


def test_lsc_matches_em_on_the_dense_matrix(sparse_matrix):
    observed = sparse_matrix / sparse_matrix.sum()
    initial_memberships = np.random.default_rng([0, 3]).random((9, 3)) ** 8
    initial_memberships /= initial_memberships.sum(axis=1, keepdims=True)
    joint, components = initial_memberships * observed.sum(axis=1, keepdims=True), initial_memberships.T @ observed
    components /= components.sum(axis=1, keepdims=True)
    for _ in range(5):
        ratios = observed / np.maximum(joint @ components, 1e-300)
        joint, components = joint * (ratios @ components.T), components * (joint.T @ ratios)
        components /= components.sum(axis=1, keepdims=True)

    result = clustering.lsc(sparse_matrix, 3, max_iter=5)
    assert result.memberships[:-1] == pytest.approx(joint[:-1] / joint[:-1].sum(axis=1, keepdims=True), abs=1e-4)
    np.testing.assert_allclose(result.components, components, atol=1e-6)
    is_observed = observed > 0
    assert result.objective == pytest.approx(-observed[is_observed] @ np.log((joint @ components)[is_observed]), 1e-5)


def test_nmf_objective_is_the_residual_of_its_components_on_the_dense_matrix(sparse_matrix):
    result = clustering.nmf(sparse_matrix, 3, scaling="global-max")
    approximation = result.scaled_memberships @ result.components
    approximation *= np.vdot(approximation, sparse_matrix) / np.vdot(approximation, approximation)
    assert np.linalg.norm(result.components, axis=1) == pytest.approx(1, abs=1e-5)
    assert result.objective == pytest.approx(np.linalg.norm(sparse_matrix - approximation), rel=1e-4)
