"""Generates SQL from the declaration of the relations.

A block in an SQL file is repeated for each relation, with the fields of `Relation` in braces:

    -- for each relation, joined by UNION ALL
    SELECT '{name}' AS relation, '{label}' AS label
    -- end for

The separator is optional. Before `relation`, any of the words `indexed`, `list` and `governor` filters the relations.
"""

import re
from collections.abc import Callable, Sequence

from prepdb.ingest.relations import RELATIONS, Relation

_BLOCK_PATTERN = re.compile(
    r"^ *-- for each (?P<filters>(?:\w+ )*)relation(?:, joined by (?P<separator>[^\n]+))?\n"
    r"(?P<body>.*?)^ *-- end for\n",
    re.MULTILINE | re.DOTALL,
)
_FILTERS: dict[str, Callable[[Relation], bool]] = {
    "indexed": lambda relation: relation.is_indexed,
    "list": lambda relation: relation.column is not None,
    "governor": lambda relation: relation.governor_class is not None,
}


def expand_relation_blocks(sql: str, relations: Sequence[Relation] = RELATIONS) -> str:
    """Return `sql` with each "for each" block repeated for the matching `relations`."""

    def expand_block(block: re.Match[str]) -> str:
        predicates = [_FILTERS[filter_name] for filter_name in block["filters"].split()]
        separator = f"{block['separator']}\n" if block["separator"] else ""
        return separator.join(
            block["body"].format_map(vars(relation))
            for relation in relations
            if all(predicate(relation) for predicate in predicates)
        )

    return _BLOCK_PATTERN.sub(expand_block, sql)
