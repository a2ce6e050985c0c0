-- Divides corpora into groups and texts. A span is a whole sentence range or a single sentence (see
-- internal.expand_to_spans). Its column `parts` is a list with its value in each grouping.

-- Returns the metadata key that `by_key` names, in lower case. The prefix `metadata.` distinguishes a key from a
-- built-in grouping of the same name.
CREATE OR REPLACE MACRO internal.get_grouping_key(by_key) AS regexp_replace(lower(by_key::VARCHAR), '^metadata\.', '');

-- Returns the groupings that need no metadata key.
CREATE OR REPLACE MACRO internal.list_built_in_groupings() AS ['file', 'subcorpus', 'corpus', 'document', 'language'];

-- Returns the metadata key that `text_option` names, or NULL if it is NULL or a built-in unit.
CREATE OR REPLACE MACRO internal.get_text_key(text_option) AS CASE
    WHEN lower(text_option::VARCHAR) NOT IN ('document', 'file', 'block', 'sentence') THEN internal.get_grouping_key(text_option)
END;

-- Returns the parts of a group that consists of all of `corpora`.
CREATE OR REPLACE MACRO internal.get_pooled_parts(corpora) AS [array_to_string(internal.ensure_list(corpora), '+')];

-- Returns `number` as text, with at most nine decimals and without a trailing `.0`.
CREATE OR REPLACE MACRO internal.format_number(number) AS regexp_replace(round(number, 9)::VARCHAR, '\.0$', '');

-- Returns spans of `corpora` that each lie within one block and one text, and have one value of each of `by_keys`.
-- `text_option` is NULL, document, file, block, sentence or a metadata key. With `split_all`, each span is a sentence.
-- Result: corpus, file, sentence, last, segment, split, document, sentences, tokens, overrides, inherited, an empty list
-- parts, and text_key: the value of the metadata key `text_option`.
CREATE OR REPLACE MACRO internal.read_groupable_spans(corpora, by_keys, text_option, split_all := false) AS TABLE
WITH
    groupable_ranges AS (
        SELECT * REPLACE (
            split OR split_all OR lower(text_option::VARCHAR) IS NOT DISTINCT FROM 'sentence'
                OR (first - 1) // block_size <> (last - 1) // block_size AS split
        )
        FROM internal.list_sentence_ranges(
            corpora,
            list_transform(by_keys::VARCHAR[], lambda name: internal.get_grouping_key(name)) || [internal.get_text_key(text_option)],
            by_subcorpus := list_contains(list_transform(by_keys::VARCHAR[], lambda name: lower(name)), 'subcorpus')
        )
        JOIN internal.get_block_sizes() USING (corpus)
    ),
    range_spans AS (FROM internal.expand_to_spans('groupable_ranges')),
    corpus_spans AS (FROM internal.filter_by_corpus('range_spans', corpora))
SELECT
    corpus, file, sentence, last, segment, split, document, sentences, tokens, overrides, inherited, []::VARCHAR[] AS parts,
    CASE WHEN internal.get_text_key(text_option) IS NOT NULL THEN
        internal.get_metadata_value(overrides, inherited, internal.get_text_key(text_option))
    END AS text_key
FROM internal.add_metadata('corpus_spans');

-- spans: rows of read_groupable_spans.
-- Returns them with their value of `by_key` appended to parts: '(none)' for a sentence without the key. Subcorpora may
-- overlap, so a span is returned once for each that contains it.
CREATE OR REPLACE MACRO internal.add_grouping(spans, corpora, by_key) AS TABLE
WITH
    spans_with_values AS (
        SELECT
            span.*, internal.get_metadata_value(overrides, inherited, internal.get_grouping_key(by_key)) AS metadata_value,
            CASE lower(by_key)
                WHEN 'corpus' THEN corpus WHEN 'file' THEN file WHEN 'document' THEN document
                WHEN 'language' THEN coalesce(metadata_value, language)
            END AS built_in_value
        FROM query_table(spans) span JOIN (SELECT corpus, file, language FROM files) USING (corpus, file)
    ),
    subcorpus_spans AS (
        FROM internal.join_subcorpora('spans_with_values', NULL)
        WHERE lower(by_key) = 'subcorpus' AND (subcorpus IN internal.ensure_list(corpora) OR corpus IN internal.ensure_list(corpora))
    ),
    -- A metadata key takes precedence over the built-in grouping of the same name if `by_key` has a capital letter, as
    -- ParlaMint's Subcorpus has, or if the built-in grouping does not divide the corpora.
    key_choice AS (
        SELECT count(metadata_value) > 0 AND lower(by_key) <> 'language' AND (by_key <> lower(by_key) OR CASE lower(by_key)
            WHEN 'subcorpus' THEN NOT EXISTS (FROM subcorpus_spans)
            ELSE min(built_in_value) IS NOT DISTINCT FROM max(built_in_value)
        END) AS uses_metadata
        FROM spans_with_values
    )
