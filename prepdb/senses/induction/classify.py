"""Implement `classify`: induce senses and classes from a corpus, using its counts or the encoder's vectors."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import InsufficientDataError, PrepdbError
from prepdb.common.executor import limit_blas_threads
from prepdb.common.keys import TOKEN_KEY
from prepdb.corpus import Selection, ensure_list
from prepdb.corpus.prepositions import get_preposition_frequencies, resolve_prepositions, select_frequent_prepositions
from prepdb.corpus.selection import validate_single_language
from prepdb.corpus.subcorpora import check_circular_dependency
from prepdb.figures.collection import Plottable
from prepdb.runs.class_reliability import describe_class_reliability
from prepdb.runs.gold_standards import describe_caveats, read_gold_standards, select_gold_standards
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import RunSettings, SenseRun, encode_parameters
from prepdb.runs.reliability import MIN_STABILITY, DetailNote, is_corpus_too_small
from prepdb.runs.repository import create_sense_context, find_run
from prepdb.senses.encoder.embedder import Embedder, create_embedder
from prepdb.senses.encoder.inference import get_preposition_vectors
from prepdb.senses.induction.algorithm import InductionResult, SenseModel, induce_senses
from prepdb.senses.induction.class_names import inherit_class_names
from prepdb.senses.induction.classifier import Classifier
from prepdb.senses.induction.context_vectorizer import ContextVectorizer, fit_context_vectorizer
from prepdb.senses.induction.cooccurrence_vectorizer import (
    CooccurrenceVectorizer,
    draw_samples,
    fit_cooccurrence_vectorizer,
)
from prepdb.senses.induction.fixed_phrases import FixedPhraseCounter
from prepdb.senses.induction.points import Points
from prepdb.senses.induction.settings import InductionSettings
from prepdb.senses.labels.scoring import read_label_scores
from prepdb.senses.recording import SenseTables, compute_frame_hash, read_result_tables, record_run
from prepdb.senses.sampling import draw_encoder_sample
from prepdb.senses.spool import OccurrenceSpool
from prepdb.storage import Store

if TYPE_CHECKING:
    from prepdb.figures.figure import Figure

_SETTINGS = InductionSettings()
_METHOD_VERSION = 3  # Increment this when a change alters the results.
_MIN_RELATIVE_FREQUENCY = 1e-4  # Rarer prepositions are similar to each other mainly because they are rare.
_MAX_PREPOSITIONS = 200


@dataclass(frozen=True, repr=False)
class ClassificationResult(Displayable, Plottable):
    """The result of `classify`.

    Attributes:
        run: The number of the run.
        classes: A row for each class, with its label, its stability, and lists of its members and their weights.
        senses: A row for each sense of each preposition, with its class and share.
        polysemy: The frequency, number of senses and polysemy of each preposition.
        fixed_phrases: The pairs of a preposition and an object that were found to be fixed phrases.
        headlines: The scores with their baselines. It is empty if no gold standard applies.
        label_scores: The scores on the label sets of the corpus, with their baselines.
        notes: Remarks on the gold standards and the scores.
        verdict: An assessment of the reliability of the result.
    """

    run: int
    classes: pl.DataFrame
    senses: pl.DataFrame
    polysemy: pl.DataFrame
    fixed_phrases: pl.DataFrame
    headlines: pl.DataFrame
    label_scores: pl.DataFrame
    notes: list[str]
    verdict: str
    _store: Store = field(compare=False)

    @property
    def example_arguments(self) -> list[str]:
        """Arguments for `prepdb examples` that show the main sense of the most polysemous preposition."""
        preposition = self.polysemy["preposition"][0]
        return [preposition, "--class", str(self.senses.filter(preposition=preposition)["class"][0])]

    def _build_figures(self) -> list[Figure]:
        from prepdb.runs.figures import load_class_figures

        with self._store.begin_read() as connection:
            return load_class_figures(connection, self.run, self.headlines)

    def _build_summary(self) -> Summary:
        headline = f"Run {self.run} of classify: {len(self.classes)} classes of {len(self.polysemy)} prepositions."
        return Summary(f"{headline} {self.verdict}", {"classes": self.classes, "polysemy": self.polysemy})


@limit_blas_threads()
def classify_corpus(
    store: Store,
    selection: Selection,
    *,
    prepositions: str | Iterable[str] | None,
    gold: str | Sequence[str] | None,
    seed: int,
    use_encoder: bool,
    model: str | os.PathLike[str] | None,
    scheduler: str | None,
    read_all: bool,
) -> ClassificationResult:
    """Induce, store and score the classes of `selection`. `Database.classify` documents the parameters.

    Without the encoder, all occurrences are classified regardless of `read_all`.
    """
    if not 0 <= seed < 2**63:
        raise PrepdbError(f"The seed must be an integer from 0 to 2^63 - 1, not {seed}.")
    embedder = create_embedder(store, model, scheduler) if use_encoder or model else None
    is_named = prepositions is not None
    with store.begin_read() as connection:
        connection.reduce_memory_limit()
        validate_single_language(connection, selection)
        check_circular_dependency(connection, selection, "get_current_classify_run", "occurrence_classes")
        gold_standards, gold_notes = select_gold_standards(
            read_gold_standards(connection, selection), ensure_list(gold), selection
        )
        corpus_frequencies = get_preposition_frequencies(connection, selection, units=True)
        frequencies = _select_prepositions(corpus_frequencies, prepositions)
        _validate_preposition_count(len(frequencies), selection, is_named)
        context = create_sense_context(connection, RunKind.CLASSIFY, selection)
        samples = draw_samples(connection, selection.names, frequencies, seed)
        vectorizer = fit_cooccurrence_vectorizer(connection, samples, _SETTINGS)
        sample = samples.for_clustering
        del samples
        if embedder:
            sample = draw_encoder_sample(connection, selection, corpus_frequencies, list(frequencies))
    # Occurrences with weight 0 were read only for their labels, and must not influence the clusters.
    preposition_indices = np.where(sample["weight"].to_numpy() > 0, vectorizer.find_preposition_indices(sample), -1)
    _validate_preposition_count(len(np.unique(preposition_indices[preposition_indices >= 0])), selection, is_named)

    points, context_vectorizer = _vectorize_sample(sample, vectorizer, embedder)
    induction = induce_senses(points, preposition_indices, list(frequencies.values()), seed, _SETTINGS)
    classifier = Classifier(induction, vectorizer, context_vectorizer)
    settings = RunSettings(
        method="consensus",
        method_version=_METHOD_VERSION,
        k=induction.memberships.shape[1],
        seed=seed,
        prepositions=tuple(frequencies),
        parameters=encode_parameters(
            named=is_named,
            model=embedder.encoder.name if embedder else None,
            sample=compute_frame_hash(sample.select(TOKEN_KEY)) if embedder and not read_all else None,
        ),
    )

    job_key = None
    if embedder and read_all:
        job_key = embedder.predict_remaining(
            classifier.predict_from_vectors, context=context, settings=settings, frequencies=frequencies, sample=sample
        )
        sample = sample.with_columns(weight=1)
    classified_sample = classifier.predict_from_points(sample, points)
    preposition_table = _build_preposition_table(frequencies, induction)
    create_run = partial(_create_run, settings, objective=1 - float(induction.class_stability.mean()))

    phrase_counter = FixedPhraseCounter(vectorizer.fixed_phrases, selection.names)
    with OccurrenceSpool(partial(classifier.predict_from_counts, selection, phrase_counter)) as spool:
        if not embedder:
            with store.begin_read() as connection:
                connection.reduce_memory_limit()
                if find_run(connection, context, settings) is None:
                    spool.write_predictions(connection)
        tables = SenseTables(
            prepositions=preposition_table,
            classes=pl.DataFrame({"stability": induction.class_stability}).with_row_index("class", 1),
            sample=classified_sample,
            spool=None if embedder else spool,
            job_key=job_key,
            sense_stability=induction.sense_stability,
            describe_fixed_phrases=phrase_counter.describe_phrases,
        )
        refits = [create_run(refit) for refit in induction.refits]
        with store.begin_write() as connection:
            connection.reduce_memory_limit()
            run_number, headlines = record_run(
                connection, context, create_run(induction), tables, gold_standards=gold_standards, refits=refits
            )
            notes = [*_describe_weaknesses(selection, preposition_table, induction), *gold_notes]
            if unmatched_names := inherit_class_names(connection, run_number):
                notes.append(f"No class of this run matches the classes that you named {', '.join(unmatched_names)}.")
            return ClassificationResult(
                run=run_number,
                **read_result_tables(connection, run_number, "classes", "senses", "polysemy", "fixed_phrases"),
                headlines=headlines,
                label_scores=read_label_scores(connection, run_number),
                notes=[*notes, *describe_caveats(gold_standards, list(frequencies))],
                verdict=describe_class_reliability(connection, run_number),
                _store=store,
            )


def _select_prepositions(corpus_frequencies: dict[str, int], names: str | Iterable[str] | None) -> dict[str, int]:
    """Return the frequencies of `names`, or of the frequent prepositions if it is None, in descending order."""
    if names is None:
        min_frequency = _MIN_RELATIVE_FREQUENCY * sum(corpus_frequencies.values())
        candidates = select_frequent_prepositions(corpus_frequencies)
        selected = {name for name in candidates if corpus_frequencies[name] >= min_frequency}
    else:
        selected = set(resolve_prepositions(names, corpus_frequencies))
    if len(selected) > _MAX_PREPOSITIONS:
        raise PrepdbError(f"classify takes up to {_MAX_PREPOSITIONS} prepositions, not {len(selected)}. Name fewer.")
    return {name: frequency for name, frequency in corpus_frequencies.items() if name in selected}


def _validate_preposition_count(preposition_count: int, selection: Selection, is_named: bool) -> None:
    if preposition_count < 2:
        remedy = "Name more prepositions" if is_named else "Add more text"
        raise InsufficientDataError(
            f"{selection} has too little data to classify: at least two prepositions must each occur several times "
            f"outside fixed phrases. {remedy}."
        )


def _vectorize_sample(
    sample: pl.DataFrame, vectorizer: CooccurrenceVectorizer, embedder: Embedder | None
) -> tuple[Points, ContextVectorizer | None]:
    """Return the points of `sample`, and the context vectorizer that built them if `embedder` is not None."""
    if embedder is None:
        return vectorizer.build_points(sample), None
    vectors = get_preposition_vectors(embedder.embed_occurrences(sample))
    context_vectorizer = fit_context_vectorizer(vectorizer, vectors[sample["weight"].to_numpy() > 0])
    return context_vectorizer.build_points(sample, vectors), context_vectorizer


def _create_run(settings: RunSettings, model: SenseModel, *, objective: float) -> SenseRun:
    return SenseRun(
        settings=settings,
        memberships=model.memberships,
        polysemy=model.polysemy,
        min_share=_SETTINGS.min_share,
        objective=objective,
    )


def _build_preposition_table(frequencies: dict[str, int], induction: InductionResult) -> pl.DataFrame:
    """Return each preposition's frequency and agreement. With only one sense, agreement is trivial and is null."""
    agreement = np.where((induction.memberships > 0).sum(axis=1) > 1, induction.agreement, np.nan)
    columns = {"preposition": list(frequencies), "frequency": list(frequencies.values()), "agreement": agreement}
    return pl.DataFrame(columns).fill_nan(None)


def _describe_weaknesses(
    selection: Selection, preposition_table: pl.DataFrame, induction: InductionResult
) -> list[str]:
    """Return notes about a corpus that is too small, and about unstable or rare prepositions."""
    notes = []
    if is_corpus_too_small(preposition_table):
        notes.append(f"{selection} is too small for senses that can be trusted. Add text, or use prepdb tag.")
    if unstable_prepositions := preposition_table.filter(pl.col("agreement") < MIN_STABILITY)["preposition"].to_list():
        notes.append(
            f"Independent fits find other senses, so do not trust those of: {', '.join(unstable_prepositions)}."
        )
    if rare_prepositions := preposition_table.filter(induction.is_too_rare)["preposition"].to_list():
        notes.append(f"Too rare to be divided into senses: {', '.join(rare_prepositions)}.")
    return [DetailNote(note) for note in notes]
