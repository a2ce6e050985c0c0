-- Word sketches, for the macros sketch and sketch_difference and for Database.get_sketch.
--
-- A table of cells has a row for each pair of preposition and collocate, with:
--   preposition, sense, relation, feature  sense is NULL unless the sketch is by sense
--   count                                  how often the pair was observed
--   frequency                              its frequency in the corpus, which exceeds count if senses were sampled
--   preposition_total                      the sum of the frequencies of the preposition (in that sense) in the relation
--
-- A table of observations has a row for each time that a collocate is counted. There can be hundreds of millions, so
-- it has only numbers: population, feature_id, text_id and weight. A table of populations has their names.

-- Returns feature_id and feature_total for each feature of each relation whose total in `corpora` is at least `min_count`.
CREATE OR REPLACE MACRO internal.sum_feature_totals(corpora, units, min_count) AS TABLE
SELECT hash(relation, feature) AS feature_id, sum(count)::DOUBLE AS feature_total FROM internal.read_counts(corpora, units)
GROUP BY feature_id HAVING feature_total >= min_count;

-- Returns the cells of the preposition `target` that have at least `min_count`, from the stored counts.
-- It omits those below `min_share` of preposition_total, except for the largest of each relation.
CREATE OR REPLACE MACRO internal.read_sketch_cells(corpora, target, units, min_count, min_share := 0) AS TABLE
SELECT preposition, NULL::VARCHAR AS sense, relation, feature, count, count::DOUBLE AS frequency, preposition_total
FROM internal.sum_counts(corpora, units)
JOIN (
    SELECT relation, sum(count)::DOUBLE AS preposition_total, max(count) AS max_count
    FROM internal.read_counts(corpora, units) WHERE preposition = target GROUP BY relation
) USING (relation)
WHERE preposition = target AND count >= min_count AND count >= least(min_share * preposition_total, max_count);

-- source: rows with preposition, sense, relation, feature, text_id and weight. Returns them as observations.
CREATE OR REPLACE MACRO internal.encode_observations(source) AS TABLE
SELECT
    hash(preposition, sense, relation) AS population, hash(relation, feature) AS feature_id,
    * EXCLUDE (preposition, sense, relation, feature)
FROM query_table(source);

-- Returns population, preposition, sense and relation for each combination of those in `stored_cells` and `senses`.
CREATE OR REPLACE MACRO internal.list_sketch_populations(stored_cells, senses) AS TABLE
SELECT hash(preposition, sense, relation) AS population, preposition, sense, relation
FROM (SELECT DISTINCT preposition, relation FROM query_table(stored_cells)), (SELECT DISTINCT sense FROM query_table(senses));

-- Returns the columns of `populations`, and feature_id, count and y (the sum of the weights) for each observed collocate.
CREATE OR REPLACE MACRO internal.sum_observations(observations, populations) AS TABLE
FROM (SELECT population, feature_id, count(*) AS count, sum(weight::DOUBLE) AS y FROM query_table(observations) GROUP BY ALL)
JOIN query_table(populations) USING (population);

-- observed_sums: rows of sum_observations. `stored_cells` has the rows of read_sketch_cells for the same prepositions.
-- Returns their cells. A stored count is divided among the senses in proportion to their weights. Unlike a sum of
-- weights, this estimate cannot exceed the frequency of a rare word that happens to be in the sample.
CREATE OR REPLACE MACRO internal.estimate_sketch_cells(observed_sums, stored_cells) AS TABLE
WITH
    pair_weights AS (SELECT preposition, feature_id, sum(y) AS pair_weight FROM query_table(observed_sums) GROUP BY ALL),
    sense_shares AS (
        SELECT population, sum(y) / sum(sum(y)) OVER (PARTITION BY preposition, relation) AS sense_share
        FROM query_table(observed_sums) GROUP BY population, preposition, relation
    )
SELECT
    preposition, observed.sense, observed.relation, feature, observed.count, stored.frequency * (y / pair_weight) AS frequency,
    stored.preposition_total * sense_share AS preposition_total
FROM query_table(observed_sums) observed
JOIN pair_weights USING (preposition, feature_id)
JOIN sense_shares USING (population)
JOIN (SELECT *, hash(relation, feature) AS feature_id FROM query_table(stored_cells)) stored USING (preposition, feature_id)
WHERE y > 0;

