-- Drawing random samples to label, and reading them back for the correction of sense shares.

-- name: ungrouped_occurrences
SELECT corpus, file, sentence, position, NULL AS group_value FROM labels WHERE false;

-- name: create_frame
-- Create the sampling frame. The placeholder `groups` is a query for the token keys with their group_value.
-- Each stratum gives the $size occurrences with the lowest draws. They come from a pool of tagged occurrences if that is
-- large enough, so that they have tags without a further run. The pool has the occurrences that precede the first untagged
-- one in the random order in which tag samples, so it is a simple random sample of the stratum itself.
CREATE OR REPLACE TEMPORARY TABLE sampling_frame AS
WITH
    candidates AS (
        SELECT corpus, file, sentence, position, preposition FROM rows_in('preposition_uses', $corpora)
        WHERE $prepositions::VARCHAR[] IS NULL OR preposition IN $prepositions::VARCHAR[]
    ),
    candidate_sentences AS (SELECT corpus, file, digest FROM internal.read_sentence_rows('sentences', 'candidates')),
    group_values AS (
        SELECT corpus, file, sentence, position, min(group_value::VARCHAR) AS group_value FROM ({groups}) GROUP BY ALL
    ),
    returned_rows AS (FROM internal.sample_frames SEMI JOIN internal.returned_sample_rows USING (sample, sheet_row)),
    labelled_keys AS (
        SELECT DISTINCT corpus, file, sentence, position, true AS is_labelled
        FROM internal.locate_sample_rows('returned_rows') SEMI JOIN labels USING (corpus, file, sentence, position)
        WHERE $seed::BIGINT IS NULL
    ),
    tagged_keys AS (SELECT corpus, file, sentence, position, true AS is_tagged FROM occurrence_senses WHERE weight > 0),
    stratified AS (
        SELECT
            corpus, file, sentence, position, preposition, is_tagged, is_labelled IS NULL AS is_eligible,
            CASE WHEN $by::VARCHAR IS NOT NULL THEN coalesce(group_value, '(none)') END AS group_name,
            dense_rank() OVER (
                ORDER BY CASE WHEN $prepositions::VARCHAR[] IS NOT NULL THEN preposition END, group_name
            ) AS stratum,
            random_draw(file, sentence, position, seed := 'encoder') AS tag_draw
        FROM candidates
        LEFT JOIN group_values USING (corpus, file, sentence, position)
        LEFT JOIN labelled_keys USING (corpus, file, sentence, position)
        LEFT JOIN tagged_keys USING (corpus, file, sentence, position)
    ),
    pool_limits AS (
        SELECT stratum, coalesce(min(tag_draw) FILTER (is_eligible AND is_tagged IS NULL), 2) AS pool_limit
        FROM stratified GROUP BY stratum
    ),
    stratum_sizes AS (
        SELECT
            stratum, count(*) FILTER (is_eligible) AS eligible_count,
            CASE WHEN count(*) FILTER (is_eligible AND tag_draw < pool_limit) >= $size THEN min(pool_limit) ELSE 2 END AS pool_limit
        FROM stratified JOIN pool_limits USING (stratum) GROUP BY stratum
    ),
    drawn AS (
        SELECT corpus, file, sentence, position, least($size / eligible_count, 1) AS inclusion_probability
        FROM stratified JOIN stratum_sizes USING (stratum)
        WHERE is_eligible AND tag_draw < pool_limit
        QUALIFY row_number() OVER (
            PARTITION BY stratum ORDER BY random_draw(corpus || file, sentence, position, seed := $draw_key), corpus, file
        ) <= $size
    ),
    shuffled AS (
        SELECT *, row_number() OVER (
            ORDER BY random_draw(corpus || file, sentence, position, seed := 'order' || $draw_key), corpus, file
        ) AS sheet_row
        FROM drawn
    )
SELECT
    stratum, corpus, file, sentence, position, content_hash, digest, copy_number, sheet_row, inclusion_probability,
    CASE WHEN sheet_row IS NOT NULL THEN preposition END AS preposition,
    CASE WHEN sheet_row IS NOT NULL THEN group_name END AS group_name
