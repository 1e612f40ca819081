"""NumPy's functions on the engine give NumPy's bits, or decline, with towpath not installed."""

import itertools
import warnings

import numpy as np
import pytest

from comparison import CONFIGURATIONS
from interpreter import run_python
from numpy_samples import DTYPES, SPREADS, TIMES, assert_same, draw
from towpath import _engine
from towpath._engine import Declined
from towpath.rules import numpy_fast as fast
from towpath.rules import numpy_sorting
from versions import numpy_is_before

_configurations = itertools.cycle(CONFIGURATIONS)
SUMS_BY_BUFFER = numpy_is_before("2.3.0")


@pytest.fixture(autouse=True)
def _restore_settings():
    yield
    _engine.set_threads(0)
    _engine.set_isa(None)


def agrees(ours, theirs, *args, **kwargs):
    """Whether it ran fast. Stock must then have the same result, and no warning."""
    threads, isa, step = next(_configurations)
    _engine.set_threads(threads)
    _engine.set_isa(isa)
    _engine.set_step(step)
    before = args[0].tobytes()
    with warnings.catch_warnings(action="error"):
        try:
            actual = ours(*args, **kwargs)
        except Declined:
            return False
        finally:
            assert args[0].tobytes() == before
        assert_same(actual, theirs(*args, **kwargs))
    return True


def layouts(dtype, spread):
    """Arrays with an axis that a fast path can follow."""
    flat = draw(dtype, spread, 3000)
    yield from ((flat[:length], 0) for length in (1, 2, 7, 130, 2999, 3000))
    yield from ((flat[::-3], -1), (np.sort(flat[flat == flat]), 0), (flat.reshape(30, 100), None))
    for shape in (10, 300), (1000, 3), (3000, 1):
        yield from itertools.product([flat.reshape(shape), flat.reshape(shape).T], (0, 1))
    yield from ((flat.reshape(10, 20, 15), axis) for axis in (0, 2, None))
    yield flat.reshape(10, 20, 15).T, None


def sweep(ours, theirs, dtype, must_run=("few", "many"), **kwargs):
    for spread in SPREADS:
        ran = [agrees(ours, theirs, a, axis=axis, **kwargs) for a, axis in layouts(dtype, spread)]
        assert all(ran) or spread not in must_run, (spread, ran)
        agrees(ours, theirs, draw(dtype, spread, (5, 6, 7)), axis=1, **kwargs)
        agrees(ours, theirs, draw(dtype, spread, (50, 60))[::2, ::-1], axis=0, **kwargs)


def stable_argsort(a, axis):
    return np.argsort(a, axis, stable=True)


@pytest.mark.parametrize("dtype", [*DTYPES, *TIMES])
@pytest.mark.parametrize("long_line", [100, 100_000])
def test_sort(dtype, long_line, monkeypatch):
    monkeypatch.setattr(numpy_sorting, "MIN_ROWS_TO_COPY", long_line)
    sweep(fast.sort, np.sort, dtype, ("few", "many", "nulls"))
    must_run = SPREADS if np.dtype(dtype).itemsize > 2 else ()
    sweep(fast.sort, np.sort, dtype, must_run, stable=True)
    sweep(fast.argsort, stable_argsort, dtype, must_run)


def test_what_stock_sorts_quickly_or_in_its_own_way_declines():
    runs = np.tile(np.arange(50_000.0), 2)
    assert not agrees(fast.argsort, stable_argsort, runs, 0)
    assert agrees(fast.sort, np.sort, runs, 0)
    assert agrees(fast.sort, np.sort, np.array([2, 1, 0.0, -0.0, -0.0, -1]), stable=True)
    assert not agrees(fast.sort, np.sort, draw("f8", "zeros", 1000))
    assert agrees(fast.sort, np.sort, np.full(1000, -np.nan))


@pytest.mark.parametrize("dtype", [*DTYPES, *TIMES])
def test_unique(dtype):
    names = "return_index", "return_inverse", "return_counts", "equal_nan"
    for spread, flags in itertools.product(SPREADS, itertools.product([False, True], repeat=4)):
        options = dict(zip(names, flags, strict=True))
        values = draw(dtype, spread, (50, 100))
        rare_null = np.append(draw(dtype, "few", 20_000), values[0])
        for a in values, values.T, values[0, :1], np.sort(values, None), rare_null:
            ran = agrees(fast.unique, np.unique, a, **options)
            assert ran or spread in ("extreme", "zeros") or not options["equal_nan"]


@pytest.mark.parametrize("dtype", [*DTYPES, *TIMES])
def test_isin(dtype):
    def stock(a, b, invert):
        return np.isin(a, b, invert=invert)

    for other, spread, count in itertools.product([*DTYPES, *TIMES], SPREADS, [1, 9, 500]):
        values, members = draw(dtype, spread, (40, 50)).T, draw(other, spread, count)
        ran = agrees(fast.isin, stock, values, members, invert=count == 9)
        assert ran or other != dtype
    assert agrees(fast.isin, stock, np.arange(9, dtype="u1"), np.array([-255, 2, 259]), False)
    assert agrees(fast.isin, stock, np.arange(2.0), np.array([np.nan]), False)


