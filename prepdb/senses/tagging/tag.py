"""Implement `tag`: assign named senses to occurrences, learning from the bundled examples or the user's labels."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.special import entr

from prepdb.clustering.geometry import compute_row_shares
from prepdb.common.display import Displayable, Summary
from prepdb.common.errors import InsufficientDataError, PrepdbError
from prepdb.common.keys import TOKEN_KEY
from prepdb.corpus import Selection, ensure_list
from prepdb.corpus.prepositions import get_preposition_frequencies, resolve_prepositions
from prepdb.corpus.selection import validate_single_language
from prepdb.corpus.subcorpora import check_circular_dependency
from prepdb.figures.collection import Plottable
from prepdb.runs.gold_standards import GoldStandard, describe_caveats, read_gold_standards, select_gold_standards
from prepdb.runs.kinds import RunKind
from prepdb.runs.models import RunSettings, SenseRun, encode_parameters
from prepdb.runs.reliability import DetailNote
from prepdb.runs.repository import create_sense_context
from prepdb.runs.tag_reliability import describe_tag_reliability
from prepdb.senses import bundled
from prepdb.senses.encoder.checkpoints import count_predictions
from prepdb.senses.encoder.embedder import create_embedder
from prepdb.senses.encoder.inference import Vectors
from prepdb.senses.encoder.repository import CONTENT_KEY
from prepdb.senses.encoder.reuse import find_earlier_predictions
from prepdb.senses.labels.scoring import read_label_scores
from prepdb.senses.recording import SenseTables, compute_frame_hash, read_result_tables, record_run
from prepdb.senses.sampling import SampleDesign, draw_encoder_sample, draw_stratified_sample
from prepdb.senses.tagging.retraining import RetrainingSummary
from prepdb.senses.tagging.tagger import Tagger
from prepdb.senses.tagging.training import (
    METHOD_VERSION,
    UserLabels,
    prepare_bundled_tagger,
    read_user_labels,
    select_bundled_examples,
    store_out_of_fold_tags,
    train_on_user_labels,
    update_run_staleness,
)
from prepdb.storage import Connection, Store

if TYPE_CHECKING:
    from prepdb.figures.figure import Figure

# For scoring, a preposition has the senses with at least this share, as in a gold standard made from token counts.
_MIN_SHARE = 0.05


@dataclass(frozen=True, repr=False)
class TaggingResult(Displayable, Plottable):
    """The result of `tag`.

    Attributes:
        run: The number of the run.
        shares: The columns of `sense_shares`, pooled over the run's corpora.
        polysemy: The frequency, number of senses and polysemy of each preposition.
        label_scores: The scores on the label sets of the corpus, with their baselines.
        headlines: The supervised scores on gold standards.
        notes: Remarks on the training data and the scores.
        verdict: The accuracy that was measured for the run's language and on the corpus's labels.
        retraining: With `labels`, the `label_count`, `accuracy_before`, `accuracy_after` and `label_weight`, which is
            0 if the earlier tagger was kept. Otherwise None.
    """

    run: int
    shares: pl.DataFrame
    polysemy: pl.DataFrame
    label_scores: pl.DataFrame
    headlines: pl.DataFrame
    notes: list[str]
    verdict: str
    retraining: RetrainingSummary | None = None

    @property
    def example_arguments(self) -> list[str]:
        """Arguments for `prepdb examples` that show the main sense of the most frequent preposition."""
        return [self.shares["preposition"][0], "--sense", self.shares["sense"][0]]

    def _build_figures(self) -> list[Figure]:
        from prepdb.figures.senses import build_sense_figure

        return [build_sense_figure(self.shares)]

    def _build_summary(self) -> Summary:
        sentences = [f"Run {self.run} of tag.", self.verdict]
        if self.retraining:
            sentences.append(self.retraining.describe_outcome())
        return Summary(" ".join(sentences), {"shares": self.shares, "label_scores": self.label_scores})


def tag_corpus(
    store: Store,
    selection: Selection,
    *,
    prepositions: str | Iterable[str] | None,
    labels: str | None,
    gold: str | Sequence[str] | None,
    model: str | os.PathLike[str] | None,
    scheduler: str | None,
    read_all: bool,
    design: SampleDesign,
) -> TaggingResult:
    """Tag the occurrences of `selection`, and store and score the run. `Database.tag` documents the parameters."""
    if read_all and design.size is not None:
        raise PrepdbError(
            f"--all tags every occurrence, so it cannot be combined with --sample {design.size}. Omit one."
        )
    read_all = read_all or (prepositions is not None and design.size is None)
    names = prepositions if prepositions is None or isinstance(prepositions, str) else list(prepositions)
    embedder = create_embedder(store, model, scheduler)
    with store.begin_read() as connection:
        validate_single_language(connection, selection)
        check_circular_dependency(connection, selection, "current_tag_runs", "occurrence_senses")
        user_labels = None if labels is None else read_user_labels(connection, labels)
        corpus_frequencies = get_preposition_frequencies(connection, selection, units=True)
        select_prepositions = partial(_select_prepositions, names=names, user_labels=user_labels, selection=selection)
        frequencies = select_prepositions(corpus_frequencies)
        if design.size is None:
            sample = draw_encoder_sample(connection, selection, corpus_frequencies, list(frequencies))
        else:
            sample = draw_stratified_sample(connection, selection, list(frequencies), design)
        context = create_sense_context(connection, RunKind.TAG, selection)
        gold_standards = _select_gold_standards(connection, selection, gold, len(frequencies) / len(corpus_frequencies))
    examples, notes = select_bundled_examples(user_labels)
    tagger = None if examples.is_empty() else prepare_bundled_tagger(embedder, examples)
    retraining = None
    if user_labels is not None:
        retraining = train_on_user_labels(embedder, tagger, user_labels)
        tagger = retraining.tagger
    assert tagger is not None
    settings = RunSettings(
        method="kernel-ridge",
        method_version=METHOD_VERSION,
        k=len(tagger.senses),
        seed=0,
        prepositions=tuple(frequencies),
        parameters=encode_parameters(
            model=embedder.encoder.name,
            examples=compute_frame_hash(examples),
            labels=_describe_user_labels(user_labels),
            sample=None if read_all else compute_frame_hash(sample.select(*TOKEN_KEY, "weight")),
            sample_size=design.size and int(design.size),
            sample_by=design.by,
            sample_bin=design.bin_width and float(design.bin_width),
        ),
    )

    earlier_predictions = None
    if read_all:
        with store.begin_read() as connection:
            earlier_predictions = find_earlier_predictions(connection, context, settings, select_prepositions)
            if earlier_predictions:
                sample = earlier_predictions.reduce_sample(connection, sample, embedder.encoder.name)
    predictor = partial(_predict_senses, tagger)
    tagged_sample = _apply_user_labels(
        predictor(sample, embedder.embed_occurrences(sample)), user_labels, tagger.senses
    )
    job_key = None
    if read_all:
        tagged_sample = tagged_sample.with_columns(weight=1)
        job_key = embedder.predict_remaining(
            predictor,
            context=context,
            settings=settings,
            frequencies=frequencies,
            sample=sample,
            earlier_predictions=earlier_predictions,
        )
    tables = SenseTables(
        prepositions=pl.DataFrame({"preposition": list(frequencies), "frequency": list(frequencies.values())}),
        classes=_build_class_table(tagger.senses, uses_bundled_inventory=not examples.is_empty()),
        sample=tagged_sample,
        job_key=job_key,
    )
    if gold_standards:
        notes += describe_caveats(gold_standards, list(frequencies))
        notes.append(DetailNote("These scores are not unsupervised: tag learns from labelled examples."))

    with store.begin_write() as connection:
        counts = tagged_sample.group_by("preposition", "class").agg(count=pl.col("weight").sum())
        if job_key:
            counts = pl.concat([counts, count_predictions(connection, job_key)], how="vertical_relaxed")
        run = _create_run(settings, counts)
        run_number, headlines = record_run(connection, context, run, tables, gold_standards=gold_standards)
        if earlier_predictions:
            earlier_predictions.delete_jobs(connection)
        if user_labels is not None and retraining is not None:
            update_run_staleness(connection, run_number, user_labels)
            store_out_of_fold_tags(connection, run_number, user_labels, retraining, tagged_sample)
        return TaggingResult(
            run=run_number,
            **read_result_tables(connection, run_number, "shares", "polysemy"),
            label_scores=read_label_scores(connection, run_number),
            headlines=headlines,
            notes=notes,
            verdict=describe_tag_reliability(connection, run_number),
            retraining=retraining.summary if retraining else None,
        )


def _select_prepositions(
    corpus_frequencies: dict[str, int],
    *,
    names: str | Iterable[str] | None,
    user_labels: UserLabels | None,
    selection: Selection,
) -> dict[str, int]:
    """Return the frequencies of `names` in descending order.

    If `names` is None, select the prepositions that occur in `user_labels`, or all if that is None too.
    """
    trainable = set(corpus_frequencies if user_labels is None else user_labels.occurrences["preposition"])
    requested = trainable if names is None else set(resolve_prepositions(names, corpus_frequencies))
    if unlabelled := sorted(requested - trainable):
        raise PrepdbError(
            f"The label set has no example of {', '.join(unlabelled)}. Add labels for them, or omit --labels."
        )
    frequencies = {name: frequency for name, frequency in corpus_frequencies.items() if name in requested}
    if not frequencies:
        restriction = "" if user_labels is None else " that the labels cover"
        raise InsufficientDataError(f"{selection} has no preposition to tag{restriction}.")
    return frequencies


def _select_gold_standards(
    connection: Connection, selection: Selection, names: str | Sequence[str] | None, tagged_fraction: float
) -> list[GoldStandard]:
    """Return the gold standards to score on. `tagged_fraction` is the fraction of prepositions that are tagged."""
    # A gold standard counts each untagged preposition as an error, so a run on few prepositions is scored on request.
    if names is None and tagged_fraction < 0.5:
        return []
    gold_standards, _ = select_gold_standards(read_gold_standards(connection, selection), ensure_list(names), selection)
    return gold_standards


def _describe_user_labels(user_labels: UserLabels | None) -> list[str | None] | None:
    """Return the name and content hash of the label set, for the parameters of the run."""
    if user_labels is None:
        return None
    return [user_labels.name, compute_frame_hash(user_labels.occurrences.select("source", *TOKEN_KEY, "label"))]


def _predict_senses(tagger: Tagger, occurrences: pl.DataFrame, vectors: Vectors) -> pl.DataFrame:
    """Return `occurrences` with the most probable sense as `class`, from 1, and its probability as `confidence`."""
    probabilities = tagger.predict_probabilities(vectors, occurrences["preposition"].to_list())
    return occurrences.with_columns(
        pl.Series("class", probabilities.argmax(axis=1) + 1), pl.Series("confidence", probabilities.max(axis=1))
    )


def _apply_user_labels(predictions: pl.DataFrame, user_labels: UserLabels | None, senses: list[str]) -> pl.DataFrame:
    """Replace the predictions for labelled occurrences by their labels, and mark them in the column `trained`.

    A label also applies to the same token in any other copy of its file.
    """
    if user_labels is None:
        return predictions.with_columns(trained=False)
    label_class = pl.col("label").replace_strict(senses, range(1, len(senses) + 1))
    label_classes = user_labels.occurrences.select(*CONTENT_KEY, label_class=label_class).unique(CONTENT_KEY)
    is_labelled = pl.col("label_class").is_not_null()
    return predictions.join(label_classes, on=CONTENT_KEY, how="left", maintain_order="left").with_columns(
        pl.coalesce("label_class", "class").alias("class"),
        confidence=pl.when(is_labelled).then(1).otherwise("confidence"),
        trained=is_labelled,
    )


def _build_class_table(senses: list[str], *, uses_bundled_inventory: bool) -> pl.DataFrame:
    classes = pl.DataFrame({"name": senses}).with_row_index("class", 1)
    if not uses_bundled_inventory:
        return classes
    sense_groups = bundled.load_inventory().select(name="sense", sense_group="group")
    return classes.join(sense_groups, on="name", maintain_order="left")


def _create_run(settings: RunSettings, counts: pl.DataFrame) -> SenseRun:
    """Return the run whose memberships are the shares in `counts`, which has the columns preposition, class and count.

    Polysemy is the perplexity of a preposition's shares, which is n for n equally frequent senses.
    """
    count_matrix = np.zeros((len(settings.prepositions), settings.k))
    preposition_indices = counts["preposition"].cast(pl.Enum(settings.prepositions)).to_physical().to_numpy()
    np.add.at(count_matrix, (preposition_indices, counts["class"].to_numpy() - 1), counts["count"].to_numpy())
    memberships = compute_row_shares(count_matrix)
    perplexity = np.exp(entr(memberships).sum(axis=1))
    return SenseRun(settings=settings, memberships=memberships, polysemy=perplexity, min_share=_MIN_SHARE)
