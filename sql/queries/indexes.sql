-- Keeps the indexes consistent with the table files.

-- name: synchronize_segments
-- Deletes the index rows of dropped partitions, and numbers the segments of new partitions.
CREATE OR REPLACE TEMP TABLE current_segments AS SELECT unnest(parts) AS partition_name, corpus, file FROM files;
CREATE OR REPLACE TEMP TABLE dropped_segments AS
SELECT segment FROM internal.segments ANTI JOIN current_segments USING (partition_name);
DELETE FROM internal.sentence_ranges WHERE segment IN (FROM dropped_segments);
DELETE FROM internal.occurrence_index WHERE segment IN (FROM dropped_segments);
DELETE FROM internal.government_index WHERE segment IN (FROM dropped_segments);
DELETE FROM internal.segments WHERE segment IN (FROM dropped_segments);
INSERT INTO internal.segments BY NAME
SELECT
    *,
    (SELECT coalesce(max(segment), 0) FROM internal.segments) + row_number() OVER (ORDER BY corpus, file, partition_name) AS segment
FROM current_segments ANTI JOIN internal.segments USING (partition_name);
DROP TABLE temp.current_segments;
DROP TABLE temp.dropped_segments;

-- name: list_unindexed_segments
FROM internal.segments WHERE sentences IS NULL AND partition_name IN internal.list_partitions() ORDER BY segment;

-- name: build_sentence_ranges
-- Returns the rows of sentence_ranges for the segments in `batch`.
WITH
    sentence_rows AS NOT MATERIALIZED (FROM internal.read_segments('sentences', 'batch')),
    -- Only the sentences that may start a range are sorted: those whose predecessor is not in their bucket and group.
    bucket_members AS (
        SELECT
            segment, inherited, (sentence - 1) // internal.get_max_range_length() AS block_index,
            internal.get_sentence_bucket(sentence) AS bucket, bit_or(1::BIGINT << (sentence & 31)) AS bits
        FROM sentence_rows GROUP BY ALL
    ),
    candidate_starts AS (
        SELECT segment, inherited, block_index, unnest(list_filter(
            range(32 * bucket, 32 * bucket + 32), lambda sentence: internal.is_in_bucket(bits & ~(bits << 1), sentence)
        ))::INTEGER AS first
        FROM bucket_members
    ),
    -- `last` is an upper bound here, because a segment can end anywhere, and a rejected sentence leaves a gap.
    ranges AS (
        SELECT
            segment, first, inherited,
            least(lead(first) OVER (PARTITION BY segment ORDER BY first) - 1, (block_index + 1) * internal.get_max_range_length())::INTEGER AS last
        FROM (
            FROM candidate_starts
            QUALIFY (inherited, block_index) IS DISTINCT FROM lag((inherited, block_index)) OVER (PARTITION BY segment ORDER BY first)
        )
    ),
    buckets AS (SELECT segment AS bucket_segment, first, bucket, bits FROM internal.expand_to_buckets('ranges')),
    range_sentences AS (
        FROM sentence_rows JOIN buckets ON (bucket_segment, bucket) = (segment, internal.get_sentence_bucket(sentence))
        WHERE internal.is_in_bucket(bits, sentence)
    ),
    range_sizes AS (
        SELECT segment, first, max(sentence) AS last, count(*) AS sentences, sum(tokens) AS tokens FROM range_sentences GROUP BY ALL
    ),
    -- A comment line is skipped if it equals the first inherited line with its key, since it then overrides nothing.
    overriding_lines AS (
        SELECT DISTINCT segment, first, split_part(line, '=', 1) AS line_prefix
        FROM (SELECT segment, first, inherited, unnest(string_split(comments, chr(10))) AS line FROM range_sentences)
        WHERE contains(line, '=') AND NOT CASE
            WHEN contains(inherited, line) THEN
                strpos(chr(10) || inherited || chr(10), chr(10) || line || chr(10))
                = strpos(chr(10) || lower(inherited), chr(10) || lower(split_part(line, '=', 1)) || '=')
            ELSE false
        END
    ),
    range_keys AS (
        SELECT segment, first, list(lower(regexp_extract(line_prefix, '(?i)^#[ \t]*(?:meta::)?(.*?)[ \t]*$', 1))) AS sentence_keys
        FROM overriding_lines GROUP BY segment, first
    ),
    range_prepositions AS (
        SELECT
            segment, first,
            list(struct_pack(preposition_id, count := counted)) FILTER (counted > 0) AS counted_prepositions,
            list(struct_pack(preposition_id, count := named)) FILTER (named > 0) AS named_prepositions
        FROM (
            SELECT
                segment, first, internal.identify_preposition(preposition) AS preposition_id,
                count(*) FILTER (is_counted(kind)) AS counted,
                count(internal.get_occurrence_name(kind, preposition, unit, NULL)) AS named
            FROM internal.read_segments('occurrences', 'batch')
            JOIN buckets ON (bucket_segment, bucket) = (segment, internal.get_sentence_bucket(sentence))
            WHERE internal.is_in_bucket(bits, sentence) AND (is_counted(kind) OR kind = 'unit')
            GROUP BY segment, first, preposition
        )
        GROUP BY segment, first
    )
