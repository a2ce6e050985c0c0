-- The flat query for the occurrences that match a search, its components, and the lookups that resolve a search.
-- Auxiliary columns have a space in their names, so that they hide no metadata key in a user's expression.

-- name: select_occurrences
SELECT corpus, file, sentence, position, preposition, "segment number" AS segment, {weight}::DOUBLE AS weight {select_items}
FROM (
    SELECT * {exclusion} REPLACE (CASE kind WHEN 'unit' THEN 'preposition' ELSE kind END AS kind)
    FROM ({scan}) WHERE {scan_conditions}
) hit
{joins}
WHERE {conditions};

-- name: exclude_sentence_columns
-- The phrases files repeat these columns, whose names join_sentences and metadata keys can also use.
EXCLUDE (inherited, comments);

-- name: scan_partitions
-- internal.read_numbered_partitions explains explicit_cardinality.
read_parquet({paths}, hive_partitioning = false, explicit_cardinality = {row_count});

-- name: scan_entire_partitions
-- Looking up corpus and file for the matching rows is faster than reading them, and keeps a join's filters out of the scan.
SELECT
    * REPLACE ({corpus} AS corpus, {file} AS file), ({segments})[file_index::BIGINT + 1] AS "segment number"
FROM {scan};

-- name: look_up_by_partition
-- `indexes` has an index into `names` for each partition.
({names})[({indexes})[file_index::BIGINT + 1]];

-- name: scan_shared_partitions
SELECT * EXCLUDE (file_index)
FROM (SELECT *, file_index FROM {scan}) JOIN (
    SELECT segment AS "segment number", file, (list_position({partitions}, partition_name) - 1)::UBIGINT AS file_index
    FROM internal.segments WHERE segment IN (SELECT unnest({segments}))
) USING (file_index, file);

-- name: select_rows
SELECT *, "segment number" AS segment FROM ({scan}) {join} WHERE {condition};

-- name: match_counted_kinds
is_counted(kind);

-- name: match_all_kinds
kind <> 'unit';

-- name: match_prepositions
-- This selects by internal.get_occurrence_name, in a form whose first term DuckDB applies while it scans.
preposition IN {names} AND CASE
    WHEN is_counted(kind) THEN unit IS DISTINCT FROM preposition
    ELSE kind = 'unit' OR {include_uncounted}
END;

-- name: match_pronominal_adverbs
((kind = 'pronominal adverb' AND written_as IN {names}) OR ({alternative}));

-- name: match_noun
kind <> 'pronominal adverb' AND list_contains(objects, {word});

-- name: match_object
object = {word};

-- name: match_verb
governor = {word} AND governor_class = 'verb';

-- name: match_governor
governor = {word};

-- name: governor_words
CASE WHEN governor_class = {governor_class} THEN [governor] END;

-- name: match_relation
(is_counted(kind) OR kind = 'unit') AND len({words}) > 0;

-- name: match_feature
(is_counted(kind) OR kind = 'unit') AND list_contains({words}, {word});

-- name: match_window
EXISTS (
    FROM {scan} token
    WHERE token.corpus = hit.corpus AND token.file = hit.file AND token.sentence = hit.sentence
        AND (token.lexeme = {feature} OR {feature} IS NULL) AND token.slot > 0
        AND (hit.slot - token.slot BETWEEN 1 AND {left_width} OR token.slot - hit.last_slot BETWEEN 1 AND {right_width})
);

-- name: select_related_words
CASE WHEN is_counted(kind) THEN {words} END;

-- name: select_feature_rows
-- The rows that the query of a saved feature set yields when it reads only the occurrence `hit`. A query that reads
-- whole sentences also yields rows for their other prepositions. `defined_rows` are rows such as in+Dat.
SELECT feature::VARCHAR AS feature, count FROM ({query}) feature_rows
WHERE feature IS NOT NULL AND count > 0 AND (
    list_contains({defined_rows}, feature_rows.preposition::VARCHAR)
    OR (feature_rows.preposition::VARCHAR = hit.preposition AND (len({rows}) = 0 OR list_contains({rows}, feature_rows.preposition::VARCHAR)))
);

-- name: match_saved_feature
EXISTS (FROM ({feature_rows}) WHERE feature = {feature} OR {feature} IS NULL);

-- name: select_saved_features
SELECT flatten(list(repeat([feature], count::BIGINT))) FROM ({feature_rows});

-- name: join_subcorpora
LEFT JOIN (SELECT corpus, file, bits AS "subcorpus bits" FROM internal.merge_subcorpus_bitmaps({corpora})) USING (corpus, file);

-- name: match_subcorpus
-- Each scanned file has selected sentences, so one without a bitmap belongs to a corpus that is selected as a whole.
internal.is_in_bitmap("subcorpus bits", sentence) IS NOT false;

