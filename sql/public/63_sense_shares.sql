-- The shares of named senses, with confidence intervals.

-- The texts of the rows depend on their true corpus, which is looked up because `source` may have replaced it.
CREATE OR REPLACE MACRO shares_of(source) AS TABLE
WITH
    grouped_rows AS MATERIALIZED (
        FROM query_table(source)
        UNION ALL BY NAME
        SELECT run, file, sentence, position, probability FROM all_occurrence_senses WHERE false
    ),
    true_corpora AS (
        SELECT run, file, sentence, position, list(corpus ORDER BY corpus) AS corpus_names
        FROM internal.run_occurrences SEMI JOIN grouped_rows USING (run, file, sentence, position) GROUP BY ALL
    ),
    located_rows AS (
        SELECT
            corpus AS text_group, CASE WHEN corpus::VARCHAR IN corpus_names THEN corpus::VARCHAR ELSE corpus_names[1] END AS corpus,
            preposition AS pool, run, file, sentence, preposition, sense, sense_group, probability, weight
        FROM grouped_rows LEFT JOIN true_corpora USING (run, file, sentence, position)
    )
FROM internal.summarize_sense_shares('located_rows');
COMMENT ON MACRO TABLE shares_of IS 'The columns of sense_shares, for a named table or CTE of rows of occurrence_senses. Put your own grouping in its corpus column.';

CREATE OR REPLACE VIEW sense_shares AS
WITH tagged AS (SELECT *, name AS text_group, preposition AS pool FROM internal.senses_by_corpus())
FROM internal.summarize_sense_shares('tagged');
COMMENT ON VIEW sense_shares IS 'The share of each named sense in each preposition. A corpus or subcorpus has rows only for the prepositions that were tagged throughout it.';
COMMENT ON COLUMN sense_shares.corpus IS 'Corpus or subcorpus.';
COMMENT ON COLUMN sense_shares.preposition IS 'The preposition.';
COMMENT ON COLUMN sense_shares.sense IS 'Name of the sense.';
COMMENT ON COLUMN sense_shares.sense_group IS 'place, time, cause and so on; NULL in a custom inventory.';
COMMENT ON COLUMN sense_shares.count IS 'Sampled occurrences with this sense.';
COMMENT ON COLUMN sense_shares.n IS 'Sampled occurrences of the preposition.';
COMMENT ON COLUMN sense_shares.share IS 'The sense''s share of the preposition''s occurrences.';
COMMENT ON COLUMN sense_shares.low IS 'Lower bound of its 95% interval, which includes the tagger''s error; NULL if that is unmeasured.';
COMMENT ON COLUMN sense_shares.high IS 'Upper bound of its 95% interval.';
COMMENT ON COLUMN sense_shares.occurrences IS 'Estimated occurrences with this sense.';
COMMENT ON COLUMN sense_shares.estimator IS 'Always tags. frequencies --labels gives corrected shares.';
COMMENT ON COLUMN sense_shares.tag_low IS 'Lower bound of the 95% interval of the share of tags, which leaves out the tagger''s error.';
COMMENT ON COLUMN sense_shares.tag_high IS 'Upper bound of that interval.';

CREATE OR REPLACE VIEW sense_totals AS
WITH tagged AS (
    SELECT *, name AS text_group, CASE WHEN sense_group IS NULL THEN 'run ' || run ELSE 'bundled' END AS pool
    FROM internal.senses_by_corpus()
)
SELECT * EXCLUDE (preposition, estimator, tag_low, tag_high), preposition AS inventory, estimator, tag_low, tag_high
FROM internal.summarize_sense_shares('tagged');
COMMENT ON VIEW sense_totals IS 'sense_shares over all tagged prepositions, each weighted by its sampling rate.';
COMMENT ON COLUMN sense_totals.corpus IS 'Corpus or subcorpus.';
COMMENT ON COLUMN sense_totals.sense IS 'Name of the sense.';
COMMENT ON COLUMN sense_totals.sense_group IS 'place, time, cause and so on; NULL in a custom inventory.';
COMMENT ON COLUMN sense_totals.count IS 'Sampled occurrences with this sense.';
COMMENT ON COLUMN sense_totals.n IS 'Sampled occurrences.';
COMMENT ON COLUMN sense_totals.share IS 'The sense''s share of all occurrences of the tagged prepositions.';
COMMENT ON COLUMN sense_totals.low IS 'Lower bound of its 95% interval, which includes the tagger''s error; NULL if that is unmeasured.';
COMMENT ON COLUMN sense_totals.high IS 'Upper bound of its 95% interval.';
COMMENT ON COLUMN sense_totals.occurrences IS 'Estimated occurrences with this sense.';
COMMENT ON COLUMN sense_totals.inventory IS 'bundled, or the run that used a custom inventory. Totals are computed for each inventory, over its prepositions.';
COMMENT ON COLUMN sense_totals.estimator IS 'Always tags. frequencies --labels gives corrected shares.';
COMMENT ON COLUMN sense_totals.tag_low IS 'Lower bound of the 95% interval of the share of tags, which leaves out the tagger''s error.';
COMMENT ON COLUMN sense_totals.tag_high IS 'Upper bound of that interval.';
