"""Frames to Arrow and back: what they keep, what they share, and whose writes show where."""

import datetime
import decimal
import gc
import weakref

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import towpath
from towpath import CopyNeeded, ExchangeError, _engine, convert, explain
from towpath.exchange.libraries import pandas_export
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
        monkeypatch.setattr(pandas_export, "_FEWEST_ROWS", 0)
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


def through_pyarrow(frame):
    return convert(convert(frame, "pyarrow"), "pandas")


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical(SHARED["zoned"]),
        pd.cut([1, 5, 9], 2),
        pd.Categorical(SHARED["period"]),
        pd.Categorical([1.5, None, 2]),
        pd.array([1, 2, 3], "UInt8"),
        pd.array([0.5, 1, 2], "Float32"),
        pd.array([True, True, False]),
        pd.array(["a", None, "b"], "string"),
        pd.array([2**53 + 1, None, 3], "int64[pyarrow]"),
        pd.arrays.ArrowExtensionArray(pa.array([[1], None, []])),
        pd.arrays.ArrowExtensionArray(pa.array(list("aba")).dictionary_encode()),
    ],
    ids=lambda values: str(values.dtype),
)
def test_dtypes_survive_pyarrow_as_columns_and_as_the_index(values):
    frame = pd.DataFrame({"a": values})
    assert_frame_equal(through_pyarrow(frame), frame)
    index, expected = through_pyarrow(frame.set_index("a")).index, frame.set_index("a").index
    assert list(map(str, index)) == list(map(str, expected))


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index([False, True]),
        pd.Index([3, 1], name="n"),
        pd.Index([0.5, 1]),
        TIMES[:2],
        SHARED["zoned"][:2],
        SHARED["period"][:2],
        SHARED["duration"][:2],
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["x", None]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_survive_pyarrow(labels):
    frame = pd.DataFrame([[1, 2]], columns=labels)
    assert_frame_equal(through_pyarrow(frame), frame)
    widened = convert(frame, "pyarrow").append_column("z", [[3]])
    assert convert(widened, "pandas").iloc[0].tolist() == [1, 2, 3]


def test_labels_that_text_cannot_restore_stay_text():
    assert through_pyarrow(pd.get_dummies(pd.Categorical(["a", "b"]))).columns.tolist() == [
        "a",
        "b",
    ]
    with pytest.raises(ExchangeError, match="NUL"):
        towpath.table(pd.DataFrame({"a\0b": [1]}))


def test_a_level_of_large_integers_with_a_gap():
    index = pd.MultiIndex([[2**53 + 1], ["a"]], [[0, -1], [0, 0]])
    assert int(through_pyarrow(pd.DataFrame(index=index)).index[0][0]) == 2**53 + 1


@pytest.mark.parametrize("name", SHARED | COPIED)
def test_stale_metadata_changes_no_value(name):
    table = pa.table(everything("range")[[name]])
    for column in (
        pa.array([1, 2, 3]),
        pa.array([0.1, 2, 3]),
        pa.array(["01", "2", "3"]),
        pa.array(TIMES),
    ):
        frame = convert(table.set_column(0, name, column)[1:], "pandas")
        assert frame[name].tolist() == column[1:].to_pylist()


@pytest.mark.parametrize(
    "metadata",
    [
        "{}",
        "[]",
        "not JSON",
        '{"columns": [1]}',
        '{"index_columns": ["a", {}], "column_indexes": [{}]}',
    ],
)
def test_malformed_metadata_is_ignored(metadata):
    assert_frame_equal(
        convert(pa.table({"a": [1]}, metadata={"pandas": metadata}), "pandas"),
        pd.DataFrame({"a": [1]}),
    )


