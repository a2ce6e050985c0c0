-- Label sets: storing labels, reattaching them to their words, and scoring runs on them.
-- A label is orphaned if no file has its corpus, file name and content hash.

-- name: list_sets
SELECT DISTINCT label_set FROM internal.label_records ORDER BY label_set;

-- name: read_set
FROM labels WHERE label_set = $name ORDER BY corpus, file, sentence, position;

-- name: overview
-- The result is shown by `info`. Its column `waiting` counts the orphaned labels.
SELECT
    label_set,
    count(content_hash) FILTER (has_file) AS labels,
    count(DISTINCT label) AS senses,
    count(*) FILTER (has_file IS NULL) AS waiting
FROM internal.label_records
LEFT JOIN (SELECT corpus, file, content_hash, true AS has_file FROM files) USING (corpus, file, content_hash)
GROUP BY label_set
ORDER BY label_set;

-- name: count_labelled_occurrences
-- Count the labels of a set that are on counted occurrences.
SELECT count(*) FROM labels JOIN preposition_uses USING (corpus, file, sentence, position) WHERE label_set = $name;

-- name: list_files
SELECT corpus, file, content_hash FROM files;

-- name: extract_column_labels
-- Return the value of a MISC key or extra column for each word that has one. The key's letter case is ignored.
SELECT * FROM (
    SELECT corpus, file, sentence, position, trim(coalesce(
        nullif(regexp_extract(misc, '(?i)(?:^|\|)' || regexp_escape({key}) || '=([^|]*)', 1), ''),
        nullif(regexp_extract(extra, '(?i)(?:^|\t)' || regexp_escape({key}) || '=([^\t]*)', 1), '')
    )) AS label
    FROM (
        WITH all_tokens AS NOT MATERIALIZED (FROM internal.read_partitions('tokens'))
        FROM rows_in('all_tokens', $corpora)
    )
)
WHERE label NOT IN ('', '_', '-');

-- name: list_column_keys
-- List the MISC keys and extra columns in a sample of the cells, for an error message.
SELECT DISTINCT unnest(regexp_extract_all(cell, '(?:^|[|\t])([^=|\t]+)=', 1)) AS key
FROM (SELECT DISTINCT unnest([misc, extra]) AS cell FROM internal.read_partitions('tokens') LIMIT 10000)
ORDER BY key;

-- name: compute_anchors
-- Return the anchor of each word of the store in `label_keys`, which has corpus, file, sentence and position.
WITH label_digests AS (SELECT digest FROM internal.read_sentence_rows('sentences', 'label_keys'))
SELECT *, internal.format_anchor_key(digest, span, word_index, copy_number, copy_count, in_other_files) AS key
FROM internal.token_anchors('label_digests') SEMI JOIN label_keys USING (corpus, file, sentence, position);

-- name: read_contexts
-- Return the concordance cells of the occurrences in `label_keys`. A unit and its first word each have a row.
WITH labelled_occurrences AS (
    FROM internal.read_sentence_rows('occurrences', 'label_keys')
    SEMI JOIN label_keys USING (corpus, file, sentence, position)
)
SELECT corpus, file, sentence, position, before, word, after FROM with_text('labelled_occurrences');

-- name: insert_labels
INSERT INTO internal.label_records BY NAME
SELECT *, (SELECT coalesce(max(revision), 0) + 1 FROM internal.label_records) AS revision FROM new_labels;

-- name: count_orphans
SELECT label_set, count(*) FROM internal.label_records ANTI JOIN files USING (corpus, file, content_hash)
GROUP BY ALL
ORDER BY ALL;

