"""The fixture with which each suite undoes whatever a test has switched on."""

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