@pytest.mark.parametrize(
    "values",
    [
        pa.array(["1"], pa.json_()),
        pa.array([-(2**63)], pa.timestamp("ns")),
        pa.array([3_000_000], pa.date32()),
        pa.DictionaryArray.from_arrays([0, 1], [0.0, -0.0]),
        pa.DictionaryArray.from_arrays([0], np.ones(1, "f2")),
    ],
    ids=lambda values: str(values.type),
)
def test_what_pandas_own_types_cannot_hold_stays_arrow(values):
    assert convert(convert(values, "pandas"), "pyarrow").equals(values)


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ([datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1, 5)], "mixes date and datetime"),
        ([datetime.datetime(2020, 1, 1), 5], "(mixes|int64)"),
        (["a", None, b"b"], "mixes bytes and str"),
        ([datetime.datetime(2020, 1, 1), pd.Timestamp(1)], "nanoseconds"),
        ([datetime.timedelta(1), pd.Timedelta(1)], "nanoseconds"),
        ([datetime.datetime(2020, 1, 1), pd.Timestamp("2021", tz="UTC")], "zones"),
        ([TIMES[0], SHARED["zoned"][0]], "zones"),
        ([datetime.time(1, tzinfo=datetime.UTC)], "zones"),
        ([pd.Timestamp(1), None], "nanoseconds"),
        ([pd.Timedelta(1)], "nanoseconds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_objects_are_never_made_to_fit(objects, words):
    known = pd.Index(objects, object).dropna()
    categories = pd.Categorical.from_codes([0], known)
    for source in (
        pd.DataFrame({"a": objects}, dtype=object),
        np.array(objects, object),
        pd.Series([None, objects]),
        pd.Series([None, *({"a": 1, "b": [each]} for each in objects)]),
        pd.Series(categories),
        pd.DataFrame(index=pd.CategoricalIndex(categories)),
        pd.DataFrame(index=pd.MultiIndex([["a"], known], [[0] * len(known), range(len(known))])),
    ):
        with pytest.raises(ExchangeError, match=words):
            convert(source, "pyarrow")
    with pytest.raises(ExchangeError, match=f"column 'a': .*{words}"):
        towpath.table({"a": objects})


@pytest.mark.parametrize(
    "levels",
    [[range(3), range(6, 0, -2)], [range(3), list("abc")], [list("abc"), range(1, 4)]],
    ids=["ranges", "range first", "range last"],
)
def test_levels_that_are_ranges_come_back(levels):
    frame = pd.DataFrame({"a": [5, 6, 7]}, pd.MultiIndex.from_arrays(levels, names=["i", "j"]))
    table = convert(frame, "pyarrow")
    assert table.equals(pa.table(frame), check_metadata=True)
    assert_frame_equal(convert(table, "pandas"), frame)


@pytest.mark.parametrize(
    "objects",
    [
        [pd.Timestamp("2020-01-02 03:04:05.000006"), datetime.datetime(2020, 1, 1)],
        [datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC), pd.Timestamp("2021", tz="UTC")],
        [datetime.timedelta(1), pd.Timedelta(microseconds=5)],
        [b"a", bytearray(b"b"), np.bytes_(b"c"), memoryview(b"d")],
    ],
    ids=["times", "zoned times", "durations", "bytes"],
)
def test_classes_that_convert_alike_may_mix(objects):
    assert convert(pd.Series(objects, dtype=object), "pyarrow").to_pylist() == objects
    assert convert(pd.Series([objects]), "pyarrow").to_pylist() == [objects]
    assert pa.table(towpath.table({"a": objects}))["a"].to_pylist() == objects


def test_objects_that_fit_are_kept_at_any_depth():
    day = datetime.date(2020, 1, 1)
    objects = [
        None,
        {"days": [day, None], "words": ["a", np.str_("b")]},
        {"days": None, "words": []},
    ]
    assert convert(pd.Series(objects), "pyarrow").to_pylist() == objects
    assert pa.table(towpath.table({"a": objects}))["a"].to_pylist() == objects


@pytest.mark.parametrize("null", [np.datetime64("NaT", "s"), np.timedelta64("NaT", "s")], ids=repr)
def test_objects_may_all_be_null_times(null):
    assert convert(pd.Series([null], dtype=object), "pyarrow").to_pylist() == [None]


@pytest.mark.parametrize("dtype", [">i2", ">f8", "M8[s]", "float16", "int64"])
def test_unaligned_and_big_endian_columns_are_copied(dtype):
    values = np.zeros(17, np.uint8)[1:].view(dtype)
    values[:] = 3
    frame = pd.DataFrame({"a": values}, copy=False)
    assert explain(frame, "pyarrow").action == "copies"
    assert addresses(convert(frame, "pyarrow")[0]) % 8 == 0
    assert through_pyarrow(frame)["a"].tolist() == frame["a"].tolist()


def test_a_copy_shares_neither_the_index_nor_arrows_memory():
    values = np.array([5, 7])
    frame = pd.DataFrame({"a": pd.arrays.ArrowExtensionArray(pa.array(values))}).set_axis(
        pd.Index(values, copy=False)
    )
    copies = [towpath.table(frame, copy=True), convert(frame, "pandas", copy=True)]
    values[0] = -1
    assert frame.reset_index().iloc[0].tolist() == [-1, -1]
    for copy in copies:
        assert [column[0].as_py() for column in pa.table(copy).columns] == [5, 5]


def test_one_column_keeps_no_other_alive():
    kept, dropped = np.arange(3), np.arange(3.0)
    alive = weakref.ref(dropped)
    column = through_pyarrow(pd.DataFrame({"a": kept, "b": dropped}, copy=False))["a"]
    del dropped
    gc.collect()
    assert alive() is None
    assert np.shares_memory(column, kept)


def test_the_index_never_becomes_a_column_of_an_array():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [4, 5, 6]}).query("a != 2").iloc[[1, 0, 1]]
    for source in (frame, towpath.table(frame), pa.table(frame)):
        assert convert(source, "numpy").tolist() == [[3, 6], [1, 4], [3, 6]]
