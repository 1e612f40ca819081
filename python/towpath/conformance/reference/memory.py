"""What the producers share, and the items of a fixed width."""

import struct
from typing import Any, NamedTuple

from towpath.conformance import samples
from towpath.conformance._reference import Block, peek

CPU = (1, 0)

# In the notation of `struct`, with PEP 3118's Z for a complex number.
FORMATS = {
    "bool": "?",
    **dict(zip(["int8", "int16", "int32", "int64"], "bhiq", strict=True)),
    **dict(zip(["uint8", "uint16", "uint32", "uint64"], "BHIQ", strict=True)),
    **dict(zip(["float16", "float32", "float64"], "efd", strict=True)),
    "complex64": "Zf",
    "complex128": "Zd",
}


class Unreadable(Exception):
    """The suite cannot get at some values, which is no fault of the library that holds them."""


class Spot(NamedTuple):
    """A bit that belongs to the first value."""

    address: int
    mask: int = 1
    device: tuple[int, int] = CPU


class Producer:
    """Owns the blocks in `ledger`, which outlives it, and says what became of their loans."""

    ledger: list[Block]

    def __del__(self) -> None:
        for block in getattr(self, "ledger", []):
            block.abandon()

    def _own(self, data: bytes) -> Block:
        vars(self).setdefault("ledger", []).append(block := Block(data))
        return block


def pack(dtype: str, values: list[Any], order: str = "=") -> bytes:
    if dtype == "bfloat16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    if dtype.startswith("complex"):
        values = [part for value in values for part in (value.real, value.imag)]
    return struct.pack(f"{order}{len(values)}{FORMATS[dtype][-1]}", *values)


def size_of(dtype: str) -> int:
    return len(pack(dtype, [0]))


def item_at(address: int, dtype: str, order: str = "=") -> Any:
    data = peek(address, size_of(dtype))
    if dtype == "bfloat16":
        return struct.unpack("<f", bytes(2) + data)[0]
    if dtype.startswith("complex"):
        return complex(*struct.unpack(f"{order}2{FORMATS[dtype][-1]}", data))
    return struct.unpack(order + FORMATS[dtype], data)[0]


def lay_out(dtype: str, layout: str) -> tuple[bytes, int]:
    """The bytes of a tensor, and where its first item is among them."""
    padding = 1 if layout == "unaligned" else 0
    data = pack(dtype, samples.TENSOR_VALUES[dtype], ">" if layout == "big-endian" else "=")
    return bytes(padding) + data, padding + samples.VIEWS[layout].start * size_of(dtype)
