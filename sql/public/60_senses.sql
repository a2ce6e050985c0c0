-- The induced classes and senses: a macro <view>_of(number) for any run, and a view for the latest run of classify.

CREATE OR REPLACE MACRO is_lexical(object_class) AS object_class IN ('noun', 'numeral', 'adverb');
COMMENT ON MACRO is_lexical IS 'Whether an object of this word class is evidence for a sense. Pronouns are not.';

CREATE OR REPLACE MACRO object_word(object, object_class) AS CASE
    WHEN object >= ':' AND object_class <> 'numeral' THEN object  -- It starts with no digit, so it matches no pattern.
    WHEN regexp_full_match(object, '(1\d|20)\d\d') THEN '<year>'
    WHEN object_class = 'numeral' OR regexp_full_match(object, '\d[\d.,:/-]*') THEN '<number>'
    ELSE object
END;
COMMENT ON MACRO object_word IS 'The word that classify uses for an object: <year> for a year, <number> for any other number, or else the object.';

CREATE OR REPLACE MACRO random_draw(file, sentence, place, seed := 0) AS
    internal.compute_draw(concat_ws(' ', seed, file, sentence, place));
COMMENT ON MACRO random_draw IS 'A pseudo-random number from 0 to 1 that depends only on the occurrence and the seed.';

CREATE OR REPLACE MACRO classes_of(number) AS TABLE
SELECT run, cluster AS class, preposition, weight FROM memberships WHERE run = number
ORDER BY class, weight DESC, preposition;
COMMENT ON MACRO TABLE classes_of IS 'classes, for any run by its number.';

CREATE OR REPLACE MACRO class_summaries_of(number) AS TABLE
SELECT run, class, coalesce(nullif(name, ''), words, '') AS label, prepositions, stability
FROM internal.run_classes
JOIN (SELECT run, class, count(*)::INTEGER AS prepositions FROM classes_of(number) GROUP BY ALL) USING (run, class)
LEFT JOIN (FROM internal.distinctive_words(number) WHERE preposition IS NULL) USING (class)
ORDER BY class;
COMMENT ON MACRO TABLE class_summaries_of IS 'class_summaries, for any run by its number.';

CREATE OR REPLACE MACRO senses_of(number) AS TABLE
SELECT run, preposition, class, share, run_senses.stability, coalesce(nullif(name, ''), words, '') AS label
FROM internal.run_senses
JOIN internal.run_classes USING (run, class)
LEFT JOIN internal.distinctive_words(number) USING (class, preposition)
WHERE run = number
ORDER BY preposition, share DESC, class;
COMMENT ON MACRO TABLE senses_of IS 'senses, for any run by its number.';

CREATE OR REPLACE MACRO class_words_of(number) AS TABLE FROM internal.run_words WHERE run = number;
COMMENT ON MACRO TABLE class_words_of IS 'class_words, for any run by its number.';

CREATE OR REPLACE MACRO polysemy_of(number) AS TABLE
SELECT run, preposition, frequency, coalesce(senses, 0) AS senses, polysemy
FROM preposition_scores
LEFT JOIN internal.run_prepositions USING (run, preposition)
LEFT JOIN (SELECT preposition, count(*)::INTEGER AS senses FROM classes_of(number) GROUP BY ALL) USING (preposition)
WHERE run = number
ORDER BY frequency DESC, preposition;
COMMENT ON MACRO TABLE polysemy_of IS 'polysemy, for any run by its number.';

CREATE OR REPLACE MACRO fixed_phrases_of(number) AS TABLE
SELECT run, preposition, object, phrase, occurrences, occurrences / frequency AS share
FROM internal.run_fixed_phrases JOIN internal.run_prepositions USING (run, preposition)
WHERE run = number
ORDER BY preposition, occurrences DESC, object;
COMMENT ON MACRO TABLE fixed_phrases_of IS 'fixed_phrases, for any run by its number.';

