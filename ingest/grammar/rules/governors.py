"""Rules that find the governor of a prepositional phrase, which is the word that the phrase modifies."""

from prepdb.ingest.grammar.decorators import Edges, follow_edges_transitively
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.links import find_content_word, find_copula, find_first_conjunct
from prepdb.ingest.grammar.rules.objects import find_marked_nominals, find_marked_word
from prepdb.ingest.grammar.rules.prepositions import find_prepositions
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree


def find_phrase_head(prepositions: Nodes) -> Nodes:
    """Return the syntactic head of each phrase: the object in UD, and the preposition in other schemes.

    >>> print_occurrences("Buch/NN von/APPR Ida/NE", "mnr(Buch, von) nk(von, Ida)", columns="label")
    von > Ida < Buch  mnr
    """
    # A pronominal adverb is no preposition, so it has no marked word even if it is a marker.
    is_marker = prepositions.has_role(Role.MARKER)
    heads = prepositions.replace_where(is_marker, prepositions.parent) if is_marker.any() else prepositions
    return find_marked_word(prepositions).fill_missing(heads)


def find_attachment_site(heads: Nodes) -> Nodes:
    """Return the word that each phrase is attached to. An elided verb is replaced by the preceding clause's verb.

    >>> print_occurrences(
    ...     "reist/reisen/VERB und/CCONJ Peter/PROPN nach/ADP Köln/PROPN",
    ...     "conj(reist, Peter) cc(Peter, und) orphan(Peter, Köln) case(Köln, nach)",
    ... )
    nach > Köln < reisen
    """
    parents = heads.parent
    indices = find_true_indices(heads.has_role(Role.CONJUNCT | Role.ORPHAN) | parents.has_role(Role.CONJUNCT))
    return parents.replace_at(indices, _find_site_in_coordination(heads[indices]))


def _find_site_in_coordination(heads: Nodes) -> Nodes:
    """Return the attachment site of each phrase that is a conjunct or an orphan, or that depends on a conjunct."""
    first_conjuncts = find_first_conjunct(heads)
    is_conjunct_of_verb = (
        ~first_conjuncts.is_same(heads) & first_conjuncts.has_class(WordClass.VERB) & ~heads.has_class(WordClass.VERB)
    )
    parents = first_conjuncts.parent
    preceding_clauses = parents.parent.replace_where(parents.has_role(Role.CONJUNCT), find_first_conjunct(parents))
    is_labelled_orphan = first_conjuncts.has_role(Role.ORPHAN) & ~parents.has_class(WordClass.VERB)
    # TIGER has no orphan label. It attaches the phrase as an adverbial to a noun that is coordinated with a verb.
    is_adverbial_orphan = (
        first_conjuncts.has_role(Role.ADVERBIAL)
        & parents.has_class(WordClass.NOUN)
        & parents.has_role(Role.CONJUNCT)
        & preceding_clauses.has_class(WordClass.VERB)
    )
    orphan_indices = find_true_indices(is_labelled_orphan | is_adverbial_orphan)
    sites = parents.replace_at(orphan_indices, preceding_clauses[orphan_indices])
    return sites.replace_where(is_conjunct_of_verb, first_conjuncts)


@follow_edges_transitively
def _find_outermost_preposition(tree: Tree) -> Edges:
    prepositions = find_prepositions(tree)
    sites = find_attachment_site(find_phrase_head(prepositions))
    return prepositions, sites.keep_where(sites.is_in(prepositions))


def find_outer_phrase_head(heads: Nodes) -> Nodes:
    """Replace the head of each phrase that is attached to another preposition with the head of the outermost phrase.

    >>> print_occurrences(
    ...     "bleibt/bleiben/VVFIN bis/APPR zum/APPRART Abend/NN", "pp(bleibt, bis) pp(bis, zum) pn(zum, Abend)"
    ... )
    bis > Abend < bleiben
    zu > Abend < bleiben
    """
    sites = find_attachment_site(heads)
    indices = find_true_indices(sites.is_in(find_prepositions(heads.tree)))
    return heads.replace_at(indices, find_phrase_head(_find_outermost_preposition(sites[indices])))


def find_predicate(words: Nodes) -> Nodes:
    """Return the word that represents each clause: its content word, or the copula if that word is an object.

    >>> print_occurrences(
    ...     "ist/sein/AUX am/ADP Montag/NOUN in/ADP Bonn/PROPN",
    ...     "cop(Bonn, ist) obl(Bonn, Montag) case(Montag, am) case(Bonn, in)",
    ... )
    an > Montag < sein
    in > Bonn < sein
    """
    content_words = find_content_word(words)
    is_object = content_words.is_in(find_marked_nominals(words.tree))
    return content_words.replace_where(is_object, find_copula(content_words))


def find_governor(prepositions: Nodes, heads: Nodes) -> Nodes:
    """Return the content word that each phrase modifies, or the copula if the phrase is a predicate.

    >>> print_occurrences(
    ...     "ist/sein/AUX im/ADP Haus/NOUN am/ADP See/NOUN",
    ...     "cop(Haus, ist) case(Haus, im) nmod(Haus, See) case(See, am)",
    ... )
    in > Haus < sein
    an > See < Haus
    """
    sites = find_attachment_site(heads)
    content_words = find_content_word(sites)
    if not len(heads.tree.select_by_role(Role.COPULA)):  # Only a copula can replace the content word.
        return content_words
    first_conjuncts = find_first_conjunct(heads)
    modifies_clause = (
        first_conjuncts.has_role(Role.OBLIQUE | Role.ADVERBIAL | Role.ORPHAN)
        | first_conjuncts.precedes(sites)
        | ~content_words.is_same(sites)
    )
    modified_words = content_words.replace_where(modifies_clause, find_predicate(sites))
    can_be_predicate = heads.is_in(find_marked_nominals(heads.tree)) & ~prepositions.has_role(Role.SUBORDINATOR)
    can_be_predicate |= heads.has_class(WordClass.ADPOSITION) & heads.has_role(Role.RELATIVE_CLAUSE)
    copulas = find_copula(heads).fill_missing(find_copula(first_conjuncts))
    return modified_words.replace_where(can_be_predicate, copulas)
