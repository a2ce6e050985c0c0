"""The columns of `phrases` on worked examples, defective and very large trees, and how the tables are written."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from support.block_occurrences import compute_syntax_tables
from support.clause_generator import ClauseGenerator
from support.scheme_conversion import convert_tree
from support.tree_generator import format_tree
from support.treebank import make_sentence, make_trip_sentences, write_file

from prepdb.ingest.derivation import FileGrammar
from prepdb.ingest.grammar.functions import FUNCTIONS_BY_SCHEME
from prepdb.ingest.grammar.rules.roles import MAX_SHARED_CONJUNCTS
from prepdb.ingest.grammar.schemes import SCHEMES_BY_NAME
from prepdb.ingest.grammar.subtrees import compute_preorder
from prepdb.ingest.syntax import derive_syntax_tables

# Each example has the language, the words, their tree, and expected columns of the first phrase.
EXAMPLES = {
    "omitted determiner": (
        "de",
        "ohne//APPR große/groß/ADJA Mühe//NN/case=acc|number=sg",
        "0:root 3:attr 1:pn",
        {"determiner": None, "is_bare": True, "object_number": "Sing", "phrase_length": 3},
    ),
    "preceding genitive": (
        "de",
        "mit//APPR Idas/Ida/NE Auto//NN",
        "0:ROOT 3:ag 1:nk",
        {"determiner": None, "genitive": "Ida", "is_bare": False},
    ),
    "genitive pronoun": (
        "de",
        "mit//APPR dessen/der/PDS Auto//NN",
        "0:ROOT 3:ag 1:nk",
        {"determiner": "dessen", "determiner_type": "possessive", "genitive": None},
    ),
    "von phrase": (
        "de",
        "im//APPRART Haus//NN von//APPR Ida//NE",
        "0:ROOT 1:nk 2:pg 3:nk",
        {"determiner": "der", "determiner_type": "definite", "genitive": None, "phrase_end": 4},
    ),
    "numeral": (
        "de",
        "mit//APPR drei//CARD Eulen/Eule/NN",
        "3:case 3:nummod 0:root",
        {"determiner": None, "numeral": "drei", "is_bare": False, "object_number": None},
    ),
    "name": ("de", "in//APPR Ulm//NE", "0:ROOT 1:nk", {"is_proper_noun": True, "is_bare": None}),
    "English possessor": (
        "en",
        "in//ADP Ida//PROPN 's//PART car//NOUN",
        "0:ROOT 4:poss 2:case 1:pobj",
        {"genitive": "Ida", "is_bare": False, "phrase_end": 4},
    ),
    "French contraction": (
        "fr",
        "parle/parler/VERB du/de/ADP temps//NOUN",
        "0:root 1:comp:obl 2:comp:obj",
        {"determiner": "le", "next_word": "temps"},
    ),
    "Portuguese contraction": (
        "pt",
        "neste/em/ADP dia//NOUN",
        "2:case 0:root",
        {"determiner": "este", "determiner_type": "demonstrative"},
    ),
    "contraction ends a fixed group": (
        "it",
        "fino//ADP alla/a/ADP porta//NOUN",
        "3:case 1:fixed 0:root",
        {"determiner": "il", "next_word": "porta", "phrase_length": 3},
    ),
    "multiword preposition": (
        "de",
        "fiel/fallen/VVFIN auf//APPR Grund//NN des/der/ART Regens/Regen/NN",
        "0:ROOT 1:mo 2:nk 5:nk 3:ag",
        {"object": "Regen", "determiner": "der", "next_word": "der", "phrase_start": 2, "phrase_end": 5},
    ),
    "repeated noun": (
        "de",
        "Schritt//NN für//APPR Schritt//NN",
        "0:ROOT 1:mnr 2:nk",
        {"previous_word": "Schritt", "next_word": "Schritt", "is_reduplicated": True, "is_fronted": None},
    ),
    "noun before a postposition": ("de", "Meinung//NN nach//APPO", "2:nk 0:ROOT", {"is_reduplicated": False}),
    "extraposed relative clause": (
        "de",
        "hat/haben/VAFIN im//APPRART Haus//NN gelebt/leben/VVPP ,//$, das/der/PDS brennt/brennen/VVFIN",
        "0:ROOT 4:mo 2:nk 1:oc 7:punct 7:sb 3:rc",
        {"has_relative_clause": True, "phrase_start": 2, "phrase_end": 3},
    ),
    "stranded preposition": (
        "en",
        "city//NOUN we//PRON live//VERB in//ADP",
        "0:root 3:nsubj 1:acl:relcl 3:obl",
        {"subject": "we", "clause_type": "relative", "phrase_start": 4, "phrase_end": 4, "next_word": None},
    ),
    "fronted phrase of an infinitive": (
        "de",
        "Im//APPRART Chor//NN hofft/hoffen/VVFIN Ida//NE zu//PTKZU singen//VVINF",
        "6:mo 1:nk 0:ROOT 3:sb 6:pm 3:oc",
        {"subject": "Ida", "is_fronted": True, "clause_type": "main", "previous_word": None},
    ),
    "purpose clause": (
        "de",
        "Ida//NE kam/kommen/VVFIN um//KOUI im//APPRART Chor//NN zu//PTKZU singen//VVINF",
        "2:sb 0:ROOT 7:cp 7:mo 4:nk 7:pm 2:mo",
        {"subject": None, "is_fronted": None, "clause_type": "non-finite"},
    ),
    "subject control despite an object": (
        "de",
        "Ida//NE verspricht/versprechen/VVFIN Jan//NE im//APPRART Chor//NN zu//PTKZU singen//VVINF",
        "2:sb 0:ROOT 2:da 7:mo 4:nk 7:pm 2:oc",
        {"subject": "Ida"},
    ),
    "future perfect": (
        "de",
        "Ida//NE wird/werden/VAFIN im//APPRART Chor//NN gesungen/singen/VVPP haben//VAINF",
        "2:sb 0:ROOT 5:mo 3:nk 6:oc 2:oc",
        {"subject": "Ida", "is_passive": False},
    ),
    "finite verb tagged as an infinitive": (
        "de",
        "wenn//SCONJ wir//PPER im//APPRART Chor//NN singen//VVINF",
        "5:cp 5:sb 5:mo 3:nk 0:ROOT",
        {"clause_type": "subordinate", "is_fronted": True},
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_has_expected_columns(name):
    language, words, tree, expected = EXAMPLES[name]
    phrases, _ = compute_syntax_tables(make_sentence(words, tree), language=language)
    assert phrases.select(*expected).row(0, named=True) == expected


def test_every_scheme_has_functions():
    assert FUNCTIONS_BY_SCHEME.keys() == SCHEMES_BY_NAME.keys()


def test_text_without_prepositions_has_only_dependencies():
    phrases, dependencies = compute_syntax_tables(make_sentence("Ida//NE lacht/lachen/VVFIN", "2:nsubj 0:root"))
    assert phrases.is_empty()
    assert dependencies.select("role", "head", "dependent").rows() == [("subject", "lachen", "Ida")]


def test_single_word_has_no_rows():
    assert all(table.is_empty() for table in compute_syntax_tables(make_sentence("Ja//INTJ", "0:root")))


def corrupt_heads(text, generator):
    """Replace a fifth of the heads in the sentence `text`.

    This creates crossing edges, unattached words, and cycles. Ingest rejects a sentence with a cycle.
    """
    rows = [line.split("\t") for line in text.strip().split("\n")]
    for row in generator.sample(rows, len(rows) // 5):
        row[6] = generator.choice(["_", *map(str, range(len(rows) + 1))])
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


@pytest.mark.parametrize("scheme", SCHEMES_BY_NAME)
def test_defective_trees_give_positions_inside_the_sentence(scheme):
    tree_generator, generator = ClauseGenerator(seed=1), random.Random(scheme)
    trees = [tree_generator.generate_clause() for _ in range(150)]
    texts = [format_tree(tree) if scheme == "UD v2" else convert_tree(tree, scheme) for tree in trees]
    text = "".join(corrupt_heads(text, generator) for text in texts)
    phrases, dependencies = compute_syntax_tables(text, scheme=scheme, language="de", allow_rejects=True)
    assert phrases["sentence"].n_unique() > 40
    lengths = np.array([0, *(text.count("\n") - 1 for text in texts)])
    assert (phrases["phrase_start"] <= phrases["position"]).all()
    assert (phrases["position"] <= phrases["phrase_end"]).all()
    assert (phrases["phrase_end"].to_numpy() <= lengths[phrases["sentence"]]).all()
    assert (phrases["phrase_length"] >= 1).all()
    assert (dependencies["head_position"].to_numpy() <= lengths[dependencies["sentence"]]).all()
    assert (dependencies["head_position"] != dependencies["position"]).all()


def test_preorder_matches_recursive_definition():
    generator = np.random.default_rng(0)
    parents = np.array(
        [generator.integers(-1, 60) for _ in range(60)] + [generator.integers(row) for row in range(60, 200)]
    )

    def list_ancestors(row):
        ancestors = []
        while row != -1 and row not in ancestors:
            ancestors.append(row)
            row = parents[row]
        return ancestors if row == -1 else ancestors[: ancestors.index(row) + 1]  # The path ends where a cycle starts.

    indices, sizes = compute_preorder(parents)
    is_inside = (indices[:, None] >= indices) & (indices[:, None] < indices + sizes)
    assert [np.flatnonzero(mask).tolist() for mask in is_inside] == [sorted(list_ancestors(row)) for row in range(200)]


def test_deeply_nested_phrases_end_with_the_sentence():
    phrase_count = 500
    tree = " ".join(f"{2 * index}:mnr {2 * index + 1}:nk" for index in range(phrase_count))
    phrases, _ = compute_syntax_tables(make_sentence("mit//APPR Haus//NN " * phrase_count, tree), language="de")
    assert phrases["phrase_length"].to_list() == list(range(2 * phrase_count, 0, -2))


def test_long_coordinations_give_a_linear_number_of_links():
    count = 500
    tree = f"{count + 1}:nsubj {'1:conj ' * (count - 1)} 0:root {f'{count + 1}:conj ' * (count - 1)}"
    _, dependencies = compute_syntax_tables(make_sentence("Kind//NN " * count + "lacht//VVFIN " * count, tree))
    assert len(dependencies.filter(role="subject")) == count + (count - 1) * (1 + MAX_SHARED_CONJUNCTS)


@pytest.mark.slow
def test_concurrent_derivations_write_the_rows_of_each_file(reused_db, tmp_path):
    for name, count in (("b", 3), ("a", 2)):
        write_file(tmp_path / f"{name}.conllu", make_trip_sentences(count, prefix=name))
    reused_db.ingest(tmp_path, corpus="concurrent")
    directory = reused_db.store.directory
    [path] = [path for path in (directory / "occurrences").iterdir() if "concurrent" in pl.read_parquet(path)["corpus"]]
    occurrences = pl.read_parquet(path)
    grammars = dict.fromkeys(occurrences["file"], FileGrammar("UD v2", "de"))
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda _: derive_syntax_tables(directory, path.stem, grammars, {}), range(4)))

    phrases = pl.read_parquet(directory / "phrases" / path.name)
    assert phrases.select(occurrences.columns).rows() == occurrences.rows()
    assert phrases.select("subject", "next_word").rows() == [("sie", city) for city in occurrences["object"]]
    assert all(city in comments for city, comments in phrases.select("object", "comments").rows())
    assert not list(directory.glob("*/*.tmp"))
