"""Sorting and `unique` on a device, with every dtype's awkward values, to the bit."""

import numpy as np
import pytest
from card_checks import run

import towpath
from towpath import xp

DTYPES = [np.dtype(code) for code in "?bhiqBHIQefdFD"]


def awkward(dtype, shape):
    rng = np.random.default_rng(0)
    if dtype.kind == "c":
        return awkward(np.finfo(dtype).dtype, (*shape, 2)).view(dtype)[..., 0]
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind == "f":
        info = np.finfo(dtype)
        sizes = [0, info.smallest_subnormal, 1, 1 + info.eps, info.max, np.inf, np.nan]
        pool = np.concatenate([np.array(sizes, dtype), -np.array(sizes, dtype)])
    else:
        info = np.iinfo(dtype)
        ends = np.array([info.min, info.max, 0, 1], dtype)
        pool = np.append(ends, rng.integers(info.min, info.max, 20, dtype))
    return rng.choice(pool, shape)


def assert_same_bits(actual, expected):
    for ours, theirs in zip(map(np.asarray, actual), expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert ours.tobytes() == theirs.tobytes()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("axis", [0, 1], ids=["long lines", "short lines"])
@pytest.mark.parametrize("descending", [False, True])
def test_sort(device, dtype, axis, descending):
    def compute(xp, x):
        return [each(x, axis, descending=descending) for each in (xp.argsort, xp.sort)]

    x = awkward(dtype, (90, 6))[::-1, ::2]
    if descending:
        places = x.shape[axis] - 1 - np.flip(np.flip(x, axis).argsort(axis, "stable"), axis)
    else:
        places = x.argsort(axis, "stable")
    assert_same_bits(run(device, compute, x), [places, np.take_along_axis(x, places, axis)])


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("equal_nan", [False, True])
def test_unique(device, dtype, equal_nan):
    def compute(xp, x):
        return xp.unique(x, True, True, True, equal_nan=equal_nan)

    x = awkward(dtype, (20, 9)).T
    assert_same_bits(run(device, compute, x, reads=1), compute(np, x))


def test_bfloat16(device):
    values = [np.nan, 2.0**127, -np.inf, 0.0, 2.0**126, -0.0, -1.5]
    x = towpath.asarray(values, "bfloat16", device=device)
    assert xp.argsort(x).tolist() == [2, 6, 3, 5, 4, 1, 0]
