"""Every Arrow type into a Table and out again, with pyarrow on both sides."""

import inspect
import weakref

import numpy as np
import pyarrow as pa
import pytest

from arrow_samples import ARRAYS, ROWS
from arrow_structs import offering
from towpath import _engine

table = _engine.import_table

CUTS = {
    "whole": lambda array: [array],
    "sliced": lambda array: [array.slice(3, 77)],
    "chunked": lambda array: [array.slice(65), array.slice(9, 0), array.slice(1, 9), array],
    "empty": lambda array: [array.slice(5, 0)],
    "no batches": lambda array: [],
}
every_type = pytest.mark.parametrize("array", ARRAYS.values(), ids=ARRAYS)
every_cut = pytest.mark.parametrize("cut", CUTS.values(), ids=CUTS)


def source_of(array, cut):
    fields = [pa.field("é", array.type, metadata={b"\0k": b"\xff"}), pa.field("", pa.int8(), False)]
    schema = pa.schema(fields, metadata={"key": "", "other": "value"})
    batches = [
        pa.record_batch([chunk, pa.array([1] * len(chunk), pa.int8())], schema=schema)
        for chunk in cut(array)
    ]
    return pa.Table.from_batches(batches, schema)


def addresses(column):
    """Those of the buffers that hold bytes, in the chunks that have rows."""
    arrays = [chunk for chunk in column.chunks if len(chunk)]
    arrays += [array.dictionary for array in arrays if pa.types.is_dictionary(array.type)]
    return {buffer.address for array in arrays for buffer in array.buffers() if buffer}


def check_equal(result, expected):
    result.validate(full=True)
    assert result.equals(expected, check_metadata=True)


@every_type
@every_cut
def test_round_trip_shares_every_buffer(array, cut):
    source = source_of(array, cut)
    shared = table(source)
    assert shared.shape == source.shape
    for result in (
        pa.table(shared),
        pa.table(table(offering(device_stream=shared.__arrow_c_device_stream__))),
    ):
        check_equal(result, source)
        assert addresses(result[0]) == addresses(
            pa.table(offering(stream=source.__arrow_c_stream__))[0]
        )
        assert addresses(result[0]) <= addresses(source[0])


@every_type
@every_cut
def test_copy_shares_nothing(array, cut):
    source = source_of(array, cut)
    result = pa.table(table(source)._copy())
    check_equal(result, source)
    assert not addresses(result[0]) & addresses(source[0])


@every_type
@every_cut
def test_column(array, cut):
    source = source_of(array, cut)[0]
    column = table(source, as_column=True)._column(0)
    assert len(column) == len(source)
    assert pa.chunked_array(column).equals(source)
    if source.num_chunks <= 1:
        result = pa.array(column)
        result.validate(full=True)
        assert pa.chunked_array([result]).equals(source)


@every_type
def test_offset_of_a_struct_adds_to_those_of_its_children(array):
    rows = pa.StructArray.from_arrays([array.slice(5)], ["c"]).slice(6, 100)
    for shared in table(rows), table(rows)._copy():
        check_equal(pa.record_batch(shared), pa.record_batch({"c": array.slice(11, 100)}))


def test_bits_from_every_position():
    values = pa.array([None if i % 5 == 0 else i % 3 == 0 for i in range(ROWS)])
    for first in range(10):
        for count in [*range(18), 63, 64, 65, 72, 129]:
            shared = table(pa.StructArray.from_arrays([values], ["c"]).slice(first, count))
            expected = values.slice(first, count)
            assert shared._fields()[0][3] == expected.null_count
            assert pa.array(shared._copy()._column(0)).equals(expected)


def large_arrays():
    numbers = pa.array(np.arange(100_000, dtype=np.int32))
    texts = pa.array([f"{i:020}" for i in range(100_000)])
    ids, ones = pa.array(np.zeros(100_000, np.int8)), pa.array(np.ones(100_000, np.int32))
    yield from (numbers, texts, texts.cast(pa.string_view()))
    yield pa.ListArray.from_arrays(numbers, texts)
    yield pa.ListViewArray.from_arrays(numbers, ones, texts)
    yield pa.FixedSizeListArray.from_arrays(texts, 1)
    yield pa.StructArray.from_arrays([texts], ["t"])
    yield pa.UnionArray.from_sparse(ids, [texts])
    yield pa.UnionArray.from_dense(ids, numbers, [texts])
    yield pa.RunEndEncodedArray.from_arrays(numbers.slice(1), texts.slice(1))


def test_copy_of_a_slice_is_small():
    for array in large_arrays():
        result = pa.array(table(array.slice(50_001, 10), as_column=True)._copy()._column(0))
        assert result.equals(array.slice(50_001, 10))
        assert result.get_total_buffer_size() < 1000, array.type


