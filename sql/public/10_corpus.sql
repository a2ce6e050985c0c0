-- The corpus as it was ingested.

CREATE OR REPLACE VIEW corpora AS
SELECT
    corpus,
    count(*) AS files,
    sum(sentences)::BIGINT AS sentences,
    sum(rejected)::BIGINT AS rejected,
    sum(tokens)::BIGINT AS tokens,
    md5(string_agg(
        internal.describe_file_content(content_hash, columns, scheme, rules_version, language, lexicon), ' ' ORDER BY content_hash
    )) AS content
FROM files
GROUP BY corpus;
COMMENT ON VIEW corpora IS 'A row for each corpus.';
COMMENT ON COLUMN corpora.corpus IS 'Its name.';
COMMENT ON COLUMN corpora.files IS 'Its files.';
COMMENT ON COLUMN corpora.sentences IS 'Sentences kept.';
COMMENT ON COLUMN corpora.rejected IS 'Sentences in rejects.';
COMMENT ON COLUMN corpora.tokens IS 'Syntactic words kept.';
COMMENT ON COLUMN corpora.content IS 'A hash that changes whenever its counts may.';

CREATE OR REPLACE VIEW sentences AS
WITH sentence_rows AS (SELECT *, internal.extract_document_id(inherited) AS document FROM internal.read_partitions('sentences'))
SELECT corpus, file, sentence, line, sent_id, document, tokens, comments, metadata, other_lines, text
FROM internal.add_metadata('sentence_rows');
COMMENT ON VIEW sentences IS 'A row for each sentence that was kept.';
COMMENT ON COLUMN sentences.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN sentences.file IS 'Name of the file.';
COMMENT ON COLUMN sentences.sentence IS 'Its number in the file, from 1, rejected sentences included.';
COMMENT ON COLUMN sentences.line IS 'The line of its first word.';
COMMENT ON COLUMN sentences.sent_id IS 'Its id in the source.';
COMMENT ON COLUMN sentences.document IS 'The id of its document, or `file#number` if the document has none.';
COMMENT ON COLUMN sentences.tokens IS 'Its syntactic words.';
COMMENT ON COLUMN sentences.comments IS 'Its comment lines; markup attributes appear as comments.';
COMMENT ON COLUMN sentences.metadata IS 'Its own, its paragraph''s and its document''s `key = value` comments, and added_metadata, as a map.';
COMMENT ON COLUMN sentences.other_lines IS 'Its lines for multiword tokens and empty nodes.';
COMMENT ON COLUMN sentences.text IS 'Its tokens as they are written, with their spaces.';

CREATE OR REPLACE VIEW tokens AS
SELECT
    corpus, file, sentence, position, form, lemma, upos, xpos, feats, head, deprel, deps, misc,
    internal.parse_key_values(extra, '([^\t=]+)=([^\t]*)') AS extra,
    multiword, space_after::BOOLEAN AS space_after, word_class, lexeme, nullif(slot, 0) AS slot
FROM internal.read_partitions('tokens');
COMMENT ON VIEW tokens IS 'A row for each syntactic word.';
COMMENT ON COLUMN tokens.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN tokens.file IS 'Name of the file.';
COMMENT ON COLUMN tokens.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN tokens.position IS 'Its id in the sentence, from 1.';
COMMENT ON COLUMN tokens.form IS 'FORM.';
COMMENT ON COLUMN tokens.lemma IS 'LEMMA, as given.';
COMMENT ON COLUMN tokens.upos IS 'UPOS, or the coarse tag of CoNLL-X.';
COMMENT ON COLUMN tokens.xpos IS 'XPOS.';
COMMENT ON COLUMN tokens.feats IS 'FEATS.';
COMMENT ON COLUMN tokens.head IS 'HEAD; NULL where the file gives none.';
COMMENT ON COLUMN tokens.deprel IS 'DEPREL.';
COMMENT ON COLUMN tokens.deps IS 'DEPS.';
COMMENT ON COLUMN tokens.misc IS 'MISC.';
COMMENT ON COLUMN tokens.extra IS 'The filled cells of all other columns, as a map.';
COMMENT ON COLUMN tokens.multiword IS 'A multiword token''s surface form on its first word, empty on its others.';
COMMENT ON COLUMN tokens.space_after IS 'Whether a space follows in the text.';
COMMENT ON COLUMN tokens.word_class IS 'noun, verb, adjective, adverb, adposition and so on, in every scheme.';
COMMENT ON COLUMN tokens.lexeme IS 'The word as it is counted: its lemma, cleaned, or else its form.';
COMMENT ON COLUMN tokens.slot IS 'Its position in windows; NULL for punctuation and split-off articles.';

