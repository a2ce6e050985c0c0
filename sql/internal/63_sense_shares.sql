-- The shares of senses from tags alone, with intervals that include the tagger's error. docs/labelling.md has the method,
-- and benchmarks/sense_shares.py measures its coverage.

-- A tag's doubt is 1 minus its probability. Wrong tags can have raised a sense's share by this factor times the square
-- root of the doubt of its tags, and lowered it by the same for the other tags, with 95% confidence.
CREATE OR REPLACE MACRO internal.get_tagger_error_factor() AS 0.45::DOUBLE;

-- Returns run, language, inventory (a name) and is_measured: whether the factor above was measured for such a run.
CREATE OR REPLACE MACRO internal.describe_tagger_errors() AS TABLE
SELECT
    run, language, CASE WHEN has_bundled_inventory THEN 'bundled' ELSE 'label set ' || label_set END AS inventory,
    coalesce(is_default_tagger AND has_bundled_inventory AND language IN ('de', 'en'), false) AS is_measured
FROM internal.describe_tag_runs();

-- tags: a row for each sampled occurrence, with population, text_id, item, weight, run, probability and its preposition.
-- extra_items: population and item for the rows to return even if their count is 0.
-- Returns population, item, count, total, sum_y, texts, dispersion (NULL for a sample), estimator, and:
--   tag_share, tag_variance, tag_sample_size, tag_df, tag_low, tag_high   internal.estimate_shares of the tags
--   share, variance, sample_size, df, low, high   the same with the tagger's error; NULL but share if that is unmeasured
-- A comparison needs one variance for both directions. It gets the mean of the two at a share of one half, scaled like a
-- binomial variance. The errors of different prepositions are added as if they were independent.
CREATE OR REPLACE MACRO internal.estimate_tag_shares(tags, extra_items) AS TABLE
WITH
    tag_sums AS MATERIALIZED (
        SELECT
            population, item, text_id, preposition, run, count(*) AS count, sum(weight::DOUBLE) AS y,
            sum(weight::DOUBLE * weight) AS squared_weights, sum(weight * (1 - probability::DOUBLE)) AS doubt
        FROM query_table(tags) GROUP BY ALL
    ),
    tag_cells AS (
        SELECT population, item, text_id, sum(count) AS count, sum(y) AS y FROM tag_sums GROUP BY ALL
        UNION ALL
        SELECT population, item, NULL, 0, 0 FROM query_table(extra_items)
    ),
    tag_texts AS (
        SELECT population, text_id, sum(count) AS total, sum(y) AS x, sum(squared_weights) AS squared_weights FROM tag_sums GROUP BY ALL
    ),
    -- The doubt as a share of the preposition, times the squared share of the preposition in the population.
    weighted_doubts AS (
        SELECT
            population, item, run,
            sum(doubt) * sum(sum(y)) OVER (PARTITION BY population, preposition) / sum(sum(y)) OVER (PARTITION BY population) ^ 2 AS doubt
        FROM tag_sums GROUP BY population, preposition, item, run
    ),
    population_doubts AS (
        SELECT population, CASE WHEN bool_and(coalesce(is_measured, false)) THEN sum(doubt) END AS total_doubt
        FROM weighted_doubts LEFT JOIN internal.describe_tagger_errors() USING (run) GROUP BY population
    ),
    tag_estimates AS (
        SELECT
            population, item, sum_count::BIGINT AS count, sum_total::BIGINT AS total, sum_y, texts,
            CASE WHEN sum_x = sum_total THEN dispersion END AS dispersion,
            share AS tag_share, variance AS tag_variance, sample_size AS tag_sample_size, df AS tag_df, low AS tag_low, high AS tag_high,
            internal.get_tagger_error_factor() ^ 2 * coalesce(item_doubt, 0) AS squared_low_margin,
            internal.get_tagger_error_factor() ^ 2 * abs(total_doubt - coalesce(item_doubt, 0)) AS squared_high_margin,
            2 * (squared_low_margin + squared_high_margin) / 1.959964 ^ 2 AS unit_variance
        FROM internal.estimate_shares('tag_cells', 'tag_texts')
        JOIN population_doubts USING (population)
        LEFT JOIN (SELECT population, item, sum(doubt) AS item_doubt FROM weighted_doubts GROUP BY ALL) USING (population, item)
    )
SELECT
    * EXCLUDE (squared_low_margin, squared_high_margin, unit_variance), 'tags' AS estimator, tag_share AS share,
    tag_variance + unit_variance * share * (1 - share) AS variance,
    1 / (1 / tag_sample_size + unit_variance) AS sample_size,
    CASE WHEN variance > 0 THEN internal.combine_degrees_of_freedom(tag_variance, tag_df, variance - tag_variance, 1e9)
        WHEN variance = 0 THEN tag_df
    END AS df,
    CASE WHEN variance IS NOT NULL THEN greatest(share - sqrt((share - tag_low) ^ 2 + squared_low_margin), 0) END AS low,
    CASE WHEN variance IS NOT NULL THEN least(share + sqrt((tag_high - share) ^ 2 + squared_high_margin), 1) END AS high
FROM tag_estimates;

-- Returns the rows of occurrence_senses, or those of the run `run_number` if that is not NULL.
CREATE OR REPLACE MACRO internal.read_tags(run_number) AS TABLE
FROM occurrence_senses WHERE run_number IS NULL UNION ALL FROM all_occurrence_senses WHERE run = run_number;

