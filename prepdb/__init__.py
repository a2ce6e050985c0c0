"""From text to the senses of its prepositions, in tables that you can query."""

import os

# In a clone, ingest/ and sql/ are siblings of this directory. In the wheel they are its subdirectories.
if not os.path.isdir(os.path.join(__path__[0], "ingest")):  # noqa: PTH112, PTH118
    __path__.append(os.path.dirname(__path__[0]))  # noqa: PTH120

from prepdb.common.errors import PrepdbError
from prepdb.common.version import __version__
from prepdb.database import Database, open

__all__ = ["Database", "PrepdbError", "__version__", "open", "register_method"]


def register_method(name: str, method: object) -> None:
    """Make a clustering method available by name in this process, to `Database.cluster` and to study files.

    Args:
        name: The name, which its runs have in the column `method`. Registering a name again replaces its method.
        method: A scikit-learn-style estimator, which is copied, or a function `method(matrix, k, seed)` that returns
            a label or a row of non-negative weights for each row of the matrix.

    Raises:
        PrepdbError: If `name` is invalid or that of a built-in method, or `method` is neither of the two.
    """
    from prepdb.clustering import registry

    registry.register_method(name, method)
