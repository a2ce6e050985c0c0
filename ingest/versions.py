"""Versions of what ingest writes. A store with other versions is recounted when it is next opened."""

RULES_VERSION = 5  # increment it when a change to the rules or the indexes changes what is counted
PARTITION_FORMAT = 3  # increment it, and RULES_VERSION too, when the columns of the Parquet files change