def test_batches_share_one_copy_of_their_dictionary():
    first, second = (pa.array(words * 9).dictionary_encode() for words in (["a", "b"], ["c"]))
    source = pa.chunked_array([first.slice(0, 5), first.slice(5, 5), first.slice(10), second])
    result = pa.chunked_array(table(source)._copy()._column(0))
    assert result.equals(source)
    assert len({chunk.dictionary.buffers()[2].address for chunk in result.chunks}) == 2


def test_null_struct_over_an_empty_dictionary():
    kind = pa.struct([("word", pa.dictionary(pa.int8(), pa.string()))])
    source = pa.table({"c": pa.array([None] * 3, kind)})
    assert pa.table(table(source.slice(1))).to_pydict() == {"c": [None, None]}


def test_which_types_become_columns():
    points = pa.array([{"x": 1, "y": 2}])
    assert table(points).column_names == ["x", "y"]
    assert table(points, as_column=True).shape == (1, 1)
    assert pa.array(table(table(points), as_column=True)._column(0)).equals(points)
    assert table(pa.array([1, 2, 3])).shape == (3, 1)
    tagged = next(array for name, array in ARRAYS.items() if "tagged" in name)
    assert pa.table(table(tagged))[0].type == tagged.type
    with pytest.raises(_engine.ExchangeError, match="null rows"):
        table(pa.array([{"x": 1}, None]))


def test_rows_without_columns():
    source = pa.table({"a": [1, 2, 3]}).select([])
    assert pa.table(table(source)).shape == pa.table(table(source)._copy()).shape == (3, 0)


def test_attributes():
    shared = table(pa.table([[1, 2, 3], ["a", None, "c"]], names=["é", "é"]))
    assert (shared.num_rows, shared.num_columns, len(shared)) == (3, 2, 3)
    assert (shared.column_names, shared.device) == (["é", "é"], "cpu")
    assert repr(shared) == "<towpath.Table shape=(3, 2) columns=['é', 'é'] device='cpu'>"
    assert "'9']... device" in repr(table(pa.table({str(i): [i] for i in range(11)})))
    assert table(shared) is shared
    assert weakref.ref(shared)() is shared
    assert str(inspect.signature(shared.__arrow_c_array__)) == "(requested_schema=None)"
    with pytest.raises(TypeError, match="cannot create"):
        type(shared)()
    for index in -1, 2:
        with pytest.raises(IndexError):
            shared._column(index)


def test_description():
    words = pa.DictionaryArray.from_arrays(
        pa.array([0, None], pa.int8()), ["a", None], ordered=True
    )
    batch = pa.record_batch({"l": [[1, None, None], None], "w": words}, metadata={b"k\0": b"\xff"})
    shared = table(pa.Table.from_batches([batch, batch]))
    assert shared._batch_count == 2
    assert shared._metadata() == {b"k\0": b"\xff"}
    assert shared._fields() == (
        ("l", "+l", 2, 2, (("item", "l", 2, 4, (), None),), None),
        ("w", "c", 3, 2, (), ("", "u", 2, 2, (), None)),
    )
    assert table(words)._metadata() == {}


@pytest.mark.parametrize("batches", [0, 1, 2])
def test_array_methods_exist_for_at_most_one_batch(batches):
    batch = pa.record_batch({"a": [1]})
    shared = table(pa.Table.from_batches([batch] * batches, batch.schema))
    for name in "__arrow_c_array__", "__arrow_c_device_array__":
        assert hasattr(shared, name) == hasattr(shared._column(0), name) == (batches < 2)


@pytest.mark.parametrize("kind", ["array", "stream", "device_array", "device_stream"])
def test_arguments_of_exports(kind):
    source = pa.table({"a": [1, 2]})
    export = getattr(table(source), f"__arrow_c_{kind}__")
    request = pa.schema({"a": pa.int8()}).__arrow_c_schema__()
    for capsules in export(None), export(request), export(requested_schema=request):
        check_equal(pa.table(table(offering(**{kind: lambda given=capsules: given}))), source)
    with pytest.raises(ValueError, match="has 0 fields, but the data has 1"):
        export(pa.schema([]).__arrow_c_schema__())
    with pytest.raises(TypeError, match="arrow_schema"):
        export(source.schema)
    with pytest.raises(TypeError, match="twice"):
        export(None, requested_schema=None)
    with pytest.raises(NotImplementedError if "device" in kind else TypeError, match="'future'"):
        export(future=1)
    if "device" in kind:
        assert export(future=None)


def test_schema_alone():
    source = source_of(ARRAYS["string"], CUTS["whole"])
    reader = source.to_reader()
    for shared in table(source.schema), table(reader, schema_only=True):
        check_equal(pa.table(shared), source.schema.empty_table())
        assert shared._batch_count == 0
    assert table(pa.array([1]), schema_only=True).shape == table(pa.int8()).shape == (0, 1)
