"""Names in SQL: they are quoted correctly, and public macros validate them."""

import pytest
from support.treebank import make_trip_sentence, write_file

import prepdb
from prepdb import PrepdbError

BUNDLED_GOLD_PAIR_COUNT = 101 + 133


@pytest.mark.slow
def test_quotes_and_sql_in_names_are_treated_as_text(tmp_path):
    name = "x'); DROP TABLE gold; --\" {0} $corpus ?"
    subcorpus_name = f"{name}2"
    export_directory = tmp_path / "output'"
    db = prepdb.open(tmp_path / "it's [a] *store*" / "corpus=1")
    text = make_trip_sentence("Ulm").replace("Ulm", name).replace("nach", name.lower())

    db.ingest(write_file(tmp_path / name, text), corpus=name)
    db.define_features(name, "SELECT preposition, object AS feature, 1 AS count FROM occurrences")
    db.subcorpus(subcorpus_name, "true")
    assert db.features(name, weighting="counts", corpus=subcorpus_name, prepositions=[name]).features == [name]
    assert db.examples(name, noun=name)["corpus"].item() == name
    assert db.export(export_directory, conllu=True)[0].parent == export_directory
    db.recount()
    db.remove(name)
    assert len(db.sql("FROM gold")) == BUNDLED_GOLD_PAIR_COUNT


@pytest.mark.slow
def test_macros_reject_unknown_names_and_overlapping_corpora(sample):
    sample.subcorpus("news", "genre = 'news'")
    expected_messages = {
        "contrast('sample', 'nwes', 'über')": "no corpus 'nwes'. Nearest first, there are: news, sample",
        "neighbours('sample', 'nach', features := 'noun-dep')": "there are: nouns-dep",
        "profile('smaple', 'nach')": "no corpus",
        "window_ppmi('smaple', 3)": "no corpus",
        "concordance('sample', 'nach', 'verb-gov', 'fahren')": "there are: verbs-gov",
        "pooled(['sample', 'news'], 'window')": "count twice",
    }
    for macro_call, expected_message in expected_messages.items():
        with pytest.raises(PrepdbError, match=expected_message):
            sample.sql(f"FROM {macro_call}")


@pytest.mark.slow
def test_macros_reject_misspelled_prepositions_and_empty_feature_sets(sample, cli):
    sample.subcorpus("law", "genre = 'law'")
    query = "SELECT preposition || '+' || shown_case AS preposition, object AS feature, 1 AS count FROM occurrences"
    sample.define_features("by-case", query)
    result = cli("features", sample.store.directory, "empty", "--define", f"{query} WHERE label = 'unknown'")
    assert "'empty' has no rows in sample" in result.stderr
    expected_messages = {
        "neighbours('sample', 'trozt')": "no preposition 'trozt'. Nearest first, there are: trotz",
        "neighbours('sample', 'in+Akk', features := 'by-case')": r"there are: in\+Acc",
        "profile('sample', ['nach', 'Mit'])": "no preposition 'Mit'. Nearest first, there are: mit",
        "contrast('sample', 'law', 'uber')": "there are: über",
        "neighbours('sample', 'nach', features := 'empty')": "'empty' has no rows in sample",
        "with_feature('occurrences', 'noun-dep', 'Jahr')": "there are: nouns-dep",
        "pooled_associations('law', 'empty')": "'empty' has no rows in law",
    }
    for macro_call, expected_message in expected_messages.items():
        with pytest.raises(PrepdbError, match=expected_message):
            sample.sql(f"FROM {macro_call}")
    with pytest.raises(PrepdbError, match="'empty' has no rows in sample"):
        sample.features("nouns-dep+empty")

    absent_query = (
        "SELECT preposition FROM prepositions EXCEPT SELECT preposition FROM prepositions WHERE corpus = 'law'"
    )
    absent_preposition = sample.sql(absent_query)["preposition"].min()
    assert sample.sql("FROM neighbours('law', ?)", [absent_preposition]).is_empty()
