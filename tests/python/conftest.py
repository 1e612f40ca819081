import os
import random

import pytest
from hypothesis import HealthCheck, settings

from limited import disk  # noqa: F401
from resetting import leave_stock_behind  # noqa: F401

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
# pytest --hypothesis-profile=thorough: fresh examples, and many more.
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=400
)
settings.load_profile("quick")

pytest.register_assert_rewrite("comparison", "interpreter")


def pytest_configure():
    # These tests make up CUDA addresses, which must not reach a real GPU.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture
def two_configurations(request, monkeypatch):
    """For many tests of code that is the same on each instruction set: `check` tries only two."""
    import comparison

    chosen = random.Random(request.node.name).sample(comparison.CONFIGURATIONS, 2)
    monkeypatch.setattr(comparison, "CONFIGURATIONS", chosen)