-- Returns the columns of `cells`, and log_dice. `feature_totals` has the rows of sum_feature_totals.
-- If those count units as wholes, they lack the words that a simple preposition has only inside units.
CREATE OR REPLACE MACRO internal.add_log_dice(cells, feature_totals) AS TABLE
SELECT cell.*, internal.compute_log_dice(frequency, preposition_total, greatest(feature_total, frequency)) AS log_dice
FROM query_table(feature_totals) RIGHT JOIN query_table(cells) cell ON feature_id = hash(relation, feature);

-- Returns preposition, sense, relation, rank, feature, count, frequency, log_dice and preposition_total for the `n` cells
-- with the highest logDice in each sense and relation, or for all cells if `n` is NULL.
CREATE OR REPLACE MACRO internal.rank_collocates(cells, feature_totals, n) AS TABLE
SELECT
    preposition, sense, relation,
    row_number() OVER (PARTITION BY preposition, sense, relation ORDER BY log_dice DESC, count DESC, feature) AS rank,
    feature, count, frequency, log_dice, preposition_total
FROM internal.add_log_dice(cells, feature_totals)
QUALIFY rank <= coalesce(n, 4294967295);

-- Returns the document that divides a file into texts, which is none if `unit` is 'file'.
CREATE OR REPLACE MACRO internal.get_unit_document(document, unit) AS CASE WHEN unit IS DISTINCT FROM 'file' THEN document END;

-- source: rows with corpus, file, sentence and document.
-- Returns its columns, and text_id and text_unit as identify_texts does for one group. `unit` may be 'document', 'file'
-- or 'block'. If it is NULL, blocks replace fewer than 30 documents or files: with so few, a test has too few degrees
-- of freedom for any difference to remain significant among thousands of collocates.
-- `source` is read twice, the first time without its other columns.
CREATE OR REPLACE MACRO internal.identify_sketch_texts(source, unit) AS TABLE
SELECT
    * EXCLUDE (block_size, uses_blocks),
    internal.get_text_unit(internal.get_unit_document(document, unit), uses_blocks) AS text_unit,
    internal.identify_text(corpus, file, internal.get_unit_document(document, unit), sentence, block_size, uses_blocks) AS text_id
