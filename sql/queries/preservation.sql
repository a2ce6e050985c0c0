-- Comparing the inputs of runs before and after a recount.

-- name: list_current_groups
WITH units AS (SELECT coalesce(list(DISTINCT unit), []) AS unit_names FROM unit_frequencies)
SELECT kind, corpora, features, prepositions, list_has_any(prepositions, unit_names), content, list(run)
FROM runs, units WHERE NOT stale GROUP BY ALL
UNION ALL
SELECT DISTINCT 'clustering', corpora, 'cbow', []::VARCHAR[], false, content, []::INTEGER[] FROM vectors;

-- name: compute_content_hash
SELECT content_hash($corpora, feature_names := $features);

-- name: read_partitions
-- Partitions of an earlier format lack columns, which the empty partition supplies as NULL.
WITH partition_rows AS (FROM read_parquet({paths}, hive_partitioning = false, union_by_name = true))
FROM ({query});

-- name: select_tokens
FROM internal.filter_by_corpus('partition_rows', {corpora});

-- name: select_occurrences
FROM internal.filter_by_corpus('partition_rows', {corpora}) WHERE is_counted(kind);

-- name: select_occurrences_with_units
WITH corpus_rows AS (FROM internal.filter_by_corpus('partition_rows', {corpora}))
FROM internal.merge_units('corpus_rows');

-- name: checksum_frequencies
SELECT sum(hash(preposition)) FROM ({rows}) WHERE preposition IN {prepositions};

-- name: checksum_relation
-- Prepositions that the run did not cluster matter only through the totals of their features.
WITH counted_rows AS NOT MATERIALIZED ({rows})
SELECT sum(hash(CASE WHEN preposition IN {prepositions} THEN preposition END, feature))
FROM internal.extract_features('counted_rows') WHERE relation = {relation};

-- name: checksum_window_centres
SELECT sum(hash(corpus, file, sentence, position, preposition, slot, last_slot)) FROM ({rows});

-- name: checksum_tokens
SELECT sum(hash(corpus, file, sentence, position, lexeme, slot)) FROM ({rows});

-- name: checksum_classify_input
SELECT sum(hash(
    corpus, file, sentence, position, preposition, last_slot - slot, object, object_position, object_class, object_case,
    governor, governor_class, adjectives[1]
))
FROM ({rows});

-- name: checksum_tag_input
-- The encoder reads the text around each occurrence, which a recount does not change. A new object or governor alters
-- few tags, so it does not invalidate a run.
SELECT sum(hash(corpus, file, sentence, position, preposition, last_slot - slot)) FROM ({rows}) WHERE preposition IN {prepositions};

-- name: update_runs
UPDATE internal.run_records SET content = $hash WHERE run IN $runs;

-- name: update_tagged_words
-- A run of tag keeps a copy of each object and governor, but does not depend on them.
UPDATE internal.run_occurrences tagged SET object = recounted.object, governor = recounted.governor
FROM preposition_uses recounted
WHERE tagged.run IN $runs
    AND (tagged.corpus, tagged.file, tagged.sentence, tagged.position) = (recounted.corpus, recounted.file, recounted.sentence, recounted.position)
    AND (tagged.object IS DISTINCT FROM recounted.object OR tagged.governor IS DISTINCT FROM recounted.governor);

-- name: update_vectors
UPDATE vectors SET content = $new_hash WHERE content = $old_hash;

-- name: record_run_sources
-- Runs on a sample are omitted, since the store has all of their vectors.
INSERT INTO internal.run_sources
SELECT run, corpus, file, md5(content_hash || columns)
FROM (
    SELECT DISTINCT run, coalesce(corpus, name) AS corpus
    FROM (
        SELECT run, unnest(corpora) AS name FROM runs ANTI JOIN internal.run_sources USING (run)
        WHERE kind = 'tag' AND NOT stale AND NOT json_exists(parameters, '$.sample')
    )
    LEFT JOIN subcorpora ON subcorpus = name
)
JOIN files USING (corpus);

-- name: record_job_inputs
-- A job may pool any corpora, so the components of content_hash(names, 'uses') are recorded instead of its value.
DELETE FROM internal.job_inputs WHERE NOT EXISTS (FROM internal.encoding_checkpoints);
INSERT INTO internal.job_inputs
WITH
    selections AS (
        SELECT corpus AS name, tokens FROM corpora
        UNION ALL
        SELECT subcorpus, sum(tokens) FROM internal.subcorpus_ranges GROUP BY subcorpus
    ),
    components AS (
        SELECT corpus AS name, content AS component FROM corpora
        UNION ALL
        SELECT corpus, content FROM content_hashes WHERE coalesce(feature_set, 'uses') = 'uses'
        UNION ALL
        SELECT corpus, file || content_hash FROM files
    ),
    counts AS (
        SELECT corpus AS name, preposition, count FROM prepositions
        UNION ALL
        SELECT corpus, preposition, change FROM internal.unit_count_deltas WHERE relation = ''
    )
SELECT
    (SELECT coalesce(max(recount), 0) + 1 FROM internal.job_inputs),
    name,
    tokens,
    (SELECT list(component) FROM components WHERE components.name = selections.name),
    (SELECT list({'preposition': preposition, 'count': count}) FROM counts WHERE counts.name = selections.name),
    []
FROM selections WHERE EXISTS (FROM internal.encoding_checkpoints);

-- name: find_any_prediction
SELECT 1 WHERE EXISTS (FROM internal.run_sources) OR EXISTS (FROM internal.encoding_checkpoints);

-- name: select_encoded_spans
-- With the text of its file, these columns determine the prediction for an occurrence.
SELECT corpus, file, sentence, position, preposition, last_slot - slot AS extent
FROM internal.merge_units('partition_rows');

-- name: list_changed_occurrences
({old_rows}) EXCEPT ({new_rows});

-- name: discard_retrained_runs
-- If a labelled occurrence has changed, the same labels give another tagger, so no prediction remains valid.
DELETE FROM internal.run_sources WHERE run IN (
    SELECT run FROM internal.run_records WHERE internal.get_trained_label_set(parameters) IN (
        SELECT label_set FROM labels SEMI JOIN changed_occurrences USING (corpus, file, sentence, position)
    )
);

-- name: discard_retrained_jobs
UPDATE internal.job_inputs SET changed_label_sets = list_concat(changed_label_sets, (
    SELECT list(DISTINCT label_set) FROM labels SEMI JOIN changed_occurrences USING (corpus, file, sentence, position)
));

-- name: discard_run_rows
INSERT INTO internal.changed_run_occurrences
SELECT run, corpus, file, sentence, position FROM changed_occurrences JOIN internal.run_sources USING (corpus, file);

-- name: discard_checkpoints
DELETE FROM internal.encoding_checkpoints
WHERE (corpus, file, sentence, position) IN (SELECT (corpus, file, sentence, position) FROM changed_occurrences);
