-- Checks that the runs of tag or classify cover the text that a table of counts or shares is about.

-- source: the name (of a corpus or subcorpus), its parent corpus and each preposition that some runs have read.
-- Returns name and preposition for each corpus and subcorpus whose sentences all lie in those names.
CREATE OR REPLACE MACRO internal.list_covered_prepositions(source) AS TABLE
WITH
    coverage_names AS (
        SELECT DISTINCT corpus AS name, corpus FROM files UNION ALL SELECT subcorpus, corpus FROM subcorpora
    ),
    coverage_files AS (
        SELECT *, count(*) OVER (PARTITION BY name) AS file_count FROM (
            SELECT corpus AS name, corpus, file, NULL::BIT AS bits, sentences FROM files WHERE sentences > 0
            UNION ALL
            SELECT subcorpus, corpus, file, bits, bit_count(bits) FROM internal.get_subcorpus_bitmaps(NULL)
        )
    ),
    -- Most prepositions were read in the same subcorpora, so the bitmaps are merged once for each combination.
    subcorpus_combinations AS (
        SELECT preposition, list(DISTINCT name ORDER BY name) AS combination FROM query_table(source) WHERE name <> corpus GROUP BY preposition
    ),
    covered_sentences AS (
        SELECT combination, corpus, file, bit_or(bits) AS covered_bits
        FROM (SELECT combination, unnest(combination) AS subcorpus FROM (SELECT DISTINCT combination FROM subcorpus_combinations))
        JOIN internal.get_subcorpus_bitmaps(NULL) USING (subcorpus)
        GROUP BY ALL
    ),
    covered_names AS (
        SELECT name, combination FROM coverage_files JOIN covered_sentences USING (corpus, file)
        WHERE bit_count(covered_bits & coalesce(bits, covered_bits)) >= sentences
        GROUP BY name, combination HAVING count(*) = min(file_count)
    )
SELECT coverage_names.name, preposition
FROM coverage_names JOIN query_table(source) source_row ON source_row.name = coverage_names.corpus
UNION
SELECT name, preposition FROM covered_names JOIN subcorpus_combinations USING (combination);

-- Returns run, name, corpus and preposition, as internal.current_tag_runs does, for the runs that give `of_column` its
-- values. If `run_number` is not NULL, that is the only run.
CREATE OR REPLACE MACRO internal.list_annotating_runs(of_column, run_number) AS TABLE
SELECT run, name, corpus, preposition FROM internal.current_tag_runs() WHERE of_column IN ('sense', 'sense_group') AND run_number IS NULL
UNION ALL
SELECT run, name, coalesce(corpus, name), preposition
FROM (
    SELECT run, unnest(corpora) AS name FROM internal.run_records
    WHERE run = coalesce(run_number, CASE WHEN of_column = 'class' THEN internal.get_current_classify_run() END)
)
JOIN internal.run_prepositions USING (run)
LEFT JOIN subcorpora ON subcorpus = name;

-- Returns `text` as one word of a shell command.
CREATE OR REPLACE MACRO internal.quote_shell_word(text) AS
    CASE WHEN regexp_full_match(text, '[\pL\pM\pN_.+/-]+') THEN text ELSE '''' || replace(text, '''', '''"''"''') || '''' END;

