-- The results of classify and tag other than memberships. public/60_senses.sql and public/61_tags.sql expose them.

CREATE TABLE IF NOT EXISTS internal.run_classes (
    run INTEGER NOT NULL,
    class INTEGER NOT NULL,
    name VARCHAR,  -- The empty string means that the user removed the name.
    sense_group VARCHAR,
    stability DOUBLE
);
COMMENT ON TABLE internal.run_classes IS 'The classes of every run. See class_summaries.';

CREATE TABLE IF NOT EXISTS internal.run_senses (
    run INTEGER NOT NULL,
    preposition VARCHAR NOT NULL,
    class INTEGER NOT NULL,
    share DOUBLE NOT NULL,
    stability DOUBLE
);
COMMENT ON TABLE internal.run_senses IS 'The senses of every run. See senses.';

CREATE TABLE IF NOT EXISTS internal.run_prepositions (
    run INTEGER NOT NULL,
    preposition VARCHAR NOT NULL,
    frequency BIGINT NOT NULL,
    agreement DOUBLE
);
COMMENT ON TABLE internal.run_prepositions IS 'The prepositions of every run. See polysemy and preposition_stability.';

CREATE TABLE IF NOT EXISTS internal.run_words (
    run INTEGER NOT NULL,
    class INTEGER NOT NULL,
    preposition VARCHAR,
    role VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    word VARCHAR NOT NULL
);
COMMENT ON TABLE internal.run_words IS 'The distinctive words of every run. See class_words.';

CREATE TABLE IF NOT EXISTS internal.run_fixed_phrases (
    run INTEGER NOT NULL,
    preposition VARCHAR NOT NULL,
    object VARCHAR NOT NULL,
    phrase VARCHAR NOT NULL,
    occurrences BIGINT NOT NULL
);
COMMENT ON TABLE internal.run_fixed_phrases IS 'The fixed phrases of every run. See fixed_phrases.';

-- The words are stored too, so that a run stays readable after its corpus is changed or removed.
-- Naming the compression methods saves trying each of them on millions of rows.
CREATE TABLE IF NOT EXISTS internal.run_occurrences (
    run INTEGER NOT NULL,
    corpus VARCHAR NOT NULL USING COMPRESSION dict_fsst,
    file VARCHAR NOT NULL USING COMPRESSION dict_fsst,
    sentence INTEGER NOT NULL USING COMPRESSION bitpacking,
    position INTEGER NOT NULL USING COMPRESSION bitpacking,
    preposition VARCHAR NOT NULL USING COMPRESSION dict_fsst,
    object VARCHAR USING COMPRESSION dict_fsst,
    governor VARCHAR USING COMPRESSION dict_fsst,
    class INTEGER,
    confidence FLOAT,
    weight FLOAT NOT NULL,  -- The number of occurrences that the row represents; 0 if it was read only for its label.
    trained BOOLEAN NOT NULL
);
COMMENT ON TABLE internal.run_occurrences IS 'The class of each occurrence in every run. See occurrence_classes.';

-- `source` is a hash of a file's content, so a row never applies to a text other than the one it was computed from.
CREATE TABLE IF NOT EXISTS internal.occurrence_vectors (
    model VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    sentence INTEGER NOT NULL,
    position INTEGER NOT NULL,
    extent INTEGER NOT NULL,  -- The number of words after the first. A unit and its first word have different vectors.
    vector BLOB NOT NULL  -- An array of 16-bit floats.
);
COMMENT ON TABLE internal.occurrence_vectors IS 'The encoder''s vectors of sampled and labelled occurrences.';

CREATE TABLE IF NOT EXISTS internal.encoding_checkpoints (
    job VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    sentence INTEGER NOT NULL,
    position INTEGER NOT NULL,
    preposition VARCHAR NOT NULL,
    object VARCHAR,
    governor VARCHAR,
    class INTEGER,
    confidence FLOAT
);
COMMENT ON TABLE internal.encoding_checkpoints IS 'The predictions of unfinished jobs over all occurrences, from which those jobs resume.';

-- A recount fills the remaining tables, so that tag can reuse the predictions from before it.
CREATE TABLE IF NOT EXISTS internal.run_sources (
    run INTEGER NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    source VARCHAR NOT NULL
);
COMMENT ON TABLE internal.run_sources IS 'The content of the files that a run of tag has read, if its rows can be reused.';

CREATE TABLE IF NOT EXISTS internal.changed_run_occurrences (
    run INTEGER NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    sentence INTEGER NOT NULL,
    position INTEGER NOT NULL
);
COMMENT ON TABLE internal.changed_run_occurrences IS 'The occurrences whose preposition or extent has changed since a run in run_sources.';

CREATE TABLE IF NOT EXISTS internal.job_inputs (
    recount INTEGER NOT NULL,
    corpus VARCHAR NOT NULL,  -- The name of a corpus or subcorpus.
    tokens BIGINT NOT NULL,
    hash_components VARCHAR[],
    counts STRUCT(preposition VARCHAR, count BIGINT)[],  -- The frequency of a preposition is the sum of its entries.
    changed_label_sets VARCHAR[] NOT NULL  -- The sets with a label on an occurrence that has changed since.
);
COMMENT ON TABLE internal.job_inputs IS 'The state of each corpus before a recount, from which the keys of the jobs that were unfinished then are computed.';
