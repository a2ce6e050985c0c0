"""Measures what retraining on a few labels does to the accuracy of `tag` on other labels, and prints a Markdown table.

Usage: python benchmarks/retraining.py

It uses only development labels: en-ewt's `TrainSense` and the model-labelled occurrences of de-open. Each trial
retrains on a random subset, and is scored on the remaining labels of the same prepositions in other sentences.
"""

from itertools import cycle

import numpy as np
from harness import create_argument_parser, print_markdown_table
from senses import prepare_english_store, prepare_german_store

from prepdb.senses import bundled
from prepdb.senses.encoder.embedder import create_embedder
from prepdb.senses.tagging.retraining import retrain_tagger
from prepdb.senses.tagging.training import prepare_bundled_tagger, read_user_labels

# Each design has a label count, the prepositions that take turns as the only labelled one, and a trial count.
ENGLISH_DESIGNS = [(60, [], 20), (60, ["for", "with", "of"], 21), (200, [], 12), (600, [], 5), (1000, [], 3)]
GERMAN_DESIGNS = [(60, [], 20), (60, ["in", "mit", "von"], 21), (200, [], 12), (600, [], 5)]
HEADER = ["Labels", "Trials", "Retrained tagger used", "Mean gain", "Least gain"]


class LabelledVectors:
    """The vectors of a label set, and the bundled tagger."""

    def __init__(self, db, label_set):
        embedder = create_embedder(db.store, None, None)
        with db.store.begin_read() as connection:
            occurrences = read_user_labels(connection, label_set).occurrences
        self.tagger = prepare_bundled_tagger(embedder, bundled.load_examples())
        self.vectors = embedder.embed_occurrences(occurrences)
        self.prepositions, self.labels = (occurrences[name].to_numpy().astype(str) for name in ("preposition", "label"))
        self.sentences = (occurrences["file"] + occurrences["sentence"].cast(str)).to_numpy().astype(str)
        self.was_correct = self.find_correct_rows(self.tagger, slice(None))

    def find_correct_rows(self, tagger, rows):
        probabilities = tagger.predict_probabilities(self.vectors[rows], self.prepositions[rows])
        return np.array(tagger.senses)[probabilities.argmax(axis=1)] == self.labels[rows]

    def run_trial(self, label_count, preposition, seed):
        """Return whether the retrained tagger is used, and the gain in accuracy on the remaining labels."""
        candidates = np.flatnonzero((self.prepositions == preposition) | (preposition is None))
        training, test = np.split(np.random.default_rng(seed).permutation(candidates), [label_count])
        test = test[np.isin(self.prepositions[test], self.prepositions[training])]
        test = test[~np.isin(self.sentences[test], self.sentences[training])]
        inputs = (self.vectors[training], self.prepositions[training], self.labels[training])
        tagger, _, summary = retrain_tagger(self.tagger, *inputs, groups=self.sentences[training])
        if not summary.label_weight:
            return False, 0.0
        return True, self.find_correct_rows(tagger, test).mean() - self.was_correct[test].mean()


def evaluate_designs(name, labelled, designs):
    """Yield a table row for each design. Gains are in percentage points."""
    for label_count, prepositions, trial_count in designs:
        trials = zip(cycle(prepositions or [None]), range(trial_count))
        is_used, gains = np.array([labelled.run_trial(label_count, *trial) for trial in trials]).T
        scope = " of one preposition" if prepositions else ""
        cells = [f"{is_used.mean():.0%}", f"{100 * gains.mean():+.1f}", f"{100 * gains.min():+.1f}"]
        yield [f"{name}, {label_count:,}{scope}", str(trial_count), *cells]


def main():
    create_argument_parser(__doc__).parse_args()
    rows = [
        *evaluate_designs("English", LabelledVectors(prepare_english_store(), "TrainSense"), ENGLISH_DESIGNS),
        *evaluate_designs("German", LabelledVectors(prepare_german_store(), "development"), GERMAN_DESIGNS),
    ]
    print_markdown_table(HEADER, rows)


if __name__ == "__main__":
    main()
