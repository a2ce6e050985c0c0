"""Resolution of the filters that a user types against the words, feature sets and runs of a store."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from prepdb.common.errors import PrepdbError, create_unknown_name_error, validate_choice
from prepdb.corpus import CorpusNames, Selection, select_corpora
from prepdb.corpus.conditions import Expression, parse_expression
from prepdb.corpus.dependencies import QueryDependencies
from prepdb.corpus.feature_sets import WINDOW_NAME_PATTERN, get_saved_feature_sets, validate_feature_set_rows
from prepdb.corpus.prepositions import get_frequencies_including_units, get_row_totals, resolve_prepositions
from prepdb.corpus.scoping import scope_query
from prepdb.ingest.relations import RELATION_NAMES
from prepdb.query.annotations import RunChoice, choose_runs, resolve_sense, validate_annotation_columns, validate_class
from prepdb.query.columns import OCCURRENCE_LEVEL_COLUMNS
from prepdb.query.filters import OccurrenceFilter
from prepdb.query.words import is_pronominal_adverb, split_reflexive
from prepdb.runs.kinds import RunKind
from prepdb.runs.sense_runs import resolve_class_number, validate_run_coverage
from prepdb.sql import get_statement, quote_list
from prepdb.storage import Connection


@dataclass(frozen=True, kw_only=True)
class Search:
    """An `OccurrenceFilter` that is valid in a selection, with its words spelled as the store spells them.

    Attributes:
        selection: The corpora to search.
        prepositions: The prepositions, units and pronominal adverbs whose occurrences are read, or None for all.
        rows: The matching rows of the counts. They differ from `prepositions` only if a saved feature set defines
            them, as with `in+Dat`.
        is_reflexive: Whether the governing verb must have a reflexive pronoun.
        feature_rows: If `relation` is a saved feature set, the result of `build_feature_rows` for it.
        runs: The runs that senses and classes refer to.
    """

    selection: Selection
    prepositions: list[str] | None = None
    rows: list[str] | None = None
    noun: str | None = None
    object: str | None = None
    verb: str | None = None
    is_reflexive: bool = False
    governor: str | None = None
    relation: str | None = None
    feature: str | None = None
    feature_rows: str | None = None
    where: Expression | None = None
    class_: int | None = None
    sense: str | None = None
    runs: RunChoice = RunChoice()  # noqa: RUF009

    @property
    def condition_count(self) -> int:
        """The number of filters, apart from the prepositions, that restrict the occurrences."""
        words = (self.noun, self.object, self.verb, self.governor)
        conditions = (*words, self.relation, self.where, self.class_, self.sense)
        return sum(condition is not None for condition in conditions) + self.is_reflexive

    @property
    def has_conditions(self) -> bool:
        return self.condition_count > 0


def resolve_search(
    connection: Connection,
    corpus: Selection | CorpusNames,
    filters: OccurrenceFilter,
    default_corpus: str | None = None,
) -> Search:
    """Return the search for `filters` in `corpus`.

    `corpus` defaults to the corpora of the run that `filters` refers to, or else to `default_corpus`.
    Raise PrepdbError if a filter names something that the store lacks. Collocates are left to `validate_collocates`.
    """
    _validate_combination(filters)
    runs = choose_runs(connection, filters)
    selection = (
        corpus
        if isinstance(corpus, Selection)
        else select_corpora(connection, corpus or runs.corpora or default_corpus)
    )
    if runs.corpora is not None:
        validate_run_coverage(connection, selection, runs.corpora, RunKind.TAG if runs.tag_run else RunKind.CLASSIFY)

    saved_set_name = None
    if (
        filters.relation
        and filters.relation not in RELATION_NAMES
        and not WINDOW_NAME_PATTERN.fullmatch(filters.relation)
    ):
        choices = [*RELATION_NAMES, *get_saved_feature_sets(connection)]
        saved_set_name = validate_choice("relation", filters.relation, choices)
        validate_feature_set_rows(connection, selection.names, saved_set_name)
    prepositions, rows = _resolve_names(connection, selection, filters.prepositions, saved_set_name)
    verb = _normalize_word(filters.verb)
    verb, is_reflexive = split_reflexive(connection, selection, verb) if verb else (None, False)

    class_number = sense = where = None
    if filters.class_ is not None and runs.classify_run is not None:
        class_number = resolve_class_number(connection, runs.classify_run, filters.class_)
        validate_class(connection, runs.classify_run, prepositions, class_number)
    if filters.sense is not None:
        sense = resolve_sense(connection, selection, runs, prepositions, filters.sense)
    if filters.where:
        where = parse_occurrence_expression(connection, selection, filters.where, error_prefix="--where: ")
        validate_annotation_columns(connection, selection, runs, prepositions, where)
    return Search(
        selection=selection,
        prepositions=prepositions,
        rows=rows,
        noun=_normalize_word(filters.noun),
        object=_normalize_word(filters.object),
        verb=verb,
        is_reflexive=is_reflexive,
        governor=_normalize_word(filters.governor),
        relation=filters.relation or None,
        feature=_normalize_word(filters.feature),
        feature_rows=saved_set_name and build_feature_rows(connection, selection, saved_set_name, rows),
        where=where,
        class_=class_number,
        sense=sense,
        runs=runs,
    )


def parse_occurrence_expression(
    connection: Connection, selection: Selection, text: str, *, error_prefix: str = ""
) -> Expression:
    """Parse SQL on the columns of `phrases` and on metadata keys. Raise PrepdbError if it uses an unknown name."""
    corpora = selection.list_parent_corpora(connection)
    text = unicodedata.normalize("NFC", text)
    try:
        return parse_expression(connection, corpora, text, check_keys=True, occurrence_columns=OCCURRENCE_LEVEL_COLUMNS)
    except PrepdbError as error:
        hint = " The column for grammatical case is shown_case." if "case " in text.lower() else ""
        raise PrepdbError(f"{error_prefix}{error}{hint}") from None


def build_feature_rows(connection: Connection, selection: Selection, name: str, rows: list[str] | None) -> str:
    """Return a subquery for the feature and count that the saved feature set `name` gives the occurrence `hit`.

    `rows` restricts the result to these rows of the feature set. Raise PrepdbError if its query reads no sentences.
    """

    def correlate_query() -> str:
        query = get_saved_feature_sets(connection)[name]
        return scope_query(
            connection, QueryDependencies(connection), query, selection.names[0], correlate_with_hit=True
        )

    known_prepositions = get_frequencies_including_units(connection, selection)
    set_rows = get_row_totals(connection, selection, name) if rows is None else rows
    return get_statement("search.select_feature_rows").format(
        query=connection.get_cached(("correlated feature set", name, selection.names[0]), correlate_query),
        defined_rows=quote_list(row for row in set_rows if row not in known_prepositions),
        rows=quote_list(rows or []),
    )


def validate_collocates(connection: Connection, search: Search) -> None:
    """Raise PrepdbError, with spelling suggestions, if a collocate in `search` is not among the features of its rows.

    Call this if a result is empty. Pronominal adverbs are not counted, so their collocates cannot be checked.
    """
    if any(map(is_pronominal_adverb, search.prepositions or [])):
        return
    collocates = {"nouns-dep": search.noun, "verbs-gov": search.verb}
    if search.relation and search.feature and not WINDOW_NAME_PATTERN.fullmatch(search.relation):
        collocates[search.relation] = search.feature
    for relation, word in collocates.items():
        if word is None:
            continue
        parameters = {"corpora": search.selection.names, "rows": search.rows, "relation": relation}
        known_features = connection.fetch_frame(get_statement("search.list_features"), parameters)["feature"]
        if word not in known_features:
            description = f"{relation} feature of {' or '.join(search.rows)}" if search.rows else f"{relation} feature"
            error = create_unknown_name_error(f"{description} spelled", word, known_features)
            hint = " For an object that is not a noun, use --object." if relation == "nouns-dep" else ""
            raise PrepdbError(f"{error}{hint}")


def _validate_combination(filters: OccurrenceFilter) -> None:
    if filters.feature is not None and not filters.relation:
        raise PrepdbError(f"--feature {filters.feature} requires --relation. Choose from: {', '.join(RELATION_NAMES)}.")
    if filters.class_ is not None and filters.sense is not None:
        raise PrepdbError(
            "--class cannot be combined with --sense: it refers to a run of classify, and --sense to a run of tag. "
            "To require both, use --where."
        )


def _normalize_word(word: str | None) -> str | None:
    return None if word is None else unicodedata.normalize("NFC", word)


def _resolve_names(
    connection: Connection, selection: Selection, names: str | Iterable[str] | None, saved_set_name: str | None
) -> tuple[list[str] | None, list[str] | None]:
    """Return the fields `prepositions` and `rows` of `Search` for `names`."""
    if names is None or not (items := [names] if isinstance(names, str) else list(names)):
        return None, None
    known_prepositions = get_frequencies_including_units(connection, selection)
    known_rows = get_row_totals(connection, selection, saved_set_name) if saved_set_name else known_prepositions
    rows = []
    for item in items:
        for name in [item] if item in known_rows else [name for name in item.split(",") if name.strip()] or [item]:
            lowercase_name = unicodedata.normalize("NFC", name).strip().lower()
            is_adverb = is_pronominal_adverb(lowercase_name)
            rows += [lowercase_name] if is_adverb else resolve_prepositions([name], known_rows)
    rows = list(dict.fromkeys(rows))
    has_defined_row = any(row not in known_prepositions and not is_pronominal_adverb(row) for row in rows)
    return None if has_defined_row else rows, rows