SELECT
    segment, first, range_sizes.last, sentences, tokens, internal.extract_document_id(inherited) AS document, inherited,
    coalesce(sentence_keys, []) AS sentence_keys, counted_prepositions, named_prepositions
FROM ranges
JOIN range_sizes USING (segment, first)
LEFT JOIN range_keys USING (segment, first)
LEFT JOIN range_prepositions USING (segment, first);

-- name: build_occurrence_index
-- Returns the rows of occurrence_index for the segments in `batch`. Sorting by the first character of word
-- lets a search skip most row groups, and takes a third of the time of a full sort.
WITH indexed_occurrences AS (
    SELECT
        -- for each indexed list relation
        CASE WHEN kind <> 'pronominal adverb' THEN {column} END AS "{name}",
        -- end for
        -- for each indexed governor relation
        CASE WHEN governor_class = '{governor_class}' THEN governor END AS "{name}",
        -- end for
        segment, internal.get_occurrence_name(kind, preposition, unit, written_as) AS name, is_counted(kind) AS counted
    FROM internal.read_segments('occurrences', 'batch') WHERE counted OR name IS NOT NULL
)
FROM (
    SELECT '' AS word, '' AS relation, name, counted, segment, count(*) AS count FROM indexed_occurrences GROUP BY ALL
    -- for each indexed list relation
    UNION ALL
    SELECT word, '{name}', name, counted, segment, count(*)
    FROM (SELECT *, unnest(CASE WHEN len("{name}") > 1 THEN list_distinct("{name}") ELSE "{name}" END) AS word FROM indexed_occurrences)
    GROUP BY ALL
    -- end for
    -- for each indexed governor relation
    UNION ALL
    SELECT "{name}", '{name}', name, counted, segment, count(*) FROM indexed_occurrences WHERE "{name}" IS NOT NULL GROUP BY ALL
    -- end for
)
ORDER BY unicode(word);

-- name: build_government_index
-- Returns the rows of government_index for the segments in `batch`.
WITH segment_occurrences AS (FROM internal.read_segments('occurrences', 'batch'))
FROM internal.scan_government_counts('segment_occurrences', false);

-- name: mark_segments_indexed
-- Sets first and sentences for the segments in `indexed_segments`.
UPDATE internal.segments AS target SET first = totals.first, sentences = totals.sentences
FROM (
    SELECT segment, min(sentence_range.first) AS first, coalesce(sum(sentence_range.sentences), 0) AS sentences
    FROM indexed_segments LEFT JOIN internal.sentence_ranges sentence_range USING (segment) GROUP BY segment
) totals
WHERE target.segment = totals.segment;
