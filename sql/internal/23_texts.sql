-- Assigns sentences to texts: the units that intervals and tests treat as independent.

-- Returns corpus and block_size: the number of sentences in a block. A corpus has about 200 blocks.
CREATE OR REPLACE MACRO internal.get_block_sizes() AS TABLE
SELECT corpus, least(greatest(sum(sentences) // 200, 10), internal.get_max_range_length())::INTEGER AS block_size
FROM files GROUP BY corpus;

-- Returns the identifier of a sentence's block. No block spans two documents.
CREATE OR REPLACE MACRO internal.identify_block(corpus, file, document, sentence, block_size) AS
    hash(corpus, file, document, (sentence - 1) // block_size);

-- Returns the unit of a sentence's text: 'block' if `uses_blocks` is true, and otherwise 'document' or 'file'.
CREATE OR REPLACE MACRO internal.get_text_unit(document, uses_blocks) AS
    CASE WHEN uses_blocks THEN 'block' WHEN document IS NULL THEN 'file' ELSE 'document' END;

-- Returns the identifier of the text that has the unit get_text_unit.
CREATE OR REPLACE MACRO internal.identify_text(corpus, file, document, sentence, block_size, uses_blocks) AS
    CASE WHEN uses_blocks THEN internal.identify_block(corpus, file, document, sentence, block_size) ELSE hash(corpus, file, document) END;

-- source: rows with corpus, file, sentence, document and text_group.
-- Returns its columns, and:
--   text_unit  'document', or 'file' if the row has none; 'block' if all rows of its text_group would be in one text
--   text_id    the identifier of that document, file or block
--   block_id   the identifier of its block
CREATE OR REPLACE MACRO internal.identify_texts(source) AS TABLE
SELECT
    * EXCLUDE (block_size, is_single_text),
    internal.get_text_unit(document, is_single_text) AS text_unit,
    internal.identify_block(corpus, file, document, sentence, block_size) AS block_id,
    internal.identify_text(corpus, file, document, sentence, block_size, is_single_text) AS text_id
FROM query_table(source) JOIN internal.get_block_sizes() USING (corpus) JOIN (
    SELECT text_group, min(hash(corpus, file, document)) = max(hash(corpus, file, document)) AS is_single_text
    FROM query_table(source) GROUP BY text_group
) USING (text_group);

-- source: rows with corpus, file, sentence and text_group. Returns its columns, and the text_id of identify_texts.
CREATE OR REPLACE MACRO internal.add_text_ids(source) AS TABLE
WITH
    document_starts AS (
        SELECT corpus, file, sentence_range.first, document
        FROM internal.sentence_ranges sentence_range JOIN internal.segments USING (segment)
    ),
    rows_with_document AS (
        SELECT source_row, source_row.corpus, source_row.file, source_row.sentence, source_row.text_group, start.document
        FROM query_table(source) source_row ASOF JOIN document_starts start
            ON source_row.corpus = start.corpus AND source_row.file = start.file AND source_row.sentence >= start.first
    )
SELECT source_row.*, text_id FROM internal.identify_texts('rows_with_document');
