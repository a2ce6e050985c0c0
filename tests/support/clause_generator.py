"""Generate German UD v2 trees with the constructions of the syntax tables, and with tags that every scheme can use."""

import random

from support.tree_generator import Node

# An entry has the format `form/lemma/UPOS/STTS[/features]`.
VOCABULARY = {
    "noun": "Haus/Haus/NOUN/NN/Number=Sing Gärten/Garten/NOUN/NN/Number=Plur Schritt/Schritt/NOUN/NN",
    "name": "Ida/Ida/PROPN/NE Jan/Jan/PROPN/NE",
    "pronoun": "er/er/PRON/PPER wir/wir/PRON/PPER/Number=Plur",
    "relative_pronoun": "die/der/PRON/PRELS",
    "determiner": "dem/der/DET/ART einer/ein/DET/ART ihrem/ihr/DET/PPOSAT diesen/dies/DET/PDAT jedem/jeder/DET/PIAT",
    "genitive_article": "des/der/DET/ART eines/ein/DET/ART",
    "numeral": "drei/drei/NUM/CARD",
    "adjective": "alten/alt/ADJ/ADJA neue/neu/ADJ/ADJA",
    "predicative": "müde/müde/ADJ/ADJD stolz/stolz/ADJ/ADJD",
    "adverb": "oft/oft/ADV/ADV gern/gern/ADV/ADV",
    "negation": "nicht/nicht/PART/PTKNEG",
    "preposition": "mit/mit/ADP/APPR für/für/ADP/APPR ohne/ohne/ADP/APPR",
    "contraction": "im/in/ADP/APPRART zur/zu/ADP/APPRART",
    "finite_verb": "kauft/kaufen/VERB/VVFIN bringt/bringen/VERB/VVFIN",
    "participle": "gebaut/bauen/VERB/VVPP gezeigt/zeigen/VERB/VVPP",
    "infinitive": "lesen/lesen/VERB/VVINF holen/holen/VERB/VVINF",
    "particle": "ein/ein/ADP/PTKVZ",
    "perfect": "hat/haben/AUX/VAFIN",
    "modal": "soll/sollen/AUX/VMFIN",
    "passive": "wird/werden/AUX/VAFIN",
    "nonfinite_passive": "werden/werden/AUX/VAINF",
    "copula": "ist/sein/AUX/VAFIN",
    "nonfinite_copula": "sein/sein/AUX/VAINF",
    "conjunction": "und/und/CCONJ/KON",
    "subordinator": "dass/dass/SCONJ/KOUS",
    "infinitive_marker": "zu/zu/PART/PTKZU",
    "comma": ",/,/PUNCT/$,",
}
# Each entry has the kind of the main verb, and the label and kind of each further verb. The first is the finite one.
VERB_GROUPS = (
    ("finite_verb", ()),
    ("participle", (("aux", "perfect"),)),
    ("infinitive", (("aux", "modal"),)),
    ("participle", (("aux:pass", "passive"),)),
    ("participle", (("aux", "modal"), ("aux:pass", "nonfinite_passive"))),
    ("predicate", (("cop", "copula"),)),
    ("predicate", (("aux", "modal"), ("cop", "nonfinite_copula"))),
)