SELECT * EXCLUDE (metadata_value, built_in_value, uses_metadata)
    REPLACE (parts || [coalesce(CASE WHEN uses_metadata THEN metadata_value ELSE built_in_value END, '(none)')] AS parts)
FROM spans_with_values, key_choice WHERE uses_metadata OR lower(by_key) <> 'subcorpus'
UNION ALL
SELECT * EXCLUDE (subcorpus, metadata_value, built_in_value) REPLACE (parts || [subcorpus] AS parts)
FROM subcorpus_spans WHERE NOT (SELECT uses_metadata FROM key_choice);

-- spans: rows of read_groupable_spans.
-- Returns those in `corpora_a` or `corpora_b`, with the name of their side as parts. A sentence that is on both sides
-- counts only for the smaller side, so that a subcorpus can be compared with its corpus.
CREATE OR REPLACE MACRO internal.divide_into_sides(spans, corpora_a, corpora_b) AS TABLE
WITH
    spans_a AS (SELECT * REPLACE (internal.get_pooled_parts(corpora_a) AS parts) FROM rows_in(spans, corpora_a)),
    spans_b AS (SELECT * REPLACE (internal.get_pooled_parts(corpora_b) AS parts) FROM rows_in(spans, corpora_b)),
    is_a_smaller AS (SELECT (SELECT sum(sentences) FROM spans_a) <= (SELECT sum(sentences) FROM spans_b))
FROM spans_a ANTI JOIN (FROM spans_b WHERE NOT (FROM is_a_smaller)) USING (corpus, file, sentence)
UNION ALL
FROM spans_b ANTI JOIN (FROM spans_a WHERE (FROM is_a_smaller)) USING (corpus, file, sentence);

-- source: rows with the list parts, whose element `part_index` has the values of the grouping `key_name`.
-- Returns its rows with that element replaced by its bin. With a width of 10, 1994 is in the bin 1990–1999. With 0.5,
-- 0.7 is in 0.5–1. A value without a number is not binned, and none is if `bin_width` is NULL.
CREATE OR REPLACE MACRO internal.bin_parts(source, part_index, key_name, bin_width) AS TABLE
WITH
    part_values AS (SELECT nullif(nullif(parts[part_index], '(none)'), '(undecided)') AS key_value FROM query_table(source)),
    part_bins AS (
        SELECT key_value, CASE
            WHEN bin_width <= 0 THEN error('bin_width must be above 0, not ' || bin_width || '.')
            WHEN bin_width = 1 THEN internal.format_number(bin_start)
            ELSE internal.format_number(bin_start) || '–'
                || internal.format_number(bin_start + bin_width::DOUBLE - (bin_width::DOUBLE = floor(bin_width::DOUBLE))::INTEGER)
        END AS bin_name
        FROM (
            SELECT key_value, floor(round(number / bin_width::DOUBLE, 9)) * bin_width::DOUBLE AS bin_start
            FROM internal.parse_bin_numbers('part_values', key_name)
        )
    ),
    binned_rows AS (
        SELECT source_row.* REPLACE (
            CASE WHEN bin_name IS NULL THEN parts ELSE parts[:part_index - 1] || [bin_name] || parts[part_index + 1:] END AS parts
        )
        FROM query_table(source) source_row LEFT JOIN part_bins ON key_value = parts[part_index]
    )
-- Choosing a table by its name spares DuckDB the planning of the other one.
FROM query_table(CASE WHEN bin_width IS NULL THEN source ELSE 'binned_rows' END);