-- Returns name, its parent corpus, and each of the prepositions `target` that occurs in that one of `corpora` but lacks
-- values of `of_column` in some of its sentences. A NULL target stands for all prepositions, except those that classify
-- omits for being rare.
CREATE OR REPLACE MACRO internal.list_uncovered_prepositions(corpora, target, of_column, run_number) AS TABLE
WITH
    annotating_runs AS (FROM internal.list_annotating_runs(of_column, run_number)),
    requested_names AS (
        SELECT name, coalesce(corpus, name) AS parent
        FROM (SELECT unnest(internal.ensure_list(corpora)) AS name) LEFT JOIN subcorpora ON subcorpus = name
        WHERE of_column IN ('sense', 'sense_group', 'class')
    ),
    omits_rare_prepositions AS (
        SELECT target IS NULL AND count(*) > 0 FROM internal.run_records SEMI JOIN annotating_runs USING (run)
        WHERE kind = 'classify' AND json_extract_string(parameters, '$.named') IS DISTINCT FROM 'true'
    ),
    required_prepositions AS (
        SELECT name, parent, preposition, sum(count) AS frequency
        FROM (FROM prepositions UNION ALL SELECT corpus, preposition, change FROM internal.unit_count_deltas WHERE relation = '')
        JOIN requested_names ON name = corpus
        WHERE (target IS NULL OR preposition IN internal.ensure_list(target))
            AND (NOT (FROM omits_rare_prepositions) OR preposition IN (SELECT preposition FROM annotating_runs))
        GROUP BY name, parent, preposition HAVING frequency > 0
    )
SELECT name, parent, preposition
FROM required_prepositions ANTI JOIN internal.list_covered_prepositions('annotating_runs') USING (name, preposition);

-- Returns problem: an error message if internal.list_uncovered_prepositions has rows, and otherwise no row.
CREATE OR REPLACE MACRO internal.find_coverage_problem(corpora, target, of_column, run_number) AS TABLE
WITH
    annotating_runs AS (FROM internal.list_annotating_runs(of_column, run_number)),
    uncovered_prepositions AS (FROM internal.list_uncovered_prepositions(corpora, target, of_column, run_number)),
    coverage_gap AS (
        SELECT
            list(DISTINCT name ORDER BY name) AS names, list(DISTINCT preposition ORDER BY preposition) AS gap_prepositions,
            -- Subcorpora may overlap, and only one run of classify is current.
            CASE
                WHEN of_column = 'class' THEN (
                    SELECT list(DISTINCT coalesce(corpus, name) ORDER BY coalesce(corpus, name))
                    FROM (SELECT unnest(internal.ensure_list(corpora)) AS name) LEFT JOIN subcorpora ON subcorpus = name
                )
                WHEN count(DISTINCT name) = 1 THEN [min(name)]
                ELSE list(DISTINCT parent ORDER BY parent)
            END AS command_corpora,
            (
                SELECT string_agg(DISTINCT name, ', ' ORDER BY name) FROM annotating_runs
                SEMI JOIN (SELECT parent AS corpus, preposition FROM uncovered_prepositions) USING (corpus, preposition)
            ) AS annotated_names
        FROM uncovered_prepositions HAVING count(*) > 0
    )
SELECT concat(
    'The current content of ', array_to_string(names, ' and '), ' has no ',
    CASE of_column WHEN 'class' THEN 'classes' ELSE 'named senses' END,
    CASE WHEN target IS NOT NULL OR EXISTS (FROM annotating_runs) THEN ' for ' || array_to_string(gap_prepositions[:5], ', ') END,
    CASE WHEN len(gap_prepositions) > 5 AND (target IS NOT NULL OR EXISTS (FROM annotating_runs)) THEN
        ' and ' || (len(gap_prepositions) - 5) || ' more'
    END,
    ' in run ' || run_number, ' outside ' || annotated_names,
    '. Run: prepdb ', CASE of_column WHEN 'class' THEN 'classify' ELSE 'tag' END, ' STORE',
    CASE WHEN target IS NOT NULL AND of_column <> 'class' THEN
        ' ' || array_to_string(list_transform(gap_prepositions, lambda word: internal.quote_shell_word(word)), ' ')
    END,
    array_to_string(list_transform(command_corpora, lambda word: ' --corpus ' || internal.quote_shell_word(word)), '')
) AS problem
FROM coverage_gap;

-- Returns true, or raises the error of internal.find_coverage_problem.
CREATE OR REPLACE MACRO internal.validate_coverage(corpora, target, of_column) AS (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(min(problem)) END
    FROM internal.find_coverage_problem(corpora, target, of_column::VARCHAR, NULL::INTEGER)
);
