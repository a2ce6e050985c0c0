"""A word-by-word reference implementation of docs/syntax.md for UD v2. It shares only the TOML files with prepdb."""

import re

from support.oracle import find_first_conjunct, find_governor, find_occurrence, find_prepositions, list_conjuncts
from support.oracle_words import NOUN_TAGS, VERB_TAGS, get_head_lexeme, get_lexeme, is_pronominal_adverb

CORE_ROLES = (
    "subject",
    "direct_object",
    "indirect_object",
    "determiner",
    "adjective",
    "adverb",
    "genitive",
    "relative_clause",
    "conjunct",
)
NOMINAL_TAGS = (*NOUN_TAGS, "PRON", "NUM", "DET", "SYM", "X", "INTJ")
FINITE_TAGS = ("VVFIN", "VAFIN", "VMFIN", "VVIMP", "VAIMP", "VBD", "VBP", "VBZ", "MD")
# These dependents of a prepositional predicate belong to its clause, not to its phrase.
CLAUSE_LABELS = ("nsubj", "csubj", "expl", "cop", "aux", "obl", "iobj", "advmod", "advcl", "mark", "ccomp", "xcomp")


def get_id(word):
    return word.id


def get_first(words):
    return next(iter(words), None)


def get_position(word):
    """Return the position of `word`, or of the last word of its proper name."""
    name_words = [child for child in word.get_children("flat") if child.is_proper_noun]
    return name_words[-1].id if word.is_proper_noun and name_words else word.id


def is_clause(word):
    return word.upos in VERB_TAGS or bool(word.get_children("cop", "aux", "nsubj", "csubj"))


def is_reflexive(word):
    is_annotated = word.xpos == "PRF" or word.feats.get("Reflex") == "Yes" or word.deprel == "expl:pv"
    return is_annotated or word.is_listed("reflexive_pronouns")


def get_clause_word(word):
    """Return the word that represents the clause of `word`: the copula of a prepositional predicate, else itself."""
    return word.get_children("cop")[0] if word.get_children("cop") and find_prepositions(word) else word


def is_phrase_conjunct(word):
    """Return whether `word` is coordinated with the phrase of a prepositional predicate, not with its clause."""
    return word.label == "conj" and get_clause_word(word.head) is not word.head and not is_clause(word)


def find_coordination_head(word):
    if word.label != "conj":
        return word
    return word.head if is_phrase_conjunct(word) else find_coordination_head(word.head)


def find_previous_conjunct(word):
    first = find_coordination_head(word)
    members = [member for member in list_conjuncts(first) if find_coordination_head(member) is first]
    return max(
        (member for member in members if member.id < word.id and not is_phrase_conjunct(member)),
        key=get_id,
        default=first,
    )


def is_coordinated_predicate(word):
    if word.label != "conj":
        return False
    first = find_coordination_head(word)
    is_predicative = first.upos not in VERB_TAGS and (is_clause(first) or first.label == "xcomp")
    return is_clause(word) or (is_predicative and get_clause_word(first) is first and not word.get_children("orphan"))


def find_own_finite_verb(word):
    verbs = [*word.get_children("aux", "cop"), word]
    return get_first(verb for verb in verbs if verb.xpos in FINITE_TAGS or verb.feats.get("VerbForm") == "Fin")


def is_open_complement(word):
    is_nonfinite_complement = (
        word.label == "ccomp" and word.head.upos in VERB_TAGS and is_clause(word) and not find_own_finite_verb(word)
    )
    return (word.label == "xcomp" or is_nonfinite_complement) and not word.get_children("nsubj", "csubj")


def is_predicate(word):
    return is_clause(word) or is_open_complement(word) or is_coordinated_predicate(word)


def find_finite_clause(word):
    """Return the head of the clause whose finite verb `word` shares."""
    if is_open_complement(word):
        return find_finite_clause(word.head)
    if is_coordinated_predicate(word) and not find_own_finite_verb(word):
        return find_finite_clause(find_previous_conjunct(word))
    return word


def list_objects(word):
    """Return the direct and the indirect objects of `word`."""
    direct = [child for child in word.get_children("obj") if not is_clause(child) and is_clause(word)]
    indirect = [child for child in word.get_children("iobj", "obl:arg") if not find_prepositions(child)]
    reflexives = [child for child in word.get_children("expl") if is_reflexive(child)]
    return (direct, indirect + reflexives) if direct else (reflexives, indirect)


def find_direct_object(word):
    if direct_objects := list_objects(word)[0]:
        return min(direct_objects, key=is_reflexive)
    if word.label == "conj" and word.upos in VERB_TAGS:
        shared_object = find_direct_object(find_first_conjunct(word))
        return shared_object if shared_object and shared_object.id > word.id else None
    return None


