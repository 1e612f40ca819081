"""`rolling`, `expanding` and `ewm`, grouped or not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from comparison import assert_identical, check, check_declines, result_or_error, totals
from samples import fewer_examples, group_options, samplers
from towpath.compat import windows
from towpath.rules import window_engine

PLAIN = "BaseWindow._apply"
GROUPED = f"{windows.GROUPED_WINDOW.partition(':')[2]}._apply"
ALWAYS_FAST = ["sum", "mean", "var", "std", "min", "max", "count"]
KINDS = st.sampled_from(["float64", "float64", "float64", "float32", "int64", "bool", "Int32"])
SHAPES = {
    "center": st.booleans(),
    "closed": st.sampled_from([None, "left", "both", "neither"]),
    "min_periods": st.sampled_from([None, 0, 1]),
}
BY_ROWS = st.fixed_dictionaries(SHAPES | {"window": st.sampled_from([3, 1, 2, 10, 200, 10**9])})
BY_TIME = st.fixed_dictionaries(SHAPES | {"window": st.sampled_from(["5s", "1s", "2s", "1h"])})


def statistics(window):
    ways = "linear", "lower", "higher", "nearest", "midpoint"
    results = {name: getattr(window, name)() for name in [*ALWAYS_FAST, "median"]}
    return results | {way: window.quantile(0.25, way) for way in ways}


def rising_times(sampler):
    steps = sampler.rng.geometric(0.5, sampler.rows) - 1
    return pd.DatetimeIndex(steps.cumsum().astype("M8[s]"), name="time")


@pytest.mark.parametrize("kind", window_engine.Measure)
def test_this_pandas_rounds_as_the_engine_does(kind):
    assert window_engine.rounds_as_stock(kind)


@fewer_examples(2)
@given(sampler=samplers(min_rows=1), kind=KINDS, shape=BY_ROWS | BY_TIME)
def test_rolling(sampler, kind, shape):
    series = sampler.series(kind, name="a").set_axis(rising_times(sampler))
    fast = len(ALWAYS_FAST) if sampler.extremes else 13
    check(lambda: statistics(series.rolling(**shape)), fast={PLAIN: fast})


@fewer_examples(4)
@given(sampler=samplers(min_rows=1), kind=KINDS, shape=BY_ROWS | BY_TIME, options=group_options())
def test_grouped_rolling(sampler, kind, shape, options):
    frame = sampler.frame(key="int8", a=kind).set_axis(rising_times(sampler))

    def compute():
        window = frame.groupby("key", **options)["a"].rolling(**shape)
        return statistics(window), window.skew(), window.rank(), window.first()

    check(compute, fast={GROUPED: 16})


@fewer_examples(4)
@given(sampler=samplers(min_rows=1), min_periods=st.sampled_from([1, 0, 5]))
def test_expanding(sampler, min_periods):
    frame = sampler.frame(key="int8", a="float64", b="int32")

    def compute():
        grouped = frame.groupby("key").expanding(min_periods)
        return statistics(frame.expanding(min_periods)), grouped.var(ddof=2), grouped.median()

    check(compute, fast={PLAIN: len(ALWAYS_FAST), GROUPED: 2})


@fewer_examples(2)
@given(
    sampler=samplers(min_rows=1),
    decay=st.sampled_from([{"span": 12}, {"alpha": 1 / 14}, {"com": 1}, {"alpha": 1}]),
    options=st.fixed_dictionaries({"adjust": st.booleans(), "ignore_na": st.booleans()}),
    min_periods=st.sampled_from([0, 3]),
)
def test_ewm(sampler, decay, options, min_periods):
    frame = sampler.frame(key="int8", a="float64", b="float32")

    def compute():
        each = frame["a"], frame, frame.groupby("key")
        plain = [one.ewm(**decay, **options, min_periods=min_periods) for one in each]
        return [one.mean() for one in plain], plain[-1].std(), plain[-1].var(bias=True)

    check(compute, fast={GROUPED: 3, PLAIN: 0 if "com" in decay else 2})


def test_a_variance_restarts_after_a_spike():
    series = pd.Series(np.tile([1.0, 1.5, 1e13, 1.25, 2.0, 2.0, 2.0, 2.0, np.nan, 3.0], 20))
    check(lambda: [series.rolling(n, 1).std() for n in (2, 3, 4)], fast={PLAIN: 3})


INDEXES = {
    "range": pd.RangeIndex,
    "stepped": lambda rows: pd.RangeIndex(5, 5 + 3 * rows, 3, name="step"),
    "falling": lambda rows: pd.RangeIndex(rows, 0, -1),
    "repeats": lambda rows: pd.Index(np.arange(rows, dtype=np.int32) * 7 % 10),
    "days": lambda rows: pd.date_range("2020-01-01", periods=rows, tz="Europe/Paris"),
    "gaps": lambda rows: pd.to_datetime([None if i % 5 else i for i in range(rows)]),
    "text": lambda rows: pd.Index([f"r{i % 40}" for i in range(rows)]),
    "pairs": lambda rows: pd.MultiIndex.from_arrays([np.arange(rows) % 3, np.arange(rows)]),
}


@pytest.mark.parametrize("index", INDEXES)
@fewer_examples(6)
@given(
    sampler=samplers(min_rows=2),
    key=st.sampled_from(["int8", "float64", "str", "object", "category"]),
    by=st.sampled_from(["key", ["key", "other"]]),
    options=group_options(),
)
def test_the_index_of_a_grouped_result(index, sampler, key, by, options):
    frame = sampler.frame(key=key, other="bool", a="float64")
    frame = frame.set_axis(INDEXES[index](sampler.rows))

    def compute():
        groups = frame.groupby(by, **options)
        return [result_or_error(one.rolling(2).sum) for one in (groups, groups["a"])]

    check(compute, fast=GROUPED if key == "int8" and options["sort"] else ())


@fewer_examples(6)
@given(sampler=samplers(min_rows=2), options=group_options())
def test_times_in_a_column_and_keys_in_the_index(sampler, options):
    frame = sampler.frame(key="int8", a="float64", text="str").assign(time=rising_times(sampler))
    by_key = frame.sort_values("key", kind="stable")

    def compute():
        window = by_key.groupby("key", **options).rolling("3s", on="time")
        by_level = frame.set_index("key").groupby(level="key", **options)["a"]
        plain = frame.rolling("3s", on="time").count
        means = window["a"].mean(), window.mean(numeric_only=True), by_level.rolling(3).mean()
        return means, plain(numeric_only=True), plain()

    check(compute, fast={GROUPED: 3, PLAIN: 1})


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda series: series.rolling(2, step=2).sum(), "step"),
        (lambda series: series.rolling(0).sum(), "no length"),
        (lambda series: series.rolling(2).skew(), "no fast path"),
        (lambda series: series.rolling(2).median(), "-0.0"),
        (lambda series: series.rolling(2).quantile(1.5), "from 0 to 1"),
        (lambda series: series.rolling(2).apply(lambda w: w.skew()), "function"),
        (lambda series: series[::-1].rolling("2D").sum(), "times that fall"),
        (lambda series: series.astype(str).rolling(2).sum(), "dtype"),
        (lambda series: series.iloc[[1, 0, 2]].groupby([0] * 3).rolling("2D"), "times that fall"),
    ],
)
def test_declines(call, reason):
    series = pd.Series([0.0, -0.0, np.nan, 1.0], pd.date_range("2020-01-01", periods=4))
    check_declines(lambda: call(series), reason)


def test_the_threshold_counts_every_column():
    rolling = pd.DataFrame(np.random.default_rng(0).random((1000, 50))).rolling(7)
    expected = rolling.max()
    towpath.install()
    before = totals()[0]
    actual, _ = rolling.max(), rolling[[0, 1]].max()
    assert (totals()[0] - before)[PLAIN] == 1
    towpath.uninstall()
    assert_identical(actual, expected)
