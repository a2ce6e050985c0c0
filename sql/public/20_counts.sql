-- The counted occurrences, their features, and their sums.

CREATE OR REPLACE VIEW preposition_uses AS FROM internal.merge_units('internal.occurrence_rows');
COMMENT ON VIEW preposition_uses IS 'The counted occurrences, with each unit as one preposition in place of those in it. It has the columns of occurrences; classify and tag read it.';

CREATE OR REPLACE VIEW occurrence_features AS FROM internal.extract_features('occurrences');
COMMENT ON VIEW occurrence_features IS 'A row for each time that a feature is counted; cooccurrences sums these.';
COMMENT ON COLUMN occurrence_features.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN occurrence_features.file IS 'Name of the file.';
COMMENT ON COLUMN occurrence_features.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN occurrence_features.position IS 'Id of the preposition in the sentence.';
COMMENT ON COLUMN occurrence_features.relation IS 'A built-in relation.';
COMMENT ON COLUMN occurrence_features.preposition IS 'The preposition.';
COMMENT ON COLUMN occurrence_features.feature IS 'The word that it occurs with.';

CREATE OR REPLACE MACRO occurrences_in(corpora) AS TABLE FROM internal.read_validated_rows('occurrences', corpora);
COMMENT ON MACRO TABLE occurrences_in IS 'The rows of occurrences in some corpora or subcorpora. An unknown name is an error.';

CREATE OR REPLACE MACRO tokens_in(corpora) AS TABLE FROM internal.read_validated_rows('tokens', corpora);
COMMENT ON MACRO TABLE tokens_in IS 'The rows of tokens in some corpora or subcorpora.';

CREATE OR REPLACE MACRO sentences_in(corpora) AS TABLE FROM internal.read_validated_rows('sentences', corpora);
COMMENT ON MACRO TABLE sentences_in IS 'The rows of sentences in some corpora or subcorpora.';

-- DuckDB drops the first validation if it can prove that no row matches, and the second if the caller filters the rows.
CREATE OR REPLACE MACRO pooled(corpora, relation_name, units := false) AS TABLE
SELECT array_to_string(internal.ensure_list(corpora), '+') AS corpus, *
FROM internal.sum_counts(corpora, units)
WHERE relation = relation_name AND internal.validate_corpus_names(corpora, relation_name)
UNION ALL BY NAME SELECT NULL AS feature WHERE NOT internal.validate_corpus_names(corpora, relation_name);
COMMENT ON MACRO TABLE pooled IS 'The counts of one relation, summed over corpora or subcorpora; with units, as in preposition_uses.';
