"""Equivalent annotations give the same counts. Each example is annotated in every scheme."""

from collections import Counter, defaultdict

import pytest
from support.treebank import make_sentence, write_file

import prepdb
from prepdb.ingest.schema import PHRASE_COLUMN_NAMES

# Each example has the words; their trees in UD, nested TIGER, flat TIGER, ParZu and SUD; and the expected features of
# all relations except `window`.
EXAMPLES = {
    "verb": (
        "Sie/sie/PPER reist/reisen/VVFIN oft//ADV nicht//PTKNEG nach//APPR Berlin//NE",
        "2:nsubj 0:root 2:advmod 2:advmod 6:case 2:obl",
        "2:sb 0:ROOT 2:mo 2:ng 2:mo 5:nk",
        "2:SB 0:ROOT 2:MO 2:NG 2:MO 5:NK",
        "2:subj 0:root 2:adv 2:adv 2:pp 5:pn",
        "2:subj 0:root 2:mod 2:mod 2:udep 5:comp:obj",
        "nouns-dep nach Berlin, verbs-gov nach reisen, adverbs-2nd nach oft",
    ),
    "noun": (
        "ein//ART Buch//NN von//APPR alten/alt/ADJA Freunden/Freund/NN",
        "2:det 0:root 5:case 5:amod 2:nmod",
        "2:nk 0:ROOT 2:mnr 5:nk 3:nk",
        "2:NK 0:ROOT 2:MNR 3:NK 3:NK",
        "2:det 0:root 2:pp 5:attr 3:pn",
        "2:det 0:root 2:udep 5:mod 3:comp:obj",
        "nouns-gov von Buch, nouns-dep von Freund, adjectives-2nd von alt",
    ),
    "phrase in a phrase": (
        "mit//APPR dem/der/ART Zug//NN aus//APPR Ulm//NE",
        "3:case 3:det 0:root 5:case 3:nmod",
        "0:ROOT 3:nk 1:nk 3:mnr 4:nk",
        "0:ROOT 1:NK 1:NK 1:MNR 4:NK",
        "0:root 3:det 1:pn 3:pp 4:pn",
        "0:root 3:det 1:comp:obj 3:udep 4:comp:obj",
        "nouns-dep mit Zug, nouns-gov aus Zug, nouns-dep aus Ulm",
    ),
    "apposition": (
        "in//APPR der//ART Stadt//NN Ulm//NE",
        "3:case 3:det 0:root 3:appos",
        "0:ROOT 3:nk 1:nk 3:nk",
        "0:ROOT 1:NK 1:NK 1:NK",
        "0:root 3:det 1:pn 3:app",
        "0:root 3:det 1:comp:obj 3:conj:appos",
        "nouns-dep in Stadt",
    ),
    "adjective": (
        "reich//ADJD an//APPR Ideen/Idee/NN",
        "0:root 3:case 1:obl",
        "0:ROOT 1:mo 2:nk",
        "0:ROOT 1:MO 2:NK",
        "0:root 1:pp 2:pn",
        "0:root 1:udep 2:comp:obj",
        "adjectives-gov an reich, nouns-dep an Idee",
    ),
    "predicative": (
        "das/der/PDS ist/sein/VAFIN für//APPR uns/wir/PPER wichtig//ADJD",
        "5:nsubj 5:cop 4:case 5:obl 0:root",
        "2:sb 0:ROOT 2:mo 3:nk 2:pd",
        "2:SB 0:ROOT 2:MO 3:NK 2:PD",
        "2:subj 0:root 2:pp 3:pn 2:pred",
        "2:subj 0:root 2:udep 3:comp:obj 2:comp:pred",
        "adjectives-gov für wichtig",
    ),
    "contractions": (
        "hinterm//APPRART Haus//NN zur/zu+der/APPRART Schule//NN",
        "2:case 0:root 4:case 2:nmod",
        "0:ROOT 1:nk 2:mnr 3:nk",
        "0:ROOT 1:NK 1:MNR 3:NK",
        "0:root 1:pn 2:pp 3:pn",
        "0:root 1:comp:obj 2:udep 3:comp:obj",
        "nouns-dep hinter Haus, nouns-gov zu Haus, nouns-dep zu Schule",
    ),
    "auxiliaries": (
        "Er/er/PPER soll/sollen/VMFIN gern//ADV im//APPRART Park//NN gespielt/spielen/VVPP haben//VAINF",
        "6:nsubj 6:aux 6:advmod 5:case 6:obl 0:root 6:aux",
        "2:sb 0:ROOT 2:mo 6:mo 4:nk 7:oc 2:oc",
        "2:SB 0:ROOT 6:MO 7:MO 4:NK 7:OC 2:OC",
        "2:subj 0:root 2:adv 2:pp 4:pn 7:aux 2:aux",
        "2:subj 0:root 2:mod 2:udep 4:comp:obj 7:comp:aux@tense 2:comp:aux",
        "verbs-gov in spielen, nouns-dep in Park, adverbs-2nd in gern",
    ),
    "particle": (
        "Er/er/PPER kommt/kommen/VVFIN in//APPR Bonn//NE an/An/PTKVZ",
        "2:nsubj 0:root 4:case 2:obl 2:compound:prt",
        "2:sb 0:ROOT 2:mo 3:nk 2:svp",
        "2:SB 0:ROOT 2:MO 3:NK 2:SVP",
        "2:subj 0:root 2:pp 3:pn 2:avz",
        "2:subj 0:root 2:udep 3:comp:obj 2:compound@prt",
        "verbs-gov in ankommen, nouns-dep in Bonn",
    ),
    "copula": (
        "Er/er/PPER ist/sein/VAFIN oft//ADV am//APPRART Montag//NN in//APPR Bonn//NE",
        "7:nsubj 7:cop 7:advmod 5:case 7:obl 7:case 0:root",
        "2:sb 0:ROOT 2:mo 2:mo 4:nk 2:pd 6:nk",
        "2:SB 0:ROOT 2:MO 2:MO 4:NK 2:MO 6:NK",
        "2:subj 0:root 2:adv 2:pp 4:pn 2:pp 6:pn",
        "2:subj 0:root 2:mod 2:mod 4:comp:obj 2:comp:pred 6:comp:obj",
        "verbs-gov in sein, verbs-gov an sein, nouns-dep in Bonn, nouns-dep an Montag, adverbs-2nd in oft, "
        "adverbs-2nd an oft",
    ),
    "coordinated nouns": (
        "Er/er/PPER isst/essen/VVFIN mit//APPR Messer//NN und//KON alter/alt/ADJA Gabel//NN",
        "2:nsubj 0:root 4:case 2:obl 7:cc 7:amod 4:conj",
        "2:sb 0:ROOT 2:mo 3:nk 4:cd 7:nk 5:cj",
        "2:SB 0:ROOT 2:MO 3:NK 4:CD 7:NK 4:CJ",
        "2:subj 0:root 2:pp 3:pn 4:kon 7:attr 5:cj",
        "2:subj 0:root 2:udep 3:comp:obj 7:cc 7:mod 4:conj:coord",
        "nouns-dep mit Messer, nouns-dep mit Gabel, verbs-gov mit essen, adjectives-2nd mit alt",
    ),
    "coordinated phrases": (
        "Sie/sie/PPER lebt/leben/VVFIN in//APPR Bonn//NE und//KON bei//APPR Köln//NE",
        "2:nsubj 0:root 4:case 2:obl 7:cc 7:case 4:conj",
        "2:sb 0:ROOT 2:mo 3:nk 3:cd 5:cj 6:nk",
        "2:SB 0:ROOT 2:MO 3:NK 3:CD 3:CJ 6:NK",
        "2:subj 0:root 2:pp 3:pn 3:kon 5:cj 6:pn",
        "2:subj 0:root 2:udep 3:comp:obj 6:cc 3:conj:coord 6:comp:obj",
        "nouns-dep in Bonn, nouns-dep bei Köln, verbs-gov in leben, verbs-gov bei leben",
    ),
    "coordinated prepositions": (
        "Ruhe//NN vor//APPR und//KON nach//APPR Tisch//NN",
        "0:root 5:case 4:cc 2:conj 1:nmod",
        "0:ROOT 1:mnr 2:cd 3:cj 4:nk",
        "0:ROOT 1:MNR 2:CD 2:CJ 2:NK",
        "0:root 1:pp 2:kon 3:cj 4:pn",
        "0:root 1:udep 4:cc 2:conj:coord 2:comp:obj",
        "nouns-dep vor Tisch, nouns-dep nach Tisch, nouns-gov vor Ruhe, nouns-gov nach Ruhe",
    ),
    "two prepositions": (
        "Er/er/PPER bleibt/bleiben/VVFIN bis//APPR zum//APPRART Abend//NN",
        "2:nsubj 0:root 5:case 5:case 2:obl",
        "2:sb 0:ROOT 4:ac 2:mo 4:nk",
        "2:SB 0:ROOT 2:MO 3:AC 3:NK",
        "2:subj 0:root 2:pp 3:pp 4:pn",
        "2:subj 0:root 2:udep 3:comp:obj 4:comp:obj",
        "nouns-dep bis Abend, nouns-dep zu Abend, verbs-gov bis bleiben, verbs-gov zu bleiben",
    ),
    "postposition": (
        "Er/er/PPER geht/gehen/VVFIN den/der/ART Fluss//NN entlang//APPO",
        "2:nsubj 0:root 4:det 2:obl 4:case",
        "2:sb 0:ROOT 4:nk 5:nk 2:mo",
        "2:SB 0:ROOT 5:NK 5:NK 2:MO",
        "2:subj 0:root 4:det 5:pn 2:pp",
        "2:subj 0:root 4:det 5:comp:obj 2:udep",
        "nouns-dep entlang Fluss, verbs-gov entlang gehen",
    ),
    "circumposition": (
        "Er/er/PPER half/helfen/VVFIN von//APPR Anfang//NN an//APZR",
        "2:nsubj 0:root 4:case 2:obl 4:case",
        "2:sb 0:ROOT 2:mo 3:nk 3:ac",
        "2:SB 0:ROOT 2:MO 3:NK 3:AC",
        "2:subj 0:root 2:pp 3:pn 3:part",
        "2:subj 0:root 2:udep 3:comp:obj 3:unk",
        "nouns-dep von Anfang, verbs-gov von helfen",
    ),
    "no noun": (
        "Er/er/PPER sang/singen/VVFIN um//APPR 1900//CARD für//APPR dich/du/PPER",
        "2:nsubj 0:root 4:case 2:obl 6:case 2:obl",
        "2:sb 0:ROOT 2:mo 3:nk 2:mo 5:nk",
        "2:SB 0:ROOT 2:MO 3:NK 2:MO 5:NK",
        "2:subj 0:root 2:pp 3:pn 2:pp 5:pn",
        "2:subj 0:root 2:udep 3:comp:obj 2:udep 5:comp:obj",
        "verbs-gov um singen, verbs-gov für singen",
    ),
    "pronominal adverb": (
        "Er/er/PPER freut/freuen/VVFIN sich//PRF/Reflex=Yes darauf//PAV",
        "2:nsubj 0:root 2:obj 2:advmod",
        "2:sb 0:ROOT 2:oa 2:op",
        "2:SB 0:ROOT 2:OA 2:OP",
        "2:subj 0:root 2:obja 2:objp",
        "2:subj 0:root 2:comp:obj 2:udep",
        "",
    ),
    "comparison": (
        "größer/groß/ADJD als//KOKOM ein//ART Haus//NN",
        "0:root 4:case 4:det 1:obl",
        "0:ROOT 4:cm 4:nk 1:cc",
        "0:ROOT 4:CM 4:NK 1:CC",
        "0:root 1:kom 4:det 2:cj",
        "0:root 1:udep 4:det 2:comp:obj",
        "",
    ),
    "infinitive": (
        "Er/er/PPER kam/kommen/VVFIN um//KOUI zu//PTKZU gehen//VVINF",
        "2:nsubj 0:root 5:mark 5:mark 2:advcl",
        "2:sb 0:ROOT 5:cp 5:pm 2:mo",
        "2:SB 0:ROOT 5:CP 5:PM 2:MO",
        "2:subj 0:root 5:konj 5:part 2:neb",
        "2:subj 0:root 2:udep 5:mod 3:comp:obj",
        "",
    ),
}
# Each file contains all examples, with the tree at this index.
TREE_INDEX_BY_FILE = {"ud": 0, "upos only": 0, "tiger-nested": 1, "tiger-flat": 2, "parzu": 3, "sud": 4}


