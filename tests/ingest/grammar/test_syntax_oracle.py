"""`phrases` and `dependencies` agree with the oracle, across all schemes, and with the enhanced graphs of EWT."""

from collections import Counter, defaultdict

import conllu
import polars as pl
import pytest
from support import oracle_words, syntax_oracle
from support.block_occurrences import compute_syntax_tables
from support.clause_generator import ClauseGenerator
from support.scheme_conversion import SCHEME_NAMES, convert_tree
from support.tree_generator import format_tree
from xopen import xopen

TREEBANK_SENTENCE_COUNT = 1000


@pytest.fixture(scope="module")
def trees():
    generator = ClauseGenerator(seed=0)
    return [generator.generate_clause() for _ in range(250)]


@pytest.fixture(scope="module")
def ud_tables(trees):
    return compute_syntax_tables("".join(map(format_tree, trees)), scheme="UD v2", language="de")


def read_treebank(shared, name, sentence_count):
    with xopen(shared / f"corpora/treebanks/{name}.conllu.zst", encoding="utf-8") as file:
        return "\n\n".join(file.read().split("\n\n")[:sentence_count]) + "\n\n"


def compare_with_oracle(text, language_code, phrases, dependencies):
    """Return the number of expected values, and the differences, for each column of `phrases` and each core role."""
    rows = phrases.filter(pl.col("kind") != "unit").iter_rows(named=True)
    phrase_by_key = {(row["sentence"], row["position"]): row for row in rows}
    links_by_sentence = defaultdict(set)
    core_links = dependencies.filter(pl.col("role").is_in(syntax_oracle.CORE_ROLES))
    for sentence_number, *link in core_links.select("sentence", "role", "head_position", "position").rows():
        links_by_sentence[sentence_number].add(tuple(link))

    totals, differences = Counter(), defaultdict(list)
    for number, sentence in enumerate(oracle_words.parse_sentences(text, language_code), 1):
        for position, expected_columns in syntax_oracle.describe_phrases(sentence).items():
            actual_columns = phrase_by_key.get((number, position), {})
            totals.update(expected_columns.keys())
            for column, expected in expected_columns.items():
                if actual_columns.get(column) != expected:
                    differences[column].append((number, position, expected, actual_columns.get(column)))
        expected_links = syntax_oracle.describe_dependencies(sentence)
        totals.update(f"role {role}" for role, *_ in expected_links)
        for role, *positions in expected_links ^ links_by_sentence[number]:
            differences[f"role {role}"].append((number, *positions))
    return totals, differences


def test_generated_trees_match_oracle(trees, ud_tables):
    totals, differences = compare_with_oracle("".join(map(format_tree, trees)), "de", *ud_tables)
    assert all(totals[f"role {role}"] >= 30 for role in syntax_oracle.CORE_ROLES)
    assert differences == {}


@pytest.mark.parametrize("scheme", SCHEME_NAMES)
def test_generated_trees_give_the_same_rows_in_every_scheme(trees, ud_tables, scheme):
    text = "".join(convert_tree(tree, scheme) for tree in trees)
    phrases, dependencies = compute_syntax_tables(text, scheme=scheme, language="de")
    expected_phrases, expected_dependencies = ud_tables
    assert phrases.drop("label").rows() == expected_phrases.drop("label").rows()
    assert dependencies.rows() == expected_dependencies.rows()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["de-gsd", "en-ewt", "fr-sequoia"])
def test_treebank_agrees_with_oracle(shared, name):
    """The oracle omits rare constructions, such as a clause as a predicate, so a few differences are expected."""
    text = read_treebank(shared, name, TREEBANK_SENTENCE_COUNT)
    totals, differences = compare_with_oracle(text, name[:2], *compute_syntax_tables(text, language=name[:2]))
    error_rates = {key: len(items) / totals[key] for key, items in differences.items()}
    assert {key: rate for key, rate in error_rates.items() if rate > 0.05} == {}
    assert sum(map(len, differences.values())) < 0.01 * totals.total()


def list_enhanced_subjects(sentence):
    """Yield the position of each verb with that of each subject in DEPS. A relative pronoun replaces its antecedent."""
    words = {token["id"]: token for token in sentence if isinstance(token["id"], int)}
    edges = [(label, head, position) for position, token in words.items() for label, head in token["deps"] or []]
    pronoun_by_antecedent = {head: position for label, head, position in edges if label == "ref"}
    name_ends = {
        token["head"]: position
        for position, token in words.items()
        if token["deprel"] == "flat" and token["upos"] == words[token["head"]]["upos"] == "PROPN"
    }
    for label, head, position in edges:
        if label.startswith("nsubj") and "outer" not in label and head in words and words[head]["upos"] == "VERB":
            is_relativized = pronoun_by_antecedent.get(position, head) < head and words[position]["head"] != head
            yield head, pronoun_by_antecedent[position] if is_relativized else name_ends.get(position, position)


@pytest.mark.slow
def test_subjects_agree_with_enhanced_dependencies(shared):
    text = read_treebank(shared, "en-ewt", 4000)
    sentences = conllu.parse(text)
    expected = {(number, *link) for number, words in enumerate(sentences, 1) for link in list_enhanced_subjects(words)}
    _, dependencies = compute_syntax_tables(text, language="en")
    links = (
        dependencies.filter(role="subject", head_class="verb").select("sentence", "head_position", "position").rows()
    )
    actual = {link for link in links if sentences[link[0] - 1].filter(id=link[1], upos="VERB")}
    precision, recall = len(actual & expected) / len(actual), len(actual & expected) / len(expected)
    print(f"{len(expected)} subjects: precision {precision:.3f}, recall {recall:.3f}")
    assert precision > 0.95
    assert recall > 0.95
