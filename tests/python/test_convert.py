"""`convert` and `explain` among NumPy, pyarrow and pandas. tests/ecosystem has the others."""

import itertools
import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import towpath
from layouts import DTYPES, LAYOUTS, assert_same_bits, assert_shares, laid_out, random_bits
from towpath import CopyNeeded, ExchangeError, _engine, convert, explain
from towpath.exchange.registry import SHORTCUTS, SOURCES, TARGETS


def columns_of(result):
    """Each as an ndarray, in the result's own memory if it has any."""
    if isinstance(result, pa.Table):
        return [column.chunk(0).to_numpy(zero_copy_only=False) for column in result.columns]
    array = np.asarray(result)
    return list(array.T) if array.ndim == 2 else [array]


@pytest.mark.parametrize("to", ["numpy", "pyarrow", "pandas"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("ndim", [1, 2])
def test_arrays_keep_their_bits_and_explain_tells_the_truth(to, layout, ndim):
    for dtype in DTYPES:
        source = laid_out(layout, dtype)
        source = (
            source[(0,) * max(source.ndim - ndim, 0) + (...,)]
            if source.size
            else source[0].T[..., :0]
        )
        verdict = explain(source, to)
        if (to != "numpy" and source.ndim == 0) or (to == "pyarrow" and "complex" in dtype):
            assert verdict.action == "refused"
            with pytest.raises(TypeError) as refusal:
                convert(source, to)
            assert str(refusal.value) == verdict.reason
            continue
        for copy in (None, True):
            pairs = list(
                zip(columns_of(convert(source, to, copy)), columns_of(source), strict=True)
            )
            for column, expected in pairs:
                assert_same_bits(column, expected)
                assert not source.size or np.shares_memory(column, source) == (
                    not copy and verdict.action == "shares"
                )
        if verdict.action == "shares":
            convert(source, to, copy=False)
        else:
            with pytest.raises(CopyNeeded, match="copy=False"):
                convert(source, to, copy=False)


@pytest.mark.parametrize("to", ["numpy", "pyarrow", "pandas"])
@pytest.mark.parametrize(
    "make", [np.asarray, pa.array, lambda row: pd.Series(row, name="n", copy=False)]
)
@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32"])
def test_the_shortcut_gives_what_the_long_way_gives(to, make, dtype):
    values = random_bits(dtype, 1000)
    source = make(values)
    expected = TARGETS[to].receive(source, SOURCES[type(source)], None)
    if SOURCES[type(source)] is TARGETS[to]:
        assert SHORTCUTS[type(source), to] is None
        return
    actual = SHORTCUTS[type(source), to](source)
    assert type(actual) is type(expected)
    if to == "pyarrow":
        assert (actual.type, actual.null_count) == (expected.type, expected.null_count)
        assert actual.buffers()[1].address == values.ctypes.data
    else:
        assert_shares(actual, values)
        assert np.asarray(actual).flags.writeable == np.asarray(expected).flags.writeable
    if to == "pandas":
        pd.testing.assert_series_equal(actual, expected, check_index_type=True)
        actual[0] = actual[1]
        assert not np.shares_memory(actual, values)


def test_result_types():
    row, matrix = np.arange(3), np.ones((3, 2))
    assert convert(row, "numpy") is row
    assert isinstance(convert(row, "pyarrow"), pa.Array)
    assert convert(matrix, "pyarrow").column_names == ["0", "1"]
    pd.testing.assert_series_equal(convert([0, 1, 2], "pandas"), pd.Series(row))
    pd.testing.assert_frame_equal(convert(matrix, "pandas"), pd.DataFrame(matrix))
    assert convert(np.array([np.nan]), "pyarrow").null_count == 0
    assert "reshape" in explain(np.ones((1, 1, 1)), "pandas")


def test_misuse():
    for call in (convert, explain):
        with pytest.raises(ValueError, match=r"unknown library 'arrow'.*'pyarrow'"):
            call([1], "arrow")
    with pytest.raises(TypeError, match="copy"):
        convert([1], "numpy", copy="no")
    with pytest.raises(CopyNeeded):
        convert([1], "numpy", copy=np.False_)
    assert explain(object(), "numpy").action == "refused"


def test_an_explanation_is_a_sentence():
    verdict = explain(np.ones(4)[::2], "pyarrow")
    assert verdict == "copies: the array is not contiguous, which pyarrow cannot take"
    assert pickle.loads(pickle.dumps(verdict)).action == "copies"


def test_explain_neither_copies_an_array_nor_reads_a_stream():
    vast = np.broadcast_to(1.0, 2**50)
    assert [explain(vast, to).action for to in ("numpy", "pyarrow", "pandas")] == [
        "shares",
        "copies",
        "shares",
    ]
    reader = pa.table({"a": [1, 2]}).to_reader()
    assert "schema alone" in explain(reader, "pandas")
    assert convert(reader, "pandas")["a"].tolist() == [1, 2]


@pytest.mark.parametrize("dtype", DTYPES[:12])
@given(
    start=st.integers(0, 20),
    cuts=st.lists(st.integers(0, 700), max_size=3),
    has_nulls=st.booleans(),
)
def test_arrow_columns_as_arrays(dtype, start, cuts, has_nulls):
    _engine.set_step(24)
    values = random_bits(dtype, 720)
    nulls = random_bits("bool", 720, seed=1) & has_nulls
    whole = pa.array(values, mask=nulls)[start:]
    edges = [0, *sorted(cuts), len(whole)]
    source = pa.chunked_array([whole[a:b] for a, b in itertools.pairwise(edges)])
    if has_nulls and values.dtype.kind != "f":
        with pytest.raises(ExchangeError, match=f"null at row {np.argmax(nulls[start:])},"):
            convert(source, "numpy")
        assert np.isnan(towpath.asarray(source, float)).tolist() == nulls[start:].tolist()
        return
    result = convert(source, "numpy")
    assert_same_bits(result[~nulls[start:]], values[start:][~nulls[start:]])
    assert np.isnan(result[nulls[start:]]).all()
    is_one_piece = sum(len(chunk) > 0 for chunk in source.chunks) == 1
    shares = is_one_piece and not has_nulls and dtype != "bool"
    assert (
        np.shares_memory(result, values) == shares == (explain(source, "numpy").action == "shares")
    )
    assert result.flags.writeable != shares


def test_fixed_size_lists_are_axes():
    source = laid_out("c")
    lists = pa.array(towpath.asarray(source))
    assert lists.type == pa.list_(pa.list_(pa.float64(), 5), 4)
    assert np.shares_memory(convert(lists[1:], "numpy"), source)
    assert_same_bits(convert(lists[1:], "numpy"), source[1:])
    assert_same_bits(convert(pa.chunked_array([lists[:1], lists[1:]]), "numpy"), source)
    assert_same_bits(towpath.asarray(pa.array(towpath.asarray(source.T > 0))), source.T > 0)
    gappy = pa.array([None, [1, 2]], pa.list_(pa.int8(), 2))
    assert convert(gappy[1:], "numpy").tolist() == [[1, 2]]
    with pytest.raises(ExchangeError, match="null lists"):
        convert(gappy, "numpy")


@pytest.mark.parametrize(
    "kind", [pd.DataFrame, pa.table, lambda columns: pa.table(columns).to_struct_array()]
)
@given(
    dtypes=st.lists(st.sampled_from(DTYPES[:12]), min_size=1, max_size=4),
    rows=st.sampled_from([0, 1, 1100]),
)
def test_a_table_of_numbers_is_a_matrix(kind, dtypes, rows):
    _engine.set_step(64)
    columns = {
        f"c{i}": ((np.arange(rows) * (i + 1)) % 101).astype(dtype) for i, dtype in enumerate(dtypes)
    }
    assert_same_bits(convert(kind(columns), "numpy"), np.column_stack(list(columns.values())))


def test_a_structs_offset_adds_to_its_childrens():
    struct = pa.StructArray.from_arrays(
        [pa.array([0, 1, 2, 3])[1:], pa.array([None, 5, 6])], ["a", "b"]
    )
    assert convert(struct[1:].cast(struct.type), "pandas").tolist() == [
        {"a": 2, "b": 5},
        {"a": 3, "b": 6},
    ]
    assert convert(struct[1:], "numpy").tolist() == [[2, 5], [3, 6]]


@pytest.mark.parametrize("kind", [pd.DataFrame, pa.table])
@pytest.mark.parametrize("large", [2**53 + 1, -(2**53) - 1, 2**63 - 1, 2**64 - 1])
def test_no_integer_is_rounded_unasked(kind, large):
    _engine.set_step(8)
    ids = np.array([2**62] * 50 + [large] * 50, "u8" if large > 2**63 else "i8")
    source = kind({"x": np.ones(100), "id": ids})
    with pytest.raises(ExchangeError, match=r"column 'id' has an integer past 2\*\*53 at row 50,"):
        convert(source, "numpy")
    assert explain(source, "numpy").action == "refused"
    assert convert(source[:50], "numpy")[0].tolist() == [1, 2**62]
    assert towpath.asarray(source, float)[99, 1].item() == float(large)


def test_nullable_integers_keep_their_nulls_or_are_refused():
    series = pd.Series([2**53 + 1, None], dtype="Int64")
    with pytest.raises(ExchangeError, match="null at row 1"):
        convert(series, "numpy")
    assert convert(series[:1], "numpy").tolist() == [2**53 + 1]
    pd.testing.assert_series_equal(convert(convert(series, "pyarrow"), "pandas"), series)
    hidden = pd.arrays.IntegerArray(np.array([1, 2**53 + 1]), np.array([False, True]))
    np.testing.assert_equal(
        convert(pd.DataFrame({"a": hidden, "b": 0.5}), "numpy"), [[1, 0.5], [np.nan, 0.5]]
    )


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (pa.array(["a"]), "text"),
        (pa.array([1]).dictionary_encode(), "categories"),
        (pa.array([[1]]), "nested"),
        (pa.array([1], pa.timestamp("s")), "times"),
        (pa.array(pd.period_range("2020", periods=1, freq="D")), "extension"),
    ],
)
def test_a_column_that_is_not_numbers_is_named(column, words):
    source = pa.table({"fine": [1], "odd": column})
    with pytest.raises(TypeError, match=f"column 'odd' holds .*{words}"):
        convert(source, "numpy")
    with pytest.raises(TypeError, match="column 'odd' holds"):
        convert(source.to_pandas(), "numpy")


