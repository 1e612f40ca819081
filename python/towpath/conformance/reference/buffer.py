"""The reference's side of the buffer protocol."""

import math
import struct
from typing import Any, NamedTuple

from towpath.conformance import _reference, samples
from towpath.conformance.reference import memory
from towpath.conformance.rules import Violation

# The PyBUF_ requests. All but SIMPLE, which implies bytes, also ask for the format.
_FLAGS = {
    "SIMPLE": 0x00,
    "ND": 0x0C,
    "RECORDS_RO": 0x1C,
    "WRITABLE": 0x1D,
    "C_CONTIGUOUS": 0x3C,
    "F_CONTIGUOUS": 0x5C,
    "ANY_CONTIGUOUS": 0x9C,
}
_ORDERS = {
    "SIMPLE": "C",
    "ND": "C",
    "C_CONTIGUOUS": "C",
    "F_CONTIGUOUS": "F",
    "ANY_CONTIGUOUS": "CF",
}
_KINDS = {"?": "bool", "bhilqn": "int", "BHILQN": "uint", "efd": "float"}


class Fields(NamedTuple):
    buf: int
    len: int
    itemsize: int
    readonly: bool
    format: str | None
    shape: tuple[int, ...] | None
    strides: tuple[int, ...] | None


class Buffer(memory.Producer, _reference.Exporter):
    """Exports the sample of `dtype` in `layout`."""

    def __init__(self, dtype: str, layout: str = "contiguous") -> None:
        data, start = memory.lay_out(dtype, layout)
        block, view, size = self._own(data), samples.VIEWS[layout], memory.size_of(dtype)
        self.spot = memory.Spot(block.address + start)
        # A format with no prefix would promise native alignment.
        prefix = {"big-endian": ">", "unaligned": "="}.get(layout, "")
        fields = Fields(
            self.spot.address,
            math.prod(view.shape) * size,
            size,
            layout == "read-only",
            prefix + memory.FORMATS[dtype],
            view.shape,
            tuple(stride * size for stride in view.strides),
        )
        _reference.Exporter.__init__(self, block, fields)


def _parse(format: str) -> tuple[str, str]:
    """The dtype and the byte order."""
    code = format.lstrip("@=<>!^")
    prefix = format.removesuffix(code).replace("^", "@")
    is_complex, code = code.startswith("Z") or code in ("F", "D"), code.removeprefix("Z")
    code = code.lower() if is_complex else code
    kind = next((kind for codes, kind in _KINDS.items() if len(code) == 1 and code in codes), None)
    try:
        bits = 8 * struct.calcsize(prefix + code)
    except struct.error:
        kind = None
    if kind is None or (is_complex and code not in "fd"):
        raise Violation("structure", f"the format {format!r} is that of no number")
    dtype = f"complex{2 * bits}" if is_complex else kind if kind == "bool" else f"{kind}{bits}"
    return dtype, prefix.replace("@", "") or "="


def _is_compact(shape: tuple[int, ...], strides: tuple[int, ...], itemsize: int) -> bool:
    axes = zip(shape, strides, samples.compact_strides(shape, itemsize), strict=True)
    return 0 in shape or all(extent == 1 or stride == wanted for extent, stride, wanted in axes)


class from_buffer:
    """A buffer that the reference holds."""

    is_copy = None

    def __init__(self, x: Any, flags: str = "RECORDS_RO") -> None:
        self._handle, fields = _reference.take_buffer(x, _FLAGS[flags])
        fields = Fields(*fields)
        self.spot = memory.Spot(fields.buf)
        self.is_read_only = fields.readonly
        if flags == "SIMPLE":  # Those are bare bytes, so their meaning takes a second request.
            whole = Fields(*_reference.take_buffer(x, _FLAGS["RECORDS_RO"])[1])
            fields = whole._replace(len=fields.len)
        if fields.shape is None:
            raise Violation("structure", "shape is NULL, though it was asked for")
        self.dtype, self._order = _parse(fields.format or "B")
        self.shape, size = fields.shape, memory.size_of(self.dtype)
        self._strides = fields.strides or samples.compact_strides(self.shape, size)
        if fields.itemsize != size:
            raise Violation("structure", f"itemsize is {fields.itemsize} for {self.dtype}")
        if fields.len != math.prod(self.shape) * size or not 0 <= fields.len <= 16384:
            raise Violation("structure", f"len is {fields.len} for {self.dtype} of {self.shape}")
        if flags == "WRITABLE" and fields.readonly:
            raise Violation("request", "a request for a writable buffer got a read-only one")
        orders = "C" * _is_compact(self.shape, self._strides, size)
        orders += "F" * _is_compact(self.shape[::-1], self._strides[::-1], size)
        if flags in _ORDERS and not set(orders) & set(_ORDERS[flags]):
            raise Violation("request", f"PyBUF_{flags} got the strides {self._strides}")

    def tolist(self) -> Any:
        return samples.gather(
            lambda position: memory.item_at(self.spot.address + position, self.dtype, self._order),
            self.shape,
            self._strides,
        )

    def release(self) -> None:
        self._handle = None
