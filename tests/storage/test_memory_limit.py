"""The environment variable PREPDB_MEMORY."""

import os

import pytest

from prepdb import PrepdbError


@pytest.mark.parametrize(("value", "expected_megabytes"), [("", 750), ("4GB", 2000), (" 1,2 gb ", 600), ("800M", 400)])
def test_duckdb_gets_half_of_the_memory(sample, monkeypatch, value, expected_megabytes):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setenv("PREPDB_MEMORY", value)
    size, unit = sample.store.fetch_frame("SELECT current_setting('memory_limit')").item().split()
    megabytes = float(size) * {"MiB": 2**20, "GiB": 2**30}[unit] / 1e6
    assert megabytes == pytest.approx(expected_megabytes, rel=0.05)


@pytest.mark.parametrize("value", ["4", "lots", "100MB"])
def test_invalid_value_is_reported(sample, monkeypatch, value):
    monkeypatch.setenv("PREPDB_MEMORY", value)
    with pytest.raises(PrepdbError, match=f"PREPDB_MEMORY is '{value}'.* such as 4GB"):
        sample.info()
