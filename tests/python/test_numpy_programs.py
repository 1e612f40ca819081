"""Calls that a program might make, drawn at random: any layout, dtype, values and axis."""

import functools
import random
from collections import Counter

import numpy as np
import pytest

import towpath
from comparison import outcome, totals
from numpy_samples import SPREADS, assert_same, draw
from towpath import _engine
from towpath.rules import tally


class Labelled(np.ndarray):
    pass


def unaligned(a):
    return np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape)


def read_only(a):
    return np.broadcast_to(a, a.shape)


LAYOUTS = [
    *[np.asarray, np.asfortranarray, np.transpose] * 3,
    *(np.flip, unaligned, read_only),
    lambda a: a[::2],
    lambda a: a[..., ::-3],
    lambda a: np.moveaxis(a, 0, -1),
    lambda a: np.broadcast_to(a[:1], a.shape),
    lambda a: a.astype(a.dtype.newbyteorder()),
    lambda a: a.view(Labelled),
    lambda a: np.sort(a, None).reshape(a.shape),
]
COUNT = 120
SHAPES = [(1,), (2,), (700,), (1500,), (1, 600), (600, 1), (3, 400), (400, 3), (30, 41), (5, 6, 40)]
DTYPES = ["?", "i1", "u2", "i4", "i8", "u8", "f2", "c16", "m8[s]", *["f4", "f8"] * 4]


def reduction(function):
    return lambda a, axis, pick: function(a, axis=axis, keepdims=pick([False, False, True]))


def in_place(a, axis, pick):
    copy = a.copy("K")
    copy.sort(axis if type(axis) is int else -1, pick([None, "stable"]))
    copy *= copy
    return copy


CALLS = {
    **{
        name: reduction(getattr(np, name))
        for name in (
            *("sum", "prod", "min", "max", "any", "all", "mean", "var", "std", "ptp", "median"),
            *("nansum", "nanmean", "nanstd", "nanmax", "nanmedian"),
        )
    },
    **{f"a.{name}": reduction(getattr(np.ndarray, name)) for name in ("sum", "max", "any")},
    **{
        name: lambda a, axis, pick, name=name: getattr(np, name)(
            a,
            pick([0.3, 1, [0.0, 0.5, 1.0], np.float32(0.7), [[0.9], [0.1]]]),
            axis,
            method=pick(["linear", "linear", "lower", "nearest", "midpoint"]),
        )
        for name in ("quantile", "percentile", "nanquantile")
    },
    "sort": lambda a, axis, pick: np.sort(a, axis, pick([None, "stable"])),
    "argsort": lambda a, axis, pick: np.argsort(a, axis, pick([None, "stable"])),
    "in place": in_place,
    "unique": lambda a, _, pick: np.unique(
        a, *(pick([False, True]) for _ in range(3)), equal_nan=pick([True, True, False])
    ),
    "isin": lambda a, _, pick: np.isin(
        a, pick([a.ravel()[::7], [0, 1.0, np.nan], range(-3, 40)]), invert=pick([False, True])
    ),
    "histogram": lambda a, _, pick: np.histogram(
        a, pick([1, 7, [-1, 0, 0.5, 4]]), pick([None, (-1, 2.5)]), pick([None, True])
    ),
    "ufuncs": lambda a, _, pick: pick([np.maximum, np.divide, np.multiply, np.arctan2, np.less])(
        a, pick([a, np.flip(a), a[-1:], 3, 0.5])
    ),
}


def draw_call(name, seed):
    pick = random.Random(f"{name}{seed}").choice
    a = pick(LAYOUTS)(draw(pick(DTYPES), pick(["many", *SPREADS]), pick(SHAPES), seed))
    axis = pick([None, None, 0, -1, a.ndim // 2, (0, -1)[: a.ndim]])
    return lambda: CALLS[name](a, axis, random.Random(seed).choice)


@pytest.mark.parametrize("name", CALLS)
def test_any_array_has_stocks_outcome(name):
    calls = list(map(functools.partial(draw_call, name), range(COUNT)))
    expected = list(map(outcome, calls))
    towpath.install(min_rows=0, threads=3)
    _engine.set_step(64)
    before = totals()
    actual = list(map(outcome, calls))
    steps, reasons = map(Counter.__sub__, totals(), before)
    towpath.uninstall()
    for seed, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        try:
            assert_same(ours, theirs)
        except AssertionError as error:
            error.add_note(f"with the seed {seed}")
            raise
    assert not [reason for reason in reasons if reason.startswith(tally.UNEXPECTED)]
    assert steps.total() > COUNT // 20
