"""`resample`, grouped or not."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from comparison import check, check_declines, result_or_error
from samples import fewer_examples, samplers

PLAIN = "Resampler._get_binner"
REDUCTIONS = ["sum", "mean", "min", "max", "first", "last", "median", "std", "var", "count", "ohlc"]
RULES = st.sampled_from(["1min", "90s", "2h", "D"])
FEW_GROUPS = samplers(min_rows=2, distinct=3, layout="plain")


def timed(sampler, zone=None, unit="s"):
    frame = sampler.frame(key="int8", a="float64", b="int64", c="float64")
    seconds = (sampler.rng.geometric(0.05, sampler.rows) - 1).cumsum() - 4000
    times = pd.DatetimeIndex(seconds.astype("M8[s]"), name="time").as_unit(unit)
    return frame.set_axis(times.tz_localize(zone))


@pytest.mark.parametrize("how", [*REDUCTIONS, "size", "nunique", "quantile"])
@fewer_examples(12)
@given(
    sampler=FEW_GROUPS,
    rule=RULES | st.sampled_from(["W", "ME"]),
    closed=st.sampled_from(["left", "right"]),
)
def test_resample(how, sampler, rule, closed):
    frame = timed(sampler, "UTC").tz_convert("Asia/Kolkata")

    def compute():
        each = frame, frame["a"], frame["b"][::-1]
        return [getattr(one.resample(rule, closed=closed), how)() for one in each]

    check(compute, fast={PLAIN: 3})


@pytest.mark.parametrize("how", REDUCTIONS)
@fewer_examples(8)
@given(
    sampler=FEW_GROUPS,
    rule=RULES,
    zone=st.sampled_from([None, "UTC"]),
    unit=st.sampled_from(["s", "ns"]),
    on=st.booleans(),
)
def test_grouped_resample(how, sampler, rule, zone, unit, on):
    frame = timed(sampler, zone, unit)
    options = {"on": "time"} if on else {}
    if on:
        frame = frame.reset_index().sort_values("key", kind="stable", ignore_index=True)

    def compute():
        bins = frame.groupby("key").resample(rule, **options)
        return [result_or_error(getattr(one, how)) for one in (bins["a"], bins["b"], bins)]

    is_plain = not sampler.extremes and sampler.rows > 9
    check(compute, fast=f"Resampler.{how}" if is_plain else ())


@fewer_examples(8)
@given(sampler=FEW_GROUPS, rule=RULES, key=st.sampled_from([None, "time"]))
def test_bins_as_the_key_of_a_group_by(sampler, rule, key):
    frame = timed(sampler).sample(frac=1, random_state=0)
    frame = frame.reset_index() if key else frame

    def compute():
        groups = frame.groupby(pd.Grouper(key=key, freq=rule))["a"]
        names = "sum", "count", "cumsum", "cumcount", "shift", "ffill", "rank", "head", "nunique"
        return [result_or_error(getattr(groups, name)) for name in names], groups.transform("max")

    check(compute, fast=PLAIN)


@fewer_examples(6)
@given(
    sampler=samplers(min_rows=9, distinct=3, extremes=False),
    rule=st.sampled_from(["W", "ME", "MS", "QE", "YS", "W-WED", "D"]),
    how=st.sampled_from(["sum", "mean", "max", "first"]),
    zone=st.sampled_from([None, "UTC"]),
    on=st.sampled_from([None, "time"]),
)
def test_grouped_resample_of_unsorted_times(sampler, rule, how, zone, on):
    frame = sampler.frame(key="int8", a="float64", c="float64")
    frame.loc[frame["key"] == frame["key"].min(), ["a", "c"]] = 1 / 3
    hours = 12 * sampler.rng.integers(0, 900, sampler.rows)
    frame.index = pd.DatetimeIndex(hours.astype("M8[h]"), name="time").tz_localize(zone)
    frame = frame.reset_index() if on else frame

    def compute():
        bins = frame.groupby("key").resample(rule, on=on)
        return getattr(bins, how)(), getattr(bins["a"], how)()

    check(compute, fast={f"Resampler.{how}": 2, "TimeGrouper._get_resampler": 1})


@fewer_examples(8)
@given(sampler=FEW_GROUPS, rule=RULES, key=st.sampled_from([None, "time"]))
def test_bins_among_other_keys(sampler, rule, key):
    frame = timed(sampler, "UTC").sample(frac=1, random_state=0)
    frame = frame.reset_index() if key else frame

    def compute():
        bins = pd.Grouper(key=key, freq=rule)
        first, again = frame.groupby(["key", bins]), frame.groupby([bins, "key"], as_index=False)
        return (
            first.sum(),
            first["b"].cumsum(),
            again["b"].value_counts(),
            frame.groupby(bins).max(),
        )

    is_sorted = pd.Index(frame[key] if key else frame.index).is_monotonic_increasing
    check(compute, fast=() if is_sorted or sampler.rows < 65 else "BinGrouper.codes_info")


@fewer_examples(5)
@given(
    spans=st.lists(
        st.tuples(st.integers(0, 2), st.integers(0, 2), st.booleans()), min_size=1, max_size=4
    ),
    rule=st.sampled_from(["D", "W"]),
    how=st.sampled_from(["sum", "count"]),
    keys=st.sampled_from(["key", ["word", "key"]]),
    sort=st.booleans(),
)
@example([(0, 1, False), (2, 1, True)], "D", "sum", "key", False)
@example([(1, 1, False), (1, 1, False)], "W", "sum", "key", True)
def test_groups_are_joined_as_stock_joins_them(spans, rule, how, keys, sort):
    """Each group has a first bin, a number of further ones, and perhaps a NaN."""
    rows = [
        (-key, f"w{key % 2}", (7 if rule == "W" else 1) * day, np.nan if has_nan else 0.1, 0.2)
        for key, (first, more, has_nan) in enumerate(spans)
        for day in (first, first + more)
    ]
    frame = pd.DataFrame(rows, columns=["key", "word", "day", "a", "b"])
    frame.index = pd.to_datetime(frame["day"], unit="D").rename("time")

    def compute():
        groups = frame.groupby(keys, sort=sort or keys != "key")
        chosen = groups["a"], groups[["a", "b"]], groups[["a", "day", "b"]]
        return [getattr(each.resample(rule), how)() for each in chosen]

    check(compute, fast={f"Resampler.{how}": 3})


@fewer_examples(8)
@given(
    sampler=samplers(min_rows=300, distinct=3),
    rule=st.sampled_from(["50min", "2h", "D"]),
    closed=st.sampled_from(["left", "right"]),
    label=st.sampled_from(["left", "right"]),
    zone=st.sampled_from([None, "America/St_Johns"]),
)
def test_long_bins_of_a_column(sampler, rule, closed, label, zone):
    frame = sampler.frame(a="float64")
    minutes = np.sort(sampler.rng.integers(0, 300, len(frame)))
    start = pd.Timestamp("2024-11-02 23:00", tz=zone)
    frame["time"] = start + pd.to_timedelta(minutes, unit="min")
    check(
        lambda: frame.resample(rule, on="time", closed=closed, label=label).agg(["sum", "count"]),
        fast=["Grouper._set_grouper", PLAIN],
    )


@pytest.mark.parametrize("dtype", ["datetime64[us]", "timestamp[us][pyarrow]"])
def test_a_function_of_long_bins(dtype):
    times = pd.date_range("2024", periods=200, freq="15min").astype(dtype)
    frame = pd.DataFrame({"time": times, "a": np.arange(200.0)})

    def compute():
        by_day = frame.groupby(pd.Grouper(key="time", freq="D"))["a"]
        resampled = frame.resample("D", on="time")["a"]
        return by_day.agg(list), by_day.sum(), resampled.agg(lambda values: values.iloc[0])

    check(compute, fast=PLAIN)


def test_each_group_is_summed_as_stock_sums_it():
    values = np.random.default_rng(0).normal(size=900) * 10.0 ** (np.arange(900) % 7)
    values[3] = np.nan
    series = pd.Series(values, pd.date_range("2020-01-01", periods=900, freq="s"))

    def compute():
        bins = series.groupby(np.arange(900) % 3).resample("5min")
        return bins.sum(), bins.mean()

    check(compute, fast=["Resampler.sum", "Resampler.mean"])


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda groups: groups.resample("7min").sum(), "divide a day"),
        (lambda groups: groups.resample("h", closed="right").sum(), "closed"),
        (lambda groups: groups.resample("2MS").sum(), "several weeks or months"),
        (lambda groups: groups.resample("B").sum(), "varying"),
        (lambda groups: groups.resample("h").sum(min_count=1.0), "another type"),
    ],
)
def test_declines(call, reason):
    series = pd.Series([1.0, 2.0, 3.0], pd.date_range("2020-01-01", periods=3, freq="h"))
    check_declines(lambda: call(series.groupby([0, 1, 0])), reason)
