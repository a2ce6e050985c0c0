-- Statements that store and read the classes and senses of a run of classify or tag.

-- name: any_class
SELECT 1 FROM internal.run_classes WHERE run = $run LIMIT 1;

-- name: insert_spooled_occurrences
INSERT INTO internal.run_occurrences BY NAME SELECT $run AS run, *, 1 AS weight, false AS trained FROM spooled_rows;

-- name: insert_senses
-- `members` has the columns preposition, class and stability.
INSERT INTO internal.run_senses BY NAME
SELECT $run AS run, members.*, coalesce(count / sum(count) OVER (PARTITION BY preposition), 0) AS share
FROM members LEFT JOIN (
    SELECT preposition, class, sum(weight) AS count
    FROM internal.run_occurrences WHERE run = $run AND weight > 0
    GROUP BY ALL
) USING (preposition, class);

-- name: occurrence_sample
-- Returns up to about 10,000 stored occurrences of each preposition, as input for insert_distinctive_words.
WITH
    rates AS (
        SELECT preposition, 10000 / count(*) AS rate
        FROM internal.run_occurrences WHERE run = $run AND weight > 0
        GROUP BY preposition
    ),
    sampled AS MATERIALIZED (
        SELECT corpus, file, sentence, position, class, weight
        FROM internal.run_occurrences JOIN rates USING (preposition)
        WHERE run = $run AND (rate >= 1 OR random_draw(file, sentence, position) < rate)
    ),
    sentence_occurrences AS NOT MATERIALIZED (FROM internal.read_sentence_rows('occurrences', 'sampled'))
SELECT preposition, class, weight, object_word(object, object_class) AS word, object_class, governor, governor_class
FROM internal.merge_units('sentence_occurrences') JOIN sampled USING (corpus, file, sentence, position);

-- name: insert_distinctive_words
-- Ranks the words in `sample` by share * ln(share / background_share), which is high if a word is frequent in a sense
-- or class and rarer elsewhere. A verb must have at least twice its background share.
-- Totals and ranks come from aggregates, because windows would sort all words several times.
INSERT INTO internal.run_words BY NAME
WITH
    counts AS MATERIALIZED (
        SELECT preposition, class, 'noun' AS role, word, count(*) AS count
        FROM sample WHERE weight > 0 AND class IS NOT NULL AND is_lexical(object_class) AND word IS NOT NULL
        GROUP BY ALL
        UNION ALL
        SELECT preposition, class, 'verb', governor, count(*)
        FROM sample WHERE weight > 0 AND class IS NOT NULL AND governor_class = 'verb' AND governor IS NOT NULL
        GROUP BY ALL
    ),
    sense_sizes AS (SELECT preposition, class, role, sum(count)::DOUBLE AS sense_size FROM counts GROUP BY ALL),
    -- In a class, each sense is weighted by the square root of its size.
    class_masses AS (SELECT class, role, sum(sqrt(sense_size)) AS class_mass FROM sense_sizes GROUP BY ALL),
    role_sizes AS (SELECT role, sum(sense_size) AS role_size FROM sense_sizes GROUP BY ALL),
    background AS (
        SELECT role, word, sum(count)::DOUBLE / any_value(role_size) AS background_share
        FROM counts LEFT JOIN role_sizes USING (role)
        GROUP BY role, word
    ),
    sense_words AS (SELECT *, count / sense_size AS share FROM counts LEFT JOIN sense_sizes USING (preposition, class, role)),
    -- `spread` is the effective number of senses that have the word, and raises its rank in the class.
    pooled_words AS (
        SELECT class, role, word, sum(share * sqrt(sense_size)) AS mass, pow(sum(sqrt(count)), 2) / sum(count) AS spread
        FROM sense_words
        GROUP BY ALL
    ),
    shares AS (
        SELECT preposition, class, role, word, share, 1 AS spread FROM sense_words
        UNION ALL
        SELECT NULL, class, role, word, mass / class_mass, spread FROM pooled_words LEFT JOIN class_masses USING (class, role)
    ),
    rankings AS (
        SELECT
            class, preposition, role,
            arg_min(word, (-round(spread * share * ln(share / background_share), 9), word), 10) AS words
        FROM shares LEFT JOIN background USING (role, word)
        WHERE share > 1.001 * background_share AND (role = 'noun' OR share > 2.001 * background_share)
        GROUP BY ALL
    )