-- observations: a row for each occurrence and group, with preposition (or '(all)'), group_name, text_id, corpus, file,
-- sentence, position, item and weight. The first word of a unit is not counted for its own preposition.
-- Returns preposition, group_name and the columns of estimate_tag_shares, for each item of a preposition in each group.
CREATE OR REPLACE MACRO internal.estimate_sense_shares(observations, run_number) AS TABLE
WITH
    observed_tags AS MATERIALIZED (
        SELECT
            {'preposition': observation.preposition, 'group_name': group_name} AS population, text_id, item, observation.weight,
            tag.run, tag.probability, tag.preposition
        FROM query_table(observations) observation JOIN internal.read_tags(run_number) tag USING (corpus, file, sentence, position)
        WHERE observation.weight > 0 AND item IS NOT NULL AND observation.preposition IN (tag.preposition, '(all)')
    ),
    observed_items AS MATERIALIZED (SELECT DISTINCT population, item, run FROM observed_tags),
    preposition_items AS (
        SELECT population.preposition AS name, list(DISTINCT item) AS items
        FROM observed_items LEFT JOIN internal.describe_tagger_errors() USING (run)
        GROUP BY name
        HAVING CASE WHEN count(DISTINCT inventory) < 2 THEN true ELSE error(
            'The tags of ' || name || ' are from different inventories (' || string_agg(DISTINCT inventory, ', ' ORDER BY inventory)
            || '), which cannot be pooled or compared. Run prepdb tag STORE with the same --labels for all of them.'
        ) END
    ),
    group_items AS (
        SELECT population, unnest(items) AS item
        FROM (SELECT DISTINCT population FROM observed_items) JOIN preposition_items ON name = population.preposition
    )
SELECT population.preposition AS preposition, population.group_name AS group_name, * EXCLUDE (population)
FROM internal.estimate_tag_shares('observed_tags', 'group_items');

-- source: rows of occurrence_senses with text_group, which is returned as corpus, and `pool`, which is returned as
-- preposition. Returns the columns of sense_shares. Rows whose text is not in the store give no interval.
CREATE OR REPLACE MACRO internal.summarize_sense_shares(source) AS TABLE
WITH
    sampled_tags AS MATERIALIZED (FROM query_table(source) WHERE weight > 0),
    tag_sentences AS (SELECT DISTINCT corpus, file, sentence, coalesce(text_group::VARCHAR, '') AS text_group FROM sampled_tags),
    pooled_tags AS (
        SELECT
            {'corpus': tag.text_group, 'preposition': pool} AS population, coalesce(text_id, 0) AS text_id,
            {'sense': sense, 'sense_group': sense_group} AS item, weight, run, probability, preposition
        FROM sampled_tags tag LEFT JOIN internal.add_text_ids('tag_sentences') text_row
            ON text_row.corpus = tag.corpus AND text_row.file = tag.file AND text_row.sentence = tag.sentence
            AND text_row.text_group = coalesce(tag.text_group::VARCHAR, '')
    ),
    no_items AS (SELECT population, item FROM pooled_tags LIMIT 0)
SELECT
    population.corpus AS corpus, population.preposition AS preposition, item.sense AS sense, item.sense_group AS sense_group,
    count, total AS n, share, low, high,
    round(sum_y)::BIGINT AS occurrences, estimator, tag_low, tag_high
FROM internal.estimate_tag_shares('pooled_tags', 'no_items')
ORDER BY corpus, preposition, share DESC, sense;

-- Returns the rows of occurrence_senses, with name, for each corpus and subcorpus in which their preposition has been
-- tagged throughout. If a later run on some of its sentences has another inventory, the rows come from the latest run
-- on all of them instead.
CREATE OR REPLACE MACRO internal.senses_by_corpus() AS TABLE
WITH
    covering_runs AS MATERIALIZED (FROM internal.current_tag_runs()),
    visible_tags AS (FROM occurrence_senses),
    named_tags AS MATERIALIZED (
        FROM (SELECT corpus AS name, * FROM visible_tags UNION ALL FROM internal.join_subcorpora('visible_tags', NULL))
        SEMI JOIN internal.list_covered_prepositions('covering_runs') USING (name, preposition)
    ),
    mixed_names AS MATERIALIZED (
        SELECT name, corpus, preposition
        FROM (SELECT DISTINCT name, corpus, preposition, run FROM named_tags) JOIN internal.describe_tagger_errors() USING (run)
        GROUP BY ALL HAVING count(DISTINCT inventory) > 1
    ),
    complete_runs AS MATERIALIZED (
        SELECT mixed_names.name, corpus, preposition, arg_max(run, recency) AS run
        FROM mixed_names JOIN covering_runs USING (corpus, preposition)
        WHERE covering_runs.name IN (mixed_names.name, corpus)
        GROUP BY ALL
    )
FROM named_tags ANTI JOIN mixed_names USING (name, preposition)
UNION ALL
SELECT name, tag.*
FROM all_occurrence_senses tag JOIN complete_runs USING (run, corpus, preposition)
LEFT JOIN internal.get_subcorpus_bitmaps(NULL) bitmap ON subcorpus = name AND bitmap.file = tag.file
WHERE name = tag.corpus OR internal.is_in_bitmap(bits, sentence);
