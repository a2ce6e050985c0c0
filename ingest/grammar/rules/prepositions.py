"""Rules that decide which words are prepositions."""

from prepdb.ingest.conll.arrays import BoolArray
from prepdb.ingest.grammar.decorators import cache_per_tree
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.links import find_complement, find_copula, find_first_conjunct
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import PROPER_NOUN_TAGS, STTS_PREPOSITION_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree
from prepdb.ingest.sources.layouts import MASK_CHARACTER


@cache_per_tree
def find_prepositions(tree: Tree) -> Nodes:
    """Return the prepositions in text order. The tag identifies an adposition, and its label can exclude it.

    >>> print_occurrences("reist/reisen/VERB nach/ADP Ulm/PROPN", "obl(reist, Ulm) case(Ulm, nach)")
    nach > Ulm < reisen
    """
    words = tree.select_by_class(WordClass.ADPOSITION)
    words = words[~words.has_role(Role.NON_PREPOSITION | Role.PARTICLE | Role.FIXED)]
    words = words[~is_idiom_start(words)]
    return (words + find_fixed_group_heads(tree) + find_gerund_markers(tree)).sort_unique()


def is_idiom_start(words: Nodes) -> BoolArray:
    """Return whether each word starts a fixed group without an object, which is not a preposition.

    >>> print_occurrences("tried/try/VERB in/ADP vain/ADJ", "advmod(tried, in) fixed(in, vain)", language="en")
    """
    fixed_words = words.tree.select_by_role(Role.FIXED)
    starts = fixed_words[fixed_words.parent.is_same(fixed_words.previous)].parent
    return words.is_in(starts[~starts.has_role(Role.DEPENDS_ON_OBJECT) & ~find_complement(starts).exists])


def is_abbreviated_or_masked(words: Nodes) -> BoolArray:
    """Return whether each word is masked or consists of initials, unless it is a listed variant.

    >>> print_occurrences("z./zu/APPRART B./NN Äpfel/Apfel/NN", "mo(Äpfel, z.) nk(z., B.)")
    """
    forms = words.form.compact()
    is_initial = forms.map_values(lambda form: len(form) == 1 and form.isalpha(), bool)
    letters = words[is_initial]
    is_initial[is_initial] = ~letters.read_values(words.tree.words.space_after) & letters.next.has_form_matching(
        r"^\.$"
    )
    is_excluded = is_initial | forms.map_values(_is_initials_or_mask, bool)
    is_excluded[is_excluded] = ~words[is_excluded].is_listed(lambda language: language.variant_forms)
    return is_excluded


def _is_initials_or_mask(form: str) -> bool:
    is_initials = form[::2].isalpha() and form[1::2] == "." * len(form[::2])
    return is_initials or set(form) == {MASK_CHARACTER}


def is_inside_name(words: Nodes, objects: Nodes) -> BoolArray:
    """Return whether each word belongs to a proper name, where it is not a preposition in any scheme.

    >>> print_occurrences(
    ...     "mit/ADP Otto/PROPN von/ADP Bismarck/PROPN", "case(Otto, mit) flat(Otto, Bismarck) case(Bismarck, von)"
    ... )
    mit > Bismarck < -
    """
    name_words = objects.fill_missing(words)
    is_inside = name_words.has_role(Role.NAME)
    words, heads = words[is_inside], name_words[is_inside].parent
    is_inside[is_inside] = (
        words.previous.has_tag(PROPER_NOUN_TAGS) & heads.has_tag(PROPER_NOUN_TAGS) & heads.precedes(words)
    )
    return is_inside


def find_fixed_group_heads(tree: Tree) -> Nodes:
    """Return the heads of the fixed groups that mark a noun. These are prepositions regardless of their tags.

    >>> print_occurrences(
    ...     "late/ADJ due/ADJ to/ADP snow/NOUN", "obl(late, snow) case(snow, due) fixed(due, to)", language="en"
    ... )
    due to > snow < late
    """
    words = tree.select_by_role(Role.FIXED)
    return words[words.parent.has_role(Role.MARKER)].parent


