"""Seeded ndarrays for the tests of NumPy's functions, and a strict comparison of results."""

import numpy as np

from comparison import assert_identical

DTYPES = ["i1", "u2", "i4", "i8", "u8", "f4", "f8"]
TIMES = ["M8[s]", "m8[ns]"]
SPREADS = ["few", "many", "extreme", "nulls", "zeros"]


def draw(dtype, spread, shape, seed=0):
    """Among "nulls" are NaN or NaT, and among "zeros" are zeros of both signs."""
    dtype, rng = np.dtype(dtype), np.random.default_rng([seed, SPREADS.index(spread)])
    if dtype.kind in "mM":
        values = draw("i8", spread, shape, seed).view(dtype)
        if spread == "nulls":
            values[rng.random(shape) < 0.1] = "NaT"
        return values
    if dtype.kind in "biu" and spread == "extreme":
        return np.frombuffer(rng.bytes(np.prod(shape) * 8), "i8").astype(dtype).reshape(shape)
    if dtype.kind in "biu":
        return rng.integers(0, 100_000 if spread == "many" else 9, shape).astype(dtype)
    values = rng.integers(-4, 5, shape) / 3 if spread == "few" else rng.normal(size=shape)
    specials = {
        "extreme": [np.inf, -np.inf, 3e38, 1e-44, np.nan, -np.nan],
        "nulls": [np.nan],
        "zeros": [0.0, -0.0],
    }
    if spread in specials:
        values = np.where(rng.random(shape) < 0.1, rng.choice(specials[spread], shape), values)
    with np.errstate(all="ignore"):
        return values.astype(dtype)


def assert_same(actual, expected):
    """To the bits of a scalar NaN, and the memory order of any number of axes."""
    assert_identical(actual, expected)
    if isinstance(expected, tuple | list):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray | np.generic):
        assert actual.dtype.char == expected.dtype.char
        assert actual.tobytes() == expected.tobytes()
        assert actual.flags.c_contiguous == expected.flags.c_contiguous
        assert actual.flags.f_contiguous == expected.flags.f_contiguous
