"""Tracks what the SQL of a subcorpus or feature set reads besides the corpus: tables, results and external files."""

import glob
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xxhash

from prepdb.sql import get_statement, quote_identifier
from prepdb.storage.connection import Connection

_MEMBERSHIP_TABLES = frozenset({"internal.subcorpus_ranges", "internal.subcorpus_bitmaps"})
# These tables are not hashed. They change either with the corpus, which recounts every definition, or with another
# definition, whose content hash is tracked instead.
_UNHASHED_TABLES = _MEMBERSHIP_TABLES | {
    "added_lexicon",
    "added_metadata",
    "content_hashes",
    "cooccurrences",
    "feature_sets",
    "files",
    "prepositions",
    "subcorpora",
    "internal.government_index",
    "internal.occurrence_index",
    "internal.segments",
    "internal.sentence_ranges",
    "internal.unit_count_deltas",
}
_RUN_COLUMNS_OF_PHRASES = ("sense", "sense_group", "class", "columns")  # COLUMNS() can select any
_STRING_LITERAL_PATTERN = re.compile(r"'(?:[^']|'')*'")
_FILE_REFERENCE_PATTERN = re.compile(
    r"""(?P<prefix>(?:\b(?:FROM|JOIN)\s+|\bread_\w+\(\s*\[?\s*)')(?P<path>[^'\n:]+\.\w+)'""", re.IGNORECASE
)
INTERNAL_REFERENCE_PATTERN = re.compile(
    r"""(?i)(?:"?\bprepdb"?\.)?(?:"internal"|\binternal)\.(?P<quote>"?)(?P<name>\w+)(?P=quote)"""
)


class CatalogObject(NamedTuple):
    """A table, view or macro in the store's database.

    Attributes:
        schema: The name of its schema.
        name: Its unqualified name.
        definition: Its SQL, or None for a table.
        is_built_in: Whether prepdb created it, rather than the user.
    """

    schema: str
    name: str
    definition: str | None
    is_built_in: bool

    @property
    def is_internal(self) -> bool:
        return self.schema == "internal"

    @property
    def qualified_name(self) -> str:
        """Its name as in `store_info.objects`: with the schema, unless that is `main`."""
        return self.name if self.schema == "main" else f"{self.schema}.{self.name}"

    @property
    def quoted_name(self) -> str:
        """Its schema and name as SQL."""
        return f"{quote_identifier(self.schema)}.{quote_identifier(self.name)}"