def find_subject(word):
    subjects = [child for child in word.get_children("nsubj", "csubj") if not is_clause(child)]
    subjects += [child for child in word.children if child.deprel in ("expl", "expl:subj") and not is_reflexive(child)]
    if subjects or word.get_children("nsubj", "csubj"):
        return get_first(subjects)
    if is_open_complement(word):
        controller = find_direct_object(word.head) or (is_clause(word) and get_first(list_objects(word.head)[1]))
        has_subject_control = get_head_lexeme(word.head) in word.language.settings.get("subject_control_verbs", [])
        is_object_control = controller and not is_reflexive(controller) and not has_subject_control
        return controller if is_object_control else find_subject(word.head)
    if is_coordinated_predicate(word) and word.feats.get("Mood") != "Imp":
        return find_subject(find_previous_conjunct(word))
    return None


def is_passive(word):
    if is_coordinated_predicate(word) and not word.get_children("aux", "cop") and not find_own_finite_verb(word):
        return word.upos in VERB_TAGS and is_passive(find_previous_conjunct(word))
    is_labelled = word.get_children("aux:pass", "nsubj:pass", "csubj:pass")
    has_voice = word.feats.get("Voice") == "Pass" and find_own_finite_verb(word)
    if word.language.get_word_list("passive_auxiliaries"):
        is_participle = is_labelled or word.xpos == "VVPP"
        return bool(is_participle) and any(verb.is_listed("passive_auxiliaries") for verb in word.get_children("aux"))
    return word.upos in VERB_TAGS and bool(is_labelled or has_voice)


def has_subordinator(word):
    return any(marker.upos == "SCONJ" for marker in word.get_children("mark"))


def is_relative_clause(word):
    is_unspecified = word.label == "acl" and find_own_finite_verb(word) and not has_subordinator(word)
    return word.deprel.endswith(":relcl") or bool(is_unspecified)


def get_clause_type(word):
    clause = find_finite_clause(word)
    if not find_own_finite_verb(clause):
        return "non-finite"
    clause = find_first_conjunct(clause)
    if is_relative_clause(clause):
        return "relative"
    is_independent = clause.label in ("root", "parataxis", "dep", "list", "discourse")
    return "main" if is_independent and not has_subordinator(clause) else "subordinate"


def list_determiners(noun):
    """Return the position and the lexeme of each determiner of `noun`, with the preferred one first."""
    settings = noun.language.settings
    determiners = []
    for preposition in find_prepositions(noun):
        form = preposition.form.lower()
        if form in noun.language.contractions and not preposition.contraction and preposition.id < noun.id:
            patterns = settings.get("contracted_determiners", {})
            determiners += [(False, preposition.id, name) for name in patterns if re.fullmatch(patterns[name], form)]
    for word in noun.children:
        is_prenominal = word.label in ("nmod", "amod") and word.id < noun.id and not find_prepositions(word)
        is_unlabelled_article = (
            (word.label, word.upos) == ("dep", "DET") and noun.upos in NOUN_TAGS and word.id < noun.id
        )
        if word.upos in ("DET", "PRON") and (word.label == "det" or is_prenominal or is_unlabelled_article):
            form, lexeme, is_quantifier = noun.language.to_lowercase(word.form), word.lemma, True
            for determiner_type, forms in settings.get("determiners", {}).items():
                if form in forms.split():
                    lexeme, is_quantifier = forms.split()[0] if "definite" in determiner_type else lexeme, False
            determiners.append((is_quantifier, word.id, form if word.is_listed("genitive_pronouns") else lexeme))
    return [(position, lexeme) for _, position, lexeme in sorted(determiners)]


def is_genitive(word):
    if word.label != "nmod" or word.upos not in NOMINAL_TAGS or find_prepositions(word) or is_clause(word):
        return False
    if word.upos in ("PRON", "DET") and word.id < word.head.id:
        return False
    determiners = word.get_children("det")[:1]
    has_feature = any(member.feats.get("Case") == "Gen" for member in [word, *determiners])
    has_ending = "declension" in word.language.settings and any(det.form.endswith(("es", "er")) for det in determiners)
    return word.deprel in ("nmod:poss", "nmod:gobj", "nmod:gsubj") or has_feature or has_ending


def list_subtree(word):
    return [word, *(descendant for child in word.children for descendant in list_subtree(child))]


def list_phrase_words(noun, first_word):
    """Return `noun`, the conjuncts that share its preposition, and their modifiers."""
    words, members = [], sorted(list_conjuncts(find_first_conjunct(noun)), key=get_id)
    for member in members[members.index(noun) :]:
        if member is not noun and (find_prepositions(member) or is_clause(member)):
            break
        words.append(member)
        for child in member.children:
            is_in_clause = member.get_children("cop") and (child.label in CLAUSE_LABELS or child.id < first_word.id)
            if not is_in_clause and child.label not in ("conj", "nsubj", "parataxis", "discourse", "list", "orphan"):
                words += list_subtree(child)
    return words


