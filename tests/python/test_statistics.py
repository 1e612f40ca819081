"""Statistics of a Series or a frame, without groups."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines, result_or_error
from samples import fewer_examples, samplers
from towpath.compat import frames
from towpath.rules import summaries

REDUCTIONS = ["sum", "mean", "var", "std", "min", "max", "median"]
INTERPOLATIONS = ["linear", "lower", "higher", "nearest", "midpoint"]
KINDS = ["float64", "float32", "int64", "uint8", "bool", "Int32", "Float64", "datetime64[s]"]


def block(rows, columns, order, dtype="float64", null_share=0.1):
    """One block, whose columns lie side by side in the order "C", and its rows in "F"."""
    rng = np.random.default_rng(rows)
    values = (rng.normal(size=(columns, rows)) * 100).astype(dtype)
    if values.dtype.kind == "f":
        values[rng.random(values.shape) < null_share] = np.nan
    return pd.DataFrame(np.asarray(values, order=order).T, copy=False)


def each(data, names, **options):
    return [result_or_error(getattr(data, name), **options) for name in names]


@pytest.mark.parametrize("kind", KINDS)
@fewer_examples(8)
@given(sampler=samplers(), interpolation=st.sampled_from(INTERPOLATIONS))
def test_any_series(kind, sampler, interpolation):
    series, shares = sampler.series(kind), [0.5, 0, 1, 0.33, 0.5, 0.999]
    check(
        lambda: [
            *each(series, REDUCTIONS),
            result_or_error(series.sum, min_count=60),
            *each(series, ["describe"]),
            result_or_error(series.quantile, shares, interpolation),
        ],
        fast=(),
    )


@pytest.mark.parametrize("dtype", ["float64", "float32", "int32"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("rows", "columns"), [(1100, 9), (20, 530), (300, 1)])
def test_blocks_along_either_axis(rows, columns, order, dtype):
    both = [block(rows, columns, order, dtype, share) for share in (0, 0.4)]
    both[1] = both[1].iloc[::2]
    fast = {"f8": REDUCTIONS, "f4": ["mean", "min", "max"], "i4": ["var", "std", "median"]}
    check(
        lambda: [
            [*each(frame, REDUCTIONS, axis=axis), frame.quantile([0.9, 0.25], axis=axis)]
            for frame in both
            for axis in (0, 1)
        ],
        fast={f"nan{name}": 4 for name in fast[np.dtype(dtype).str[1:]]} | {"_nanquantile": 4},
    )


def test_a_late_nan_changes_the_order_of_a_sum():
    frame = block(3000, 3, "F", null_share=0)
    frame.iloc[-1, 1] = np.nan
    check(frame.sum, fast="nansum")


def test_counts():
    frame = block(2500, 3, "C")
    check(lambda: (frame.count(), frame[0].isna().sum()), fast={"nansum": 2})


@pytest.mark.parametrize("dtype", ["float64", "int64", "int16", "uint32"])
@pytest.mark.parametrize("order", "CF")
def test_describe(dtype, order):
    frame = block(2500, 3, order).abs().fillna(np.nan if "f" in dtype else 0).astype(dtype)
    flags = frame[0] // 250
    check(
        lambda: [frame.describe(), frame[1][::-3].describe([1, 0.001, 0.0]), flags.describe()],
        fast={"describe_numeric_1d": 5},
    )


@pytest.mark.parametrize(
    ("values", "dtype", "reason"),
    [
        ([1, np.inf], "f8", "not finite"),
        ([np.nan] * 3, "f8", "too few"),
        ([np.nan, 1], "f8", "too few"),
        ([0.0, -0.0, 1], "f8", "either 0.0 or -0.0"),
        ([2**53, 1, 1], "i8", "may round"),
        ([-100, 100], "i1", "range overflows"),
        ([1, -0.0, *range(2, 200)], "f8", "either 0.0 or -0.0"),
        ([1, 2**63, *range(200)], "u8", "may round"),
        ([7] * 50_000, "i8", "mostly one value"),
    ],
)
def test_what_stock_must_describe(values, dtype, reason):
    check_declines(pd.Series(values, dtype=dtype).describe, reason)


@pytest.mark.parametrize(
    ("values", "name", "reason"),
    [
        ([np.inf, -np.inf], "sum", "not finite"),
        ([1e308, -1e308], "var", "not finite"),
        ([np.nan], "mean", "too few"),
        ([0.0, -0.0], "min", "either 0.0 or -0.0"),
        ([0.0, -0.0], "quantile", "either 0.0 or -0.0"),
        ([2**60 + 1], "quantile", "too large"),
    ],
)
def test_what_stock_must_decide(values, name, reason):
    check_declines(getattr(pd.Series(values), name), reason)


def test_a_numpy_that_sums_a_buffer_at_a_time(monkeypatch):
    monkeypatch.setattr(summaries, "_SUMS_BY_BUFFER", True)
    series = block(np.getbufsize() + 1, 1, "C")[0]
    for name in ("sum", "mean", "std"):
        check_declines(getattr(series, name), "a buffer at a time")
    grouped = series.groupby(np.zeros(len(series)))
    check_declines(lambda: grouped.describe(), "a buffer at a time")
    check_declines(lambda: grouped.agg(lambda x: x.sum() / x.size), "a buffer at a time")
    check(lambda: (series[1:].sum(), series.max()), fast=["nansum", "nanmax"])


def test_what_is_quicker_in_stock():
    check_declines(lambda: block(50, 2, "C", null_share=0).corr(), "too few columns")
    check_declines(lambda: block(50, 4, "C").corr(), "too few columns")
    check_declines(lambda: block(50, 4, "C").cov(), "too few columns")
    check_declines(lambda: block(50, 4, "C", null_share=0).sum(axis=1), "a few columns")
    check_declines(block(50, 1, "C", "float32", 0).sum, "float32")
    check_declines(pd.Series(np.ones(50_000)).median, "mostly one value")


def test_bottleneck(monkeypatch):
    monkeypatch.setattr(pd.core.nanops, "_USE_BOTTLENECK", True)
    monkeypatch.setattr(pd.core.nanops, "_bn_ok_dtype", lambda *_: False)
    check_declines(pd.Series([1.0, 2.0]).std, "bottleneck")


@fewer_examples(8)
@given(sampler=samplers(min_rows=1), min_periods=st.sampled_from([1, 50]))
def test_corr_and_cov(sampler, min_periods):
    frame = sampler.frame(a="float64", b="int8", c="Int64", d="bool", e="float32", f="str")
    frame["g"] = np.nan
    check(
        lambda: [
            *each(frame, ["corr", "cov"], min_periods=min_periods, numeric_only=True),
            frame.corr("spearman", min_periods, True),
        ],
        fast=() if sampler.extremes else {"DataFrame.corr": 2, "DataFrame.cov": 1},
    )


@pytest.mark.parametrize("order", "CF")
def test_corr_of_many_columns(order):
    frame = block(300, 21, order).replace({0: {np.nan: np.inf}})
    check(lambda: each(frame, ["corr", "cov"]), fast=["DataFrame.corr", "DataFrame.cov"])
    whole = frame.iloc[:, 1:].fillna(1)
    whole.iloc[200, 18] = np.nan
    check(lambda: whole.corr(), fast="DataFrame.corr")
    check_declines(lambda: frame.fillna(1).cov(), "without nulls")


@pytest.mark.parametrize("kind", ["float64", "float32", "uint64", "bool", "timedelta64[us]", "str"])
@fewer_examples(8)
@given(
    sampler=samplers(min_rows=1),
    method=st.sampled_from(["average", "min", "max", "first", "dense"]),
    ascending=st.booleans(),
    pct=st.booleans(),
)
def test_rank(kind, sampler, method, ascending, pct):
    frame = sampler.frame(a=kind, b=kind)
    options = {"method": method, "ascending": ascending, "pct": pct}
    check(
        lambda: (frame["a"].rank(**options), frame.rank(**options)),
        fast=() if kind == "str" else "rank",
    )


@pytest.mark.skipif(frames.VERSION < (3, 1), reason="Arrow warns of how pandas 3.0 ranks")
def test_rank_of_text():
    check(lambda: pd.Series(["b", None, "a", "b"]).rank(), fast="ArrowExtensionArray._rank")


@pytest.mark.parametrize("kind", ["float64", "float32", "int64", "uint8"])
@fewer_examples(8)
@given(sampler=samplers(), right=st.booleans(), lowest=st.booleans())
def test_cut(kind, sampler, right, lowest):
    series = sampler.series(kind)

    def cut(bins, **options):
        return result_or_error(
            pd.cut, series, bins, right, include_lowest=lowest, retbins=True, **options
        )

    check(
        lambda: [
            cut([-np.inf, 0, 1, np.inf], labels=False),
            cut([0, 1, 1, 5, 9], labels=["a", "b", "a"], ordered=False, duplicates="drop"),
            cut(np.arange(-20, 20), labels=False),
            cut([0, 1, 1, 5]),
            cut(7),
            result_or_error(pd.qcut, series, 4, duplicates="drop"),
        ],
        fast={"_bins_to_cuts": 3},
    )