def find_gerund_markers(tree: Tree) -> Nodes:
    """Return the prepositions before a gerund, which English treebanks tag as conjunctions.

    >>> print_occurrences(
    ...     "way/NOUN of/SCONJ doing/do/VERB", "acl(way, doing) mark(doing, of)", language="en", columns="kind"
    ... )
    of > do < way  clausal
    """
    words = tree.select_by_role(Role.SUBORDINATOR)
    words = words[
        words.has_class(WordClass.CONJUNCTION) & words.is_listed(lambda language: language.gerund_prepositions)
    ]
    # An auxiliary makes the clause finite, as in "as he was going".
    is_finite = words.parent.find_first_child(tree.select_by_role(Role.AUXILIARY)).exists
    is_base_form = words.parent.has_tag("VB VBP")  # An example is "sing".
    return words[words.parent.has_form_matching("(?i)ing$") & ~is_finite & ~is_base_form]


@cache_per_tree
def find_pronominal_adverbs(tree: Tree) -> Nodes:
    """Return the words that fuse a preposition with a pronoun. They are a separate kind of occurrence.

    >>> print_occurrences("wartet/warten/VERB darauf/ADV", "advmod(wartet, darauf)", columns="kind")
    auf > - < warten  pronominal adverb

    Dutch treebanks attach one that anticipates a clause to that clause, as its marker.

    >>> print_occurrences(
    ...     "rekent/rekenen/VERB erop/ADV dat/SCONJ komt/VERB",
    ...     "ccomp(rekent, komt) case(komt, erop) mark(komt, dat)",
    ...     language="nl",
    ... )
    op > - < rekenen
    """
    words = tree.select_by_class(WordClass.ADVERB, WordClass.PRONOUN)
    words = words[words.is_listed(lambda language: language.pronominal_adverbs)]
    marks_clause = words.has_role(Role.MARKER) & words.precedes(words.parent)
    marks_clause &= words.parent.has_class(WordClass.VERB) | find_copula(words.parent).exists
    return words[marks_clause | ~words.has_role(Role.NON_PREPOSITION | Role.FIXED | Role.DEPENDS_ON_OBJECT)]


def is_infinitive_marker(words: Nodes, is_clausal: BoolArray) -> BoolArray:
    """Return whether each word is a conjunction that introduces an infinitive, such as "um" before a verb.

    >>> print_occurrences(
    ...     "kam/kommen/VERB um/ADP zu/PART gehen/VERB", "advcl(kam, gehen) mark(gehen, um) mark(gehen, zu)"
    ... )
    """
    is_marker = is_clausal.copy()
    is_marker[is_clausal] = words[is_clausal].is_listed(lambda language: language.infinitive_markers)
    return is_marker


def is_comparison_marker(words: Nodes, phrase_heads: Nodes, governors: Nodes) -> BoolArray:
    """Return whether each word marks a comparison. Without STTS tags, the governor disambiguates "als".

    >>> print_occurrences("größer/groß/ADJ als/ADP Ulm/PROPN", "obl(größer, Ulm) case(Ulm, als)")
    >>> print_occurrences("arbeitet/arbeiten/VERB als/ADP Arzt/NOUN", "obl(arbeitet, Arzt) case(Arzt, als)")
    als > Arzt < arbeiten
    """
    is_marker = words.is_listed(lambda language: language.comparison_markers)
    indices = find_true_indices(is_marker)
    words, phrase_heads, governors = words[indices], find_first_conjunct(phrase_heads[indices]), governors[indices]
    is_annotated = phrase_heads.has_role(Role.COMPARISON_STANDARD) | words.has_feature("ConjType=Comp")
    is_likely = governors.has_class(WordClass.ADJECTIVE, WordClass.ADVERB) | governors.has_feature("Degree=Cmp")
    is_likely |= words.is_listed(lambda language: language.unambiguous_comparison_markers)
    is_marker[indices] = is_annotated | (is_likely & ~words.has_tag(STTS_PREPOSITION_TAGS))
    return is_marker
