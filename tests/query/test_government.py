"""The ranking and description of pairs of governor and preposition."""

import math
import random

import pytest
from polars.testing import assert_frame_equal
from support.paths import TESTS
from support.treebank import make_sentence, write_file

import prepdb


def make_verb_phrase(verb, preposition, article, noun):
    return make_sentence(f"{verb}//VVFIN {preposition}//APPR {article}//ART {noun}//NN", "0:root 4:case 4:det 1:obl")


@pytest.fixture(scope="module")
def government_db(tmp_path_factory):
    """A store with two verbs that select `auf`, a copula, an idiom and adjuncts. Tests must not change it."""
    draw_number = random.Random(0).randrange
    sentences = [make_verb_phrase("warten", "auf", "das", f"Ding{draw_number(40)}") for _ in range(60)]
    sentences += [make_sentence("freuen//VVFIN sich//PRF darauf//PAV", "0:root 1:obj 1:advmod")] * 10
    sentences += [
        make_sentence(f"freuen//VVFIN sich//PRF auf//APPR Fest{index}//NN", "0:root 1:obj 4:case 1:obl")
        for index in range(30)
    ]
    sentences += [make_verb_phrase("sein", "bei", "dem", f"Ort{draw_number(99)}") for _ in range(200)]
    sentences += [make_verb_phrase("treten", "in", "die", "Kraft")] * 100
    adjuncts = [("warten", "in")] * 40 + [("sein", "in")] * 40 + [("essen", "in"), ("essen", "bei")] * 40
    sentences += [make_verb_phrase(verb, preposition, "dem", f"Ort{draw_number(99)}") for verb, preposition in adjuncts]
    directory = tmp_path_factory.mktemp("government")
    db = prepdb.open(directory / "store")
    db.ingest(write_file(directory / "a", "".join(sentences)))
    return db


@pytest.mark.slow
def test_selection_ranks_above_adjuncts_idioms_and_copulas(government_db):
    assert set(government_db.government(limit=2)["governor"]) == {"sich freuen", "warten"}
    assert government_db.government(limit=None).filter(governor="sein")["strength"].to_list() == [0, 0]


def test_prepositions_of_a_governor(government_db):
    table = government_db.government("Warten")
    expected_rows = [("auf", "Acc", 60, 0.6), ("in", "Dat", 40, 0.4)]
    assert table["preposition", "shown_case", "count", "share"].rows() == expected_rows
    assert table["pmi"][0] == pytest.approx(math.log2(60 * 560 / (100 * 100)))
    assert table["example"][0].startswith("warten auf das Ding")
    assert government_db.government("sich freuen")["da_forms", "undecided"].row(0) == (0.25, 30)


def test_governors_of_a_preposition(government_db):
    assert government_db.government("auf", word_class="verbs")["governor"].sort().to_list() == ["sich freuen", "warten"]


def test_command_prints_the_case_and_suggests_spellings(government_db, cli):
    store_directory = government_db.store.directory
    assert "auf + Acc" in cli("government", store_directory, "warten").stdout
    assert "Did you mean warten" in cli("government", store_directory, "wraten", fails=True).stderr


@pytest.mark.slow
def test_reflexive_verb_is_cited_and_found_with_the_pronoun_of_its_corpus(tmp_path):
    db = prepdb.open(tmp_path / "store")
    db.ingest(TESTS / "cases/reflexive-polish.conllu", corpus="pl", language="pl")
    words_by_language = {
        "no": "gleder/glede/VERB meg//PRON/Reflex=Yes til//ADP jul//NOUN",
        "es": "queja/quejar/VERB se//PRON/Reflex=Yes de//ADP ruido//NOUN",
        "hu": "érzi/érez/VERB magát/maga/PRON/Reflex=Yes át//ADP év//NOUN",
    }
    for language, words in words_by_language.items():
        text = make_sentence(words, "0:root 1:obj 4:case 1:obl")
        db.ingest(write_file(tmp_path / language, text), corpus=language, language=language)
    for corpus, typed, expected in [
        ("pl", "martwić się", "martwić się"),
        ("no", "glede seg", "glede seg"),
        ("es", "quejarse", "se quejar"),
        ("hu", "érez magát", "érez magát"),
    ]:
        assert db.government(typed, corpus=corpus, min_count=1)["governor"].to_list() == [expected]
    assert len(db.examples("át", verb="érez magát", corpus="hu")) == 1


