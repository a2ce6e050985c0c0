-- The random samples that `labels sample` has drawn. Like labels, they outlive a change or the removal of their files.
-- An occurrence is identified by its sentence's digest and copy_number (see internal.token_anchors) and its position.

CREATE TABLE IF NOT EXISTS internal.sample_designs (
    sample INTEGER NOT NULL,
    fingerprint VARCHAR NOT NULL,  -- Equal for two draws of the same occurrences from the same sampling frame.
    corpora VARCHAR[] NOT NULL,
    prepositions VARCHAR[],  -- NULL if all were sampled together.
    by_key VARCHAR,
    seed BIGINT
);
COMMENT ON TABLE internal.sample_designs IS 'The options of each random sample. See label_samples.';

CREATE TABLE IF NOT EXISTS internal.sample_frames (
    sample INTEGER NOT NULL,
    stratum INTEGER NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    content_hash VARCHAR NOT NULL,
    digest UBIGINT NOT NULL,
    copy_number INTEGER NOT NULL,
    position INTEGER NOT NULL,
    -- The remaining columns are NULL unless the occurrence was drawn.
    sheet_row INTEGER,
    preposition VARCHAR,
    group_name VARCHAR,
    inclusion_probability DOUBLE
);
COMMENT ON TABLE internal.sample_frames IS 'The sampling frame of each random sample: every occurrence that it could have drawn.';

CREATE TABLE IF NOT EXISTS internal.returned_sample_rows (
    label_set VARCHAR NOT NULL,
    sample INTEGER NOT NULL,
    sheet_row INTEGER NOT NULL
);
COMMENT ON TABLE internal.returned_sample_rows IS 'The rows of each random sample whose labels were added from its own sheet.';