-- spans: rows with group_id, text_id and tokens.
-- Returns their columns, the tokens of their text and group as text_tokens and group_tokens, and is_entire_text: whether
-- no other span of the group is in that text.
-- `same_spans` has the same rows. Each parameter is read once, so that a caller can avoid holding them in memory.
CREATE OR REPLACE MACRO internal.add_text_sizes(spans, same_spans) AS TABLE
WITH text_sums AS (SELECT group_id, text_id, count(*) AS span_count, sum(tokens::DOUBLE) AS token_sum FROM query_table(same_spans) GROUP BY ALL)
SELECT * EXCLUDE (span_count, token_sum), span_count IS NULL AS is_entire_text, coalesce(token_sum, tokens) AS text_tokens
FROM query_table(spans)
LEFT JOIN (FROM text_sums WHERE span_count > 1) USING (group_id, text_id)
JOIN (SELECT group_id, sum(token_sum) AS group_tokens FROM text_sums GROUP BY group_id) USING (group_id);

-- spans: rows of read_groupable_spans, with hash(parts) as text_group.
-- Returns the columns of assign_texts, without those that add_text_sizes adds.
CREATE OR REPLACE MACRO internal.identify_requested_texts(spans, text_option) AS TABLE
SELECT
    corpus, file, sentence, last, segment, split, tokens, parts, text_group AS group_id,
    CASE
        WHEN requested_unit IS NULL THEN text_unit
        WHEN requested_unit IN ('file', 'block', 'sentence') OR text_key IS NOT NULL THEN requested_unit
        ELSE internal.get_text_unit(document, false)
    END AS text_unit,
    CASE
        WHEN requested_unit IS NULL THEN text_id
        WHEN requested_unit = 'file' THEN hash(corpus, file)
        WHEN requested_unit = 'block' THEN block_id
        WHEN requested_unit = 'sentence' THEN hash(corpus, file, sentence)
        WHEN text_key IS NOT NULL THEN hash(text_key)
        ELSE hash(corpus, file, document)
    END AS text_id
FROM (SELECT *, lower(text_option::VARCHAR) AS requested_unit FROM internal.identify_texts(spans));

-- spans: rows of read_groupable_spans, with their groups in parts.
-- Returns corpus, file, sentence, last, segment, split, tokens, parts, and:
--   group_id        hash(parts)
--   text_unit       as in identify_texts, or `text_option` where the span has that unit
--   text_id         the identifier of its text
-- and the columns that add_text_sizes adds.
CREATE OR REPLACE MACRO internal.assign_texts(spans, text_option) AS TABLE
WITH
    spans_with_group AS (
        SELECT corpus, file, sentence, last, segment, split, document, tokens, parts, text_key, hash(parts) AS text_group
        FROM query_table(spans)
    ),
    spans_with_text AS (FROM internal.identify_requested_texts('spans_with_group', text_option)),
    summed_spans AS (FROM internal.identify_requested_texts('spans_with_group', text_option))
FROM internal.add_text_sizes('spans_with_text', 'summed_spans');

-- text_spans: rows of assign_texts.
-- observations: rows with corpus, file and sentence.
-- Returns each observation once for each span that contains it, with group_id, text_id, span_parts, text_tokens and
-- group_tokens.
-- A join on a range of sentences is slow, so a range has a key for each bucket that it overlaps, and a single sentence
-- has one below 0. An observation tries both of its keys.
CREATE OR REPLACE MACRO internal.locate_observations(observations, text_spans) AS TABLE
SELECT observation.* EXCLUDE (span_key), span.group_id, span.text_id, span.parts AS span_parts, span.text_tokens, span.group_tokens
FROM (
    SELECT *, unnest([internal.get_sentence_bucket(sentence), -1 - sentence])::INTEGER AS span_key FROM query_table(observations)
) observation
JOIN (
    SELECT corpus, file, sentence, last, group_id, text_id, parts, text_tokens, group_tokens, unnest(CASE
        WHEN split THEN [-1 - sentence] ELSE generate_series(internal.get_sentence_bucket(sentence), internal.get_sentence_bucket(last))
    END)::INTEGER AS span_key
    FROM query_table(text_spans)
) span ON observation.span_key = span.span_key AND observation.corpus = span.corpus AND observation.file = span.file
    AND observation.sentence >= span.sentence AND observation.sentence <= span.last;
