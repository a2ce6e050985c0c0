-- Finding files that share most of their text.

-- name: collect_shared_sentences
-- The sentences that a file in new_files has in common with another file, with their number of copies in each file.
-- $are_all_new, which says that the corpus has no other files, saves a join.
CREATE OR REPLACE TEMP TABLE shared_sentences AS
WITH
    corpus_files AS (
        SELECT file, tokens AS file_tokens, file IN (FROM new_files) AS is_new, rowid AS file_id FROM files WHERE corpus = $corpus
    ),
    digests AS NOT MATERIALIZED (
        SELECT file_id, is_new, digest, tokens
        FROM read_parquet({paths}, hive_partitioning = false) JOIN corpus_files USING (file)
    ),
    new_digests AS (FROM digests WHERE $are_all_new OR digest IN (SELECT digest FROM digests WHERE is_new)),
    shared_digests AS (SELECT digest FROM new_digests GROUP BY digest HAVING min(file_id) < max(file_id))
SELECT file, file_tokens, is_new, digest, copies, tokens
FROM (
    SELECT file_id, digest, count(*) AS copies, min(tokens) AS tokens
    FROM digests SEMI JOIN shared_digests USING (digest) GROUP BY ALL
)
JOIN corpus_files USING (file_id);

-- name: list_candidates
-- A file that does not share half of its text with all other files together cannot share that much with one.
SELECT file FROM shared_sentences GROUP BY file, file_tokens HAVING 2 * sum(copies * tokens) > file_tokens AND count(*) > 1
ORDER BY sum(copies * tokens) / file_tokens DESC, file_tokens DESC, file;

-- name: find_largest_overlap
-- One shared sentence never counts as duplication, however short the file is.
SELECT contained.file, containing.file, sum(least(contained.copies, containing.copies) * contained.tokens) / contained.file_tokens AS share
FROM shared_sentences contained JOIN shared_sentences containing USING (digest)
WHERE contained.file IN $files AND containing.file <> contained.file AND (contained.is_new OR containing.is_new)
GROUP BY contained.file, contained.file_tokens, containing.file
HAVING share > 0.5 AND count(*) > 1
ORDER BY share DESC, contained.file, containing.file
LIMIT 1;