@pytest.fixture(scope="module")
def examples_db(tmp_path_factory):
    directory = tmp_path_factory.mktemp("schemes")
    for file_name, tree_index in TREE_INDEX_BY_FILE.items():
        has_xpos = file_name not in ("upos only", "sud")
        text = "".join(
            f"# sent_id = {example_name}\n" + make_sentence(words, trees[tree_index], xpos=has_xpos)
            for example_name, (words, *trees, _) in EXAMPLES.items()
        )
        write_file(directory / "corpus" / file_name, text)
    db = prepdb.open(directory / "store")
    db.ingest(directory / "corpus", strict=True, allow_repeats=True)
    return db


@pytest.fixture(scope="module")
def feature_counts(examples_db):
    """The counts of "relation preposition feature" for each pair of file name and example name."""
    rows = examples_db.sql(
        """SELECT file, sent_id, concat_ws(' ', relation, preposition, feature)
        FROM occurrence_features JOIN sentences USING (corpus, file, sentence)"""
    ).rows()
    counts = defaultdict(Counter)
    for file_name, example_name, feature in rows:
        counts[file_name, example_name][feature] += 1
    return counts


@pytest.mark.slow
def test_schemes_are_detected(examples_db):
    assert dict(examples_db.sql("SELECT file, scheme FROM files").rows()) == {
        "ud": "UD v2",
        "upos only": "UD v2",
        "tiger-nested": "TIGER nested",
        "tiger-flat": "TIGER flat",
        "parzu": "ParZu/HDT",
        "sud": "SUD",
    }


