"""Group-by calls that give a result for each row, and grouped quantiles."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines, result_or_error
from samples import PERIOD, TYPES, fewer_examples, group_options, samplers

OPERATION = "BaseGrouper._cython_operation"
NUMBERS = ["int8", "int64", "uint16", "uint64", "bool", "float32", "float64"]
KEYS = st.sampled_from(["int16", "int16", "float64", "str", "category"])


def grouped(sampler, key, options, **kinds):
    """Makes a group-by of a frame with 2-D blocks."""
    frame = sampler.frame(key=key, **kinds).copy()
    return lambda: frame.groupby("key", **options)


@pytest.mark.parametrize("kind", [*NUMBERS, "Int8", "Float32", "boolean", "datetime64[ns]", PERIOD])
@fewer_examples(8)
@given(sampler=samplers(min_rows=1), key=KEYS, options=group_options())
def test_running_results(kind, sampler, key, options):
    groups = grouped(sampler, key, options, a=kind, b=kind)

    def compute():
        each = groups(), groups()["a"]
        names = "cumsum", "cumprod", "cummin", "cummax"
        return [result_or_error(getattr(one, name)) for one in each for name in names]

    check(compute, fast=OPERATION if key == "int16" or kind in NUMBERS else ())


@pytest.mark.parametrize("kind", TYPES)
@fewer_examples(12)
@given(
    sampler=samplers(min_rows=9),
    key=KEYS,
    options=group_options(),
    periods=st.sampled_from([1, -1, 2, -7]),
    limit=st.sampled_from([None, 0, 1, 3]),
)
def test_shifts_and_fills(kind, sampler, key, options, periods, limit):
    groups = grouped(sampler, key, options, a=kind, b=kind)

    def compute():
        calls = [(one.shift, periods) for one in (groups(), groups()["a"])]
        calls += [(groups().ffill, limit), (groups()["a"].bfill, limit)]
        return [result_or_error(*call) for call in calls]

    check(compute, fast=() if kind == "float16" else {"GroupBy.shift": 2, "GroupBy._fill": 1})


@fewer_examples(4)
@given(
    sampler=samplers(min_rows=1),
    key=KEYS,
    options=group_options(),
    fill=st.sampled_from([0, -1, 0.5, np.nan, False, None]),
)
def test_calls_built_on_shifts_and_counts(sampler, key, options, fill):
    groups = grouped(sampler, key, options, a="float64", b="int8", c="float32")

    def compute():
        one = groups()
        shifted = one.shift(2, fill_value=fill), one.diff(), one["a"].pct_change(-1)
        return shifted, one.cumcount(), one.cumcount(ascending=False)

    check(compute, fast={"GroupBy.shift": 2, "GroupBy._cumcount_array": 2})


@fewer_examples(4)
@given(sampler=samplers(min_rows=9, null_share=0.1), key=KEYS, options=group_options())
def test_transform_by_name(sampler, key, options):
    frame = sampler.frame(key=key, other="bool", a="float64", b="int32", c="Int64")

    def compute():
        groups = frame.groupby(["key", "other"], **options)
        return [one.transform(name) for one in (groups, groups["b"]) for name in ("mean", "max")]

    check(compute, fast="GroupBy._wrap_transform_fast_result")


@fewer_examples(4)
@given(sampler=samplers(min_rows=1, distinct=12), key=KEYS, options=group_options())
def test_splitting_into_groups(sampler, key, options):
    groups = grouped(sampler, key, options, a="float64")
    check(lambda: list(groups()["a"]), fast="BaseGrouper.result_ilocs")


@pytest.mark.parametrize("kind", [*NUMBERS, "datetime64[us, Europe/Paris]"])
@fewer_examples(8)
@given(sampler=samplers(min_rows=1), key=KEYS, ascending=st.booleans(), pct=st.booleans())
def test_rank(kind, sampler, key, ascending, pct):
    groups = grouped(sampler, key, {}, a=kind, b=kind)

    def compute():
        methods = "average", "min", "max", "first", "dense"
        ranks = [groups()["a"].rank(method, ascending, pct=pct) for method in methods]
        return ranks, groups().rank(na_option="top")

    check(compute, fast={OPERATION: 5} if key == "int16" or kind in NUMBERS else ())


def test_large_integers_tie_when_a_row_is_in_no_group():
    series = pd.Series([2**60, 2**60 + 1, 5])
    check(lambda: [series.groupby([0, 0, key]).rank() for key in (1, np.nan)], fast={OPERATION: 2})


@pytest.mark.parametrize("kind", ["int8", "uint64", "float32", "float64"])
@fewer_examples(6)
@given(
    sampler=samplers(min_rows=9),
    key=KEYS,
    options=group_options(),
    q=st.sampled_from([0.5, 0, 1.0, 0.37, [0.9, 0.25, 0.5]]),
)
def test_quantile(kind, sampler, key, options, q):
    groups = grouped(sampler, key, options, a=kind, b=kind)

    def compute():
        ways = "linear", "lower", "higher", "nearest", "midpoint"
        return [groups()["a"].quantile(q, way) for way in ways], groups().quantile(q)

    is_plain = not sampler.extremes and key == "int16"
    check(compute, fast="GroupBy.quantile" if is_plain else ())


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda groups: groups.cumsum(skipna=False), "skipna"),
        (lambda groups: groups.shift([1, 2]), "periods"),
        (lambda groups: groups.shift(10**6), "far longer"),
        (lambda groups: groups.shift(fill_value="x"), "fill value"),
        (lambda groups: groups.ffill(limit=-1), "limit"),
        (lambda groups: groups.rank(method="best"), "ties"),
        (lambda groups: groups.rank(na_option="top"), "nulls"),
        (lambda groups: groups.quantile(2), "from 0 to 1"),
        (lambda groups: groups.quantile(interpolation="cubic"), "interpolation"),
        (lambda groups: groups.quantile(0, "lower"), "-0.0"),
    ],
)
def test_declines(call, reason):
    series = pd.Series([0.0, -0.0, np.nan, 1.0])
    check_declines(lambda: call(series.groupby([0, 0, 1, 1])), reason)
