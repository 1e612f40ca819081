"""Element-wise calls: choosing, replacing, making text, arithmetic."""

import operator
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from comparison import check, check_declines, result_or_error, totals
from samples import fewer_examples, samplers

OTHERS = [0, 1.5, True, np.nan, None, np.float32(2), 2**70, 1e300, "x"]
OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]


def column_of(data):
    return pd.DataFrame(index=range(len(data))).assign(a=data)


def assigned(data, key, value):
    data = data.copy(deep=False)
    data[key] = value
    return data


@pytest.mark.parametrize("kind", ["float64", "float32", "int64", "uint8", "bool"])
@fewer_examples(12)
@given(sampler=samplers())
def test_numbers(kind, sampler):
    series, mask = sampler.series(kind), sampler.series("bool")
    others = [*OTHERS, sampler.series(kind), sampler.series("int8")]
    check(
        lambda: [
            series.where(mask),
            *(result_or_error(series.mask, mask, other) for other in others),
            *(result_or_error(series.fillna, other) for other in others),
            *(result_or_error(assigned, series, mask, other) for other in others),
            *(series.replace(series[:1].tolist() or 0, other) for other in OTHERS),
            series,
        ],
        fast="Block.where",
    )


@pytest.mark.parametrize("kind", ["float64", "float32", "int64", "uint8"])
@fewer_examples(12)
@given(sampler=samplers())
def test_clip(kind, sampler):
    series = sampler.series(kind, name="a")
    series.attrs["unit"] = "m"
    bounds = [(0, 5), (None, 1.0), (9, 2), (0, None), (0.1, 2**70), (-1, np.float64(3))]
    check(
        lambda: [result_or_error(series.clip, *pair) for pair in bounds],
        fast={"NDFrame._clip_with_scalar": 4},
    )


@pytest.mark.parametrize("mask_order", "CF")
@pytest.mark.parametrize("order", "CF")
def test_blocks_keep_stocks_memory_order(order, mask_order):
    values = np.random.default_rng(0).integers(0, 4, (300, 5)).astype(float)
    frame = pd.DataFrame(np.asarray(values, order=order), copy=False)
    mask = pd.DataFrame(np.asarray(values > 1, order=mask_order), copy=False)
    check(
        lambda: [
            frame.where(mask).fillna(7),
            frame.mask(mask, -frame),
            frame.clip(1, 2),
            frame.replace(1, 9),
            assigned(frame, mask, 8),
            frame,
        ],
        fast={"Block.where": 5, "putmask_without_repeat": 1},
    )


def test_text_through_a_frames_loc():
    def compute():
        frame = pd.DataFrame({"word": ["a", None, "c"], "number": [1, 2, 3]})
        frame.loc[frame["number"] > 1, "word"] = "z"
        return frame

    check(compute, fast="ArrowExtensionArray.__setitem__")


@pytest.mark.parametrize("kind", ["str", "string[pyarrow]"])
@fewer_examples(8)
@given(sampler=samplers(min_rows=1))
def test_text(kind, sampler):
    series, other, mask = sampler.series(kind), sampler.series(kind), sampler.series("bool")

    def put(value):
        frame = series.to_frame("a")
        frame.loc[mask, "a"] = value
        return frame

    check(
        lambda: [
            series.fillna("é"),
            series.fillna(other),
            series.mask(mask),
            series.where(mask, other),
            *(result_or_error(put, value) for value in ["", None, 1, "\ud800"]),
            assigned(series, np.ones(len(series), bool), "z"),
            series,
        ],
        fast="ArrowExtensionArray.__setitem__",
    )


