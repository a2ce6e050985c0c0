-- Return an anchor for each word of every sentence whose digest is in the table `digests`. An anchor locates the word
-- again after its file has changed. This is a macro because both the import and the reattachment of labels call it.
--
-- Input: `digests` names a table with the column digest.
-- Result: corpus, file, sentence and position, and the anchor:
--   content_hash    the hash of the file
--   digest, sent_id those of the sentence
--   copy_number     the rank, from 1, of the sentence among the identical sentences of its file
--   copy_count      the number of those sentences
--   in_other_files  whether another file of the corpus has an identical sentence
--   span            the token's character offsets in the text without spaces, which no other tokenisation changes
--   word_index      the index, from 0, of the word in its multiword token; all its words have the same span
CREATE OR REPLACE MACRO internal.token_anchors(digests) AS TABLE
WITH
    anchor_sentences AS (
        SELECT
            corpus, file, sentence, digest, internal.extract_sent_id(comments) AS sent_id,
            row_number() OVER (PARTITION BY corpus, file, digest ORDER BY sentence) AS copy_number,
            count(*) OVER (PARTITION BY corpus, file, digest) AS copy_count,
            count(*) OVER (PARTITION BY corpus, digest) > copy_count AS in_other_files
        FROM (FROM internal.read_partitions('sentences') SEMI JOIN query_table(digests) USING (digest))
    ),
    anchor_words AS (
        SELECT
            anchor_sentences.*, position,
            length(replace(coalesce(multiword, form), ' ', '')) AS character_count,
            sum(character_count) OVER (PARTITION BY corpus, file, sentence ORDER BY position) AS span_end
        FROM internal.read_sentence_rows('tokens', 'anchor_sentences')
        JOIN anchor_sentences USING (corpus, file, sentence)
    )
SELECT
    anchor_words.* EXCLUDE (character_count, span_end), content_hash,
    (span_end - max(character_count) OVER token) || '-' || span_end AS span,
    position - min(position) OVER token AS word_index
FROM anchor_words JOIN files USING (corpus, file)
WINDOW token AS (PARTITION BY corpus, file, sentence, span_end);

-- Return an anchor as one text, which no spreadsheet converts to a number or a date.
CREATE OR REPLACE MACRO internal.format_anchor_key(digest, span, word_index, copy_number, copy_count, in_other_files) AS
printf('k%x-%s-%d-%d-%d-%d', digest, span, word_index, copy_number, copy_count, in_other_files::INTEGER);

-- Return the label set that a run of tag was trained on, or NULL. `parameters` is that column of the run.
CREATE OR REPLACE MACRO internal.get_trained_label_set(parameters) AS json_extract_string(parameters, '$.labels[0]');

-- Return corpus, file, sentence, digest and copy_number for the sentences that have one of the files and one of the
-- digests of `source`, which has corpus, file and digest.
CREATE OR REPLACE MACRO internal.number_sentence_copies(source) AS TABLE
WITH numbered_file_segments AS (FROM internal.segments SEMI JOIN query_table(source) USING (corpus, file))
SELECT corpus, file, sentence, digest, row_number() OVER (PARTITION BY corpus, file, digest ORDER BY sentence) AS copy_number
FROM internal.read_segments('sentences', 'numbered_file_segments') SEMI JOIN query_table(source) USING (digest);

-- Return the rows of `source`, which are rows of internal.sample_frames, with the corpus, file and sentence that they
-- have now. A file that no longer exists is replaced by those with its content. Rows whose sentence is gone are omitted.
CREATE OR REPLACE MACRO internal.locate_sample_rows(source) AS TABLE
WITH
    sampled_files AS (
        SELECT DISTINCT corpus AS sampled_corpus, file AS sampled_file, content_hash AS sampled_hash FROM query_table(source)
    ),
    located_files AS (
        SELECT sampled_files.*, corpus, file FROM sampled_files JOIN files ON corpus = sampled_corpus AND file = sampled_file
        UNION ALL
        SELECT missing_files.*, corpus, file
        FROM (FROM sampled_files ANTI JOIN files ON corpus = sampled_corpus AND file = sampled_file) missing_files
        JOIN files ON content_hash = sampled_hash
    ),
    relocated_rows AS (
        SELECT frame_row.* EXCLUDE (corpus, file, content_hash), located_files.corpus, located_files.file
        FROM query_table(source) frame_row JOIN located_files
            ON frame_row.corpus = sampled_corpus AND frame_row.file = sampled_file AND frame_row.content_hash = sampled_hash
    )
FROM relocated_rows JOIN internal.number_sentence_copies('relocated_rows') USING (corpus, file, digest, copy_number);

-- Return the rows of `source`, which are rows of all_occurrence_senses, with predicted_sense and predicted_probability.
-- A row that trained its run has its label as its sense, so it gets the out-of-fold prediction, or NULL if there is none.
CREATE OR REPLACE MACRO internal.add_predicted_senses(source) AS TABLE
SELECT
    tag.*,
    CASE WHEN trained THEN out_of_fold.sense ELSE tag.sense END AS predicted_sense,
    CASE WHEN trained THEN out_of_fold.probability ELSE tag.probability END AS predicted_probability
FROM query_table(source) tag
LEFT JOIN (SELECT run, corpus, file, sentence, position, trained FROM internal.run_occurrences WHERE trained)
    USING (run, corpus, file, sentence, position)
LEFT JOIN internal.out_of_fold_tags out_of_fold USING (run, corpus, file, sentence, position);
