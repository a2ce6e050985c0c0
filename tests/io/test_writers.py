"""The writer registry and atomic output."""

import codecs
import io
import json

import polars as pl
import pytest

from prepdb import PrepdbError
from prepdb.io.atomic import AtomicFileGroup
from prepdb.io.writers import PIPE_WRITERS, TABLE_WRITERS

FRAMES = [
    pl.DataFrame({"word": ["=1+1"]}),
    pl.DataFrame({"word": []}, {"word": pl.String}),
    pl.DataFrame({"word": ["-1"]}),
]


def serialize_frames(registry, frames, suffix):
    file = io.BytesIO()
    registry.write_stream(frames, file, suffix)
    return file.getvalue()


def test_csv_has_a_byte_order_mark_except_in_a_pipe():
    assert serialize_frames(PIPE_WRITERS, FRAMES, ".csv") == b"word\n'=1+1\n-1\n"
    assert serialize_frames(TABLE_WRITERS, FRAMES, ".csv") == codecs.BOM_UTF8 + b"word\n'=1+1\n-1\n"


def test_json_joins_frames_into_one_array():
    assert json.loads(serialize_frames(TABLE_WRITERS, FRAMES, ".json")) == [{"word": "=1+1"}, {"word": "-1"}]
    assert json.loads(serialize_frames(TABLE_WRITERS, FRAMES[1:2], ".json")) == []


def test_derived_registry_leaves_its_base_unchanged(tmp_path):
    writers = TABLE_WRITERS.adapt(lambda word: [pl.DataFrame({"word": [word]})])
    writers = writers.with_writers({".txt": lambda word, file: file.write(word.encode())})
    writers.write_file("nach", tmp_path / "t.TXT")
    writers.write_file("nach", tmp_path / "t.data", suffix=".json")
    assert (tmp_path / "t.TXT").read_text() == "nach"
    assert json.loads((tmp_path / "t.data").read_text()) == [{"word": "nach"}]
    with pytest.raises(PrepdbError, match=r"extension of t\.txt.*\.parquet or \.json"):
        TABLE_WRITERS.get_suffix("t.txt")


def test_one_refused_target_leaves_all_targets_unchanged(tmp_path):
    contents = {"counts.csv": "a,b\n1,2\n", "sheet.csv": "label,sentence,position\nGoal,1,3\n"}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(PrepdbError, match="labels in it"), AtomicFileGroup() as group:
        for name in contents:
            group.stage_file(tmp_path / name).write_text("a,b\n3,4\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == contents
