import pytest

from resetting import leave_stock_behind  # noqa: F401

pytest.register_assert_rewrite("comparison")
