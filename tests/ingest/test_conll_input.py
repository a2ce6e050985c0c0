"""Formatting variants, column layouts, markup and malformed input in CoNLL files."""

import gzip
import io
import re
import tarfile
import unicodedata
import zipfile

import pytest
from support.parquet_ingest import run_pipeline
from support.treebank import (
    fetch_counts,
    fetch_noun_counts,
    make_sentence,
    make_trip_sentence,
    make_trip_sentences,
    write_file,
)

from prepdb import PrepdbError
from prepdb.common.limits import DEFAULT_LIMITS

ULM_SENTENCE = make_trip_sentence("Ulm")
SPECIAL_TOKENS = ['"', "#", "_", "a\u2028b", "<s>", "'", "Haus#Tür"]
CANONICAL = (
    "# newdoc id = d1\n# genre = Märchen\n"
    + make_trip_sentence("Köln", "über")
    + make_trip_sentences(30)
    + "".join(make_trip_sentence("X").replace("X", token) for token in SPECIAL_TOKENS)
)
EMPTY_CELLS = "\t_" * 8 + "\n"
VARIANTS = {
    "crlf": CANONICAL.replace("\n", "\r\n"),
    "byte-order marks": "\ufeff" + CANONICAL.replace("# sent_id", "\ufeff# sent_id").replace("\n\n1", "\n\n\ufeff1"),
    "decomposed": unicodedata.normalize("NFD", CANONICAL),
    "no final newline": CANONICAL.rstrip(),
    "no blank lines": CANONICAL.replace("\n\n", "\n"),
    "doubled blank lines": "\n\n" + CANONICAL.replace("\n\n", "\n\n\n\n"),
    "whitespace in blank lines": CANONICAL.replace("\n\n", "\n \t \n"),
    "empty spreadsheet rows": CANONICAL.replace("\n\n", "\n" + "\t" * 9 + "\n"),
    "trailing spaces": CANONICAL.replace("\n", "  \n"),
    "trailing tabs": CANONICAL.replace("_\n", "_\t\n"),
    "indented": CANONICAL.replace("\n", "\n  "),
    "padded labels": CANONICAL.replace("\tcase\t", "\tCASE \t").replace("\t4\t", "\t4 \t"),
    "empty nodes": CANONICAL.replace("\n3\t", f"\n2.1\tleer{EMPTY_CELLS}3\t").replace(
        "\n1\t", f"\n0.1\tleer{EMPTY_CELLS}1\t"
    ),
    "invalid ranges": CANONICAL.replace("\n3\t", f"\n3-3\tnach{EMPTY_CELLS}3\t").replace(
        "\n5\t", f"\n5-9\t.{EMPTY_CELLS}5\t"
    ),
    "ranges and no blank lines": CANONICAL.replace("\n1\t", f"\n1-2\tSiereist{EMPTY_CELLS}1\t").replace("\n\n", "\n"),
    "several roots": CANONICAL.replace("2\tpunct", "0\tpunct"),
    "no head": CANONICAL.replace("2\tnsubj", "_\t_"),
    "self-rooted": CANONICAL.replace("0\troot", "2\troot"),
    "prefixed ids": re.sub(r"(?m)^(\d)\t", r"12_\1\t", CANONICAL),
    "empty last cells": CANONICAL.replace("\t_\n", "\t\n"),
    "eight columns": CANONICAL.replace("\t_\t_\n", "\n"),
    "title line": "Mein Korpus\n" + CANONICAL,
}


@pytest.fixture(scope="module")
def canonical_output(tmp_path_factory):
    output = run_pipeline(write_file(tmp_path_factory.mktemp("canonical") / "a.conllu", CANONICAL))
    assert output.objects == ["Köln", *(f"Ort{number}" for number in range(30)), *SPECIAL_TOKENS]
    return output


@pytest.mark.parametrize("name", VARIANTS)
def test_formatting_variant_in_small_blocks_equals_the_canonical_file(canonical_output, tmp_path, name):
    output = run_pipeline(write_file(tmp_path / "a.conllu", VARIANTS[name]), block_bytes=1777)
    assert (len(output.sentences), len(output.rejects)) == (38, 1 if name == "title line" else 0)
    token_columns = ["form", "word_class", "lexeme", "slot"]
    assert output.tokens[token_columns].equals(canonical_output.tokens[token_columns])
    occurrence_columns = ["preposition", "kind", "objects", "adjectives", "governor", "adverbs", "neighbours"]
    assert output.occurrences[occurrence_columns].equals(canonical_output.occurrences[occurrence_columns])
    assert output.sentences["inherited"].str.contains("# newdoc id = d1 *\n# genre = Märchen").all()


