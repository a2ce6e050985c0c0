-- The report's queries on senses, classes and their sentences. See report.sql for the placeholders.

-- name: named_senses
-- The selected corpora are pooled, for the prepositions that have been tagged in all of them that have the preposition.
WITH pooled_senses AS (
    SELECT *, '' AS text_group, preposition AS pool FROM internal.senses_by_corpus()
    WHERE name IN {corpora} AND preposition NOT IN (
        SELECT preposition FROM internal.list_uncovered_prepositions({corpora}, NULL, 'sense', NULL)
    )
)
SELECT preposition, sense, sense_group, count, n, share, low, high, occurrences
FROM internal.summarize_sense_shares('pooled_senses');

-- name: subcorpus_senses
SELECT corpus, preposition, sense, count, n, round(share, 5) AS share, round(low, 5) AS low, round(high, 5) AS high
FROM sense_shares
WHERE (corpus IN {corpora} AND len({corpora}) > 1)
    OR corpus IN (SELECT subcorpus FROM subcorpora WHERE subcorpora.corpus IN {corpora});

-- name: classes
SELECT
    class, label, stability,
    (
        SELECT name FROM internal.run_classes
        WHERE run_classes.run = summaries.run AND run_classes.class = summaries.class
    ) AS name,
    (
        SELECT list(word ORDER BY rank) FROM class_words_of({run}) words
        WHERE words.class = summaries.class AND preposition IS NULL AND role = 'noun'
    ) AS nouns,
    (
        SELECT list(word ORDER BY rank) FROM class_words_of({run}) words
        WHERE words.class = summaries.class AND preposition IS NULL AND role = 'verb'
    ) AS verbs,
    (
        SELECT list(struct_pack(preposition, share) ORDER BY share DESC, preposition)
        FROM senses_of({run}) induced_senses
        WHERE induced_senses.class = summaries.class
    ) AS members
FROM class_summaries_of({run}) summaries
ORDER BY class;

-- name: senses
SELECT
    preposition, class, label, share, stability,
    (
        SELECT list(word ORDER BY rank)[:5] FROM class_words_of({run}) words
        WHERE words.class = induced_senses.class AND words.preposition = induced_senses.preposition AND role = 'noun'
    ) AS nouns,
    (
        SELECT list(word ORDER BY rank)[:5] FROM class_words_of({run}) words
        WHERE words.class = induced_senses.class AND words.preposition = induced_senses.preposition AND role = 'verb'
    ) AS verbs
FROM senses_of({run}) induced_senses
ORDER BY preposition, share DESC, class;

-- name: polysemy
SELECT preposition, senses, agreement, coalesce(classified, 0) AS classified, is_sampled
FROM polysemy_of({run})
LEFT JOIN preposition_stability USING (run, preposition)
LEFT JOIN (
    SELECT preposition, count(class) AS classified, max(weight) > 1 AS is_sampled
    FROM internal.run_occurrences WHERE run = {run} AND weight > 0 GROUP BY preposition
) USING (preposition);

-- name: fixed_phrases
SELECT preposition, phrase, occurrences, share FROM fixed_phrases_of({run}) ORDER BY preposition, share DESC, phrase;