@pytest.mark.parametrize(
    ("source", "action"),
    [
        (np.array(["2020-01-01", "NaT"], "M8[us]"), "shares"),
        (np.array([1, 2], "m8[s]"), "shares"),
        (np.array(["2020-01-01"], "M8[D]"), "copies"),
        (np.array(["é", "a\0b"]), "copies"),
        (np.array(["a", None], object), "copies"),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_times_and_text(source, action):
    assert explain(source, "pyarrow").action == action
    assert convert(convert(source, "pyarrow"), "numpy").tolist() == source.tolist()
    assert not np.shares_memory(convert(convert(source, "pyarrow", copy=True), "numpy"), source)


@pytest.mark.parametrize("dtype", ["M8[10s]", "m8[15ms]", "M8[h]", "M8[M]", "m8[D]", "M8[D]"])
def test_every_unit_of_time_keeps_its_meaning(dtype):
    source = np.array([1, 2**33, "NaT"], dtype)
    np.testing.assert_equal(convert(convert(source, "pyarrow"), "numpy"), source)
    with pytest.raises(ExchangeError):
        convert(np.array([2**62], dtype), "pyarrow")


def test_a_stream_is_read_once():
    chunks = [pa.chunked_array([["a", "b"]])]
    stream = SimpleNamespace(
        __arrow_c_stream__=lambda: chunks.pop().__arrow_c_stream__(),
        __arrow_c_schema__=pa.string().__arrow_c_schema__,
    )
    explain(stream, "numpy")
    assert convert(stream, "numpy").tolist() == ["a", "b"]


def test_a_zone_is_never_dropped():
    with pytest.raises(TypeError, match="zone"):
        convert(pd.Series(pd.date_range("2020", periods=1, tz="Asia/Tokyo")), "numpy")


def test_masks_and_records_become_nulls_and_columns():
    masked = np.ma.array([[1, 2**53 + 1]], mask=[[True, False]])
    assert (
        convert(masked[0], "pyarrow").to_pylist()
        == convert(masked[0], "pandas").replace({pd.NA: None}).tolist()
        == [None, 2**53 + 1]
    )
    assert convert(masked, "pyarrow").to_pylist() == [{"0": None, "1": 2**53 + 1}]
    records = np.array([(1, b"a\0b"), (2, b"")], [("n", ">i4"), ("s", "S3")])
    assert convert(records, "pyarrow").to_pydict() == {"n": [1, 2], "s": [b"a\0b", b""]}


def test_table_of_arrays_and_dicts():
    row = np.arange(3)
    table = pa.table(towpath.table({"a": row, "b": pa.array(list("xyz")), "c": [0.5, 1, 2]}))
    assert table.to_pydict() == {"a": [0, 1, 2], "b": list("xyz"), "c": [0.5, 1, 2]}
    assert np.shares_memory(table["a"].to_numpy(), row)
    assert towpath.table(np.ones((3, 2))).shape == (3, 2)
    assert towpath.table(table.schema).shape == (0, 3)
    assert pa.table(towpath.table(table.to_struct_array()[1:])).equals(table[1:])
    assert not np.shares_memory(pa.table(towpath.table(table, copy=True))["a"].to_numpy(), row)
    with pytest.raises(ExchangeError, match="length"):
        towpath.table({"a": [1], "b": [1, 2]})
    with pytest.raises(TypeError, match="column 'a': it has more than one dimension"):
        towpath.table({"a": np.ones((1, 1))})
    assert pa.table(towpath.table({0: ["x", None]})).to_pydict() == {"0": ["x", None]}
    with pytest.raises(TypeError, match="neither"):
        towpath.table(object())
