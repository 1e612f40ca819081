import os
import sys
from pathlib import Path

import pytest

import towpath

sys.path.append(str(Path(__file__).parents[1] / "python"))
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
pytest.register_assert_rewrite("handovers", "interpreter", "layouts")

from limited import disk  # noqa: E402, F401


@pytest.fixture(autouse=True)
def _leave_stock_behind():
    yield
    towpath.uninstall()
