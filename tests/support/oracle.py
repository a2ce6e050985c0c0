"""A word-by-word reference implementation of docs/counting.md for UD v2. It shares only the TOML files with prepdb."""

import re
from typing import NamedTuple

from support.oracle_words import (
    NOUN_TAGS,
    STTS_PREPOSITION_TAGS,
    VERB_TAGS,
    Word,
    get_head_lexeme,
    get_lexeme,
    get_preposition_name,
    is_preposition,
    is_pronominal_adverb,
)

RELATION_BY_GOVERNOR_TAG = (
    dict.fromkeys(NOUN_TAGS, "nouns-gov") | dict.fromkeys(VERB_TAGS, "verbs-gov") | {"ADJ": "adjectives-gov"}
)


class Occurrence(NamedTuple):
    name: str
    last_word: Word
    phrase_head: Word
    object: Word | None


def find_first_conjunct(word):
    return find_first_conjunct(word.head) if word.label == "conj" else word


def list_conjuncts(word):
    """Return `word` and all conjuncts below it."""
    return [word, *(member for conjunct in word.get_children("conj") for member in list_conjuncts(conjunct))]


def find_prepositions(word):
    """Return the prepositions whose object is `word`."""
    return [child for child in word.get_children("case") if is_preposition(child)]


def is_wh_word(word):
    has_wh_annotation = word.feats.get("PronType") in ("Rel", "Int") or word.xpos in ("WP", "WDT")
    return word.upos in ("PRON", "DET") and has_wh_annotation


def find_fronted_wh_phrase(verb):
    for child in verb.get_children("obj", "obl", "nmod"):
        is_wh_phrase = any(map(is_wh_word, [child, *child.get_children("det")]))
        if is_wh_phrase and child.id < verb.id and not child.get_children("case"):
            return child
    return None


def find_stranded_object(word):
    """Return the object in "it was paid for", "what we paid for", "the city we live in" or "it is easy to pay for"."""
    if not word.language.settings.get("allows_stranding") or not word.head or word.head.id > word.id:
        return None
    if word.label == "acl" and word.get_children("cop"):
        return word.head
    verb = word.head
    if verb.label in ("obj", "obl", "nmod") and verb.head.upos in VERB_TAGS:
        verb = verb.head
    clause = verb
    while clause.label == "xcomp":
        clause = clause.head
    if verb.next is word and clause.get_children("nsubj:pass"):
        return clause.get_children("nsubj:pass")[0]
    if wh_phrase := find_fronted_wh_phrase(verb) or find_fronted_wh_phrase(clause):
        return wh_phrase
    if clause.label == "acl" and not any(child.upos == "PRON" and is_wh_word(child) for child in clause.children):
        return clause.head
    markers = verb.get_children("mark")
    if markers and markers[0].upos == "PART" and clause.head and clause.head.upos == "ADJ":
        return next(iter(clause.head.get_children("nsubj")), None)
    return None


def find_phrase_head_and_object(word):
    first_conjunct = find_first_conjunct(word)
    if first_conjunct.label == "case" and is_preposition(first_conjunct):
        return first_conjunct.head, first_conjunct.head
    unmarked_nouns = [noun for noun in word.get_children("obj", "obl", "nmod") if not find_prepositions(noun)]
    return word, unmarked_nouns[0] if unmarked_nouns else find_stranded_object(word)


def find_object_nouns(object_word):
    """Return the nouns among `object_word` and the following conjuncts, up to a conjunct with another preposition."""
    first_conjunct = find_first_conjunct(object_word)
    members = [object_word]
    for conjunct in sorted(list_conjuncts(first_conjunct), key=lambda word: word.id):
        if conjunct.id <= object_word.id:
            continue
        if find_prepositions(conjunct):
            break
        is_gapped_clause = first_conjunct.get_children("cop") and conjunct.get_children("orphan")
        if not conjunct.get_children("cop") and not is_gapped_clause:
            members.append(conjunct)
    return [member for member in members if member.upos in NOUN_TAGS]


