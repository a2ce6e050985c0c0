-- The steps that rank the pairs of governor and preposition. The macro government and queries/government.sql both run
-- them, and differ in how they read the partitions. A parameter `source` takes rows of occurrence_rows, with segment.

-- Returns `word` without a known reflexive pronoun. One after the verb takes precedence, as in Swedish "se sig".
CREATE OR REPLACE MACRO internal.strip_reflexive(word) AS coalesce(
    nullif(regexp_extract(word, '(?i)^(.+) (sich|zich|oneself|s[ei]g|sér|się|sobie|s[aei]|sebe|себя|себе|се|си)$', 1), ''),
    nullif(regexp_extract(word, '(?i)^(?:(?:sich|zich|się|s[aei]|се|си) |s[''’])(.+)$', 1), ''),
    regexp_replace(regexp_replace(word, 'r-?se$', 'r'), 'rsi$', 're')
);

-- Returns the citation form of a reflexive verb in a language whose pronoun varies by person, and otherwise NULL.
CREATE OR REPLACE MACRO internal.cite_reflexive(verb, language_code) AS CASE
    WHEN language_code = 'de' THEN 'sich ' || verb
    WHEN language_code = 'nl' THEN 'zich ' || verb
    WHEN language_code IN ('ca', 'es', 'fr', 'gl', 'pt', 'ro') THEN 'se ' || verb
    WHEN language_code = 'it' THEN 'si ' || verb
    WHEN language_code = 'en' THEN verb || ' oneself'
    WHEN language_code IN ('da', 'sv') THEN verb || ' sig'
    WHEN language_code = 'no' THEN verb || ' seg'
END;

-- Returns whether a token is annotated as a reflexive pronoun, rather than as a reflexive possessive.
CREATE OR REPLACE MACRO internal.is_reflexive_pronoun(feats, xpos, deprel) AS
(contains(feats, 'Reflex=Yes') AND NOT contains(feats, 'Poss=Yes')) OR xpos = 'PRF' OR deprel = 'expl:pv';

-- Returns whether occurrences of this kind are missing from the stored counts, which include units.
CREATE OR REPLACE MACRO internal.is_uncounted(kind) AS kind IN ('pronominal adverb', 'clausal');

-- Returns the key of a pair. A join on it is much faster than one on its four columns.
CREATE OR REPLACE MACRO internal.identify_pair(governor, reflexive, governor_class, preposition) AS
    hash(governor, reflexive, governor_class, preposition);

-- Returns whether a row of occurrence_rows remains if each unit takes the place of its prepositions.
CREATE OR REPLACE MACRO internal.is_outside_unit(kind, unit, closes_unit) AS kind = 'unit' OR (unit IS NULL AND closes_unit IS NOT true);

-- segment_table: rows with segment. Returns a `source` with the occurrences of `corpora` in those segments.
CREATE OR REPLACE MACRO internal.read_corpus_occurrences(segment_table, corpora) AS TABLE
WITH segment_occurrences AS (FROM internal.read_segments('occurrences', segment_table))
FROM internal.filter_by_corpus('segment_occurrences', corpora);

-- Returns a part of read_corpus_occurrences that includes all occurrences of `pairs`.
CREATE OR REPLACE MACRO internal.read_governor_occurrences(pairs, segment_table, corpora) AS TABLE
WITH
    governor_segments AS (FROM query_table(segment_table) WHERE EXISTS (FROM query_table(pairs))),
    numbered_governor_segments AS (FROM internal.add_file_index('governor_segments')),
    governor_occurrences AS (
        FROM (
            FROM internal.read_partitions_by_index('occurrences', 'numbered_governor_segments')
            WHERE governor IN (SELECT unnest(list(DISTINCT governor)) FROM query_table(pairs))
        )
        JOIN numbered_governor_segments USING (file_index, file)
    )
FROM internal.filter_by_corpus('governor_occurrences', corpora);

