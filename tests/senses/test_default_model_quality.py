"""Tests of the quality of `tag` and `classify --encoder` with the default model."""

import shutil

import pytest
from sklearn.metrics import adjusted_mutual_info_score
from support.paths import SAMPLE
from support.treebank import make_sentence, write_file

import prepdb
from prepdb.senses import bundled

pytestmark = pytest.mark.slow

# These sentences and labels are model-written.
EXPECTED_SENSES = {
    "Morgen fliegen meine Eltern nach Lissabon": "Goal",
    "Wir treffen uns nach dem Konzert": "Time",
    "Der Anspruch erlischt nach § 12": "Accordance",
    "Das Mädchen zitterte vor Kälte": "Explanation",
    "Ein Lastwagen parkt vor der Schule": "Locus",
    "Er schneidet das Seil mit einer Schere": "Instrument",
    "Die Gäste diskutierten über Fußball": "Topic",
    "The keys are in the drawer": "Locus",
    "Our shop opens at nine": "Time",
    "She wrote an essay about whales": "Topic",
}
PREPOSITIONS = {"nach", "vor", "mit", "über", "in", "at", "about"}
UNIT_SENTENCE = make_sentence(
    "Er//PPER öffnete/öffnen/VVFIN die//ART Tür//NN mit//APPR Hilfe//NN von//APPR Werkzeug//NN",
    "2:nsubj 0:root 4:det 2:obj 6:case 2:obl 8:case 6:nmod",
)


def make_flat_sentence(text):
    """Return `text` as CoNLL-U in which the last word is the root and the object of the preposition."""
    words = text.split()
    tagged_words = [f"{word}//{'APPR' if word in PREPOSITIONS else 'NN'}" for word in words]
    dependencies = [f"{len(words)}:{'case' if word in PREPOSITIONS else 'nmod'}" for word in words[:-1]]
    return make_sentence(" ".join(tagged_words), " ".join([*dependencies, "0:root"]))


def ingest_and_tag(db):
    directory = db.store.directory.parent
    unambiguous_path = write_file(directory / "unambiguous", "".join(map(make_flat_sentence, EXPECTED_SENSES)))
    unit_path = write_file(directory / "unit", UNIT_SENTENCE)
    db.ingest(unambiguous_path, unit_path, SAMPLE / "news.conllu.gz", corpus="c", language="de")
    db.tag()


@pytest.fixture
def tagged_db(build_store_once, tmp_path):
    return prepdb.open(shutil.copytree(build_store_once("default_model", ingest_and_tag), tmp_path / "tagged"))


def test_expected_senses_are_not_in_the_training_data():
    examples = bundled.load_examples()
    sentences = (examples["before"] + examples["word"] + examples["after"]).str.strip_chars(".")
    assert set(EXPECTED_SENSES).isdisjoint(sentences)


def test_unambiguous_occurrences_get_the_expected_sense(tagged_db):
    senses = tagged_db.sql("SELECT sense FROM occurrence_senses WHERE file = 'unambiguous' ORDER BY sentence")["sense"]
    assert senses.to_list() == list(EXPECTED_SENSES.values())
    topics = tagged_db.examples(sense="Topic", limit=None).filter(file="unambiguous")
    assert topics["preposition"].to_list() == ["über", "about"]


def test_unit_is_tagged_as_one_occurrence(tagged_db):
    rows = tagged_db.sql("SELECT preposition, object, sense FROM occurrence_senses WHERE file = 'unit'").rows()
    assert rows == [("mit Hilfe von", "Werkzeug", "Instrument")]
    shares = tagged_db.frequencies("mithilfe", of="sense")
    assert shares["preposition", "sense", "share"].rows() == [("mit Hilfe von", "Instrument", 1)]


def test_run_with_encoder_prints_tags_and_finds_classes_that_agree_with_them(tagged_db, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    output = cli("run", "tagged", "--encoder")
    # The summary of an ingest would add four lines, which fills a screen of 24.
    assert len((output.stdout + output.stderr).splitlines()) <= 20
    assert "Locus" in output.stdout and "Most polysemous" in output.stdout
    assert "LaBSE" in tagged_db.sql("SELECT parameters FROM runs WHERE kind = 'classify'").item()
    pairs = tagged_db.sql(
        "SELECT class, sense FROM occurrence_classes JOIN occurrence_senses USING (file, sentence, position)"
    )
    assert adjusted_mutual_info_score(*pairs.drop_nulls()) > 0.3


def test_verdict_states_the_accuracy_for_the_language(tagged_db, tmp_path):
    verdict = tagged_db.tag("nach", sample=1).verdict
    assert "On German test data, 65% of the tags are right, against 53%" in verdict
    sentence = make_sentence("Il//PRON dort//VERB dans//ADP Paris//PROPN", "2:nsubj 0:root 4:case 2:obl")
    tagged_db.ingest(write_file(tmp_path / "french", sentence), corpus="french", language="fr")
    verdict = tagged_db.tag(corpus="french").verdict
    assert "(fr) is unmeasured" in verdict and "64% in Chinese and 53% in Hindi" in verdict
