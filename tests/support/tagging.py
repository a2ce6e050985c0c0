"""Limits and helpers for the tests of `tag`."""

from prepdb.common.keys import TOKEN_KEY
from prepdb.common.limits import Limits

SAMPLE_SIZE = 300
SAMPLING_LIMITS = Limits(
    sample_size=SAMPLE_SIZE, min_sample_size=3, encoder_task_rows=50, checkpoint_interval_seconds=0
)


def add_label_set(db, name, rows):
    path = db.store.directory.with_name(f"{name}.csv")
    rows.select(*TOKEN_KEY, "label").write_csv(path)
    db.add_labels(name, path)


def count_rows(db, table):
    return db.sql(f"SELECT count(*) FROM {table}").item()