def find_predicate(word):
    """Return the word that represents a clause: its head, or the copula if that head is a preposition's object."""
    if word.label in ("aux", "cop"):
        return find_predicate(word.head)
    copulas = word.get_children("cop")
    return copulas[0] if copulas and find_prepositions(word) and word.upos not in VERB_TAGS else word


def find_governor(phrase_head):
    first_conjunct = find_first_conjunct(phrase_head)
    copulas = phrase_head.get_children("cop") or first_conjunct.get_children("cop")
    if copulas and (find_prepositions(phrase_head) or (is_preposition(phrase_head) and phrase_head.label == "acl")):
        return copulas[0]
    if first_conjunct is not phrase_head and first_conjunct.upos in VERB_TAGS:
        return first_conjunct  # The phrase is the remnant of an elliptical clause.
    parent = first_conjunct.head
    if first_conjunct.label == "orphan" and parent.upos not in VERB_TAGS:
        parent = find_first_conjunct(parent) if parent.label == "conj" else parent.head
    if parent is None:
        return None
    if is_preposition(parent):  # The prepositions are stacked, as in "bis zum Abend".
        outer_phrase_head, _ = find_phrase_head_and_object(parent)
        return find_governor(outer_phrase_head)
    modifies_clause = (
        first_conjunct.label in ("obl", "advmod", "orphan")
        or first_conjunct.id < parent.id
        or parent.label in ("aux", "cop")
    )
    return find_predicate(parent) if modifies_clause else parent


def find_modifiers(word, label, *tags):
    """Return the dependents of `word` with `label`, and their conjuncts, that have one of the UPOS `tags`."""
    children = [child for child in word.get_children(label) if child.upos not in NOUN_TAGS]
    members = [member for child in children for member in list_conjuncts(child)]
    return [member for member in members if member.upos in tags and member.xpos not in ("PTKNEG", "PTKVZ")]


def find_adverbs(verb, sentence):
    clause_words = [word for word in sentence if find_predicate(word) is verb]
    adverbs = [adverb for word in clause_words for adverb in find_modifiers(word, "advmod", "ADV", "ADJ")]
    return [adverb for adverb in adverbs if not find_prepositions(adverb) and not is_pronominal_adverb(adverb)]


def match_expression(word, expression):
    """Return the words that spell `expression` starting at `word`, or an empty list."""
    matched_words = []
    for expected_form in expression.split():
        if not word or word.normalized_form != expected_form.lower():
            return []
        matched_words.append(word)
        word = word.next
    return matched_words


def is_abbreviation(word):
    """Return whether `word` consists of initials, like "z." in "z. B.", and is not a listed variant."""
    return bool(re.fullmatch(r"([^\W\d]\.)+", word.form)) and word.form.lower() not in word.language.variants


def is_inside_name(word, object_word, sentence):
    return object_word.label == "flat" and object_word.head.is_proper_noun and sentence[word.id - 2].is_proper_noun


def is_second_part(word, object_word):
    """Return whether `word` closes a circumposition, like "an" in "von Anfang an"."""
    return word.label == "case" and any(
        preposition.id < object_word.id < word.id for preposition in find_prepositions(object_word)
    )


def is_inside_idiom(word, object_word, sentence):
    idioms = [idiom for idiom in word.language.settings.get("idioms", []) if word.normalized_form in idiom.lower()]
    matches = (match_expression(first_word, idiom) for idiom in idioms for first_word in sentence)
    return any(word in match and (object_word is None or object_word in match) for match in matches)


def is_comparison_marker(word, phrase_head):
    if not word.is_listed("comparison_markers") or word.xpos in STTS_PREPOSITION_TAGS:
        return False
    governor = find_governor(phrase_head)
    has_gradable_governor = governor is not None and (governor.upos in ("ADJ", "ADV") or "Degree" in governor.feats)
    return word.is_listed("unambiguous_comparison_markers") or has_gradable_governor


