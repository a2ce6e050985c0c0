"""Rules that normalise word classes, roles and attachments, so that all later rules are independent of the scheme."""

import numpy as np

from prepdb.ingest.conll.arrays import NO_ROW
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.rules.links import find_complement, find_first_conjunct
from prepdb.ingest.grammar.rules.spelling import clean_lemmas, correct_forms
from prepdb.ingest.grammar.rules.stranding import attach_split_prepositions, detach_stranded_prepositions
from prepdb.ingest.grammar.schemes import Role
from prepdb.ingest.grammar.tags import AUXILIARY_TAGS, STTS_PREPOSITION_TAGS, WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

# The maximum number of edges between a word of an idiom and the head of that idiom.
_MAX_IDIOM_DEPTH = 4


def repair_tree(tree: Tree) -> None:
    """Apply all repairs to `tree` in place. Each repair sees the results of the preceding ones."""
    tree.form = correct_forms(tree)
    tree.lemma = clean_lemmas(tree)
    retag_penn_subordinators(tree)
    retag_case_markers(tree)
    retag_external_adpositions(tree)
    retag_contractions(tree)
    retag_phrase_heads(tree)
    relabel_unspecified_markers(tree)
    attach_split_prepositions(tree)
    detach_stranded_prepositions(tree)
    relabel_clitics(tree)
    relabel_verb_particles(tree)
    retag_verb_particles(tree)
    relabel_fixed_candidates(tree)
    relabel_adposition_objects(tree)
    nest_flat_phrases(tree)


def retag_penn_subordinators(tree: Tree) -> None:
    """Retag the conjunctions and infinitive markers among the words with the Penn tags IN and TO, as UPOS would.

    >>> print_occurrences("want/VB to/TO sing/VB", "xcomp(want, sing) mark(sing, to)", language="en")
    >>> print_occurrences("want/VB to/TO", "xcomp(want, to)", language="en")
    >>> print_occurrences("ask/VB if/IN true/JJ", "advcl(ask, true) mark(true, if)", language="en")
    >>> print_occurrences("way/NN of/IN doing/do/VBG", "acl(way, doing) mark(doing, of)", language="en", columns="kind")
    of > do < way  clausal
    """
    words = tree.select_by_class(WordClass.ADPOSITION)
    words = words[words.has_tag("IN TO")]
    if not len(words):
        return
    is_subordinator = find_first_conjunct(words).has_role(Role.SUBORDINATOR) & ~words.has_tag("ADP")
    is_conjunction = is_subordinator | words.is_listed(lambda language: language.conjunctions)
    # Without its verb, the infinitive marker heads the clause.
    is_infinitival = words.has_role(Role.CONTROLLED_INFINITIVE | Role.AUXILIARY) & ~words.has_tag("ADP")
    is_infinitival = words.has_tag("TO") & (is_infinitival | (is_subordinator & ~words.parent.has_tag("VBG")))
    tree.reannotate(words[is_conjunction], word_class=WordClass.CONJUNCTION)
    tree.reannotate(words[is_infinitival], word_class=WordClass.PARTICLE)


