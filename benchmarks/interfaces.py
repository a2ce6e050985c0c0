"""Times each analysis and each cookbook query through the command line, Python and SQL.

Usage: python benchmarks/interfaces.py STORE [--only PATTERN]
STORE has one corpus, and gets subcorpora, runs and labels. `tag` needs the encoder's model. Each cell is seconds / peak
MB of one run in a new process. Commands include start-up. Calls are timed inside Python, and SQL in DuckDB's client.
"""

import re
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness import (
    ROOT,
    WORK_DIRECTORY,
    create_argument_parser,
    fetch_rows,
    fetch_value,
    measure_client_query,
    measure_command,
    measure_method_call,
    print_markdown_table,
    select_search_terms,
)


class Job(NamedTuple):
    """One piece of work in each interface that has it. A name in braces is a key of `select_values`."""

    name: str
    command: str | None
    method_call: str | None
    query: str | None = None


FRONTED = "clause_type = 'main'"
VERBAL = "governor_class = 'verb'"
ANALYSES = [
    Job(
        "`examples`",
        "examples STORE {frequent}",
        "examples('{frequent}')",
        "FROM concordance('{corpus}', '{frequent}')",
    ),
    Job(
        "`examples --where`",
        "examples STORE --where is_fronted",
        "examples(where='is_fronted')",
        "WITH hits AS (FROM phrases WHERE is_fronted LIMIT 20) FROM with_text('hits')",
    ),
    Job(
        "`examples --relation window-5`",
        "examples STORE {preposition} --relation window-5 --feature {noun}",
        "examples('{preposition}', relation='window-5', feature='{noun}')",
    ),
    Job(
        "`phrases` of one preposition",
        "phrases STORE {preposition} -o OUTPUT/phrases.parquet",
        "get_phrases('{preposition}')",
        "FROM phrases WHERE preposition = '{preposition}'",
    ),
    Job(
        "`phrases --sample 100 --text`",
        "phrases STORE {frequent} --sample 100 --text -o OUTPUT/phrases.xlsx",
        "get_phrases('{frequent}', sample=100, text=True)",
    ),
    Job(
        "`frequencies --by file`",
        "frequencies STORE --by file",
        "frequencies(by='file')",
        "FROM frequency_table('{corpus}', by_key := 'file')",
    ),
    Job(
        "`frequencies --of class`",
        "frequencies STORE {preposition} --of class",
        "frequencies('{preposition}', of='class')",
        "FROM share_table('{corpus}', '{preposition}', 'class')",
    ),
    Job(
        "`frequencies --of sense`",
        "frequencies STORE {preposition} --of sense",
        "frequencies('{preposition}', of='sense')",
        "FROM share_table('{corpus}', '{preposition}', 'sense')",
    ),
    Job(
        "`frequencies --of object --where is_reduplicated`",
        "frequencies STORE --of object --where is_reduplicated",
        "frequencies(of='object', where='is_reduplicated')",
    ),
    Job(
        "`frequencies --of is_fronted --by file`",
        f'frequencies STORE --of is_fronted --by file --where "{FRONTED}" --wide',
        f"frequencies(of='is_fronted', by='file', where={FRONTED!r}, wide=True)",
    ),
    Job(
        "`frequencies --of object_class --by governor`",
        f'frequencies STORE {{frequent}} --of object_class --by governor --where "{VERBAL}" --min-count 3',
        f"frequencies('{{frequent}}', of='object_class', by='governor', where={VERBAL!r}, min_count=3)",
    ),
    Job(
        "`frequencies -o chart.pdf`",
        "frequencies STORE {preposition} --of object_class -o OUTPUT/chart.pdf",
        None,
    ),
    Job(
        "`compare`",
        "compare STORE parliament fiction",
        "compare('parliament', 'fiction')",
        "FROM keyness('parliament', 'fiction')",
    ),
    Job(
        "`compare --of verbs-gov`",
        "compare STORE parliament fiction {preposition} --of verbs-gov",
        "compare('parliament', 'fiction', '{preposition}', of='verbs-gov')",
        "FROM keyness('parliament', 'fiction', '{preposition}', 'verbs-gov')",
    ),
    Job("`sketch`", "sketch STORE {frequent}", "get_sketch('{frequent}')", "FROM sketch('{corpus}', '{frequent}')"),
    Job(
        "`sketch` of two prepositions",
        "sketch STORE {frequent} {preposition}",
        "get_sketch('{frequent}', '{preposition}')",
        "FROM sketch_difference('{corpus}', '{frequent}', '{preposition}')",
    ),
    Job("`sketch --by sense`", "sketch STORE {preposition} --by sense", "get_sketch('{preposition}', by='sense')"),
    Job(
        "`similar`",
        "similar STORE {preposition}",
        "find_similar('{preposition}')",
        "FROM neighbours('{corpus}', '{preposition}')",
    ),
    Job(
        "`government` of a word",
        "government STORE {verb}",
        "government('{verb}')",
        "FROM government('{corpus}', '{verb}')",
    ),
    Job("`government` of all words", "government STORE", "government()", "FROM government('{corpus}')"),
    Job(
        "`labels sample`",
        "labels sample STORE {preposition} --sample 50 --seed 1 -o OUTPUT/sample.xlsx",
        "sample_for_labelling('{preposition}', sample=50, seed=2)",
    ),
    Job("`labels compare`", "labels compare STORE first tag", "compare_labels('first', 'tag')"),
    Job(
        "`frequencies --of sense --labels`",
        "frequencies STORE {preposition} --of sense --labels first",
        "frequencies('{preposition}', of='sense', labels='first')",
    ),
    Job(
        "`runs add`",
        "runs add STORE external OUTPUT/memberships.csv",
        "add_clustering('direct', {{'{frequent}': 'a', '{preposition}': 'b'}})",
    ),
    Job(
        "`runs compare`",
        "runs compare STORE kmeans/hard frequency --gold arbitrary",
        "compare_runs('kmeans/hard', 'frequency', gold='arbitrary')",
    ),
    Job(
        "`cluster` with an estimator",
        None,
        "cluster(__import__('sklearn.cluster').cluster.AgglomerativeClustering(), k='5-10', gold='arbitrary')",
    ),
    Job("`info`", "info STORE", "info()"),
]
# These commands create what the jobs read. The classes and labels are arbitrary, since only durations are measured.
PREPARATION = [
    "phrases STORE",
    "classify STORE",
    "subcorpus STORE parliament {first_condition}",
    "subcorpus STORE fiction {second_condition}",
    "sql STORE 'SELECT preposition, hash(preposition) % 5 AS class FROM prepositions SEMI JOIN corpora USING (corpus) "
    "ORDER BY count DESC LIMIT 40' -o OUTPUT/memberships.csv",
    "gold add STORE arbitrary OUTPUT/memberships.csv",
    "cluster STORE --method kmeans -k 5-8 --gold arbitrary",
    "tag STORE {preposition} --sample 200",
]
LABELLING_CALL = (
    "add_labels('first', db.sample_for_labelling('{preposition}', sample=50, corpus='{corpus}')"
    ".with_columns(label=__import__('polars').lit('Locus')))"
)
# The cookbook's German words, with the keys of the values that replace them.
COOKBOOK_WORDS = {
    "sample": "corpus",
    "nach": "preposition",
    "Stadt": "noun",
    **dict.fromkeys(("für", "mit", "zu", "bis", "über"), "preposition"),
}


