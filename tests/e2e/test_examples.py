"""The scripts in examples/ run on the sample."""

import re
import runpy
import sys

import pytest
from support.paths import ROOT

SCRIPT = ROOT / "examples" / "own_method.py"


@pytest.mark.slow
def test_own_method_is_compared_with_nmf(sample, monkeypatch, capsys):
    assert len(SCRIPT.read_text("utf-8").splitlines()) < 25
    monkeypatch.setattr(sys, "argv", [str(SCRIPT), str(sample.store.directory)])
    runpy.run_path(str(SCRIPT), run_name="__main__")
    verdict, baseline_verdict, *clusters = capsys.readouterr().out.splitlines()
    assert "AgglomerativeClustering" in verdict
    assert "nmf" in verdict
    assert "frequency" in baseline_verdict
    assert clusters
    assert all(re.fullmatch(r"\d+( \w+){2,}", cluster) for cluster in clusters)