-- Returns governor_class, governor, preposition and count: the stored counts of the governor relations in
-- `corpora`, with each unit in place of its prepositions. The caller must sum the rows.
CREATE OR REPLACE MACRO internal.read_governor_counts(corpora) AS TABLE
SELECT CASE relation
    -- for each governor relation
    WHEN '{name}' THEN '{governor_class}'
    -- end for
END AS governor_class, feature AS governor, preposition, count
FROM internal.read_counts(corpora, true)
WHERE relation IN (
    -- for each governor relation
    '{name}',
    -- end for
);

-- The stored counts cover the counted occurrences, without distinguishing reflexive verbs. This counts all other
-- occurrences and the reflexive ones, or every occurrence if `thinned` is true.
-- Returns the columns of government_index. If `thinned` is true, the segments are summed, and segment is NULL.
CREATE OR REPLACE MACRO internal.scan_government_counts(source, thinned) AS TABLE
SELECT
    counted_segment AS segment, governor, reflexive, governor_class, preposition, sum(count)::BIGINT AS count,
    sum(count * (kind = 'pronominal adverb')::INTEGER)::BIGINT AS da_form_count,
    sum(count * (NOT (thinned OR internal.is_uncounted(kind)))::INTEGER)::BIGINT AS stored_count
FROM (
    SELECT
        CASE WHEN NOT thinned THEN segment END AS counted_segment, governor, reflexive, governor_class, preposition, kind,
        internal.is_outside_unit(kind, unit, closes_unit) AS is_kept, count(*) AS count
    FROM query_table(source) WHERE thinned OR reflexive OR internal.is_uncounted(kind) GROUP BY ALL
    -- The aggregate keeps DuckDB from testing is_kept on every row of the corpus.
    HAVING count(*) * is_kept::INTEGER > 0
)
GROUP BY counted_segment, governor, reflexive, governor_class, preposition;

-- indexed_segments: rows with segment, whose counts are read from government_index.
-- source: the selected occurrences of all other segments.
-- Returns the rows of scan_government_counts for both, summed over the segments.
CREATE OR REPLACE MACRO internal.sum_government_counts(indexed_segments, source, thinned) AS TABLE
SELECT
    governor, reflexive, governor_class, preposition, sum(count)::BIGINT AS count,
    sum(da_form_count)::BIGINT AS da_form_count, sum(stored_count)::BIGINT AS stored_count
FROM (
    FROM internal.government_index SEMI JOIN query_table(indexed_segments) USING (segment)
    UNION ALL FROM internal.scan_government_counts(source, thinned)
)
GROUP BY governor, reflexive, governor_class, preposition;

-- summed_counts: rows of sum_government_counts.
-- Returns governor, reflexive, governor_class, preposition, count and da_form_count for each pair. Unless `word` is
-- NULL, all governors other than `word` are merged into NULL.
CREATE OR REPLACE MACRO internal.count_government_pairs(summed_counts, corpora, word, word_class, thinned) AS TABLE
SELECT
    CASE WHEN word IS NULL OR governor IN (word, internal.strip_reflexive(word)) THEN governor END AS governor,
    reflexive, governor_class, preposition, sum(count)::BIGINT AS count, sum(da_form_count)::BIGINT AS da_form_count
FROM (
    SELECT governor, reflexive, governor_class, preposition, count, da_form_count FROM query_table(summed_counts)
    UNION ALL
    SELECT governor, false, governor_class, preposition, -stored_count, 0 FROM query_table(summed_counts) WHERE stored_count > 0
    UNION ALL
    SELECT governor, false, governor_class, preposition, count, 0 FROM internal.read_governor_counts(corpora)
    WHERE NOT thinned
)
WHERE governor_class IN ('verb', 'noun', 'adjective') AND (word_class IS NULL OR governor_class = word_class)
GROUP BY 1, reflexive, governor_class, preposition
HAVING sum(count) > 0;

