-- Counts occurrences by text, and passes the counts to the estimator. Python and the public macros both use these steps.
-- A parameter `text_spans` takes rows of internal.assign_texts.

-- Returns `column_value` as text. NULL becomes '(none)' in the columns where it means that there is no such word. In all
-- others it means that the value is undecided, and stays NULL.
CREATE OR REPLACE MACRO internal.format_value(column_value, column_name) AS coalesce(column_value::VARCHAR, CASE
    WHEN lower(column_name) IN (
        'unit', 'second_part', 'particle', 'determiner', 'determiner_type', 'numeral', 'genitive', 'subject', 'direct_object',
        'previous_word', 'next_word', 'document'
    ) THEN '(none)'
END);

-- Returns preposition, class and class_name: each class of a run of classify with the words that describe it, for each
-- preposition and for '(all)'.
CREATE OR REPLACE MACRO internal.list_class_names(run_number) AS TABLE
SELECT preposition, class, class || ': ' || label AS class_name FROM senses_of(run_number)
UNION ALL SELECT '(all)', class, class || ': ' || label FROM class_summaries_of(run_number);

-- observations: rows with corpus, file, sentence, item and weight.
-- Returns the cells of estimate_sized_shares, with text_id and count. Each group is a population.
CREATE OR REPLACE MACRO internal.count_scanned_cells(observations, text_spans) AS TABLE
SELECT group_id AS population, item, text_id, count(*) AS count, sum(weight::DOUBLE) AS y, text_tokens AS x, group_tokens AS population_x
FROM internal.locate_observations(observations, text_spans) GROUP BY ALL;

-- Returns a row like those of count_indexed_cells for each preposition in each of `text_spans`, which must not be split.
-- This is a macro because a CTE that is read twice is held in memory.
CREATE OR REPLACE MACRO internal.read_range_counts(text_spans, target) AS TABLE
SELECT group_id AS population, preposition_id AS item, text_id, count, count::DOUBLE AS y, text_tokens AS x, group_tokens AS population_x
FROM (
    SELECT
        group_id, text_id, text_tokens, group_tokens,
        unnest(CASE WHEN target IS NULL THEN counted_prepositions ELSE named_prepositions END, recursive := true)
    FROM internal.sentence_ranges sentence_range
    JOIN query_table(text_spans) span ON span.segment = sentence_range.segment AND span.sentence = sentence_range.first
)
WHERE target IS NULL OR preposition_id IN list_transform(internal.ensure_list(target), lambda name: internal.identify_preposition(name));

-- Returns the rows of count_scanned_cells for the prepositions `target`, or all for NULL, from the index of ranges.
-- Their item is identify_preposition.
-- scanned_cells: the result of count_scanned_cells for the split spans, which the index does not cover.
CREATE OR REPLACE MACRO internal.count_indexed_cells(text_spans, target, scanned_cells) AS TABLE
WITH
    entire_texts AS (FROM query_table(text_spans) WHERE NOT split AND is_entire_text),
    partial_texts AS (FROM query_table(text_spans) WHERE NOT split AND NOT is_entire_text)
-- Most documents are one range, whose counts need no aggregation.
FROM internal.read_range_counts('entire_texts', target)
UNION ALL
SELECT population, item, text_id, sum(count)::BIGINT, sum(y), any_value(x), any_value(population_x)
FROM (
    FROM internal.read_range_counts('partial_texts', target)
    UNION ALL SELECT * REPLACE (internal.identify_preposition(item) AS item) FROM query_table(scanned_cells)
)
GROUP BY population, item, text_id;

-- Estimates how often each item occurs per token in each group.
-- cells: rows of count_scanned_cells. To report an item that may not occur at all, add a cell with y = 0.
-- Returns item, group_id, count, total (the tokens), share, variance, sample_size, df, low, high, texts and dispersion.
CREATE OR REPLACE MACRO internal.estimate_rates(cells, text_spans) AS TABLE
WITH text_sizes AS (
    SELECT group_id AS population, text_tokens AS x, x AS squared_weights, group_tokens AS population_x FROM (
        SELECT group_id, text_id, text_tokens, group_tokens FROM query_table(text_spans) WHERE is_entire_text
        UNION ALL
        SELECT DISTINCT group_id, text_id, text_tokens, group_tokens FROM query_table(text_spans) WHERE NOT is_entire_text
    )
)
SELECT
    item, population AS group_id, sum_count::BIGINT AS count, sum_x::BIGINT AS total, share, variance, sample_size, df, low, high,
    texts,
    -- The gaps in a sample would pass for an uneven distribution.
    CASE WHEN sum_y = sum_count THEN dispersion END AS dispersion
