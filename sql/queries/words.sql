-- The queries that interpret a word as a user has typed it.

-- name: strip_reflexive
SELECT internal.strip_reflexive($text::VARCHAR);

-- name: find_reflexive_pronouns
-- Those of $forms that are reflexive pronouns in a sample of the files whose language has no fixed citation form.
WITH sampled_segments AS (
    FROM internal.sample_segments($corpora)
    SEMI JOIN (FROM files WHERE internal.cite_reflexive('', language) IS NULL) USING (corpus, file)
    WHERE sample_key < sample_threshold
)
SELECT DISTINCT lower(form) FROM internal.read_segments('tokens', 'sampled_segments')
WHERE lower(form) IN $forms AND internal.is_reflexive_pronoun(feats, xpos, deprel);

-- name: list_governor_frequencies
SELECT feature, sum(count)::BIGINT AS frequency FROM cooccurrences WHERE corpus IN $corpora AND relation IN $relations
GROUP BY feature ORDER BY frequency DESC, feature;

-- name: count_governor
SELECT coalesce(sum(count), 0)::BIGINT FROM cooccurrences WHERE feature = $word AND corpus IN $corpora AND relation IN $relations;
