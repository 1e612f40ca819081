"""`count`, `nunique`, `head` and `tail` of a group-by."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check, check_declines
from samples import PERIOD, TYPES, fewer_examples, group_options, samplers

COUNT = "GroupBy.count"
NUNIQUE = "SeriesGroupBy.nunique"


class Table(pd.DataFrame):
    @property
    def _constructor(self):
        return Table


@pytest.mark.parametrize("kind", [*TYPES, PERIOD])
@fewer_examples(8)
@given(sampler=samplers(), key=st.sampled_from(["float64", "category"]), options=group_options())
def test_count_and_nunique(kind, sampler, key, options):
    frame = sampler.frame(k=key, v=kind)

    def compute():
        grouped = frame.groupby("k", **options)
        return grouped.count(), grouped.v.count(), grouped.nunique(), grouped.v.nunique(False)

    check(compute, fast={COUNT: 2, NUNIQUE: 2})


@fewer_examples(3)
@given(sampler=samplers(), options=group_options())
def test_count_of_blocks(sampler, options):
    kinds = ["float32", "object", "datetime64[s]", "int8"] * 2
    frame = sampler.frame(k="str", **{f"v{i}": kind for i, kind in enumerate(kinds)}).copy()
    frame["mixed"] = pd.Series([1, None, "a", pd.NaT] * len(frame), dtype=object)
    check(lambda: frame.groupby("k", **options).count(), fast=COUNT)


@given(
    sampler=samplers(),
    n=st.sampled_from([2, 0, 1, -1, -3, np.int64(5), 10**12]),
    keys=st.sampled_from(["k", ["k", "c"]]),
    options=group_options(observed=True),
)
def test_head_and_tail(sampler, n, keys, options):
    frame = sampler.frame(k="float32", c="category", v="Int8")

    def compute():
        grouped = frame.groupby(keys, **options)
        return grouped.head(n), grouped.tail(n), grouped.v.head(n), grouped[["v"]].tail()

    check(compute, fast={"GroupBy.head": 2, "GroupBy.tail": 2})


def test_subclass_attrs_and_flags():
    table = Table({"k": [1, 0, 1], "v": [1.0, 2.0, None]}).set_flags(allows_duplicate_labels=False)
    table.attrs["unit"] = "m"
    hows = ["count", "nunique", "size", "head", "tail", "sum", "corr"]
    check(lambda: [getattr(table.groupby("k"), how)() for how in hows], fast=[COUNT, NUNIQUE])


def test_a_head_of_every_row_leaves_its_source_alone():
    def compute():
        frame = pd.DataFrame({"k": [1, 0, 1], "v": [1, 2, 3]})
        head = frame.groupby("k").head()
        head.iloc[0, 1] = 9
        return frame, head

    check(compute, fast="GroupBy.head")


@pytest.mark.parametrize("n", [None, 1.5, True, np.uint8(1), np.int8(-128), 2**70])
def test_an_unusual_n_declines(n):
    values = pd.Series([1, 0, 1])
    check_declines(lambda: values.groupby(values).tail(n), "an n that")


def test_count_of_arrow_numbers_declines():
    values = pd.Series([1, None, 1], dtype="int64[pyarrow]")
    check_declines(lambda: values.groupby([1, 0, 1]).count(), "int64[pyarrow]")