@pytest.mark.slow
def test_formatting_variants_in_shared_blocks_yield_equal_counts(db, tmp_path):
    db.ingest(write_file(tmp_path / "canonical.conllu", CANONICAL), corpus="canonical")
    paths = [write_file(tmp_path / name, text) for name, text in VARIANTS.items()]
    result = db.ingest(paths, corpus="variants", allow_repeats=True)
    assert {record.file: (record.sentences, record.rejected) for record in result.files} == {
        name: (38, 1 if name == "title line" else 0) for name in VARIANTS
    }
    expected_counts = {key: count * len(VARIANTS) for key, count in fetch_counts(db, "corpus = 'canonical'").items()}
    assert fetch_counts(db, "corpus = 'variants'") == expected_counts
    assert db.sql("SELECT DISTINCT document, metadata['genre'] FROM sentences").rows() == [("d1", "Märchen")]


def make_conll2009(make_pair):
    """Return ULM_SENTENCE as CoNLL-2009. `make_pair(cell)` returns the gold and the predicted value of a cell."""
    lines = []
    for line in ULM_SENTENCE.strip().split("\n"):
        word_id, form, lemma, _, xpos, feats, head, label, *_ = line.split("\t")
        paired_cells = [value for cell in (lemma, xpos, feats, head, label) for value in make_pair(cell)]
        lines.append("\t".join([word_id, form, *paired_cells, "Y", "_", "A0"]) + "\n")
    return "".join(lines)


def test_conll2009_gold_and_predicted_columns(db, tmp_path):
    gold = make_conll2009(lambda cell: (cell, "1"))
    predicted = make_conll2009(lambda cell: ("0" if cell.isdigit() else "_", cell))
    db.ingest(write_file(tmp_path / "gold", gold), write_file(tmp_path / "predicted", predicted), corpus="c")
    assert fetch_noun_counts(db) == {"Ulm": 2}
    layouts = db.sql("SELECT layout FROM files ORDER BY file")["layout"].to_list()
    assert layouts == ["CoNLL-2009 gold", "CoNLL-2009 predicted"]
    extra = db.sql("SELECT extra['predicted_lemma'], extra['rest'] FROM tokens WHERE file = 'gold'").row(0)
    assert extra == ("1", "Y _ A0")


def test_columns_come_from_a_header_or_an_option(tmp_path):
    rows = "1\t2\tcase\tnach\tAPPR\tx\n2\t0\troot\tUlm\tNE\ty\n"
    header = "# global.columns = ID HEAD DEPREL FORM XPOS MY:NOTE\n"
    output = run_pipeline(write_file(tmp_path / "plus", header + rows))
    assert output.objects == ["Ulm"]
    assert output.tokens["extra"].to_list() == ["my:note=x", "my:note=y"]
    headerless_path = write_file(tmp_path / "headerless", rows)
    with pytest.raises(PrepdbError, match=r"6 columns.*--columns"):
        run_pipeline(headerless_path)
    assert run_pipeline(headerless_path, columns="id,head,deprel,form,xpos,_").objects == ["Ulm"]


@pytest.mark.slow
def test_scheme_option_overrides_detection(db, tmp_path):
    path = write_file(tmp_path / "a", make_sentence("in//APPR Stadt//NN Ulm//NE", "0:ROOT 1:NK 1:NK"))
    with pytest.raises(PrepdbError, match="do not fit the scheme SUD"):
        db.ingest(path, scheme="sud")
    db.ingest(path, scheme="tiger-flat")
    assert db.sql("SELECT scheme FROM files").item() == "TIGER flat"


