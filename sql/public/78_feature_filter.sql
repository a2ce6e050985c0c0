-- Selection of the occurrences behind a count. The concordance macros depend on it, so it is defined before them.

CREATE OR REPLACE MACRO with_feature(source, relation_name, feature_name) AS TABLE
SELECT * EXCLUDE (related_words) FROM internal.add_related_words(source, relation_name)
WHERE CASE
    WHEN relation_name IS NULL THEN true
    WHEN relation_name NOT IN internal.list_relations() THEN error(internal.describe_unknown_relation(relation_name::VARCHAR))
    WHEN feature_name IS NULL THEN is_counted(kind) AND len(related_words) > 0
    ELSE is_counted(kind) AND list_contains(related_words, feature_name)
END;
COMMENT ON MACRO TABLE with_feature IS 'The rows of a named table or CTE of occurrences that contribute to a count.';
