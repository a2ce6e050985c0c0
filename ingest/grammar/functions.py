"""The grammatical function of each dependency label, which only the rules for the syntax tables use."""

from enum import IntEnum, auto

import numpy as np

from prepdb.ingest.conll.arrays import BoolArray, IntArray
from prepdb.ingest.grammar.decorators import cache_per_tree
from prepdb.ingest.grammar.indexing import is_any_of
from prepdb.ingest.grammar.schemes import look_up_label
from prepdb.ingest.grammar.tree import Nodes, Tree


class Function(IntEnum):
    """What a label says about a word. The rules refine it with the word classes of the word and its head."""

    NONE = 0
    SUBJECT = auto()
    EXPLETIVE = auto()  # A placeholder for the subject, or the pronoun of an inherently reflexive verb.
    CLITIC = auto()  # An expletive that is never a subject.
    OBJECT = auto()
    INDIRECT_OBJECT = auto()
    COMPLEMENT = auto()  # A clausal complement, with or without a subject.
    OPEN_COMPLEMENT = auto()  # An infinitive or predicative whose subject is an argument of its head.
    CORRELATED_CLAUSE = auto()  # A clause that depends on the pronoun that anticipates it: "darauf, dass".
    ADVERBIAL = auto()
    NEGATION = auto()
    SUBORDINATOR = auto()
    COMPARISON_MARKER = auto()  # A comparative conjunction that heads its phrase.
    PARATAXIS = auto()
    MODIFIER = auto()  # Any modifier. The word classes decide its role.
    DETERMINER = auto()
    ATTRIBUTE = auto()
    GENITIVE = auto()
    POSSIBLE_GENITIVE = auto()  # Like MODIFIER, but a genitive if the morphology says so.
    APPOSITION = auto()
    COMPOUND = auto()
    NAME = auto()
    RELATIVE_CLAUSE = auto()
    ADNOMINAL_CLAUSE = auto()  # Any clause that modifies a noun, including a relative clause.


def _build_function_table(**labels_by_function: str) -> dict[str, int]:
    """Return the Function of each label. Each keyword is a lower-case function name with space-separated labels."""
    return {label: Function[name.upper()] for name, labels in labels_by_function.items() for label in labels.split()}


_UD_FUNCTIONS = _build_function_table(
    subject="nsubj nsubjpass csubj csubjpass",
    expletive="expl",
    clitic="expl:pv expl:comp expl:pass expl:poss",
    object="obj dobj",
    indirect_object="iobj obl:arg",
    complement="ccomp",
    open_complement="xcomp",
    adverbial="advmod advcl obl nmod:tmod nmod:npmod",
    negation="neg",
    subordinator="mark",
    parataxis="parataxis discourse vocative dislocated list orphan",
    modifier="nummod nmod:unmarked nmod:desc",
    determiner="det",
    attribute="amod",
    genitive="nmod:poss nmod:gobj nmod:gsubj",
    possible_genitive="nmod",
    apposition="appos",
    compound="compound",
    name="flat name",
    relative_clause="acl:relcl advcl:relcl",
    adnominal_clause="acl",
)
_TIGER_FUNCTIONS = _build_function_table(
    subject="sb sp",
    expletive="ep ph",
    object="oa oa2",
    indirect_object="da",
    complement="oc",
    open_complement="pd",
    correlated_clause="re",
    adverbial="mo ams cc og op",
    negation="ng",
    subordinator="cp pm",
    parataxis="par rs dh dm vo",
    modifier="nk mnr nmc",
    genitive="ag",
    apposition="app",
    compound="adc",
    name="pnc",
    relative_clause="rc",
)
FUNCTIONS_BY_SCHEME = {
    "UD v2": _UD_FUNCTIONS,
    "UD v1": _UD_FUNCTIONS,
    "TIGER nested": _TIGER_FUNCTIONS,
    "TIGER flat": _TIGER_FUNCTIONS,
    "ParZu/HDT": _build_function_table(
        subject="subj subjc",
        expletive="expl",
        object="obja obja2",
        indirect_object="objd eth",
        complement="objc obji s aux",
        open_complement="pred",
        adverbial="adv neb zeit grad objg",
        subordinator="konj part",
        comparison_marker="kom",
        parataxis="par para vok",
        determiner="det",
        attribute="attr",
        genitive="gmod",
        apposition="app",
        relative_clause="rel",
    ),
    "SUD": _build_function_table(
        subject="subj",
        expletive="subj@expl subj:expl",
        clitic="comp@expl comp:expl comp@pass comp@pv expl",
        object="comp:obj",
        indirect_object="comp:obl",
        complement="comp:aux comp:cleft",
        open_complement="comp:pred comp:obj@x comp:obl@x",
        parataxis="parataxis discourse vocative dislocated list orphan",
        determiner="det",
        genitive="mod@poss mod:poss udep@poss",
        possible_genitive="mod udep",
        apposition="appos conj:appos conj@appos mod:appos mod@appos",
        compound="compound",
        name="flat",
        relative_clause="mod@relcl mod:relcl",
    ),
    "Stanford/spaCy English": _build_function_table(
        subject="nsubj nsubjpass csubj csubjpass",
        expletive="expl",
        object="dobj",
        indirect_object="dative iobj",
        complement="ccomp",
        open_complement="xcomp acomp attr oprd",
        adverbial="advmod advcl npadvmod tmod quantmod",
        negation="neg",
        subordinator="mark",
        parataxis="parataxis discourse intj meta",
        modifier="nummod num nmod",
        determiner="det predet",
        attribute="amod",
        genitive="poss",
        apposition="appos",
        compound="compound nn number",
        relative_clause="relcl rcmod",
        adnominal_clause="acl infmod partmod vmod",
    ),
}


@cache_per_tree
def compute_functions(tree: Tree) -> IntArray:
    """Return the Function of each word's label, followed by a sentinel entry for NO_ROW."""
    return tree.map_labels(lambda scheme, label: look_up_label(FUNCTIONS_BY_SCHEME[scheme.name], label), np.uint8)


def has_label_function(words: Nodes, *functions: Function) -> BoolArray:
    """Return whether the label of each word has one of `functions`."""
    return is_any_of(words.read_values(compute_functions(words.tree)), functions)


@cache_per_tree
def select_by_label_function(tree: Tree, function: Function) -> Nodes:
    return tree.select_by_mask(compute_functions(tree) == function.value)
