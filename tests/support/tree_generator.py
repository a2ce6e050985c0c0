"""Generate random but plausible UD v2 trees in several languages."""

import random
from dataclasses import dataclass, field

# An entry has the format `form[/lemma[/UPOS]]`. `+` joins the words of a fixed group, and `im=in+dem` is a contraction
# that is written as a multiword token. `function_words` has one entry for each of FUNCTION_WORD_KINDS.
VOCABULARIES = {
    "de": {
        "noun": "Haus Gärten/Garten Reiche/Reich|Reiche Grund Übung Firmware/unknown Patches/<unknown> Café/_",
        "adjective": "alten/alt neue/neu müde grünen/--",
        "verb": "kommt/kommen reist/reisen fing/fangen antwortet/antworten steht/aufstehen",
        "adverb": "oft gern hier darauf schnell/schnell/ADJ",
        "adposition": "in Mit auf bey/bey gemäss im/in Zur/zu hinterm/_ UEBER von als zum=zu+dem beim=bei+dem",
        "postposition": "entlang gegenüber willen/Wille wegen",
        "group": "bis+auf",
        "particle": "an auf zurück/zurück/ADV teil/Teil/NOUN",
        "function_words": "der/der ist/sein hat/haben und sie",
    },
    "en": {
        "noun": "house gardens/garden unknown Rain/rain city patches/_",
        "adjective": "old better/good tired",
        "verb": "lives/live gave/give paid/pay talks/_",
        "adverb": "often still there",
        "adposition": "in With at for thru w/ of from",
        "group": "because/because/SCONJ+of due/due/ADJ+to According/accord/VERB+to in+spite/spite/NOUN+of",
        "particle": "up out away/away/ADV",
        "function_words": "the is/be has/have and they/-PRON-",
    },
    "nl": {
        "noun": "huis tuinen/tuin spel",
        "adjective": "oude/oud nieuw",
        "verb": "doet/mee_doen komt/komen loopt/lopen",
        "adverb": "vaak daarmee graag",
        "adposition": "in Met vóór ter/te naar tusschen",
        "postposition": "uit af",
        "group": "in+plaats/plaats/NOUN+van",
        "particle": "mee",
        "function_words": "de is/zijn heeft/hebben en zij",
    },
    "fr": {
        "noun": "maison jardins/jardin an",
        "adjective": "vieille/vieux utile",
        "verb": "parle/parler vient/venir",
        "adverb": "souvent déjà",
        "adposition": "dans À/à d’/de aux/_ du=de+le au=à+le jusqu'/_ en",
        "group": "d'/de+après en+tant/tant/ADV+qu'/que/SCONJ",
        "function_words": "la/le est/être a/avoir et elle/lui",
    },
    "it": {
        "noun": "casa porte/porta mare",
        "adjective": "vecchia/vecchio utili/utile",
        "verb": "parla/parlare va/andare",
        "adverb": "spesso già",
        "adposition": "in Ad/a d'/_ nell'/_ sulla=su+la del=di+il con",
        "group": "fino+a fino+alla/a fino+al=a+il prima/prima/ADV+di",
        "function_words": "la/il è/essere ha/avere e lei",
    },
    "tr": {
        "noun": "ev çocuklar/çocuk IŞIK/ışık",
        "adjective": "eski yeni",
        "verb": "geldi/gel aldım/al",
        "adverb": "hemen yine",
        "postposition": "için İÇİN/_ KARŞI/_ Ile/_ gore gibi",
        "function_words": "bu idi/i mi ve o",
    },
    "cy": {  # Welsh has no language file, and shares some spellings with German.
        "noun": "llyfr tai/tŷ",
        "adjective": "hen newydd",
        "verb": "daeth/dod siarad",
        "adverb": "yma eto",
        "adposition": "am Ar/ar im/i bey",
        "particle": "allan/allan/ADV",
        "function_words": "y mae/bod oedd/bod a hi",
    },
}
FUNCTION_WORD_KINDS = ("DET", "cop", "AUX", "CCONJ", "PRON")


@dataclass(eq=False)
class Node:
    form: str
    lemma: str
    upos: str
    xpos: str = "_"
    feats: str = "_"
    label: str = "root"
    contraction: str = ""
    nonprojective_head: Node | None = None  # Overrides the node whose dependents list contains this one.
    left_dependents: list[Node] = field(default_factory=list)
    right_dependents: list[Node] = field(default_factory=list)

    def attach_left(self, label, *nodes):
        """Insert `nodes` before all existing dependents, and return this node."""
        for node in nodes:
            node.label = label
        self.left_dependents[:0] = nodes
        return self

    def attach_right(self, label, *nodes):
        """Append `nodes` after all existing dependents, and return this node."""
        for node in nodes:
            node.label = label
        self.right_dependents.extend(nodes)
        return self

    def iterate_subtree(self, head=None):
        """Yield each node of the subtree with its head, in text order."""
        for node in self.left_dependents:
            yield from node.iterate_subtree(self)
        yield self, head
        for node in self.right_dependents:
            yield from node.iterate_subtree(self)


