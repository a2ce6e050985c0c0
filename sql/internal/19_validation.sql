-- Validates the prepositions and feature sets that a macro is called with, which would otherwise give an empty result.
-- DuckDB drops a filter on an empty input, so callers evaluate a validation in a UNION ALL branch that returns no row.

-- Returns an error message for the first name in `target` that no corpus of the store has, or NULL if there is none.
-- `target` is a name or a list of names; NULL and '' mean all prepositions. Known names are those of prepositions,
-- units, pronominal adverbs and the rows of saved feature sets.
CREATE OR REPLACE MACRO internal.describe_unknown_preposition(target) AS (
    WITH
        known_prepositions AS (
            SELECT preposition AS known_name, sum(count) AS frequency FROM (
                SELECT preposition, count FROM prepositions
                UNION ALL SELECT name, count FROM internal.occurrence_index WHERE word = '' AND name IS NOT NULL
                UNION ALL SELECT preposition, 0 FROM cooccurrences
                WHERE relation IN (SELECT name FROM feature_sets) AND relation NOT IN internal.list_relations()
            )
            GROUP BY preposition
        ),
        unknown_prepositions AS (
            FROM (SELECT unnest(internal.ensure_list(target)) AS unknown_name)
            ANTI JOIN known_prepositions ON unknown_name = known_name
            WHERE unknown_name <> ''
        )
    SELECT min(message) FROM (
        SELECT 'There is no preposition ''' || unknown_name || '''. Nearest first, there are: ' || array_to_string(
            list(known_name ORDER BY damerau_levenshtein(lower(unknown_name), lower(known_name)), frequency DESC, known_name)[:5],
            ', '
        ) AS message
        FROM unknown_prepositions, known_prepositions GROUP BY unknown_name
    )
);

-- Returns true if `message` is NULL, and otherwise raises it as an error.
CREATE OR REPLACE MACRO internal.raise_unless_null(message) AS (
    SELECT CASE WHEN error_message IS NULL THEN true ELSE error(error_message) END FROM (SELECT message AS error_message)
);

-- Returns true, or raises an error that suggests other spellings if a name in `target` is unknown.
CREATE OR REPLACE MACRO internal.validate_prepositions(target) AS
    internal.raise_unless_null(internal.describe_unknown_preposition(target));

-- Returns the error message for a relation or saved feature set that has no counts in `corpora`.
CREATE OR REPLACE MACRO internal.describe_empty_feature_set(corpora, set_name) AS
    'The feature set ''' || set_name || ''' has no rows in ' || array_to_string(internal.ensure_list(corpora), '+') || '. '
    || CASE
        WHEN set_name IN internal.list_relations() THEN 'Choose another feature set, or a larger corpus.'
        ELSE 'Its query may depend on the tags or labels of another annotation scheme. Define it on the views phrases '
            || 'and dependencies, which are the same in every scheme.'
    END;

-- Returns the error message for a name that must be a built-in relation, but is not.
CREATE OR REPLACE MACRO internal.describe_unknown_relation(relation_name) AS
    'There is no built-in relation ''' || relation_name || '''. Nearest first, there are: ' || array_to_string(list_transform(
        list_sort(list_transform(internal.list_relations(), lambda known_name: (levenshtein(relation_name, known_name), known_name))),
        lambda entry: entry[2]
    ), ', ') || '. For a saved feature set, run: prepdb examples STORE --relation NAME';