-- A saved feature set is restricted to a corpus by CTEs that shadow the tables it reads. A CTE cannot shadow a
-- qualified name, so public macros must read internal.run_occurrences through a view in the schema main.
CREATE OR REPLACE VIEW all_occurrence_classes AS
SELECT
    run, corpus, file, sentence, position, preposition, object, governor, class, confidence,
    phrase IS NOT NULL AS fixed_phrase
FROM internal.run_occurrences LEFT JOIN internal.run_fixed_phrases USING (run, preposition, object);
COMMENT ON VIEW all_occurrence_classes IS 'occurrence_classes, for every run, including stale ones.';
COMMENT ON COLUMN all_occurrence_classes.run IS 'Number of the run.';
COMMENT ON COLUMN all_occurrence_classes.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN all_occurrence_classes.file IS 'Name of the file.';
COMMENT ON COLUMN all_occurrence_classes.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN all_occurrence_classes.position IS 'Id of the preposition in the sentence.';
COMMENT ON COLUMN all_occurrence_classes.preposition IS 'The preposition.';
COMMENT ON COLUMN all_occurrence_classes.object IS 'Its first object.';
COMMENT ON COLUMN all_occurrence_classes.governor IS 'The word that the phrase modifies.';
COMMENT ON COLUMN all_occurrence_classes.class IS 'Its class; NULL in a fixed phrase.';
COMMENT ON COLUMN all_occurrence_classes.confidence IS 'From 0 to 1: the margin in cosine between this sense and the next most similar one. It is not a probability.';
COMMENT ON COLUMN all_occurrence_classes.fixed_phrase IS 'Whether its preposition and object are in fixed_phrases.';

CREATE OR REPLACE MACRO occurrence_classes_of(number) AS TABLE FROM all_occurrence_classes WHERE run = number;
COMMENT ON MACRO TABLE occurrence_classes_of IS 'occurrence_classes, for any run by its number.';

CREATE OR REPLACE MACRO latest_run(study_name) AS
    (SELECT arg_max(run, recency) FROM internal.run_records WHERE study = study_name);
COMMENT ON MACRO latest_run IS 'The number of the run that a command such as ''classify'' returned last, even if it is stale.';

CREATE OR REPLACE VIEW classes AS FROM classes_of(internal.get_current_classify_run());
COMMENT ON VIEW classes IS 'The members of each class of the latest classify. Empty if that is stale, as are its other views.';
COMMENT ON COLUMN classes.run IS 'Number of the run.';
COMMENT ON COLUMN classes.class IS 'Number of the class, from 1, the most frequent first.';
COMMENT ON COLUMN classes.preposition IS 'A member.';
COMMENT ON COLUMN classes.weight IS 'Its membership. A preposition''s weights sum to 1.';

CREATE OR REPLACE VIEW class_summaries AS FROM class_summaries_of(internal.get_current_classify_run());
COMMENT ON VIEW class_summaries IS 'A row for each class of the latest classify.';
COMMENT ON COLUMN class_summaries.run IS 'Number of the run.';
COMMENT ON COLUMN class_summaries.class IS 'Number of the class.';
COMMENT ON COLUMN class_summaries.label IS 'The name that you assigned, or else its most distinctive nouns, then verbs.';
COMMENT ON COLUMN class_summaries.prepositions IS 'Its number of members.';
COMMENT ON COLUMN class_summaries.stability IS 'From 0 to 1: the mean Jaccard overlap of its occurrences with the most similar class of an independent fit.';

CREATE OR REPLACE VIEW senses AS FROM senses_of(internal.get_current_classify_run());
COMMENT ON VIEW senses IS 'A row for each sense of the latest classify: a preposition in one class.';
COMMENT ON COLUMN senses.run IS 'Number of the run.';
COMMENT ON COLUMN senses.preposition IS 'The preposition.';
COMMENT ON COLUMN senses.class IS 'Number of the class.';
COMMENT ON COLUMN senses.share IS 'Its share of the preposition''s classified rows in occurrence_classes.';
COMMENT ON COLUMN senses.stability IS 'From 0 to 1: the mean Jaccard overlap of its occurrences with the most similar sense of an independent fit.';
COMMENT ON COLUMN senses.label IS 'The name of its class, or else its own most distinctive nouns, then verbs.';

