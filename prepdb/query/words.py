"""Parsing of the words that users type."""

from prepdb.corpus import Selection
from prepdb.ingest.grammar.language import load_known_languages
from prepdb.ingest.relations import RELATIONS
from prepdb.sql import get_statement
from prepdb.storage import Connection

_GOVERNOR_RELATIONS = [relation.name for relation in RELATIONS if relation.governor_class]


def count_governor(connection: Connection, selection: Selection, word: str) -> int:
    """Return how often `word` governs a counted preposition. This is much faster than `get_governor_frequencies`."""
    parameters = {"corpora": selection.names, "relations": _GOVERNOR_RELATIONS, "word": word}
    return connection.get_cached(
        ("governor frequency", word, *selection.names),
        lambda: connection.fetch_column(get_statement("words.count_governor"), parameters)[0],
    )


def get_governor_frequencies(connection: Connection, selection: Selection) -> dict[str, int]:
    parameters = {"corpora": selection.names, "relations": _GOVERNOR_RELATIONS}
    return connection.get_cached(
        ("governor frequencies", tuple(selection.names)),
        lambda: dict(connection.fetch_rows(get_statement("words.list_governor_frequencies"), parameters)),
    )


def split_reflexive(connection: Connection, selection: Selection, text: str) -> tuple[str, bool]:
    """Return `text` without its reflexive pronoun, and whether it had one: `sich freuen` gives ("freuen", True).

    A governor of the corpus is never split, since Swedish `se ut` contains no pronoun.
    """
    words = text.split()
    text = " ".join(words)
    [(verb,)] = connection.fetch_rows(get_statement("words.strip_reflexive"), {"text": text})
    if verb == text and len(words) < 2:
        return text, False
    if count_governor(connection, selection, text):
        return text, False
    if verb != text:
        # An ending such as that of "quejarse" is a pronoun only if the remainder is a known verb.
        is_pronoun = not text.isalpha() or count_governor(connection, selection, verb.lower())
        return (verb, True) if is_pronoun else (text, False)
    verb_by_pronoun = {words[0].lower(): " ".join(words[1:]), words[-1].lower(): " ".join(words[:-1])}
    parameters = {"corpora": selection.names, "forms": list(verb_by_pronoun)}
    pronouns = connection.fetch_rows(get_statement("words.find_reflexive_pronouns"), parameters)
    return (verb_by_pronoun[min(pronouns)[0]], True) if pronouns else (text, False)


def is_pronominal_adverb(word: str) -> bool:
    return any(word in language.pronominal_adverbs for language in load_known_languages())
