"""Functions of elements and rows: the edges of a plan, and what happens where there is none."""

import builtins
import math
import operator
import re
import sys
import traceback
import warnings

import numpy as np
import pandas as pd
import pytest

import towpath
from comparison import check, check_declines, check_only_fast, result_or_error, totals
from towpath.rules.callbacks import row_unicode

ELEMENTS, ROWS = "IndexOpsMixin._map_values", "FrameApply.apply_standard"
GENERATOR = "FrameColumnApply.series_generator"

NUMBERS = pd.Series([1.5, -0.0, 0.0, np.nan, 7.0, 1.5] * 3, name="number")
TIMES = pd.Series(pd.to_datetime(["2024-02-29 23:59:01.5", None, "1969-12-31 00:00:00.0"] * 6))
FRAME = pd.DataFrame(
    {
        "a": NUMBERS,
        "b": np.arange(18) % 3,
        "size": np.arange(18),
        "key": ["x-1", "é-2", None] * 6,
        "kind": pd.Categorical([3, 1, 2] * 6),
        "time": TIMES,
    }
).set_axis(np.arange(18)[::-1] * 10)


pytestmark = pytest.mark.usefixtures("two_configurations")


def check_plan(compute, step=ELEMENTS):
    check_only_fast(compute, fast=step)


def check_without_plan(compute, reason, step=ELEMENTS):
    assert any(reason in each for each in check(compute, fast=step))