def parse_node(entry, default_upos):
    """Return the node for a vocabulary `entry`. A trailing slash belongs to the form, as in "w/"."""
    form, *annotation = [entry] if entry.endswith("/") else entry.split("/")
    return Node(form, annotation[0] if annotation else form, annotation[1] if len(annotation) > 1 else default_upos)


def format_tree(root, edges=None):
    """Return the sentence below `root` in CoNLL-U. `edges` overrides the head and the label of each node."""
    heads = dict(root.iterate_subtree())
    edges = edges or {node: (node.nonprojective_head or head, node.label) for node, head in heads.items()}
    positions = {node: position for position, node in enumerate(heads, 1)} | {None: 0}
    lines = []
    for position, node in enumerate(heads, 1):
        if node.contraction:
            lines.append(f"{position}-{position + 1}\t{node.contraction}" + "\t_" * 8)
        head, label = edges[node]
        cells = (position, node.form, node.lemma, node.upos, node.xpos, node.feats, positions[head], label, "_", "_")
        lines.append("\t".join(map(str, cells)))
    return "\n".join(lines) + "\n\n"


class TreeGenerator:
    """Generates sentences in the language `code`. The sequence is deterministic for each language."""

    def __init__(self, code):
        self.code = code
        self.vocabulary = {kind: entries.split() for kind, entries in VOCABULARIES[code].items()}
        self.function_words = dict(zip(FUNCTION_WORD_KINDS, self.vocabulary["function_words"], strict=True))
        self.random = random.Random(code)

    def generate_sentence(self):
        """Return a sentence in CoNLL-U."""
        if self.code == "en" and self.draw_boolean(0.1):
            root = self.generate_stranding_main_clause()
        else:
            root = self.generate_clause()
        return format_tree(root.attach_right("punct", parse_node(".", "PUNCT")))

    def draw_boolean(self, probability):
        return self.random.random() < probability

    def generate_list(self, generate_item):
        """Return up to two results of `generate_item`."""
        return [generate_item() for _ in range(self.random.choice([0, 0, 1, 1, 2]))]

    def draw_word(self, kind, upos):
        return parse_node(self.random.choice(self.vocabulary[kind]), upos)

    def make_function_word(self, kind):
        return parse_node(self.function_words[kind], "AUX" if kind == "cop" else kind)

    def add_conjunction(self, node):
        """Attach a conjunction or comma before `node`."""
        if self.draw_boolean(0.7):
            return node.attach_left("cc", self.make_function_word("CCONJ"))
        return node.attach_left("punct", parse_node(",", "PUNCT"))

    def generate_modifier(self, kind, upos):
        modifier = self.draw_word(kind, upos)
        if self.draw_boolean(0.15):
            modifier.attach_right("conj", self.add_conjunction(self.draw_word(kind, upos)))
        return modifier

    def generate_adverbs(self):
        return self.generate_list(lambda: self.generate_modifier("adverb", "ADV"))

    def generate_nominal(self):
        if self.draw_boolean(0.15):
            return self.random.choice([self.make_function_word("PRON"), parse_node("1900/@card@", "NUM")])
        if self.draw_boolean(0.2):
            surnames = self.generate_list(lambda: parse_node(self.random.choice("ABC"), "PROPN"))
            return parse_node("Ida", "PROPN").attach_right("flat", *surnames)
        noun = self.draw_word("noun", "NOUN")
        noun.attach_left("amod", *self.generate_list(lambda: self.generate_modifier("adjective", "ADJ")))
        if self.draw_boolean(0.05):
            noun.attach_right("appos", parse_node("Ulm", "PROPN"))
        return noun

    def add_adposition(self, noun):
        """Attach a preposition, postposition, circumposition or fixed group to `noun`."""
        weighted_kinds = ("adposition", "adposition", "adposition", "postposition", "group")
        kind = self.random.choice([kind for kind in weighted_kinds if kind in self.vocabulary])
        entry = self.random.choice(self.vocabulary[kind])
        components = [parse_node(component.rpartition("=")[2], "ADP") for component in entry.split("+")]
        is_contraction = "=" in entry
        if is_contraction:
            noun.attach_left("det", parse_node(components.pop().form, "DET"))
            components[-1].contraction = entry.partition("=")[0].rpartition("+")[2]
        elif noun.upos == "NOUN" and self.draw_boolean(0.5):
            noun.attach_left("det", self.make_function_word("DET"))
        adposition = components[0].attach_right("fixed", *components[1:])
        if kind == "postposition":
            return noun.attach_right("case", adposition)
        if kind == "adposition" and not is_contraction and self.draw_boolean(0.08):
            adposition.attach_right("conj", self.add_conjunction(parse_node(self.vocabulary[kind][0], "ADP")))
        noun.attach_left("case", adposition)
        if self.code in ("de", "nl") and self.draw_boolean(0.08):
            noun.attach_left("case", parse_node("bis" if self.code == "de" else "tot", "ADP"))
        elif self.code in ("de", "nl") and self.draw_boolean(0.08):
            noun.attach_right("case", parse_node("an" if self.code == "de" else "toe", "ADP"))
        return noun

    def generate_phrase(self, max_depth=2):
        noun = self.add_adposition(self.generate_nominal())
        if max_depth and self.draw_boolean(0.25):
            noun.attach_right("nmod", self.generate_phrase(max_depth - 1))
        elif self.draw_boolean(0.1):
            noun.attach_right("nmod", self.draw_word("noun", "NOUN").attach_left("det", self.make_function_word("DET")))
        elif self.code == "en" and self.draw_boolean(0.15):
            noun.attach_right("acl:relcl", self.generate_stranding_relative_clause())
        for _ in range(self.random.choice([0, 0, 0, 1, 2]) if max_depth else 0):
            conjunct = self.generate_phrase(max_depth=0) if self.draw_boolean(0.4) else self.generate_nominal()
            noun.attach_right("conj", self.add_conjunction(conjunct))
        return noun

    def generate_stranding_relative_clause(self):
        """Return a clause such as "they live in" or "they hope to live in"."""
        verb = self.draw_word("verb", "VERB").attach_right("obl", self.draw_word("adposition", "ADP"))
        if self.draw_boolean(0.7):
            verb.attach_right("punct", parse_node(",", "PUNCT"))
        if self.draw_boolean(0.3):
            verb = parse_node("hope", "VERB").attach_right("xcomp", verb.attach_left("mark", parse_node("to", "PART")))
        return verb.attach_left("nsubj", self.make_function_word("PRON"))

    def generate_stranding_main_clause(self):
        """Return a clause such as "the city was paid for" or "which city do they live in"."""
        verb = self.draw_word("verb", "VERB")
        noun = self.generate_nominal()
        preposition = self.draw_word("adposition", "ADP")
        if self.draw_boolean(0.5):
            verb.attach_left("aux:pass", self.make_function_word("cop")).attach_left("nsubj:pass", noun)
            return verb.attach_right("obl", preposition)
        verb.attach_left("nsubj", self.make_function_word("PRON")).attach_left("aux", self.make_function_word("AUX"))
        preposition.nonprojective_head = noun
        return verb.attach_left("obl", noun).attach_right("case", preposition)

    def generate_verbal_predicate(self):
        verb = self.draw_word("verb", "VERB").attach_left("advmod", *self.generate_adverbs())
        if self.draw_boolean(0.3):
            verb.attach_left("aux", self.make_function_word("AUX"))
        elif self.code == "it" and self.draw_boolean(0.3):
            verb.attach_left("compound:prt", parse_node("si", "PRON"))
        if self.draw_boolean(0.3):
            direct_object = self.generate_nominal().attach_right("nmod", *self.generate_list(self.generate_phrase))
            verb.attach_right("obj", direct_object)
        verb.attach_right("obl", *self.generate_list(self.generate_phrase))
        if "particle" in self.vocabulary and self.draw_boolean(0.3):
            particle = self.draw_word("particle", "ADP")
            is_mislabelled = self.code in ("de", "nl") and particle.upos == "ADP" and self.draw_boolean(0.3)
            verb.attach_right("mark" if is_mislabelled else "compound:prt", particle)
        if self.draw_boolean(0.15):
            gapped_clause = self.generate_nominal().attach_right("orphan", self.generate_phrase(max_depth=0))
            verb.attach_right("conj", self.add_conjunction(gapped_clause))
        return verb

    def generate_copular_predicate(self):
        head = self.random.choice(
            [self.draw_word("adjective", "ADJ"), self.generate_nominal(), self.generate_phrase(max_depth=1)]
        )
        head.attach_left("advmod", *self.generate_adverbs()).attach_left("cop", self.make_function_word("cop"))
        return head.attach_right("obl", *self.generate_list(lambda: self.generate_phrase(max_depth=1)))

    def generate_clause(self, max_depth=1):
        head = self.generate_verbal_predicate() if self.draw_boolean(0.7) else self.generate_copular_predicate()
        head.attach_left("nsubj", self.generate_nominal())
        if self.draw_boolean(0.2):
            head.attach_left("obl", self.generate_phrase(max_depth=1))
        if max_depth and self.draw_boolean(0.2):
            head.attach_right("conj", self.add_conjunction(self.generate_clause(max_depth=0)))
        elif max_depth and "adposition" in self.vocabulary and self.draw_boolean(0.1):
            subordinator = parse_node(self.vocabulary["adposition"][0], "ADP")
            head.attach_right("advcl", self.generate_verbal_predicate().attach_left("mark", subordinator))
        return head