@pytest.mark.parametrize("file_name", TREE_INDEX_BY_FILE)
@pytest.mark.parametrize("example_name", EXAMPLES)
def test_example_has_expected_features(feature_counts, file_name, example_name):
    actual = feature_counts[file_name, example_name]
    expected = Counter(filter(None, EXAMPLES[example_name][-1].split(", ")))
    assert {feature: count for feature, count in actual.items() if not feature.startswith("window")} == expected
    assert actual == feature_counts["ud", example_name]


def test_occurrence_columns_are_equal_in_all_schemes(examples_db):
    rows = examples_db.sql(
        """SELECT sent_id, preposition, kind, second_part, object, object_class, governor, particle, reflexive,
            count(*) FROM occurrences JOIN sentences USING (corpus, file, sentence) GROUP BY ALL"""
    ).rows()
    assert {row[-1] for row in rows} == {len(TREE_INDEX_BY_FILE)}
    assert {row[:-1] for row in rows} >= {
        ("pronominal adverb", "auf", "pronominal adverb", None, None, None, "freuen", None, True),
        ("circumposition", "von", "circumposition", "an", "Anfang", "noun", "helfen", None, False),
        ("postposition", "entlang", "postposition", None, "Fluss", "noun", "gehen", None, False),
        ("no noun", "um", "preposition", None, "1900", "numeral", "singen", None, False),
        ("particle", "in", "preposition", None, "Bonn", "noun", "ankommen", "an", False),
    }
    assert not {row[0] for row in rows} & {"comparison", "infinitive"}


