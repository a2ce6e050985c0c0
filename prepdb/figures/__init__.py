"""The definition of each chart, for the report, for notebooks and for files.

The modules that define charts import Altair, which is slow to import, so callers import them inside functions.
"""

from prepdb.figures.frames import plot_table

__all__ = ["plot_table"]