def retag_case_markers(tree: Tree) -> None:
    """Retag a word labelled `case` as an adposition if its tags, its language or the user's lexicon support that.

    A verb is retagged unless another marker follows it, as in "based on".

    >>> print_occurrences("ran/run/VERB to/PART Ulm/PROPN", "obl(ran, Ulm) case(Ulm, to)", language="en")
    to > Ulm < run
    >>> print_occurrences(
    ...     "all/DET including/include/VERB tax/NOUN", "nmod(all, tax) case(tax, including)", language="en"
    ... )
    including > tax < all
    >>> print_occurrences("서울/PROPN 에/PART 산다/VERB", "obl(산다, 서울) case(서울, 에)", language="ko")
    에 > 서울 < 산다
    >>> print_occurrences("John/PROPN 's/PART dog/NOUN", "nmod(dog, John) case(John, 's)", language="en")
    """
    words = tree.select_by_role(Role.MARKER)
    words = words[~words.has_class(WordClass.ADPOSITION)]
    is_case_particle = words.has_class(WordClass.PARTICLE)
    is_case_particle &= words.has_language(lambda language: language.has_case_particles)
    is_mistagged = words.has_class(WordClass.CONJUNCTION) | (
        words.has_class(WordClass.PARTICLE, WordClass.ADVERB) & ~words.parent.has_class(WordClass.VERB)
    )
    is_mistagged &= words.is_listed(lambda language: language.gerund_prepositions)
    is_deverbal = words.has_class(WordClass.VERB) & ~words.has_tag(AUXILIARY_TAGS)
    is_deverbal &= ~(words.next.has_role(Role.MARKER) & words.next.parent.is_same(words.parent))
    is_in_lexicon = words.is_listed(lambda language: language.lexicon_prepositions)
    is_adposition = words.has_tag(STTS_PREPOSITION_TAGS) | is_case_particle | is_mistagged | is_deverbal | is_in_lexicon
    tree.reannotate(words[is_adposition], word_class=WordClass.ADPOSITION)


def retag_external_adpositions(tree: Tree) -> None:
    """Retag a word or fixed group with ExtPos=ADP as an adposition.

    >>> print_occurrences(
    ...     "partit/partir/VERB il/il/PRON/ExtPos=ADP y/PRON a/avoir/VERB deux/NUM ans/an/NOUN",
    ...     "obl(partit, ans) case(ans, il) fixed(il, y) fixed(il, a) nummod(ans, deux)",
    ...     language="fr",
    ... )
    il y a > an < partir
    """
    is_adposition = tree.words.feats.contains("ExtPos=ADP") | tree.words.misc.contains("ExtPos=ADP")
    tree.reannotate(flatten_idioms(tree.select_by_mask(is_adposition)), word_class=WordClass.ADPOSITION)


def flatten_idioms(heads: Nodes) -> Nodes:
    """Turn each SUD idiom that one of `heads` heads into a fixed group, and return the new `heads`.

    SUD keeps the internal syntax of an idiom, so its head need not be its first word.

    >>> print_occurrences(
    ...     "partit/partir/VERB il/il/PRON/InIdiom=Yes y/y/PRON/InIdiom=Yes a/avoir/VERB/ExtPos=ADP un/DET an/NOUN",
    ...     "mod(partit, a) subj(a, il) comp(a, y) comp:obj(a, an) det(an, un)",
    ...     language="fr",
    ...     columns="label",
    ... )
    il y a > an < partir  mod
    """
    tree = heads.tree
    sud_heads = heads[heads.has_scheme(lambda scheme: "comp" in scheme.labels)]
    if not len(sud_heads):
        return heads
    members = tree.select_by_mask(tree.words.feats.contains("InIdiom=Yes") | tree.words.misc.contains("InIdiom=Yes"))
    # The clitics before a verb belong to the idiom even if they are not marked.
    pronouns = tree.select_by_class(WordClass.PRONOUN)
    is_clitic = pronouns.parent.is_in(sud_heads[sud_heads.has_class(WordClass.VERB)])
    marked_members = members + pronouns[is_clitic & pronouns.precedes(pronouns.parent)]
    members = (marked_members + sud_heads).sort_unique()
    member_heads = members.climb_while(
        lambda words: words.is_in(marked_members) & ~words.is_in(sud_heads), max_steps=_MAX_IDIOM_DEPTH
    )
    members, member_heads = members[member_heads.is_in(sud_heads)], member_heads[member_heads.is_in(sud_heads)]
    first_words = member_heads.look_up(member_heads, members)

    dependents = tree.select_children(members)
    dependents = dependents[~dependents.is_in(members)]
    new_heads = sud_heads.look_up(members, first_words)
    tree.reannotate(new_heads, role=sud_heads.role, parent=sud_heads.parent, label=sud_heads.label)
    tree.reannotate(dependents, parent=dependents.parent.look_up(members, first_words))
    is_noninitial = ~members.is_same(first_words)
    tree.reannotate(members[is_noninitial], role=Role.FIXED, parent=first_words[is_noninitial])
    return heads.look_up(sud_heads, new_heads).fill_missing(heads)


def retag_contractions(tree: Tree) -> None:
    """Retag a contraction that is tagged as an article as a preposition, or as the last word of a fixed group.

    >>> print_occurrences(
    ...     "dorme/dormire/VERB fino/ADV alla/DET sera/NOUN",
    ...     "obl(dorme, sera) case(sera, fino) det(sera, alla)",
    ...     language="it",
    ... )
    fino a > sera < dormire
    >>> print_occurrences("va/ir/VERB al/DET cine/NOUN", "obl(va, cine) det(cine, al)", language="es")
    a > cine < ir
    """
    if not any(scheme.has_fixed_label for scheme in tree.schemes):
        return
    determiners = tree.select_by_class(WordClass.DETERMINER)
    is_contraction = determiners.is_listed(lambda language: language.contracted_forms - language.partitives)
    words = determiners[is_contraction & ~determiners.has_role(Role.FIXED)]
    markers = tree.select_by_role(Role.MARKER)
    sibling_markers = words.parent.find_first_child(markers[~markers.is_in(words)])
    is_only_marker = (
        ~sibling_markers.exists
        & words.parent.has_role(Role.OBLIQUE | Role.GENITIVE)
        & words.has_scheme(lambda scheme: "obl" in scheme.labels)
    )
    preceding_group_heads = words.previous.climb_while(lambda nodes: nodes.has_role(Role.FIXED), max_steps=1)
    ends_group = ~words.previous.has_class(WordClass.ADPOSITION) & preceding_group_heads.is_same(sibling_markers)
    tree.reannotate(words[is_only_marker], word_class=WordClass.ADPOSITION, role=Role.MARKER)
    tree.reannotate(
        words[ends_group], word_class=WordClass.ADPOSITION, role=Role.FIXED, parent=sibling_markers[ends_group]
    )


def retag_phrase_heads(tree: Tree) -> None:
    """Retag a word that heads a prepositional phrase. spaCy tags "despite" as SCONJ, and "including" as VERB.

    >>> print_occurrences(
    ...     "played/play/VERB despite/SCONJ rain/NOUN", "prep(played, despite) pobj(despite, rain)", language="en"
    ... )
    despite > rain < play
    """
    if not any(scheme.prefers_upos for scheme in tree.schemes):
        return
    objects = tree.select_by_role(Role.OBJECT)
    objects = objects[objects.parent.has_class(WordClass.CONJUNCTION, WordClass.PARTICLE, WordClass.VERB)]
    heads = objects.parent
    is_labelled = heads.has_role(Role.PHRASE_HEAD | Role.CONJUNCT)
    is_labelled &= heads.has_scheme(lambda scheme: "prep" in scheme.labels)
    # SUD has no label for the head of a phrase, so only a known preposition with a nominal object is retagged.
    is_known = objects.has_class(WordClass.NOUN, WordClass.PRONOUN) & ~heads.has_class(WordClass.VERB)
    is_known &= heads.is_listed(lambda language: language.gerund_prepositions)
    tree.reannotate(heads[is_labelled | is_known], word_class=WordClass.ADPOSITION)


def relabel_unspecified_markers(tree: Tree) -> None:
    """Give the marker role to an adposition that UD attaches to a following nominal with the unspecified label `dep`.

    >>> print_occurrences("lebt/leben/VERB seit/ADP Mai/NOUN", "obl(lebt, Mai) dep(Mai, seit)")
    seit > Mai < leben
    """
    if not any("obl" in scheme.labels for scheme in tree.schemes):
        return
    words = tree.select_by_class(WordClass.ADPOSITION)
    words = words[words.role == 0]
    is_marker = words.parent.has_class(WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMERAL)
    is_marker &= words.precedes(words.parent) & words.has_scheme(lambda scheme: "obl" in scheme.labels)
    is_marker &= ~words.is_in(tree.select_by_role(Role.NOMINAL).parent)
    tree.reannotate(words[is_marker], role=Role.MARKER)


def relabel_clitics(tree: Tree) -> None:
    """Remove the particle role from pronouns and tense markers, which do not belong in the verb's lexeme.

    >>> print_occurrences(
    ...     "se/PRON queda/quedar/VERB en/ADP casa/NOUN",
    ...     "compound:prt(queda, se) obl(queda, casa) case(casa, en)",
    ...     language="es",
    ... )
    en > casa < quedar
    >>> print_occurrences(
    ...     "س/PART يكتب/كتب/VERB في/ADP بيت/NOUN", "compound:prt(يكتب, س) obl(يكتب, بيت) case(بيت, في)", language="ar"
    ... )
    في > بيت < كتب
    """
    words = tree.select_by_role(Role.PARTICLE)
    is_tense_marker = words.has_class(WordClass.PARTICLE) & words.precedes(words.parent)
    is_tense_marker &= ~words.has_language(lambda language: language.has_prefixed_particles)
    is_clitic = is_tense_marker | words.has_class(WordClass.PRONOUN, WordClass.DETERMINER) | words.has_tag("AUX")
    is_known_particle = words.has_tag("PTKVZ") | words.is_listed(lambda language: language.verb_particles)
    tree.reannotate(words[is_clitic & ~is_known_particle], role=Role.KNOWN | Role.NON_PREPOSITION)


def relabel_verb_particles(tree: Tree) -> None:
    """Give the particle role to a known particle after its verb, if it is labelled as a marker or ends the clause.

    >>> print_occurrences("kommt/kommen/VERB in/ADP Ulm/PROPN an/ADP", "nmod(kommt, Ulm) case(Ulm, in) mark(kommt, an)")
    in > Ulm < ankommen
    >>> print_occurrences("kommt/kommen/VERB in/ADP Ulm/PROPN an/ADP", "mo(kommt, in) nk(in, Ulm) mo(kommt, an)")
    in > Ulm < ankommen
    """
    adpositions = tree.select_by_class(WordClass.ADPOSITION)
    words = tree.select_by_role(Role.DEPENDS_ON_OBJECT | Role.NON_PREPOSITION)
    words += adpositions[~adpositions.next.exists | adpositions.next.has_class(WordClass.PUNCTUATION)]
    words = words[words.has_class(WordClass.ADPOSITION, WordClass.PARTICLE, WordClass.ADVERB)]
    follows_verb = words.parent.has_class(WordClass.VERB) & words.parent.precedes(words)
    words = words[follows_verb & ~words.next.has_class(WordClass.VERB) & ~words.parent.has_tag("AUX")]
    words = words[words.has_tag("PTKVZ") | words.is_listed(lambda language: language.verb_particles)]
    is_particle = words.has_role(Role.DEPENDS_ON_OBJECT | Role.NON_PREPOSITION)
    is_particle |= ~words.is_in(tree.select_by_role(Role.OBJECT).parent)
    tree.reannotate(words[is_particle], role=Role.PARTICLE)


def retag_verb_particles(tree: Tree) -> None:
    """Retag a word with the particle role, so that it counts as neither a preposition nor an adverb.

    >>> print_occurrences(
    ...     "gave/give/VERB up/ADP in/ADP May/PROPN",
    ...     "compound:prt(gave, up) obl(gave, May) case(May, in)",
    ...     language="en",
    ... )
    in > May < give up
    """
    words = tree.select_by_role(Role.PARTICLE)
    tree.reannotate(words[words.has_class(WordClass.ADPOSITION, WordClass.ADVERB)], word_class=WordClass.PARTICLE)