-- A word selects a preposition if it strongly prefers it (`preference`: PPMI times share), takes it with many objects
-- (unlike an idiom), and takes its da-form (unlike most adjuncts). Returns the product of these factors.
CREATE OR REPLACE MACRO internal.compute_government_strength(preference, object_count, da_form_share) AS
    preference * ln(1 + object_count) ^ 2 * (1 + 3 * sqrt(da_form_share));

-- summed_counts: rows of sum_government_counts.
-- Returns the requested pairs, with all measures that follow from their counts, and:
--   pair_id       identify_pair
--   max_strength  the strength if all objects of the pair differ
CREATE OR REPLACE MACRO internal.score_government_pairs(summed_counts, corpora, word, target, word_class, min_count, thinned) AS TABLE
WITH pair_counts AS (FROM internal.count_government_pairs(summed_counts, corpora, word, word_class, thinned))
SELECT
    *, internal.identify_pair(governor, reflexive, governor_class, preposition) AS pair_id, count / governor_total AS share,
    da_form_count / count AS da_forms, internal.compute_pmi(count, governor_total, preposition_total, total) AS pmi,
    CASE
        WHEN governor IN ('sein', 'haben', 'werden', 'be', 'zijn', 'être') AND governor_class = 'verb' THEN 0
        ELSE greatest(pmi, 0) * share
    END AS preference,
    internal.compute_government_strength(preference, count, da_forms) AS max_strength
FROM pair_counts
JOIN (SELECT governor, reflexive, governor_class, sum(count)::DOUBLE AS governor_total FROM pair_counts GROUP BY ALL)
    USING (governor, reflexive, governor_class)
JOIN (
    SELECT
        preposition, governor_class, sum(count)::DOUBLE AS preposition_total,
        (sum(sum(count)) OVER (PARTITION BY governor_class))::DOUBLE AS total
    FROM pair_counts GROUP BY preposition, governor_class
) USING (preposition, governor_class)
WHERE count >= min_count AND (word IS NULL OR word = governor OR reflexive)
    AND (target IS NULL OR preposition IN internal.ensure_list(target));

-- pairs: rows with pair_id. Returns their rows of `source`, with pair_id.
CREATE OR REPLACE MACRO internal.filter_by_pairs(source, pairs) AS TABLE
SELECT source_row.*, pair_id
FROM query_table(source) source_row
JOIN (SELECT unnest(list(pair_id)) AS pair_id, unnest(list(true)) AS is_joined FROM query_table(pairs))
    ON pair_id = internal.identify_pair(governor, reflexive, governor_class, preposition)
-- is_joined keeps DuckDB from testing this condition on every row of the corpus.
WHERE internal.is_outside_unit(kind, unit, closes_unit) = is_joined;

-- pairs: rows of score_government_pairs.
-- Returns their columns, and strength, top_case, case_share, undecided, and segments: a list of (segment, count).
CREATE OR REPLACE MACRO internal.describe_government_pairs(pairs, source) AS TABLE
WITH
    described_occurrences AS (
        SELECT
            pair_id, segment, shown_case, shown_case IS NULL AND NOT internal.is_uncounted(kind) AS is_undecided,
            CASE WHEN object IS NOT NULL THEN hash(object) END AS object_id
        FROM internal.filter_by_pairs(source, pairs)
    ),
    object_counts AS (SELECT pair_id, count(DISTINCT object_id) AS object_count FROM described_occurrences GROUP BY pair_id),
    case_statistics AS (
        SELECT
            pair_id, sum(undecided)::BIGINT AS undecided,
            arg_min(shown_case, (-case_count, shown_case)) FILTER (shown_case IS NOT NULL) AS top_case,
            max(case_count) FILTER (shown_case IS NOT NULL) / sum(case_count) FILTER (shown_case IS NOT NULL) AS case_share
        FROM (
            SELECT pair_id, shown_case, count(*) AS case_count, sum(is_undecided::INTEGER) AS undecided
            FROM described_occurrences GROUP BY ALL
        )
        GROUP BY pair_id
    ),
    pair_segments AS (
        SELECT pair_id, list(struct_pack(segment, segment_count)) AS segments
        FROM (SELECT pair_id, segment, count(*)::INTEGER AS segment_count FROM described_occurrences GROUP BY ALL)
        GROUP BY pair_id
    )
