"""The guard against memberships that a user's SQL inserts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from prepdb.common.errors import PrepdbError
from prepdb.corpus.dependencies import contains_identifier
from prepdb.sql import get_statement
from prepdb.storage import Connection


@contextmanager
def refuse_inserted_memberships(connection: Connection, query: str) -> Iterator[None]:
    """Raise PrepdbError, which rolls the transaction back, if running `query` in the block adds memberships.

    Such rows would belong to no run, or contradict the assignments and scores of their run.
    """
    if not (contains_identifier(query, "memberships") and re.search(r"(?i)\b(INSERT|COPY|MERGE)\b", query)):
        yield
        return
    statement = get_statement("runs.membership_count")
    [initial_count] = connection.fetch_column(statement)
    yield
    if connection.fetch_column(statement)[0] > initial_count:
        raise PrepdbError(
            "Rows that are inserted into memberships would never be scored, so the query was rolled back. "
            "Store them as a run with db.add_clustering(name, memberships), or: prepdb runs add STORE NAME FILE"
        )
