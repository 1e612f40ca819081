"""Compares what `towpath.xp` gives with what NumPy does."""

import contextlib
import warnings

import numpy as np

import towpath
from layouts import random_bits
from towpath import _engine

# Threads, instruction set and step. Small steps make small arrays cross every seam.
CONFIGURATIONS = [(2, None, 0)] + [
    ([7, 2, 1][i], isa, [8, 64, 1024][i]) for i, isa in enumerate(_engine.supported_isas())
]


@contextlib.contextmanager
def configured(threads, isa, step):
    _engine.set_threads(threads)
    _engine.set_isa(isa)
    _engine.set_step(step)
    try:
        yield
    finally:
        _engine.set_threads(0)
        _engine.set_isa(None)
        _engine.set_step(0)


def hard_numbers(dtype, count, seed=0):
    """Edge cases, small numbers and random bits, shuffled."""
    dtype, generator = np.dtype(dtype), np.random.default_rng(seed)
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return np.stack([hard_numbers(part, count, seed + i) for i in (7, 8)], 1).view(dtype)[:, 0]
    edges = [0, 1]
    if dtype.kind in "iu":
        edges += [2, 7, 8, 63, 64, np.iinfo(dtype).min, np.iinfo(dtype).max, -(dtype.kind == "i")]
    elif dtype.kind == "f":
        edges += [-0.0, -1, 0.5, -0.5, 1.5, 2.5, np.inf, -np.inf, np.nan, np.finfo(dtype).max]
    bits = random_bits(dtype, count, seed)
    with np.errstate(all="ignore"):
        choices = [
            generator.choice(np.array(edges, dtype), count),
            (generator.normal(size=count) * 10)
            .astype(int if dtype.kind != "f" else dtype)
            .astype(dtype),
            np.where(bits == bits, bits, dtype.type(0)),
        ]
    return np.choose(generator.integers(0, 3, count), choices)


def outcome(compute):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return compute()
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            return error


def assert_alike(actual, expected, *, zero_signs=True):
    """The same dtype, shape and bits, but for those of NaN, or else the same kind of error."""
    if isinstance(expected, Exception):
        kinds = [TypeError, IndexError, OverflowError, ValueError]
        assert isinstance(actual, next(kind for kind in kinds if isinstance(expected, kind))), (
            actual,
            expected,
        )
    elif isinstance(actual, Exception):
        raise actual
    elif isinstance(expected, tuple | list):
        assert isinstance(actual, tuple | list)
        for pair in zip(actual, expected, strict=True):
            assert_alike(*pair, zero_signs=zero_signs)
    elif isinstance(expected, np.ndarray | np.generic):
        assert type(actual) is towpath.Array
        ours, theirs = np.asarray(actual), np.asarray(expected)
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        for part in (np.real, np.imag):
            np.testing.assert_array_equal(part(ours), part(theirs))
            if zero_signs and ours.dtype.kind in "fc":
                zeros = part(theirs) == 0
                assert (np.signbit(part(ours)) == np.signbit(part(theirs)))[zeros].all()
    else:
        assert actual == expected


def check(compute, *arrays, zero_signs=True):
    """`compute(namespace, *arrays)` must do in xp, on Arrays, what it does in NumPy."""
    from towpath import xp

    expected = outcome(lambda: compute(np, *arrays))
    shared = [towpath.asarray(each) if type(each) is np.ndarray else each for each in arrays]
    for configuration in CONFIGURATIONS:
        with configured(*configuration):
            assert_alike(outcome(lambda: compute(xp, *shared)), expected, zero_signs=zero_signs)
    return expected