@pytest.mark.parametrize("kind", ["str", "float64", "int16"])
@fewer_examples(12)
@given(sampler=samplers(min_rows=1, distinct=3))
def test_replace_several(kind, sampler):
    series = sampler.series(kind)
    old = [*series.iloc[[0, -1, len(series) // 2]], *range(77, 82)]
    news = [old[::-1], [0.5, np.nan, 1, 2], ["a", "b", np.nan, "d"], [None, 1, "a", 2]]
    check(
        lambda: [
            *(
                data.replace(old, (new * 2)[:8])
                for new in news
                for data in (series, series.to_frame())
            ),
            series.replace({"^i": "o", r"\d": ""}, regex=True),
            series.replace([91, 92, 93, 94], 0),
        ],
        fast={"Block.replace_list": 8},
    )


def test_a_replacement_by_a_list():
    series = pd.Series(["a", None, "b"] * 5)
    check_declines(lambda: series.replace({"a": ["c"], "b": "a"}), "not a scalar")


def test_a_replacement_of_nothing_shares_the_values():
    series = pd.Series(np.zeros(100))
    check(
        lambda: np.shares_memory(series.replace([*range(1, 9)], 5), series),
        fast="Block.replace_list",
    )


@pytest.mark.parametrize(
    "words", [["a", "", "three"], ["é", "漢字", "😀", "a\0b", "\0c", "x" * 70]]
)
def test_text_from_numpy(words):
    strings = np.random.default_rng(0).choice(words, 700)
    objects = [word for word in strings.tolist() if "\0" not in word] + [None, np.nan, pd.NA]
    check(
        lambda: [
            *(column_of(data) for data in (strings, strings[::-3], objects, np.array(objects))),
            pd.DataFrame(index=range(9)).assign(a=words[0], b=""),
        ],
        fast={"sanitize_array": 4, "construct_1d_arraylike_from_scalar": 2},
    )


@pytest.mark.parametrize("dtype", [None, "str", "string", "string[python]", object, "category"])
def test_constructors_of_text(dtype):
    strings = np.random.default_rng(0).choice(["a", "", "漢字"], 70)
    objects = [*strings.tolist(), None, np.nan, pd.NA]
    inputs = [strings, objects, np.array(objects), strings.reshape(-1, 2), np.array("a"), ["a"], []]
    check(
        lambda: [
            *(result_or_error(pd.Series, data, dtype=dtype) for data in inputs),
            *(result_or_error(pd.Index, data, dtype=dtype) for data in inputs),
            *(result_or_error(pd.DataFrame, {"a": data, "b": "c"}, dtype=dtype) for data in inputs),
            *(result_or_error(pd.Series, data, range(70), dtype) for data in inputs),
        ],
        fast={"sanitize_array": 9} if dtype in (None, "str", "string") else (),
    )


def test_text_that_stock_must_make():
    check_declines(lambda: column_of(np.array(["a", "\ud800"])), "surrogate")
    check(lambda: column_of(["a", 1]), fast=())
    check(lambda: pd.DataFrame(index=range(3)).assign(a=["too", "few"]), fast=())


def test_map_of_distinct_text():
    series = pd.Series(np.arange(500)).astype("str")
    counts = series.value_counts()
    mappers = [counts, counts[1:], counts > 0, counts.astype("int8"), counts.to_dict()]
    check(lambda: [series.map(mapper) for mapper in mappers], fast={"Index._get_indexer": 1})
    check(lambda: series.str[0].map(Counter("112")), fast="IndexOpsMixin._map_values")


@pytest.mark.parametrize("kind", ["float64", "float32", "int64", "bool"])
@fewer_examples(12)
@given(sampler=samplers(min_rows=9, layout="sliced"))
def test_arithmetic(kind, sampler):
    series = sampler.series(kind)
    others = [
        2,
        -3,
        0,
        0.5,
        1.7,
        1e300,
        np.float32(3),
        sampler.series("int64"),
        series[::-1].values.copy(),
    ]
    ops = [getattr(operator, name) for name in OPERATORS]
    before = totals()[0]["evaluate"]
    check(
        lambda: [
            result_or_error(op, *pair)
            for op in ops
            for other in others
            for pair in ((series, other), (other, series))
        ],
        fast=(),  # One thread leaves it to stock.
    )
    assert totals()[0]["evaluate"] > before


@pytest.mark.parametrize("order", "CF")
def test_arithmetic_of_blocks(order):
    frame = pd.DataFrame(np.arange(900.0).reshape(300, 3, order=order), copy=False)
    before = totals()[0]["evaluate"]
    check(
        lambda: [frame * frame, 1 / frame, frame > 9, frame - frame.mean(), frame + frame.copy()],
        fast=(),
    )
    assert totals()[0]["evaluate"] > before
