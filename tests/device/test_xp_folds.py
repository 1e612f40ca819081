"""Reductions and scans on a device."""

import itertools

import numpy as np
import pytest
from card_checks import check, run, whole_numbers

from layouts import DTYPES, LAYOUTS
from xp_checks import hard_numbers

# One item, teams within a warp and beyond one, lines side by side, and lines cut into parts.
SHAPES = [(1,), (33,), (257,), (2000,), (40_000,), (3, 5), (70, 9), (3, 17_000), (17_000, 3)]
SHAPES += [(600, 40), (5, 7, 300), (2, 0, 3)]


def every_axis(shape):
    axes = range(len(shape))
    return [None, *axes, *itertools.combinations(axes, 2)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_reductions_of_every_shape(device, shape):
    x = whole_numbers("int32", shape) * np.int32(1000) + whole_numbers("int32", shape, 1)
    is_empty = x.size == 0
    for axis in every_axis(shape):
        check(device, lambda xp, x, axis=axis: xp.sum(x, axis), x)
        check(
            device, lambda xp, x, axis=axis: xp.min(x.T, axis, keepdims=True), x, may_fail=is_empty
        )
        if not isinstance(axis, tuple):
            check(device, lambda xp, x, axis=axis: xp.argmax(x, axis), x, may_fail=is_empty)


@pytest.mark.parametrize("shape", [*SHAPES, (4096,), (4097,), (33, 8200)], ids=str)
def test_scans_of_every_shape(device, shape):
    x = whole_numbers("float32", shape)
    for axis in range(len(shape) if x.size < 100_000 else 1):
        check(device, lambda xp, x, axis=axis: xp.cumsum(x, axis), x)


def test_a_scan_of_more_tiles_than_two_levels_hold(device):
    """A tile has 1,024 of these, and a level has 32 times fewer records than the one below."""
    check(device, lambda xp, x: xp.cumsum(x), whole_numbers("complex128", 1060 * 1024))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype(device, dtype):
    def compute(xp, x):
        signs = xp.where(x == 0, xp.ones_like(x), x)[:, :4]
        return (
            *(fold(x, axis) for fold in (xp.sum, xp.max, xp.any, xp.all) for axis in (0, 1, None)),
            xp.count_nonzero(x, axis=1),
            xp.prod(signs, 1),
            xp.cumprod(signs, 1),
            xp.cumsum(x),
            xp.minimum.accumulate(x, 1),
        )

    x = whole_numbers(dtype, (3, 3000 if dtype != "float16" else 200))
    check(device, compute, x, zero_signs=False)


@pytest.mark.parametrize("dtype", DTYPES[:-2])
def test_the_first_extreme_or_nan_is_found(device, dtype):
    x = hard_numbers(dtype, 18_000).reshape(3, -1)
    for items in (x, np.where(x == x, x, x.dtype.type(0)), np.where(x > 0, 0, x).astype(dtype)):
        check(device, lambda xp, x: (xp.argmax(x), xp.argmin(x, 0), xp.argmin(x, -1)), items)
        check(device, lambda xp, x: (xp.max(x), xp.fmin.reduce(x, 1)), items, zero_signs=False)


def test_the_zeros_tie(device):
    x = np.array([-0.0, 0.0, -0.0])
    check(device, lambda xp, x: (xp.argmax(x), xp.argmin(x[1:]), xp.argmax(x[0, ...])), x)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(device, layout):
    x = LAYOUTS[layout](whole_numbers("float64", (3, 4, 5)))
    for axis in [None, *range(x.ndim)]:
        check(device, lambda xp, x, axis=axis: (xp.sum(x, axis), xp.cumsum(x, axis)), x)
        check(
            device,
            lambda xp, x, axis=axis: xp.argmin(x, axis, keepdims=True),
            x,
            may_fail=x.size == 0,
        )


@pytest.mark.parametrize("name", ["subtract", "divide", "remainder", "bitwise_right_shift"])
def test_other_functions_take_their_steps_in_order(device, name):
    x = np.random.default_rng(0).integers(1, 4, (40, 70)) ** 2
    x = x + 0.1 if name != "bitwise_right_shift" else x
    for method, axis in itertools.product(["reduce", "accumulate"], [0, 1]):
        check(device, lambda xp, x, m=method, a=axis: getattr(getattr(xp, name), m)(x, a), x)


@pytest.mark.parametrize("name", ["equal", "not_equal", "less", "greater_equal"])
def test_comparisons_fold_booleans(device, name):
    x = np.random.default_rng(0).random((9, 7)) < 0.5
    check(device, lambda xp, x: (getattr(xp, name).reduce(x), getattr(xp, name).accumulate(x)), x)


def test_options(device):
    def compute(xp, x, mask):
        return (
            xp.sum(x, 0, initial=5, where=mask),
            xp.max(x, 1, initial=2),
            xp.sum(x, 1, "int8"),
            xp.mean(x, 1),
            xp.cumulative_sum(x, axis=1, include_initial=True),
            xp.diff(x, 2),
            xp.trace(x),
        )

    check(device, compute, whole_numbers("int16", (9, 64)), whole_numbers("bool", (9, 64), 1))
    check(device, lambda xp, x: xp.sum(x, where=False), np.ones(3), uploads=1)


def test_floats_are_summed_closely(device):
    x = np.random.default_rng(0).random(300_000, np.float32)
    exact = x.astype(float)
    actual = run(device, lambda xp, x: (xp.sum(x), xp.var(x), xp.std(x), xp.cumsum(x)), x)
    expected = exact.sum(), exact.var(), exact.std(), exact.cumsum()
    for pair in zip(actual, expected, strict=True):
        np.testing.assert_allclose(np.asarray(pair[0]), pair[1], rtol=1e-6)
