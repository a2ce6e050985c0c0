-- The sketches of many prepositions at once, for the report. A cell is a preposition, a relation and a feature.

-- Returns the cells of the list `targets` that have a count of at least 2 and of 1 in 20,000 of preposition_total.
CREATE OR REPLACE MACRO internal.read_frequent_cells(corpora, targets, units) AS TABLE
WITH
    target_counts AS NOT MATERIALIZED (
        FROM internal.read_counts(corpora, units) WHERE preposition IN (SELECT unnest(targets))
    ),
    target_totals AS (SELECT preposition, relation, sum(count)::DOUBLE AS preposition_total FROM target_counts GROUP BY ALL)
SELECT preposition, relation, feature, sum(count)::BIGINT AS count, preposition_total
FROM target_counts JOIN target_totals USING (preposition, relation)
-- In a single corpus without units, each cell is one row, so it can be filtered before the aggregation.
WHERE units OR len(corpora) > 1 OR (count >= 2 AND count >= 5e-5 * preposition_total)
GROUP BY preposition, relation, feature, preposition_total
HAVING sum(count) >= greatest(2, 5e-5 * preposition_total);

-- Returns the `n` cells with the highest log_dice in each preposition and relation, and any that tie with the last.
-- `cells` has the columns of read_frequent_cells and is_unit. A unit's feature totals include the changes by all units.
CREATE OR REPLACE MACRO internal.select_top_cells(corpora, cells, n) AS TABLE
WITH
    keyed_cells AS (SELECT *, hash(relation, feature) AS feature_id FROM query_table(cells)),
    feature_totals AS (
        SELECT feature_id, sum(count) AS total, sum(change) AS unit_change
        FROM (
            SELECT corpus, hash(relation, feature) AS feature_id, count, 0 AS change FROM cooccurrences
            UNION ALL
            SELECT corpus, hash(relation, feature), 0, change FROM internal.unit_count_deltas WHERE relation <> ''
        )
        WHERE corpus IN corpora AND feature_id IN (SELECT feature_id FROM keyed_cells)
        GROUP BY feature_id
    ),
    scored_cells AS (
        SELECT preposition, relation, feature, count, internal.compute_log_dice(
            count::DOUBLE, preposition_total, greatest(total + unit_change * is_unit::INTEGER, count)::DOUBLE
        ) AS log_dice
        FROM keyed_cells JOIN feature_totals USING (feature_id)
    ),
    cutoffs AS (SELECT preposition, relation, list_min(max(log_dice, n)) AS cutoff FROM scored_cells GROUP BY ALL)
SELECT scored_cells.* FROM scored_cells JOIN cutoffs USING (preposition, relation) WHERE log_dice >= cutoff;
