"""`corr` of a group-by."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines, result_or_error
from samples import NUMBERS, PERIOD, TYPES, fewer_examples, group_options, samplers

FRAME = "DataFrameGroupBy.corr"
SERIES = "SeriesGroupBy.corr"
KEYS = st.sampled_from([kind for kind in [*TYPES, PERIOD] if kind != "float16"])
MIN_PERIODS = st.sampled_from([1, None, 0, 30])


def sample(sampler, key_kinds, value_kinds):
    """Stock calls Python for each group, so the groups are few."""
    frame = sampler.frame(**{f"v{i}": kind for i, kind in enumerate(value_kinds)})
    sampler.distinct = 3
    sampler.extremes &= len(key_kinds) == 1
    keys = sampler.frame(**{f"k{i}": kind for i, kind in enumerate(key_kinds)})
    return frame.join(keys), list(keys.columns)


@pytest.mark.parametrize("width", [1, 2])
@given(
    sampler=samplers(),
    data=st.data(),
    kinds=st.lists(st.sampled_from(NUMBERS), min_size=1, max_size=4),
    min_periods=MIN_PERIODS,
    options=group_options(),
    group_keys=st.sampled_from([True, True, False]),
)
def test_columns(width, sampler, data, kinds, min_periods, options, group_keys):
    frame, keys = sample(sampler, [data.draw(KEYS) for _ in range(width)], kinds)
    frame.attrs["unit"] = "m"
    options |= {"group_keys": group_keys}

    def compute():
        return frame.groupby(keys, **options).corr(min_periods=min_periods)

    # Stock has a result of another shape for no groups, and fails on some keys that are all null.
    stock = result_or_error(compute)
    check(compute, fast=() if isinstance(stock, ValueError) or stock.empty else FRAME)


@given(
    sampler=samplers(),
    key_kinds=st.lists(KEYS, min_size=1, max_size=2),
    kinds=st.tuples(*[st.sampled_from(NUMBERS)] * 2),
    min_periods=MIN_PERIODS,
    options=group_options(),
)
def test_series(sampler, key_kinds, kinds, min_periods, options):
    frame, keys = sample(sampler, key_kinds, kinds)
    check(
        lambda: frame.groupby(keys, **options).v0.corr(frame.v1, min_periods=min_periods),
        fast=SERIES,
    )


@fewer_examples(5)
@given(sampler=samplers(min_rows=9))
def test_selected_and_numeric_columns(sampler):
    frame = sampler.frame(b="float64", a="float64", s="str").rename_axis(columns="measure")
    frame["k"] = sampler.rng.integers(0, 4, len(frame))

    def compute():
        grouped = frame.groupby("k")
        return grouped.corr(numeric_only=True), grouped[["a", "k", "b"]].corr()

    check(compute, fast={FRAME: 2})


DATA = pd.DataFrame({"x": np.arange(8.0) ** 2, "y": np.arange(8.0) % 3})
KEY = np.arange(8) % 2
NO_PERIODS = pd.array([None] * 8, dtype=PERIOD)


@pytest.mark.parametrize(
    "labels",
    [pd.RangeIndex(2), pd.RangeIndex(1), pd.Index([7, 3]), pd.Index(["b", "a"], dtype=object)],
)
@pytest.mark.parametrize("groups", [1, 3])
def test_kinds_of_label(labels, groups):
    frame = DATA.iloc[:, : len(labels)].set_axis(labels, axis=1)
    key = pd.cut(np.arange(8), groups)
    check(
        lambda: [frame.groupby(key, as_index=as_index).corr() for as_index in (True, False)],
        fast={FRAME: 2},
    )


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda: DATA.groupby(KEY).corr("spearman"), "Pearson"),
        (lambda: DATA.groupby(KEY).corr(min_periods=1.5), "min_periods"),
        (lambda: DATA.assign(s="a").groupby(KEY).corr(), "values of dtype"),
        (lambda: DATA[["x", "x"]].groupby(KEY).corr(), "column labels"),
        (lambda: DATA[:0].groupby(KEY[:0]).corr(), "no groups"),
        (lambda: DATA.groupby([KEY, NO_PERIODS], dropna=False).corr(), "a null key"),
        (lambda: DATA.x.groupby(KEY).corr(DATA.y[::-1]), "an index"),
        (lambda: DATA.x.groupby(KEY).corr(DATA), "plain Series"),
    ],
)
def test_declines(compute, reason):
    check_declines(compute, reason)
