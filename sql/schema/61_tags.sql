-- The results of tag that classify has no counterpart of.

CREATE TABLE IF NOT EXISTS internal.out_of_fold_tags (
    run INTEGER NOT NULL,
    corpus VARCHAR NOT NULL,
    file VARCHAR NOT NULL,
    sentence INTEGER NOT NULL,
    position INTEGER NOT NULL,
    sense VARCHAR,  -- NULL if no label is left to train on without the sentence.
    probability FLOAT
);
COMMENT ON TABLE internal.out_of_fold_tags IS 'For each occurrence that a run was trained on, the prediction of a tagger that was trained without its sentence.';
