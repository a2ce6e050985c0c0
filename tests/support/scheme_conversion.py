"""Convert a generated UD v2 tree to the other annotation schemes, following each scheme's published conventions."""

from itertools import pairwise

from support.tree_generator import format_tree

SCHEME_NAMES = ("UD v1", "TIGER nested", "TIGER flat", "ParZu/HDT", "SUD", "Stanford/spaCy English")

# The key is a UD label, a refinement from `refine_label`, or the label below a function word that becomes a head.
# The columns are UD v1, TIGER, ParZu, SUD and spaCy English.
LABELS = {
    key: labels.split()
    for key, labels in {
        "root": "root ROOT root root ROOT",
        "punct": "punct punct -PUNCT- punct punct",
        "nsubj": "nsubj sb subj subj nsubj",
        "nsubj:pass": "nsubjpass sb subj subj@pass nsubjpass",
        "obj": "dobj oa obja comp:obj dobj",
        "iobj": "iobj da objd comp:obl dative",
        "obl": "nmod mo pp udep prep",
        "nmod": "nmod mnr pp udep prep",
        "genitive": "nmod ag gmod udep poss",
        "det": "det nk det det det",
        "amod": "amod nk attr mod amod",
        "nummod": "nummod nk attr mod nummod",
        "advmod": "advmod mo adv mod advmod",
        "negation": "neg ng adv mod neg",
        "flat": "name pnc app flat@name compound",
        "compound:prt": "compound:prt svp avz compound@prt prt",
        "acl:relcl": "acl rc rel mod@relcl relcl",
        "xcomp": "xcomp oc obji comp:obj xcomp",
        "ccomp": "ccomp oc objc comp:obj ccomp",
        "advcl": "advcl mo neb mod advcl",
        "mark": "mark cp konj - mark",
        "infinitive marker": "mark pm part - aux",
        "conj": "conj cj cj conj:coord conj",
        "cc": "cc cd kon cc cc",
        "case": "case - - - -",
        "cop": "cop - - - -",
        "aux": "aux - - - aux",
        "aux:pass": "auxpass - - - auxpass",
        "below case": "- nk pn comp:obj pobj",
        "below cop": "- pd pred comp:pred attr",
        "phrase below cop": "- mo pp comp:pred prep",
        "below aux": "- oc aux comp:aux -",
        "below aux:pass": "- oc aux comp:aux@pass -",
        "below mark": "- - - comp:obj -",
    }.items()
}
COLUMN_BY_SCHEME = dict(zip(SCHEME_NAMES, (0, 1, 1, 2, 3, 4), strict=True))
# The labels of the function words that head their content word, from the innermost to the outermost.
HEAD_LABELS = {
    "UD v1": (),
    "SUD": ("case", "cop", "aux:pass", "aux", "mark"),
    "Stanford/spaCy English": ("case", "cop"),
} | dict.fromkeys(("TIGER nested", "TIGER flat", "ParZu/HDT"), ("case", "cop", "aux:pass", "aux"))
NOUN_PHRASE_LABELS = ("det", "amod", "nummod", "nmod", "acl:relcl", "flat")


def get_children(node, *labels):
    return [child for child in node.left_dependents + node.right_dependents if child.label in labels]


def refine_label(node):
    if node.label == "nmod" and not get_children(node, "case"):
        return "genitive"
    return {"PTKNEG": "negation", "PTKZU": "infinitive marker"}.get(node.xpos, node.label)


def is_finite_clause(node):
    return node.xpos == "VVFIN" or bool(get_children(node, "aux", "aux:pass", "cop"))


def find_attachment_site(node, chain, scheme):
    """Return the word that `node` depends on, among the `chain` of its UD head and that head's promoted words."""
    word = chain[0]
    preposition = next((member for member in chain if member.label == "case"), word)
    verbs = [member for member in chain if member.upos in ("VERB", "AUX")] or [word]
    if node.label in NOUN_PHRASE_LABELS:
        return preposition if scheme == "TIGER flat" and node.label != "flat" else word
    if node.label == "conj" and not is_finite_clause(node):
        return preposition if get_children(node, "case") else word
    is_attached_high = node.label in ("nsubj", "nsubj:pass", "mark", "conj", "advcl")
    is_attached_high |= scheme in ("ParZu/HDT", "SUD") and node.label in ("obl", "advmod")
    return verbs[-1] if is_attached_high else verbs[0]


def convert_tree(root, scheme):
    """Return the tree below `root` in CoNLL-U, with the heads and labels of `scheme`."""
    column, heads = COLUMN_BY_SCHEME[scheme], dict(root.iterate_subtree())
    chains = {
        node: [node, *(child for label in HEAD_LABELS[scheme] for child in get_children(node, label))] for node in heads
    }
    edges = {}
    for node, head in heads.items():
        if node.label in HEAD_LABELS[scheme]:
            continue
        chain = chains[node]
        for member, parent in pairwise(chain):
            key = "phrase below cop" if member.label == "case" and parent.label == "cop" else f"below {parent.label}"
            edges[member] = (parent, LABELS[key][column])
        site = head and find_attachment_site(node, chains[head], scheme)
        edges[chain[-1]] = (site, LABELS[refine_label(node)][column])

    for conjunction, conjunct in heads.items():
        if conjunction.label == "cc" and scheme != "SUD":
            top = chains[conjunct][-1]
            edges[conjunction] = (edges[top][0], edges[conjunction][1])
            if column in (1, 2):  # In TIGER and ParZu, a conjunct depends on its conjunction.
                edges[top] = (conjunction, edges[top][1])
    for last_name, first_name in heads.items():
        if last_name.label == "flat" and column in (1, 4):  # In TIGER and spaCy English, the last word heads a name.
            label = edges[last_name][1]
            edges = {node: (last_name if head is first_name else head, name) for node, (head, name) in edges.items()}
            edges[last_name], edges[first_name] = edges[first_name], (last_name, label)
    return format_tree(root, edges)
