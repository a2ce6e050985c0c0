"""The overviews of a store that `info` shows."""

import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.runs.reliability import MIN_STABILITY
from prepdb.sql import get_statement
from prepdb.storage import Connection
from prepdb.storage.empty_database import BUNDLED_GOLD_STANDARDS

_OVERVIEW_NAMES = (
    *("corpora", "subcorpora", "metadata", "lexicon", "feature_sets"),
    *("golds", "studies", "classes", "scores", "label_scores"),
)


class StoreOverview(Displayable, dict[str, pl.DataFrame]):
    """A dictionary of tables that describe a store."""

    def _build_summary(self) -> Summary:
        row_counts = ", ".join(f"{name} ({table.height})" for name, table in self.items() if table.height)
        return Summary(f"Tables with rows, by key: {row_counts or 'none'}", self)


def read_overviews(connection: Connection) -> StoreOverview:
    overviews = StoreOverview({name: connection.fetch_frame(get_statement(f"info.{name}")) for name in _OVERVIEW_NAMES})
    overviews["label_sets"] = connection.fetch_frame(get_statement("labels.overview"))
    parameters = {"unstable": MIN_STABILITY, "bundled": list(BUNDLED_GOLD_STANDARDS)}
    overviews["cautions"] = connection.fetch_frame(get_statement("info.cautions"), parameters)
    return overviews
