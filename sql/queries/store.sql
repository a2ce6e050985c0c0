-- Creating a store, configuring its connections, and listing its partitions.

-- name: attach_new_database
-- DuckDB 1.x clients cannot open the default storage version of 2.0.
ATTACH {path} AS created (STORAGE_VERSION 'v1.4.0');
USE created;

-- name: create_internal_schema
CREATE SCHEMA IF NOT EXISTS internal;

-- name: define_partition_macros
-- The views find the Parquet files only through these macros, which each commit replaces. prepdb's own connections
-- override the directory, so that they can read a store that has moved, and the partitions, to read one batch.
CREATE OR REPLACE MACRO internal.get_store_directory() AS coalesce(getvariable('prepdb_store_directory'), {directory});
CREATE OR REPLACE MACRO internal.list_partitions() AS coalesce(getvariable('prepdb_partitions'), string_split({partitions}, ' '));
-- DuckDB reads every path as a glob, so wildcards in the directory are escaped.
CREATE OR REPLACE MACRO internal.list_paths(table_name, partition_names) AS list_transform(
    partition_names,
    lambda name: regexp_replace(internal.get_store_directory(), '[*?\[]', '[\0]', 'g') || '/' || table_name || '/' || name || '.parquet'
);

-- name: read_info
SELECT format, folder, definitions FROM store_info;

-- name: insert_info
INSERT INTO store_info (format) VALUES ($format);

-- name: update_info
UPDATE store_info SET format = $format, folder = $directory, definitions = $definitions, objects = $objects;

-- name: insert_bundled_gold_standards
INSERT INTO gold
SELECT parse_filename(filename, true), preposition, class
FROM read_csv({paths}, delim = '\t', header = true, all_varchar = true, filename = true, hive_partitioning = false)
ORDER BY ALL;

-- name: list_partitions
SELECT name FROM (SELECT corpus, file, unnest(parts) AS name, generate_subscripts(parts, 1) AS ordinal FROM files)
GROUP BY name
ORDER BY min((corpus, file, ordinal));

-- name: list_files_in_partitions
SELECT corpus, file, path FROM files WHERE list_has_any(parts, $partitions) ORDER BY ALL;

-- name: insert_rows
INSERT INTO {table} BY NAME FROM inserted_rows;

-- name: set_directory
SET VARIABLE prepdb_store_directory = ?;

-- name: apply_settings
SET enable_progress_bar = false;
SET GLOBAL parquet_metadata_cache = true;
SET allocator_flush_threshold = '32MB';  -- freed memory beyond these thresholds is returned to the system
SET allocator_bulk_deallocation_flush_threshold = '64MB';
SET wal_autocheckpoint = '1MB';  -- closing the database checkpoints it anyway, so a large commit can skip the log
SET GLOBAL dynamic_or_filter_threshold = 1000;  -- a filter on up to this many files opens no others

-- name: set_spill_directory
SET temp_directory = {directory};

-- name: restrict_file_access
SET allowed_directories = {directories};
SET allowed_paths = {files};
SET enable_external_access = false;

-- name: list_saved_sql
-- The subcorpora, feature sets, views and macros that prepdb did not define.
SELECT 'subcorpus' AS kind, subcorpus AS name, condition AS sql FROM subcorpora
UNION ALL
SELECT 'feature set', name, query FROM feature_sets
UNION ALL
SELECT kind, name, sql FROM (
    SELECT 'view' AS kind, if(schema_name = 'main', '', schema_name || '.') || view_name AS name, sql
    FROM duckdb_views() WHERE NOT internal
    UNION ALL
    SELECT 'macro', if(schema_name = 'main', '', schema_name || '.') || function_name, macro_definition
    FROM duckdb_functions() WHERE NOT internal
)
WHERE name NOT IN $defined_names
ORDER BY ALL;

-- name: set_memory_limit
SET memory_limit = '{megabytes}MB';
SET threads = {threads};

-- name: reset_memory_limit
RESET memory_limit;
RESET threads;

-- name: disable_insertion_order
SET preserve_insertion_order = false;

-- name: lock_settings
-- A setting can make DuckDB write a profile or a log to any file.
SET allowed_configs = ['memory_limit', 'threads'];
SET lock_configuration = true;

-- name: parse_syntax_tree
SELECT json_serialize_sql(?::VARCHAR);

-- name: format_syntax_tree
SELECT json_deserialize_sql(?::JSON);
