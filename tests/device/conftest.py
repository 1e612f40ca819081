"""Tests that take `device` run on TOWPATH_TEST_DEVICE, or else on the emulator."""

import gc
import importlib.util
import os
import sys
from pathlib import Path

import pytest

import towpath
from towpath import _engine

DEVICE = os.environ.get("TOWPATH_TEST_DEVICE") or "emulated"

# `make test-gpu` installs CuPy and PyTorch, and says so.
collect_ignore = [] if os.environ.get("TOWPATH_TEST_LIBRARIES") else ["test_libraries.py"]

# The other Python tests lend their helpers, their settings and their fixtures.
_PYTHON_TESTS = Path(__file__).parents[1] / "python"
sys.path.append(str(_PYTHON_TESTS))
_spec = importlib.util.spec_from_file_location("python_conftest", _PYTHON_TESTS / "conftest.py")
_shared = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_shared)
leave_stock_behind = _shared.leave_stock_behind
two_configurations = _shared.two_configurations


def _checked(name):
    yield name
    _engine.fail_emulated_after(-1)
    _engine.synchronize(name)


@pytest.fixture
def device():
    """The device's name. A fault in work whose result the test never read still fails it."""
    yield from _checked(DEVICE)


@pytest.fixture
def emulated():
    """The same for a test of what only the emulator can do, such as to inject an error."""
    yield from _checked("emulated")


@pytest.fixture
def leave_room(device):
    """A function that leaves the device with so many bytes free. A GPU rounds by 2 MiB."""
    ballast, capacities = [], []

    def leave(size):
        gc.collect()
        free, total = _engine.trim_device(device)
        if device.startswith("emulated"):
            capacities.append(_engine.set_emulated_capacity(total - free + size))
        else:
            ballast.append(_engine.empty_bytes(device, (free - size) >> 21 << 21))
            assert ballast[-1].ptr  # That pins it.

    yield leave
    ballast.clear()
    if capacities:
        _engine.set_emulated_capacity(capacities[0])
    _engine.trim_device(device)


@pytest.fixture
def transfers():
    """A function that gives the transfers since its last call: to the device, and to the host."""

    def totals():
        found = towpath.stats()
        return [found[name].fast if name in found else 0 for name in ("to_device", "to_host")]

    seen = totals()

    def since():
        before, seen[:] = seen[:], totals()
        return seen[0] - before[0], seen[1] - before[1]

    return since