@pytest.mark.slow
def test_phrase_columns_are_equal_in_all_schemes(examples_db):
    rows = examples_db.sql(
        f"""SELECT sent_id, position, {", ".join(PHRASE_COLUMN_NAMES)}, list(file) AS files
        FROM phrases GROUP BY ALL ORDER BY ALL"""
    )
    assert rows.filter(rows["files"].list.len() != len(TREE_INDEX_BY_FILE)).rows() == []
    columns = ("sent_id", "determiner", "subject", "is_fronted", "phrase_start", "phrase_end")
    assert set(rows.select(columns).rows()) >= {
        ("auxiliaries", "der", "er", False, 4, 5),
        ("copula", None, "er", False, 6, 7),
        ("predicative", None, "der", False, 3, 4),
        ("phrase in a phrase", "der", None, None, 1, 5),
        ("coordinated nouns", None, "er", False, 3, 7),
        ("coordinated phrases", None, "sie", False, 3, 4),
        ("two prepositions", "der", "er", False, 3, 5),
        ("postposition", "der", "er", False, 3, 5),
        ("circumposition", None, "er", False, 3, 5),
    }


@pytest.mark.slow
def test_dependencies_are_equal_in_all_schemes(examples_db):
    rows = examples_db.sql(
        """SELECT sent_id, role, head, dependent, head_position, position, preposition, is_propagated,
            list(file) AS files
        FROM dependencies JOIN sentences USING (corpus, file, sentence) GROUP BY ALL ORDER BY ALL"""
    )
    assert rows.filter(rows["files"].list.len() != len(TREE_INDEX_BY_FILE)).rows() == []
    assert set(rows.select("sent_id", "role", "head", "dependent").rows()) >= {
        ("verb", "negation", "reisen", "nicht"),
        ("apposition", "apposition", "Stadt", "Ulm"),
        ("auxiliaries", "subject", "spielen", "er"),
        ("particle", "subject", "ankommen", "er"),
        ("coordinated phrases", "conjunct", "Bonn", "Köln"),
        ("comparison", "oblique", "groß", "Haus"),
        ("infinitive", "adverbial_clause", "kommen", "gehen"),
    }