FROM query_table(source) JOIN (
    FROM internal.get_block_sizes(), (
        SELECT CASE
            WHEN unit NOT IN ('document', 'file', 'block') THEN error('texts must be document, file or block, not ''' || unit || '''.')
            ELSE unit IS NOT DISTINCT FROM 'block' OR count(*) < CASE WHEN unit IS NULL THEN 30 ELSE 2 END
        END AS uses_blocks
        FROM (SELECT DISTINCT hash(corpus, file, internal.get_unit_document(document, unit)) FROM query_table(source))
    )
) USING (corpus);

-- Tests whether each collocate has the same share of the counts of `target_a` and `target_b` in its sense and relation.
-- Every collocate with a total of `min_count` is tested. Holm's correction covers them all, so it remains valid for
-- whichever rows are selected afterwards.
-- observed_sums: the rows of sum_observations for `observations`.
-- Result: sense, relation, feature_id, count_a, count_b, share_a, share_b, log_ratio, low, high, p, p_corrected and log_likelihood.
CREATE OR REPLACE MACRO internal.test_collocates(observations, observed_sums, target_a, target_b, min_count) AS TABLE
WITH
    tested_items AS (
        SELECT hash(sense, feature_id) AS test_id, first(sense) AS sense, first(relation) AS relation, first(feature_id) AS feature_id
        FROM query_table(observed_sums) GROUP BY test_id HAVING sum(count) >= min_count
    ),
    tested_sides AS (
        SELECT test_id, preposition, hash(preposition, sense, relation) AS population, feature_id AS item
        FROM (SELECT *, unnest([target_a, target_b]) AS preposition FROM tested_items)
    ),
    tested_totals AS (
        SELECT population, item, coalesce(count, 0) AS count, coalesce(y, 0) AS y
        FROM tested_sides LEFT JOIN (SELECT population, feature_id AS item, count, y FROM query_table(observed_sums)) USING (population, item)
    ),
    population_texts AS (
        SELECT population, text_id, sum(weight::DOUBLE) AS x, sum(weight::DOUBLE * weight) AS squared_weights
        FROM query_table(observations) GROUP BY population, text_id HAVING x > 0
    ),
    sized_population_texts AS (
        FROM population_texts JOIN (SELECT population, sum(x) AS population_x FROM population_texts GROUP BY ALL) USING (population)
    ),
    text_cells AS (
        SELECT population, feature_id AS item, y, x, population_x
        FROM (SELECT population, feature_id, text_id, sum(weight::DOUBLE) AS y FROM query_table(observations) GROUP BY ALL)
        -- The list gives this an estimate of one row, so that DuckDB builds the join's hash table on it.
        JOIN (SELECT unnest(list(struct_pack(population, text_id, x, population_x)), recursive := true) FROM sized_population_texts)
            USING (population, text_id)
    ),
    side_estimates AS (
        SELECT preposition, test_id, sum_count::BIGINT AS count, share, variance, sample_size, df
        FROM internal.estimate_sized_shares('tested_totals', 'text_cells', 'sized_population_texts') JOIN tested_sides USING (population, item)
    ),
    paired_estimates AS (
        SELECT
            test_id, a.count AS count_a, a.share AS share_a, a.variance AS variance_a, a.sample_size AS sample_size_a, a.df AS df_a,
            b.count AS count_b, b.share AS share_b, b.variance AS variance_b, b.sample_size AS sample_size_b, b.df AS df_b
        FROM (FROM side_estimates WHERE preposition = target_a) a JOIN (FROM side_estimates WHERE preposition = target_b) b USING (test_id)
    ),
    item_tests AS (FROM internal.compare_shares('paired_estimates'))
SELECT
    sense, relation, feature_id, count_a, count_b, share_a, share_b, log_ratio, low, high, p, adjusted_p AS p_corrected,
    internal.compute_log_likelihood(
        share_a * sample_size_a, sample_size_a, share_a * sample_size_a + share_b * sample_size_b, sample_size_a + sample_size_b
    ) AS log_likelihood
FROM internal.apply_holm_correction('item_tests') JOIN tested_items USING (test_id);

-- Returns the columns of sketch_difference, with sense. A collocate favours the preposition of which it has at least
-- twice the share. Those are ranked by G², the significant ones first. Any other collocate of both is shared, and is
-- ranked by the lower of its two logDice scores.
CREATE OR REPLACE MACRO internal.compare_collocates(observations, populations, stored_cells, feature_totals, target_a, target_b, n, min_count) AS TABLE
WITH
    collocate_sums AS (FROM internal.sum_observations(observations, populations)),
    estimated_cells AS (FROM internal.estimate_sketch_cells('collocate_sums', stored_cells)),
    paired_scores AS (
        SELECT
            hash(sense, hash(relation, feature)) AS scored_id, first(feature) AS feature,
            max(CASE WHEN preposition = target_a THEN log_dice END) AS log_dice_a,
            max(CASE WHEN preposition = target_b THEN log_dice END) AS log_dice_b
        FROM internal.add_log_dice('estimated_cells', feature_totals) GROUP BY scored_id
    ),
    classified_tests AS (
        SELECT *, CASE
            WHEN log_ratio >= 1 AND share_a > share_b THEN target_a
            WHEN log_ratio <= -1 AND share_b > share_a THEN target_b
        END AS favours
        FROM internal.test_collocates(observations, 'collocate_sums', target_a, target_b, min_count)
        JOIN paired_scores ON scored_id = hash(sense, feature_id)
    )
SELECT
    target_a AS preposition_a, target_b AS preposition_b, sense, relation, favours,
    row_number() OVER (
        PARTITION BY sense, relation, favours
        ORDER BY
            favours IS NOT NULL AND coalesce(p_corrected < 0.05, false) DESC,
            round(CASE WHEN favours IS NULL THEN least(log_dice_a, log_dice_b) ELSE abs(log_likelihood) END, 8) DESC, feature
    ) AS rank,
    feature, count_a, count_b, log_dice_a, log_dice_b, log_ratio, low, high, p, p_corrected
FROM classified_tests
WHERE favours IS NOT NULL OR (share_a > 0 AND share_b > 0)
QUALIFY rank <= coalesce(n, 4294967295);
