"""The scalings of NMF's weights, to which the thresholds apply."""

import numpy as np
import pytest

from prepdb import PrepdbError, clustering

# With the unit components (0.6, 0.8, 0) and (0, 0, 1), the weights are (50, 0), (0, 20) and (3, 1).
MATRIX = [[30, 40, 0], [0, 0, 20], [1.8, 2.4, 1]]


@pytest.mark.parametrize(
    ("scaling", "expected"),
    [
        ("row-max", [1, 1 / 3]),
        ("row-norm", [3 / 10**0.5, 1 / 10**0.5]),
        ("row-sum", [3 / 4, 1 / 4]),
        ("column-max", [3 / 50, 1 / 20]),
        ("column-norm", [3 / 2509**0.5, 1 / 401**0.5]),
        ("column-sum", [3 / 53, 1 / 21]),
        ("global-max", [3 / 50, 1 / 50]),
    ],
)
def test_scaling_divides_the_weights_of_unit_components(scaling, expected):
    result = clustering.nmf(MATRIX, 2, scaling=scaling)
    order = np.argsort(-result.memberships[0])
    assert result.scaled_memberships[2, order] == pytest.approx(expected, rel=0.03)
    assert result.memberships[2, order] == pytest.approx([0.75, 0.25], abs=0.01)


def test_unknown_scaling_is_rejected():
    with pytest.raises(PrepdbError, match=r"no scaling 'rowmax'\. Did you mean row-max"):
        clustering.nmf(MATRIX, 2, scaling="rowmax")


@pytest.mark.slow
def test_each_scaling_has_a_separate_run_whose_assignments_follow_it(sample):
    settings = {"k": 8, "top": 300, "thresholds": 0.4}
    for options, divisor in [({}, "max"), ({"scaling": "row-sum"}, "sum")]:
        result = sample.cluster("nmf", **settings, **options)
        run = result.runs["run"].item()
        assert result.added == 1
        expected = sample.sql(
            f"SELECT preposition, cluster FROM memberships WHERE run = {run} "
            f"QUALIFY weight >= 0.4 * {divisor}(weight) OVER (PARTITION BY preposition) ORDER BY ALL"
        )
        assert sample.sql(f"SELECT preposition, cluster FROM assignments WHERE run = {run} ORDER BY ALL").equals(
            expected
        )

    # Version 1 recorded no scaling, and thresholded the shares.
    sample.sql("UPDATE internal.run_records SET method_version = 1", write=True)
    assert sample.cluster("nmf", **settings).added == 1
    assert sample.compare_runs("nmf", 1)["a"].item() == "nmf/nouns-dep (run 3)"
