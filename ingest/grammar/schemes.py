"""Annotation schemes, each of which maps its dependency labels to roles.

To add a scheme, add an entry to SCHEMES, and one to FUNCTIONS_BY_SCHEME in `functions.py`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from prepdb.common.errors import PrepdbError


class Role:
    """Bit flags for the relation of a word to its head. One dependency label can map to several roles."""

    KNOWN = 1 << 0  # Any label that the scheme defines.
    OBJECT = 1 << 1  # The object of a preposition that heads its phrase.
    MARKER = 1 << 2  # A preposition that depends on its object.
    SUBORDINATOR = 1 << 3  # A marker whose object is a clause.
    FIXED = 1 << 4  # A non-initial word of a multiword preposition.
    ADPOSITION_COMPONENT = 1 << 5  # A word of a complex or split adposition: "bis zum", "von … an".
    CONJUNCT = 1 << 6  # A member of a coordination chain, which includes the conjunction in some schemes.
    ATTRIBUTE = 1 << 7
    ADVERBIAL = 1 << 8
    PARTICLE = 1 << 9
    MAIN_VERB = 1 << 10  # A main verb that depends on its auxiliary.
    AUXILIARY = 1 << 11  # An auxiliary that depends on its main verb.
    PREDICATIVE = 1 << 12  # A predicative that depends on its copula.
    COPULA = 1 << 13  # A copula that depends on its predicative.
    OBLIQUE = 1 << 14  # A modifier of a clause rather than of a noun.
    COMPARISON_STANDARD = 1 << 15
    FIXED_CANDIDATE = 1 << 16  # FIXED if the word is an adposition without an object: "of" in "because of".
    NON_PREPOSITION = 1 << 17  # Not a preposition, regardless of its tag.
    PHRASE_HEAD = 1 << 18  # A preposition that heads its phrase, even if it is tagged as a conjunction.
    NOMINAL = 1 << 19  # OBJECT if its head is an adposition, in a scheme where adpositions rarely head phrases.
    GENITIVE = 1 << 20  # A genitive attribute if the word heads a noun phrase.
    NAME = 1 << 21  # A non-head word of a proper name.
    ORPHAN = 1 << 22  # A dependent of an elided verb.
    RELATIVE_CLAUSE = 1 << 23  # Any clause that modifies a noun.
    CONTROLLED_INFINITIVE = 1 << 24  # An infinitive that shares its subject with the governing verb.
    PASSIVE_SUBJECT = 1 << 25
    WORD_FRAGMENT = 1 << 26  # The remainder of a word that was written as two tokens.
    DETERMINER = 1 << 27  # A determiner of its head, if the word is tagged as one.
    SUBJECT = 1 << 28
    INHERENT_REFLEXIVE = 1 << 29  # The pronoun of an inherently reflexive verb.
    DETACHED = 1 << 30  # A stranded preposition that a repair moved from its object to its governor.

    DEPENDS_ON_OBJECT = MARKER | SUBORDINATOR


@dataclass(frozen=True, eq=False)
class Scheme:
    """An annotation scheme.

    Attributes:
        name: The value that is stored in `files.scheme`.
        labels: The Role flags of each lower-case dependency label.
        prefers_upos: Whether UPOS takes precedence over the language-specific tag.
        is_flat: Whether the modifiers of a preposition's object depend on the preposition.
        has_fixed_label: Whether a label marks the words that form one preposition.
        distinctive_labels: The labels that break a tie with another scheme during scheme detection.
    """

    name: str
    labels: Mapping[str, int]
    prefers_upos: bool = False
    is_flat: bool = False
    has_fixed_label: bool = False
    distinctive_labels: tuple[str, ...] = ()

    def get_role(self, label: str) -> int:
        """Return the Role flags of `label`, or 0 if it is unknown."""
        return look_up_label(self.labels, label)


def look_up_label(table: Mapping[str, int], label: str) -> int:
    """Return the value of `label` in `table`, or 0 if it is unknown.

    The most specific known prefix decides: first comp:obj@x, then comp:obj, then comp.
    """
    label = label.strip().lower()
    for prefix in (label, label.partition("@")[0], re.split("[:@]", label)[0]):
        if prefix in table:
            return table[prefix]
    return 0


def _build_label_table(labels_without_role: str, **labels_by_role: str) -> dict[str, int]:
    """Return the Role flags of each label. Each keyword is a lower-case role name with space-separated labels."""
    table = dict.fromkeys(labels_without_role.split(), Role.KNOWN)
    for role_name, labels in labels_by_role.items():
        for label in labels.split():
            table[label] = table.get(label, Role.KNOWN) | getattr(Role, role_name.upper())
    return table


# This table has the labels of both UD versions, because converted corpora mix them.
_UD_LABELS = _build_label_table(
    "advcl appos cc ccomp clf csubj csubjpass discourse dislocated expl iobj list neg nummod parataxis "
    "vocative nmod:npmod nmod:tmod nmod:unmarked",
    marker="case",
    determiner="det",
    subject="nsubj nsubj:pass nsubjpass",
    inherent_reflexive="expl:pv",
    subordinator="mark",
    fixed="fixed mwe",
    conjunct="conj remnant",
    attribute="amod",
    adverbial="advmod",
    particle="compound:prt",
    auxiliary="aux auxpass",
    copula="cop",
    oblique="obl obl:npmod obl:tmod obl:unmarked",
    nominal="obj dobj obl nmod",
    genitive="nmod nmod:poss",
    name="flat name",
    orphan="orphan",
    relative_clause="acl",
    controlled_infinitive="xcomp",
    passive_subject="nsubj:pass nsubjpass",
    word_fragment="goeswith",
    comparison_standard="obl:cmp obl:comp nmod:cmp advcl:cmp",
    non_preposition="compound flat foreign goeswith name reparandum",
)
_TIGER_LABELS = _build_label_table(
    "adc ams app avc cvc da dh dm ep ju mnr ng nmc oa oa2 og op par pg ph pm rc re rs sb sbp sp vo subtok",
    object="nk",
    attribute="nk",
    determiner="nk",
    adposition_component="ac",
    conjunct="cd cj",
    adverbial="mo",
    particle="svp",
    main_verb="oc",
    predicative="pd",
    comparison_standard="cc",
    genitive="ag",
    name="pnc",
    non_preposition="cm cp pnc uc",
)
_make_ud_scheme = partial(Scheme, labels=_UD_LABELS, prefers_upos=True, has_fixed_label=True)

SCHEMES = (
    _make_ud_scheme("UD v2", distinctive_labels=("obj", "obl", "flat", "fixed", "nsubj:pass")),
    _make_ud_scheme("UD v1", distinctive_labels=("dobj", "name", "mwe", "neg", "nsubjpass")),
    Scheme("TIGER nested", _TIGER_LABELS),
    Scheme("TIGER flat", _TIGER_LABELS, is_flat=True),
    Scheme(
        "ParZu/HDT",
        _build_label_table(
            "eth expl grad neb np2 obja obja2 objc objd objg obji objp par para pp rel s subj subjc vok zeit koord",
            object="pn",
            determiner="det",
            adposition_component="part",
            conjunct="kon cj",
            attribute="attr",
            adverbial="adv",
            particle="avz",
            main_verb="aux",
            predicative="pred",
            genitive="gmod",
            name="app",
            non_preposition="kom konj",
        ),
    ),
    Scheme(
        "SUD",
        _build_label_table(
            "appos cc clf comp:cleft comp:expl comp:obl comp@expl conj:appos conj:dicto discourse dislocated list "
            "parataxis vocative",
            object="comp comp:obj",
            determiner="det",
            subject="subj subj@pass",
            fixed="unk unk@fixed",
            conjunct="conj conj:coord",
            attribute="mod",
            adverbial="mod",
            particle="compound@prt compound:prt",
            main_verb="comp:aux",
            predicative="comp:pred",
            genitive="mod udep",
            name="flat",
            orphan="orphan",
            relative_clause="mod@relcl",
            passive_subject="subj@pass",
            word_fragment="goeswith",
            non_preposition="compound flat goeswith reparandum",
        ),
        has_fixed_label=True,
        prefers_upos=True,
    ),
    Scheme(
        "Stanford/spaCy English",
        _build_label_table(
            "advcl appos cc ccomp csubj csubjpass dative discourse dobj expl intj iobj meta neg nmod npadvmod "
            "num number nummod oprd parataxis poss preconj tmod",
            determiner="det predet",
            subject="nsubj nsubjpass",
            object="pobj pcomp",
            fixed_candidate="pcomp",
            conjunct="conj",
            attribute="amod",
            adverbial="advmod",
            particle="prt",
            auxiliary="aux auxpass",
            predicative="acomp attr",
            copula="cop",
            phrase_head="prep agent",
            relative_clause="acl infmod partmod rcmod relcl vmod",
            controlled_infinitive="xcomp",
            passive_subject="nsubjpass",
            non_preposition="aux case compound mark mwe nn possessive quantmod",
        ),
        prefers_upos=True,
    ),
)
SCHEMES_BY_NAME = {scheme.name: scheme for scheme in SCHEMES}
_SCHEME_ALIASES = {
    "ud": "UD v2",
    "ud-v2": "UD v2",
    "ud-v1": "UD v1",
    "tiger": "TIGER nested",
    "tiger-nested": "TIGER nested",
    "tiger-flat": "TIGER flat",
    "parzu": "ParZu/HDT",
    "hdt": "ParZu/HDT",
    "sud": "SUD",
    "stanford": "Stanford/spaCy English",
}


def resolve_scheme_name(name: str) -> str:
    """Return the canonical name for the `--scheme` value `name`. Raise PrepdbError if it is unknown."""
    key = name.strip().lower()
    canonical_names = {scheme.name.lower(): scheme.name for scheme in SCHEMES}
    canonical_name = canonical_names.get(key) or _SCHEME_ALIASES.get(re.sub("[ _]", "-", key))
    if not canonical_name:
        raise PrepdbError(f"There is no scheme '{name}'. Choose from: {', '.join(_SCHEME_ALIASES)}")
    return canonical_name
