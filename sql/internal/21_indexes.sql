-- Reads the sentence ranges of schema/20_indexes.sql. A span is a whole sentence range, or one sentence of a split range.

-- Returns the maximum number of sentences in a range. Ranges end at multiples of it, so that no range crosses the
-- largest blocks that frequency tables use in place of documents.
CREATE OR REPLACE MACRO internal.get_max_range_length() AS 500;

-- Returns the number that stands for a preposition in sentence_ranges. Frequency tables group and join millions of
-- counts, which is much faster by a number than by a name.
CREATE OR REPLACE MACRO internal.identify_preposition(preposition) AS internal.compute_stable_hash(preposition);

-- Returns preposition_id and preposition for all counted prepositions, and for those in `target`.
CREATE OR REPLACE MACRO internal.list_preposition_ids(target) AS TABLE
SELECT internal.identify_preposition(preposition) AS preposition_id, preposition
FROM (SELECT preposition FROM prepositions UNION SELECT unnest(internal.ensure_list(target)));

-- Returns the sentence ranges of the segments in list_segments(corpora): corpus, file, segment, first, last, sentences,
-- tokens, document, inherited and split. A range is split if its sentences may differ in one of the lower-case metadata
-- `keys`, or in whether they belong to a subcorpus among `corpora`; with `by_subcorpus`, to any subcorpus.
CREATE OR REPLACE MACRO internal.list_sentence_ranges(corpora, keys, by_subcorpus := false) AS TABLE
SELECT
    corpus, file, segment, sentence_range.first, last, sentence_range.sentences, tokens, document, inherited,
    list_has_any(sentence_keys, keys::VARCHAR[]) OR (segment, sentence_range.first) IN (
        SELECT (segment, range_start) FROM internal.subcorpus_ranges
        WHERE (by_subcorpus OR subcorpus IN internal.ensure_list(corpora)) AND range_start IS NOT NULL
    ) AS split
FROM internal.sentence_ranges sentence_range JOIN internal.list_segments(corpora) USING (segment);

-- source: rows of list_sentence_ranges.
-- Returns a row for each span: corpus, file, sentence, last, sentences, tokens, document, inherited, segment, range_start,
-- split, and for single sentences comments, line, other_lines and text.
-- `sentence` is the span's first sentence, so that rows_in and add_metadata treat a span as a sentence.
CREATE OR REPLACE MACRO internal.expand_to_spans(source) AS TABLE
WITH
    expanded_source AS (FROM query_table(source)),
    split_source AS (SELECT segment, first, last, document FROM expanded_source WHERE split)
SELECT
    corpus, file, first AS sentence, last, sentences, tokens, document, inherited, segment, first AS range_start, split,
    '' AS comments, NULL::BIGINT AS line, NULL::VARCHAR AS other_lines, NULL::VARCHAR AS text
FROM expanded_source WHERE NOT split
UNION ALL
SELECT corpus, file, sentence, sentence, 1, tokens, document, inherited, sentence_row.segment, first, true, comments, line, other_lines, text
FROM internal.read_segments('sentences', 'split_source') sentence_row
JOIN internal.expand_to_buckets('split_source') range_bucket
    ON (range_bucket.segment, bucket) = (sentence_row.segment, internal.get_sentence_bucket(sentence))
WHERE internal.is_in_bucket(bits, sentence);

-- source: spans, with subcorpus, corpus, file, segment, range_start, sentence, last, sentences and tokens.
-- Returns their rows of subcorpus_ranges. Spans that together cover a sentence range become one row.
-- This is a macro because a migration calls it too.
CREATE OR REPLACE MACRO internal.build_subcorpus_ranges(source) AS TABLE
WITH
    member_spans AS (
        SELECT subcorpus, corpus, file, segment, range_start, sentence AS first, last, sentences, tokens FROM query_table(source)
    ),
    covered_ranges AS (
        SELECT subcorpus, corpus, file, segment, first AS range_start, first, last, sentences, tokens
        FROM internal.sentence_ranges JOIN (
            SELECT subcorpus, corpus, file, segment, range_start AS first, sum(sentences)::INTEGER AS sentences
            FROM member_spans GROUP BY ALL
        ) USING (segment, first, sentences)
    )
SELECT * REPLACE (NULL::INTEGER AS range_start) FROM covered_ranges
UNION ALL
FROM member_spans ANTI JOIN covered_ranges USING (subcorpus, segment, range_start);
