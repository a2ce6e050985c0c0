-- The runs of tag, and helpers for public/61_tags.sql and for the encoder.

-- Finds the latest run of tag that is not stale, for each tagged corpus or subcorpus and each preposition.
-- Result: name (of the corpus or subcorpus), corpus (the parent of a subcorpus, or else name), preposition, run, recency.
CREATE OR REPLACE MACRO internal.current_tag_runs() AS TABLE
SELECT name, coalesce(corpus, name) AS corpus, preposition, arg_max(run, recency) AS run, max(recency) AS recency
FROM (
    SELECT run, recency, unnest(corpora) AS name
    FROM internal.run_records SEMI JOIN (FROM runs WHERE kind = 'tag' AND NOT stale) USING (run)
)
JOIN internal.run_prepositions USING (run)
LEFT JOIN subcorpora ON subcorpus = name
GROUP BY ALL;

-- Describes each run of tag, including stale ones.
-- Result: run; corpora and prepositions, which it covers; and
--   is_complete             whether it tagged every occurrence
--   sample_size, sample_by  the values of --sample and --by, or NULL
--   model                   the encoder's name and revision
--   is_default_tagger       whether it used the encoder and method whose accuracy was measured
--   label_set               the value of --labels, or NULL
--   language                the code of its corpora's language, or NULL
--   has_bundled_inventory   false if it was trained on a custom inventory
CREATE OR REPLACE MACRO internal.describe_tag_runs() AS TABLE
WITH
    tag_records AS (FROM internal.run_records WHERE kind = 'tag'),
    selection_files AS (
        SELECT corpus AS name, language, tokens FROM files
        UNION ALL
        SELECT subcorpus, language, selected.tokens FROM internal.subcorpus_ranges selected JOIN files USING (corpus, file)
    ),
    run_languages AS (
        SELECT run, language
        FROM (SELECT run, unnest(corpora) AS name FROM tag_records) JOIN selection_files USING (name)
        WHERE language <> 'und'
        GROUP BY run, language
        QUALIFY row_number() OVER (PARTITION BY run ORDER BY sum(tokens) DESC, language) = 1
    )
SELECT
    run, corpora, prepositions,
    run NOT IN (SELECT run FROM internal.run_occurrences WHERE weight > 1) AS is_complete,
    json_extract_string(parameters, '$.sample_size')::BIGINT AS sample_size,
    json_extract_string(parameters, '$.sample_by') AS sample_by,
    split_part(json_extract_string(parameters, '$.model'), ' ', 1) AS model,
    model = 'sentence-transformers/LaBSE@836121a0533e' AND method_version = 2 AS is_default_tagger,
    json_extract_string(parameters, '$.labels[0]') AS label_set,
    language,
    json_exists(parameters, '$.examples') AS has_bundled_inventory
FROM tag_records LEFT JOIN run_languages USING (run);

-- Returns the character offset of the token at `token_position` in the text that starts at `first_position`, or NULL if
-- it precedes that text. `token_texts` has all tokens of the sentence.
CREATE OR REPLACE MACRO internal.find_token_start(token_texts, first_position, token_position) AS CASE
    WHEN token_position >= first_position
    THEN coalesce(length(array_to_string(token_texts[first_position:token_position - 1], '')), 0)
END;