@pytest.mark.parametrize("block_bytes", [DEFAULT_LIMITS.block_bytes, pytest.param(100, marks=pytest.mark.slow)])
def test_markup_becomes_metadata(open_store, tmp_path, block_bytes):
    db = open_store(block_bytes=block_bytes)
    words = ULM_SENTENCE.strip()
    text = (
        '<text id="t1" genre="A &amp; B" year=\'1901\'>\n'
        f'<p speaker="X">\n<s id="s1">\n{words}\n</s>\n<s>\n{words}\n</s>\n</p>\n'
        f"<p>\n<s>\n{words}\n</s>\n</p>\n"
        "</text>\n"
        f'<text id="t2">\n<s>\n{words}\n</s>\n</text>\n'
    )
    paths = [write_file(tmp_path / "a.vrt", text), write_file(tmp_path / "b.vrt", make_trip_sentence("Bonn"))]
    db.ingest(paths, corpus="c", strict=True)
    query = "SELECT sent_id, document, metadata['genre'], metadata['year'], metadata['speaker'], line FROM sentences"
    assert db.sql(f"{query} ORDER BY file, sentence").rows() == [
        ("s1", "t1", "A & B", "1901", "X", 4),
        (None, "t1", "A & B", "1901", "X", 11),
        (None, "t1", "A & B", "1901", None, 20),
        (None, "t2", None, None, None, 30),
        (None, None, None, None, None, 1),
    ]


def test_nested_documents_inherit_metadata(db, tmp_path):
    inner_documents = "".join(f'<text id="{name}">\n{ULM_SENTENCE}</text>\n' for name in "ab")
    db.ingest(write_file(tmp_path / "a", '<doc year="1990">\n' + inner_documents))
    assert db.sql("SELECT document, metadata['year'] FROM sentences").rows() == [("a", "1990"), ("b", "1990")]


CYCLIC_SENTENCE = ULM_SENTENCE.replace("2\tobl", "3\tobl")
# Each case has the start of the expected reason, the sentence, and the line of the error within the sentence.
MALFORMED_SENTENCES = [
    ("wrong column count: 9", ULM_SENTENCE.replace("case\t_\t_", "case\t_"), 3),
    ("wrong column count: 11", ULM_SENTENCE.replace("case\t", "case\t_\t"), 3),
    ("head out of range", ULM_SENTENCE.replace("4\tcase", "9\tcase"), 3),
    ("the head is not a word id", ULM_SENTENCE.replace("4\tcase", "x\tcase"), 3),
    ("gap in ids", ULM_SENTENCE.replace("5\t.", "7\t."), 5),
    ("cycle in", CYCLIC_SENTENCE, 3),
    ("cycle in", ULM_SENTENCE.replace("2\tobl", "4\tobl"), 4),
    ("the line starts with no word id", ULM_SENTENCE.replace("3\tnach", "drei\tnach"), 3),
    ("the labels do not fit", make_sentence("a//ART b//ADJA c//NN d//NN", "3:NK 3:NK 0:ROOT 3:AG"), 1),
    ("the sentence has no known part", make_sentence("a//_ b//_ c//_", "3:det 3:amod 0:root"), 1),
]


