-- The report's queries on the frequencies, spellings and collocates of prepositions. See report.sql for the placeholders.

-- name: frequencies
-- A fixed group that the lexicon also lists as a unit has a row in both sources. The larger count is used.
-- tag and classify read a unit instead of the prepositions in it, which leaves outside_units occurrences of those.
WITH counts AS (
    SELECT preposition, sum(count) AS count, sum(count) AS change, false AS is_unit
    FROM prepositions WHERE corpus IN {corpora} GROUP BY preposition
    UNION ALL
    SELECT preposition, sum(change), sum(change), is_unit
    FROM internal.unit_count_deltas WHERE corpus IN {corpora} AND relation = '' GROUP BY preposition, is_unit
)
SELECT
    preposition, max(count)::BIGINT AS frequency, sum(change)::BIGINT AS outside_units, bool_or(is_unit) AS is_unit,
    NOT bool_and(is_unit) AS is_counted
FROM counts
GROUP BY preposition
ORDER BY frequency DESC, preposition;

-- name: written_forms
-- The spellings of each preposition, the units that it begins, and whether it usually consists of several tokens.
WITH
    sampled_segments AS (FROM internal.sample_segments({corpora}) WHERE sample_key < sample_threshold),
    segment_rows AS (FROM internal.read_segments('occurrences', 'sampled_segments')),
    form_counts AS (
        SELECT
            preposition, nullif(unit, preposition) AS unit, coalesce(last_slot > slot, false) AS is_multiword,
            if(is_multiword, NULL, written_as) AS spelling, count(*) AS count
        FROM internal.filter_by_corpus('segment_rows', {corpora})
        WHERE is_counted(kind) OR kind = 'pronominal adverb'
        GROUP BY ALL
    )
SELECT
    preposition,
    coalesce(list(DISTINCT spelling ORDER BY spelling) FILTER (spelling <> preposition), []) AS spellings,
    coalesce(list(unit ORDER BY count DESC, unit) FILTER (unit IS NOT NULL), []) AS units,
    2 * sum(count * is_multiword::INTEGER) > sum(count) AS is_multiword
FROM form_counts
GROUP BY preposition
ORDER BY preposition;

-- name: languages
SELECT language FROM files SEMI JOIN internal.list_segments({corpora}) USING (corpus, file)
WHERE language IS NOT NULL
GROUP BY language
ORDER BY sum(tokens), language;

-- name: feature_sets
SELECT DISTINCT feature_set FROM content_hashes WHERE corpus IN {corpora} AND feature_set IS NOT NULL;

-- name: all_pairs
government({corpora}, n := NULL, thinned := {thinned});

-- name: government
-- The 200 strongest pairs of the corpus, and the 50 strongest of each preposition in each word class, or only 5 if
-- the others have a strength below 1.
-- class_total is the number of words of that class that take the preposition more often than chance.
WITH ranked_pairs AS (
    SELECT *, row_number() OVER (ORDER BY strength DESC, count DESC, governor, governor_class, preposition) AS rank
    FROM {pairs} WHERE strength > 0
)
SELECT
    governor, governor_class, preposition, shown_case, count, round(da_forms * count)::BIGINT AS pronominal_adverbs,
    round(share, 4) AS share, count(*) OVER (PARTITION BY preposition, governor_class) AS class_total, example
FROM ranked_pairs
QUALIFY rank <= 200 OR row_number() OVER (PARTITION BY preposition, governor_class ORDER BY rank) <= if(strength >= 1, 50, 5)
ORDER BY rank;

-- name: sketches
-- The rows of the macro sketch for all prepositions at once. A collocate needs 1 in 20,000 of its relation's counts.
WITH
    simple_cells AS (FROM internal.read_frequent_cells({corpora}, {simple_prepositions}, false)),
    unit_cells AS (FROM internal.read_frequent_cells({corpora}, {units}, true)),
    all_cells AS (SELECT *, false AS is_unit FROM simple_cells UNION ALL SELECT *, true FROM unit_cells),
    candidates AS (FROM internal.select_top_cells({corpora}, 'all_cells', 10))
SELECT preposition, relation, feature, count, round(log_dice, 1) AS log_dice
FROM candidates
QUALIFY row_number() OVER (PARTITION BY preposition, relation ORDER BY candidates.log_dice DESC, count DESC, feature) <= 10
ORDER BY preposition, relation, candidates.log_dice DESC, count DESC, feature;

-- name: neighbours
SELECT preposition, neighbour, round(cosine, 3) AS cosine FROM neighbours({corpora}, {counted_prepositions}, n := 8);