class QueryDependencies:
    """Finds and hashes the dependencies of queries. It caches its results, so it is valid until the store changes."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._list_objects = cache(self._fetch_objects)
        self._hashes: dict[tuple[str, str], str | None] = {}

    def find_objects(self, sql: str) -> list[CatalogObject]:
        """Return the objects that `sql` refers to, directly or indirectly. Each comes after its dependencies.

        The phrases include the results of runs, which are dependencies only if the user's SQL names their columns.
        """
        objects = self._sort_references(sql, leaf_name="internal.annotate_phrases")
        user_sql = "\n".join([sql, *(item.definition or "" for item in objects if not item.is_built_in)])
        if any(contains_identifier(user_sql, column) for column in _RUN_COLUMNS_OF_PHRASES):
            return self._sort_references(sql, leaf_name=None)
        return objects

    def _sort_references(self, sql: str, leaf_name: str | None) -> list[CatalogObject]:
        """Return the objects that `sql` refers to, without following the definition of the object `leaf_name`."""
        sorted_objects: list[CatalogObject] = []
        visited_objects: set[CatalogObject] = set()

        def visit_references(text: str) -> None:
            for catalog_object in self._find_direct_references(text):
                if catalog_object not in visited_objects:
                    visited_objects.add(catalog_object)
                    if catalog_object.definition and catalog_object.qualified_name != leaf_name:
                        visit_references(_remove_messages(catalog_object))
                    sorted_objects.append(catalog_object)

        visit_references(sql)
        return sorted_objects

    def compute_hash(self, name: str, sql: str) -> str | None:
        """Return a hash of what the subcorpus or feature set `name` reads, or None if `sql` reads only the corpus."""
        if (name, sql) not in self._hashes:
            states = self._collect_states(name, sql)
            self._hashes[name, sql] = xxhash.xxh3_64_hexdigest(repr(states).encode()) if states else None
        return self._hashes[name, sql]

    def _fetch_objects(self, *, include_macros: bool) -> list[CatalogObject]:
        statement = get_statement("dependencies.list_objects")
        parameters = {"include_macros": include_macros}
        return self._connection.get_cached(
            ("catalog objects", include_macros),
            lambda: [CatalogObject(*row) for row in self._connection.fetch_rows(statement, parameters)],
        )

    def _find_direct_references(self, sql: str) -> Iterator[CatalogObject]:
        """Yield the objects that `sql` names. `internal.segments` and a user's table `segments` are distinguished."""
        internal_names = {match["name"].lower() for match in INTERNAL_REFERENCE_PATTERN.finditer(sql)}
        remaining_sql = INTERNAL_REFERENCE_PATTERN.sub(" ", sql)
        for catalog_object in self._list_objects(include_macros="(" in sql):
            if catalog_object.is_internal:
                is_referenced = catalog_object.name.lower() in internal_names
            else:
                is_referenced = contains_identifier(remaining_sql, catalog_object.name)
            if is_referenced:
                yield catalog_object

    def _collect_states(self, name: str, sql: str) -> list[object]:
        """Return a value for each input of `sql`, which changes whenever that input does."""
        user_definitions, stored_states = self._connection.get_cached(
            ("dependency states", name, sql), lambda: self._collect_stored_states(name, sql)
        )
        patterns = _find_file_patterns("\n".join([sql, *user_definitions]))
        paths = sorted(path for pattern in patterns for path in _expand_file_pattern(pattern))
        file_states = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        return [*user_definitions, *file_states, *stored_states]

    def _collect_stored_states(self, name: str, sql: str) -> tuple[list[str], list[object]]:
        """Return the SQL of the user's views and macros that `sql` reads, and a value for each other stored input."""
        dependencies = self.find_objects(sql)
        user_definitions = [
            dependency.definition for dependency in dependencies if dependency.definition and not dependency.is_built_in
        ]
        user_sql = "\n".join([sql, *user_definitions])
        states: list[object] = []
        for dependency in dependencies:
            if dependency.definition is None and dependency.qualified_name not in _UNHASHED_TABLES:
                query = get_statement("dependencies.compute_table_hash").format(table=dependency.quoted_name)
                states += self._connection.fetch_rows(query)
        object_names = {dependency.qualified_name for dependency in dependencies}
        return user_definitions, states + self._fetch_upstream_hashes(name, user_sql, object_names)

    def _fetch_upstream_hashes(self, name: str, user_sql: str, object_names: set[str]) -> list[object]:
        """Return the rows of `content_hashes` for the other subcorpora and feature sets that `name` reads."""
        reads_all_subcorpora = "content_hashes" in object_names or contains_identifier(user_sql, "subcorpus_sentences")
        reads_memberships = not object_names.isdisjoint(_MEMBERSHIP_TABLES)

        def is_upstream(corpus: str, feature_set: str | None) -> bool:
            if feature_set:
                reads_counts = "cooccurrences" in object_names
                return feature_set != name and reads_counts and contains_identifier(user_sql, feature_set)
            if corpus == name:
                return False
            return reads_all_subcorpora or (reads_memberships and contains_identifier(user_sql, corpus))

        rows = self._connection.fetch_rows(get_statement("dependencies.list_content_hashes"))
        return [
            (corpus, feature_set, content) for corpus, feature_set, content in rows if is_upstream(corpus, feature_set)
        ]


def contains_identifier(sql: str, name: str) -> bool:
    """Return whether `sql` contains `name` as a word, in any letter case.

    String literals are searched too, because of `query_table('name')`. A false positive is harmless.
    """
    name, sql = name.lower().replace('"', '""'), sql.lower()
    return name in sql and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql))


def make_paths_absolute(sql: str) -> str:
    """Return `sql` with absolute paths for the existing files that it reads, so that it works in any directory."""

    def replace_path(match: re.Match[str]) -> str:
        if not _expand_file_pattern(match["path"]):
            return match[0]
        path = Path(os.path.expanduser(match["path"])).absolute().as_posix()  # noqa: PTH111
        return match["prefix"] + path.replace("'", "''") + "'"

    return _FILE_REFERENCE_PATTERN.sub(replace_path, sql)


def find_missing_files(sql: str) -> list[str]:
    """Return the paths and glob patterns in `sql` that match no file."""
    return [pattern for pattern in _find_file_patterns(sql) if not _expand_file_pattern(pattern)]


def _remove_messages(catalog_object: CatalogObject) -> str:
    """Return the object's SQL. In a built-in one, a string with a space is a message, whose words name no table."""
    definition = catalog_object.definition or ""
    if not catalog_object.is_built_in:
        return definition
    return _STRING_LITERAL_PATTERN.sub(lambda match: "''" if " " in match[0] else match[0], definition)


def _find_file_patterns(sql: str) -> list[str]:
    return [match["path"] for match in _FILE_REFERENCE_PATTERN.finditer(sql)]


def _expand_file_pattern(pattern: str) -> list[Path]:
    paths = glob.glob(os.path.expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207
    return [path for path in map(Path, paths) if path.is_file()]
