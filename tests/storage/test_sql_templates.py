"""The SQL that lists relations is generated from their declaration."""

import pytest

from prepdb.ingest.relations import RELATION_NAMES, RELATIONS, Relation
from prepdb.sql import get_definitions, get_statement
from prepdb.storage.sql_templates import expand_relation_blocks


def test_block_is_repeated_for_the_matching_relations():
    template = "SELECT\n-- for each indexed relation, joined by ||\n'{name}'\n-- end for\n;"
    assert expand_relation_blocks(template) == "SELECT\n'nouns-dep'\n||\n'verbs-gov'\n;"


def test_relation_needs_one_source_of_words():
    with pytest.raises(ValueError, match="exactly one of `column` and `governor_class`"):
        Relation(name="empty", description="", label="", display_index=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word_source", "reference_relation"),
    [({"column": "objects"}, "nouns-dep"), ({"governor_class": "verb"}, "verbs-gov")],
)
def test_one_entry_adds_a_relation(sample, word_source, reference_relation):
    new_relation = Relation(name="new", description="", label="", display_index=7, is_indexed=True, **word_source)
    relations = [*RELATIONS, new_relation]
    sample.sql("FROM phrases LIMIT 0")  # creating a view opens its files
    with sample.store.begin_write() as connection:
        connection.execute(expand_relation_blocks(get_definitions(), relations))
        assert connection.fetch_rows("SELECT internal.list_relations()") == [([*RELATION_NAMES, "new"],)]
        connection.execute("CREATE TEMP TABLE batch AS FROM internal.segments")
        index_query = expand_relation_blocks(get_statement("indexes.build_occurrence_index"), relations)
        for source in ("occurrence_features", f"({index_query})"):
            query = f"SELECT * EXCLUDE (relation) FROM {source} WHERE relation = ? ORDER BY ALL"
            expected = connection.fetch_rows(query, [reference_relation])
            assert expected
            assert connection.fetch_rows(query, ["new"]) == expected
