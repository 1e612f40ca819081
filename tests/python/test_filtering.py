import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from comparison import check
from samples import TYPES, fewer_examples, samplers

types = st.sampled_from(TYPES)
shares = st.sampled_from([0.5, 0.0, 0.02, 0.98, 1.0])
FRAME = "DataFrame._getitem_bool_array"
AXIS = "_LocationIndexer._getbool_axis"
SERIES = "SingleBlockManager.get_rows_with_mask"


class Labelled(pd.DataFrame):
    @property
    def _constructor(self):
        return Labelled


@st.composite
def indexes(draw, sampler):
    kind = draw(st.sampled_from(["range", "dates", "multi", *TYPES]))
    if kind in ("range", "float16"):
        return pd.RangeIndex(5, 5 + 2 * sampler.rows, 2, name="i")
    if kind == "dates":
        return pd.date_range("2020", periods=sampler.rows)
    if kind == "multi":
        return pd.MultiIndex.from_frame(sampler.frame(i="int8", j="str"))
    return pd.Index(sampler.series(kind, name="i"))


@pytest.mark.parametrize("kind", TYPES)
@fewer_examples(8)
@given(samplers(), shares, st.booleans(), st.data())
def test_masks(kind, sampler, share, labelled, data):
    frame = sampler.frame(a=kind, b=kind).set_axis(data.draw(indexes(sampler)))
    frame.attrs["source"] = "test"
    series = frame["a"]
    marks = (sampler.rng.random(2 * len(frame)) < share)[::2]
    mask = pd.Series(marks, frame.index) if labelled else marks
    check(
        lambda: (frame[mask], frame.loc[mask], frame.iloc[marks], series[mask], series.loc[mask]),
        # A mask that keeps every row of a series copies nothing.
        fast=[FRAME, AXIS] if marks.all() else [FRAME, AXIS, SERIES],
    )


@fewer_examples(2)
@given(samplers(), st.sampled_from(["int8", "float64", "Int64", "Float32"]), st.data())
def test_comparisons_and_query(sampler, kind, data):
    frame = Labelled(sampler.frame(a=kind, b="str").set_axis(data.draw(indexes(sampler))))
    check(lambda: frame[(frame["a"] > 0) | (frame["b"] == "id1")], fast=FRAME)
    check(lambda: frame.query("a > 0"), fast=AXIS)


def test_a_mask_with_an_equal_index():
    frame = pd.DataFrame({"a": [1, 2, 3]}, index=[5, 3, 4])
    mask = pd.Series([True, False, True], index=[5, 3, 4])
    check(lambda: (frame[mask], frame.loc[mask]), fast=[FRAME, AXIS])


@pytest.mark.parametrize(
    "mask",
    [
        pd.Series([True, False, False], index=[2, 1, 0]),
        pd.Series([True, False, False], index=[7, 8, 9]),
        np.array([True, False]),
        np.array([True, None, False]),
        [True, False, True],
    ],
)
def test_masks_that_stock_aligns_converts_or_refuses(mask):
    frame = pd.DataFrame({"a": [1, 2, 3]})
    for target in (frame, frame.loc, frame["a"]):
        check(lambda target=target: target[mask], fast=())


def test_a_mask_of_columns():
    frame = pd.DataFrame(np.arange(12).reshape(3, 4))
    check(lambda: frame.loc[:, np.array([True, False, True, True])], fast=AXIS)


@pytest.mark.parametrize("marks", [[True, True, True], [True, False, True], [True, True, False]])
def test_a_write_to_the_result_leaves_the_source(marks):
    def compute():
        frame = pd.DataFrame({"a": [1, 2, 3]})
        rows, values = frame[np.array(marks)], frame["a"][np.array(marks)]
        shared = [np.shares_memory(part.to_numpy(), frame.to_numpy()) for part in (rows, values)]
        rows.iloc[0, 0] = values.iloc[0] = 9
        return frame, rows, values, shared

    check(compute, fast=FRAME)


def test_chained_assignment_warns():
    def compute():
        frame = pd.DataFrame({"a": [1, 2, 3]})
        frame[frame["a"] > 1]["a"] = 0
        frame["a"][frame["a"] > 1].iloc[0] = 0
        return frame

    check(compute, fast=FRAME)


@fewer_examples(2)
@given(samplers(min_rows=1), types, types, st.sampled_from(["any", "all"]))
def test_dropna(sampler, first, second, how):
    frame = sampler.frame(a=first, b=second)
    drops = len(frame.dropna(how=how)) < len(frame)
    check(lambda: frame.dropna(how=how), fast=AXIS if drops else ())
    check(frame["a"].dropna, fast=SERIES if frame["a"].hasnans else ())
