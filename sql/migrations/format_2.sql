-- From format 2 to the current format: the stored_* tables move to the schema internal, which DuckDB can only do by copying.

-- name: prepare
-- No table that remains in the schema main changes.
SELECT true;

-- name: copy_rows
-- The last statement returns the notices, of which there are none.
INSERT INTO internal.segments
SELECT stretch, part, corpus, file, first, sentences
FROM stored_stretches;
DROP TABLE stored_stretches;

INSERT INTO internal.sentence_ranges
SELECT
    stretch, first, last, sentences, tokens, document, inherited, own_keys,
    [(internal.identify_preposition(entry.preposition), entry.counted) FOR entry IN uses IF entry.counted > 0],
    [(internal.identify_preposition(entry.preposition), entry.named) FOR entry IN uses IF entry.named > 0]
FROM stored_passages;
DROP TABLE stored_passages;

INSERT INTO internal.occurrence_index
SELECT word, relation, name, counted, stretch, count
FROM stored_hits;
DROP TABLE stored_hits;

INSERT INTO internal.subcorpus_ranges
SELECT subcorpus, corpus, file, stretch, passage, first, last, sentences, tokens
FROM stored_members;
DROP TABLE stored_members;

INSERT INTO internal.subcorpus_bitmaps
SELECT subcorpus, corpus, file, bits
FROM stored_bits;
DROP TABLE stored_bits;

INSERT INTO internal.unit_count_deltas
SELECT corpus, relation, preposition, feature, is_unit, change
FROM stored_units;
DROP TABLE stored_units;

INSERT INTO internal.run_records
SELECT
    run, study, corpora, features, weighting, top, method, k, grid, seed, objective, converged, parameters, prepositions,
    content, version, method_version, asked_by_cluster, recency,
    -- A study file of format 1 could have the name tag.
    CASE WHEN study = 'classify' THEN 'classify' WHEN study = 'tag' AND features = 'uses' THEN 'tag' ELSE 'clustering' END
FROM stored_runs;
DROP TABLE stored_runs;

INSERT INTO internal.baseline_scores
SELECT run, softening, threshold, gold, baseline, measure, value, p_value
FROM stored_baselines;
DROP TABLE stored_baselines;

INSERT INTO internal.best_scores
SELECT
    study, sweep, run, softening, threshold, gold, measure, value, candidates, cross_validated, repeats, seeds_low,
    seeds_high, samples_low, samples_high
FROM stored_headlines;
DROP TABLE stored_headlines;

INSERT INTO internal.run_classes
SELECT run, class, name, sense_group, stability
FROM stored_classes;
DROP TABLE stored_classes;

INSERT INTO internal.run_senses
SELECT run, preposition, class, share, stability
FROM stored_senses;
DROP TABLE stored_senses;

INSERT INTO internal.run_prepositions
SELECT run, preposition, frequency, agreement
FROM stored_prepositions;
DROP TABLE stored_prepositions;

INSERT INTO internal.run_words
SELECT run, class, preposition, role, rank, word
FROM stored_words;
DROP TABLE stored_words;

INSERT INTO internal.run_fixed_phrases
SELECT run, preposition, object, phrase, occurrences
FROM stored_phrases;
DROP TABLE stored_phrases;

INSERT INTO internal.run_occurrences
SELECT run, corpus, file, sentence, position, preposition, object, governor, class, confidence, weight, trained
FROM stored_occurrences;
DROP TABLE stored_occurrences;

INSERT INTO internal.occurrence_vectors
SELECT model, source, sentence, position, extent, vector
FROM stored_vectors;
DROP TABLE stored_vectors;

INSERT INTO internal.encoding_checkpoints
SELECT job, source, corpus, file, sentence, position, preposition, object, governor, class, confidence
FROM stored_progress;
DROP TABLE stored_progress;

INSERT INTO internal.label_records
SELECT
    label_set, corpus, file, sentence, position, label, turn, content_hash, digest, span, piece, sent_id, copy, copies,
    in_other_files
FROM stored_labels;
DROP TABLE stored_labels;

-- A run of tag is stale if a label that it was trained on has been corrected since.
INSERT INTO internal.runs_with_changed_labels
SELECT DISTINCT run
FROM internal.run_occurrences
JOIN internal.run_classes USING (run, class)
JOIN internal.run_records USING (run)
JOIN labels USING (corpus, file, sentence, position)
WHERE trained AND label_set = internal.get_trained_label_set(parameters) AND label <> run_classes.name;

SELECT NULL WHERE false;
