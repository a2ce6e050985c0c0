import pytest
from support.dask_clusters import create_cluster

import prepdb
from prepdb.common.limits import Limits


@pytest.fixture
def open_store(tmp_path):
    """A function that opens the store of the `db` fixture with its keyword arguments as limits."""
    return lambda **limits: prepdb.open(tmp_path / "store", limits=Limits(**limits))


@pytest.fixture(scope="package")
def dask_cluster(tmp_path_factory):
    """A scheduler and two worker processes on loopback. Each worker loads a spaCy pipeline once for all tests."""
    with create_cluster(tmp_path_factory.mktemp("dask"), 2) as cluster:
        yield cluster
