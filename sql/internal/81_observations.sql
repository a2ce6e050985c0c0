-- Reads the occurrences that frequency_table, share_table and keyness count. Python reads them with its search instead.
-- A parameter `source` takes the name of the user's table or CTE of occurrences, or NULL for those of the store.
-- COLUMNS() fails if it matches nothing, so each lookup of a column by name also matches the column "no column".

-- Returns whether `source` has a column named `column_name`, in any letter case.
CREATE OR REPLACE MACRO internal.has_column(source, column_name) AS (
    SELECT len(list_value(UNPACK(COLUMNS(lambda name: lower(name) IN (coalesce(lower(column_name::VARCHAR), ''), 'no column'))::VARCHAR))) > 1
    FROM (SELECT 1 AS "no column") LEFT JOIN (FROM query_table(coalesce(source, 'internal.occurrence_rows')) LIMIT 0) ON true
);

-- Returns the name of the column that `column_name` stands for in `source`, in lower case, or '' for NULL.
CREATE OR REPLACE MACRO internal.resolve_column_name(source, column_name) AS CASE
    WHEN source IS NULL AND lower(column_name::VARCHAR) IN internal.list_relations() THEN 'related word'
    WHEN lower(column_name::VARCHAR) = 'case' THEN 'shown_case'
    ELSE coalesce(lower(column_name::VARCHAR), '')
END;

-- Returns whether `of_column` is read from the current run of tag or classify instead of a column of `source`.
CREATE OR REPLACE MACRO internal.is_annotation(source, of_column) AS
    coalesce(of_column::VARCHAR IN ('sense', 'sense_group') OR (source IS NULL AND of_column::VARCHAR = 'class'), false);

-- Returns the rows of assign_texts for the groups of `by_key`. If `by_key` is a column of the occurrences instead of a
-- property of sentences, all spans form one group, whose parts are empty. A metadata key takes precedence over a column of
-- the same name, unless `prefer_column` is true.
CREATE OR REPLACE MACRO internal.group_text_spans(corpora, by_key, bin_width, text_option, source, prefer_column) AS TABLE
WITH
    ungrouped_spans AS (FROM internal.read_groupable_spans(corpora, [by_key], text_option)),
    pooled_spans AS (SELECT * REPLACE (internal.get_pooled_parts(corpora) AS parts) FROM ungrouped_spans),
    spans_by_key AS (FROM internal.add_grouping('ungrouped_spans', corpora, by_key::VARCHAR)),
    grouping_choice AS (
        SELECT
            count(*) > 0 AND bool_and(parts = ['(none)']) AS lacks_key,
            lower(by_key::VARCHAR) NOT IN internal.list_built_in_groupings() AND (lacks_key OR prefer_column)
                AND internal.has_column(source, internal.resolve_column_name('', by_key)) AS uses_column
        FROM spans_by_key
    ),
    chosen_spans AS (
        SELECT * EXCLUDE (lacks_key, uses_column) REPLACE (CASE
            WHEN uses_column THEN []
            WHEN lacks_key THEN error('No sentence has the metadata key ' || by_key || ', and the occurrences have no such column.')
            ELSE parts
        END AS parts)
        FROM spans_by_key, grouping_choice
    ),
    binned_spans AS (FROM internal.bin_parts('chosen_spans', 1, by_key::VARCHAR, bin_width))
FROM internal.assign_texts(CASE WHEN by_key IS NULL THEN 'pooled_spans' ELSE 'binned_spans' END, text_option);

