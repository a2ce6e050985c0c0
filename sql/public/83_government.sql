-- Government: which words select which prepositions.

-- A word that occurs only with da-forms has no stored counts, so words are validated only if there is no pair.
CREATE OR REPLACE MACRO government(corpora, word := NULL, target := NULL, word_class := NULL, n := 20, min_count := 3, thinned := false) AS TABLE
WITH
    government_segments AS (FROM internal.sample_segments(corpora) WHERE sample_key < sample_threshold OR NOT thinned),
    entire_segments AS (FROM government_segments WHERE is_fully_selected AND NOT thinned),
    scanned_segments AS (FROM government_segments WHERE NOT is_fully_selected OR thinned),
    scanned_occurrences AS (FROM internal.read_corpus_occurrences('scanned_segments', corpora)),
    government_counts AS (FROM internal.sum_government_counts('entire_segments', 'scanned_occurrences', thinned)),
    scored_pairs AS (FROM internal.score_government_pairs('government_counts', corpora, word, target, word_class, min_count, thinned)),
    leading_pairs AS (FROM internal.list_leading_pairs('scored_pairs', n)),
    leading_occurrences AS (FROM internal.read_governor_occurrences('leading_pairs', 'government_segments', corpora)),
    leading_strengths AS (FROM internal.describe_government_pairs('leading_pairs', 'leading_occurrences')),
    trailing_pairs AS (FROM internal.list_trailing_pairs('scored_pairs', 'leading_strengths', n)),
    trailing_occurrences AS (FROM internal.read_governor_occurrences('trailing_pairs', 'government_segments', corpora)),
    all_strengths AS (FROM leading_strengths UNION ALL FROM internal.describe_government_pairs('trailing_pairs', 'trailing_occurrences')),
    ranked_pairs AS (FROM internal.rank_government_pairs('all_strengths', n)),
    ranked_segments AS (SELECT DISTINCT unnest(example_segments) AS segment FROM ranked_pairs),
    example_occurrences AS (FROM internal.read_governor_occurrences('ranked_pairs', 'ranked_segments', corpora)),
    example_sentences AS (FROM internal.read_segments('sentences', 'ranked_segments'))
SELECT * EXCLUDE (lemma, reflexive, rank) FROM internal.add_government_examples('ranked_pairs', 'example_occurrences', 'example_sentences')
UNION ALL BY NAME
SELECT NULL AS example WHERE NOT (internal.validate_corpus_names(corpora, NULL) AND internal.raise_unless_null(
    CASE WHEN NOT EXISTS (FROM ranked_pairs) THEN
        coalesce(internal.describe_unknown_preposition(target), internal.describe_unknown_governor(word::VARCHAR))
    END
))
ORDER BY strength DESC, count DESC, governor, governor_class, preposition;
COMMENT ON MACRO TABLE government IS 'prepdb government: the prepositions of a word, the governors of a target preposition, or the strongest pairs of all; thinned reads at most about 20 million tokens.';
