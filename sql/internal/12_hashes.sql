-- The values of content_hashes.content. Runs record these hashes, so their values must never change.

-- Returns a 64-bit hash of `text` that, unlike hash(), is the same in every version of DuckDB.
-- It equals md5_number_lower(), which takes three times as long.
CREATE OR REPLACE MACRO internal.compute_stable_hash(text) AS (md5_number(text) >> 64)::UBIGINT;

-- Returns a pseudo-random number from 0 to 1 that depends only on `text`.
CREATE OR REPLACE MACRO internal.compute_draw(text) AS internal.compute_stable_hash(text) / 2 ^ 64;

-- Returns the hash of the sentences of a subcorpus, or NULL if it has none. This is a macro because a migration calls it too.
CREATE OR REPLACE MACRO internal.compute_subcorpus_hash(subcorpus_name) AS (
    SELECT md5(string_agg(
        concat_ws(
            ' ', corpus, file,
            internal.describe_file_content(content_hash, columns, scheme, rules_version, language, lexicon), bitmap_hash
        ),
        ' ' ORDER BY file
    ))
    FROM files
    JOIN (SELECT corpus, file, md5(bits::VARCHAR) AS bitmap_hash FROM internal.get_subcorpus_bitmaps(subcorpus_name))
        USING (corpus, file)
);

-- Returns the hash of a saved feature set's counts in a corpus, or NULL if it has none. The row hashes are summed, which
-- needs no sort. This is a macro because a migration calls it too.
CREATE OR REPLACE MACRO internal.compute_feature_set_hash(corpus_name, feature_set_name) AS (
    SELECT md5(sum(internal.compute_stable_hash(concat_ws(chr(9), preposition, feature, count)))::VARCHAR)
    FROM cooccurrences WHERE corpus = corpus_name AND relation = feature_set_name
);
