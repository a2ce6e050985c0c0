-- Selects occurrences, validates corpus names, and reads the stored counts.

-- source: rows with kind, unit and closes_unit, as in occurrence_rows.
-- Returns the counted occurrences, with each unit as one preposition instead of the prepositions in it.
CREATE OR REPLACE MACRO internal.merge_units(source) AS TABLE
SELECT * REPLACE (CASE kind WHEN 'unit' THEN 'preposition' ELSE kind END AS kind) FROM query_table(source)
WHERE kind = 'unit' OR (is_counted(kind) AND unit IS NULL AND closes_unit IS NOT true);

-- Takes these columns of occurrence_rows. Returns the name by which a search finds the row, or NULL.
-- A fixed group that is also listed as a unit has two rows, and only the unit's row has a name.
CREATE OR REPLACE MACRO internal.get_occurrence_name(kind, preposition, unit, written_as) AS CASE
    WHEN kind = 'pronominal adverb' THEN written_as
    WHEN kind = 'unit' OR (is_counted(kind) AND unit IS DISTINCT FROM preposition) THEN preposition
END;

-- Returns problem: an error message for each reason why these corpora or subcorpora cannot be pooled.
-- Files are compared by content, so the same text is detected in any corpus and under any name.
CREATE OR REPLACE MACRO internal.find_pooling_problems(corpus_names) AS TABLE
WITH
    pooled_names AS (SELECT unnest(internal.ensure_list(corpus_names)) AS name WHERE len(internal.ensure_list(corpus_names)) > 1),
    pooled_files AS (
        SELECT corpus AS name, true AS is_fully_selected, * FROM files WHERE corpus IN (FROM pooled_names)
        UNION ALL
        SELECT subcorpus, false, files.* FROM files
        JOIN (SELECT DISTINCT subcorpus, corpus, file FROM internal.subcorpus_ranges WHERE subcorpus IN (FROM pooled_names))
            USING (corpus, file)
    ),
    shared_files AS (FROM pooled_files QUALIFY count(*) OVER (PARTITION BY content_hash) > 1),
    shared_file_ranges AS (
        SELECT name, content_hash, shared_file.file, first, last
        FROM shared_files shared_file JOIN internal.subcorpus_ranges member_range
            ON (member_range.subcorpus, member_range.file) = (shared_file.name, shared_file.file)
    ),
    shared_file_buckets AS (
        SELECT name, content_hash, file, bucket, bit_or(bits) AS bits
        FROM internal.expand_to_buckets('shared_file_ranges') GROUP BY ALL
    ),
    overlapping_pairs AS (
        SELECT min(name) AS first_name, max(name) AS second_name, min(file) AS file FROM shared_files
        GROUP BY content_hash HAVING bool_or(is_fully_selected)
        UNION ALL
        SELECT first_bucket.name, second_bucket.name, least(first_bucket.file, second_bucket.file)
        FROM shared_file_buckets first_bucket JOIN shared_file_buckets second_bucket USING (content_hash, bucket)
        WHERE first_bucket.name < second_bucket.name AND first_bucket.bits & second_bucket.bits <> 0
    )
SELECT
    first_name || ' and ' || second_name || ' share sentences of ' || file || ', which would count twice. Choose one of them.'
    AS problem
FROM overlapping_pairs
UNION ALL
SELECT 'These corpora were counted under different rules. Run: prepdb recount STORE' FROM pooled_files
HAVING min(rules_version) < max(rules_version);

