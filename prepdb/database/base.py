"""The state of a `Database`, and the contexts through which its methods reach the store."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Concatenate, Self

from prepdb.common.limits import DEFAULT_LIMITS, Limits
from prepdb.common.paths import PathLike

if TYPE_CHECKING:
    from prepdb.corpus import CorpusNames, Selection
    from prepdb.storage import Connection, Store

type Names = str | Sequence[str] | None


def derive_syntax_on_demand[D: DatabaseBase, **P, R](
    method: Callable[Concatenate[D, P], R],
) -> Callable[Concatenate[D, P], R]:
    """Decorate a method that runs the user's SQL, so that the SQL can read `phrases` and `dependencies`.

    Only DuckDB knows whether it does, so `method` is called again if it fails for lack of their files.
    """

    @functools.wraps(method)
    def call_method(database: D, /, *args: P.args, **kwargs: P.kwargs) -> R:
        from prepdb.corpus.syntax_tables import derive_missing_syntax_files
        from prepdb.storage.errors import MissingSyntaxError

        try:
            return method(database, *args, **kwargs)
        except MissingSyntaxError:
            with database.store.begin_read() as connection:
                derive_missing_syntax_files(connection)
        return method(database, *args, **kwargs)

    return call_method


class DatabaseBase:
    """Every method reaches the store through `_begin_read`, `_begin_write` or `_begin_operation`.

    These contexts keep the subcorpora and saved feature sets current.
    """

    def __init__(self, store: PathLike, limits: Limits = DEFAULT_LIMITS) -> None:
        from prepdb.maintenance import DerivedDataHooks
        from prepdb.storage import Store

        self.store = Store(store, limits, DerivedDataHooks())
        self._default_corpus: str | None = None

    def __enter__(self) -> Self:
        self.store.hold_connection()
        return self

    def __exit__(self, *_: object) -> None:
        self.store.release_connection()

    def __repr__(self) -> str:
        return f"prepdb.open({str(self.store.directory)!r})"

    def select(self, corpus: CorpusNames = None) -> Selection:
        """Look up corpora or subcorpora.

        Args:
            corpus: The corpus or subcorpus, or a list of them to pool. By default, the only one or the last ingested.

        Returns:
            Their names and their number of tokens.
        """
        with self._begin_read() as connection:
            return self._select_corpora(connection, corpus)

    def _begin_read(self) -> AbstractContextManager[Connection]:
        from prepdb.maintenance import begin_refreshed_read

        return begin_refreshed_read(self.store)

    @contextmanager
    def _begin_write(self, *, saved_sql: str = "", allow_all_files: bool = False) -> Iterator[Connection]:
        """Yield a connection in one transaction, which sees current data.

        `saved_sql` is SQL of the user's that the store will keep. The files that it names are allowed from now on.
        """
        from prepdb.maintenance import refresh_store
        from prepdb.storage.user_sql import list_string_literals

        refresh_store(self.store)
        if saved_sql and self.store.exists:
            self.store.permissions.allow_files(list_string_literals(saved_sql))
        with self._begin_operation() as store, store.begin_write(allow_all_files=allow_all_files) as connection:
            yield connection

    @contextmanager
    def _begin_operation(self) -> Iterator[Store]:
        """Yield the store for work that opens several connections. Afterwards, refresh what depends on its changes.

        Other DuckDB clients then see the consequences too.
        """
        from prepdb.maintenance import refresh_store

        write_count = self.store.write_count
        yield self.store
        if self.store.write_count > write_count:
            refresh_store(self.store)

    @contextmanager
    def _begin_user_sql(self, query: str, write: bool) -> Iterator[Connection]:
        from prepdb.corpus.subcorpora import warn_about_subcorpus_filter
        from prepdb.runs.sense_runs import warn_if_stale
        from prepdb.runs.user_writes import refuse_inserted_memberships
        from prepdb.storage.user_sql import guard_user_sql

        saved_sql = query if re.search(r"(?i)\b(VIEW|MACRO|FUNCTION)\b", query) else ""
        context = self._begin_write(saved_sql=saved_sql, allow_all_files=True) if write else self._begin_read()
        with context as connection:
            warn_if_stale(connection, query)
            warn_about_subcorpus_filter(connection, query)
            with (
                connection.lift_memory_limit(),
                guard_user_sql(connection, query, write),
                refuse_inserted_memberships(connection, query),
            ):
                yield connection

    def _select_corpora(self, connection: Connection, corpus: CorpusNames, *, pooled: bool = True) -> Selection:
        from prepdb.corpus import select_corpora

        return select_corpora(connection, corpus or self._default_corpus, pooled=pooled)