SELECT * EXCLUDE (object_count), internal.compute_government_strength(preference, object_count, da_forms) AS strength
FROM query_table(pairs) JOIN object_counts USING (pair_id) JOIN case_statistics USING (pair_id) JOIN pair_segments USING (pair_id);

-- Describing pairs takes a scan of the corpus, and its cost grows with their occurrences. So the leading pairs, whose
-- max_strength is highest, are described first. The trailing pairs are any others that can still be among the `n`
-- strongest. There are so many leading pairs that there is rarely a trailing one, and then no second scan.
-- pairs: rows of score_government_pairs. `n` is NULL for all pairs.
CREATE OR REPLACE MACRO internal.list_leading_pairs(pairs, n) AS TABLE
FROM query_table(pairs) ORDER BY max_strength DESC LIMIT 25 * n::BIGINT + 100;

-- described_pairs: the result of describe_government_pairs for list_leading_pairs.
CREATE OR REPLACE MACRO internal.list_trailing_pairs(pairs, described_pairs, n) AS TABLE
FROM query_table(pairs) ANTI JOIN query_table(described_pairs) USING (pair_id)
WHERE max_strength >= (SELECT min(strength) FROM (FROM query_table(described_pairs) ORDER BY strength DESC LIMIT n));

-- Returns the `n` strongest of `described_pairs`, with rank, and without segments but with example_segments: the first
-- segments that hold 500 occurrences of the pair.
CREATE OR REPLACE MACRO internal.rank_government_pairs(described_pairs, n) AS TABLE
WITH
    strongest_pairs AS (
        FROM query_table(described_pairs)
        ORDER BY strength DESC, count DESC, governor, reflexive, governor_class, preposition LIMIT n
    ),
    first_segments AS (
        SELECT pair_id, list(segment) AS example_segments FROM (
            FROM (SELECT pair_id, unnest(segments, recursive := true) FROM strongest_pairs WHERE count > 500)
            JOIN (SELECT segment, row_number() OVER (ORDER BY corpus, file, first) AS text_order FROM internal.segments) USING (segment)
            QUALIFY sum(segment_count) OVER (PARTITION BY pair_id ORDER BY text_order ROWS UNBOUNDED PRECEDING) - segment_count < 500
        )
        GROUP BY pair_id
    )
SELECT
    * EXCLUDE (segments) REPLACE (coalesce(example_segments, list_transform(segments, lambda entry: entry.segment)) AS example_segments),
    row_number() OVER (ORDER BY strength DESC, count DESC, governor, reflexive, governor_class, preposition) AS rank
FROM strongest_pairs LEFT JOIN first_segments USING (pair_id);

