"""Any function gets the pieces that stock gives it, as often and in the same order."""

import traceback
import warnings

import numpy as np
import pandas as pd
import pytest

from comparison import check, check_declines

SPLIT = "DataSplitter.__iter__"
WINDOWS = "RollingAndExpandingMixin._generate_cython_apply_func"

INDEXES = {
    "range": lambda rows: pd.RangeIndex(rows),
    "text": lambda rows: pd.Index([f"r{n % 7}" for n in range(rows)], name="label"),
    "times": lambda rows: pd.date_range("2024", periods=rows, tz="UTC"),
    "levels": lambda rows: pd.MultiIndex.from_arrays([np.arange(rows) % 3, np.arange(rows)]),
}


def frame(index="range", *, is_sorted=False, rows=14):
    rng = np.random.default_rng(1)
    keys = rng.integers(0, 4, rows)
    columns = {
        "key": np.sort(keys) if is_sorted else keys,
        "other": rng.choice(["p", "q"], rows),
        "number": rng.normal(size=rows),
        "count": pd.array(rng.integers(0, 9, rows), "Int8"),
        "time": pd.date_range("2020", periods=rows),
        "kind": pd.Categorical(rng.choice(["u", "v"], rows), ["u", "v", "w"]),
        "more": rng.normal(size=rows),
    }
    return pd.DataFrame(columns, INDEXES[index](rows))


def recorded(call):
    """The call's result, and every piece that its function got."""
    seen = []

    def record(piece):
        seen.append((piece, getattr(piece, "name", None)))
        return piece

    result = call(record)
    assert len({id(piece) for piece, _ in seen}) == len(seen) > 0
    return result, seen


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize(
    "call",
    [
        lambda x, f: x.groupby("key")["number"].agg(lambda g: f(g).max()),
        lambda x, f: x.groupby("key")["other"].transform(f),
        lambda x, f: x.groupby("kind", observed=False).apply(lambda g: len(f(g))),
        lambda x, f: x.groupby("key").filter(lambda g: len(f(g)) > 3),
    ],
)
def test_groups(index, call):
    data = frame(index)
    check(lambda: recorded(lambda record: call(data, record)), fast=SPLIT)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_neither_a_piece_nor_its_source_sees_the_others_writes(is_sorted):
    def compute():
        data = frame(is_sorted=is_sorted)
        frames = [piece for _, piece in data.groupby("key")]
        series = [piece for _, piece in data.groupby("key")["number"]]
        frames[0].iloc[0, 2] = series[0].iloc[0] = 7.0
        data.iloc[-1, 2] = 8.0
        return data, frames, series

    check(compute, fast=SPLIT)


@pytest.mark.parametrize("index", ["range", "text", "times"])
@pytest.mark.parametrize("options", [{}, {"center": True, "closed": "neither", "min_periods": 0}])
def test_windows(index, options):
    windows = frame(index, rows=5)["number"].rolling(3, **options)
    check(lambda: recorded(lambda f: windows.apply(lambda w: f(w).sum())), fast=WINDOWS)


@pytest.mark.parametrize(
    ("call", "step"),
    [
        (lambda x, f: x.groupby("key")["number"].transform(f), SPLIT),
        (lambda x, f: x["number"].rolling(2).apply(f), WINDOWS),
    ],
)
def test_a_functions_warnings_and_tracebacks_are_stocks(call, step):
    def complain(piece):
        for level in (1, 2, 3):
            warnings.warn(f"of {len(piece)} rows", stacklevel=level)
        raise TypeError("the function's own")

    def compute():
        with pytest.raises(TypeError, match="own") as caught:
            call(frame(), complain)
        return [(each.filename, each.lineno) for each in traceback.extract_tb(caught.tb)]

    check(compute, fast=step)


@pytest.mark.parametrize("name", [None, "same"])
def test_a_series_for_each_group(name):
    seen = []

    def summarise(piece):
        seen.append(piece)
        return pd.Series({"rows": len(piece), "top": piece["number"].max()}, name=name)

    step = "DataFrameGroupBy._wrap_applied_output_series"
    check(lambda: frame().groupby(["key", "other"]).apply(summarise), fast=step)


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("keys", [["key", "other"], ["kind", "key"]])
def test_a_frame_for_each_group_of_several_keys(index, keys):
    groups = frame(index).groupby
    check(
        lambda: [
            groups(keys).apply(lambda g: g.sample(frac=0.5, random_state=0)),
            groups(keys, sort=False)["number"].apply(lambda g: g.describe()),
        ],
        fast={"_make_concat_multiindex": 2},
    )


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("rows", [1, 3])
def test_many_short_frames(rows, is_transposed):
    data = frame(rows=60).assign(zoned=lambda x: x["time"].dt.tz_localize("UTC"), thing=[[]] * 60)
    if is_transposed:
        data = pd.DataFrame(np.arange(240).reshape(60, 4), copy=False)
    pieces = [data[start : start + rows] for start in range(0, 62, rows)]
    check(lambda: pd.concat(pieces), fast="_get_combined_plan")
    check_declines(lambda: pd.concat([*pieces, data.astype(object)]), "differ in dtype")


def test_series_named_by_times_out_of_order():
    pieces = [pd.Series([1.5], name=pd.Timestamp(day, unit="D")) for day in (2, 1, 3)]
    check(lambda: pd.concat(pieces), fast=())


def test_attrs_reach_the_pieces_through_stock():
    data = frame()
    data.attrs["unit"] = "m"
    check_declines(lambda: [piece for _, piece in data.groupby("key")], "attrs")
