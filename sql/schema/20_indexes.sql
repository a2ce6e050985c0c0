-- Indexes of the Parquet files, which let a query open few partitions or none.
-- queries/indexes.sql fills the first four tables, and queries/subcorpora.sql the other two.

CREATE TABLE IF NOT EXISTS internal.segments (
    segment INTEGER NOT NULL,
    partition_name VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    first INTEGER,  -- the number of its first sentence
    sentences INTEGER  -- NULL until the segment is indexed
);
COMMENT ON TABLE internal.segments IS 'A row for each segment: the sentences of one file in one partition.';

CREATE TABLE IF NOT EXISTS internal.sentence_ranges (
    segment INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    sentences INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    document VARCHAR,
    inherited VARCHAR NOT NULL,  -- the comment lines that its sentences inherit
    sentence_keys VARCHAR[] NOT NULL,  -- the metadata keys that single sentences set or override, in lower case
    -- For each identify_preposition, the number of counted occurrences, and the number that a search for it finds.
    counted_prepositions STRUCT(preposition_id UBIGINT, count INTEGER)[],
    named_prepositions STRUCT(preposition_id UBIGINT, count INTEGER)[]
);
COMMENT ON TABLE internal.sentence_ranges IS 'Up to 500 consecutive sentences that inherit the same metadata, with their prepositions.';

CREATE TABLE IF NOT EXISTS internal.occurrence_index (
    word VARCHAR NOT NULL,  -- the collocate, or '' for all occurrences
    relation VARCHAR NOT NULL,  -- an indexed relation, or '' for all occurrences
    name VARCHAR,  -- see get_occurrence_name
    counted BOOLEAN NOT NULL,  -- see is_counted
    segment INTEGER NOT NULL,
    count INTEGER NOT NULL
);
COMMENT ON TABLE internal.occurrence_index IS 'The number of occurrences of each preposition in each segment, in total and with each collocate.';

CREATE TABLE IF NOT EXISTS internal.government_index (
    segment INTEGER NOT NULL,
    governor VARCHAR,
    reflexive BOOLEAN,
    governor_class VARCHAR,
    preposition VARCHAR NOT NULL,
    count INTEGER NOT NULL,
    da_form_count INTEGER NOT NULL,
    stored_count INTEGER NOT NULL  -- the part of count that cooccurrences includes, under the verb without its pronoun
);
COMMENT ON TABLE internal.government_index IS 'The occurrences in each segment that are pronominal adverbs or clausal, or have a reflexive governor.';

CREATE TABLE IF NOT EXISTS internal.subcorpus_ranges (
    subcorpus VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    segment INTEGER,
    range_start INTEGER,  -- for a single sentence, sentence_ranges.first of its range; NULL for a whole range
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    sentences INTEGER NOT NULL,
    tokens INTEGER NOT NULL
);
COMMENT ON TABLE internal.subcorpus_ranges IS 'The members of each subcorpus: whole sentence ranges, and single sentences of other ranges.';

CREATE TABLE IF NOT EXISTS internal.subcorpus_bitmaps (
    subcorpus VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    bits BIT NOT NULL  -- a bit for each sentence number, from 0
);
COMMENT ON TABLE internal.subcorpus_bitmaps IS 'subcorpus_ranges as a bitmap for each file, for fast membership tests.';