SELECT $run AS run, class, preposition, role, unnest(words) AS word, generate_subscripts(words, 1) AS rank
FROM rankings
ORDER BY class, preposition NULLS FIRST, role, rank;

-- name: delete_out_of_fold_tags
DELETE FROM internal.out_of_fold_tags WHERE run = $run;

-- name: classes
SELECT
    class,
    label,
    stability,
    list(preposition ORDER BY weight DESC, frequency DESC, preposition) AS members,
    list(weight ORDER BY weight DESC, frequency DESC, preposition) AS weights
FROM class_summaries_of($run) JOIN classes_of($run) USING (run, class) JOIN polysemy_of($run) USING (run, preposition)
GROUP BY ALL
ORDER BY class;

-- name: senses
SELECT * EXCLUDE (run) FROM senses_of($run) ORDER BY preposition, share DESC, class;

-- name: polysemy
SELECT * EXCLUDE (run) FROM polysemy_of($run) ORDER BY polysemy DESC, senses DESC, frequency DESC, preposition;

-- name: fixed_phrases
SELECT * EXCLUDE (run) FROM fixed_phrases_of($run) ORDER BY occurrences DESC, preposition, object;

-- name: shares
WITH tagged AS (SELECT * REPLACE ('' AS corpus) FROM occurrence_senses_of($run))
SELECT shares.* EXCLUDE (corpus)
FROM shares_of('tagged') shares JOIN polysemy_of($run) USING (preposition)
ORDER BY frequency DESC, preposition, share DESC, sense;

-- name: class_names
SELECT class, name FROM internal.run_classes WHERE run = $run ORDER BY class;

-- name: set_class_name
UPDATE internal.run_classes SET name = $name WHERE run = $run AND class = $class;

-- name: find_named_class
SELECT 1 FROM internal.run_classes JOIN internal.run_records USING (run)
WHERE name IS NOT NULL AND kind = 'classify' AND run <> $run LIMIT 1;

-- name: matching_class_names
-- Returns each class of $run with the names of the matching classes of other runs, the latest first. Two classes match
-- if their Jaccard overlap exceeds 1/2 on the occurrences that both runs classified. Occurrences are identified by
-- their words because, unlike positions, those stay valid when a file changes.
WITH
    named_classes AS (
        SELECT run, class, name, recency FROM internal.run_classes JOIN internal.run_records USING (run)
        WHERE name IS NOT NULL AND kind = 'classify' AND run <> $run
    ),
    counts AS (
        SELECT
            run, class, (preposition, object, governor) AS words, count(*) AS count,
            sum(count(*)) OVER (PARTITION BY run, words) AS total
        FROM internal.run_occurrences
        WHERE (run = $run OR run IN (SELECT run FROM named_classes)) AND class IS NOT NULL
        GROUP BY run, class, words
    ),
    intersections AS (
        SELECT
            old.run, old.class AS old_class, new.class AS new_class,
            sum(old.count * new.count / greatest(old.total, new.total)) AS size
        FROM counts old JOIN counts new USING (words)
        WHERE new.run = $run AND old.run <> $run
        GROUP BY ALL
    ),
    matches AS (
        FROM intersections
        QUALIFY 3 * size > sum(size) OVER (PARTITION BY run, old_class) + sum(size) OVER (PARTITION BY run, new_class)
    )
SELECT new_class, name
FROM matches JOIN named_classes ON (named_classes.run, class) = (matches.run, old_class)
ORDER BY recency DESC, new_class;

-- name: previous_class_names
-- Returns the class names of the latest run of classify other than $run.
SELECT name FROM internal.run_classes
WHERE name <> ''
    AND run = (SELECT arg_max(run, recency) FROM internal.run_records WHERE kind = 'classify' AND run <> $run)
ORDER BY class;
