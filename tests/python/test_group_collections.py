"""Group-by calls that stock runs a group at a time, or builds from other group-by calls."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines, result_or_error
from samples import fewer_examples, group_options, samplers

AGG = "BaseGrouper._aggregate_series_pure_python"
FEW = samplers(min_rows=9, distinct=3).filter(lambda sampler: sampler.null_share < 0.5)
KEYS = st.sampled_from([["a"], ["b"], ["a", "b"]])
KINDS = ["str", "object", "string[pyarrow]", "int8", "float32", "bool"]


@fewer_examples(4)
@given(
    sampler=FEW,
    keys=KEYS,
    options=group_options(),
    kind=st.sampled_from([*KINDS, "Int64", "category", "datetime64[s]"]),
    func=st.sampled_from([len, list, tuple, set, sorted, "; ".join]),
)
def test_builtin_functions(sampler, keys, options, kind, func):
    frame = sampler.frame(a="int64", b="category", x=kind)
    if func is set and kind == "float32":  # The place of a NaN in a set depends on its address.
        frame["x"] = frame["x"].fillna(0)

    def compute():
        groups = frame.groupby(keys, **options)
        calls = groups["x"].agg, groups["x"].apply, groups[["x"]].agg
        return [result_or_error(call, func) for call in calls]

    fast = {AGG: 2, "SeriesGroupBy.apply": 1}
    check(compute, fast=fast if func in (len, list, tuple, set) else ())


def test_join_and_what_it_refuses():
    words = pd.Series(["b", "a", None, "c", "a"])
    check(lambda: words.dropna().groupby([1, 0, 1, 0]).agg("-".join), fast=AGG)
    check_declines(lambda: words.groupby([1, 0, 1, 0, 0]).agg("-".join), "refuses")
    check(lambda: words.dropna().groupby([1, 0, 1, 0]).agg(sorted, reverse=True), fast=())


def test_crosstab():
    rng = np.random.default_rng(0)
    rows, columns = pd.Series(rng.choice(list("abc"), 40)), rng.integers(0, 9, 40)
    check(lambda: pd.crosstab(rows, columns, margins=True), fast={AGG: 3})
    bins = pd.cut(pd.Series(columns), 3)
    check(lambda: pd.crosstab(bins, bins.array), fast={"is_nested_list_like": 2})
    check(lambda: pd.crosstab(pd.Categorical([(1, 2), (1, 3)]), [4, 5]), fast=())


@fewer_examples(6)
@given(sampler=FEW, keys=KEYS, options=group_options(), kind=st.sampled_from(KINDS))
def test_unique(sampler, keys, options, kind):
    frame = sampler.frame(a="int64", b="category", x=kind)
    check(lambda: frame.groupby(keys, **options)["x"].unique(), fast="SeriesGroupBy.unique")


@fewer_examples(6)
@given(sampler=FEW, keys=KEYS, options=group_options(), normalize=st.booleans(), sort=st.booleans())
def test_value_counts(sampler, keys, options, normalize, sort):
    frame = sampler.frame(a="str", b="category", x="float64", y="int8")

    def compute():
        groups = frame.groupby(keys, **options)
        each = groups["x"], groups[["x", "y"]]
        return [result_or_error(one.value_counts, normalize=normalize, sort=sort) for one in each]

    check(compute, fast="BaseGrouper.size")


@fewer_examples(8)
@given(sampler=FEW, keys=KEYS)
def test_filter(sampler, keys):
    frame = sampler.frame(a="int64", b="str", x="float64").fillna({"b": "?"})
    check(
        lambda: frame.groupby(keys).filter(lambda g: 0 in g.index or bool(len(g) % 2)),
        fast="GroupBy._apply_filter",
    )


@fewer_examples(6)
@given(sampler=FEW, options=group_options())
def test_dates_as_keys(sampler, options):
    frame = sampler.frame(a="int8", x="float64")
    days = pd.DatetimeIndex(["2024-03-01", "2023-01-05", None, "2024-03-01"]).date
    dates = days[np.append(0, sampler.rng.integers(0, 4, len(frame) - 1))]
    check(
        lambda: [frame.groupby(key, **options)["x"].sum() for key in (dates, ["a", dates])],
        fast={"Grouping._codes_and_uniques": 3},
    )


@fewer_examples(4)
@given(
    sampler=samplers(min_rows=9, extremes=False, distinct=200),
    keys=KEYS,
    options=group_options(dropna=True),
    kind=st.sampled_from(["int16", "uint32"]),
    percentiles=st.sampled_from([None, [0.9, 0.0, 1 / 3, 1.0], []]),
)
def test_describe(sampler, keys, options, kind, percentiles):
    frame = sampler.frame(x="float64", words="str", y=kind)
    frame["y"] //= 2
    frame["a"] = sampler.rng.geometric(0.6, len(frame))
    frame["b"] = pd.Categorical.from_codes(sampler.rng.integers(-1, 2, len(frame)), list("zxy"))

    def compute():
        groups = frame.groupby(keys, **options)
        return [each.describe(percentiles) for each in (groups["x"], groups[["x", "words", "y"]])]

    check(compute, fast={"GroupBy.describe": 2})


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([1.0, np.inf, 2.0], "infinite"),
        ([0.0, -0.0, 2.0], "-0.0"),
        ([2**60, 1, 2], "may round"),
        (np.array([-100, 100, 0], np.int8), "may wrap"),
        (["a", "b", "a"], "other than float64"),
    ],
)
def test_what_describe_leaves_to_stock(values, reason):
    check_declines(lambda: pd.Series(values).groupby([0, 0, 1]).describe(), reason)