-- name: reattach_orphans
-- A label moves only to the same word of the same sentence, and only if that sentence is unambiguous. It moves to another
-- corpus only if its file has left its corpus, and that other corpus evidently has the same text: a file with identical
-- content, or more than half of the labelled sentences. One shared formula, such as a greeting, is no such evidence.
WITH
    orphaned_labels AS MATERIALIZED (
        SELECT rowid AS label_id, * FROM internal.label_records ANTI JOIN files USING (corpus, file, content_hash)
    ),
    candidates AS MATERIALIZED (FROM internal.token_anchors('orphaned_labels')),
    departed_sentences AS (
        SELECT corpus, file, digest, count(*) OVER (PARTITION BY corpus, file) AS sentence_count
        FROM (SELECT DISTINCT corpus, file, digest FROM orphaned_labels ANTI JOIN files USING (corpus, file))
    ),
    successors AS (
        SELECT
            departed.corpus, departed.file, candidate.corpus AS new_corpus,
            count(DISTINCT digest) / any_value(sentence_count) AS shared_fraction
        FROM departed_sentences departed JOIN candidates candidate USING (digest)
        GROUP BY departed.corpus, departed.file, candidate.corpus
    ),
    new_anchors AS (
        SELECT label_id, candidate.*
        FROM orphaned_labels orphan
        JOIN candidates candidate USING (digest, span, word_index)
        LEFT JOIN successors
            ON (successors.corpus, successors.file, new_corpus) = (orphan.corpus, orphan.file, candidate.corpus)
        WHERE (
                candidate.corpus = orphan.corpus
                OR shared_fraction > 0.5
                OR (shared_fraction IS NOT NULL AND candidate.content_hash = orphan.content_hash)
            )
            AND (
                candidate.file = orphan.file
                OR candidate.content_hash = orphan.content_hash
                OR NOT (candidate.in_other_files OR orphan.in_other_files)
            )
            AND (
                candidate.sent_id = orphan.sent_id
                OR (candidate.copy_number, candidate.copy_count) = (orphan.copy_number, orphan.copy_count)
            )
        QUALIFY row_number() OVER (
            PARTITION BY label_id
            ORDER BY
                candidate.corpus <> orphan.corpus,
                shared_fraction DESC,
                candidate.file <> orphan.file,
                candidate.sent_id IS DISTINCT FROM orphan.sent_id,
                candidate.copy_number <> orphan.copy_number,
                candidate.corpus, candidate.file, candidate.sentence
        ) = 1
    )
UPDATE internal.label_records
SET corpus = new_anchors.corpus,
    file = new_anchors.file,
    sentence = new_anchors.sentence,
    position = new_anchors.position,
    content_hash = new_anchors.content_hash,
    sent_id = new_anchors.sent_id,
    copy_number = new_anchors.copy_number,
    copy_count = new_anchors.copy_count,
    in_other_files = new_anchors.in_other_files
FROM new_anchors
WHERE label_records.rowid = new_anchors.label_id;

-- name: delete_superseded
-- Keep only the latest label of each word in each set. The word of an orphaned label is identified by its anchor alone.
DELETE FROM internal.label_records WHERE rowid IN (
    SELECT label_records.rowid
    FROM internal.label_records
    LEFT JOIN (SELECT corpus, file, content_hash, true AS has_file FROM files) USING (corpus, file, content_hash)
    QUALIFY row_number() OVER (
        PARTITION BY
            label_set, corpus, file,
            CASE WHEN has_file THEN (sentence, position) END,
            CASE WHEN has_file IS NULL THEN
                (digest, span, word_index, copy_number, copy_count, CASE WHEN copy_count > 1 THEN sent_id END)
            END
        ORDER BY revision DESC, label_records.rowid DESC
    ) > 1
);

-- name: delete_withdrawn
-- A withdrawal that has not been attached to its word yet must remain.
DELETE FROM internal.label_records
WHERE label = '-' AND (corpus, file, content_hash) IN (SELECT (corpus, file, content_hash) FROM files)
    AND content_hash IS NOT NULL;

