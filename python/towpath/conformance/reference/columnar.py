"""Arrow's columnar format, both ways, for the types of the samples and those that stand in."""

import struct
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

from towpath.conformance import samples
from towpath.conformance._reference import peek
from towpath.conformance.reference.memory import Spot, Unreadable, item_at, pack, size_of
from towpath.conformance.rules import Violation

NUMBERS = {"c": "int8", "s": "int16", "i": "int32", "l": "int64"}
NUMBERS |= {format.upper(): f"u{dtype}" for format, dtype in NUMBERS.items()}
NUMBERS |= {"e": "float16", "f": "float32", "g": "float64"}
_FORMATS = {dtype: format for format, dtype in NUMBERS.items()}
_FORMATS |= {"string": "u", "large_string": "U", "binary": "z"}
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_NANOSECONDS = {"s": 10**9, "m": 10**6, "u": 10**3, "n": 1}
_INLINE = 12  # The bytes that a view holds in itself.


class Node(NamedTuple):
    """A schema and its array. While it is being encoded, a buffer is bytes and not an address."""

    format: str
    name: str
    length: int
    null_count: int
    offset: int
    buffers: tuple[Any, ...]
    children: tuple["Node", ...] = ()
    dictionary: "Node | None" = None


# ---- Encoding


def encode(dtype: str, values: list[Any], name: str = "") -> Node:
    nulls = values.count(None)
    bitmap = _bits([value is not None for value in values]) if nulls else None
    filled = [samples.ARROW_VALUES[dtype][0] if value is None else value for value in values]
    format, *buffers = _encode_values(dtype, filled)
    node = Node(format, name, len(values), nulls, 0, (bitmap, *buffers))
    match dtype:
        case "dictionary":
            return node._replace(dictionary=encode("string", sorted(set(filled))))
        case "list":
            items = [item for value in filled for item in value]
            return node._replace(children=(encode("int32", items, "item"),))
        case "struct":
            return node._replace(children=(encode("int32", [row["n"] for row in filled], "n"),))
    return node


def _bits(flags: list[bool]) -> bytes:
    return sum(flag << index for index, flag in enumerate(flags)).to_bytes(8, "little")


def _offsets(values: list[Any], dtype: str = "int32") -> bytes:
    return pack(dtype, [0, *accumulate(map(len, values))])


