"""Keeps whatever one test has switched on, or left behind, away from the next."""

import gc

import pytest

import towpath
from towpath import _engine


@pytest.fixture(autouse=True)
def leave_stock_behind():
    yield
    towpath.uninstall()
    _engine.set_step(0)
    _engine.set_room(0)
    _engine.fail_after(-1)


def buffers_at_rest():
    """A count to compare with, which a later collection of other tests' garbage cannot lower."""
    gc.collect()
    return _engine.buffer_count()