class ClauseGenerator:
    """Generates trees whose words are arbitrary, but whose structure is grammatical."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def draw_boolean(self, probability):
        return self.random.random() < probability

    def draw_word(self, kind):
        return Node(*self.random.choice(VOCABULARY[kind].split()).split("/"))

    def add_conjunct(self, first, second):
        return first.attach_right("conj", second.attach_left("cc", self.draw_word("conjunction")))

    def generate_noun(self, max_depth, determiner_kind="determiner"):
        noun = self.draw_word("noun")
        if self.draw_boolean(0.3):
            adjective = self.draw_word("adjective")
            if self.draw_boolean(0.2):
                self.add_conjunct(adjective, self.draw_word("adjective"))
            noun.attach_left("amod", adjective)
        if self.draw_boolean(0.1):
            noun.attach_left("nummod", self.draw_word("numeral"))
        if determiner_kind == "genitive_article" or (determiner_kind and self.draw_boolean(0.6)):
            noun.attach_left("det", self.draw_word(determiner_kind))
        if max_depth and self.draw_boolean(0.2):
            noun.attach_right("nmod", self.generate_noun(max_depth - 1, "genitive_article"))
        if max_depth and self.draw_boolean(0.15):
            noun.attach_right("nmod", self.generate_phrase(max_depth - 1))
        if max_depth and self.draw_boolean(0.1):
            clause = self.generate_clause(max_depth - 1, subject=self.draw_word("relative_pronoun"), is_verb_final=True)
            noun.attach_right("acl:relcl", clause.attach_left("punct", self.draw_word("comma")))
        return noun

    def generate_nominal(self, max_depth):
        if self.draw_boolean(0.2):
            return self.draw_word("pronoun")
        if self.draw_boolean(0.1):
            return self.draw_word("name").attach_right("flat", Node("Noddack", "Noddack", "PROPN", "NE"))
        noun = self.generate_noun(max_depth)
        return self.add_conjunct(noun, self.generate_noun(0)) if self.draw_boolean(0.15) else noun

    def generate_phrase(self, max_depth):
        if self.draw_boolean(0.25):
            noun = self.generate_noun(max_depth, determiner_kind=None).attach_left(
                "case", self.draw_word("contraction")
            )
        else:
            noun = self.generate_nominal(max_depth).attach_left("case", self.draw_word("preposition"))
        return self.add_conjunct(noun, self.generate_phrase(0)) if max_depth and self.draw_boolean(0.1) else noun

    def generate_predicate(self, kind, max_depth, *, is_passive):
        """Return a verb or a predicative with its objects and adverbials."""
        if kind == "predicate":
            generate = self.random.choice([self.generate_noun, self.generate_phrase, None])
            head = generate(0) if generate else self.draw_word("predicative")
        else:
            head = self.draw_word(kind)
            if not is_passive and self.draw_boolean(0.4):
                head.attach_left("obj", self.generate_nominal(max_depth))
            if self.draw_boolean(0.15):
                head.attach_left("iobj", self.generate_nominal(0))
        if self.draw_boolean(0.6):
            head.attach_left("obl", self.generate_phrase(max_depth))
        if self.draw_boolean(0.3):
            head.attach_left("advmod", self.draw_word(self.random.choice(["adverb", "negation"])))
        return head

    def generate_clause(self, max_depth=2, *, subject=None, is_verb_final=False, has_subject=True):
        kind, verb_group = self.random.choice(VERB_GROUPS)
        is_passive = any(label == "aux:pass" for label, _ in verb_group)
        head = self.generate_predicate(kind, max_depth, is_passive=is_passive)
        if kind in ("participle", "infinitive") and self.draw_boolean(0.2):
            self.add_conjunct(head, self.generate_predicate(kind, 0, is_passive=is_passive))
        for label, verb_kind in verb_group[1:]:
            head.attach_right(label, self.draw_word(verb_kind))

        subject_label = "nsubj:pass" if is_passive else "nsubj"
        is_inverted = has_subject and not is_verb_final and self.draw_boolean(0.3)
        if is_inverted:
            head.attach_left(subject_label, self.generate_nominal(max_depth))
        for label, verb_kind in verb_group[:1]:
            (head.attach_right if is_verb_final else head.attach_left)(label, self.draw_word(verb_kind))
        if is_inverted:
            head.attach_left("obl", self.generate_phrase(max_depth))
        elif has_subject:
            head.attach_left(subject_label, subject or self.generate_nominal(max_depth))
        if kind == "finite_verb" and self.draw_boolean(0.5):
            head.attach_right("obl", self.generate_phrase(0)).attach_right("compound:prt", self.draw_word("particle"))
        return self.add_further_clause(head, max_depth - 1, is_verb_final) if max_depth else head

    def add_further_clause(self, head, max_depth, is_verb_final):
        """Attach an infinitive, a subordinate clause or a coordinated clause to `head`, or nothing."""
        label = self.random.choice(["xcomp", "ccomp", "advcl", "conj", "conj", None, None])
        if label == "conj":
            has_subject = self.draw_boolean(0.3)
            clause = self.generate_clause(max_depth, is_verb_final=is_verb_final, has_subject=has_subject)
            return self.add_conjunct(head, clause)
        if label == "xcomp" and head.upos == "VERB":
            verb = self.generate_predicate("infinitive", max_depth, is_passive=False)
            marker = self.draw_word("infinitive_marker")
            marker.label = "mark"
            verb.left_dependents.append(marker)
            return head.attach_right(label, verb)
        if label == "advcl" or (label == "ccomp" and head.upos == "VERB"):
            clause = self.generate_clause(max_depth, is_verb_final=True).attach_left(
                "mark", self.draw_word("subordinator")
            )
            return head.attach_right(label, clause.attach_left("punct", self.draw_word("comma")))
        return head
