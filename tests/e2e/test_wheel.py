"""The wheel contains every file that the product reads, and runs outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support.paths import ROOT, SAMPLE
from support.treebank import write_file

PACKAGE_DIRECTORIES = {"prepdb": "prepdb", "ingest": "prepdb/ingest", "sql": "prepdb/sql"}


@pytest.mark.slow
def test_wheel_is_complete_and_runs_outside_the_checkout(tmp_path):
    source, installed, empty = (tmp_path / name for name in ("source", "installed", "empty"))
    for directory in PACKAGE_DIRECTORIES:
        shutil.copytree(ROOT / directory, source / directory, ignore=shutil.ignore_patterns("__pycache__"))
    expected_files = {
        f"{target}/{path.relative_to(source / directory).as_posix()}"
        for directory, target in PACKAGE_DIRECTORIES.items()
        for path in (source / directory).rglob("*.*")
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    [wheel] = (source / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info" not in name} == expected_files
        archive.extractall(installed)

    write_file(empty / "ingest.py", "raise SystemExit('shadowed')")
    script = f"import prepdb.cli as cli; assert cli.__file__.startswith({str(installed)!r}); cli.main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "ingest", "store", SAMPLE / "law.conllu.gz"],
        cwd=empty,
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    assert "read 1 file" in result.stdout


@pytest.mark.slow
def test_demo_ends_in_one_screen(demo_template):
    output = (demo_template.parent / "output.txt").read_text("utf-8")
    assert "Most polysemous" in output and "read 6 files" in output
    assert len(output.splitlines()) <= 24
    assert f"Report:    {demo_template / 'report.html'}" in output
    assert (demo_template / "report.html").stat().st_size < 4_000_000


def test_the_package_imports_in_the_root_of_a_clone():
    script = "import prepdb, prepdb.sql; print(prepdb.sql.__file__)"
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.strip() == str(ROOT / "sql" / "__init__.py"), result.stderr
