-- Changes to the files of a corpus.

-- name: list_files
SELECT
    corpus, file, path, store_folder AS store_directory, content_hash, stamp AS signature, scheme, language,
    possible_languages, tokens, parts AS partitions,
    rules_version <> $rules_version OR lexicon IS DISTINCT FROM internal.compute_lexicon_hash(language) AS is_outdated
FROM files ORDER BY corpus, file;

-- name: list_outdated_corpora
SELECT DISTINCT corpus FROM files
WHERE rules_version <> $rules_version OR lexicon IS DISTINCT FROM internal.compute_lexicon_hash(language)
ORDER BY corpus;

-- name: insert_files
INSERT INTO files BY NAME
SELECT
    file, path, content_hash, layout, columns, scheme, sentences, rejected, tokens, unattached, parts, language,
    possible_languages, parser, stamp, internal.compute_lexicon_hash(added_files.language) AS lexicon,
    $corpus AS corpus, $rules_version AS rules_version, $partition_format AS part_format,
    $store_directory AS store_folder, missing_lemmas / nullif(tokens, 0) AS missing_lemma_share
FROM added_files;

-- name: update_files
UPDATE files SET
    parts = updated.partitions, rules_version = $rules_version, part_format = $partition_format, language = updated.language,
    possible_languages = updated.possible_languages, lexicon = internal.compute_lexicon_hash(updated.language)
FROM updated_files updated WHERE files.corpus = $corpus AND files.file = updated.file;

-- name: move_files
UPDATE files SET path = moved.path, stamp = moved.signature, store_folder = $store_directory
FROM moved_files moved WHERE files.corpus = $corpus AND files.file = moved.file;

-- name: delete_files
DELETE FROM files WHERE corpus = $corpus AND file IN (SELECT file FROM removed_files);

-- name: delete_subcorpus_bitmaps
-- A new file of the same name may have more sentences, and one subcorpus may read another before that is rebuilt.
DELETE FROM internal.subcorpus_bitmaps WHERE corpus = $corpus AND file IN (SELECT file FROM removed_files);

-- name: delete_corpus_metadata
-- Only the removal of a whole corpus deletes its added metadata. That of a removed file applies again if it returns.
DELETE FROM added_metadata WHERE corpus = $corpus;

-- name: update_subcorpus_hashes
-- The hash of a subcorpus covers the rules of its files, so it changes even if the subcorpus keeps its sentences.
UPDATE content_hashes SET content = updated.content
FROM (SELECT s.subcorpus, internal.compute_subcorpus_hash(s.subcorpus) AS content FROM subcorpora s WHERE s.corpus = $corpus) updated
WHERE content_hashes.corpus = updated.subcorpus AND feature_set IS NULL;

-- name: set_aside_feature_sets
-- Counting a corpus from scratch deletes these rows. They must last until the saved queries have run again.
CREATE OR REPLACE TEMP TABLE saved_counts AS
FROM cooccurrences WHERE corpus = {corpus} AND relation IN (SELECT name FROM feature_sets);
CREATE OR REPLACE TEMP TABLE saved_hashes AS FROM content_hashes WHERE corpus = {corpus};
DELETE FROM cooccurrences WHERE corpus = {corpus} AND relation IN (SELECT name FROM feature_sets);
DELETE FROM content_hashes WHERE corpus = {corpus};

-- name: restore_feature_sets
INSERT INTO cooccurrences FROM saved_counts;
INSERT INTO content_hashes FROM saved_hashes;

-- name: mark_definitions_outdated
-- No hash of dependencies has this value, so the next refresh counts them again.
UPDATE content_hashes SET inputs = 'outdated'
WHERE corpus = $corpus OR corpus IN (SELECT subcorpus FROM subcorpora WHERE corpus = $corpus);

-- name: collect_subcorpus_sentences
-- Each sentence of the corpus's subcorpora, by their bitmaps, with the sentence range that now contains it.
CREATE OR REPLACE TEMP TABLE member_spans AS
SELECT member.*, segment, ranges.first AS range_start, sentence AS last, 1 AS sentences
FROM subcorpus_sentences member
JOIN (
    SELECT corpus, file, segment, r.first, bucket, bits
    FROM internal.expand_to_buckets('internal.sentence_ranges') r JOIN internal.segments USING (segment)
) ranges ON (ranges.corpus, ranges.file, bucket) = (member.corpus, member.file, internal.get_sentence_bucket(sentence))
WHERE member.corpus = $corpus AND internal.is_in_bucket(bits, sentence);

-- name: rebuild_subcorpus_ranges
-- The ranges of a damaged file remain, since it has no rows in member_spans.
DELETE FROM internal.subcorpus_ranges WHERE (subcorpus, file) IN (SELECT (subcorpus, file) FROM member_spans);
INSERT INTO internal.subcorpus_ranges FROM internal.build_subcorpus_ranges('member_spans');

-- name: read_lexicon
SELECT language, kind, written, name FROM added_lexicon ORDER BY ALL;

-- name: delete_lexicon
DELETE FROM added_lexicon WHERE language = $language;

-- name: list_visible_grammars
-- The scheme and language of each file in each partition that the views read.
FROM (SELECT unnest(parts) AS partition_name, file, scheme, language FROM files)
WHERE partition_name IN (SELECT unnest(internal.list_partitions()));