FROM internal.estimate_sized_shares(cells, cells, 'text_sizes');

-- Returns population, count and y of a cell for each group, whose item is NULL and has no occurrences.
CREATE OR REPLACE MACRO internal.list_empty_cells(text_spans) AS TABLE
SELECT group_id AS population, 0 AS count, 0 AS y FROM query_table(text_spans) GROUP BY group_id;

-- rates: rows of estimate_rates for cells that include those of list_empty_cells.
-- Returns them with each row of the item NULL replaced by one for each item that its group lacks,
-- unless there are more than two groups and the table would exceed a million rows.
CREATE OR REPLACE MACRO internal.add_zero_rates(rates) AS TABLE
FROM query_table(rates) WHERE item IS NOT NULL
UNION ALL
FROM (
    FROM (SELECT item FROM query_table(rates) WHERE item IS NOT NULL GROUP BY item)
    CROSS JOIN (
        SELECT * EXCLUDE (item) FROM query_table(rates)
        WHERE item IS NULL AND (SELECT count(DISTINCT group_id) <= greatest(1e6 / count(DISTINCT item), 2) FROM query_table(rates))
    )
)
ANTI JOIN query_table(rates) USING (item, group_id);

-- Estimates the share of each value among the occurrences of a preposition that have a value, in each group.
-- observations: rows with corpus, file, sentence, preposition, value (NULL if undecided), weight, and parts: the
--   occurrence's values in the groupings that are not properties of its sentence.
-- Returns preposition, group_id, parts, value, count, total, undecided, share, variance, sample_size, df, low, high,
-- texts and dispersion. A preposition that has no value at all gets rows with the value NULL.
-- Counts of 0 are reported too, unless there are more than two groups and they would swamp the table.
CREATE OR REPLACE MACRO internal.estimate_group_shares(observations, text_spans) AS TABLE
WITH
    observed_cells AS (
        SELECT
            {'preposition': preposition, 'group_id': group_id, 'parts': parts} AS population, value AS item, text_id,
            count(*) AS count, sum(weight::DOUBLE) AS y, sum(weight::DOUBLE * weight) AS squared_weights
        FROM internal.locate_observations(observations, text_spans) GROUP BY preposition, group_id, parts, value, text_id
    ),
    text_occurrences AS (
        SELECT
            population, text_id, coalesce(sum(count) FILTER (item IS NOT NULL), 0) AS total, sum(count) - total AS undecided,
            coalesce(sum(y) FILTER (item IS NOT NULL), 0) AS x, sum(squared_weights) FILTER (item IS NOT NULL) AS squared_weights
        FROM observed_cells GROUP BY population, text_id
    ),
    preposition_sets AS (
        SELECT
            coalesce(list(DISTINCT item) FILTER (item IS NOT NULL), [NULL]) AS items, list(DISTINCT population) AS populations,
            len(items)::BIGINT * len(populations) AS cell_count
        FROM observed_cells GROUP BY population.preposition
        QUALIFY len(populations) <= 2 OR sum(cell_count) OVER () <= 1e6 AND (len(items) <= 12 OR len(populations[1].parts) = 0)
    ),
    share_cells AS (
        SELECT population, item, text_id, count, y FROM observed_cells WHERE item IS NOT NULL
        UNION ALL
        SELECT population, item, NULL, 0, 0 FROM preposition_sets, unnest(populations) AS p(population), unnest(items) AS i(item)
    )
SELECT
    population.preposition, population.group_id, population.parts, item AS value, sum_count::BIGINT AS count,
    sum_total::BIGINT AS total, sum_undecided::BIGINT AS undecided, share, variance, sample_size, df, low, high, texts,
    CASE WHEN sum_x = sum_total THEN dispersion END AS dispersion
FROM internal.estimate_shares('share_cells', 'text_occurrences');