def find_multiword_variant(word, phrase_head, inner_noun):
    """Return the occurrence for a spelling such as "auf Grund des Regens" or "auf Grund von Regen", or None."""
    for spelling, name in word.language.variants.items():
        if " " in spelling and (match := match_expression(word, spelling)) and match[-1] is inner_noun:
            for attribute in inner_noun.get_children("nmod"):
                is_genitive = all(marker.is_listed("genitive_preposition") for marker in find_prepositions(attribute))
                if attribute.id > inner_noun.id and is_genitive:
                    return Occurrence(name, last_word=inner_noun, phrase_head=phrase_head, object=attribute)
    return None


def match_verbal_unit(word):
    """Return the words of a listed unit with a verb, such as "à partir de", that starts at `word`, or an empty list."""
    if word.next and word.next.upos == "VERB" and word.next.label != "xcomp":
        for unit in word.language.settings.get("units", []):
            if (match := match_expression(word, unit)) and match[-1].label == "case":
                return match
    return []


def is_split_pronominal_adverb(word, object_word):
    return object_word.id < word.id and object_word.is_listed("locative_pronouns")


def find_occurrence(word, sentence):
    """Return the counted occurrence that starts at `word`, or None."""
    if match := match_verbal_unit(word):
        name = " ".join(member.normalized_form for member in match)
        phrase_head = word.head if word.label in ("case", "mark") else word
        return Occurrence(name, last_word=match[-1], phrase_head=phrase_head, object=match[-1].head)
    if any(word in match_verbal_unit(first_word) for first_word in sentence[max(word.id - 3, 0) : word.id]):
        return None
    if not is_preposition(word) or word.xpos == "APZR" or is_abbreviation(word):
        return None
    phrase_head, object_word = find_phrase_head_and_object(word)
    if object_word and (
        object_word.upos in VERB_TAGS
        or is_inside_name(word, object_word, sentence)
        or is_second_part(word, object_word)
        or is_split_pronominal_adverb(word, object_word)
    ):
        return None
    if is_inside_idiom(word, object_word, sentence) or is_comparison_marker(word, phrase_head):
        return None
    if occurrence := find_multiword_variant(word, phrase_head, object_word):
        return occurrence
    last_word = [word, *word.get_children("fixed")][-1]
    return Occurrence(get_preposition_name(word), last_word=last_word, phrase_head=phrase_head, object=object_word)


def extract_features(sentence):
    """Yield each counted occurrence in `sentence` as (position, preposition, sorted [(relation, feature)])."""
    window_words = [word for word in sentence if word.upos != "PUNCT" and not word.is_split_article]
    occurrences = {word: occurrence for word in sentence if (occurrence := find_occurrence(word, sentence))}
    # These are the nouns inside multiword prepositions, such as "Grund" in "auf Grund". They govern no phrase.
    inner_nouns = {
        occurrence.last_word
        for word, occurrence in occurrences.items()
        if occurrence.last_word is occurrence.phrase_head is not word
    }
    for word, occurrence in occurrences.items():
        nouns = find_object_nouns(occurrence.object) if occurrence.object else []
        adjectives = [adjective for noun in nouns for adjective in find_modifiers(noun, "amod", "ADJ")]
        features = [("nouns-dep", get_head_lexeme(noun)) for noun in nouns]
        features += [("adjectives-2nd", adjective.lemma) for adjective in adjectives]

        governor = find_governor(occurrence.phrase_head)
        if governor in inner_nouns:
            governor = find_governor(governor)
        if governor and governor.upos in RELATION_BY_GOVERNOR_TAG:
            features.append((RELATION_BY_GOVERNOR_TAG[governor.upos], get_head_lexeme(governor)))
        if governor and governor.upos in VERB_TAGS:
            features += [("adverbs-2nd", adverb.lemma) for adverb in find_adverbs(governor, sentence)]

        left_context = [neighbour for neighbour in window_words if neighbour.id < word.id][-2:]
        right_context = [neighbour for neighbour in window_words if neighbour.id > occurrence.last_word.id][:2]
        features += [("window", get_lexeme(neighbour)) for neighbour in left_context + right_context]
        yield word.id, occurrence.name, sorted(features)