CREATE OR REPLACE VIEW occurrences AS FROM internal.occurrence_rows WHERE kind <> 'unit';
COMMENT ON VIEW occurrences IS 'A row for each preposition token.';
COMMENT ON COLUMN occurrences.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN occurrences.file IS 'Name of the file.';
COMMENT ON COLUMN occurrences.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN occurrences.position IS 'Id of the preposition in the sentence.';
COMMENT ON COLUMN occurrences.preposition IS 'The preposition, in lower case, with contractions undone.';
COMMENT ON COLUMN occurrences.kind IS 'preposition, postposition, circumposition, stranded, pronominal adverb or clausal.';
COMMENT ON COLUMN occurrences.second_part IS 'The word that closes a circumposition.';
COMMENT ON COLUMN occurrences.label IS 'Dependency label of the whole phrase.';
COMMENT ON COLUMN occurrences.object IS 'Its first object, of any word class.';
COMMENT ON COLUMN occurrences.object_position IS 'Id of that object.';
COMMENT ON COLUMN occurrences.object_class IS 'Word class of that object.';
COMMENT ON COLUMN occurrences.object_case IS 'The case as it is annotated, which from a parser is often a guess. Report shown_case.';
COMMENT ON COLUMN occurrences.objects IS 'The nouns among its objects.';
COMMENT ON COLUMN occurrences.adjectives IS 'The adjectives of those nouns.';
COMMENT ON COLUMN occurrences.governor IS 'The word that the phrase modifies; a verb with its particle.';
COMMENT ON COLUMN occurrences.governor_position IS 'Id of the governor.';
COMMENT ON COLUMN occurrences.governor_class IS 'Word class of the governor.';
COMMENT ON COLUMN occurrences.particle IS 'The governing verb''s separated particle.';
COMMENT ON COLUMN occurrences.reflexive IS 'Whether the governing verb has a reflexive pronoun.';
COMMENT ON COLUMN occurrences.adverbs IS 'The adverbs of the governing verb.';
COMMENT ON COLUMN occurrences.neighbours IS 'Up to two words before it and two after it.';
COMMENT ON COLUMN occurrences.slot IS 'tokens.slot of its first word.';
COMMENT ON COLUMN occurrences.last_slot IS 'tokens.slot of its last word.';
COMMENT ON COLUMN occurrences.unit IS 'The complex preposition, such as im Hinblick auf, of which it is the first preposition.';
COMMENT ON COLUMN occurrences.closes_unit IS 'Whether it is a later preposition of one: the auf of im Hinblick auf.';
COMMENT ON COLUMN occurrences.shown_case IS 'Nom, Gen, Dat or Acc, where the forms of a German phrase decide; else NULL.';
COMMENT ON COLUMN occurrences.written_as IS 'Its first word as the text has it, in lower case: im, darauf.';

CREATE OR REPLACE VIEW rejects AS
SELECT corpus, file, sentence, line, reason, text FROM internal.read_partitions('rejects');
COMMENT ON VIEW rejects IS 'A row for each malformed sentence.';
COMMENT ON COLUMN rejects.corpus IS 'Name of the corpus.';
COMMENT ON COLUMN rejects.file IS 'Name of the file.';
COMMENT ON COLUMN rejects.sentence IS 'Number of the sentence in its file.';
COMMENT ON COLUMN rejects.line IS 'The line of the error.';
COMMENT ON COLUMN rejects.reason IS 'What is wrong.';
COMMENT ON COLUMN rejects.text IS 'The whole sentence, as the file has it.';

CREATE OR REPLACE MACRO is_counted(kind) AS kind IN ('preposition', 'postposition', 'circumposition', 'stranded');
COMMENT ON MACRO is_counted IS 'Whether occurrences of this kind enter the counts.';
