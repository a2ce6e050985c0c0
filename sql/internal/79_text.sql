-- Reconstruction of sentence text from tokens.

-- Adds the text of each occurrence's sentence, limited to `max_distance` tokens on each side unless that is NULL.
-- Input: `source` has the columns corpus, file, sentence, position and last_slot. `token_source` and `sentence_source`
-- have the rows of its sentences in the Parquet tables. Python passes flat scans, which DuckDB binds much faster.
-- Result: the columns of `source`; sent_id; before, word and after, which together are text; and token_texts, the list
-- of all tokens of the sentence, each with its trailing space.
CREATE OR REPLACE MACRO internal.join_sentence_text(source, token_source, sentence_source, max_distance) AS TABLE
SELECT
    * EXCLUDE (keyword_end, leading_text, keyword_text, trailing_text),
    leading_text AS before,
    rtrim(keyword_text) AS word,
    rtrim(keyword_text[length(rtrim(keyword_text)) + 1:] || trailing_text) AS after,
    rtrim(leading_text || keyword_text || trailing_text) AS text
FROM (
    SELECT
        source_row.*, sentence_ids.sent_id, token_texts,
        least(greatest(list_position(token_slots, nullif(last_slot, 0)), position), position + max_distance) AS keyword_end,
        array_to_string(token_texts[greatest(position - max_distance, 1):position - 1], '') AS leading_text,
        array_to_string(token_texts[position:keyword_end], '') AS keyword_text,
        array_to_string(token_texts[keyword_end + 1:coalesce(position + max_distance, -1)], '') AS trailing_text
    FROM query_table(source) source_row
    JOIN (
        SELECT
            corpus, file, sentence,
            list(coalesce(multiword, form) || CASE WHEN space_after::BOOLEAN THEN ' ' ELSE '' END ORDER BY position) AS token_texts,
            list(slot ORDER BY position) AS token_slots
        FROM query_table(token_source) GROUP BY corpus, file, sentence
    ) USING (corpus, file, sentence)
    JOIN (SELECT corpus, file, sentence, internal.extract_sent_id(comments) AS sent_id FROM query_table(sentence_source)) sentence_ids
        USING (corpus, file, sentence)
);

-- Returns the result of join_sentence_text without token_texts, and finds the partitions itself.
CREATE OR REPLACE MACRO internal.add_sentence_text(source, max_distance) AS TABLE
WITH
    source_rows AS (FROM query_table(source)),
    source_tokens AS (FROM internal.read_sentence_rows('tokens', 'source_rows')),
    source_sentences AS (FROM internal.read_sentence_rows('sentences', 'source_rows'))
SELECT * EXCLUDE (token_texts) FROM internal.join_sentence_text('source_rows', 'source_tokens', 'source_sentences', max_distance);

-- Reads up to `sentence_count` sentences on each side of a sentence, within its document. Python also calls it.
-- Input: `source` has the columns corpus, file and sentence.
-- Result: corpus, file, sentence, context_before, context_after. It is empty if `sentence_count` is 0.
CREATE OR REPLACE MACRO internal.read_context(source, sentence_count) AS TABLE
WITH
    context_keys AS (
        SELECT corpus, file, centre, (centre + unnest(range(-sentence_count, sentence_count + 1)))::INTEGER AS sentence
        FROM (SELECT DISTINCT corpus, file, sentence AS centre FROM query_table(source))
    ),
    context_sentences AS (
        FROM context_keys JOIN (
            SELECT corpus, file, sentence, text, coalesce(internal.extract_document_id(inherited), '') AS document
            FROM internal.read_sentence_rows('sentences', 'context_keys')
        ) USING (corpus, file, sentence)
        QUALIFY document = max(CASE WHEN sentence = centre THEN document END) OVER (PARTITION BY corpus, file, centre)
    )
SELECT
    corpus, file, centre AS sentence,
    string_agg(text, ' ' ORDER BY context_sentences.sentence) FILTER (context_sentences.sentence < centre) AS context_before,
    string_agg(text, ' ' ORDER BY context_sentences.sentence) FILTER (context_sentences.sentence > centre) AS context_after
FROM context_sentences WHERE sentence_count > 0 GROUP BY corpus, file, centre;
