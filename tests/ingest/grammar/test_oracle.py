"""All seven relations equal those of the oracle on the language samples, generated trees and real treebanks."""

from collections import defaultdict

import pytest
from support import oracle, oracle_words
from support.paths import TESTS
from support.tree_generator import VOCABULARIES, TreeGenerator
from support.treebank import write_file
from xopen import xopen

import prepdb

pytestmark = pytest.mark.slow

SAMPLE_PATHS = sorted((TESTS / "languages").glob("*.conllu"))


def has_ambiguous_annotation(word):
    """Return whether `word` is an adposition labelled `dep` under no nominal, or a numeral inside a proper name."""
    return (word.upos, word.label) == ("ADP", "dep") or (word.upos, word.xpos, word.label) == ("NUM", "NNP", "flat")


def is_malformed_group_head(word):
    """Return whether `word` heads a fixed group that contains punctuation or a verb tagged as a conjunction.

    Examples are "d/t" and "としても".
    """
    group = [word, *word.get_children("fixed")]
    is_discontinuous = any(member.next not in group and member.next.upos != "ADV" for member in group[:-1])
    is_mistagged = any(member.upos == "SCONJ" and member.form.lower() != member.lemma for member in group[1:-1])
    return oracle_words.is_preposition(word) and (is_discontinuous or is_mistagged)


def is_well_defined(sentence):
    """Return whether docs/counting.md determines the counts of `sentence`."""
    return not any(has_ambiguous_annotation(word) or is_malformed_group_head(word) for word in sentence)


def fetch_features_by_sentence(db, file_name):
    """Return the occurrences of each sentence number in the format of `oracle.extract_features`."""
    key_columns, condition = "sentence, position, preposition", f"file = '{file_name}'"
    occurrence_keys = db.sql(f"SELECT {key_columns} FROM occurrences WHERE {condition} AND is_counted(kind)").rows()
    feature_rows = db.sql(f"SELECT {key_columns}, relation, feature FROM occurrence_features WHERE {condition}").rows()
    features_by_key = {key: [] for key in sorted(occurrence_keys)}
    assert len(features_by_key) == len(occurrence_keys) > 0
    for row in sorted(feature_rows):
        features_by_key[row[:3]].append(row[3:])
    features_by_sentence = defaultdict(list)
    for (sentence_number, position, preposition), features in features_by_key.items():
        features_by_sentence[sentence_number].append((position, preposition, features))
    return features_by_sentence


def assert_matches_oracle(db, path, language_code, min_compared_share):
    """Compare the well-defined sentences of the ingested file `path`, which must be at least `min_compared_share`."""
    assert db.sql("SELECT language FROM files WHERE file = ?", [path.name]).item() == language_code
    actual_features = fetch_features_by_sentence(db, path.name)
    with xopen(path, encoding="utf-8") as file:
        sentences = oracle_words.parse_sentences(file.read(), language_code)
    compared_sentences = {number: words for number, words in enumerate(sentences, 1) if is_well_defined(words)}
    assert len(compared_sentences) >= min_compared_share * len(sentences)
    for number, words in compared_sentences.items():
        assert actual_features[number] == list(oracle.extract_features(words)), f"{number}: {format_sentence(words)}"


def format_sentence(words):
    return " ".join(
        f"{word.id}:{word.form}/{word.upos}/{word.deprel}/{word.head.id if word.head else 0}" for word in words
    )


@pytest.fixture(scope="module")
def samples_db(tmp_path_factory):
    db = prepdb.open(tmp_path_factory.mktemp("samples") / "store")
    db.ingest(SAMPLE_PATHS, corpus="samples", strict=True)
    return db


@pytest.fixture(scope="module")
def treebanks_db(tmp_path_factory, shared):
    """A store with the real treebanks, whose languages are detected."""
    db = prepdb.open(tmp_path_factory.mktemp("treebanks") / "store")
    db.ingest(shared / "corpora" / "treebanks", strict=True)
    return db


@pytest.mark.parametrize("path", SAMPLE_PATHS, ids=lambda path: path.stem)
def test_language_sample_matches_oracle(samples_db, path):
    assert_matches_oracle(samples_db, path, path.stem, min_compared_share=1)


@pytest.mark.parametrize("language_code", VOCABULARIES)
def test_generated_trees_match_oracle(reused_db, tmp_path, language_code):
    generator = TreeGenerator(language_code)
    sentence_count = 500 if language_code in ("de", "en") else 200
    corpus = f"generated-{language_code}"
    path = write_file(
        tmp_path / f"{corpus}.conllu", "".join(generator.generate_sentence() for _ in range(sentence_count))
    )
    reused_db.ingest(path, corpus=corpus, language=language_code, strict=True)
    assert_matches_oracle(reused_db, path, language_code, min_compared_share=0.95)
    assert reused_db.sql("SELECT count(DISTINCT relation) FROM cooccurrences WHERE corpus = ?", [corpus]).item() == 7


@pytest.mark.parametrize("name", ["de-gsd", "en-ewt", "fi-tdt", "fr-sequoia", "ja-gsd"])
def test_treebank_matches_oracle(treebanks_db, shared, name):
    assert_matches_oracle(
        treebanks_db, shared / f"corpora/treebanks/{name}.conllu.zst", name[:2], min_compared_share=0.98
    )
