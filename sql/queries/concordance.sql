-- The steps of a concordance. {occurrences} is the flat query of queries/search.sql, and {scan} lists partitions.

-- name: count_hits
SELECT segment, count(*) FROM ({occurrences}) GROUP BY segment;

-- name: select_in_text_order
-- Without MATERIALIZED, DuckDB would scan each partition twice: for the sort keys, and for the other columns.
WITH segment_hits AS MATERIALIZED (SELECT * EXCLUDE (segment, weight) FROM ({occurrences}))
FROM segment_hits ORDER BY corpus, file, sentence, position, preposition LIMIT {limit} OFFSET {skip};

-- name: draw_hit_numbers
WITH hit_total AS (SELECT {total}::BIGINT AS total)
SELECT hit_number FROM internal.draw_hit_numbers('hit_total', {sample_size}, true, $seed) ORDER BY rank;

-- name: select_drawn_hits
-- `drawn_hits` has the columns segment, number_in_segment and rank.
SELECT * EXCLUDE (segment, weight, number_in_segment, rank)
FROM (
    SELECT *, row_number() OVER (PARTITION BY segment ORDER BY sentence, position, preposition) - 1 AS number_in_segment
    FROM ({occurrences})
)
JOIN drawn_hits USING (segment, number_in_segment)
ORDER BY rank;

-- name: select_run_hits
-- The first occurrences of a run by rank, each with the number of all matches.
WITH
    run_rows AS NOT MATERIALIZED (FROM ({run_rows}) WHERE {preposition_condition}),
    run_matches AS NOT MATERIALIZED (FROM internal.filter_by_corpus('run_rows', {corpora}) {filter_join})
SELECT corpus, file, sentence, position, preposition, {run_columns} (SELECT count(*) FROM run_matches) AS hits
FROM ({ranking}) ORDER BY rank, corpus, file, sentence, position LIMIT {limit};

-- name: select_class_rows
FROM ({classes}) WHERE class = {class_number};

-- name: select_sense_rows
-- Uncertain occurrences are shown for labelling, so those that have a label are excluded.
FROM ({tags}) ANTI JOIN (FROM labels WHERE {uncertain}) USING (corpus, file, sentence, position)
WHERE sense = {sense} OR {sense} IS NULL;

-- name: join_filtered_occurrences
SEMI JOIN ({occurrences}) USING (corpus, file, sentence, position);

-- name: rank_randomly
-- The occurrences of a run may be a weighted sample. Taking the lowest ranks samples them in proportion to weight.
SELECT *, -ln(1 - random_draw(corpus || file, sentence, position, seed := {seed})) / weight AS rank
FROM run_matches WHERE weight > 0;

-- name: rank_by_certainty
SELECT *, if({uncertain}, probability, 0) AS rank FROM run_matches;

-- name: rank_by_typicality
-- For a frequent sense, only about 10,000 occurrences, spread evenly over the corpus, are ranked by typicality. The
-- remaining ones follow in descending order of confidence.
WITH
    sampling_step AS MATERIALIZED (SELECT greatest(count(*) // 10000, 1) AS step FROM run_matches),
    sampled_matches AS MATERIALIZED (FROM run_matches WHERE sentence % (FROM sampling_step) = 0)
SELECT corpus, file, sentence, position, preposition, rank::DOUBLE AS rank FROM by_typicality('sampled_matches')
UNION ALL
SELECT corpus, file, sentence, position, preposition, 1e9 - coalesce(confidence, 0)::DOUBLE FROM run_matches
WHERE sentence % (FROM sampling_step) <> 0 AND (SELECT coalesce(count(*) < {limit}, true) FROM sampled_matches);

-- name: select_by_key
-- `hit_keys` identifies occurrences, and numbers them in the column rank.
SELECT hit_keys.* EXCLUDE (rank), {columns}
FROM hit_keys JOIN (FROM ({occurrences}) WHERE sentence IN (SELECT sentence FROM hit_keys))
USING (corpus, file, sentence, position, preposition)
ORDER BY rank;

-- name: sort_by_word
-- The query `hits` has a column rank, which breaks ties.
SELECT *, internal.get_word_sort_key({column}) AS sort_key FROM ({hits})
ORDER BY sort_key, rank, corpus, file, sentence, position, preposition LIMIT {limit};

-- name: sort_by_context
WITH unsorted_hits AS MATERIALIZED ({hits}), scanned_tokens AS NOT MATERIALIZED (FROM {scan})
SELECT unsorted_hits.*, coalesce(context_sort_key, '') AS sort_key
FROM unsorted_hits LEFT JOIN internal.compute_context_sort_keys('unsorted_hits', 'scanned_tokens', {side})
USING (corpus, file, sentence, position, preposition)
ORDER BY sort_key, rank, corpus, file, sentence, position, preposition LIMIT {limit};

-- name: select_unranked_hits
SELECT * EXCLUDE (segment, weight), 0 AS rank FROM ({occurrences});

-- name: select_ranked_hits
FROM ranked_hits;

-- name: select_phrases
WITH batch_phrases AS MATERIALIZED (SELECT * EXCLUDE ({excluded_columns}) FROM ({occurrences}) {sample_join})
FROM batch_phrases ORDER BY corpus, file, sentence, position, preposition LIMIT {limit};

-- name: join_sample
-- The preposition is not compared, because a run names the unit where a search for all prepositions has its first word.
SEMI JOIN sample_keys USING (corpus, file, sentence, position);

-- name: read_tokens
-- The tokens of the sentences with the numbers {numbers}, each after a row at position 0 that has its sent_id.
-- DuckDB applies a subquery on the sentence number before it decodes the other columns, unlike a join or a literal list.
SELECT corpus, file, sentence, position, coalesce(multiword, form) AS text, space_after, slot
FROM {token_scan} WHERE sentence IN (SELECT unnest({numbers}))
UNION ALL
SELECT corpus, file, sentence, 0, internal.extract_sent_id(comments), 0, 0
FROM {sentence_scan} WHERE sentence IN (SELECT unnest({numbers}));

-- name: read_context
FROM internal.read_context('sentence_keys', {sentence_count});

-- name: read_conllu
-- `sentence_keys` has the columns corpus, file and sentence.
WITH
    sentence_rows AS (FROM internal.read_sentence_rows('sentences', 'sentence_keys')),
    token_rows AS (FROM internal.read_sentence_rows('tokens', 'sentence_keys'))
SELECT corpus, file, sentence, string_agg(line || chr(10), '' ORDER BY place) AS conllu
FROM conllu_lines('sentence_rows', 'token_rows') GROUP BY ALL;
