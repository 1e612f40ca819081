"""The C API's group-by and join on pyarrow's own data. tests/c checks them against a reference."""

from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from extension import PROBE, load_extension

# In the order of the header's constants.
STATISTICS = ["size", "count", "sum", "mean", "median", "variance", "min", "max", "first", "last"]
JOINS = ["inner", "left", "right", "outer"]

TEXTS = ["b", None, "a string too long to be inline", "b"]
COLUMNS = [
    *(
        pa.array([2, None, 1, 2], kind)
        for kind in ["int8", "uint64", "date32", "time64[ns]", "duration[s]"]
    ),
    *(
        pa.array(TEXTS, kind)
        for kind in ["string", "large_string", "string_view", "binary", "binary_view"]
    ),
    pa.array([2, None, 1, 2], pa.timestamp("ms", "Asia/Tokyo")),
    pa.array([2, None, 1, 2], "float32").cast("float16"),
    pa.array([True, None, False, True]),
    pa.array([Decimal("1.5"), None, Decimal("-1.5"), Decimal("1.5")]),
    pa.array([b"b" * 16, None, b"a" * 16, b"b" * 16], pa.uuid()),
    pa.array(TEXTS).dictionary_encode(),
]


def checked(result):
    table = pa.table(result)
    table.validate(full=True)
    return table


def group_by(table, keys, *summaries):
    """Each summary is a statistic, and then perhaps a column and a name."""
    padded = [(STATISTICS.index(name), *rest, None, None)[:3] for name, *rest in summaries]
    return checked(load_extension(PROBE).group_by(table, keys, padded))


def join(left, right, keys, how="inner"):
    pairs = [key if isinstance(key, tuple) else (key, None) for key in keys]
    return checked(load_extension(PROBE).join(left, right, pairs, JOINS.index(how)))


def encoded(indices, entries, ordered=False):
    return pa.DictionaryArray.from_arrays(pa.array(indices, "int8"), entries, ordered=ordered)


@pytest.mark.parametrize("column", COLUMNS, ids=lambda column: str(column.type))
def test_a_column_keeps_its_type(column):
    values = column.to_pylist()
    table = pa.table({"x": pa.chunked_array([column[:1], column[1:]]), "one": [1] * 4})
    groups = group_by(table, ["x"], ["size"])
    assert groups.to_pydict() == {"x": values[:3], "size": [2, 1, 1]}
    extremes = group_by(table, ["one"], ["min", "x"], ["max", "x"])
    assert extremes.to_pylist() == [{"one": 1, "x_min": values[2], "x_max": values[0]}]
    joined = join(table.slice(0, 2), table.slice(2), ["x"], "outer")
    assert joined["x"].to_pylist() == [values[2], values[0], None]
    assert groups["x"].type == extremes["x_min"].type == joined["x"].type == column.type


def test_statistics_equal_pandas():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"key": random.integers(1000, size=200_000), "x": random.random(200_000)})
    frame.loc[::7, "x"] = None
    result = group_by(frame, ["key"], *([name, "x", name] for name in STATISTICS)).to_pandas()
    names = {name: name.replace("variance", "var") for name in STATISTICS}
    expected = frame.groupby("key", sort=False)["x"].agg(**names).reset_index()
    pd.testing.assert_frame_equal(result, expected, rtol=1e-12)


@pytest.mark.parametrize("how", JOINS)
def test_joins_equal_pandas(how):
    random = np.random.default_rng(0)
    left, right = (
        pd.DataFrame(
            {
                "a": random.integers(500, size=rows),
                "b": random.integers(300, size=rows).astype(str),
                "x": random.random(rows),
            }
        )
        for rows in (150_000, 70_000)
    )
    expected = left.merge(right, how, ["a", "b"], suffixes=("", "_right"))
    pd.testing.assert_frame_equal(join(left, right, ["a", "b"], how).to_pandas(), expected)


def test_clashing_names_take_a_suffix_until_they_are_unique():
    left = pa.table({"id": [1], "x": [2], "x_right": [3], "to": [4]})
    right = pa.table({"id": [5], "x": [6], "x_right": [7], "to": [1], "id_right": [8]})
    assert list(join(left, right, [("id", "to")]).to_pylist()[0].items())[4:] == [
        ("id_right_right", 5),
        ("x_right_right", 6),
        ("x_right_right_right", 7),
        ("to_right", 1),
        ("id_right", 8),
    ]


@pytest.mark.parametrize(
    ("left", "right", "merged"),
    [
        (pa.array([1], "int8"), pa.array([2**32 - 1], "uint32"), pa.int64()),
        (pa.array([1], "uint8"), pa.array([2**64 - 1], "uint64"), pa.uint64()),
        (pa.array([0.5], "float32"), pa.array([0.6]), pa.float64()),
        (pa.array(["a"], "string_view"), pa.array(["b"]), pa.string_view()),
        (encoded([0], ["a"]), pa.array(["b"], "large_string"), pa.string()),
        (
            pa.array([0], pa.timestamp("us", "Asia/Tokyo")),
            pa.array([datetime(2000, 1, 1, tzinfo=UTC)]),
            pa.timestamp("us", "Asia/Tokyo"),
        ),
    ],
)
def test_an_outer_key_holds_both_sides(left, right, merged):
    key = join(pa.table({"k": left}), pa.table({"k": right}), ["k"], "outer")["k"]
    assert (key.type, key.to_pylist()) == (merged, left.to_pylist() + right.to_pylist())


@pytest.mark.parametrize(("count", "index"), [(128, pa.int8()), (129, pa.int16())])
def test_indices_widen_when_merged_dictionaries_need_it(count, index):
    chunks = [encoded(range(100), np.arange(100) + start) for start in (0, count - 100)]
    key = group_by(pa.table({"k": pa.chunked_array(chunks)}), ["k"])["k"]
    assert (key.type.index_type, key.to_pylist()) == (index, list(range(count)))


@pytest.mark.parametrize(
    ("later", "ordered"), [(["low", "high", "top"], True), (["high", "low"], False)]
)
def test_an_ordered_dictionary_gives_the_order(later, ordered):
    sizes = pa.chunked_array([encoded([1, 0], ["low", "high"], True), encoded([0], later, True)])
    lowest = group_by(pa.table({"k": [1] * 3, "x": sizes}), ["k"], ["min", "x"])["x_min"]
    assert (lowest.to_pylist(), lowest.type.ordered) == (["low"], ordered)


def test_intervals_are_carried_but_not_compared():
    table = pa.table({"k": [1, 2], "x": [pa.MonthDayNano([1, 2, 3]), None]})
    assert join(table, table.select(["k"]), ["k"]).equals(table)
    assert group_by(table, ["k"], ["last", "x", "x"]).equals(table)
    with pytest.raises(TypeError, match=r'column "x" .* cannot compare intervals'):
        group_by(table, ["x"])
