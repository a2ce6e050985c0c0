"""Rules for prepositions that are separated from their object: stranded ones, and split pronominal adverbs."""

from prepdb.ingest.conll.arrays import BoolArray
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.links import find_complement, find_content_word, find_copula
from prepdb.ingest.grammar.rules.prepositions import find_prepositions
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

# The maximum number of edges between a preposition's governor and the head of its clause. "The city that I hope to come
# to live in" has two.
_MAX_CLAUSE_DEPTH = 3


def attach_split_prepositions(tree: Tree) -> None:
    """Attach a preposition without a nominal object to a locative pronoun that precedes it in its clause.

    >>> print_occurrences(
    ...     "speelt/spelen/VERB er/ADV vaak/ADV mee/ADP",
    ...     "advmod(speelt, er) advmod(speelt, vaak) obl(speelt, mee)",
    ...     language="nl",
    ...     columns="kind",
    ... )
    met > - < spelen  pronominal adverb
    """
    if not any(language.locative_pronouns for language in tree.languages):
        return
    adpositions = tree.select_by_class(WordClass.ADPOSITION)
    pronouns = tree.select_by_class(WordClass.ADVERB, WordClass.PRONOUN)
    pronouns = pronouns[pronouns.is_listed(lambda language: language.locative_pronouns)]
    is_marked = pronouns.is_in(adpositions[adpositions.has_role(Role.MARKER)].parent)
    pronouns = pronouns[~is_marked & ~pronouns.parent.has_class(WordClass.ADPOSITION)]

    words = adpositions[~adpositions.has_role(Role.PARTICLE | Role.FIXED | Role.NON_PREPOSITION | Role.CONJUNCT)]
    heads = words.parent
    has_no_object = ~words.has_role(Role.DEPENDS_ON_OBJECT) & ~find_complement(words).exists
    has_no_object &= ~words.is_in(tree.select_by_role(Role.NOMINAL | Role.FIXED).parent)
    marks_predicate = words.has_role(Role.MARKER) & heads.has_class(WordClass.VERB, WordClass.ADJECTIVE)
    # In "er op rekenen dat hij komt", treebanks attach the preposition to the clause that the pronoun anticipates.
    subordinators = heads.find_first_child(tree.select_by_role(Role.SUBORDINATOR))
    marks_clause = words.has_role(Role.MARKER) & words.precedes(subordinators) & subordinators.precedes(heads)
    governors = heads.replace_where(marks_clause, heads.parent)
    objects = governors.find_first_child(pronouns).fill_missing(heads.find_first_child(pronouns))
    # An adjective directly after the preposition is its object, as in "er voor goed".
    marks_predicate &= ~(heads.is_same(words.next) & heads.has_class(WordClass.ADJECTIVE))
    is_split = (has_no_object | marks_predicate | marks_clause) & objects.precedes(words)
    tree.reannotate(objects[is_split], parent=governors[is_split])
    tree.reannotate(words[is_split], role=Role.MARKER, parent=objects[is_split])


def is_split_pronominal_adverb(words: Nodes, objects: Nodes) -> BoolArray:
    """Return whether each preposition follows its object, and that object is a locative pronoun.

    >>> print_occurrences(
    ...     "rekent/rekenen/VERB er/ADV op/ADP", "obl(rekent, er) case(er, op)", language="nl", columns="kind"
    ... )
    op > - < rekenen  pronominal adverb
    """
    return objects.keep_where(objects.precedes(words)).is_listed(lambda language: language.locative_pronouns)


def detach_stranded_prepositions(tree: Tree) -> None:
    """Make a stranded preposition an oblique of its governor, if it marks that verb or the antecedent of its clause.

    >>> print_occurrences(
    ...     "chair/NOUN you/PRON sit/VERB on/ADP",
    ...     "acl:relcl(chair, sit) nsubj(sit, you) case(chair, on)",
    ...     language="en",
    ...     columns="kind",
    ... )
    on > chair < sit  stranded
    >>> print_occurrences(
    ...     "chair/NOUN you/PRON sit/VERB on/ADP ./PUNCT",
    ...     "acl:relcl(chair, sit) nsubj(sit, you) case(chair, on) punct(on, .)",
    ...     language="en",
    ...     columns="kind",
    ... )
    on > chair < sit  stranded
    """
    if not any(language.allows_stranding for language in tree.languages):
        return
    words = tree.select_by_role(Role.MARKER)
    words = words[words.parent.precedes(words) & words.has_class(WordClass.ADPOSITION)]
    words = words[words.has_language(lambda language: language.allows_stranding)]
    marks_verb = words.parent.has_class(WordClass.VERB)

    def is_below_predicate(nodes: Nodes) -> BoolArray:
        is_predicate = nodes.has_class(WordClass.VERB) | find_copula(nodes).exists
        return ~is_predicate & ~nodes.has_role(Role.RELATIVE_CLAUSE)

    governors = words.previous.climb_while(is_below_predicate, max_steps=_MAX_CLAUSE_DEPTH)
    clauses = governors.climb_while(lambda nodes: ~nodes.parent.is_same(words.parent), max_steps=_MAX_CLAUSE_DEPTH)
    marks_antecedent = clauses.has_role(Role.RELATIVE_CLAUSE) & clauses.parent.is_same(words.parent)
    marks_antecedent &= words.parent.precedes(clauses) & ~marks_verb
    tree.reannotate(words[marks_verb], role=Role.OBLIQUE)
    tree.reannotate(words[marks_antecedent], role=Role.OBLIQUE | Role.DETACHED, parent=governors[marks_antecedent])


