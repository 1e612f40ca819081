"""Tables to and from Polars and DuckDB, and from any library to tensors."""

import datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from handovers import TENSOR_LIBRARIES, address, assert_refused, chunks, floats, values

import towpath
from arrow_samples import ARRAYS
from towpath import CopyNeeded, ExchangeError, convert, explain

SHAPES = {
    "whole": lambda array: pa.chunked_array([array]),
    "sliced": lambda array: pa.chunked_array([array[11:97]]),
    "chunked": lambda array: pa.chunked_array([array[:40], array[:0], array[45:]]),
    "empty": lambda array: pa.chunked_array([], array.type),
}


def data_buffers(array):
    """All but the bitmaps of nulls, which Polars may rewrite."""
    if isinstance(array, pa.ExtensionArray):
        return data_buffers(array.storage)
    if pa.types.is_struct(array.type):
        return [b for i in range(array.type.num_fields) for b in data_buffers(array.field(i))]
    if pa.types.is_nested(array.type):
        return array.buffers()[1 : array.type.num_buffers] + data_buffers(array.values)
    return array.buffers()[1:]


def spans(column):
    buffers = [buffer for chunk in chunks(column) if len(chunk) for buffer in data_buffers(chunk)]
    return [(b.address, b.address + b.size) for b in buffers if b is not None and b.size]


def lies_within(result, source):
    lent = spans(source)
    return all(any(start <= first < end for start, end in lent) for first, _ in spans(result))


def outcome(read, source):
    try:
        return read(source)
    except (duckdb.Error, pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError):
        return "refused"


def stream_of(table):
    return pa.RecordBatchReader.from_batches(table.schema, table.to_batches())


def polars_rows(source):
    frame = pl.DataFrame(source)
    return frame.schema, pa.table(frame).to_pylist()


def duckdb_rows(source):
    return duckdb.from_arrow(source).select("x::varchar, typeof(x)").fetchall()


@pytest.mark.parametrize("read", [polars_rows, duckdb_rows])
@pytest.mark.parametrize("name", ARRAYS)
def test_polars_and_duckdb_read_a_table_as_they_read_pyarrows(name, read):
    for shape in SHAPES.values():
        table = pa.table({"x": shape(ARRAYS[name])})
        expected = outcome(read, stream_of(table))
        assert outcome(read, towpath.table(table)) == expected
        if expected == "refused":
            break  # The library lacks the type.


NOT_IN_POLARS = ["union", "run_end", "list_view", "interval", "decimal256", "(5, -2)", "+05:30"]
NOT_IN_POLARS += ["binary[0]", "tagged"]  # The last has metadata that is not UTF-8.


def plain(column):
    """Its values, apart from the types that Polars gives them."""
    column = pa.chunked_array(column)
    if pa.types.is_date64(column.type):
        return column.cast(pa.timestamp("ms")).to_pylist()
    return [item.bytes if hasattr(item, "bytes") else item for item in column.to_pylist()]


@pytest.mark.parametrize("name", ARRAYS)
def test_every_arrow_type_reaches_polars_as_explain_says(name):
    for shape in SHAPES.values():
        column = shape(ARRAYS[name])
        for source in column, pa.table({"x": column}):
            verdict = explain(source, "polars")
            if verdict.action == "refused":
                assert any(part in name for part in NOT_IN_POLARS), verdict
                assert_refused(source, "polars", (TypeError, ExchangeError), "Polars")
                continue
            result, copy = (pl.DataFrame(convert(source, "polars", c))[:, 0] for c in (None, True))
            assert plain(result) == plain(copy) == plain(column)
            if len(column) and spans(result):
                assert lies_within(result, column) == (verdict.action == "shares"), verdict
                assert not lies_within(copy, column)
            if verdict.action == "copies":
                with pytest.raises(CopyNeeded, match="own layout"):
                    convert(source, "polars", copy=False)


NESTINGS = {
    "flat": lambda array: array,
    "list": lambda array: pa.ListArray.from_arrays([0, 1, 2], array),
    "struct": lambda array: pa.StructArray.from_arrays([array], ["a"]),
    "map": lambda array: pa.MapArray.from_arrays([0, 1, 2], [1, 2], array),
}


