"""The manual is correct: its `sh`, `sql`, `python` and `r` blocks run, in order, beside a demo store and `parsed/`."""

import gzip
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.api_page import list_result_classes
from support.paths import PREPDB, ROOT, SAMPLE
from support.schema_page import SCHEMA_PAGE, render_schema_page
from typer.main import get_command

import prepdb
from prepdb.cli.app import app

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
CODE_BLOCK = re.compile(r"^```(sh|sql|python|r)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
# `make test` installs the wheel here, on the Python version that users have.
LATEST_PYTHON_BIN = Path(sys.prefix) / "latest" / "bin"


def find_code_blocks(page):
    """Return the language, the code and the printed output, if the page shows it, of each block."""
    return CODE_BLOCK.findall(page.read_text("utf-8"))


def split_prepdb_commands(script):
    """Return the arguments of each command in `script`, or None unless all are plain calls of prepdb."""
    commands = [shlex.split(text, comments=True) for text in re.split(r"\n(?=prepdb )", script.replace("\\\n", " "))]
    unquoted_text = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", script.replace("\\\n", " "))
    is_plain = all(line.startswith("prepdb ") for line in unquoted_text.splitlines() if line.strip())
    return [command[1:] for command in commands] if is_plain and not re.search(r"[|<>$*;&]", unquoted_text) else None


def run_shell(script, bin_directory):
    environment = os.environ | {"PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(["sh", "-ec", script], capture_output=True, encoding="utf-8", env=environment)
    assert result.returncode == 0, result.stderr
    assert "Warning" not in result.stderr
    return result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if find_code_blocks(page)], ids=lambda page: page.name)
def test_code_blocks_run(page, demo_db, cli, tiny_model, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "parsed")
    blocks = find_code_blocks(page)
    if not any(re.search(r"ingest study|run study|db\.ingest", code) for _, code, _ in blocks):
        shutil.copytree(demo_db.store.directory, tmp_path / "study")
    monkeypatch.chdir(tmp_path)
    python_globals = {}
    for language, code, expected_output in blocks:
        if language == "sql":
            assert len(demo_db.sql(code)), code
        elif language == "python":
            exec(code, python_globals)
        elif language == "r":
            if shutil.which("Rscript") and not subprocess.run(["Rscript", "-e", "library(duckdb)"]).returncode:
                subprocess.run(["Rscript", "-e", code], check=True)
        else:
            script = re.sub(r"(?m)^prepdb tag ", f"prepdb tag --model {shlex.quote(str(tiny_model))} ", code)
            if commands := split_prepdb_commands(script):
                output = "".join(cli(*arguments).stdout for arguments in commands)
            else:
                output = run_shell(script, Path(PREPDB).parent)
            assert output.endswith(expected_output)


@pytest.mark.slow
def test_readme_runs_on_the_latest_python(demo_db, tmp_path, monkeypatch):
    """The commands run with the real encoder, on raw text, from the wheel. Without Python 3.15 they run on this one."""
    bin_directory = LATEST_PYTHON_BIN if (LATEST_PYTHON_BIN / "prepdb").exists() else Path(PREPDB).parent
    monkeypatch.chdir(tmp_path)
    if pipeline_spec := find_spec("de_core_news_sm"):
        [pipeline_directory] = Path(pipeline_spec.origin).parent.glob("de_core_news_sm-*")
        (tmp_path / "texts").mkdir()
        for name in ("news", "travel"):
            conllu = gzip.decompress((SAMPLE / f"{name}.conllu.gz").read_bytes()).decode()
            (tmp_path / "texts" / f"{name}.txt").write_text("\n\n".join(re.findall("# text = (.*)", conllu)), "utf-8")
        [command] = re.findall(r"(?m)^prepdb ingest study texts/.*", README.read_text("utf-8"))
        run_shell(command.replace("de_core_news_md", shlex.quote(str(pipeline_directory))), bin_directory)
    else:
        prepdb.open("study").ingest(SAMPLE)
    for language, code, expected_output in find_code_blocks(README):
        script = f"python -c {shlex.quote(code)}" if language == "python" else code
        assert run_shell(script, bin_directory).endswith(expected_output)
    assert (tmp_path / "study" / "report.html").exists()


@pytest.mark.slow
def test_every_recipe_gives_the_same_rows_for_a_subcorpus_of_all_sentences(demo_db):
    for name in ("parliament", "fiction"):
        demo_db.subcorpus(name, f"genre = '{name}'")
    demo_db.subcorpus("everything", "true")
    for query in (code for language, code, _ in find_code_blocks(ROOT / "docs" / "cookbook.md") if language == "sql"):
        corpus_rows, subcorpus_rows = demo_db.sql(query), demo_db.sql(query.replace("'sample'", "'everything'"))
        assert len(corpus_rows) == len(subcorpus_rows) > 0, query


def test_functions_that_the_manual_names_exist(sample):
    known_names = {*sample.sql("SELECT function_name FROM duckdb_functions()")["function_name"], *dir(prepdb.Database)}
    known_names |= {name for result_class in list_result_classes() for name in dir(result_class)}
    for page in (README, *PAGES):
        assert set(re.findall(r"`(\w+_\w+)\(", page.read_text("utf-8"))) <= known_names, page.name


@pytest.mark.slow
def test_schema_page_matches_the_database(sample):
    assert SCHEMA_PAGE.read_text("utf-8") == render_schema_page(sample), "in tests/, run: python -m support.schema_page"


def read_prose(page):
    """Return the text of `page` without its code blocks."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def list_anchors(page):
    """Return the anchors that GitHub generates for the headings of `page`."""
    headings = re.findall(r"(?m)^#+ (.*)", read_prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_link_targets_and_anchors_exist():
    broken_links = []
    for page in (README, ROOT / "CHANGELOG.md", *PAGES):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read_prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken_links.append(f"{page.name}: {path}#{anchor}")
    assert not broken_links, "\n".join(broken_links)


def test_readme_lists_every_page():
    assert {page.name for page in PAGES} == set(re.findall(r"\| \[.*?\]\(docs/([\w-]+\.md)\)", read_prose(README)))


def test_every_command_has_a_documented_method():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    method_names = {"name": "name_class", "phrases": "get_phrases", "sketch": "get_sketch", "similar": "find_similar"}
    for name, command in get_command(app).commands.items():
        method_name = method_names.get(name, name)
        if hasattr(command, "commands"):
            method_name = "add_clustering" if name == "runs" else f"add_{name}"
        assert f"`prepdb {name}" in manual
        assert inspect.signature(getattr(prepdb.Database, method_name))