def test_rounding_and_powers_are_exact():
    rng = np.random.default_rng(0)
    halves = (rng.integers(-(10**6), 10**6, 3000) + 0.5) / 10.0 ** rng.integers(0, 4, 3000)
    series = pd.Series([*halves, *rng.normal(size=3000) * 10.0 ** rng.integers(-9, 18, 3000)])
    functions = [lambda x: round(x, 2), lambda x: round(x, 3), lambda x: x**2]
    functions += [lambda x: abs(x) ** 0.5, lambda x: x // 0.1, lambda x: x % -0.7]
    check_plan(lambda: [series.apply(function) for function in functions])
    frame = pd.DataFrame({"a": [*series[::12], np.nan, -np.nan, -0.0], "b": 3})
    for function in functions:
        check_plan(lambda f=function: frame.apply(lambda r: f(r.a), axis=1), ROWS)


@pytest.mark.parametrize("name", [*row_unicode.CASES, *row_unicode.CLASSES, "strip"])
def test_methods_agree_on_every_character_that_a_plan_knows(name):
    def keeps_size(text):
        changes = (str.lower, str.upper, str.title, str.casefold)
        return all(len(change(text).encode()) == len(text.encode()) for change in changes)

    letters = [each for each in map(chr, range(1, 0x2100)) if keeps_size(each) and each != "Σ"]
    series = pd.Series([*letters, *(f"{each}x{each}Y{each}" for each in letters[:1400])])
    check_plan(lambda: repr(series.map(getattr(str, name)).tolist()))


@pytest.mark.parametrize(
    "function",
    [len, str.title, float, "<{}>".format, {"1.5": 2}.get, lambda x: int(x.split(".")[0])],
    ids=operator.attrgetter("__name__"),
)
def test_callables_that_are_not_python_functions(function):
    check_plan(lambda: pd.Series(["1.5", " -0.0", "12."]).map(function))


@pytest.mark.parametrize("ufunc", [np.log, np.exp, np.log1p, np.sin, np.tanh, np.log10])
def test_numpy_functions_run_numpys_loops(ufunc):
    series = pd.Series([*np.random.default_rng(0).uniform(0.1, 30, 700), np.nan])
    check_plan(lambda: series.apply(lambda x: ufunc(x) if x < 20 else 0))
    check(lambda: (-series).apply(lambda x: ufunc(x * 100)), fast=())


def test_extra_arguments():
    def scale(x, factor, shift=0):
        return x * factor + shift

    check_plan(lambda: (NUMBERS.apply(scale, args=(2,), shift=1), NUMBERS.map(scale, factor=3)))
    check_plan(lambda: FRAME.apply(lambda r, n, m: r.b * n + m, axis=1, args=(2,), m=0.5), ROWS)


def test_the_untaken_side_does_not_raise():
    check_plan(lambda: NUMBERS.apply(lambda x: 1 / x if x else print("never") if x else None))


@pytest.mark.parametrize(
    "function",
    [lambda x: x * 2**62, lambda x: x**40, lambda x: x + 2**53 > 2.0**53, lambda x: x**-x],
)
def test_integers_are_unbounded(function):
    check_without_plan(lambda: pd.Series([1, 2, 3, 3]).apply(function), "overflow")


@pytest.mark.parametrize("function", [lambda r: r.a / r.b, lambda r: r.b // 0, lambda r: r.a**999])
@pytest.mark.parametrize("columns", [["a", "b"], ["a", "b", "key"]])
def test_errors_and_warnings_are_stocks(function, columns):
    check_declines(lambda: FRAME[columns].apply(function, axis=1), "an error, a warning")


@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
@pytest.mark.parametrize("unit", ["s", "ms", "ns"])
def test_times(zone, unit):
    times, day = TIMES.dt.as_unit(unit).dt.tz_localize(zone), pd.Timestamp("2020-01-01", tz=zone)
    frame = pd.DataFrame({"start": times, "end": times.array[::-1].as_unit("us"), "n": 1})
    functions = [lambda t: t.year * 100 + t.month, lambda t: t.weekday() >= 3 or t.is_leap_year]
    functions += [lambda t: (t - day).days, lambda t: "old" if t < day else t.hour]
    check_plan(lambda: [times.apply(function) for function in functions])
    check_plan(lambda: frame.apply(lambda r: (r.end - r.start).seconds, axis=1), ROWS)
    check(lambda: (times - day).apply(lambda span: span.total_seconds()), fast=ELEMENTS)


def test_attributes_of_a_series_are_not_columns():
    check_plan(lambda: FRAME.apply(lambda r: r["size"] + r.kind + r.loc["a"], axis=1), ROWS)
    for function in [lambda r: r.size, lambda r: r.name, lambda r: r.sum()]:
        check_declines(lambda f=function: FRAME[["a", "size"]].apply(f, axis=1), "more with a row")


def test_a_patched_builtin_is_called(monkeypatch):
    calls = []
    monkeypatch.setattr(math, "erf", lambda x: calls.append(x) or 1)
    monkeypatch.setattr(builtins, "hex", math.cos)
    check(lambda: (calls.clear(), NUMBERS.apply(lambda x: math.erf(x)), len(calls)), fast=())
    check_plan(lambda: NUMBERS.apply(lambda x: hex(x)))


def test_numpy_may_be_told_to_report_underflow():
    with np.errstate(under="warn"):
        check_declines(lambda: FRAME[["a"]].apply(lambda r: r.a * 1e-320, axis=1), "NumPy")


@pytest.mark.parametrize(
    "values",
    [
        NUMBERS,
        NUMBERS.astype("Float64"),
        TIMES,
        FRAME["key"],
        FRAME["key"].astype("string"),
        pd.Series([1, None, 1, 5], dtype="Int8"),
        pd.Series([1, 1.0, True, 0.0, -0.0, "1", None, np.nan, (1,), (1.0,)] * 2),
    ],
    ids=lambda values: str(values.dtype),
)
def test_once_for_each_distinct_value(values):
    assert check(lambda: values.map(lambda x: re.sub("1", "", repr(x))), fast=ELEMENTS)
    assert check(lambda: values.map(lambda x: (x, 1)), fast=ELEMENTS)
    check(lambda: pd.Index(values).map(lambda x: (repr(x), 1), na_action="ignore"), fast=ELEMENTS)


def test_look_ups_in_the_programs_own_tables():
    counts, pairs = FRAME["b"].value_counts(), {n: (n, -n) for n in range(40)}
    assert check(lambda: FRAME["b"].map(lambda x: counts[x] / counts.sum()), fast=ELEMENTS)
    assert check(lambda: FRAME.apply(lambda r: counts.get(r.b), axis=1), fast=ROWS)
    check_without_plan(lambda: FRAME["b"].map(lambda x: pairs[x][1]), "other things than numbers")
    pairs |= {n: (n, -n) for n in range(5000)}
    check_declines(lambda: FRAME["b"].map(lambda x: pairs[x][1]), "a large collection")


def test_long_doubles_run_in_stock():
    check(lambda: NUMBERS.astype(np.longdouble).map(repr), fast=())


def test_one_nan_is_not_another():
    values = pd.Series(["a", np.nan, float("nan")] * 2, dtype=object)
    check(lambda: values.map(lambda x: x is np.nan), fast=ELEMENTS)


def test_mutable_results_are_not_shared():
    def count_objects():
        by_value = FRAME["key"].map(lambda x: x.split("-"), na_action="ignore")
        by_row = FRAME.apply(lambda r: [r.b], axis=1)
        return by_value, by_row, len({*map(id, by_value.dropna()), *map(id, by_row)})

    assert "results that rows must not share" in check(count_objects, fast=ROWS)


@pytest.mark.parametrize("result_type", [None, "reduce", "expand"])
@pytest.mark.parametrize(
    ("columns", "function"),
    [
        (FRAME.columns, lambda r: repr((r.a, r["key"]))),
        (FRAME.columns, lambda r: repr((r.key, r.get("a"), r.get("missing", 1)))),
        (FRAME.columns, lambda r: (r.kind, r["size"])),
        (FRAME.columns, lambda r: {"day": str(r["time"])[::-1]}),
        (FRAME.columns, lambda r: r["time"] if r.b else pd.NaT),
        (["a", "b", "kind"], lambda r: repr([r[name] for name in ("b", "kind")])),
        (["key"], lambda r: repr(r["key"])),
        (["time"], lambda r: repr(r["time"])),
    ],
)
def test_stand_ins_for_rows(columns, function, result_type):
    frame = FRAME[columns]
    assert check(lambda: frame.apply(function, axis=1, result_type=result_type), fast=ROWS)


def test_a_rare_path_reads_another_column():
    frame = pd.DataFrame({"a": np.arange(900) % 500 == 1, "b": np.arange(900), "c": "c"})
    check(lambda: frame.apply(lambda r: repr(r.b) if r.a else "", axis=1), fast=ROWS)


def measure(row):
    try:
        return len(row)
    except Exception:
        return -1


@pytest.mark.parametrize("function", [measure, repr, lambda r: r, lambda r: [1, (r,)]])
def test_a_stand_in_is_never_seen(function):
    check(lambda: repr(FRAME.apply(function, axis=1)), fast=GENERATOR)


@pytest.mark.parametrize("columns", [["a"], ["a", "b"], ["time"], FRAME.columns])
def test_impure_functions_run_as_in_stock(columns):
    def compute():
        frame, log = FRAME[columns].copy(), []

        def spoil(row):
            log.append(
                (type(row), row.name, row.copy(), len({id(row), id(log and log[0][-1])}), row)
            )
            if row.name % 40 == 0:
                row.iloc[0] = None
            if row.name == 50:
                row["new"], row.name = 1, "renamed"
            warnings.warn("from the function", stacklevel=2)
            return row

        result = frame.apply(spoil, axis=1)
        frame.iloc[:, 0].apply(lambda x: log.append((x, 0)))
        return result, frame, [entry[:-1] for entry in log]

    check(compute, fast=GENERATOR)


def test_tracebacks_are_stocks():
    def compute():
        calls = [lambda: FRAME.apply(lambda r: r.key.upper(), axis=1)]
        calls += [lambda: FRAME["key"].apply(lambda x: x.upper())]
        errors = map(result_or_error, calls)
        return [traceback.format_exception(error) for error in errors]

    check(compute, fast=GENERATOR)


def test_a_tracer_sees_every_call():
    def function(x):
        return x + 1

    calls = []
    towpath.install(min_rows=0)
    previous, before = sys.gettrace(), totals()[0][ELEMENTS]
    sys.settrace(lambda frame, *_: calls.append(frame.f_code))
    try:
        NUMBERS.apply(function)
    finally:
        sys.settrace(previous)
    assert calls.count(function.__code__) == len(NUMBERS)
    assert totals()[0][ELEMENTS] == before
