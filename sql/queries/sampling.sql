-- The occurrences that classify and tag read. The placeholder `attributes` is filled with the statement of that name.

-- name: attributes
-- Selects the columns that the vectorizers and the encoder need from the rows of preposition_uses in the placeholder
-- `source`. Without the GROUP BY, DuckDB would compute the hash once per occurrence instead of once per file.
SELECT
    corpus, file, sentence, position, slot, last_slot, last_slot - slot AS extent, preposition, object, governor,
    object_word(object, object_class) AS word, object_class, object_case, governor_class, object_position, governor_position,
    source
FROM {source}
JOIN (SELECT corpus, file, min(md5(content_hash || columns)) AS source FROM files GROUP BY ALL) USING (corpus, file);

-- name: merge_units
-- A table expression for the rows of preposition_uses that correspond to the rows of occurrence_rows in the query `rows`.
(WITH scanned_rows AS ({rows}) FROM internal.merge_units('scanned_rows'));

-- name: by_preposition
FROM ({attributes}) WHERE preposition IN $prepositions;

-- name: named_rows
-- A table expression for the rows of `source` that have one of a list of prepositions.
(FROM {source} WHERE list_contains({prepositions}, preposition));

-- name: ungrouped
SELECT *, '' AS group_value FROM ({attributes});

-- name: grouped_by_value
-- `values` is a query with the token key, preposition and the column value. Rows without a value form one group.
SELECT occurrence.*, coalesce(value::VARCHAR, '') AS group_value
FROM ({attributes}) occurrence JOIN ({values}) USING (corpus, file, sentence, position, preposition);

-- name: grouped_by_subcorpus
-- Subcorpora can overlap, so each combination of them is a group, and so are the rows outside all of them.
SELECT occurrence.*, coalesce(subcorpus_names, '') AS group_value
FROM ({attributes}) occurrence LEFT JOIN (
    WITH occurrence_sentences AS (SELECT DISTINCT corpus, file, sentence FROM ({attributes}))
    SELECT corpus, file, sentence, list(subcorpus ORDER BY subcorpus)::VARCHAR AS subcorpus_names
    FROM internal.join_subcorpora('occurrence_sentences', NULL) GROUP BY ALL
) USING (corpus, file, sentence);

-- name: has_subcorpus
SELECT 1 FROM subcorpora WHERE corpus IN $corpora LIMIT 1;

-- name: group_frequencies
SELECT preposition, group_value, count(*) AS frequency FROM ({grouped}) GROUP BY ALL ORDER BY ALL;

-- name: bins
-- Returns the bin of each value in the table `group_values` (key_value) that has a number or a year.
SELECT key_value AS group_value, 'bin ' || floor(round(number / $bin_width::DOUBLE, 9))::BIGINT AS bin
FROM internal.parse_bin_numbers('group_values', $key::VARCHAR) WHERE number IS NOT NULL;

-- name: sample
-- `strata` has a row for each preposition and group_value, with the name, frequency and sample size of its stratum.
-- Selects the `size` occurrences of each stratum with the lowest draws, and all other labelled occurrences with
-- weight 0. Draws far above the expected cutoff are dropped before the sort.
WITH
    candidates AS (
        SELECT
            *,
            random_draw(file, sentence, position, seed := 'encoder') AS draw,
            (corpus, file, sentence, position) IN (SELECT (corpus, file, sentence, position) FROM labels) AS is_labelled
        FROM ({grouped}) JOIN strata USING (preposition, group_value)
        WHERE is_labelled OR draw < (2 * size + 50) / frequency
    ),
    ranked AS (
        SELECT *, row_number() OVER (PARTITION BY preposition, stratum ORDER BY draw, corpus) <= size AS is_sampled
        FROM candidates
    )
SELECT
    * EXCLUDE (draw, is_labelled, group_value, stratum, frequency, size, is_sampled),
    CASE WHEN is_sampled THEN frequency / size ELSE 0 END AS weight
FROM ranked WHERE is_sampled OR is_labelled
ORDER BY corpus, file, sentence, position;

-- name: labelled
SELECT attributes.*, labels.label
FROM ({attributes}) attributes JOIN labels USING (corpus, file, sentence, position)
WHERE label_set = $name
ORDER BY corpus, file, sentence, position;