FROM stratified
LEFT JOIN shuffled USING (corpus, file, sentence, position)
JOIN internal.number_sentence_copies('candidate_sentences') USING (corpus, file, sentence)
JOIN (SELECT corpus, file, content_hash FROM files) USING (corpus, file);

-- name: describe_frame
SELECT
    count(*) AS frame_size,
    count(sheet_row) AS sample_size,
    md5(concat_ws(
        ' ', count(*), sum(digest::HUGEINT * (stratum + position)),
        string_agg(concat_ws(' ', corpus, file, digest, copy_number, position), ' ' ORDER BY sheet_row) FILTER (sheet_row > 0)
    )) AS fingerprint
FROM sampling_frame;

-- name: find_sample
SELECT sample FROM internal.sample_designs WHERE fingerprint = $fingerprint;

-- name: insert_design
INSERT INTO internal.sample_designs
SELECT coalesce(max(sample), 0) + 1, $fingerprint, $corpora, $prepositions, $by, $seed FROM internal.sample_designs
RETURNING sample;

-- name: insert_frame
INSERT INTO internal.sample_frames BY NAME
SELECT $sample AS sample, * EXCLUDE (sentence) FROM sampling_frame ORDER BY stratum, corpus, file, sentence, position;

-- name: read_drawn_rows
SELECT corpus, file, sentence, position, inclusion_probability FROM sampling_frame WHERE sheet_row IS NOT NULL ORDER BY sheet_row;

-- name: drop_frame
DROP TABLE sampling_frame;

-- name: insert_returned_rows
-- `sheet_rows` has the cell `sample`, the position and the fields of the anchor key of each labelled row of a sheet.
INSERT INTO internal.returned_sample_rows
SELECT $name, sample, sheet_row
FROM internal.sample_frames SEMI JOIN sheet_rows USING (sample, digest, copy_number, position)
WHERE sheet_row IS NOT NULL
EXCEPT FROM internal.returned_sample_rows;

-- name: summarize_returned_rows
SELECT
    count(DISTINCT (corpus, file, digest, copy_number, position)),
    CASE WHEN bool_and(prepositions IS NOT NULL) THEN list(DISTINCT preposition ORDER BY preposition) ELSE [] END
FROM internal.returned_sample_rows
JOIN internal.sample_frames USING (sample, sheet_row)
JOIN internal.sample_designs USING (sample)
WHERE label_set = $name;

-- name: list_abandoned_samples
-- List the samples that have no label, and none of whose files is in the store.
SELECT sample FROM internal.sample_designs
EXCEPT SELECT sample FROM internal.returned_sample_rows
EXCEPT SELECT sample FROM internal.sample_frames SEMI JOIN files USING (corpus, file)
EXCEPT SELECT sample FROM internal.sample_frames SEMI JOIN files USING (content_hash);

-- name: read_labelled_draws
-- Return the drawn occurrences of all samples, with their label in the set $name if they have one.
WITH drawn_rows AS (FROM internal.sample_frames WHERE sheet_row IS NOT NULL)
SELECT
    sample, stratum, sheet_row, corpus, file, sentence, position, preposition, label,
    (sample, sheet_row) IN (
        SELECT (sample, sheet_row) FROM internal.returned_sample_rows WHERE label_set = $name
    ) AS is_returned
FROM internal.locate_sample_rows('drawn_rows')
LEFT JOIN (FROM labels WHERE label_set = $name) USING (corpus, file, sentence, position)
ORDER BY sample, sheet_row, corpus, file;

-- name: read_memberships
-- Return the strata of the samples $samples that contain each of the token keys in `member_keys`, with their current sizes.
WITH selected_frames AS (FROM internal.sample_frames WHERE sample IN $samples)
FROM (
    SELECT sample, stratum, corpus, file, sentence, position, count(*) OVER (PARTITION BY sample, stratum) AS stratum_size
    FROM internal.locate_sample_rows('selected_frames')
)
SEMI JOIN member_keys USING (corpus, file, sentence, position);