-- pairs: rows of rank_government_pairs. `source` has their occurrences in their example_segments, and `sentence_rows`
-- has segment, sentence and tokens for the sentences of those.
-- Returns the columns of government, and:
--   lemma, reflexive  the governor as it is annotated
--   rank              the order in which a smaller `n` selects the pairs
CREATE OR REPLACE MACRO internal.add_government_examples(pairs, source, sentence_rows) AS TABLE
WITH
    example_candidates AS (
        SELECT
            pair_id, segment, sentence, position, governor_position, object_class IS NOT DISTINCT FROM 'noun' AS has_noun,
            shown_case IS NOT DISTINCT FROM top_case AS has_top_case
        FROM internal.filter_by_pairs(source, pairs)
        JOIN (SELECT pair_id, top_case, unnest(example_segments) AS segment FROM query_table(pairs)) USING (pair_id, segment)
    ),
    -- The best example has a noun in the most frequent case, in a short sentence, near its governor. The penalty holds
    -- these criteria in its bits, so that only the ties need a random number.
    example_penalties AS (
        SELECT
            pair_id, segment, sentence, position,
            ((NOT has_noun)::BIGINT << 61) + ((NOT has_top_case)::BIGINT << 60)
            + ((tokens NOT BETWEEN 6 AND 14)::BIGINT << 59) + (greatest(abs(governor_position - position), 4)::BIGINT << 29)
            + abs(tokens - 9) AS penalty
        FROM query_table(sentence_rows) JOIN example_candidates USING (segment, sentence)
    ),
    best_examples AS (
        SELECT pair_id, segment, corpus, file, sentence
        FROM example_penalties
        SEMI JOIN (SELECT pair_id, min(penalty) AS penalty FROM example_penalties GROUP BY pair_id) USING (pair_id, penalty)
        JOIN internal.segments USING (segment)
        QUALIFY row_number() OVER (PARTITION BY pair_id ORDER BY random_draw(file, sentence, position), corpus) = 1
    ),
    -- Without a fixed citation form, a verb is cited with the pronoun that it has most often, in the third person if any.
    reflexive_candidates AS (
        SELECT pair_id, segment, sentence, governor_position FROM example_candidates
        SEMI JOIN (FROM query_table(pairs) WHERE reflexive) USING (pair_id)
        SEMI JOIN (
            SELECT segment FROM internal.segments JOIN files USING (corpus, file) WHERE internal.cite_reflexive('', language) IS NULL
        ) USING (segment)
    ),
    reflexive_pronouns AS (
        SELECT pair_id, lower(form) AS pronoun
        FROM internal.read_segments('tokens', 'reflexive_candidates') JOIN reflexive_candidates USING (segment, sentence)
        WHERE internal.is_reflexive_pronoun(feats, xpos, deprel)
        GROUP BY pair_id, pronoun
        QUALIFY row_number() OVER (
            PARTITION BY pair_id
            ORDER BY bool_or(head = governor_position) DESC, bool_and(regexp_matches(feats, 'Person=[12]')), count(*) DESC, pronoun
        ) = 1
    ),
    example_texts AS (SELECT corpus, file, sentence, text AS example FROM internal.read_sentence_rows('sentences', 'best_examples'))
SELECT
    CASE
        WHEN NOT reflexive THEN governor
        ELSE coalesce(internal.cite_reflexive(governor, language), concat_ws(' ', governor, pronoun))
    END AS governor,
    governor_class, preposition, top_case AS shown_case, case_share, undecided, count, share, strength, pmi,
    internal.compute_log_likelihood(count, governor_total, preposition_total, total) AS log_likelihood, da_forms,
    example, pair.governor AS lemma, reflexive, rank
FROM query_table(pairs) pair LEFT JOIN reflexive_pronouns USING (pair_id) JOIN best_examples USING (pair_id)
JOIN example_texts USING (corpus, file, sentence) JOIN (SELECT corpus, file, language FROM files) USING (corpus, file);

-- Returns an error message if `word` governs no counted preposition in any corpus of the store, and otherwise NULL.
CREATE OR REPLACE MACRO internal.describe_unknown_governor(word) AS (
    SELECT 'There is no governor ''' || word || '''. Nearest first, there are: '
        || string_agg(feature, ', ' ORDER BY distance, frequency DESC, feature) || '. Pass a preposition as target.'
    FROM (
        SELECT feature, damerau_levenshtein(lower(word), lower(feature)) AS distance, sum(count) AS frequency
        FROM cooccurrences
        WHERE word IS NOT NULL AND relation IN (
            -- for each governor relation
            '{name}',
            -- end for
        )
        GROUP BY feature
        QUALIFY NOT bool_or(feature IN (word, internal.strip_reflexive(word))) OVER ()
        ORDER BY distance, frequency DESC, feature LIMIT 5
    )
);
