"""Runs a computation in stock and in towpath, and compares everything that a program could see."""

import warnings
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

import towpath
from towpath import _engine
from towpath.rules import tally

# Threads, instruction set, and the rows in a piece (0 is the default). Every thread count meets
# every instruction set, and small pieces make small inputs cross every seam.
_STEPS = [0, 8, 64, 1024]
CONFIGURATIONS = [
    (threads, isa, _STEPS[(i + 2 * j) % len(_STEPS)])
    for i, threads in enumerate([1, 2, 7])
    for j, isa in enumerate(_engine.supported_isas())
]


def check(compute, *, fast):
    """Asserts that `compute()` has stock's outcome in every configuration.

    `fast` names the hooked functions that must have run fast, as `CallStats.steps` does, or
    maps each to the fewest times that it must have. Returns the reasons for which others did not.
    """
    if not isinstance(fast, Mapping):
        fast = dict.fromkeys([fast] if isinstance(fast, str) else fast, 1)
    towpath.uninstall()
    expected, expected_warnings = outcome(compute)
    towpath.install(min_rows=0)
    after = totals()
    for threads, isa, step in CONFIGURATIONS:
        _engine.set_threads(threads)
        _engine.set_isa(isa)
        _engine.set_step(step)
        actual, actual_warnings = outcome(compute)
        before, after = after, totals()
        steps, reasons = after[0] - before[0], after[1] - before[1]
        with towpath.disabled():
            assert_identical(actual, expected)
        assert actual_warnings == expected_warnings
        assert not [reason for reason in reasons if reason.startswith(tally.UNEXPECTED)]
        for name, times in fast.items():
            assert steps[name] >= times, f"{name} did not run fast: {dict(reasons)}"
    towpath.uninstall()
    return set(reasons)


def check_only_fast(compute, *, fast):
    """As `check`, and no rule may decline. An input without a size never reaches its rule."""
    assert check(compute, fast=fast) <= {tally.SMALL}


def check_declines(compute, reason):
    """Asserts that stock runs for a reason that contains `reason`, with its usual outcome."""
    reasons = check(compute, fast=())
    assert any(reason in each for each in reasons), reasons


def totals():
    steps, reasons = Counter(), Counter()
    for entry in tally._calls.values():
        steps.update(entry.steps)
        reasons.update(entry.reasons)
    reasons[tally.SMALL] += sum(each.small_calls for each in tally._dispatchers.values())
    steps.update({name: loops.counts()[0] for name, loops in tally._loops.items()})
    return steps, reasons


def result_or_error(function, /, *args, **kwargs):
    """Lets one computation hold several calls, of which some may raise."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        return error


def outcome(compute):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = result_or_error(compute)
    return result, [(w.category, str(w.message), w.filename, w.lineno) for w in caught]


def assert_identical(actual, expected):
    assert type(actual) is type(expected), f"{actual!r} is not like {expected!r}"
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_identical(*pair)
    elif isinstance(expected, dict):
        assert repr(list(actual)) == repr(list(expected))
        for (key, theirs), ours in zip(expected.items(), actual.values(), strict=True):
            try:
                assert_identical(ours, theirs)
            except AssertionError as error:
                error.add_note(f"under the key {key!r}")
                raise
    elif isinstance(expected, pd.DataFrame | pd.Series):
        _assert_same_labelled(actual, expected)
    elif isinstance(expected, pd.Index):
        _assert_same_index(actual, expected)
    elif isinstance(expected, pd.api.extensions.ExtensionArray):
        _assert_same_extension(actual, expected)
    elif isinstance(expected, np.ndarray):
        _assert_same_array(actual, expected)
    else:
        assert repr(actual) == repr(expected)


def _assert_same_labelled(actual, expected):
    assert_identical(actual.axes, expected.axes)
    assert (actual.attrs, actual.flags) == (expected.attrs, expected.flags)
    if expected.ndim == 1:
        assert_identical(actual.name, expected.name)
    # Blocks and their memory order decide the bits of a later sum across columns.
    assert len(actual._mgr.blocks) == len(expected._mgr.blocks)
    for ours, theirs in zip(actual._mgr.blocks, expected._mgr.blocks, strict=True):
        assert list(ours.mgr_locs) == list(theirs.mgr_locs)
        assert_identical(ours.values, theirs.values)


def _assert_same_index(actual, expected):
    assert list(actual.names) == list(expected.names)
    if isinstance(expected, pd.MultiIndex):
        assert_identical(list(actual.levels), list(expected.levels))
        assert_identical(list(actual.codes), list(expected.codes))
    else:
        assert getattr(actual, "freq", None) == getattr(expected, "freq", None)
        assert_identical(actual._values, expected._values)


def _assert_same_extension(actual, expected):
    assert actual.dtype == expected.dtype
    if isinstance(expected, pd.Categorical):
        assert_identical(actual.categories, expected.categories)
    if hasattr(expected, "_ndarray"):
        assert_identical(actual._ndarray, expected._ndarray)
    elif hasattr(expected, "_mask"):
        assert_identical(actual._mask, expected._mask)
        assert_identical(actual._data[~actual._mask], expected._data[~expected._mask])
    else:
        if hasattr(actual, "_pa_array"):
            actual._pa_array.validate(full=True)
        assert_identical(list(actual), list(expected))


def _assert_same_array(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.flags.writeable == expected.flags.writeable
    if expected.ndim == 2 and min(expected.shape) > 1:
        assert actual.flags.c_contiguous == expected.flags.c_contiguous
        assert actual.flags.f_contiguous == expected.flags.f_contiguous
    if expected.dtype == object:
        assert list(map(repr, actual.flat)) == list(map(repr, expected.flat))
    else:
        assert actual.tobytes() == expected.tobytes(), f"{actual!r} is not {expected!r}"
