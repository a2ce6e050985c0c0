-- The samples and statistics from which classify learns word vectors and fixed phrases.

-- name: samples
-- Draws both samples in one scan. `rates` has the columns preposition, word_rate and clustering_rate, which are the
-- fractions of that preposition's occurrences to read.
-- The draws are those of random_draw, and take most of the time. Their common text is built once, and the join with
-- `outcomes` evaluates them once, where a filter would be followed by a projection that repeats them.
WITH
    keyed_rows AS (
        SELECT *, concat(' ', file, ' ', sentence, ' ', position) AS token_key
        FROM rows_in('preposition_uses', $corpora) JOIN rates USING (preposition)
    ),
    outcomes (outcome, is_in_word_sample, is_clustered) AS (VALUES (1, true, false), (2, false, true), (3, true, true))
SELECT
    corpus, file, sentence, position, preposition, object, object_word(object, object_class) AS word, object_class,
    object_case, governor, governor_class, adjectives[1] AS adjective, object_position - position AS distance,
    is_in_word_sample, is_clustered
FROM keyed_rows JOIN outcomes ON outcome =
    (word_rate >= 1 OR internal.compute_draw('words' || token_key) < word_rate)::INTEGER
    + 2 * (clustering_rate >= 1 OR internal.compute_draw($seed || token_key) < clustering_rate)::INTEGER;

-- name: features
-- Returns the columns that classify vectorizes or stores, for the rows of occurrence_rows in the query `source`.
-- Fetching text takes most of the time, so segment stands for corpus and file, and a hash for each vectorized column.
WITH source_rows AS ({source})
SELECT
    segment, sentence, position, object, governor, object_position, hash(object_word(object, object_class)) AS word_hash,
    hash(COLUMNS('^(preposition|governor|object_case|object_class|governor_class)$')) AS "\0_hash"
FROM internal.merge_units('source_rows')
WHERE preposition IN {prepositions};

-- name: hash_texts
SELECT hash(text::VARCHAR) FROM texts ORDER BY index;

-- name: fixed_phrases
-- Returns the pairs of preposition and object in `sample` that are fixed phrases, such as `vor allem` and `in fact`.
-- A pattern is a pair with one distance and one adjective. Counts are scaled from the sample to the corpus by `rates`.
WITH
    patterns AS (
        SELECT
            preposition, object, word, is_lexical(object_class) AS has_lexical_object, distance, adjective,
            round(count(*) / any_value(word_rate))::BIGINT AS frequency
        FROM sample JOIN rates USING (preposition)
        WHERE object IS NOT NULL
        GROUP BY preposition, object, word, has_lexical_object, distance, adjective
    ),
    preposition_totals AS (SELECT preposition, sum(frequency) AS preposition_count FROM patterns GROUP BY ALL),
    frequent_patterns AS (
        SELECT object
        FROM patterns LEFT JOIN preposition_totals USING (preposition)
        GROUP BY preposition, object, distance, adjective, preposition_count
        HAVING sum(frequency) >= greatest(8, 0.005 * preposition_count)
    ),
    word_totals AS (SELECT word, sum(frequency) AS word_count FROM patterns GROUP BY ALL),
    totals AS (
        SELECT
            *,
            sum(frequency) OVER (PARTITION BY preposition, object, distance, adjective) AS pattern_count,
            sum(frequency) OVER (PARTITION BY preposition, object) AS pair_count,
            -- These two count the object, and its pattern, with all other prepositions.
            sum(frequency) OVER (PARTITION BY object) - pair_count AS other_pair_count,
            sum(frequency) OVER (PARTITION BY object, distance, adjective) - pattern_count AS other_pattern_count
        FROM patterns
        SEMI JOIN frequent_patterns USING (object)  -- The windows would take long on all other objects.
        LEFT JOIN preposition_totals USING (preposition)
        LEFT JOIN word_totals USING (word)
    )
SELECT DISTINCT preposition, object
FROM totals
WHERE
    -- The pattern is frequent.
    pattern_count >= greatest(8, 0.005 * preposition_count)
    -- The pair almost always has this pattern, and the pattern is short.
    AND pattern_count >= 0.8 * pair_count AND abs(distance) <= 3
    -- A large share of the object's occurrences is with this preposition.
    AND pair_count >= 0.4 * word_count
    AND (
        -- Other prepositions take the object in other patterns: compare `vor Ort` and `an dem Ort`. This excludes
        -- `aus Berlin`, which has the pattern of `in Berlin`.
        other_pattern_count < 0.4 * other_pair_count
        -- Other prepositions rarely take the object.
        OR pair_count >= 0.9 * word_count
        -- The object is a function word.
        OR (NOT has_lexical_object AND pattern_count >= 0.02 * preposition_count AND pair_count > 0.5 * word_count)
    )
ORDER BY ALL;

-- name: pair_occurrences
-- A table expression for the occurrences of the rows of `pairs` (preposition, object).
(SELECT *, 1 AS count FROM rows_in('preposition_uses', $corpora) SEMI JOIN pairs USING (preposition, object));

-- name: describe_pairs
-- Returns each pair of preposition and object in the placeholder `source`, with its total `count` and the most common
-- wording of its first `example_count` occurrences.
WITH
    matches AS (
        SELECT
            corpus, file, sentence, preposition, object,
            least(position, object_position) AS first_position,
            greatest(position, object_position) AS last_position,
            count
        FROM {source}
    ),
    pair_summaries AS MATERIALIZED (
        SELECT
            preposition, object, sum(count)::BIGINT AS occurrences,
            min(struct_pack(corpus, file, sentence, first_position, last_position), {example_count}) AS first_matches
        FROM matches
        GROUP BY preposition, object
    ),
    examples AS MATERIALIZED (SELECT preposition, object, unnest(first_matches, recursive := true) FROM pair_summaries),
    wordings AS (
        SELECT
            preposition, object,
            trim(string_agg(coalesce(multiword, form) || if(space_after, ' ', ''), '' ORDER BY position)) AS phrase
        FROM internal.read_sentence_rows('tokens', 'examples') JOIN examples USING (corpus, file, sentence)
        WHERE CASE WHEN position < first_position THEN false ELSE position <= last_position END
        GROUP BY preposition, object, corpus, file, sentence, first_position
    ),
    most_common_wordings AS (
        SELECT preposition, object, max(phrase) AS phrase FROM wordings GROUP BY preposition, object, lower(phrase)
        QUALIFY row_number() OVER (PARTITION BY preposition, object ORDER BY count(*) DESC, max(phrase)) = 1
    )
SELECT preposition, object, phrase, occurrences
FROM pair_summaries JOIN most_common_wordings USING (preposition, object)
ORDER BY preposition, occurrences DESC, object;
