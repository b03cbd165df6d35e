"""Tiny models train fastest on one thread."""

import pytest
import sklearn.ensemble  # noqa: F401 (loads the OpenMP library that is to be limited)
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield
