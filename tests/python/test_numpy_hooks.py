"""Unchanged NumPy under towpath: the same results, warnings and objects, by the fast paths."""

import asyncio
import inspect
import pickle
import threading

import numpy as np
import pandas as pd
import pytest

import towpath
from comparison import check, check_declines, check_only_fast, result_or_error, totals
from interpreter import run_python
from numpy_samples import assert_same, draw
from towpath.rules import hooks, numpy_loops, numpy_sorting
from versions import needs_whole_sums, numpy_is_before

pytestmark = pytest.mark.usefixtures("two_configurations")

UFUNCS = {each.__name__: each for each in vars(np).values() if type(each) is np.ufunc}
HAS_METHOD_HOOKS = numpy_is_before("2.5.0")
FLAT, MATRIX, KEYS = draw("f8", "many", 3000), draw("f8", "many", (30, 100)), draw("i8", "few", 999)
GAPS = draw("f8", "nulls", (30, 100))


def steps_of(compute):
    before = totals()[0]
    compute()
    return totals()[0] - before


def operand(code, seed):
    if code in "FDG":
        parts = draw(code.lower(), "extreme", 2 * 1411, seed)
        return parts.view(code)
    spread = "nulls" if code in "mM" else "zeros" if seed % 2 and code in "fd" else "extreme"
    return draw(f"{code}8[s]" if code in "mM" else code, spread, 1411, seed)


def as_bytes(results):
    """A long double has bytes of padding, which are not set."""
    parts = results if type(results) is tuple else (results,)
    return [each.astype("D") if each.dtype.char in "gG" else each for each in parts]


@pytest.mark.parametrize("name", [name for name in UFUNCS if not UFUNCS[name].signature])
def test_every_loop(name):
    ufunc, calls = UFUNCS[name], []
    for number, *_ in numpy_loops.plans_of(ufunc):
        types = ufunc.types[number]
        for seed in 0, 1:
            calls.append([operand(code, seed + 2 * i) for i, code in enumerate(types[: ufunc.nin])])
        calls.append([each[::-2] for each in calls[-1]])
        calls.append([*calls[-2][:-1], calls[-2][-1][7]] if ufunc.nin > 1 else calls[-3])
    check(lambda: [as_bytes(ufunc(*each)) for each in calls], fast=f"numpy.{name}")


@pytest.mark.parametrize("mode", ["warn", "raise", "ignore", "call"])
@pytest.mark.parametrize("place", [0, 1500, 2999])
def test_a_workers_flags_are_reported(mode, place):
    def compute():
        heard, values = [], np.abs(FLAT)
        values[place] = 0
        with np.errstate(all=mode, call=lambda *error: heard.append(error)):
            results = [result_or_error(np.log, values), result_or_error(np.exp, -1e3 - values)]
            results += [result_or_error(np.floor_divide, 7, (values * 1e9).astype(int))]
            results += [result_or_error(np.add.reduce, values + 1e307), np.sqrt(values)]
            results += [result_or_error(np.sum, MATRIX + 1e307, axis=0)]
        return results, heard

    check(compute, fast=["numpy.log", "numpy.exp", "numpy.floor_divide", "numpy.add"])


def test_operands_that_overlap():
    def compute():
        a, b, c, d = (FLAT.copy() for _ in range(4))
        np.add(a[:-1], a[1:], out=a[1:])
        np.subtract(b[1:], 1, out=b[:-1])
        np.multiply(c[::2], c[1::2], out=c[::2])
        np.add.at(d, KEYS, 1)
        d += d
        folds = np.subtract.reduce(FLAT), np.add.reduceat(FLAT, [0, 1000]), FLAT.prod()
        return a, b, c, d, FLAT.cumsum(), np.maximum.accumulate(KEYS), MATRIX.cumsum(0), folds

    check(compute, fast="numpy.add")


def test_masks_casts_broadcasts_and_subclasses():
    def compute():
        out = np.zeros(3000, np.float32)
        np.exp(FLAT, out=out, where=np.arange(3000) % 1000 > 3)
        masked = np.ma.masked_less(FLAT, 0)
        others = np.sqrt(masked), np.sort(masked), masked.std(), np.median(masked.reshape(3, -1), 0)
        return out, KEYS * 0.5, np.sin(KEYS), FLAT + FLAT[:3, None], FLAT.sum(dtype="f4"), others

    check(compute, fast=["numpy.exp", "numpy.multiply", "numpy.sin", "numpy.add"])


def test_a_loop_that_raises_still_does():
    check(lambda: KEYS ** np.append(KEYS[1:], -1), fast=())
    check(lambda: np.add(KEYS.astype(object), None), fast=())


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "u8", "f4", "f8"])
@pytest.mark.parametrize("spread", ["many", "extreme", "nulls", "zeros"])
def test_a_reduction_in_one_loop(dtype, spread):
    values = draw(dtype, spread, 5003)
    arrays = values, values[::-3], np.where(values > 0, np.zeros_like(values), values)

    def compute():
        ufuncs = np.add, np.multiply, np.maximum, np.minimum, np.fmax, np.logical_and, np.logical_or
        return [np.array(ufunc.reduce(a)) for ufunc in ufuncs for a in arrays]

    check(compute, fast="numpy.logical_or")


CALLS = {
    "numpy.sort": lambda: (
        np.sort(FLAT),
        np.sort(GAPS, 0),
        np.sort(KEYS, kind="stable"),
        *(
            np.sort(draw("f8", spread, (9, 90)), stable=True)
            for spread in ("many", "extreme", "zeros")
        ),
    ),
    "numpy.argsort": lambda: (
        np.argsort(KEYS, kind="stable"),
        np.argsort(GAPS, stable=True),
        np.argsort(FLAT[::-2]),
        np.argsort(MATRIX, None),
    ),
    "numpy.unique": lambda: [
        *(np.unique(KEYS), np.unique(GAPS, True, True, True), np.unique(pd.Series(FLAT))),
        *(np.unique_all(MATRIX), np.unique_counts(GAPS), np.unique_inverse(KEYS)),
        *(np.unique_values(each) for each in (KEYS, GAPS, draw("i8", "many", 5000))),
    ],
    "numpy.isin": lambda: (np.isin(KEYS, [1, 5]), np.isin(GAPS, pd.Index(FLAT), invert=True)),
    "numpy.histogram": lambda: (
        np.histogram(pd.Series(KEYS)),
        np.histogram(GAPS, [0, 1], None, True),
    ),
    "numpy.median": lambda: (np.median(KEYS), np.median(MATRIX, (0, 1), keepdims=True)),
    "numpy.quantile": lambda: (np.quantile(KEYS, 0.3), np.percentile(MATRIX, [5, 50], axis=0)),
    "numpy.nanmedian": lambda: np.nanmedian(GAPS),
    "numpy.sum": lambda: (np.sum(MATRIX, 0), np.sum(FLAT), np.sum(a=MATRIX.T, axis=-1)),
    "numpy.prod": lambda: np.prod(MATRIX, 1),
    "numpy.min": lambda: (np.min(MATRIX, 0), np.min(KEYS)),
    "numpy.max": lambda: np.max(MATRIX.T, 0),
    "numpy.amin": lambda: np.amin(MATRIX, (0, 1)),
    "numpy.amax": lambda: np.amax(GAPS, 1, keepdims=True),
    "numpy.any": lambda: np.any(MATRIX > 2, 0),
    "numpy.all": lambda: np.all(MATRIX < 2, axis=1),
    "ndarray.sum": lambda: (MATRIX.sum(1), MATRIX.T.mean(0), (FLAT > 0).sum(), KEYS.sum()),
    "ndarray.prod": lambda: MATRIX.prod(0),
    "ndarray.min": lambda: MATRIX.min(0),
    "ndarray.max": lambda: (KEYS.max(), GAPS.max(1)),
    "ndarray.any": lambda: (MATRIX > 2).any(0),
    "ndarray.all": lambda: (MATRIX < 2).all(1),
    "numpy.var": lambda: (np.var(FLAT), MATRIX.std(0, ddof=1), np.std(MATRIX, 1, keepdims=True)),
    "numpy.nansum": lambda: (np.nansum(GAPS), np.nansum(GAPS, 0, keepdims=True)),
    "numpy.nanmean": lambda: (np.nanmean(GAPS, 1), np.nanmean(pd.Series(GAPS.ravel()))),
    "numpy.nanvar": lambda: (np.nanvar(GAPS), np.nanstd(GAPS, 0, ddof=1)),
}
if not numpy_is_before("2.4.1"):
    CALLS["numpy.nanquantile"] = lambda: np.nanpercentile(GAPS.astype("f4"), 30, axis=1)


@pytest.mark.parametrize("step", CALLS)
def test_each_rule(step):
    check_only_fast(CALLS[step], fast=step)


def test_each_rule_passes_a_check():
    towpath.install(min_rows=0, check=True, strict=True)
    assert all(steps_of(call)[step] for step, call in CALLS.items())
    assert {rule.step for rule in hooks.placed_rules() if rule.is_for_numpy} == CALLS.keys()


@pytest.mark.skipif(not HAS_METHOD_HOOKS, reason="NumPy 2.5 does not ask a dtype's functions")
def test_the_methods_that_sort(monkeypatch):
    def compute():
        ordered, times, rows = GAPS.flatten(), draw("M8[s]", "nulls", 900), GAPS.copy()
        ordered.sort()
        times.sort(stable=True)
        rows.sort()
        return ordered, times, rows, KEYS.argsort(stable=True), np.lexsort([FLAT[:999], KEYS])

    check_only_fast(compute, fast={"ndarray.sort": 2, "ndarray.argsort": 3})
    check_declines(lambda: np.sort(list(draw("f8", "zeros", 500))), "-0.0")

    towpath.install(min_rows=0, check=True)
    compute()
    monkeypatch.setattr(numpy_sorting, "sort", lambda a, *_: a.copy())
    values = FLAT.copy()
    with pytest.raises(towpath.CheckError, match=r"ndarray\.sort"):
        values.sort()
    assert_same(values, FLAT)


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda: np.sort(FLAT, kind="heap"), "kind of sort"),
        (lambda: np.sort(FLAT, 3), "an axis"),
        (lambda: np.argsort(KEYS), "ties"),
        (lambda: np.argsort(np.append(FLAT, FLAT[20])), "ties"),
        (lambda: np.argsort(np.append(FLAT, [np.nan, np.nan])), "ties"),
        (lambda: np.argsort(np.append(FLAT, [0.0, -0.0])), "ties"),
        (lambda: np.unique(MATRIX.round(), axis=0), "the argument axis"),
        (lambda: np.unique(KEYS.astype(str)), "values of dtype"),
        (lambda: np.isin(KEYS, np.arange(99), assume_unique=True), "assume_unique"),
        (lambda: np.histogram(GAPS), "stock refuses"),
        (lambda: np.histogram(FLAT, weights=FLAT), "weights"),
        (lambda: np.median(GAPS), "NaN"),
        (lambda: np.median(FLAT.copy(), overwrite_input=True), "overwrite_input"),
        (lambda: np.quantile(FLAT, 0.5, method="weibull"), "a method other"),
        (lambda: np.var(FLAT, ddof=3000), "ddof"),
        (lambda: np.var(FLAT * 1e200), "not finite"),
        (lambda: np.nanmean(GAPS * np.nan, 0), "not finite"),
        (lambda: np.sum(MATRIX.astype("i4"), 0), "casts"),
    ],
)
def test_stock_does_the_rest_with_its_own_warnings(compute, reason):
    check_declines(compute, reason)


def test_an_override_is_still_asked():
    class Overriding(np.ndarray):
        def __array_function__(self, function, types, args, kwargs):
            return function

    towpath.install(min_rows=0)
    duck = FLAT.view(Overriding)
    for function in np.sort, np.histogram, np.nansum, np.nanmean, np.median, np.unique, np.max:
        assert function(duck) is function
    assert np.histogram(FLAT, duck) is np.histogram
    assert np.sum(FLAT, out=duck) is np.sum
    assert np.any(MATRIX > 0, 0, where=duck) is np.any
    assert np.nansum(FLAT, out=duck) is np.nansum


def test_only_stock_formats_an_unknown_keyword():
    def compute():
        formatted = []

        class Name(str):
            __slots__ = ()

            def __str__(self):
                formatted.append(1)
                return "odd"

        return result_or_error(np.sum, FLAT, **{Name("odd"): 1}), formatted

    check_declines(compute, "the argument odd")


def test_public_names_keep_their_identity():
    def describe():
        functions = np.sort, np.histogram, np.nanvar, np.add
        looks = [(repr(each), each.__doc__, pickle.dumps(each)) for each in functions]
        identities = [{name: id(x) for name, x in vars(each).items()} for each in (np, np.ndarray)]
        return identities, looks, inspect.signature(np.sort)

    expected = describe()
    towpath.install()
    assert describe() == expected


def large_calls():
    values = np.arange(1_000_000.0) % 1001
    return np.sin(values), np.percentile(values, 5), np.sort(values), values.mean()


@needs_whole_sums
def test_stats_name_the_public_calls():
    code = """
        import sys, towpath
        towpath.install()
        import numpy as np
        a = np.arange(1_000_000.0) % 1001
        np.sin(a), np.percentile(a, 5), np.sort(a), a.mean(), np.std(a), a.cumsum()
        print(*sorted(name for name, entry in towpath.stats().items() if entry.fast))
        print(towpath.stats()["numpy.add"].stock, "pandas" in sys.modules)
    """
    assert run_python(code).stdout.split() == [
        *("ndarray.mean", "numpy.percentile", "numpy.remainder", "numpy.sin", "numpy.sort"),
        *("numpy.std", "1", "False"),
    ]


def test_small_calls_and_a_raised_threshold_stay_in_stock(monkeypatch):
    monkeypatch.delenv("TOWPATH_MIN_ROWS", raising=False)
    towpath.install()
    assert not steps_of(lambda: [np.sin(FLAT), *(call() for call in CALLS.values())])
    assert steps_of(large_calls)
    towpath.install(min_rows=2_000_000)
    assert not steps_of(large_calls)


@needs_whole_sums
def test_what_would_gain_nothing_stays_in_stock(monkeypatch):
    monkeypatch.delenv("TOWPATH_MIN_ROWS", raising=False)
    values = draw("f8", "many", 1_000_000)

    def calls():
        return np.sort(values), values.sum(), np.isin(values, [1.5]), np.isin(values, range(9))

    for threads, shared_out in (1, 0), (2, 1):
        towpath.install(threads=threads)
        steps = steps_of(calls)
        assert steps["numpy.sort"] == steps["ndarray.sum"] == shared_out
        assert steps["numpy.isin"] == 1


def test_uninstall_leaves_stock():
    towpath.install(min_rows=0)
    towpath.uninstall()
    assert not steps_of(large_calls)


def test_an_unknown_numpy_is_not_hooked():
    code = """
        import numpy as np, towpath
        np.__version__ = "2.7.0"
        towpath.install(min_rows=0)
        np.sort(np.sin(np.arange(1000.0))).sum()
        towpath.uninstall()
        assert not towpath.stats()
    """
    assert "newer than the fast paths" in run_python(code).stderr


def test_disabled_covers_its_own_thread_and_the_tasks_that_it_starts():
    async def later():
        await asyncio.sleep(0)
        return steps_of(large_calls)

    async def start_disabled():
        with towpath.disabled():
            task = asyncio.create_task(later())
        return await task

    towpath.install()
    found = []
    other = threading.Thread(target=lambda: found.append(steps_of(large_calls)))
    with towpath.disabled():
        assert not steps_of(large_calls)
        other.start()
        other.join()
    assert found[0]["numpy.sin"] == 1
    assert not asyncio.run(start_disabled())


def test_numpys_steps_beneath_pandas_are_not_counted_or_refused():
    towpath.install(min_rows=0, strict=True)
    series = pd.Series(KEYS.astype("i2"))
    assert not steps_of(lambda: series.argsort(kind="stable"))["numpy.argsort"]


def test_threads_and_forks():
    code = """
        import multiprocessing, numpy as np, towpath
        from concurrent.futures import ThreadPoolExecutor
        a = np.arange(200_000.0) * 7919 % 10_007
        def work(_):
            return np.sin(a).sum(), np.sort(a)[::999].tolist()
        expected = work(0)
        towpath.install(threads=3)
        with ThreadPoolExecutor(3) as threads:
            assert list(threads.map(work, range(12))) == [expected] * 12
        with multiprocessing.get_context("fork").Pool(2) as children:
            assert children.map(work, range(2)) == [expected] * 2
        assert towpath.stats()["numpy.sin"].fast == 12
    """
    run_python(code)


@pytest.mark.parametrize("first", ["towpath.xp", "towpath.rules.numpy_fast"])
def test_our_own_modules_may_be_the_first_to_import_numpy(first):
    code = f"""
        import towpath
        towpath.install(min_rows=0)
        import {first}, numpy
        numpy.sort(numpy.arange(9))
        assert towpath.stats()["numpy.sort"].fast
    """
    assert not run_python(code).stderr
