-- Exports of tables, occurrences and CoNLL-U, and the provenance of saved results.

-- name: list_tables
-- List the tables and views that can be exported. `is_user_table` is true for a table that prepdb did not create.
SELECT table_name AS name, table_name NOT IN (SELECT unnest(objects) FROM store_info) AS is_user_table
FROM duckdb_tables() WHERE NOT temporary AND schema_name = 'main'
UNION ALL
SELECT view_name, false FROM duckdb_views() WHERE NOT temporary AND NOT internal AND schema_name = 'main'
ORDER BY name;

-- name: read_rows
FROM {source};

-- name: label_backup
-- A table expression for the view labels together with the orphaned labels, and with all that `labels add` can use to
-- locate their words.
(
    SELECT
        label_set, corpus, file, sentence, position, label,
        internal.format_anchor_key(digest, span, word_index, copy_number, copy_count, in_other_files) AS key,
        sent_id, content_hash, has_file IS NULL AS orphaned
    FROM internal.label_records
    LEFT JOIN (SELECT corpus, file, content_hash, true AS has_file FROM files) USING (corpus, file, content_hash)
    WHERE label <> '-'
    ORDER BY ALL
);

-- name: count_rows
SELECT count(*) FROM (SELECT 1 FROM {source} LIMIT {max_rows});

-- name: copy_to_parquet
COPY (FROM {source}) TO {path} (FORMAT parquet, COMPRESSION zstd);

-- name: read_occurrences
-- `batch` has rows of internal.segments.
WITH batch_occurrences AS (
    SELECT * EXCLUDE (segment) FROM internal.read_segments('occurrences', 'batch') WHERE kind <> 'unit'
)
FROM internal.filter_by_corpus('batch_occurrences', $corpora) ORDER BY corpus, file, sentence, position;

-- name: read_senses_and_labels
-- Return one row for each row of `exported_keys` (corpus, file, sentence, position), in the order of read_occurrences.
SELECT * EXCLUDE (corpus, file, sentence, position)
FROM with_senses('exported_keys')
LEFT JOIN (
    SELECT corpus, file, sentence, position, string_agg(label_set || '=' || label, '|' ORDER BY label_set) AS labels
    FROM labels GROUP BY ALL
) USING (corpus, file, sentence, position)
ORDER BY corpus, file, sentence, position;

-- name: read_conllu_lines
-- Return the CoNLL-U lines of one partition in text order, each with its segment.
WITH
    partition_sentences AS (FROM read_parquet({sentences}, hive_partitioning = false)),
    partition_tokens AS (FROM read_parquet({tokens}, hive_partitioning = false)),
    exported_sentences AS (FROM internal.filter_by_corpus('partition_sentences', {corpora}))
SELECT segment, line
FROM conllu_lines('exported_sentences', 'partition_tokens')
JOIN (SELECT segment, corpus, file FROM internal.segments WHERE partition_name = {partition_name}) USING (corpus, file)
ORDER BY segment, sentence, place;

-- name: describe_corpora
-- Return the name of each corpus with a prefix of its content hash, in the order of $corpora.
SELECT name || ' ' || content_hash([name])[:12]
FROM (SELECT unnest($corpora) AS name, generate_subscripts($corpora, 1) AS corpus_number)
ORDER BY corpus_number;