def relabel_fixed_candidates(tree: Tree) -> None:
    """Form a fixed group from a word and the following adposition, if that is its complement and has no object.

    >>> print_occurrences(
    ...     "left/leave/VERB ahead/ADV of/ADP time/NOUN",
    ...     "prep(left, ahead) pcomp(ahead, of) pobj(ahead, time)",
    ...     language="en",
    ... )
    ahead of > time < leave
    """
    words = tree.select_by_role(Role.FIXED_CANDIDATE)
    words = words[words.has_class(WordClass.ADPOSITION) & words.parent.is_same(words.previous)]
    if len(words):
        words = words[~words.is_in(tree.select_by_role(Role.OBJECT).parent)]
        tree.reannotate(words, role=Role.FIXED)
        tree.reannotate(words.parent, word_class=WordClass.ADPOSITION)


def relabel_adposition_objects(tree: Tree) -> None:
    """Give the object role to an unmarked nominal that depends on an adposition that heads its phrase in UD.

    >>> print_occurrences(
    ...     "關於/ADP 天氣/NOUN 的/PART 新聞/NOUN", "nmod(新聞, 關於) obj(關於, 天氣) case(關於, 的)", language="zh"
    ... )
    關於 > 天氣 < 新聞
    """
    nominals = tree.select_by_role(Role.NOMINAL)
    heads = nominals.parent
    nominals = nominals[heads.has_class(WordClass.ADPOSITION) & ~heads.has_role(Role.DEPENDS_ON_OBJECT | Role.FIXED)]
    if len(nominals):
        markers = nominals.select_children(Role.MARKER)
        is_marked = nominals.is_in(markers[markers.has_class(WordClass.ADPOSITION)].parent)
        tree.reannotate(nominals[~is_marked], role=Role.OBJECT)


def nest_flat_phrases(tree: Tree) -> None:
    """Reattach the modifiers in a flat phrase from the preposition to the object.

    A further noun becomes a conjunct if a conjunction or comma separates it from the preceding noun.

    >>> print_occurrences(
    ...     "mit/APPR altem/alt/ADJA Wein/NN und/KON Brot/NN",
    ...     "NK(mit, altem) NK(mit, Wein) CD(Wein, und) NK(mit, Brot)",
    ...     columns="objects adjectives",
    ...     scheme="tiger-flat",
    ... )
    mit > Wein < -  ['Wein', 'Brot']  ['alt']
    """
    if not any(scheme.is_flat for scheme in tree.schemes):
        return
    words = tree.select_by_mask(tree.word_class.take(tree.parent) == WordClass.ADPOSITION.value)
    words = words[words.has_scheme(lambda scheme: scheme.is_flat)]
    objects = find_complement(words.parent)
    modifies_object = words.has_role(Role.OBJECT) | (
        words.parent.precedes(words) & ~words.has_role(Role.ADPOSITION_COMPONENT | Role.CONJUNCT)
    )
    is_reattached = modifies_object & objects.exists & ~words.is_same(objects)
    words, objects = words[is_reattached], objects[is_reattached]

    is_noun = words.has_role(Role.OBJECT) & words.has_class(WordClass.NOUN)
    nouns = words[is_noun].sort_by(objects[is_noun].rows)
    object_rows = np.sort(objects[is_noun].rows)
    continues_phrase = np.diff(object_rows, prepend=NO_ROW) == 0
    preceding_noun_rows = np.where(continues_phrase, np.roll(nouns.rows, 1), object_rows)
    separator_rows = find_true_indices((tree.word_class[:-1] == WordClass.CONJUNCTION.value) | tree.form.is_in(","))
    is_conjunct = np.searchsorted(separator_rows, nouns.rows) > np.searchsorted(separator_rows, preceding_noun_rows)
    tree.reannotate(nouns[is_conjunct], role=Role.CONJUNCT)
    tree.reannotate(words, parent=objects)