-- name: examples
-- Select two typical sentences for each sense and class, two random ones for each class, and five for a preposition
-- that has neither. A sense has random ones from each corpus and subcorpus, which the column drawn_from names.
-- They come from the sampled segments of a large corpus, and from further segments only where those have too few.
WITH
    ranked_segments AS MATERIALIZED (FROM internal.sample_segments({corpora})),
    preposition_totals AS MATERIALIZED (
        SELECT
            name AS preposition, sum(count) AS total,
            (SELECT min(sample_threshold) FROM ranked_segments) AS sample_threshold
        FROM internal.occurrence_index SEMI JOIN ranked_segments USING (segment)
        WHERE word = '' AND relation = '' AND name IS NOT NULL
        GROUP BY name
    ),
    -- The column `class` is a pair of a class number and a sense name, so that one ranking serves both.
    assignments AS (
        SELECT
            corpus, file, sentence, position, preposition, object, governor, (class, NULL::VARCHAR) AS class,
            confidence, weight
        FROM internal.run_occurrences
        WHERE run = {run} AND class IS NOT NULL
        UNION ALL
        SELECT corpus, file, sentence, position, preposition, object, governor, (NULL, sense), probability, weight
        FROM occurrence_senses
        WHERE {has_tag_runs} AND weight > 0 AND run IN (SELECT run FROM internal.current_tag_runs())
    ),
    -- The two filters leave between about 300 and 1,500 assignments of each preposition that has so many.
    sampled_assignments AS (
        FROM (
            FROM assignments JOIN preposition_totals USING (preposition)
            WHERE hash(sentence, position) % 1000003 < 1500 * weight / total / sample_threshold * 1000003
        )
        ASOF JOIN (SELECT corpus AS segment_corpus, file AS segment_file, first, sample_key FROM ranked_segments)
            ON corpus = segment_corpus AND file = segment_file AND sentence >= first
        WHERE sample_key < greatest(sample_threshold, 300 * weight / total)
    ),
    candidates AS (FROM internal.filter_by_corpus('sampled_assignments', {corpora})),
    -- Of fewer than five uses of a sense, none is called typical.
    ranked_examples AS (
        SELECT
            corpus, file, sentence, position, preposition, class, rank,
            rank <= 2 AND (class[2] IS NULL OR count(*) OVER (PARTITION BY preposition, class) >= 5) AS typical
        FROM by_typicality('candidates')
        QUALIFY typical OR class[2] IS NULL AND row_number() OVER (
            PARTITION BY preposition, class, rank <= 2 ORDER BY hash(position, sentence), corpus, file
        ) <= 2
    ),
    sense_draws AS (
        SELECT name, preposition, sense, min(
            (sample_key >= sample_threshold, hash(position, sentence), corpus, file, sentence, position), 5
        ) AS draws
        FROM internal.senses_by_corpus()
        ASOF JOIN (SELECT corpus AS segment_corpus, file AS segment_file, first, sample_key, sample_threshold FROM ranked_segments)
            ON corpus = segment_corpus AND file = segment_file AND sentence >= first
        WHERE {has_tag_runs} AND weight > 0 AND (name IN {corpora} OR corpus IN {corpora})
        GROUP BY ALL
    ),
    -- Each has from 1 to 5 sentences, so that there are about 2,500 in all.
    random_sense_examples AS (
        SELECT draw[3] AS corpus, draw[4] AS file, draw[5] AS sentence, draw[6] AS position, preposition,
            (NULL::INTEGER, sense) AS class, name
        FROM (SELECT *, unnest(draws[:greatest(2500 // (SELECT count(*) FROM sense_draws), 1)]) AS draw FROM sense_draws)
    ),
    assigned_examples AS MATERIALIZED (
        SELECT
            corpus, file, sentence, position, preposition, class, coalesce(bool_or(typical), false) AS typical,
            min(rank) AS rank, list(name ORDER BY name) FILTER (name IS NOT NULL) AS drawn_from
        FROM (FROM ranked_examples UNION ALL BY NAME FROM random_sense_examples)
        GROUP BY corpus, file, sentence, position, preposition, class
    ),
    assigned_sentence_rows AS (FROM internal.read_sentence_rows('occurrences', 'assigned_examples')),
    -- These are the first segments that together contain five occurrences of a preposition without assignments.
    unassigned_segments AS MATERIALIZED (
        SELECT segment, preposition
        FROM (FROM preposition_totals ANTI JOIN assigned_examples USING (preposition))
        JOIN internal.occurrence_index ON name = preposition AND word = '' AND relation = ''
        JOIN ranked_segments USING (segment)
        QUALIFY sum(count) OVER (PARTITION BY preposition ORDER BY sample_key, segment) - count < 5
    ),
    unassigned_segment_rows AS (FROM internal.read_segments('occurrences', 'unassigned_segments')),
    selected_examples AS (
        SELECT
            corpus, file, sentence, position, slot, last_slot, preposition, class[1] AS class, class[2] AS sense,
            typical, drawn_from, rank
        FROM internal.merge_units('assigned_sentence_rows')
        JOIN assigned_examples USING (corpus, file, sentence, position, preposition)
        UNION ALL
        SELECT
            corpus, file, sentence, position, slot, last_slot, preposition, NULL, NULL, false, NULL,
            row_number() OVER (PARTITION BY preposition ORDER BY hash(sentence, position), corpus, file) AS rank
        FROM internal.filter_by_corpus('unassigned_segment_rows', {corpora})
        JOIN unassigned_segments USING (segment, preposition)
        WHERE internal.get_occurrence_name(kind, preposition, unit, NULL) IS NOT NULL
        QUALIFY rank <= 5
    )
SELECT
    preposition, class, sense, typical, drawn_from, coalesce(sent_id, file || ':' || sentence) AS id,
    if(length(before) > 90, '… ' || regexp_replace(right(before, 80), '^\S{{0,20}} ', ''), before) AS before,
    word,
    if(length(after) > 90, regexp_replace(left(after, 80), ' \S{{0,20}}$', '') || ' …', after) AS after
FROM with_text('selected_examples')
ORDER BY preposition, class, sense, rank, hash(position, sentence), corpus, file;
