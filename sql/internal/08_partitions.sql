-- Reads the Parquet partitions. list_partitions() names the committed ones.
--
-- Two limits apply to all stored views and macros:
-- * They use CASE instead of if(), which DuckDB 2 stores as a function that DuckDB 1.4 lacks.
-- * The database file does not preserve NOT MATERIALIZED. A CTE that is read twice is held in memory, so a large
--   relation that is read twice must be a macro.

-- Returns true, or raises an error if the database was copied or moved, since a copy must not read the original's files.
-- DuckDB 1.4 reports the path as the user typed it, so only its end is compared. A Dask worker replaces this macro.
CREATE OR REPLACE MACRO internal.validate_store_directory() AS (
    SELECT CASE
        WHEN bool_or(ends_with(
            internal.get_store_directory() || '/prepdb.duckdb', regexp_replace(replace(path, chr(92), '/'), '^(.*/)?\.\.?/', '')
        ))
        THEN true
        ELSE error(
            'This store was last opened at ' || internal.get_store_directory()
            || '. If it was copied or moved, run once: prepdb info STORE'
        )
    END
    FROM duckdb_databases()
);

-- Returns all rows of `parquet_table` ('tokens', 'sentences', 'occurrences' or 'rejects'), with file_index: the index
-- of the row's partition in list_partitions(), from 0.
-- Without explicit_cardinality, DuckDB estimates the size of all partitions from the first. If that one is small, it
-- builds hash tables on the whole corpus and runs out of memory.
CREATE OR REPLACE MACRO internal.read_numbered_partitions(parquet_table) AS TABLE
SELECT *, file_index
FROM read_parquet(
    internal.list_paths(parquet_table, internal.list_partitions()),
    hive_partitioning = false,
    explicit_cardinality = len(internal.list_partitions())
        * CASE parquet_table WHEN 'tokens' THEN 400000 WHEN 'occurrences' THEN 40000 WHEN 'sentences' THEN 20000 ELSE 100 END
)
WHERE internal.validate_store_directory();

-- Returns all rows of `parquet_table`.
CREATE OR REPLACE MACRO internal.read_partitions(parquet_table) AS TABLE
SELECT * EXCLUDE (file_index) FROM internal.read_numbered_partitions(parquet_table);

CREATE OR REPLACE VIEW internal.occurrence_rows AS FROM internal.read_partitions('occurrences');
COMMENT ON VIEW internal.occurrence_rows IS 'The rows of occurrences, and a row of the kind unit for each complex preposition.';

-- Returns all rows of `syntax_table` ('phrases' or 'dependencies'), whose files are derived on first use.
-- Until then, DuckDB's error names the first missing file. That is an empty marker, whose name tells the user of another
-- client what to run. A validation in SQL would not do, since the optimizer skips it if no file has a matching row.
CREATE OR REPLACE MACRO internal.read_syntax_table(syntax_table) AS TABLE
FROM read_parquet(
    internal.list_paths(syntax_table, CASE
        WHEN internal.list_partitions() = ['empty'] THEN ['empty']
        ELSE ['created-by-the-command-prepdb-phrases'] || internal.list_partitions()
    END),
    hive_partitioning = false,
    explicit_cardinality = len(internal.list_partitions()) * CASE syntax_table WHEN 'phrases' THEN 40000 ELSE 250000 END
)
WHERE internal.validate_store_directory();

CREATE OR REPLACE VIEW internal.phrase_rows AS FROM internal.read_syntax_table('phrases');
COMMENT ON VIEW internal.phrase_rows IS 'The rows of occurrence_rows, with the syntax columns of phrases and their sentence''s comments.';