@pytest.mark.parametrize("nesting", NESTINGS)
@pytest.mark.parametrize(
    ("kind", "fits", "too_far", "why"),
    [
        (pa.timestamp("s"), 2**63 // 1000, 2**63 // 1000 + 1, "overflow"),
        (pa.duration("s"), -(2**63 // 1000), -(2**62), "overflow"),
        (pa.time32("s"), 86_399, 86_400, "24:00"),
        (pa.time64("ns"), 86_400 * 10**9 - 1, -1, "within one day"),
    ],
    ids=str,
)
def test_a_time_that_polars_would_change_is_refused(kind, fits, too_far, why, nesting):
    array = NESTINGS[nesting](pa.array([too_far, fits], kind))
    assert_refused(pa.table({"x": array}), "polars", ExchangeError, why)
    assert len(convert(array[1:], "polars")) == 1


@pytest.mark.parametrize(("kind", "past"), [(pa.float64(), 4), (pa.decimal128(9, 0), 8)], ids=str)
def test_polars_copies_unaligned_items_so_that_is_reported(kind, past):
    items = pa.array([1, 2], kind).buffers()[1].to_pybytes()
    room = pa.allocate_buffer(past + len(items))
    memoryview(room).cast("B")[past:] = items
    array = pa.Array.from_buffers(kind, 2, [None, room[past:]])
    assert "not aligned" in explain(array, "polars")
    assert convert(array, "polars").to_list() == [1, 2]
    with pytest.raises(CopyNeeded, match="not aligned"):
        convert(array, "polars", copy=False)


def test_no_row_is_lost_where_a_chunk_of_lists_has_no_categories():
    kind = pa.list_(pa.dictionary(pa.int8(), pa.string()))
    column = pa.chunked_array([[[], None], [["a"], ["b", "a"]], [[]]], kind)
    assert convert(column, "polars").to_list() == column.to_pylist()
    assert convert(pa.table({"x": column}), "polars")["x"].to_list() == column.to_pylist()


def test_explain_says_that_wide_dates_become_datetimes():
    dates = pa.array([datetime.date(2020, 1, 2)], pa.date64())
    assert "makes datetimes of the dates" in explain(dates, "polars")


def test_polars_refuses_duplicate_names_and_keeps_odd_ones():
    assert_refused(pa.table([[1], [2]], names=["a", "a"]), "polars", ExchangeError, "'a'")
    names = ["", "*", "^b$"]
    frame = convert(pa.table([pa.chunked_array([[1], [2]])] * 3, names=names), "polars")
    assert frame.columns == convert(frame, "pyarrow").column_names == names


POLARS_COLUMNS = [
    pl.Series([1, None, 2**63], dtype=pl.UInt64),
    pl.Series([1.5, None, -0.0], dtype=pl.Float32),
    pl.Series([True, None, False]),
    pl.Series(["a", None, "long enough to lie outside its view"]),
    pl.Series([b"\xff", None, b""]),
    pl.Series([Decimal("1.25"), None, Decimal(-3)]),
    pl.Series([datetime.date(1, 1, 1), None, datetime.date(9999, 12, 31)]),
    pl.Series([datetime.time(23, 59), None, datetime.time()]),
    pl.Series([1, None, -1], dtype=pl.Duration("us")),
    pl.Series([1, None, -1]).cast(pl.Datetime("ms", "Asia/Kolkata")),
    pl.Series(["b", None, "a"], dtype=pl.Categorical),
    pl.Series(["b", None, "a"], dtype=pl.Enum(["c", "b", "a"])),
    pl.Series([[1], None, [None, 2]]),
    pl.Series([["a"], None, []], dtype=pl.List(pl.Categorical)),
    pl.Series([[1, 2], None, [3, 4]], dtype=pl.Array(pl.Int8, 2)),
    pl.Series([{"a": 1}, None, {"a": None}]),
    pl.Series(pa.array([[(1, 2)], None, []], pa.map_(pa.int8(), pa.int8()))),
]


@pytest.mark.parametrize("column", POLARS_COLUMNS, ids=lambda column: str(column.dtype))
def test_polars_as_a_producer(column):
    column = column.rename("x")
    twice = pl.concat([column, column[1:]], rechunk=False)
    for series in column, twice:
        for source in series, series.to_frame():
            verdict, result = explain(source, "pyarrow"), convert(source, "pyarrow")
            result = result["x"] if isinstance(result, pa.Table) else result
            assert result.to_pylist() == pa.chunked_array(series).to_pylist()
            assert lies_within(result, series) == (verdict.action == "shares"), verdict
        through_table = convert(towpath.table(series.to_frame()), "polars")["x"]
        for back in through_table, convert(series, "polars", copy=True):
            assert (back.name, back.dtype, back.to_list()) == ("x", series.dtype, series.to_list())


def test_a_frame_whose_chunks_do_not_line_up_is_shared_and_left_as_it_is():
    def column(name, *counts):
        return pl.concat([pl.Series(name, floats(count)) for count in counts], rechunk=False)

    columns = [column("a", 9), column("b", 2, 7), column("c", 4, 0, 1, 4)]
    frame = pl.DataFrame(columns)
    counts = frame.n_chunks("all")
    table = convert(frame, "pyarrow", copy=False)
    for source in columns:
        assert table[source.name].to_pylist() == source.to_list()
        assert lies_within(table[source.name], source)
    assert values(convert(frame, "numpy")).tolist() == values(table).tolist()
    assert frame.n_chunks("all") == counts
    assert explain(frame.select("b"), "numpy").action == "copies"


def test_objects_never_leave_polars():
    objects = pl.Series("things", [object()])
    for to in "pyarrow", "pandas":
        assert_refused(objects.to_frame(), to, TypeError, "cast or drop column 'things'")
    with pytest.raises(TypeError):
        convert(objects, "numpy")
    assert convert(objects, "polars").to_list() == objects.to_list()


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128])
def test_128_bit_integers_go_only_back_to_polars(dtype):
    frame = pl.DataFrame({"x": [2**100, None]}, {"x": dtype})
    for copy in None, True, False:
        assert convert(towpath.table(frame), "polars", copy).equals(frame)
    for to in "numpy", "pyarrow", "pandas":
        assert explain(frame, to).action == "refused"


def test_a_lazy_frame_is_refused_but_its_batches_are_read():
    lazy = pl.LazyFrame({"a": [1, 2]})
    for to in "numpy", "pyarrow", "polars":
        assert_refused(lazy, to, TypeError, "collect it first")
    assert convert(lazy.collect_batches(), "pyarrow").to_pydict() == {"a": [1, 2]}


def test_an_enum_keeps_its_order():
    frame = pl.DataFrame({"x": ["a", "b"]}, {"x": pl.Enum(["c", "b", "a"])})
    assert "order" not in explain(towpath.table(frame), "polars")
    assert convert(frame, "pandas")["x"].dtype == pd.CategoricalDtype(["c", "b", "a"], ordered=True)


def test_pandas_to_polars_and_back():
    frame = pd.DataFrame(
        {
            "whole": [2**63 - 1, 0, -1],
            "real": [0.5, np.nan, -np.inf],
            "flag": [True, False, True],
            "nullable": pd.array([2**53 + 1, None, 0], "Int64"),
            "text": ["a", None, "é" * 20],
            "kind": pd.Categorical(["x", "y", "x"]),
            "when": pd.to_datetime([0, None, 2**60], utc=True).tz_convert("Europe/Paris"),
            "span": pd.to_timedelta([1, None, -1]),
        }
    )
    there = convert(frame, "polars")
    assert there["real"].to_list() == [0.5, None, -np.inf]
    assert address(there["whole"]) == address(frame["whole"])
    pd.testing.assert_frame_equal(convert(there, "pandas"), frame, check_exact=True)


def test_an_index_goes_to_polars_as_a_column():
    frame = pd.DataFrame({"a": [1, 2]}, pd.Index([7, 5], name="key"))
    assert convert(frame, "polars").to_dict(as_series=False) == {"a": [1, 2], "key": [7, 5]}
    assert "the index goes along as a column" in explain(frame, "polars")


def test_duckdb_finds_a_table_by_name_and_reads_it_many_times():
    numbers = towpath.table(pd.DataFrame({"k": [1, 2, 1], "v": [0.5, np.nan, 2.0]}))
    query = "select count(*), sum(a.v) from numbers a join numbers b using (k) where b.k = 1"
    assert duckdb.sql(query).fetchall() == duckdb.sql(query).fetchall() == [(4, 5.0)]
    assert duckdb.sql("select v from numbers").fetchall() == [(0.5,), (None,), (2.0,)]
    assert numbers.shape == (3, 2)


def test_duckdb_as_a_producer():
    query = """select i, i / 4 as real, i::varchar as text, [i, null] as list, {'a': i} as struct,
        map {i: 'x'} as map, 'b'::enum('a', 'b') as enum, i::decimal(9, 2) as decimal, uuid
        '00000000-0000-0000-0000-000000000001' as id, to_days(i::int) as span, union_value(n := i)
        as choice, date '2020-01-02' as day, null as nothing from range(5000) numbers(i)"""
    relation = duckdb.connect().sql(query)
    table = towpath.table(relation)
    assert pa.table(table).equals(pa.table(relation))
    rows = relation.select("* replace (id::varchar as id)").fetchall()
    assert duckdb.from_arrow(table).select("* replace (id::varchar as id)").fetchall() == rows
    assert convert(relation.select("i, text"), "polars").row(4999) == (4999, "4999")
    assert convert(relation.select("i, text"), "pandas").iloc[-1].tolist() == [4999, "4999"]
    assert_refused(relation, "polars", TypeError, "columns 'span', 'choice'")


TABLES = {
    "pyarrow": lambda table: table,
    "chunked": lambda table: pa.concat_tables([table[:7], table[7:]]),
    "polars": pl.DataFrame,
    "pandas": lambda table: table.to_pandas(),
    "duckdb": duckdb.from_arrow,
    "towpath": towpath.table,
}


@pytest.mark.parametrize("to", TENSOR_LIBRARIES)
@pytest.mark.parametrize("library", TABLES)
def test_a_table_of_numbers_is_one_matrix(library, to):
    rows = np.arange(300)
    columns = {"a": rows.astype("i2"), "b": np.where(rows % 7, rows / 4, np.nan).astype("f4")}
    table = pa.table({name: pa.array(c, from_pandas=True) for name, c in columns.items()})
    source = TABLES[library](table)
    result = values(convert(source, to))
    np.testing.assert_array_equal(result, np.column_stack(list(columns.values())), strict=True)
    assert explain(source, to).action == "copies"
    with pytest.raises(CopyNeeded):
        convert(source, to, copy=False)
    named = TABLES[library](table.append_column("name", pa.array(["x"] * 300)))
    assert_refused(named, to, TypeError, "column 'name'")
