"""A vertical yields the same counts as the equivalent CoNLL file."""

import gzip
import re

import pytest
from polars.testing import assert_frame_equal
from support.parquet_ingest import run_pipeline
from support.paths import SAMPLE, TESTS
from support.treebank import fetch_counts, fetch_phrases, write_file

from prepdb import PrepdbError
from prepdb.common.limits import DEFAULT_LIMITS

CASES = TESTS / "cases"
CONLLU_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
CONLLU_SENTENCES = gzip.decompress((SAMPLE / "news.conllu.gz").read_bytes()).decode().strip().split("\n\n")
SENTENCES = [
    [dict(zip(CONLLU_COLUMNS, line.split("\t"), strict=True)) for line in text.split("\n") if line[0] != "#"]
    for text in CONLLU_SENTENCES
]
SENTENCE_TAGS = ("<s>\n", "</s>\n")


def format_id_and_head(id_style, position, head, word_offset):
    """Return the id and head cells of a word whose sentence follows `word_offset` other words."""
    return {
        "positions": (position, head),
        "strings": (f"t{word_offset + position}", f"t{word_offset + head}" if head else "-"),
        "consecutive": (word_offset + position, word_offset + head if head else 0),
        "zero-based": (position - 1, (head or position) - 1),
        "distances": (position, f"{head - position:+}" if head else 0),
    }[id_style]


def make_vertical(columns, id_style, delimiters=SENTENCE_TAGS):
    """Return SENTENCES as a vertical, each between the two `delimiters`."""
    opening, closing = delimiters
    lines, word_offset = [], 0
    for words in SENTENCES:
        lines.append(opening)
        for word in words:
            word_id, head = format_id_and_head(id_style, int(word["id"]), int(word["head"]), word_offset)
            cells = word | {"id": word_id, "head": head}
            lines.append("\t".join(str(cells.get(name, "x")) for name in columns.split(",")) + "\n")
            if opening and "SpaceAfter=No" in word["misc"]:
                lines.append("<g/>\n")
        lines.append(closing)
        word_offset += len(words)
    return "".join(lines)


@pytest.fixture(scope="module")
def conllu_output():
    return run_pipeline(SAMPLE / "news.conllu.gz")


def assert_same_annotation(actual, expected):
    """Compare all columns that counts depend on. The verticals have no morphology, and so no case."""
    token_columns = ["sentence", "position", "form", "lemma", "head", "word_class", "lexeme", "slot"]
    assert_frame_equal(actual.tokens[token_columns], expected.tokens[token_columns])
    ignored_columns = ["file", "object_case", "shown_case"]
    assert_frame_equal(actual.occurrences.drop(ignored_columns), expected.occurrences.drop(ignored_columns))


@pytest.mark.parametrize("block_bytes", [DEFAULT_LIMITS.block_bytes, 20_000])
@pytest.mark.parametrize(
    ("columns", "id_style", "delimiters"),
    [
        ("form,lemma,upos,xpos,id,head,deprel", "positions", SENTENCE_TAGS),
        ("deprel,head,xpos,_,upos,lemma,form,id", "strings", SENTENCE_TAGS),
        ("id,form,lemma,upos,xpos,head,deprel", "strings", ("", "\n")),
        ("id,form,lemma,upos,xpos,head,deprel", "consecutive", SENTENCE_TAGS),
        ("form,id,lemma,upos,xpos,head,deprel", "zero-based", ('<sentence id="x">\r\n', "</sentence>\r\n")),
        ("form,id,lemma,upos,xpos,head,deprel", "positions", ("", "")),
        ("form,lemma,upos,xpos,head,deprel", "positions", SENTENCE_TAGS),
        ("form,lemma,upos,xpos,head,deprel", "distances", SENTENCE_TAGS),
    ],
)
def test_vertical_annotation_equals_conllu(conllu_output, tmp_path, columns, id_style, delimiters, block_bytes):
    path = write_file(tmp_path / "a.vert", make_vertical(columns, id_style, delimiters))
    output = run_pipeline(path, columns=columns, strict=True, block_bytes=block_bytes)
    assert_same_annotation(output, conllu_output)
    if delimiters == SENTENCE_TAGS:
        assert output.tokens["space_after"].equals(conllu_output.tokens["space_after"])


