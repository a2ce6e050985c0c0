-- The user's labels, without those that are orphaned.

CREATE OR REPLACE VIEW labels AS
SELECT
    label_set, corpus, file, sentence, position, label,
    internal.format_anchor_key(digest, span, word_index, copy_number, copy_count, in_other_files) AS key
FROM internal.label_records SEMI JOIN files USING (corpus, file, content_hash);
COMMENT ON VIEW labels IS 'Your labels of single words. One whose sentence has left the corpus is hidden until that comes back.';
COMMENT ON COLUMN labels.label_set IS 'Name of the label set.';
COMMENT ON COLUMN labels.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN labels.file IS 'Name of the file.';
COMMENT ON COLUMN labels.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN labels.position IS 'Id of the word in the sentence.';
COMMENT ON COLUMN labels.label IS 'The label.';
COMMENT ON COLUMN labels.key IS 'Identifies the word by the text of its sentence, so that labels add finds it after the file has changed.';

CREATE OR REPLACE VIEW label_samples AS
WITH drawn_rows AS (FROM internal.sample_frames WHERE sheet_row IS NOT NULL)
SELECT sample, sheet_row, corpus, file, sentence, position, preposition, inclusion_probability, corpora, by_key, group_name, seed
FROM internal.locate_sample_rows('drawn_rows') JOIN internal.sample_designs USING (sample)
ORDER BY sample, sheet_row;
COMMENT ON VIEW label_samples IS 'The occurrences that labels sample has drawn. One whose sentence has left the corpus is hidden until that comes back.';
COMMENT ON COLUMN label_samples.sample IS 'Number of the sample.';
COMMENT ON COLUMN label_samples.sheet_row IS 'Number of the row in the sample''s sheet, from 1. The order is random.';
COMMENT ON COLUMN label_samples.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN label_samples.file IS 'Name of the file.';
COMMENT ON COLUMN label_samples.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN label_samples.position IS 'Id of the preposition in the sentence.';
COMMENT ON COLUMN label_samples.preposition IS 'The preposition.';
COMMENT ON COLUMN label_samples.inclusion_probability IS 'The probability with which the sample drew the occurrence.';
COMMENT ON COLUMN label_samples.corpora IS 'The corpora or subcorpora that were sampled.';
COMMENT ON COLUMN label_samples.by_key IS 'The value of --by; NULL without it.';
COMMENT ON COLUMN label_samples.group_name IS 'The occurrence''s group of --by; NULL without it.';
COMMENT ON COLUMN label_samples.seed IS 'The value of --seed; NULL without it.';