-- Returns the observations of estimate_group_shares, with position, for the prepositions `target`. If that is NULL and
-- `of_column` is not, all prepositions are pooled as '(all)'. The store's occurrences are read from the segments of
-- `text_spans` only. parts holds the column `by_key` if the parts of `text_spans` are empty.
CREATE OR REPLACE MACRO internal.read_observations(source, text_spans, target, of_column, by_key, bin_width) AS TABLE
WITH
    stored_occurrences AS (
        SELECT * REPLACE (CASE kind WHEN 'unit' THEN 'preposition' ELSE kind END AS kind)
        FROM internal.read_segments('occurrences', text_spans) occurrence
        WHERE CASE
            WHEN NOT (is_counted(occurrence.kind) OR occurrence.kind = 'unit') THEN of_column::VARCHAR IN ('kind', 'written_as')
            WHEN target IS NULL THEN is_counted(occurrence.kind)
            ELSE internal.get_occurrence_name(occurrence.kind, preposition, unit, written_as) IS NOT NULL
        END
    ),
    stored_collocates AS (
        SELECT *, unnest(related_words) AS "related word"
        FROM internal.add_related_words('stored_occurrences', lower(of_column::VARCHAR)) WHERE is_counted(kind)
    ),
    source_columns AS (
        SELECT
            corpus, file, sentence, preposition,
            list_value(UNPACK(COLUMNS(lambda name: lower(name) IN ('position', 'no column'))::VARCHAR)) AS position_columns,
            list_value(UNPACK(COLUMNS(lambda name: lower(name) IN (
                internal.resolve_column_name(source, of_column), coalesce(lower(of_column::VARCHAR), ''), 'no column'
            ))::VARCHAR)) AS value_columns,
            list_value(UNPACK(COLUMNS(lambda name: lower(name) IN (internal.resolve_column_name('', by_key), 'no column'))::VARCHAR)) AS part_columns
        FROM (
            SELECT *, NULL AS "no column" FROM query_table(coalesce(source, CASE
                WHEN internal.resolve_column_name(source, of_column) = 'related word' THEN 'stored_collocates' ELSE 'stored_occurrences'
            END))
        )
        WHERE target IS NULL OR preposition IN internal.ensure_list(target)
    ),
    source_observations AS (
        SELECT
            corpus, file, sentence, position_columns[1]::INTEGER AS position, preposition, 1 AS weight,
            internal.format_value(value_columns[1], of_column::VARCHAR) AS value,
            CASE WHEN (SELECT bool_or(len(parts) = 0) FROM query_table(text_spans))
                THEN [coalesce(internal.format_value(part_columns[1], by_key::VARCHAR), '(undecided)')] ELSE []
            END AS parts
        FROM source_columns
    ),
    current_annotations AS (
        SELECT corpus, file, sentence, position, preposition, weight, CASE of_column WHEN 'sense' THEN sense ELSE sense_group END AS value
        FROM occurrence_senses WHERE of_column <> 'class'
        UNION ALL
        SELECT corpus, file, sentence, position, occurrence.preposition, weight, class_name
        FROM internal.run_occurrences occurrence JOIN internal.list_class_names(internal.get_current_classify_run()) names
            ON names.class = occurrence.class AND names.preposition = CASE WHEN target IS NULL THEN '(all)' ELSE occurrence.preposition END
        WHERE of_column = 'class' AND run = internal.get_current_classify_run()
    ),
    annotated_observations AS (
        SELECT annotation.*, parts
        FROM current_annotations annotation JOIN source_observations USING (corpus, file, sentence, position, preposition)
        WHERE annotation.weight > 0
    ),
    pooled_observations AS (
        SELECT * REPLACE (CASE WHEN target IS NULL AND of_column IS NOT NULL THEN '(all)' ELSE preposition END AS preposition)
        FROM query_table(CASE WHEN internal.is_annotation(source, of_column) THEN 'annotated_observations' ELSE 'source_observations' END)
    )
FROM internal.bin_parts('pooled_observations', 1, by_key::VARCHAR, bin_width);

-- Returns the columns of estimate_rates, with preposition and parts instead of item.
CREATE OR REPLACE MACRO internal.tabulate_rates(source, text_spans, target, by_key, bin_width) AS TABLE
WITH
    indexed_spans AS (FROM query_table(text_spans) WHERE source IS NULL AND len(parts) > 0 AND NOT split),
    scanned_spans AS (FROM query_table(text_spans) WHERE source IS NOT NULL OR len(parts) = 0 OR split),
    scanned_items AS (
        SELECT *, {'preposition': preposition, 'parts': parts} AS item
        FROM internal.read_observations(source, 'scanned_spans', target, NULL::VARCHAR, by_key, bin_width)
    ),
    scanned_item_cells AS (FROM internal.count_scanned_cells('scanned_items', 'scanned_spans')),
    preposition_cells AS (SELECT * REPLACE (item.preposition AS item) FROM scanned_item_cells WHERE len(item.parts) = 0),
    item_cells AS (
        SELECT * REPLACE ({'preposition_id': item, 'parts': []::VARCHAR[]} AS item) FROM (
            FROM internal.count_indexed_cells('indexed_spans', target, 'preposition_cells')
            UNION ALL
            SELECT group_id, internal.identify_preposition(unnest(internal.ensure_list(target))), NULL, 0, 0, NULL, NULL
            FROM (FROM query_table(text_spans) WHERE len(parts) > 0 LIMIT 1)
        )
        WHERE item IS NOT NULL
        UNION ALL
        SELECT * REPLACE ({'preposition_id': internal.identify_preposition(item.preposition), 'parts': item.parts} AS item)
        FROM scanned_item_cells WHERE len(item.parts) > 0
        UNION ALL BY NAME
        FROM internal.list_empty_cells(text_spans)
    ),
    item_rates AS (FROM internal.estimate_rates('item_cells', text_spans)),
    -- The user's table may have prepositions of its own.
    preposition_ids AS (
        FROM internal.list_preposition_ids(target)
        UNION SELECT internal.identify_preposition(name), name FROM (SELECT DISTINCT item.preposition AS name FROM scanned_item_cells)
    )