def find_phrase_bounds(first_word, occurrence, sentence):
    """Return the first and last position of the run of phrase words around the preposition and its object."""
    noun = occurrence.object
    if noun is None or (noun.id < first_word.id and noun.language.settings.get("allows_stranding")):
        return first_word.id, occurrence.last_word.id
    phrase_words = list_phrase_words(noun, first_word)
    start, end = min(first_word.id, noun.id), max(occurrence.last_word.id, noun.id)
    for words in (reversed(sentence[: start - 1]), sentence[end:]):
        for word in words:
            if word.upos not in ("PUNCT", "CCONJ"):
                if word not in phrase_words:
                    break
                start, end = min(start, word.id), max(end, word.id)
    return start, end


def describe_phrase(first_word, occurrence, sentence):
    """Return the expected values of the columns of `phrases`."""
    noun, governor = occurrence.object, find_governor(occurrence.phrase_head)
    if governor and governor.label == "cop":
        governor = governor.head
    elif governor and get_clause_word(governor) is not governor:
        governor = None  # The phrase modifies the noun of a prepositional predicate.
    predicate = governor if governor and is_predicate(governor) else None
    finite_verb = predicate and find_own_finite_verb(find_finite_clause(predicate))
    subject, direct_object = predicate and find_subject(predicate), predicate and find_direct_object(predicate)
    genitive = noun and get_first(filter(is_genitive, noun.children))
    following_words = [word for word in sentence[occurrence.last_word.id :] if not word.is_split_article]
    start, end = find_phrase_bounds(first_word, occurrence, sentence)
    return {
        "determiner": noun and get_first(lexeme for _, lexeme in list_determiners(noun)),
        "genitive": genitive and get_head_lexeme(genitive),
        "has_relative_clause": noun and any(map(is_relative_clause, noun.children)),
        "subject": subject and get_head_lexeme(subject),
        "subject_position": subject and get_position(subject),
        "direct_object": direct_object and get_head_lexeme(direct_object),
        "is_passive": predicate and is_passive(predicate),
        "clause_type": predicate and get_clause_type(predicate),
        "is_fronted": finite_verb and first_word.id < finite_verb.id,
        "phrase_start": start,
        "phrase_end": end,
        "previous_word": get_lexeme(sentence[first_word.id - 2]) if first_word.id > 1 else None,
        "next_word": get_lexeme(following_words[0]) if following_words else None,
    }


def describe_phrases(sentence):
    """Return the expected columns of each counted occurrence in `sentence`, by its position."""
    occurrences = {word: find_occurrence(word, sentence) for word in sentence}
    return {word.id: describe_phrase(word, phrase, sentence) for word, phrase in occurrences.items() if phrase}


def list_role_sharers(word):
    """Return `word` and the following conjuncts that share its role."""
    members = [word]
    for member in sorted(list_conjuncts(word), key=get_id):
        if member is not word and get_clause_word(member) is member and find_prepositions(member):
            break
        if member is not word and (is_clause(member) == is_clause(word) or is_coordinated_predicate(member)):
            members.append(member)
    return members


def is_negation(word):
    has_list = word.language.get_word_list("negations")
    return word.is_listed("negations") if has_list else word.feats.get("Polarity") == "Neg"


def list_dependents(word):
    """Return the dependents of `word` by role, for the roles that its conjuncts share."""
    modifiers = [child for child in word.children if not find_prepositions(child)]
    direct_objects, indirect_objects = list_objects(word)
    return {
        "subject": [find_subject(word)] if is_predicate(word) else [],
        "direct_object": direct_objects or [find_direct_object(word)],
        "indirect_object": indirect_objects,
        "adjective": [child for child in modifiers if child.label == "amod" and child.upos in ("ADJ", "VERB")],
        "adverb": [
            child
            for child in modifiers
            if child.label == "advmod"
            and child.upos in ("ADV", "ADJ")
            and not is_negation(child)
            and not is_pronominal_adverb(child)
        ],
        "genitive": list(filter(is_genitive, modifiers)),
        "relative_clause": list(filter(is_relative_clause, word.children)),
    }


def describe_dependencies(sentence):
    """Return the expected links of CORE_ROLES as (role, head position, position)."""
    links = set()
    for word in sentence:
        for role, dependents in list_dependents(word).items():
            head = word if role in ("adjective", "genitive", "relative_clause") else get_clause_word(word)
            for dependent in filter(None, dependents):
                members = map(get_clause_word, list_role_sharers(dependent))
                links |= {(role, get_position(head), get_position(member)) for member in members}
        links |= {("determiner", get_position(word), position) for position, _ in list_determiners(word)}
        if word.label == "conj":
            first = find_coordination_head(word)
            head = get_clause_word(first) if is_clause(word) else first
            links.add(("conjunct", get_position(head), get_position(get_clause_word(word))))
    return links