CREATE OR REPLACE VIEW class_words AS FROM class_words_of(internal.get_current_classify_run());
COMMENT ON VIEW class_words IS 'The most distinctive words of each class and each sense.';
COMMENT ON COLUMN class_words.run IS 'Number of the run.';
COMMENT ON COLUMN class_words.class IS 'Number of the class.';
COMMENT ON COLUMN class_words.preposition IS 'The member whose sense it describes; NULL for the whole class.';
COMMENT ON COLUMN class_words.role IS 'noun for an object, verb for a governing verb.';
COMMENT ON COLUMN class_words.rank IS '1 for the most distinctive.';
COMMENT ON COLUMN class_words.word IS 'A lemma, <year> or <number>.';

CREATE OR REPLACE VIEW polysemy AS FROM polysemy_of(internal.get_current_classify_run());
COMMENT ON VIEW polysemy IS 'A row for each preposition of the latest classify.';
COMMENT ON COLUMN polysemy.run IS 'Number of the run.';
COMMENT ON COLUMN polysemy.preposition IS 'The preposition.';
COMMENT ON COLUMN polysemy.frequency IS 'Its number of occurrences.';
COMMENT ON COLUMN polysemy.senses IS 'Its number of classes; 0 if it has only fixed phrases.';
COMMENT ON COLUMN polysemy.polysemy IS 'From 1 to that number: similar senses count as less than one each.';

CREATE OR REPLACE VIEW preposition_stability AS
SELECT run, preposition, agreement FROM internal.run_prepositions WHERE agreement IS NOT NULL;
COMMENT ON VIEW preposition_stability IS 'The agreement of independent fits on each preposition''s senses, in every run of classify.';
COMMENT ON COLUMN preposition_stability.run IS 'Number of the run.';
COMMENT ON COLUMN preposition_stability.preposition IS 'A preposition with several senses.';
COMMENT ON COLUMN preposition_stability.agreement IS 'Mean adjusted Rand index with three refits: 1 if they agree, 0 by chance.';

CREATE OR REPLACE VIEW fixed_phrases AS FROM fixed_phrases_of(internal.get_current_classify_run());
COMMENT ON VIEW fixed_phrases IS 'Frequent frozen phrases, which count towards no sense.';
COMMENT ON COLUMN fixed_phrases.run IS 'Number of the run.';
COMMENT ON COLUMN fixed_phrases.preposition IS 'The preposition.';
COMMENT ON COLUMN fixed_phrases.object IS 'Lemma of its object.';
COMMENT ON COLUMN fixed_phrases.phrase IS 'Its most common wording.';
COMMENT ON COLUMN fixed_phrases.occurrences IS 'How often the preposition has this object.';
COMMENT ON COLUMN fixed_phrases.share IS 'That count as a share of the preposition''s occurrences.';

CREATE OR REPLACE VIEW occurrence_classes AS FROM occurrence_classes_of(internal.get_current_classify_run());
COMMENT ON VIEW occurrence_classes IS 'The class of each occurrence that the latest classify read: all, or with the encoder a sample.';
COMMENT ON COLUMN occurrence_classes.run IS 'Number of the run.';
COMMENT ON COLUMN occurrence_classes.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN occurrence_classes.file IS 'Name of the file.';
COMMENT ON COLUMN occurrence_classes.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN occurrence_classes.position IS 'Id of the preposition in the sentence.';
COMMENT ON COLUMN occurrence_classes.preposition IS 'The preposition.';
COMMENT ON COLUMN occurrence_classes.object IS 'Its first object.';
COMMENT ON COLUMN occurrence_classes.governor IS 'The word that the phrase modifies.';
COMMENT ON COLUMN occurrence_classes.class IS 'Its class; NULL in a fixed phrase.';
COMMENT ON COLUMN occurrence_classes.confidence IS 'From 0 to 1: the margin in cosine between this sense and the next most similar one. It is not a probability.';
COMMENT ON COLUMN occurrence_classes.fixed_phrase IS 'Whether its preposition and object are in fixed_phrases.';