SELECT preposition, item.parts, rate.* EXCLUDE (item)
FROM internal.add_zero_rates('item_rates') rate JOIN preposition_ids ON preposition_id = item.preposition_id;

-- Returns the rows of estimate_group_shares, or those of unpack_sense_estimates if `of_column` is a sense or sense group.
CREATE OR REPLACE MACRO internal.tabulate_shares(source, text_spans, target, of_column, by_key, bin_width) AS TABLE
WITH
    value_observations AS (FROM internal.read_observations(source, text_spans, target, of_column::VARCHAR, by_key, bin_width)),
    -- DuckDB 1.4 also binds the CTEs that a caller does not choose, so both results need the columns of senses.
    column_shares AS (
        SELECT
            *, NULL::VARCHAR AS estimator, NULL::DOUBLE AS tag_low, NULL::DOUBLE AS tag_high, NULL::DOUBLE AS tag_share,
            NULL::DOUBLE AS tag_variance, NULL::DOUBLE AS tag_sample_size, NULL::DOUBLE AS tag_df
        FROM internal.estimate_group_shares('value_observations', text_spans)
    ),
    tagged_observations AS (FROM internal.locate_tags('value_observations', text_spans)),
    packed_sense_shares AS (FROM internal.estimate_sense_shares('tagged_observations', NULL)),
    tagged_shares AS (FROM internal.unpack_sense_estimates('packed_sense_shares', text_spans))
FROM query_table(CASE WHEN of_column::VARCHAR IN ('sense', 'sense_group') THEN 'tagged_shares' ELSE 'column_shares' END);

-- Returns true, or raises an error if one of these arguments of the public macros is invalid.
CREATE OR REPLACE MACRO internal.validate_count_arguments(source, text_spans, target, of_column, text_option) AS (
    WITH
        -- The user's table may have prepositions of its own, such as in+Dat.
        unconfirmed_targets AS (
            SELECT list(target_name) AS target_names FROM (SELECT unnest(internal.ensure_list(target)) AS target_name)
            ANTI JOIN (FROM query_table(coalesce(source, 'prepositions')) WHERE source IS NOT NULL) ON target_name = preposition
        )
    SELECT internal.raise_unless_null(CASE
        WHEN of_column IS NOT NULL AND NOT internal.is_annotation(source, of_column)
            AND internal.resolve_column_name(source, of_column) <> 'related word'
            AND NOT internal.has_column(source, of_column)
            AND NOT internal.has_column(source, internal.resolve_column_name(source, of_column))
            THEN 'There is no column ' || of_column || ' to count in ' || coalesce(source, 'occurrences')
                || CASE WHEN source IS NULL THEN '. For a column of phrases, add source := ''phrases''.' ELSE '.' END
        WHEN internal.is_annotation(source, of_column) AND NOT internal.has_column(source, 'position')
            THEN source || ' needs the column position, by which the senses of its rows are found.'
        WHEN lower(text_option::VARCHAR) NOT IN (SELECT text_unit FROM query_table(text_spans))
            THEN 'texts := ''' || text_option || ''' is invalid: no sentence has such a unit or metadata key. '
                || 'Choose document, file, block, sentence or a metadata key.'
        ELSE internal.describe_unknown_preposition((FROM unconfirmed_targets))
    END)
);
