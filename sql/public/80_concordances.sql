-- The sentences behind a count.

CREATE OR REPLACE MACRO concordance(corpora, target, features := NULL, collocate := NULL, n := 20, skip := 0, sample := NULL, seed := 0, sort := NULL, context := 0) AS TABLE
WITH
    -- Sorting without a sample needs all hits.
    selected_hits AS (
        FROM internal.find_hits(
            corpora, coalesce(target, ''), coalesce(features, CASE WHEN collocate IS NOT NULL THEN 'nouns-dep' END), collocate,
            coalesce(sample, CASE WHEN sort IS NULL THEN nullif(n, 0) END) + skip, sample IS NOT NULL, seed
        )
    ),
    page AS (FROM internal.select_page('selected_hits', coalesce(sample, nullif(n, 0)), skip, sort))
SELECT corpus, file, sentence, position, sent_id, before, word, after, text, object, governor, context_before, context_after, hits
FROM (
    FROM with_text('page') LEFT JOIN internal.read_context('page', context) USING (corpus, file, sentence)
    -- The validation is a separate branch, because DuckDB would skip it once it sees that an unknown relation matches nothing.
    UNION ALL BY NAME SELECT NULL AS text
    WHERE NOT (internal.validate_corpus_names(corpora, coalesce(features, 'window')) AND internal.validate_prepositions(target))
)
ORDER BY line;
COMMENT ON MACRO TABLE concordance IS 'The sentences behind a count, as prepdb examples returns them; n := 0 or NULL returns all.';