-- name: invalidate_trained_runs
-- `changed_labels` has the token keys of the labels that were replaced or withdrawn.
WITH sentence_occurrences AS (FROM internal.read_sentence_rows('occurrences', 'changed_labels'))
INSERT INTO internal.runs_with_changed_labels
SELECT run FROM internal.run_records ANTI JOIN internal.runs_with_changed_labels USING (run)
WHERE kind = 'tag' AND internal.get_trained_label_set(parameters) = $name AND EXISTS (
    FROM internal.merge_units('sentence_occurrences') SEMI JOIN changed_labels USING (corpus, file, sentence, position)
)
RETURNING run;

-- name: revalidate_run
DELETE FROM internal.runs_with_changed_labels WHERE run = $run;

-- name: find_any_label
SELECT 1 FROM internal.label_records LIMIT 1;

-- name: list_current_runs
SELECT run FROM runs WHERE NOT stale AND run IN (SELECT run FROM internal.run_classes) ORDER BY run;

-- name: list_class_names
SELECT name FROM internal.run_classes WHERE run = $run;

-- name: read_predictions
-- Return each label in the run's corpora, with the class and sense that the run gave its word. A run on all
-- prepositions gives no class to those that are too rare, and their labels are scored nevertheless.
WITH
    corpus_labels AS MATERIALIZED (FROM rows_in('labels', $corpora)),
    labelled_sentence_occurrences AS (FROM internal.read_sentence_rows('occurrences', 'corpus_labels'))
SELECT
    label_set, occurrence.preposition, corpus_labels.label, prediction.class, run_classes.name AS sense,
    coalesce(NOT trained, $covers_all_prepositions AND occurrence.preposition NOT IN $prepositions, false) AS is_scored
FROM corpus_labels
LEFT JOIN (
    SELECT corpus, file, sentence, position, preposition
    FROM internal.merge_units('labelled_sentence_occurrences')
    SEMI JOIN corpus_labels USING (corpus, file, sentence, position)
) occurrence USING (corpus, file, sentence, position)
LEFT JOIN (
    FROM internal.run_occurrences SEMI JOIN corpus_labels USING (corpus, file, sentence, position) WHERE run = $run
) prediction USING (corpus, file, sentence, position)
LEFT JOIN internal.run_classes ON (run_classes.run, run_classes.class) = (prediction.run, prediction.class)
ORDER BY label_set, corpus_labels.corpus, corpus_labels.file, corpus_labels.sentence, corpus_labels.position;

-- name: delete_scores
DELETE FROM label_scores WHERE run = $run AND cross_validated = $cross_validated;

-- name: read_scores
SELECT * EXCLUDE (run) FROM label_scores WHERE run = $run ORDER BY label_set, cross_validated, measure;

-- name: list_set_labels
SELECT label_set, list(DISTINCT label ORDER BY label) FROM labels GROUP BY label_set ORDER BY label_set;

-- name: read_labels_to_compare
SELECT corpus, file, sentence, position, label FROM rows_in('labels', $corpora) WHERE label_set = $name;

-- name: read_tags_to_compare
-- Return the predicted sense of each labelled word as its label.
WITH labelled_tags AS (
    FROM occurrence_senses SEMI JOIN (FROM rows_in('labels', $corpora) WHERE label_set = $name) USING (corpus, file, sentence, position)
)
SELECT corpus, file, sentence, position, predicted_sense AS label
FROM internal.add_predicted_senses('labelled_tags') WHERE predicted_sense IS NOT NULL;

-- name: read_sheet_rows
-- Return the concordance lines of the words in `sheet_keys`, also of those that are not occurrences.
WITH
    key_occurrences AS (FROM internal.read_sentence_rows('occurrences', 'sheet_keys')),
    key_words AS (
        SELECT sheet_keys.*, preposition, object, governor, coalesce(last_slot, 0) AS last_slot
        FROM sheet_keys LEFT JOIN internal.merge_units('key_occurrences') USING (corpus, file, sentence, position)
    )
SELECT corpus, file, sentence, position, before, word, after, preposition, object, governor, sent_id FROM with_text('key_words');