def select_values(store):
    """Return the search terms, the corpus, and two conditions that each select a third of its text."""
    has_documents = fetch_value(store, "SELECT count(*) > 0 FROM (FROM sentences LIMIT 100) WHERE document IS NOT NULL")
    key = "hash(document)" if has_documents else "sentence // 500"
    return select_search_terms(store) | {
        "corpus": fetch_value(store, "SELECT corpus FROM corpora"),
        "first_condition": shlex.quote(f"{key} % 3 = 0"),
        "second_condition": shlex.quote(f"{key} % 3 = 1"),
    }


def list_cookbook_jobs(store, values):
    """Return a job for each query of docs/cookbook.md, with the words that `store` lacks replaced."""
    page = (ROOT / "docs" / "cookbook.md").read_text("utf-8")
    prepositions = [
        row["preposition"] for row in fetch_rows(store, "FROM prepositions SEMI JOIN corpora USING (corpus)")
    ]
    is_german = fetch_value(store, "SELECT bool_and(language = 'de') FROM files")
    replacements = {"sample": "corpus"} if is_german else COOKBOOK_WORDS
    jobs = []
    for title, query in re.findall(r"^#### ([^\n]*)\n.*?```sql\n(.*?)```", page, re.MULTILINE | re.DOTALL):
        for word, key in replacements.items():
            query = query.replace(f"'{word}'", f"'{values[key]}'")
        if not is_german:
            query = re.sub(r"\['.*?'\]", lambda match: str(prepositions[: match[0].count(",") + 1]), query)
        jobs.append(Job(title, shlex.join(["sql", "STORE", query]), f"sql({query!r})", query))
    return jobs


def format_cell(measure, work):
    return "" if work is None else str(measure(work))


def prepare_store(paths, values):
    """Run the preparation, unless an earlier benchmark has run it on this store."""
    paths["OUTPUT"].mkdir(parents=True, exist_ok=True)
    if fetch_value(paths["STORE"], "SELECT count(*) FROM label_samples"):
        return
    for template in PREPARATION:
        measurement = measure_command(template.format(**values), paths)
        print(template[:40], measurement, file=sys.stderr)
    measure_method_call(paths["STORE"], LABELLING_CALL.format(**values))


def main():
    parser = create_argument_parser(__doc__)
    parser.add_argument("store", metavar="STORE", type=Path)
    parser.add_argument("--only", metavar="PATTERN", default="", help="time only the jobs whose names match")
    arguments = parser.parse_args()
    store = arguments.store
    paths = {"STORE": store, "OUTPUT": WORK_DIRECTORY / f"interfaces-{store.name}"}
    values = select_values(store)
    prepare_store(paths, values)

    analyses = [Job(*(field and field.format(**values) for field in job)) for job in ANALYSES]
    measures = (
        partial(measure_command, paths=paths),
        partial(measure_method_call, store),
        partial(measure_client_query, store),
    )
    rows = []
    for name, *interfaces in analyses + list_cookbook_jobs(store, values):
        if re.search(arguments.only, name):
            rows.append([name, *map(format_cell, measures, interfaces, strict=True)])
            print(*rows[-1], sep=" | ", file=sys.stderr)
    print_markdown_table(["Seconds / peak MB", "Command", "Python", "SQL"], rows)


if __name__ == "__main__":
    main()