@pytest.mark.parametrize("dtype", DTYPES)
def test_histogram(dtype):
    ranges = [None, (0, 7), (-1.1, 0.7), (3, 3), (np.float64(0.1), np.float64(2)), (2, 1)]
    even = itertools.product([1, 7, 1000], ranges)
    given = [[0, 1, 1, 5, 5], [-np.inf, 0.1, 2], np.arange(-9, 40) / 3, np.arange(30) ** 2]
    for bins, limits in [*even, *((each, None) for each in given)]:
        for spread in SPREADS:
            values = draw(dtype, spread, (30, 70)).T
            ran = agrees(fast.histogram, np.histogram, values, bins, limits)
            assert ran or spread != "many" or limits == (2, 1)
            agrees(fast.histogram, np.histogram, values, bins, limits, density=True)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_numbers_beside_an_edge_fall_in_stocks_bin(dtype):
    for limits in (0.1, 0.7), (-1e5, 3), (1000, 1001):
        edges = np.linspace(*limits, 301).astype(dtype)
        values = np.concatenate([np.nextafter(edges, -np.inf), edges, np.nextafter(edges, np.inf)])
        assert agrees(fast.histogram, np.histogram, values, 300, limits)
    narrow = 1 + np.arange(100, dtype=dtype) * np.finfo(dtype).eps
    assert not agrees(fast.histogram, np.histogram, narrow, 60)


@pytest.mark.parametrize("dtype", DTYPES)
def test_median_and_quantile(dtype):
    must_run = ("few", "many") if dtype != "i1" else ("few",)
    sweep(fast.median, np.median, dtype, must_run)
    floats = [] if numpy_is_before("2.4.1") else [0.3, np.float64(1)]
    for q in *floats, np.array(1.0), [0.9, 0, 0.5], np.array([0.25]):
        sweep(fast.quantile, np.quantile, dtype, must_run, q=q)
    for method in "lower", "higher", "midpoint", "nearest":
        sweep(fast.quantile, np.quantile, dtype, must_run, q=[0.5, 0.77], method=method)


@pytest.mark.parametrize("dtype", ["?", *DTYPES])
@pytest.mark.parametrize("ufunc", [np.add, np.multiply, np.maximum, np.minimum, np.logical_or])
def test_reduce(ufunc, dtype):
    casts = ufunc.reduce(np.ones(1, dtype)).dtype != dtype
    underflows = ufunc is np.multiply and dtype[0] == "f"
    must_run = () if casts or underflows else ("few", "many", "zeros", "nulls")
    sweep(lambda a, axis: fast.reduce(ufunc, a, axis), ufunc.reduce, dtype, must_run)
    for axis in (0, 1), (2, 1):
        options = {"axis": axis, "keepdims": True}
        ours = lambda a, **options: fast.reduce(ufunc, a, **options)  # noqa: E731
        assert (
            agrees(ours, ufunc.reduce, draw(dtype, "few", (9, 20, 30)), **options) or not must_run
        )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_variance_and_sums_without_nan(dtype):
    def nanvar(a, **options):
        return fast.var(a, **options, skip_nan=True)

    must_run = "few", "many", "zeros"
    sweep(fast.var, np.var, dtype, must_run)
    sweep(fast.var, np.var, dtype, (), ddof=1, keepdims=True)
    sweep(fast.nansum, np.nansum, dtype, (*must_run, "nulls"))
    sweep(fast.nanmean, np.nanmean, dtype, must_run)
    sweep(nanvar, np.nanvar, dtype, must_run)
    for shape, axis in itertools.product([(3, 20_000), (20_000, 3)], [0, 1, None]):
        is_expected = not SUMS_BY_BUFFER
        values = draw(dtype, "many", shape)
        assert agrees(fast.var, np.var, values, axis=axis, ddof=1) or not is_expected
        values[1, 1] = np.nan
        assert agrees(nanvar, np.nanvar, values, axis=axis, ddof=1) or not is_expected


def test_bad_input_declines():
    values = draw("f8", "many", (4, 5))
    calls = [
        lambda: fast.sort(values, 2),
        lambda: fast.sort(values, (0,)),
        lambda: fast.sort(values.astype(">f8")),
        lambda: fast.sort(np.ma.masked_array(values)),
        lambda: fast.median(values[:0]),
        lambda: fast.median(values, (0, 0)),
        lambda: fast.quantile(values, 1.5),
        lambda: fast.quantile(values, [[0.5], 1]),
        lambda: fast.histogram(values, 0),
        lambda: fast.histogram(values, [2, 1]),
        lambda: fast.histogram(values, 3, (1,)),
        lambda: fast.var(values, 0, ddof=4),
        lambda: fast.isin(values, np.array(["a"])),
    ]
    for call in calls:
        with pytest.raises(Declined):
            call()


def test_it_needs_no_pandas():
    code = """
        import sys, numpy
        from towpath.rules import numpy_fast
        numpy_fast.unique(numpy.arange(9) % 4, return_counts=True)
        print(*{"pandas", "pyarrow"} & sys.modules.keys())
    """
    assert not run_python(code).stdout.strip()
