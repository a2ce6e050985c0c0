-- The feature sets that users saved.

-- name: list_feature_sets
FROM feature_sets ORDER BY name;

-- name: delete_feature_set
DELETE FROM feature_sets WHERE name = $name;

-- name: delete_counts
DELETE FROM cooccurrences WHERE relation = $name AND corpus = $corpus;

-- name: delete_content_hash
DELETE FROM content_hashes WHERE feature_set = $name AND corpus = $corpus;

-- name: insert_counts
INSERT INTO cooccurrences
SELECT {corpus}, {name}, preposition, feature, sum(
    if(count < 0 OR count <> floor(count), error('count must be a whole number, 0 or more, but is ' || count), count)
) AS total
FROM ({query})
WHERE preposition IS NOT NULL AND feature IS NOT NULL
GROUP BY preposition, feature
HAVING total > 0;

-- name: insert_content_hash
INSERT INTO content_hashes SELECT $corpus, $name, internal.compute_feature_set_hash($corpus, $name), $inputs;

-- name: describe_missing_rows
SELECT internal.describe_empty_feature_set($corpora, $name)
WHERE NOT EXISTS (FROM cooccurrences WHERE corpus IN $corpora AND relation = $name);
