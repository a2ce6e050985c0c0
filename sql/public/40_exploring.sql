-- Queries on the collocates of a preposition.

CREATE OR REPLACE MACRO neighbours(corpora, target, features := 'nouns-dep', n := 10, min_count := 10) AS TABLE
WITH
    cells AS (
        SELECT preposition, feature, count, ppmi
        FROM pooled_associations(corpora, features, units := internal.is_unit_name(corpora, target))
    ),
    norms AS (
        SELECT preposition, sqrt(sum(ppmi * ppmi)) AS norm, sum(count) AS total FROM cells GROUP BY preposition
    ),
    dot_products AS (
        SELECT
            target_cells.preposition, neighbour_cells.preposition AS neighbour,
            sum(target_cells.ppmi * neighbour_cells.ppmi) AS dot_product
        FROM cells target_cells JOIN cells neighbour_cells USING (feature)
        WHERE target_cells.preposition IN internal.ensure_list(target) AND neighbour_cells.preposition <> target_cells.preposition
            AND target_cells.ppmi > 0 AND neighbour_cells.ppmi > 0
        GROUP BY ALL
    )
SELECT dot_products.preposition, neighbour, dot_product / target_norms.norm / neighbour_norms.norm AS cosine
FROM dot_products
JOIN norms target_norms USING (preposition)
JOIN norms neighbour_norms ON neighbour_norms.preposition = neighbour
WHERE neighbour_norms.total >= min_count
QUALIFY row_number() OVER (PARTITION BY dot_products.preposition ORDER BY cosine DESC, neighbour) <= n
UNION ALL BY NAME SELECT NULL AS neighbour WHERE NOT internal.validate_collocation_query(corpora, target, features)
ORDER BY preposition, cosine DESC, neighbour;
COMMENT ON MACRO TABLE neighbours IS 'The n prepositions nearest to each target, by the cosine of their PPMI vectors.';

CREATE OR REPLACE MACRO profile(corpora, target, n := 10, min_share := 0) AS TABLE
WITH
    -- The corpora are pooled, so the column corpus is a constant.
    all_counts AS (
        SELECT 0 AS corpus, relation, preposition, count
        FROM internal.read_counts(corpora, internal.is_unit_name(corpora, target))
    ),
    target_cells AS (
        SELECT relation, preposition, feature, count, marginal AS preposition_total, total
        FROM internal.sum_counts(corpora, internal.is_unit_name(corpora, target))
        JOIN internal.compute_marginals('all_counts', 'preposition') USING (relation, preposition)
        WHERE preposition IN internal.ensure_list(target) AND count >= min_share * marginal
    ),
    -- Unlike associate(), this computes the marginals of the targets' features only, and therefore no smoothed total.
    target_feature_counts AS (
        SELECT 0 AS corpus, relation, feature, count
        FROM internal.read_counts(corpora, internal.is_unit_name(corpora, target))
        WHERE hash(feature) IN (SELECT DISTINCT hash(feature) FROM target_cells)
    ),
    cells_with_totals AS (
        SELECT target_cells.*, marginal AS feature_total, NULL::DOUBLE AS smoothed_total
        FROM target_cells JOIN internal.compute_marginals('target_feature_counts', 'feature') USING (relation, feature)
    ),
    collocates AS (
        SELECT preposition, relation, feature, count, ppmi, log_dice, log_likelihood
        FROM internal.compute_measures('cells_with_totals')
        WHERE count > expected AND log_likelihood > 0
    ),
    -- Filtering by the nth highest score avoids sorting millions of collocates. max(x, n) requires n below a million.
    thresholds AS (
        SELECT
            preposition, relation,
            CASE WHEN n < 1e5 THEN max(log_likelihood, least(greatest(n, 1), 1e5)::BIGINT)[-1] ELSE 0 END AS threshold
        FROM collocates GROUP BY preposition, relation
    )
SELECT
    preposition, relation,
    row_number() OVER (PARTITION BY preposition, relation ORDER BY log_likelihood DESC, feature) AS rank,
    feature, count, ppmi, log_dice, log_likelihood
FROM collocates JOIN thresholds USING (preposition, relation)
WHERE log_likelihood >= threshold
QUALIFY rank <= n
UNION ALL BY NAME
SELECT NULL AS feature WHERE NOT (internal.validate_corpus_names(corpora, NULL) AND internal.validate_prepositions(target))
ORDER BY preposition, relation, rank;
COMMENT ON MACRO TABLE profile IS 'Each target''s n strongest collocates in each relation, by log-likelihood, among those with at least min_share of its counts.';

CREATE OR REPLACE MACRO contrast(corpora_a, corpora_b, target, features := 'nouns-dep') AS TABLE
WITH
    counts_a AS (
        SELECT cells.feature, cells.count FROM pooled(corpora_a, features, units := internal.is_unit_name(corpora_a, target)) cells
        WHERE cells.preposition = target
    ),
    counts_b AS (
        SELECT cells.feature, cells.count FROM pooled(corpora_b, features, units := internal.is_unit_name(corpora_b, target)) cells
        WHERE cells.preposition = target
    ),
    paired_counts AS (
        SELECT
            feature, coalesce(counts_a.count, 0) AS count_a, coalesce(counts_b.count, 0) AS count_b,
            (sum(counts_a.count) OVER ())::DOUBLE AS total_a, (sum(counts_b.count) OVER ())::DOUBLE AS total_b
        FROM counts_a FULL JOIN counts_b USING (feature)
    )
FROM (
    SELECT
        feature, count_a, count_b,
        log2((greatest(count_a, 0.5) / total_a) / (greatest(count_b, 0.5) / total_b)) AS log_ratio,
        internal.compute_log_likelihood(count_a, total_a, count_a + count_b, total_a + total_b) AS log_likelihood
    FROM paired_counts
    UNION ALL BY NAME SELECT NULL AS feature WHERE NOT internal.validate_prepositions(target)
)
ORDER BY abs(log_likelihood) DESC, feature;
COMMENT ON MACRO TABLE contrast IS 'A preposition''s collocates by how much two corpora differ; positive values favour the first.';
