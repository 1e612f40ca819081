import pytest

import towpath
from towpath import _engine

pytest.register_assert_rewrite("comparison")


@pytest.fixture(autouse=True)
def _leave_stock_behind():
    yield
    towpath.uninstall()
    _engine.set_step(0)
    _engine.set_room(0)
    _engine.fail_after(-1)
