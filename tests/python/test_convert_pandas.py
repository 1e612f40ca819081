"""Frames to Arrow and back: what they keep, what they share, and whose writes show where."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import towpath
from towpath import CopyNeeded, ExchangeError, _engine, convert, explain
from towpath.exchange.libraries import pandas_arrow
from towpath.exchange.libraries import pyarrow as pyarrow_adapter

TIMES = pd.to_datetime(["2020-01-01", "2021-06-01", "2019-03-03"])
SHARED = {
    "int": np.array([1, 2, 3]),
    "float": np.array([1.5, np.nan, -0.0]),
    "float32": np.array([np.nan, np.inf, 2], "f4"),
    "time": TIMES.where([True, False, True]),
    "zoned": TIMES.tz_localize("Asia/Tokyo"),
    "duration": TIMES - TIMES[0],
    "period": TIMES.to_period("M"),
    "nullable": pd.array([2**53 + 1, None, 3], "Int64"),
    "text": pd.array(["a", None, "é"], "str"),
    "ordered": pd.Categorical(["lo", None, "hi"], ["lo", "mid", "hi"], ordered=True),
    "arrow": pd.array([1, None, 3], "int8[pyarrow]"),
}
COPIED = {
    "bool": np.array([True, False, True]),
    "boolean": pd.array([True, None, False]),
    "interval": pd.interval_range(0, 3),
    "dates": np.array([datetime.date(2020, 1, 1), None, datetime.date(1, 1, 1)]),
    "decimals": np.array([decimal.Decimal("1.5"), None, decimal.Decimal("2.5")]),
}
INDEXES = {
    "range": pd.RangeIndex(5, 11, 2, name="r"),
    "numbers": pd.Index([7, 7, 1]),
    "text": pd.Index(list("abc"), name="int"),
    "zoned": SHARED["zoned"].rename("when"),
    "nullable": pd.Index(SHARED["nullable"], name="id"),
    "categories": pd.CategoricalIndex(SHARED["ordered"]),
    "multi": pd.MultiIndex.from_arrays([list("aab"), SHARED["nullable"]], names=["k", None]),
}


def everything(index=None):
    frame = pd.DataFrame(SHARED | COPIED)
    frame.attrs = {"unit": "m"}
    return frame if index is None else frame.set_axis(INDEXES[index])


@pytest.fixture(params=["pyarrow's floats", "the engine's floats"])
def _both_ways(request, monkeypatch):
    calls = []
    if request.param == "the engine's floats":
        validity = _engine.validity
        monkeypatch.setattr(pandas_arrow, "_FEWEST_ROWS", 0)
        monkeypatch.setattr(
            pyarrow_adapter, "validity", lambda column: calls.append(0) or validity(column)
        )
    yield
    assert bool(calls) == (request.param == "the engine's floats")


@pytest.mark.usefixtures("_both_ways")
@pytest.mark.parametrize("index", INDEXES)
def test_equals_pyarrows_own_table(index):
    for frame in (
        everything(index),
        everything(index)[::-1],
        everything(index)[:0],
        everything(index).rename_axis(columns="c"),
    ):
        table = convert(frame, "pyarrow")
        table.validate(full=True)
        assert table.equals(pa.table(frame), check_metadata=True)


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 1])
def test_nan_is_null_across_the_threads_seams(share):
    _engine.set_step(1000)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.where(rng.random((50_003, 3)) < share, np.nan, 1.5), copy=False)
    frame[3] = frame[0].astype("f4")
    assert convert(frame, "pyarrow").equals(pa.table(frame), check_metadata=True)
    assert convert(frame[3], "pyarrow").equals(pa.array(frame[3]))


@pytest.mark.parametrize("copy", [None, True])
@pytest.mark.parametrize("index", INDEXES)
def test_round_trips(index, copy):
    frame = everything(index)
    for middle in (towpath.table(frame, copy=copy), convert(frame, "pyarrow", copy)):
        back = convert(middle, "pandas", copy)
        assert_frame_equal(back, frame, check_exact=True)
        assert back.attrs == frame.attrs


def test_a_table_remembers_what_arrow_cannot_say():
    frame = pd.DataFrame({0: pd.Categorical(TIMES), 1: np.array([1, None, 3], object)}).set_axis(
        pd.date_range("2020", periods=3)
    )
    assert_frame_equal(convert(towpath.table(frame), "pandas"), frame)


def addresses(column):
    chunk = column.chunk(0) if isinstance(column, pa.ChunkedArray) else column
    return chunk.buffers()[1].address


@pytest.mark.parametrize("name", SHARED | COPIED)
def test_explain_is_true_by_pointer(name):
    frame = everything()[[name]]
    for source in (frame, frame[name]):
        first, second = (convert(source, "pyarrow") for _ in range(2))
        first, second = (first, second) if source.ndim == 1 else (first[0], second[0])
        shares = name in SHARED
        assert explain(source, "pyarrow").action == ("shares" if shares else "copies")
        if shares:
            assert addresses(first) == addresses(second)
        else:
            with pytest.raises(CopyNeeded, match="layout"):
                convert(source, "pyarrow", copy=False)


def write_by_loc(frame):
    frame.loc[frame.index[0], "a"] = 99


def write_by_iloc(frame):
    frame.iloc[0, 0] = 99


def write_by_at(frame):
    frame.at[frame.index[0], "a"] = 99


def write_by_mask(frame):
    frame[frame < 2] = 99


def write_by_slice(frame):
    frame[:] = 99


def write_by_operator(frame):
    frame += 98


WRITES = [
    write_by_loc,
    write_by_iloc,
    write_by_at,
    write_by_mask,
    write_by_slice,
    write_by_operator,
    lambda frame: frame.replace(1, 99, inplace=True),
    lambda frame: frame.clip(lower=99, inplace=True),
    lambda frame: frame.mask(frame < 2, 99, inplace=True),
    lambda frame: frame.update(frame + 98),
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("dtype", ["int64", "float64", "Int64"])
def test_a_write_to_a_frame_never_shows_in_what_it_gave(write, dtype):
    for give in (
        towpath.table,
        towpath.asarray,
        lambda frame: convert(frame, "pyarrow")[0],
        lambda frame: convert(frame["a"], "pyarrow"),
        lambda frame: convert(frame["a"], "numpy")[:],
        lambda frame: convert(towpath.table(frame), "pandas"),
        lambda frame: convert(frame, "pandas"),
    ):
        frame = pd.DataFrame({"a": [1, 2]}, dtype=dtype)
        given = give(frame)
        write(frame)
        assert (frame["a"][0], np.ravel(towpath.asarray(given)).tolist()) == (99, [1, 2])


@pytest.mark.parametrize("write", WRITES)
def test_a_write_to_a_frame_never_shows_in_what_it_took(write):
    values = np.array([1, 2])
    original = pd.DataFrame({"a": values}, copy=False)
    for source in (pa.table({"a": values}), towpath.table(original), values[:, None]):
        frame = convert(source, "pandas", copy=False).set_axis(["a"], axis=1)
        assert np.shares_memory(frame["a"].to_numpy(), values)
        write(frame)
        assert (frame["a"][0], values.tolist()) == (99, [1, 2])


@pytest.mark.parametrize("name", SHARED | COPIED)
def test_every_kind_of_column_can_be_written_on_both_sides(name):
    frame = everything("numbers")[[name]]
    table = convert(frame, "pyarrow")
    expected = pa.table(frame.copy())
    for written in (
        frame,
        convert(table, "pandas"),
        convert(table, "pandas").reset_index().iloc[:, ::-1],
    ):
        written.iloc[0, 0] = written.iloc[2, 0]
    assert table.equals(expected)


def test_an_index_that_becomes_a_column_can_be_written():
    table = convert(pd.DataFrame({"a": [1, 2]}, index=[5, 3]), "pyarrow")
    series = pd.Series(convert(table, "pandas").index)
    series[0] = 9
    assert (series[0], table[1][0].as_py()) == (9, 5)


def test_a_write_to_the_array_beneath_shows_unless_a_copy_was_asked_for():
    values = np.array([1, 2])
    frame = pd.DataFrame({"a": values}, copy=False)
    shared, isolated = towpath.table(frame), towpath.table(frame, copy=True)
    values[0] = 9
    assert (pa.table(shared)["a"][0].as_py(), pa.table(isolated)["a"][0].as_py()) == (9, 1)


def test_one_block_is_one_matrix_unless_its_columns_are_out_of_order():
    frame = pd.DataFrame(np.arange(6).reshape(2, 3))
    assert np.shares_memory(convert(frame, "numpy"), frame.to_numpy())
    assert not convert(frame, "numpy").flags.writeable
    mixed = pd.concat([frame[[0]], frame[[1]] * 1.0, frame[[2]]], axis=1).astype(float).copy()
    for source in (frame[[2, 0, 1]], frame.iloc[:, ::-1], mixed, frame[[]]):
        np.testing.assert_equal(convert(source, "numpy"), source.to_numpy())


@pytest.mark.parametrize(
    "values",
    [
        pa.array([2**53 + 1, None]),
        pa.array([2**64 - 1, None], pa.uint64()),
        pa.array([True, None]),
        pa.array([[2**53 + 1, None], None]),
        pa.array([{"n": 2**53 + 1}, {"n": None}]),
        pa.array([1, 2], pa.time64("ns")),
        pa.array([[("k", 2**53 + 1), ("j", None)], []], pa.map_(pa.string(), pa.int64())),
        pa.RunEndEncodedArray.from_arrays([1, 2], [2**53 + 1, None]),
        pa.array([2**53 + 1, None]).dictionary_encode(),
        pa.array(["a", None], pa.string_view()),
        pa.DictionaryArray.from_arrays([0, 1], pa.array([2**53 + 1, None])),
        pa.DictionaryArray.from_arrays([0, 1], pa.array(["a", "a"])),
        pa.DictionaryArray.from_arrays(
            pa.array([1, 0], pa.uint32()), pa.array(["a", "b"], pa.string_view())
        ),
        pa.array([(1, 2, 3), None], pa.month_day_nano_interval()),
        pa.array([1, 86_400_001], pa.date64()).cast(pa.int64()),
    ],
    ids=lambda values: str(values.type),
)
def test_no_arrow_value_changes_on_the_way_to_pandas(values):
    table = pa.table([values, pa.array([1, 2]), values], names=["a", "b", "c"])
    frame = convert(table, "pandas")
    for series in (frame["a"], frame["c"], convert(values, "pandas")):
        back = convert(series, "pyarrow")
        assert back.equals(values) or back.to_pylist() == values.to_pylist()


def test_which_arrow_columns_pandas_shares():
    shared = pa.table(
        {
            "n": [1],
            "t": pa.array([1], pa.timestamp("us", "UTC")),
            "s": pa.array(["a"], pa.large_string()),
            "l": [[1]],
        }
    )
    assert explain(shared, "pandas").action == "shares"
    for column in (
        pa.array([None, 1.5]),
        pa.array([True, False]),
        pa.chunked_array([[1], [2]]),
        pa.array(["a", "b"]),
    ):
        assert (
            explain(pa.table({"odd": column}), "pandas")
            == "copies: pandas has another layout for column 'odd'"
        )


def test_duplicate_names_reach_pandas():
    frame = convert(
        pa.table([pa.array([1, None]), pa.array(["a", "b"]), pa.array([0.5, 1])], names=["x"] * 3),
        "pandas",
    )
    assert frame.iloc[0].tolist() == [1, "a", 0.5]


def test_series_indexes_and_extension_arrays():
    series = pd.Series([1, 2], index=[5, 6], name="n")
    assert "index is left behind" in explain(series, "numpy")
    assert "index goes along" in explain(series.to_frame(), "pyarrow")
    for source in (series.index, series.array, pd.array([1, 2]), pd.RangeIndex(2)):
        assert (
            convert(source, "numpy").tolist()
            == convert(source, "pyarrow").to_pylist()
            == list(source)
        )
    assert_series_equal(convert(series, "pandas"), series)
    assert towpath.table(series).column_names == ["n"]


@pytest.mark.parametrize(
    ("frame", "error"),
    [
        (pd.DataFrame({"a": [1, "x"]}), ExchangeError),
        (pd.DataFrame({"a": [2**70]}), ExchangeError),
        (pd.DataFrame({"a": [1j]}), TypeError),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), ValueError),
    ],
)
def test_what_arrow_cannot_hold(frame, error):
    with pytest.raises(error):
        convert(frame, "pyarrow")
    assert explain(frame, "pyarrow").action == "refused"
