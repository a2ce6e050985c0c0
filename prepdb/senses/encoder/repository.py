"""Store the vectors of sampled and labelled occurrences."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from prepdb.sql import get_statement
from prepdb.storage import Connection

if TYPE_CHECKING:
    from prepdb.senses.encoder.inference import Vectors

# These columns identify an occurrence by the content of its file, so they are equal in every copy of that file.
CONTENT_KEY = ["source", "sentence", "position", "extent"]
# A recount can change the object or the governor of an occurrence, and with them its vectors.
VECTOR_KEY = [*CONTENT_KEY, "object_position", "governor_position"]


def read_vector_blobs(connection: Connection, encoder_name: str, occurrences: pl.DataFrame) -> pl.Series:
    """Return the stored vector of each row of `occurrences` as bytes, or null where no vector is stored."""
    keys = occurrences.select(*CONTENT_KEY, model=_build_model_key(encoder_name)).with_row_index("row_index")
    return connection.fetch_frame(get_statement("encoder.vectors"), keys=keys)["vector"]


def decode_vector_blobs(blobs: pl.Series) -> Vectors:
    return np.frombuffer(b"".join(blobs), np.float16).reshape(len(blobs), -1)


def save_vectors(connection: Connection, encoder_name: str, occurrences: pl.DataFrame, vectors: Vectors) -> None:
    blobs = pl.Series([vector.tobytes() for vector in vectors])
    rows = occurrences.select(*CONTENT_KEY, model=_build_model_key(encoder_name), vector=blobs)
    connection.insert_rows("internal.occurrence_vectors", rows)


def delete_vectors(connection: Connection, only_outdated: bool) -> None:
    """Delete vectors and checkpoints: all of them, or with `only_outdated` those whose file content is not stored."""
    connection.execute(get_statement("encoder.delete_outdated" if only_outdated else "encoder.delete_all"))


def _build_model_key(encoder_name: str) -> pl.Expr:
    """Return the column `model` of stored vectors: the encoder's name, and the positions of the words it pooled."""
    positions = (pl.col(column).fill_null(0) for column in ("object_position", "governor_position"))
    return pl.concat_str(pl.lit(encoder_name), *positions, separator=" ")