-- name: join_tags
-- As in with_senses, the first preposition of a unit has the sense and class of the unit.
LEFT JOIN (
    SELECT
        corpus, file, sentence, position, sense, sense_group, probability, weight, weight AS "tag weight",
        preposition AS "tag preposition"
    FROM ({tags}) WHERE {condition}
) USING (corpus, file, sentence, position);

-- name: join_classes
LEFT JOIN (
    SELECT corpus, file, sentence, position, class, weight AS "class weight", preposition AS "class preposition"
    FROM ({classes}) WHERE {condition}
) USING (corpus, file, sentence, position);

-- name: match_run_extent
-- A query on a few segments then skips most rows of a run.
file BETWEEN {first_file} AND {last_file} AND sentence BETWEEN {first} AND {last};

-- name: match_run_row
"{prefix} preposition" = preposition;

-- name: run_weight
CASE WHEN {row_condition} THEN coalesce("{prefix} weight", 0) ELSE 0 END;

-- name: combine_weights
-- If two runs are read, the occurrence must be in both, and the smaller sample determines its weight.
CASE WHEN least({weights}) > 0 THEN greatest({weights}) ELSE 0 END;

-- name: join_ranges
JOIN (
    WITH
        segment_ranges AS (
            SELECT corpus, file, segment, sentence_range.first, last, document, inherited, '' AS comments
            FROM internal.sentence_ranges sentence_range JOIN internal.segments USING (segment)
            WHERE segment IN (SELECT unnest({segments}))
        ),
        range_values AS (
            SELECT struct_pack(segment, first, last) AS "range fields" {select_items}
            FROM internal.add_metadata('segment_ranges') JOIN files USING (corpus, file)
        )
    SELECT *, unnest(generate_series(
        internal.get_sentence_bucket("range fields".first), internal.get_sentence_bucket("range fields".last)
    ))::INTEGER AS "range bucket"
    FROM range_values
) ON "range fields".segment = "segment number" AND "range bucket" = internal.get_sentence_bucket(sentence)
    AND sentence BETWEEN "range fields".first AND "range fields".last;

-- name: select_matching_sentences
(SELECT corpus, file, sentence FROM ({scan}) WHERE {scan_conditions});

-- name: restrict_sentences
-- Parsing the comments of a sentence costs more than this join.
(FROM {scan} SEMI JOIN {sentence_keys} USING (corpus, file, sentence));

-- name: join_sentences
JOIN (
    WITH sentence_rows AS (SELECT *, internal.extract_document_id(inherited) AS document FROM {scan})
    SELECT corpus, file, sentence {select_items}
    FROM internal.add_metadata('sentence_rows')
    JOIN (SELECT corpus, file, path, layout, scheme, language FROM files) USING (corpus, file)
) USING (corpus, file, sentence);

-- name: select_overridable_column
coalesce(internal.get_metadata_value(overrides, inherited, '{name}'), {name}) AS {name};

-- name: describe
DESCRIBE {query};

-- name: list_segments
-- Returns the fields of Segment.
SELECT
    segment, partition_name, corpus, file, first, last, is_fully_selected,
    partition_name IN (SELECT partition_name FROM internal.segments GROUP BY ALL HAVING count(*) = 1)
FROM internal.list_segments($corpora) JOIN (SELECT segment, max(last) AS last FROM internal.sentence_ranges GROUP BY ALL) USING (segment)
ORDER BY corpus, file, first;

-- name: read_index
SELECT segment, name, counted, count FROM internal.occurrence_index WHERE word = {word} AND relation = {relation};

-- name: list_features
SELECT DISTINCT feature FROM internal.read_counts($corpora, true)
WHERE relation = $relation AND (list_contains($rows::VARCHAR[], preposition) OR $rows IS NULL);

-- name: get_run_kind
SELECT kind FROM internal.run_records WHERE run = $run;

-- name: get_current_classify_run
SELECT internal.get_current_classify_run();

-- name: list_current_tag_runs
-- Returns each run that has current tags, and whether it is current for all its prepositions in whole corpora.
SELECT run, bool_and(name = corpus) AND count(*) = (
    SELECT count(*) * any_value(len(corpora)) FROM internal.run_prepositions JOIN internal.run_records USING (run)
    WHERE run = current_run.run
)
FROM internal.current_tag_runs() current_run GROUP BY run ORDER BY run;

-- name: select_current_tags
FROM occurrence_senses;

-- name: select_run_tags
FROM all_occurrence_senses WHERE run IN ({runs});

-- name: select_run_classes
FROM internal.run_occurrences WHERE run = {run};

-- name: list_annotations
WITH annotation_rows AS NOT MATERIALIZED ({source})
SELECT preposition, {column} FROM internal.filter_by_corpus('annotation_rows', {corpora})
GROUP BY ALL ORDER BY sum(weight) DESC, {column};

-- name: list_run_classes
SELECT class, name, sense_group FROM internal.run_classes WHERE run IN $runs ORDER BY class;

-- name: list_class_labels
SELECT preposition, class, label FROM senses_of($run) ORDER BY share DESC, class;