@pytest.mark.slow
def test_method_and_the_macro_agree_with_counts_of_the_occurrences(sample):
    sample.subcorpus("news", "genre = 'news'")
    count_query = """
        SELECT if(reflexive, 'sich ', '') || governor AS governor, governor_class, preposition, count(*) AS count
        FROM rows_in('internal.occurrence_rows', ?)
        WHERE governor_class IN ('verb', 'noun', 'adjective')
            AND (kind = 'unit' OR (unit IS NULL AND closes_unit IS NOT true))
        GROUP BY ALL
    """
    with sample:
        for corpus in ("sample", "news"):
            expected_counts = sample.sql(count_query, [corpus])
            all_pairs = sample.government(limit=None, min_count=1, corpus=corpus)
            assert_frame_equal(all_pairs[expected_counts.columns], expected_counts, check_row_order=False)
        for options, arguments in [
            ({"limit": 7}, "n := 7"),
            ({"word": "sich freuen"}, "'sich freuen'"),
            ({"word": "auf", "word_class": "noun"}, "target := 'auf', word_class := 'noun'"),
        ]:
            expected_table = sample.sql(f"FROM government('sample', {arguments}, min_count := 1)")
            assert len(expected_table) > 0
            assert_frame_equal(sample.government(**options, min_count=1), expected_table)


@pytest.mark.slow
def test_stored_ranking_agrees_with_the_macro_and_follows_the_corpus(sample):
    def assert_equal_to_macro(corpus):
        for options, arguments in [({}, ""), ({"word": "in", "min_count": 4}, ", target := 'in', min_count := 4")]:
            expected_table = sample.sql(f"FROM government('{corpus}'{arguments})")
            assert len(expected_table) > 0
            assert_frame_equal(sample.government(**options, corpus=corpus), expected_table)

    for condition in ("genre <> 'news'", "genre <> 'law'"):
        sample.subcorpus("most", condition)
        assert_equal_to_macro("most")
        sample.government(limit=None, corpus="most")
        assert_equal_to_macro("most")
    paths = list(sample.store.directory.glob("cached-tables/*"))
    assert len(paths) == 2  # the counts and the ranking
    for path in paths:
        path.write_bytes(b"PAR1")
    assert_equal_to_macro("most")
    sample.remove("sample", files="fiction.conllu.gz")
    assert not any(path.exists() for path in paths)
    assert_equal_to_macro("sample")


@pytest.mark.slow
def test_indexed_counts_equal_those_of_a_scan(sample):
    def assert_equal_to_scan(corpus):
        table = sample.government(limit=None, min_count=1, corpus=corpus)
        assert table["da_forms"].max() > 0
        assert table["governor"].str.starts_with("sich ").any()
        # On a small corpus, thinned scans every occurrence instead of reading the stored counts.
        assert_frame_equal(
            table, sample.sql(f"FROM government('{corpus}', n := NULL, min_count := 1, thinned := true)")
        )

    sample.subcorpus("mixed", "file = 'fiction.conllu.gz' OR sentence % 2 = 0")
    assert_equal_to_scan("sample")
    assert_equal_to_scan("mixed")
    sample.remove("sample", files="fiction.conllu.gz")
    assert_equal_to_scan("sample")


@pytest.mark.slow
def test_all_pairs_are_ranked_only_by_the_third_call_in_a_block(sample):
    tables = []
    with sample:
        for expected_file_count in (1, 1, 2):
            tables.append(sample.government("in"))
            assert len(list(sample.store.directory.glob("cached-tables/*"))) == expected_file_count
    assert_frame_equal(tables[0], tables[2])


@pytest.mark.slow
def test_strongest_pair_is_found_behind_many_idioms(db, tmp_path):
    sentences = [make_verb_phrase(f"treten{index}", "in", "die", "Kraft") * 9 for index in range(150)]
    sentences += [make_verb_phrase("leben", "in", "der", f"Stadt{index}") for index in range(3)]
    sentences += [make_verb_phrase("sein", "bei", "dem", "Ort") * 500]
    db.ingest(write_file(tmp_path / "a", "".join(sentences)))
    assert db.government(limit=1)["governor"].item() == "leben"
    assert db.sql(f"FROM government('{db.select()}', n := 1)")["governor"].item() == "leben"


@pytest.mark.slow
def test_macro_suggests_spellings(government_db):
    for arguments, expected_message in [("'wraten'", "there are: warten"), ("target := 'afu'", "there are: auf")]:
        with pytest.raises(prepdb.PrepdbError, match=expected_message):
            government_db.sql(f"FROM government('{government_db.select()}', {arguments})")
