-- Parses the metadata in comment lines. `comments` are a sentence's lines, and `inherited` those of its document.

-- Takes a sorted list of (key, index, value). Returns (entry, previous entry) for the first entry of each key.
-- Each entry is compared only with the previous one, because a lambda that searched the whole list would copy it for
-- every key. This is a macro because it reads `entries` twice.
CREATE OR REPLACE MACRO internal.keep_first_entries(entries) AS list_filter(
    list_zip(entries, list_prepend(NULL, entries), true),
    lambda pair: pair[1][1] IS DISTINCT FROM pair[2][1]
);

-- Returns the matches of `pattern` in `text` as a map from group 1 to group 2, in text order.
-- A repeated key keeps its first value.
CREATE OR REPLACE MACRO internal.parse_key_values(text, pattern) AS map_from_entries(list_transform(
    list_sort(list_transform(
        internal.keep_first_entries(list_sort(list_zip(
            regexp_extract_all(text, pattern, 1),
            range(len(regexp_extract_all(text, pattern, 1))),
            regexp_extract_all(text, pattern, 2)
        ))),
        lambda pair: (pair[1][2], pair[1][1], pair[1][3])
    )),
    lambda entry: (entry[2], entry[3])
));

-- Returns the value of the first comment line in `text` whose key matches `key_pattern`, or NULL.
CREATE OR REPLACE MACRO internal.extract_comment_value(text, key_pattern) AS
    nullif(regexp_extract(text, '(?m)^#[ \t]*(?:' || key_pattern || ')[ \t=]+(.*?)[ \t]*$', 1), '');

-- Returns the id that the source gives a sentence, or NULL.
CREATE OR REPLACE MACRO internal.extract_sent_id(comments) AS coalesce(
    internal.extract_comment_value(comments, 'sent_id'),
    internal.extract_comment_value(comments, 'source_sent_id|sentence_id')
);

-- Returns the id of a sentence's document, or NULL.
CREATE OR REPLACE MACRO internal.extract_document_id(inherited) AS coalesce(
    internal.extract_comment_value(inherited, 'newdoc[ _]id|text_id'),
    internal.extract_comment_value(inherited, 'speech_id|u_id|article_id')
);

-- Returns '= value' from the first comment line with `key` in any letter case, or NULL.
-- The equals sign distinguishes an empty value from a missing key.
CREATE OR REPLACE MACRO internal.extract_assignment(text, key) AS
    nullif(regexp_extract(text, '(?im)^#[ \t]*(?:meta::)?' || regexp_escape(key) || '[ \t]*(=.*)', 1), '');

-- Returns one entry of sentences.metadata, with `key` in any letter case.
-- `inherited` is searched separately, so that DuckDB searches it once per document instead of once per sentence.
CREATE OR REPLACE MACRO internal.get_metadata_value(overrides, inherited, key) AS
    trim(coalesce(
        internal.extract_assignment(nullif(overrides, ''), key), internal.extract_assignment(inherited, key)
    )[2:], ' ' || chr(9));

-- Returns corpus, file, document and comment_lines: added_metadata as comments, for each file or document.
-- This is a macro because DuckDB 2.0.1 drops a LIMIT above a CTE that is empty and on the right of two left joins.
CREATE OR REPLACE MACRO internal.format_added_metadata() AS TABLE
SELECT corpus, file, document, string_agg('# ' || key || ' = ' || value || chr(10), '' ORDER BY key) AS comment_lines
FROM added_metadata GROUP BY corpus, file, document;

-- source: sentences or spans, with corpus, file, document, comments and inherited.
-- Returns its columns, and:
--   sent_id
--   overrides  the comment lines that take precedence over `inherited`: added_metadata, then the sentence's comments
--   metadata   the map of sentences.metadata
CREATE OR REPLACE MACRO internal.add_metadata(source) AS TABLE
SELECT
    * EXCLUDE (document_comments, file_comments),
    internal.extract_sent_id(comments) AS sent_id,
    concat(document_comments, file_comments, comments) AS overrides,
    internal.parse_key_values(
        overrides || chr(10) || inherited, '(?m)^#[ \t]*(?:meta::)?([^=\n]*?)[ \t]*=[ \t]*(.*?)[ \t]*$'
    ) AS metadata
FROM query_table(source)
LEFT JOIN (SELECT corpus, file, document, comment_lines AS document_comments FROM internal.format_added_metadata())
    USING (corpus, file, document)
LEFT JOIN (SELECT corpus, file, comment_lines AS file_comments FROM internal.format_added_metadata() WHERE document IS NULL)
    USING (corpus, file);
