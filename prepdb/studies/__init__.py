"""Studies: sweeps over clustering methods, feature sets and k, such as those of the two papers.

Worker processes import `fitting`, so neither that module nor this one may import DuckDB or Polars.
"""