-- Compares the sides of internal.divide_into_sides, for each item that has `min_count` occurrences in both together.
-- estimates: rows with preposition, value, group_id, count, total, undecided, texts, share, variance, sample_size and df.
-- Returns the columns of keyness up to texts_b. G² uses the counts of an unweighted sample of equal precision.
CREATE OR REPLACE MACRO internal.compare_sides(estimates, corpora_a, min_count) AS TABLE
WITH
    side_pairs AS (
        SELECT
            a.preposition, a.value, a.count AS count_a, b.count AS count_b, a.total AS total_a, b.total AS total_b,
            a.undecided AS undecided_a, b.undecided AS undecided_b, a.share AS share_a, b.share AS share_b,
            a.texts AS texts_a, b.texts AS texts_b, a.variance AS variance_a, b.variance AS variance_b, a.df AS df_a, b.df AS df_b,
            coalesce(a.sample_size, a.total) AS sample_size_a, coalesce(b.sample_size, b.total) AS sample_size_b,
            a.share * sample_size_a AS observed_a, b.share * sample_size_b AS observed_b
        FROM query_table(estimates) a JOIN query_table(estimates) b
            ON a.preposition = b.preposition AND a.value IS NOT DISTINCT FROM b.value
        WHERE a.group_id = hash(internal.get_pooled_parts(corpora_a)) AND b.group_id <> a.group_id AND a.total > 0 AND b.total > 0
            -- A corrected share can have occurrences that the tags lack.
            AND greatest(a.count + b.count, round(a.share * a.total + b.share * b.total)) >= greatest(min_count, 1)
    ),
    text_tests AS (FROM internal.compare_shares('side_pairs')),
    likelihood_ratios AS (
        SELECT * EXCLUDE (p, adjusted_p), adjusted_p AS p_texts, abs(internal.compute_log_likelihood(
            observed_a, sample_size_a, observed_a + observed_b, sample_size_a + sample_size_b
        )) AS log_likelihood
        FROM internal.apply_holm_correction('text_tests')
    ),
    token_tests AS (SELECT *, internal.compute_chi_square_p_value(log_likelihood) AS p FROM likelihood_ratios)
SELECT
    preposition, value, count_a, count_b, total_a, total_b, undecided_a, undecided_b, share_a, share_b, log_ratio, low, high,
    log_likelihood, p, adjusted_p AS p_corrected, p_texts, texts_a, texts_b
FROM internal.apply_holm_correction('token_tests');

-- observations: as for estimate_group_shares, with position.
-- Returns the observations of estimate_sense_shares. group_name is the parts of the span, then those of the observation.
CREATE OR REPLACE MACRO internal.locate_tags(observations, text_spans) AS TABLE
SELECT preposition, span_parts || parts AS group_name, text_id, corpus, file, sentence, position, value AS item, weight
FROM internal.locate_observations(observations, text_spans);

-- sense_estimates: rows of estimate_sense_shares for the observations of locate_tags.
-- Returns its columns, with those of estimate_group_shares instead of group_name and item.
CREATE OR REPLACE MACRO internal.unpack_sense_estimates(sense_estimates, text_spans) AS TABLE
SELECT
    * EXCLUDE (group_name, item, span_part_count), hash(group_name[:span_part_count]) AS group_id,
    group_name[span_part_count + 1:] AS parts, item AS value, 0::BIGINT AS undecided
FROM query_table(sense_estimates), (SELECT len(parts) AS span_part_count FROM query_table(text_spans) LIMIT 1);

-- sense_estimates: rows of unpack_sense_estimates.
-- Returns the columns of compare_sides, which allow for the tagger's error, and estimator, tag_low, tag_high and tag_p,
-- which compare the tags themselves.
CREATE OR REPLACE MACRO internal.compare_sense_sides(sense_estimates, corpora_a, min_count) AS TABLE
WITH tag_estimates AS (
    SELECT * REPLACE (tag_share AS share, tag_variance AS variance, tag_sample_size AS sample_size, tag_df AS df)
    FROM query_table(sense_estimates)
)
SELECT
    senses.* REPLACE (tags.log_likelihood AS log_likelihood, tags.p AS p, tags.p_corrected AS p_corrected),
    estimator, tags.low AS tag_low, tags.high AS tag_high, tags.p_texts AS tag_p
FROM internal.compare_sides(sense_estimates, corpora_a, min_count) senses
LEFT JOIN internal.compare_sides('tag_estimates', corpora_a, min_count) tags USING (preposition, value)
-- 'corrected' sorts before 'tags'.
JOIN (SELECT preposition, min(estimator) AS estimator FROM query_table(sense_estimates) GROUP BY ALL) USING (preposition);
