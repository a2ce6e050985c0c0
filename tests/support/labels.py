"""Helpers for the tests of label sets."""

import json
import random

import polars as pl

from prepdb.senses.encoder.models import DEFAULT_MODEL, DEFAULT_REVISION
from support.treebank import make_trip_sentence


def add_misc_label(text, label, key="Sense"):
    """Return the CoNLL-U `text` with `key=label` in the MISC column of each preposition."""
    return text.replace("case\t_\t_", f"case\t_\tSpaceAfter=Yes|{key}={label}")


def fetch_labels_by_object(db, label_set="mine"):
    """Return the label of each preposition by its object. A labelled word that is no preposition has the key None."""
    query = """
        SELECT object, labels.label FROM labels LEFT JOIN occurrences USING (corpus, file, sentence, position)
        WHERE label_set = ?
    """
    rows = db.sql(query, [label_set]).rows()
    assert len(rows) == len(dict(rows))
    return dict(rows)


def generate_sense_corpus(genre, document_count, *, time_share, seed):
    """Return CoNLL-U with ten sentences in each document, half with nach and half with vor.

    Each object is a different noun, whose name starts with the sense: Time with probability `time_share`, else Goal.
    """
    generator = random.Random(seed)
    sentences = []
    for index in range(10 * document_count):
        sense = "Time" if generator.random() < time_share else "Goal"
        header = "" if index % 10 else f"# newdoc id = {genre}{index}\n# genre = {genre}\n"
        sentences.append(header + make_trip_sentence(f"{sense}{genre}{index}", ("nach", "vor")[index % 2]))
    return "".join(sentences)


def plant_tags(db, run):
    """Give a run on `generate_sense_corpus` the default model's name, and tags that are right nine times in ten."""
    db.sql(
        f"""
        UPDATE internal.run_occurrences SET confidence = 0.9, class = (
            SELECT class FROM internal.run_classes WHERE run = {run} AND name = CASE
                WHEN (object LIKE 'Time%') = (random_draw(file, sentence, position, seed := 'errors') > 0.1) THEN 'Time'
                ELSE 'Goal'
            END
        )
        WHERE run = {run}
        """,
        write=True,
    )
    model = json.dumps({"model": f"{DEFAULT_MODEL}@{DEFAULT_REVISION[:12]}"})
    update = f"UPDATE internal.run_records SET parameters = json_merge_patch(parameters, '{model}') WHERE run = {run}"
    db.sql(update, write=True)


def fill_sheet(sheet):
    """Return a sheet of `generate_sense_corpus` with its true labels."""
    return sheet.with_columns(label=pl.col("object").str.head(4))