-- Returns true, or raises an error if a corpus or the relation does not exist, if the relation is a saved feature set
-- without rows in the corpora, or if the corpora cannot be pooled. `relation_name` may be NULL.
-- Otherwise an unknown name would give an empty result, and overlapping corpora a wrong one.
CREATE OR REPLACE MACRO internal.validate_corpus_names(corpus_names, relation_name) AS (
    WITH
        existing_names AS (
            SELECT 'corpus' AS kind, corpus AS name FROM files
            UNION SELECT 'corpus', subcorpus FROM subcorpora
            UNION SELECT 'relation', name FROM feature_sets
            UNION SELECT 'relation', unnest(internal.list_relations())
        ),
        requested_names AS (
            SELECT 'corpus' AS kind, unnest(internal.ensure_list(corpus_names)) AS name
            UNION SELECT 'relation', relation_name
        ),
        problems AS (
            SELECT 'There is no ' || kind || ' ''' || missing.name || '''. Nearest first, there are: '
                || string_agg(existing.name, ', ' ORDER BY levenshtein(missing.name, existing.name), existing.name) AS problem
            FROM (FROM requested_names ANTI JOIN existing_names USING (kind, name)) missing
            JOIN existing_names existing USING (kind)
            GROUP BY kind, missing.name
            UNION ALL
            FROM internal.find_pooling_problems(corpus_names)
            UNION ALL
            SELECT internal.describe_empty_feature_set(corpus_names, relation_name) FROM content_hashes
            WHERE feature_set = relation_name AND corpus IN internal.ensure_list(corpus_names)
            HAVING count(*) > 0 AND count(content) = 0
        )
    SELECT CASE WHEN min(problem) IS NULL THEN true ELSE error(min(problem)) END FROM problems
);

-- Returns true, or raises an error unless `corpora` and the prepositions `target` are valid, and `relation_name` is a
-- relation or saved feature set that has counts in `corpora`.
CREATE OR REPLACE MACRO internal.validate_collocation_query(corpora, target, relation_name) AS CASE
    WHEN NOT (internal.validate_corpus_names(corpora, relation_name) AND internal.validate_prepositions(target)) THEN false
    WHEN EXISTS (FROM cooccurrences WHERE corpus IN internal.ensure_list(corpora) AND relation = relation_name) THEN true
    ELSE error(internal.describe_empty_feature_set(corpora, relation_name))
END;

-- source: rows with corpus, file and sentence. Returns rows_in(source, corpora), and validates `corpora`.
-- The second branch returns no row. It runs the validation even if the first branch is empty.
CREATE OR REPLACE MACRO internal.read_validated_rows(source, corpora) AS TABLE
FROM rows_in(source, corpora)
UNION ALL
FROM query_table(source) WHERE NOT internal.validate_corpus_names(corpora, 'window');

-- Returns the columns of cooccurrences for `corpora`. With `units`, it adds the rows of unit_count_deltas, which may be
-- negative. The caller must sum the rows.
CREATE OR REPLACE MACRO internal.read_counts(corpora, units) AS TABLE
FROM (
    SELECT corpus, relation, preposition, feature, count FROM cooccurrences
    UNION ALL
    SELECT corpus, relation, preposition, feature, change FROM internal.unit_count_deltas WHERE units AND relation <> ''
)
WHERE corpus IN internal.ensure_list(corpora);

-- Returns relation, preposition, feature and count: the positive sums of read_counts.
-- The first branch skips the aggregation for a single corpus without units.
CREATE OR REPLACE MACRO internal.sum_counts(corpora, units) AS TABLE
SELECT relation, preposition, feature, count FROM internal.read_counts(corpora, false)
WHERE len(internal.ensure_list(corpora)) = 1 AND NOT units
UNION ALL
SELECT relation, preposition, feature, sum(count)::BIGINT FROM internal.read_counts(corpora, units)
WHERE len(internal.ensure_list(corpora)) > 1 OR units
GROUP BY relation, preposition, feature
HAVING sum(count) > 0;

-- Returns whether `target`, a name or a list of names, includes a unit that occurs in `corpora`.
CREATE OR REPLACE MACRO internal.is_unit_name(corpora, target) AS EXISTS (
    FROM internal.unit_count_deltas
    WHERE corpus IN internal.ensure_list(corpora) AND preposition IN internal.ensure_list(target) AND is_unit
);
