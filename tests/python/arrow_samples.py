"""A pyarrow array of every type, each with `ROWS` rows, and with nulls where it can have them."""

from decimal import Decimal

import pyarrow as pa

ROWS = 150


class Tagged(pa.ExtensionType):
    def __init__(self, storage):
        super().__init__(storage, "towpath.tests.tagged")

    def __arrow_ext_serialize__(self):
        return b"\x00\xff"

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls(storage)


pa.register_extension_type(Tagged(pa.int8()))


def build(value, kind):
    return pa.array([None if i % 7 == 3 else value(i) for i in range(ROWS)], kind)


def text(i):
    return f"é{i}" * (i % 9)


def items(i):
    return [None if j == 2 else i + j for j in range(i % 5)]


def flat_arrays():
    numbers = [pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32()]
    numbers += [pa.uint64(), pa.float32(), pa.float64(), pa.date32()]
    numbers += [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")]
    for unit, zone in [("s", None), ("ms", "UTC"), ("us", "Europe/Paris"), ("ns", "+05:30")]:
        numbers += [pa.timestamp(unit, zone), pa.duration(unit)]
    decimals = [pa.decimal32(9, 2), pa.decimal64(18, 2), pa.decimal128(38, 2), pa.decimal256(76, 2)]
    strings = [pa.string(), pa.large_string(), pa.string_view()]
    binaries = [pa.binary(), pa.large_binary(), pa.binary_view()]
    yield from (build(lambda i: i % 100, kind) for kind in numbers)
    yield from (build(lambda i: Decimal(i) / 4, kind) for kind in decimals)
    yield from (build(text, kind) for kind in strings)
    yield from (build(lambda i: text(i).encode(), kind) for kind in binaries)
    yield pa.nulls(ROWS)
    yield build(lambda i: i * 86_400_000, pa.date64())
    yield build(lambda i: i % 3 == 0, pa.bool_())
    yield build(float, pa.float32()).cast(pa.float16())
    yield build(lambda i: Decimal(100 * i), pa.decimal128(5, -2))
    yield build(lambda i: b"%03d" % i, pa.binary(3))
    yield build(lambda i: b"", pa.binary(0))
    yield build(lambda i: (i, -i, 7 * i), pa.month_day_nano_interval())
    yield build(lambda i: b"%016d" % i, pa.binary(16)).cast(pa.uuid())


def nested_arrays():
    for kind in pa.list_, pa.large_list, pa.list_view, pa.large_list_view:
        yield build(items, kind(pa.int32()))
    point = pa.struct([pa.field("x", pa.int64(), metadata={"unit": "m"}), ("y", pa.string())])
    points = build(lambda i: {"x": i, "y": text(i)}, point)
    yield points
    yield pa.ExtensionArray.from_storage(Tagged(point), points)
    yield build(lambda i: {}, pa.struct([]))
    yield build(lambda i: [text(i), None], pa.list_(pa.string(), 2))
    yield build(lambda i: [], pa.list_(pa.int8(), 0))
    yield build(lambda i: [("a", i), (f"b{i}", None)], pa.map_(pa.string(), pa.int16(), True))
    yield build(
        lambda i: [{"a": [text(i)]}], pa.list_(pa.struct([("a", pa.list_(pa.string_view()))]))
    )


def encoded_arrays():
    numbers, texts = build(int, pa.int64()), build(text, pa.string())
    ids = pa.array([5 if i % 3 else 127 for i in range(ROWS)], pa.int8())
    yield pa.UnionArray.from_sparse(ids, [numbers, texts], ["n", "t"], [5, 127])
    offsets = pa.array([i // 2 for i in range(ROWS)], pa.int32())
    yield pa.UnionArray.from_dense(ids, offsets, [numbers, texts], ["n", "t"], [5, 127])
    for kind in pa.int16(), pa.int32(), pa.int64():
        ends = pa.array([1, 2, 9, 64, 65, ROWS], kind)
        yield pa.RunEndEncodedArray.from_arrays(ends, texts.slice(1, 6))
    for kind in pa.int8(), pa.uint8(), pa.int16(), pa.uint32(), pa.int64(), pa.uint64():
        indices = build(lambda i: i % 100, kind)
        yield pa.DictionaryArray.from_arrays(indices, texts.slice(3), ordered=kind == pa.int8())
    yield pa.DictionaryArray.from_arrays(build(int, pa.int32()), build(items, pa.list_(pa.int16())))


ARRAYS = {str(array.type): array for array in [*flat_arrays(), *nested_arrays(), *encoded_arrays()]}
# Concatenation leaves each part's bytes in a buffer of their own.
ARRAYS["views of many buffers"] = pa.concat_arrays(
    [pa.array([text(i), None, "x" * (13 + i)], pa.string_view()) for i in range(ROWS // 3)]
)