def find_stranded_object(words: Nodes) -> Nodes:
    """Return the object of each stranded preposition: a fronted wh-phrase, a subject, or its clause's antecedent.

    >>> print_occurrences(
    ...     "city/NOUN we/PRON live/VERB in/ADP",
    ...     "acl:relcl(city, live) nsubj(live, we) obl(live, in)",
    ...     language="en",
    ...     columns="kind",
    ... )
    in > city < live  stranded
    >>> print_occurrences(
    ...     "cats/cat/NOUN are/be/AUX easy/ADJ to/PART care/VERB for/ADP",
    ...     "nsubj(easy, cats) cop(easy, are) ccomp(easy, care) mark(care, to) obl(care, for)",
    ...     language="en",
    ... )
    for > cat < care
    >>> print_occurrences(
    ...     "room/NOUN it/PRON is/be/AUX in/ADP", "acl:relcl(room, in) nsubj(in, it) cop(in, is)", language="en"
    ... )
    in > room < be
    """
    tree = words.tree
    if not any(language.allows_stranding for language in tree.languages):
        return words.to_missing()
    is_candidate = words.has_language(lambda language: language.allows_stranding) & words.parent.precedes(words)
    # A preposition that governs the next word is not stranded, as in "came out of the house".
    is_candidate &= words.is_in(find_prepositions(tree)) & ~words.next.parent.is_same(words)
    indices = find_true_indices(is_candidate)
    objects = words.to_missing().replace_at(indices, _find_object_in_clause(words[indices]))
    return objects.replace_where(words.has_role(Role.DETACHED), words.original_parent)


def _find_object_in_clause(words: Nodes) -> Nodes:
    tree = words.tree
    is_predicate = words.has_role(Role.RELATIVE_CLAUSE) & find_copula(words).exists
    governors = words.parent.replace_where(is_predicate, words)
    # The governor can be the object of the verb, as in "anything you have questions about".
    predicates = governors.climb_while(
        lambda nodes: nodes.has_role(Role.NOMINAL) & nodes.parent.has_class(WordClass.VERB), max_steps=1
    )
    clauses = predicates.climb_while(
        lambda verbs: verbs.has_role(Role.CONTROLLED_INFINITIVE | Role.MAIN_VERB), max_steps=_MAX_CLAUSE_DEPTH
    )
    subjects = tree.select_by_role(Role.SUBJECT)
    passive_subjects = clauses.find_first_child(tree.select_by_role(Role.PASSIVE_SUBJECT))
    passive_subjects = passive_subjects.keep_where(words.previous.is_same(find_content_word(predicates)))
    is_infinitive = predicates.find_first_child(tree.select_by_role(Role.SUBORDINATOR)).has_class(WordClass.PARTICLE)
    adjectives = clauses.parent.keep_where(is_infinitive & clauses.parent.has_class(WordClass.ADJECTIVE))

    wh_words = _find_wh_words(tree)
    wh_phrases = wh_words.climb_while(lambda nodes: nodes.has_role(Role.DETERMINER), max_steps=1)
    fronted = wh_phrases[wh_phrases.has_role(Role.NOMINAL) & wh_phrases.precedes(wh_phrases.parent)]
    fronted = fronted[~fronted.is_in(tree.select_by_role(Role.MARKER).parent)]
    # A relative pronoun already represents the antecedent, as in "who came by".
    has_relative_pronoun = clauses.find_first_child(wh_words[wh_words.has_class(WordClass.PRONOUN)]).exists
    antecedents = clauses.parent.keep_where(clauses.has_role(Role.RELATIVE_CLAUSE) & ~has_relative_pronoun)
    return (
        passive_subjects.fill_missing(predicates.find_first_child(fronted))
        .fill_missing(clauses.find_first_child(fronted))
        .fill_missing(antecedents)
        .fill_missing(adjectives.find_first_child(subjects))
    )


def _find_wh_words(tree: Tree) -> Nodes:
    """Return the relative and interrogative pronouns and determiners."""
    words = tree.select_by_class(WordClass.PRONOUN) + tree.select_by_class(WordClass.DETERMINER)
    return words[words.has_tag("WP WDT") | words.has_feature("PronType=Rel") | words.has_feature("PronType=Int")]