def _encode_values(dtype: str, values: list[Any]) -> tuple[Any, ...]:
    """The format, and the buffers after the bitmap."""
    match dtype:
        case "bool":
            return "b", _bits(values)
        case "string" | "large_string" | "binary":
            texts = values if dtype == "binary" else [value.encode() for value in values]
            offsets = _offsets(texts, "int64" if dtype == "large_string" else "int32")
            return _FORMATS[dtype], offsets, b"".join(texts)
        case "string_view":
            return "vu", *_encode_views([value.encode() for value in values])
        case "date":
            return "tdD", pack("int32", [(value - _EPOCH.date()).days for value in values])
        case "timestamp":
            return "tsu:", pack("int64", [(value - _EPOCH) // _MICROSECOND for value in values])
        case "decimal":
            cents = [int(value * 100).to_bytes(16, "little", signed=True) for value in values]
            return "d:9,2", b"".join(cents)
        case "dictionary":
            return "i", pack("int32", [sorted(set(values)).index(value) for value in values])
        case "list":
            return "+l", _offsets(values)
        case "struct":
            return ("+s",)
    return _FORMATS[dtype], pack(dtype, values)


def _encode_views(texts: list[bytes]) -> tuple[bytes, bytes, bytes]:
    views = heap = b""
    for text in texts:
        if len(text) <= _INLINE:
            views += struct.pack("=i12s", len(text), text)
        else:
            views += struct.pack("=i4sii", len(text), text, 0, len(heap))
            heap += text
    return views, heap, pack("int64", [len(heap)])


# ---- Decoding


def from_fields(fields: tuple[Any, ...]) -> Node:
    """Checks what the C module describes."""
    node = Node(*fields)
    node = node._replace(
        children=tuple(map(from_fields, node.children)),
        dictionary=node.dictionary and from_fields(node.dictionary),
    )
    wanted, found = _buffer_count(node.format), len(node.buffers)
    if found < wanted or (found > wanted and not node.format.startswith("v")):
        raise Violation("structure", f"the format {node.format!r} comes with {found} buffers")
    if node.length > 1024:
        raise Violation("structure", f"the length is {node.length}")
    nulls = sum(not _is_valid(node, row) for row in range(node.length))
    if node.null_count not in (-1, nulls):
        raise Violation("structure", f"null_count is {node.null_count}, with {nulls} nulls")
    return node


def _buffer_count(format: str) -> int:
    if format in ("u", "U", "z", "Z", "vu", "vz"):
        return 3
    if format in (*NUMBERS, "b", "+l", "+L", "tdD") or format.startswith(("ts", "d:")):
        return 2
    if format == "+s":
        return 1
    raise Unreadable(f"the reference does not read the format {format!r}")


def _bit(bitmap: int, index: int) -> bool:
    return bool(peek(bitmap and bitmap + index // 8, 1)[0] >> index % 8 & 1)


def _is_valid(node: Node, row: int) -> bool:
    return not node.buffers[0] or _bit(node.buffers[0], node.offset + row)


def _number(buffer: int, dtype: str, index: int) -> Any:
    return item_at(buffer and buffer + index * size_of(dtype), dtype)


def _extent(node: Node, index: int) -> range:
    dtype = "int64" if node.format[-1].isupper() else "int32"
    return range(*(_number(node.buffers[1], dtype, index + end) for end in (0, 1)))


def _bytes(node: Node, index: int) -> tuple[int, int]:
    """The address and the size of a value that is neither a bit nor nested."""
    format, values = node.format, node.buffers[1]
    if format in ("u", "U", "z", "Z"):
        extent = _extent(node, index)
        return node.buffers[2] + extent.start, len(extent)
    if format.startswith("v"):
        size, _, heap, start = struct.unpack("=4i", peek(values + 16 * index, 16))
        return values + 16 * index + 4 if size <= _INLINE else node.buffers[2 + heap] + start, size
    if format.startswith("d:"):
        size = int([*format.split(","), "128"][2]) // 8
    else:
        size = size_of(NUMBERS.get(format, "int32" if format == "tdD" else "int64"))
    return values and values + index * size, size


def value_at(node: Node, row: int) -> Any:
    if not 0 <= row < node.length:
        raise Violation("structure", f"row {row} is wanted of a child with {node.length}")
    index, format = node.offset + row, node.format
    if not _is_valid(node, row):
        return None
    if format == "b":
        return _bit(node.buffers[1], index)
    if format == "+s":
        return {child.name: value_at(child, index) for child in node.children}
    if format.startswith("+"):
        return [value_at(node.children[0], item) for item in _extent(node, index)]
    if format in NUMBERS:
        number = _number(node.buffers[1], NUMBERS[format], index)
        return value_at(node.dictionary, number) if node.dictionary else number
    return _from_bytes(format, peek(*_bytes(node, index)))


def _from_bytes(format: str, data: bytes) -> bytes | str | Decimal | date:
    if format in ("z", "Z", "vz"):
        return data
    if format in ("u", "U", "vu"):
        return data.decode(errors="backslashreplace")
    number = int.from_bytes(data, "little", signed=True)
    if format.startswith("d:"):
        return Decimal(number).scaleb(-int(format.split(",")[1]))
    try:
        if format == "tdD":
            return _EPOCH.date() + timedelta(days=number)
        return _EPOCH + number * _NANOSECONDS[format[2]] // 1000 * _MICROSECOND
    except OverflowError:
        return f"{number} in {format}"


def spot_of(node: Node, row: int = 0) -> Spot:
    index = node.offset + row
    if node.format == "b":
        return Spot(node.buffers[1] + index // 8, 1 << index % 8)
    if node.format == "+s":
        return spot_of(node.children[0], index)
    if node.format.startswith("+"):
        return spot_of(node.children[0], _extent(node, index).start)
    if node.dictionary:
        return spot_of(node.dictionary, _number(node.buffers[1], NUMBERS[node.format], index))
    address, size = _bytes(node, index)
    # A view repeats the first bytes of a long text, so those are left alone.
    return Spot(address + size - 1 if node.format[0] in "uUzZv" else address)
