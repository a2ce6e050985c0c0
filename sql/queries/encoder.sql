-- The encoder's input, its stored vectors, and the checkpoints of jobs over all occurrences.

-- name: contexts
-- `keys` has the columns corpus, file, sentence, position, slot, last_slot, object_position and governor_position.
-- Returns the text around each key, and the character spans of its object and governor in that text, or NULL.
WITH
    key_tokens AS (FROM internal.read_sentence_rows('tokens', 'keys')),
    key_sentences AS (FROM internal.read_sentence_rows('sentences', 'keys'))
SELECT
    before, word, after,
    internal.find_token_start(token_texts, greatest(position - {reach}, 1), object_position) AS object_start,
    object_start + length(rtrim(token_texts[object_position])) AS object_end,
    internal.find_token_start(token_texts, greatest(position - {reach}, 1), governor_position) AS governor_start,
    governor_start + length(rtrim(token_texts[governor_position])) AS governor_end
FROM internal.join_sentence_text('keys', 'key_tokens', 'key_sentences', {reach})
ORDER BY corpus, file, sentence, position;

-- name: vectors
-- Returns one row per row of `keys` (row_index, model, source, sentence, position, extent), with NULL for a missing vector.
SELECT any_value(vector) AS vector
FROM keys LEFT JOIN internal.occurrence_vectors USING (model, source, sentence, position, extent)
GROUP BY row_index ORDER BY row_index;

-- name: saved_keys
-- DuckDB skips the row groups outside the key range of `candidates`, so the cost does not grow with the job's progress.
-- An anti join that returned the pending rows directly would read all of the job's predictions.
SELECT corpus, file, sentence, position FROM internal.encoding_checkpoints
SEMI JOIN candidates USING (corpus, file, sentence, position) WHERE job = $job;

-- name: latest_partition
-- Returns the partition of the job's most recently stored prediction, or no row.
WITH latest AS (
    SELECT corpus, file, sentence FROM internal.encoding_checkpoints WHERE job = $job ORDER BY rowid DESC LIMIT 1
)
SELECT partition_name FROM internal.segments JOIN latest USING (corpus, file)
WHERE sentence >= first ORDER BY first DESC LIMIT 1;

-- name: delete_sampled_predictions
-- Occurrences that were labelled while the job was interrupted have joined `sample`, and would be counted twice.
DELETE FROM internal.encoding_checkpoints
WHERE job = $job AND (corpus, file, sentence, position) IN (SELECT (corpus, file, sentence, position) FROM sample);

-- name: prediction_counts
SELECT preposition, class, count(*) AS count FROM internal.encoding_checkpoints WHERE job = $job GROUP BY ALL;

-- name: copy_predictions_to_run
INSERT INTO internal.run_occurrences BY NAME
SELECT $run AS run, * EXCLUDE (job, source), 1 AS weight, false AS trained
FROM internal.encoding_checkpoints WHERE job = $job;

-- name: delete_job
DELETE FROM internal.encoding_checkpoints WHERE job = $job;

-- name: earlier_job_inputs
-- Returns the token count, content hash and frequencies that $corpora had before each recount, the latest first.
WITH
    inputs AS (
        FROM internal.job_inputs
        WHERE corpus IN $corpora AND list_contains(changed_label_sets, $label_set::VARCHAR) IS NOT true
    ),
    token_counts AS (SELECT recount, sum(tokens)::BIGINT AS tokens FROM inputs GROUP BY recount),
    hashes AS (
        SELECT recount, md5(string_agg(component, ' ' ORDER BY component)) AS content
        FROM (SELECT recount, unnest(hash_components) AS component FROM inputs) GROUP BY recount
    ),
    totals AS (
        SELECT recount, preposition, sum(count)::BIGINT AS total
        FROM (SELECT recount, unnest(counts, recursive := true) FROM inputs) GROUP BY ALL HAVING total > 0
    )
SELECT tokens, content, list((preposition, total) ORDER BY total DESC, preposition)
FROM token_counts JOIN hashes USING (recount) JOIN totals USING (recount)
GROUP BY recount, tokens, content ORDER BY recount DESC;

-- name: existing_jobs
SELECT DISTINCT job FROM internal.encoding_checkpoints WHERE list_contains($jobs::VARCHAR[], job);

-- name: earlier_runs
-- The parameters identify the encoder and the training data.
SELECT run FROM internal.run_records SEMI JOIN internal.run_sources USING (run)
WHERE (method, method_version, k, parameters) = ($method, $method_version, $k, $parameters);

-- name: earlier_predictions
-- Returns the rows of `candidates` that have a valid prediction in $runs or $jobs, with its class and confidence.
WITH predictions AS (
    SELECT corpus, file, sentence, position, preposition, class, confidence
    FROM internal.run_occurrences
    JOIN internal.run_sources USING (run, corpus, file)
    SEMI JOIN candidates USING (corpus, file, source, sentence, position, preposition)
    ANTI JOIN internal.changed_run_occurrences USING (run, corpus, file, sentence, position)
    WHERE list_contains($runs::INTEGER[], run) AND NOT trained
    UNION ALL
    SELECT corpus, file, sentence, position, preposition, class, confidence
    FROM internal.encoding_checkpoints
    SEMI JOIN candidates USING (corpus, file, source, sentence, position, preposition)
    WHERE list_contains($jobs::VARCHAR[], job)
)
FROM candidates
JOIN (SELECT DISTINCT ON (corpus, file, sentence, position) * FROM predictions)
    USING (corpus, file, sentence, position, preposition)
ORDER BY corpus, file, sentence, position;

-- name: delete_outdated
DELETE FROM internal.occurrence_vectors WHERE source NOT IN (SELECT md5(content_hash || columns) FROM files);
DELETE FROM internal.encoding_checkpoints WHERE source NOT IN (SELECT md5(content_hash || columns) FROM files);

-- name: delete_all
DELETE FROM internal.occurrence_vectors;
DELETE FROM internal.encoding_checkpoints;
DELETE FROM internal.job_inputs;
