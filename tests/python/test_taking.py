import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from comparison import check, check_declines, totals
from samples import FLOATS, INTEGERS, TYPES, fewer_examples, samplers

few = fewer_examples(6)
counts = st.sampled_from([700, 0, 1, 2, 70])


WHOLE_FRAME = "BaseBlockManager.reindex_indexer"


def hooks_for(kind, numpy_hook, *, whole_frame=True):
    if kind in ("object", "string[python]"):
        return ()  # Copying objects is counting references, which needs the GIL.
    one_array = "ArrowExtensionArray.take" if kind in ("str", "string[pyarrow]") else numpy_hook
    return [one_array, WHOLE_FRAME] if whole_frame else [one_array]


@pytest.mark.parametrize("kind", TYPES)
@fewer_examples(8)
@given(samplers(min_rows=2), counts, st.booleans(), st.booleans())
def test_take(kind, sampler, count, negatives, joined):
    frame = sampler.frame(a=kind, b=kind)
    frame = frame.copy() if joined else frame
    labelled = frame if kind == "float16" else frame.set_index("b", drop=False)
    rows = sampler.rng.integers(-len(frame) * negatives, len(frame), count)
    takes_all = np.array_equal(rows % len(frame), frame.index)
    check(
        lambda: (frame.take(rows), frame["a"].array.take(rows), labelled.iloc[rows[::-2]]),
        fast=hooks_for(kind, "take", whole_frame=not takes_all),
    )


@pytest.mark.parametrize("kind", TYPES)
@fewer_examples(8)
@given(samplers(min_rows=1), st.booleans())
def test_reindex_with_missing_rows(kind, sampler, joined):
    frame = sampler.frame(a=kind, b=kind)
    frame = frame.copy() if joined else frame
    labels = np.append(sampler.rng.integers(-2, len(frame) + 2, len(frame)), -1)
    check(
        lambda: (frame.reindex(labels), frame["a"].reindex(labels)),
        # Missing rows turn NumPy's bools into objects.
        fast=() if kind == "bool" else hooks_for(kind, "_take_nd_ndarray"),
    )


@few
@given(samplers(min_rows=1), st.booleans())
def test_a_frame_of_every_type_and_some_that_stock_must_take(sampler, in_order):
    frame = sampler.frame(**{kind: kind for kind in TYPES})
    frame["interval"] = pd.interval_range(0, len(frame))
    frame["arrow"] = pd.array(range(len(frame)), "int64[pyarrow]")
    frame["complex"] = np.arange(len(frame)) * 1j
    labels = np.append(sampler.rng.integers(-2, len(frame) + 2, 2 * len(frame)), -1)
    labels = np.sort(labels) if in_order else labels
    check(lambda: (frame.reindex(labels), frame.take(labels % len(frame))), fast={WHOLE_FRAME: 2})


@given(
    samplers(min_rows=2),
    st.sampled_from([*INTEGERS, *FLOATS, "bool"]),
    st.sampled_from("CF"),
    st.sampled_from([3, 1, 2, 9]),
    st.sampled_from([np.s_[:], np.s_[::2], np.s_[:, ::2], np.s_[1:, :2], np.s_[::-1, ::-1]]),
    st.integers(0, 1),
    st.sampled_from([np.nan, 0, 1.5, 2.0, -0.0, 300, True, None, "a"]),
)
def test_blocks_in_either_order(sampler, kind, order, width, part, axis, fill):
    block = np.array(sampler.array(kind, sampler.rows * width).reshape(-1, width), order=order)
    frame = pd.DataFrame(block[part], copy=False)
    size = frame.shape[axis]
    rows = sampler.rng.integers(-size, size, size + 1)
    check(lambda: frame.take(rows, axis), fast=WHOLE_FRAME if axis == 0 else ())
    check(lambda: frame.reindex(rows, axis=axis, fill_value=fill), fast=())


def test_a_single_column_taken_twice():
    frame = pd.DataFrame(np.arange(4.0).reshape(4, 1))
    check(lambda: frame.take(np.array([0, 0]), axis=1), fast="_take_nd_ndarray")


@given(st.integers(-50, 50), st.sampled_from([1, 3, -2]), counts, st.booleans(), st.integers(0, 99))
def test_range(start, step, count, evenly, seed):
    index = pd.RangeIndex(start, start + 1500 * step, step, name="n")
    rows = (
        np.arange(count) * 2 if evenly else np.random.default_rng(seed).integers(-1500, 1500, count)
    )
    check(lambda: index.take(rows), fast="RangeIndex.take" if count else ())


@pytest.mark.parametrize("kind", ["Int8", "str", "category", "datetime64[s]"])
@pytest.mark.parametrize("row", [3, -4, 2**63 - 1, -(2**63)])
def test_a_row_out_of_range_raises_as_in_stock(kind, row):
    series, rows = pd.Series([1, 2, 3]).astype(kind), np.array([0, row])
    check(lambda: series.to_frame().take(rows), fast=())
    check_declines(lambda: series.array.take(rows), "out of range")
    check(lambda: series.array.take(rows, allow_fill=True), fast=())


@few
@given(samplers(), st.sampled_from(["category", "ordered category"]))
def test_categories_become_strings(sampler, kind):
    series = sampler.series(kind)
    check(lambda: series.astype("str"), fast="Categorical.astype")


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda rows: pd.array(["a"], "str").take(rows, True, "b"), "a string to fill with"),
        (lambda rows: pd.array([1], "int8[pyarrow]").take(rows), "values of dtype"),
        (lambda rows: pd.Series([1]).reindex(rows, fill_value="a"), "changes the dtype"),
        (lambda rows: pd.Series([True]).reindex(rows), "missing rows"),
        (lambda rows: pd.Series(["a"], dtype=object).take(rows), "values of dtype object"),
        (lambda rows: pd.RangeIndex(2**62, 2**62 + 2).take(rows), "near the end of the integers"),
    ],
)
def test_declines(compute, reason):
    check_declines(lambda: compute(np.array([0, -1, 0])), reason)


@pytest.mark.parametrize("rows_in_a_chunk", [3, 2000])
def test_text_uses_as_much_memory_as_in_stock(rows_in_a_chunk):
    words = pd.Series(np.arange(6000) % 97).astype("str")
    text = pd.concat(words[at : at + rows_in_a_chunk] for at in range(0, 6000, rows_in_a_chunk))
    rows = np.arange(0, 6000, 7)[::-1]
    check(
        lambda: (text.take(rows).nbytes, text.to_frame().take(rows).memory_usage()),
        fast=["ArrowExtensionArray.take", WHOLE_FRAME],
    )


def test_a_few_rows_of_a_long_column_in_chunks():
    whole = pd.Series(np.arange(120_000)).astype("str")
    chunked = pd.concat([whole[:50_000], whole[50_000:]])
    rows = [119_999, 0, 50_000]
    towpath.install()
    for series, fast in (whole, 0), (chunked, 1):
        before = totals()[0]
        assert series.iloc[rows].tolist() == list(map(str, rows))
        assert (totals()[0] - before)["ArrowExtensionArray.take"] == fast