@pytest.mark.slow
def test_vertical_counts_and_concordance_equal_conllu(db, tmp_path):
    columns = "form,lemma,upos,xpos,id,head,deprel"
    db.ingest(SAMPLE / "news.conllu.gz", corpus="conllu")
    db.ingest(write_file(tmp_path / "a.vert", make_vertical(columns, "positions")), corpus="vertical", columns=columns)
    assert fetch_counts(db, "corpus = 'vertical'") == fetch_counts(db, "corpus = 'conllu'")
    assert db.examples(corpus="vertical", limit=None)["text"].equals(db.examples(corpus="conllu", limit=None)["text"])


@pytest.mark.parametrize(
    "header",
    [
        "<!-- #vrt positional-attributes: word lemma pos xpos ref dephead deprel lex/ -->",
        "Word\tLemma\tUPOS\tTag\tID\tHead\tDeprel\tNote",
    ],
)
def test_header_declares_the_columns(conllu_output, tmp_path, header):
    text = header + "\n" + make_vertical("form,lemma,upos,xpos,id,head,deprel,_", "positions")
    assert_same_annotation(run_pipeline(write_file(tmp_path / "a.vrt", text), strict=True), conllu_output)


@pytest.mark.slow
def test_korp_vertical(db):
    db.ingest(CASES / "korp.vrt")
    assert fetch_phrases(db) == ["in > Ulm < wohnen", "nach > Bonn < reisen"]
    assert db.subcorpus("new", "year = 2020") == 8


@pytest.mark.slow
def test_parlamint_vertical_requires_columns(db):
    path = CASES / "parlamint.vert"
    with pytest.raises(PrepdbError, match=r"parlamint.vert is a table or vertical with no header.*--columns"):
        run_pipeline(path)
    with pytest.raises(PrepdbError, match="it has 11, not 4"):
        run_pipeline(path, columns="form,upos,head,deprel")
    db.ingest(path, columns="form,_,lemma,upos,feats,id,deprel,_,_,_,head")
    assert db.examples("in")["sent_id", "text"].row(0) == ("s1", "Ida wohnt in Ulm.")
    assert db.sql("SELECT document, metadata['speaker_party'] FROM sentences").row(0) == ("u1", "A")
    assert db.sql("SELECT object_case FROM occurrences").item() == "Dat"


def test_special_tokens_are_words_and_errors_keep_their_line_numbers(tmp_path):
    columns = "form,upos,head,deprel,id"
    template = "<s>\nnach\tADP\tb\tcase\ta\n{}\tNOUN\t-\troot\tb\n</s>\n"
    valid_sentences = "".join(map(template.format, ["#", "<", "&lt;s&gt;", "A&amp;B", *"x" * 40]))
    unknown_head = template.format("y").replace("\tb\tcase", "\tz\tcase")
    missing_column = template.format("y").replace("\tNOUN", "")
    output = run_pipeline(write_file(tmp_path / "a", valid_sentences + unknown_head + missing_column), columns=columns)
    assert output.objects == ["#", "<", "<s>", "A&B", *"x" * 40]
    assert output.rejects["line", "reason"].rows() == [
        (178, "the head is not a word id"),
        (183, "wrong column count: 4, vertical here has 5"),
    ]
    with pytest.raises(PrepdbError, match="line 3: the text is not utf-8"):
        run_pipeline(write_file(tmp_path / "b", template.format("Köln").encode("latin-1")), columns=columns)


@pytest.mark.parametrize("block_bytes", [20_000, 50_000])
def test_oversized_sentence_is_reported_at_its_line(tmp_path, block_bytes):
    columns = "form,lemma,upos,id,head,deprel"
    text = make_vertical(columns, "positions")
    assert len(text) > block_bytes
    path = write_file(tmp_path / "a.vrt", text + "<s>\n" + "Haus\tHaus\tNOUN\t2\t1\tconj\n" * 20_000)
    with pytest.raises(PrepdbError, match="sentence") as error:
        run_pipeline(path, columns=columns, block_bytes=block_bytes, max_line_bytes=10_000, max_sentence_bytes=100_000)
    # The markup after the last word of a sentence can count as the start of the next one.
    assert int(re.search(r"line (\d+)", str(error.value))[1]) - text.count("\n") in (0, 1, 2)
