-- The steps of the public macro `concordance`. It counts the hits of each segment, selects hits by their number, and
-- reads only the segments that hold those. `prepdb examples` takes the same steps in flat SQL (queries/concordance.sql),
-- and shares the macros that draw and sort the hits.

-- Returns the numbers of `max_hits` hits (all if it is NULL): the first ones, or a random sample if `is_random`.
-- Input: `source` has one row, whose column total is the number of hits. They are numbered from 0 in text order.
-- Result: hit_number, total, and rank, the order of selection.
CREATE OR REPLACE MACRO internal.draw_hit_numbers(source, max_hits, is_random, seed) AS TABLE
SELECT
    CASE WHEN is_random THEN floor(total * random_draw('examples', draw_index, 0, seed := seed))::BIGINT ELSE draw_index END AS hit_number,
    total, min(draw_index) AS rank
FROM (
    -- Random draws are with replacement. This many draws yield max_hits distinct hits, or all hits, except with a
    -- probability of 1 in 10^10.
    SELECT total, unnest(range(CASE
        WHEN NOT is_random THEN least(max_hits, total)
        WHEN total > 4 * max_hits THEN 2 * max_hits + 50
        ELSE (total * (ln(total) + 25))::BIGINT
    END)) AS draw_index
    FROM query_table(source) WHERE total > 0
)
GROUP BY total, hit_number ORDER BY rank LIMIT max_hits;

-- Returns a key that sorts `text` regardless of letter case and accents.
CREATE OR REPLACE MACRO internal.get_sort_key(text) AS strip_accents(lower(text));

-- Returns such a key that also keeps equal words together.
CREATE OR REPLACE MACRO internal.get_word_sort_key(word) AS internal.get_sort_key(word) || ' ' || word;

-- Computes the key for sorting by the context on one `side`, left or right: the three nearest words, the nearest first.
-- Input: `source` has the columns corpus, file, sentence, position, preposition, slot and last_slot. `token_source` has
-- the rows of its sentences in the Parquet table tokens.
-- Result: corpus, file, sentence, position, preposition and context_sort_key, for each hit with a word on that side.
CREATE OR REPLACE MACRO internal.compute_context_sort_keys(source, token_source, side) AS TABLE
SELECT
    corpus, file, sentence, position, preposition,
    internal.get_sort_key(concat_ws(
        ' ', max(word) FILTER (distance = 1), max(word) FILTER (distance = 2), max(word) FILTER (distance = 3)
    )) AS context_sort_key
FROM (SELECT corpus, file, sentence, slot, coalesce(multiword, form) AS word FROM query_table(token_source) WHERE slot > 0)
JOIN (
    SELECT
        corpus, file, sentence, position, preposition, distance,
        CASE side WHEN 'left' THEN slot - distance ELSE last_slot + distance END AS slot
    FROM query_table(source), (VALUES (1), (2), (3)) distances(distance) WHERE side IN ('left', 'right')
) USING (corpus, file, sentence, slot)
GROUP BY corpus, file, sentence, position, preposition;

-- Returns the occurrences of `target` in the segments of `source` that have the feature, with the column segment.
CREATE OR REPLACE MACRO internal.match_occurrences(source, corpora, target, relation_name, feature_name) AS TABLE
WITH
    segment_occurrences AS (FROM internal.read_segments('occurrences', source)),
    target_occurrences AS (
        SELECT * REPLACE (CASE kind WHEN 'unit' THEN 'preposition' ELSE kind END AS kind)
        FROM internal.filter_by_corpus('segment_occurrences', corpora)
        WHERE internal.get_occurrence_name(kind, preposition, unit, written_as) = target
    )
FROM with_feature('target_occurrences', relation_name, feature_name);

-- Returns `max_hits` hits (all if it is NULL): the first in text order, or a random sample if `is_random`.
-- Result: corpus, file, sentence, position, preposition, slot, last_slot, object, governor; rank, the order of
-- selection; and hits, the number of all hits.
CREATE OR REPLACE MACRO internal.find_hits(corpora, target, relation_name, feature_name, max_hits, is_random, seed) AS TABLE
WITH
    -- The indexed count is only an upper bound if an unindexed collocate or a subcorpus restricts the hits.
    candidate_segments AS (
        SELECT
            segment, corpus, file, first, indexed_count,
            is_fully_selected AND (relation_name IS NULL OR indexed_relation <> '') AS is_exact
        FROM internal.list_segments(corpora) JOIN (
            SELECT segment, relation AS indexed_relation, sum(count)::BIGINT AS indexed_count FROM internal.occurrence_index
            WHERE name = target
                AND word = CASE WHEN relation_name IN internal.list_indexed_relations() THEN coalesce(feature_name, '') ELSE '' END
                AND relation = CASE WHEN word = '' THEN '' ELSE relation_name END
            GROUP BY segment, relation
        ) USING (segment)
    ),
    inexact_segments AS (FROM candidate_segments WHERE NOT is_exact),
    segment_offsets AS (
        SELECT segment, hit_count, (sum(hit_count) OVER (ORDER BY corpus, file, first))::BIGINT - hit_count AS hit_offset
        FROM (
            SELECT segment, corpus, file, first, CASE WHEN is_exact THEN indexed_count ELSE scanned_count END AS hit_count
            FROM candidate_segments LEFT JOIN (
                SELECT segment, count(*) AS scanned_count
                FROM internal.match_occurrences('inexact_segments', corpora, target, relation_name, feature_name) GROUP BY segment
            ) USING (segment)
        )
        WHERE hit_count > 0
    ),
    hit_total AS (SELECT sum(hit_count)::BIGINT AS total FROM segment_offsets),
    drawn_hits AS (
        SELECT segment, hit_number - hit_offset + 1 AS number_in_segment, rank, total AS hits
        FROM internal.draw_hit_numbers('hit_total', max_hits, is_random, seed) ASOF JOIN segment_offsets ON hit_number >= hit_offset
    )
SELECT * EXCLUDE (segment, number_in_segment)
FROM (
    SELECT
        segment, corpus, file, sentence, position, preposition, slot, last_slot, object, governor,
        row_number() OVER (PARTITION BY segment ORDER BY sentence, position) AS number_in_segment
    FROM internal.match_occurrences('drawn_hits', corpora, target, relation_name, feature_name)
)
JOIN drawn_hits USING (segment, number_in_segment);

-- Sorts the result of find_hits by `sort` and then by rank, and returns one page of it, with line: the order on the page.
CREATE OR REPLACE MACRO internal.select_page(source, page_size, skip, sort) AS TABLE
WITH
    unsorted_hits AS (FROM query_table(source)),
    hit_tokens AS (FROM internal.read_sentence_rows('tokens', 'unsorted_hits') WHERE sort IN ('left', 'right'))
SELECT *, row_number() OVER (ORDER BY sort_key, rank) AS line
FROM (
    SELECT *, CASE
        WHEN sort IS NULL OR sort IN ('left', 'right') THEN coalesce(context_sort_key, '')
        WHEN sort = 'object' THEN internal.get_word_sort_key(object)
        WHEN sort = 'governor' THEN internal.get_word_sort_key(governor)
        ELSE error('sort must be left, right, object or governor, not ''' || sort || '''.')
    END AS sort_key
    FROM unsorted_hits LEFT JOIN internal.compute_context_sort_keys('unsorted_hits', 'hit_tokens', sort)
    USING (corpus, file, sentence, position, preposition)
    ORDER BY sort_key, rank LIMIT page_size OFFSET skip
);
