"""Build the columns of the `occurrences` table from a repaired tree."""

import pyarrow as pa

from prepdb.ingest.conll.arrays import IntArray, make_list_array, make_string_array, to_arrow
from prepdb.ingest.conll.column import Column
from prepdb.ingest.grammar.indexing import find_true_indices
from prepdb.ingest.grammar.language import Language
from prepdb.ingest.grammar.rules.case import get_annotated_case, infer_shown_case
from prepdb.ingest.grammar.rules.links import find_first_conjunct, find_name_end, find_particle
from prepdb.ingest.grammar.rules.modifiers import find_adjectives, find_adverbs, is_reflexive
from prepdb.ingest.grammar.rules.multiwords import apply_multiwords
from prepdb.ingest.grammar.rules.objects import find_object_nouns, find_second_part
from prepdb.ingest.grammar.rules.phrases import PhraseKind, build_simple_phrases
from prepdb.ingest.grammar.rules.spelling import compute_lexemes, get_governor_lexeme
from prepdb.ingest.grammar.rules.windows import compute_slots, find_neighbours, get_surface_form
from prepdb.ingest.grammar.tags import WordClass
from prepdb.ingest.grammar.tree import Nodes, Tree

_KIND_NAMES = make_string_array([kind.name.lower().replace("_", " ") for kind in PhraseKind])
_WORD_CLASS_NAMES = make_string_array([word_class.name.lower() for word_class in WordClass])


def get_word_class_names(word_classes: IntArray) -> Column:
    return Column(word_classes, _WORD_CLASS_NAMES)


def find_occurrences(tree: Tree) -> tuple[Nodes, dict[str, pa.Array]]:
    """Return the first word of each occurrence in the repaired `tree`, and the non-key columns of `occurrences`."""
    phrases = apply_multiwords(build_simple_phrases(tree))
    words, objects, governors = phrases.first_word, phrases.object, phrases.governor
    object_names = find_name_end(objects)
    lexemes, slots = compute_lexemes(tree), compute_slots(tree)
    noun_phrase_indices, nouns = find_object_nouns(
        objects.keep_where(phrases.kind != PhraseKind.CLAUSAL), is_stranded=phrases.kind == PhraseKind.STRANDED
    )
    adjective_noun_indices, adjectives = find_adjectives(nouns)
    second_parts = find_second_part(words).keep_where(phrases.kind == PhraseKind.CIRCUMPOSITION)
    # The last word of a multiword preposition governs the case.
    annotated_cases = get_annotated_case(phrases.last_word, objects)
    shown_cases = infer_shown_case(phrases.last_word, phrases.last_word.read_column(lexemes), objects)

    def build_lexeme_lists(phrase_indices: IntArray, items: Nodes) -> pa.Array:
        return make_list_array(phrase_indices, items.read_column(lexemes).compact().to_arrow(), len(words))

    return words, {
        "position": build_position_array(words),
        "preposition": phrases.name.compact().to_arrow(),
        "kind": Column(phrases.kind, _KIND_NAMES).to_arrow(),
        "second_part": _build_lowercase_form_array(second_parts),
        "label": find_first_conjunct(phrases.head).label.to_arrow(),
        "object": object_names.read_column(lexemes).compact().to_arrow(objects.exists),
        "object_position": build_position_array(object_names),
        "object_class": build_word_class_array(objects),
        "object_case": build_nullable_array(annotated_cases),
        "objects": build_lexeme_lists(noun_phrase_indices, find_name_end(nouns)),
        "adjectives": build_lexeme_lists(noun_phrase_indices[adjective_noun_indices], adjectives),
        "governor": get_governor_lexeme(governors).to_arrow(governors.exists),
        "governor_position": build_position_array(find_name_end(governors)),
        "governor_class": build_word_class_array(governors),
        "particle": _build_lowercase_form_array(find_particle(governors)),
        "reflexive": to_arrow(is_reflexive(governors)),
        "adverbs": build_lexeme_lists(*find_adverbs(governors, excluded=words + objects + second_parts)),
        "neighbours": build_lexeme_lists(*find_neighbours(words, phrases.last_word)),
        "slot": to_arrow(words.read_values(slots)),
        "last_slot": to_arrow(phrases.last_word.read_values(slots)),
        "unit": build_nullable_array(phrases.unit.compact()),
        "closes_unit": to_arrow(phrases.closes_unit),
        "shown_case": build_nullable_array(shown_cases),
        "written_as": words.map_to_strings(Language.to_lowercase, get_surface_form(words)).to_arrow(),
    }


def build_position_array(words: Nodes) -> pa.Array:
    return to_arrow(words.position, words.exists)


def _build_lowercase_form_array(words: Nodes) -> pa.Array:
    indices = find_true_indices(words.exists)
    forms = words[indices].map_to_strings(Language.to_lowercase, words[indices].form)
    return Column.constant("", len(words)).replace_rows((indices, forms)).to_arrow(words.exists)


def build_word_class_array(words: Nodes) -> pa.Array:
    return get_word_class_names(words.word_class).to_arrow(words.exists)


def build_nullable_array(column: Column) -> pa.Array:
    """Convert `column` to Arrow, with null in place of each empty string."""
    return column.to_arrow(~column.is_in(""))
