-- The report's queries on the corpus, its runs and their scores.
-- Python replaces each placeholder with an SQL literal, because the page shows the statements ready to run.

-- name: materialize_runs
-- Each query on this view would hash the inputs of all runs again. A temporary table hides the view in one connection.
CREATE OR REPLACE TEMPORARY TABLE runs AS FROM runs;

-- name: materialize_best_thresholds
CREATE OR REPLACE TEMPORARY TABLE best_thresholds AS FROM best_thresholds;

-- name: has_tag_runs
SELECT EXISTS (FROM internal.run_records WHERE kind = 'tag');

-- name: displayed_run
-- The report shows the most recent run of classify. Without one, it prefers an NMF run that has a best score.
SELECT run, kind
FROM runs JOIN (SELECT run, recency FROM internal.run_records) USING (run)
WHERE corpora = {corpora} AND NOT stale AND kind <> 'tag'
ORDER BY
    if(kind = 'classify' AND run IN (SELECT run FROM internal.run_classes), recency, 0) DESC,
    method = 'nmf' AND run IN (SELECT run FROM internal.best_scores) DESC,
    run DESC
LIMIT 1;

-- name: tag_runs
SELECT run, model, label_set, has_bundled_inventory, list(DISTINCT preposition ORDER BY preposition) AS prepositions
FROM internal.current_tag_runs() JOIN internal.describe_tag_runs() USING (run)
WHERE name IN {corpora} OR corpus IN {corpora} OR name IN (SELECT corpus FROM subcorpora WHERE subcorpus IN {corpora})
GROUP BY run, model, label_set, has_bundled_inventory
ORDER BY len(list(preposition)) DESC, run;

-- name: preferred_gold_standard
-- Select the first preferred gold standard on which the study is scored, or else the one with the most scorings.
SELECT gold
FROM scorings SEMI JOIN current_runs({corpora}, {study}) USING (run)
GROUP BY gold
ORDER BY list_position({preferred_golds}, gold) NULLS LAST, count(*) DESC, gold
LIMIT 1;

-- name: studies
SELECT study, bool_and(stale) AS stale FROM runs WHERE corpora = {corpora} GROUP BY study ORDER BY study;

-- name: corpora
SELECT corpus AS name, files, sentences, tokens, rejected FROM corpora WHERE corpus IN {corpora}
UNION ALL
SELECT subcorpus, count(DISTINCT file), sum(sentences), sum(tokens), NULL
FROM internal.subcorpus_ranges
WHERE subcorpus IN {corpora}
GROUP BY subcorpus
ORDER BY name;

-- name: subcorpora
-- The selected corpora and subcorpora, and the subcorpora of those corpora. A corpus has no condition.
WITH member_files AS (
    SELECT corpus AS name, file, sentences, tokens FROM files
    UNION ALL
    SELECT subcorpus, file, sum(sentences), sum(tokens) FROM internal.subcorpus_ranges GROUP BY ALL
)
SELECT
    name, corpus, condition, sum(sentences)::BIGINT AS sentences, sum(tokens)::BIGINT AS tokens, count(*) AS file_count,
    list(file ORDER BY tokens DESC, file)[:3] AS largest_files
FROM member_files LEFT JOIN subcorpora ON subcorpus = name
WHERE name IN {corpora} OR corpus IN {corpora}
GROUP BY name, corpus, condition
ORDER BY name;

-- name: files
SELECT file, layout, scheme, sentences, tokens, rejected
FROM files
WHERE corpus IN {corpora}
    OR (corpus, file) IN (SELECT (corpus, file) FROM internal.subcorpus_ranges WHERE subcorpus IN {corpora})
ORDER BY tokens DESC, file
LIMIT 12;

-- name: rejects
SELECT
    regexp_replace(reason, ':.*', '') AS reason,
    count(*) AS sentences,
    arg_min(file || ', line ' || line, (file, line)) AS first
FROM rejects
WHERE corpus IN {corpora}
GROUP BY 1
ORDER BY sentences DESC, reason;

-- name: corpus_summary
SELECT
    coalesce(sum(count), 0)::BIGINT AS occurrence_count,
    count(DISTINCT preposition) AS preposition_count,
    EXISTS (
        FROM files SEMI JOIN internal.list_segments({corpora}) USING (corpus, file)
        WHERE replace(path, chr(92), '/') LIKE '%/prepdb/data/sample/%'
    ) AS is_bundled_sample,
    (SELECT coalesce(min(sample_threshold), 1) = 1 FROM internal.sample_segments({corpora})) AS is_fully_scanned,
    (SELECT list(corpus) FROM corpora) = {corpora} AS is_only_corpus
FROM prepositions
WHERE corpus IN {corpora};

-- name: label_scores
SELECT run, kind, label_set, cross_validated, measure, value, baseline, occurrences
FROM label_scores JOIN runs USING (run)
WHERE value IS NOT NULL
    AND (run = {run} OR run IN {tag_runs})
ORDER BY kind = 'tag' DESC, run, label_set, cross_validated, measure;

-- name: best_scores
-- Each study is represented by its best score, and the cluster command by that of each method.
SELECT * EXCLUDE (corpora, stale, sweep, candidates, repeats, supervised)
FROM headlines JOIN (SELECT run, kind FROM internal.run_records) USING (run)
WHERE corpora = {corpora}
    AND NOT stale
    AND NOT supervised
    AND measure IN ('bcubed_f', 'ambiguity_tau')
    AND (kind <> 'classify' OR run = {run})
QUALIFY row_number() OVER (
    PARTITION BY study, gold, measure, CASE WHEN study = 'cluster' THEN method END ORDER BY value DESC, run
) = 1
ORDER BY gold, measure, kind <> 'classify', value DESC;
