-- The syntax of occurrences and of all content words, which is the same in every annotation scheme.

CREATE OR REPLACE VIEW phrases AS FROM internal.annotate_phrases('internal.phrase_rows');
COMMENT ON VIEW phrases IS 'A row for each occurrence, with its syntax, metadata, sense and class. It is derived on first use; for another client, run prepdb phrases STORE once.';
COMMENT ON COLUMN phrases.corpus IS 'As in occurrences.';
COMMENT ON COLUMN phrases.file IS 'As in occurrences.';
COMMENT ON COLUMN phrases.sentence IS 'As in occurrences.';
COMMENT ON COLUMN phrases.position IS 'As in occurrences.';
COMMENT ON COLUMN phrases.preposition IS 'As in occurrences.';
COMMENT ON COLUMN phrases.kind IS 'As in occurrences.';
COMMENT ON COLUMN phrases.second_part IS 'As in occurrences.';
COMMENT ON COLUMN phrases.label IS 'As in occurrences.';
COMMENT ON COLUMN phrases.object IS 'As in occurrences.';
COMMENT ON COLUMN phrases.object_position IS 'As in occurrences.';
COMMENT ON COLUMN phrases.object_class IS 'As in occurrences.';
COMMENT ON COLUMN phrases.object_case IS 'As in occurrences.';
COMMENT ON COLUMN phrases.objects IS 'As in occurrences.';
COMMENT ON COLUMN phrases.adjectives IS 'As in occurrences.';
COMMENT ON COLUMN phrases.governor IS 'As in occurrences.';
COMMENT ON COLUMN phrases.governor_position IS 'As in occurrences.';
COMMENT ON COLUMN phrases.governor_class IS 'As in occurrences.';
COMMENT ON COLUMN phrases.particle IS 'As in occurrences.';
COMMENT ON COLUMN phrases.reflexive IS 'As in occurrences.';
COMMENT ON COLUMN phrases.adverbs IS 'As in occurrences.';
COMMENT ON COLUMN phrases.neighbours IS 'As in occurrences.';
COMMENT ON COLUMN phrases.slot IS 'As in occurrences.';
COMMENT ON COLUMN phrases.last_slot IS 'As in occurrences.';
COMMENT ON COLUMN phrases.unit IS 'As in occurrences.';
COMMENT ON COLUMN phrases.closes_unit IS 'As in occurrences.';
COMMENT ON COLUMN phrases.shown_case IS 'As in occurrences.';
COMMENT ON COLUMN phrases.written_as IS 'As in occurrences.';
COMMENT ON COLUMN phrases.determiner IS 'The object''s article, also inside a contraction, or its possessive, demonstrative or quantifier.';
COMMENT ON COLUMN phrases.determiner_type IS 'definite, indefinite, possessive, demonstrative or other.';
COMMENT ON COLUMN phrases.object_number IS 'Sing or Plur.';
COMMENT ON COLUMN phrases.numeral IS 'The numeral that counts the object.';
COMMENT ON COLUMN phrases.genitive IS 'The object''s genitive attribute.';
COMMENT ON COLUMN phrases.has_relative_clause IS 'Whether a relative clause modifies the object.';
COMMENT ON COLUMN phrases.is_proper_noun IS 'Whether the object is a proper noun.';
COMMENT ON COLUMN phrases.is_bare IS 'Whether a common noun has no determiner, numeral or preceding genitive; NULL for any other object.';
COMMENT ON COLUMN phrases.subject IS 'The subject of the governing verb or predicative, through auxiliaries, modals and coordination.';
COMMENT ON COLUMN phrases.subject_position IS 'Id of that subject.';
COMMENT ON COLUMN phrases.direct_object IS 'The direct object of the governing verb.';
COMMENT ON COLUMN phrases.direct_object_position IS 'Id of that direct object.';
COMMENT ON COLUMN phrases.is_passive IS 'Whether the governing verb is passive.';
COMMENT ON COLUMN phrases.clause_type IS 'main, subordinate, relative or non-finite.';
COMMENT ON COLUMN phrases.is_fronted IS 'Whether the phrase precedes its clause''s finite verb; NULL if it modifies a noun.';
COMMENT ON COLUMN phrases.phrase_start IS 'Id of the phrase''s first word.';
COMMENT ON COLUMN phrases.phrase_end IS 'Id of its last word.';
COMMENT ON COLUMN phrases.phrase_length IS 'Its number of words, without punctuation.';
COMMENT ON COLUMN phrases.previous_word IS 'The token before the preposition.';
COMMENT ON COLUMN phrases.next_word IS 'The token after the preposition.';
COMMENT ON COLUMN phrases.is_reduplicated IS 'Whether the object is a common noun that is also both adjacent words, as in Schritt für Schritt.';
COMMENT ON COLUMN phrases.sent_id IS 'The id of its sentence in the source.';
COMMENT ON COLUMN phrases.document IS 'The id of its document.';
COMMENT ON COLUMN phrases.metadata IS 'The metadata of its sentence, as a map.';
COMMENT ON COLUMN phrases.sense IS 'Its sense in the latest run of tag; NULL if it was not tagged.';
COMMENT ON COLUMN phrases.sense_group IS 'The group of that sense.';
COMMENT ON COLUMN phrases.class IS 'Its class in the latest run of classify.';

-- DuckDB cannot bind a parameter named corpora here, because the classes read the column runs.corpora.
CREATE OR REPLACE MACRO phrases_in(corpus_names) AS TABLE
WITH selected_phrases AS (FROM internal.read_validated_rows('internal.phrase_rows', corpus_names))
FROM internal.annotate_phrases('selected_phrases');
COMMENT ON MACRO TABLE phrases_in IS 'The rows of phrases in some corpora or subcorpora.';

CREATE OR REPLACE VIEW dependencies AS FROM internal.read_syntax_table('dependencies');
COMMENT ON VIEW dependencies IS 'A row for each link between a content word and a dependent. It is derived together with phrases.';
COMMENT ON COLUMN dependencies.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN dependencies.file IS 'Name of the file.';
COMMENT ON COLUMN dependencies.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN dependencies.head_position IS 'Id of the head in the sentence.';
COMMENT ON COLUMN dependencies.head IS 'The lexeme of the head; a verb with its particle.';
COMMENT ON COLUMN dependencies.head_class IS 'Word class of the head.';
COMMENT ON COLUMN dependencies.position IS 'Id of the dependent.';
COMMENT ON COLUMN dependencies.dependent IS 'The lexeme of the dependent.';
COMMENT ON COLUMN dependencies.dependent_class IS 'Word class of the dependent.';
COMMENT ON COLUMN dependencies.role IS 'subject, direct_object, indirect_object, determiner, adjective, adverb, genitive, relative_clause, conjunct and others.';
COMMENT ON COLUMN dependencies.preposition IS 'The preposition, for the role prepositional_object.';
COMMENT ON COLUMN dependencies.is_propagated IS 'Whether the link is inferred through coordination or control.';

CREATE OR REPLACE MACRO dependencies_in(corpora) AS TABLE FROM internal.read_validated_rows('dependencies', corpora);
COMMENT ON MACRO TABLE dependencies_in IS 'The rows of dependencies in some corpora or subcorpora.';
