"""Fails the Nth allocation of every accelerated call, for every N."""

import gc
import itertools

import pytest
from calls import CALLS, inputs, run

import towpath
from comparison import assert_identical, totals
from towpath import _engine
from towpath.rules import tally


def data_of(names):
    return [names["df"], names["x"], names["k"]]


@pytest.mark.parametrize("room", [0, 2000], ids=["roomy", "cramped"])
@pytest.mark.parametrize("call", CALLS)
def test_each_allocation_may_fail(call, room):
    names, whole = inputs(300), data_of(inputs(300))
    expected = run(call, names)
    towpath.install(threads=2, min_rows=0)
    _engine.set_step(64)
    _engine.set_room(room)
    run(call, names)  # Some rules probe stock on their first use.
    gc.collect()
    buffers, reasons = _engine.buffer_count(), totals()[1]
    for successes in itertools.count():
        _engine.fail_after(successes)
        try:
            result = run(call, names)
        except MemoryError as error:
            result = type(error)
        has_failed = _engine.fail_after(-1) < 0
        with towpath.disabled():
            if isinstance(result, type):
                assert has_failed
            else:
                assert_identical(result, expected)
        del result
        if _engine.buffer_count() != buffers:
            gc.collect()
        assert _engine.buffer_count() == buffers, f"a leak after {successes} allocations"
        if not has_failed:
            break
    towpath.uninstall()
    assert_identical(data_of(names), whole)
    assert not [each for each in totals()[1] - reasons if each.startswith(tally.UNEXPECTED)]