@pytest.mark.parametrize("block_bytes", [DEFAULT_LIMITS.block_bytes, 9000])
def test_malformed_sentences_are_stored_in_rejects(tmp_path, block_bytes):
    text, expected_rejects = "", []
    for index, (reason_prefix, sentence, line) in enumerate(MALFORMED_SENTENCES):
        text += make_trip_sentences(25, f"N{index}-")
        expected_rejects.append((reason_prefix, text.count("\n") + line, sentence.strip()))
        text += sentence
    output = run_pipeline(write_file(tmp_path / "a.conllu", text), block_bytes=block_bytes)
    assert [(record.sentences, record.rejected) for record in output.files] == [(250, 10)]
    assert "Ulm" not in output.objects
    rejects = output.rejects["reason", "line", "text"].rows()
    for (reason, *location), (reason_prefix, *expected_location) in zip(rejects, expected_rejects, strict=True):
        assert reason.startswith(reason_prefix)
        assert location == expected_location
    assert sorted([*output.sentences["sentence"], *output.rejects["sentence"]]) == list(range(1, 261))


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
def test_large_file_has_no_empty_partition(open_store, tmp_path, ending):
    text = make_trip_sentences(30).rstrip("\n") + ending
    db = open_store(block_bytes=len(text) // 3 + 20)
    db.ingest(write_file(tmp_path / "a.conllu", text))
    assert db.sql("SELECT len(parts), sentences FROM files").rows() == [(3, 30)]


@pytest.mark.slow
def test_too_many_rejects_or_strict_mode_leave_the_store_unchanged(db, tmp_path):
    db.ingest(write_file(tmp_path / "first", make_trip_sentence("Bonn")), corpus="c")
    expected_paths = sorted(db.store.directory.rglob("*"))
    with pytest.raises(PrepdbError, match=r"1 of 19 sentences are .*many, line 129: cycle"):
        db.ingest(write_file(tmp_path / "many", make_trip_sentences(18) + CYCLIC_SENTENCE), corpus="c")
    with pytest.raises(PrepdbError, match=r"few, line 136: cycle.*--strict"):
        db.ingest(write_file(tmp_path / "few", make_trip_sentences(19) + CYCLIC_SENTENCE), corpus="c", strict=True)
    assert fetch_noun_counts(db) == {"Bonn": 1}
    assert sorted(db.store.directory.rglob("*")) == expected_paths
    assert db.ingest(tmp_path / "few", corpus="c").rejected == 1


def make_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.conllu", CANONICAL)
    return buffer.getvalue()


def make_tar():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.conllu"))
    return buffer.getvalue()


INVALID_CONTENT_BY_MESSAGE = {
    "packed as zip": make_zip(),
    "packed as tar": make_tar(),
    "not CoNLL": "Sie reist nach Ulm.\nEr bleibt.\n",
    "separated by tabs": ULM_SENTENCE.replace("\t", " "),
    "CR alone": ULM_SENTENCE.replace("\n", "\r"),
    "empty": "",
    "withheld": make_sentence("_/_/PPER _/_/VVFIN", "2:nsubj 0:root"),
    "not dependency-parsed": make_sentence("nach//APPR Ulm//NE", "_:_ _:_"),
    "no word has a head": make_sentence("nach//APPR Ulm//NE " * 4, "0:root " * 8),
    "no part-of-speech tags": make_sentence("nach//_ Ulm//_", "2:case 0:root"),
    r"labels \('AuxP', 'Atr'\) fit no scheme": make_sentence("nach//APPR Ulm//NE", "0:AuxP 1:Atr"),
    "its heads are dummies": make_sentence("nach//APPR Ulm//NE", "2:_ 0:_") * 9,
    "line 1: the line is longer than 1 MB": "x" * (DEFAULT_LIMITS.max_line_bytes + 5),
    "line 10: the line is longer": ULM_SENTENCE + make_trip_sentence("x" * DEFAULT_LIMITS.max_line_bytes),
}


@pytest.mark.parametrize("message", INVALID_CONTENT_BY_MESSAGE)
def test_invalid_file_error_names_the_file_and_the_cause(tmp_path, message):
    with pytest.raises(PrepdbError, match=f"input.conllu.*{message}"):
        run_pipeline(write_file(tmp_path / "input.conllu", INVALID_CONTENT_BY_MESSAGE[message]))


@pytest.mark.parametrize("message", ["not CoNLL", "no part-of-speech tags"])
def test_error_while_reading_or_parsing_leaves_no_store(db, tmp_path, message):
    with pytest.raises(PrepdbError, match=f"input.conllu.*{message}"):
        db.ingest(write_file(tmp_path / "input.conllu", INVALID_CONTENT_BY_MESSAGE[message]))
    assert not db.store.directory.exists()


@pytest.mark.parametrize(
    ("filler", "message"),
    [
        pytest.param(b"x", "line 701: the line is longer than 50,000 bytes", id="line"),
        pytest.param(b"2\t" + b"x" * 500 + b"\n", "no sentence ends within 200,000 bytes", id="sentence"),
    ],
)
def test_size_limits_stop_reading_before_the_end_of_the_file(tmp_path, filler, message):
    oversized_content = gzip.compress(filler * ((1 << 20) // len(filler))) * 10
    content = gzip.compress(make_trip_sentences(100).encode()) + oversized_content + b"invalid gzip data"
    path = write_file(tmp_path / "a.gz", content)
    with pytest.raises(PrepdbError, match=message):
        run_pipeline(path, block_bytes=50_000, max_line_bytes=50_000, max_sentence_bytes=200_000)


def test_sentence_with_too_many_words_is_rejected(tmp_path):
    max_words = DEFAULT_LIMITS.max_sentence_words
    long_sentence = make_sentence("a//NN " * (max_words + 1), "0:root " + "1:conj " * max_words)
    [record] = run_pipeline(write_file(tmp_path / "a", make_trip_sentences(30) + long_sentence)).files
    assert "longer than 20,000 words" in record.first_reject
