"""The reference's side of DLPack."""

import math
from typing import Any, NamedTuple

from towpath.conformance import _reference, samples
from towpath.conformance.reference import memory
from towpath.conformance.reference.memory import CPU, Spot, Unreadable
from towpath.conformance.rules import Violation

VERSION = (1, 1)
LEGACY = (0, 0)
READ_ONLY, IS_COPIED = 1, 2
OPENCL = (4, 0)

_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
_TYPES = {
    dtype: (_CODES[dtype.rstrip("0123456789")], 8 * memory.size_of(dtype), 1)
    for dtype in samples.TENSOR_VALUES
}
_DTYPES = {fields: dtype for dtype, fields in _TYPES.items()}
_DTYPES[1, 1, 1] = "bool"  # As it was written before DLPack had a code for it.


class Fields(NamedTuple):
    data: int
    byte_offset: int
    device: tuple[int, int]
    dtype: tuple[int, int, int]
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    version: tuple[int, int]
    flags: int


class Tensor(memory.Producer):
    """Exports the sample of `dtype` in `layout`, keeping to the standard but for its `quirk`."""

    def __init__(self, dtype: str, layout: str = "contiguous", quirk: str = "") -> None:
        self._dtype, self._layout, self._quirk = dtype, layout, quirk
        data, start = memory.lay_out(dtype, layout)
        # Memory that comes with no deleter has to last for ever, so it has no owner to free it.
        self._block = self._own(data) if quirk != "NULL deleter" else _reference.Block(data)
        self.ledger = getattr(self, "ledger", [])
        self.spot = Spot(self._block.address + start)

    def __dlpack_device__(self) -> tuple[int, int]:
        return OPENCL if self._quirk == "foreign device" else CPU

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        version = self._negotiate(max_version)
        if self._quirk == "failing export":
            raise BufferError("the reference refuses this export")
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError("the reference cannot move data to another device")
        view = samples.VIEWS[self._layout]
        block, data, strides, flags = self._block, self.spot.address, view.strides, 0
        if copy:
            block = self._own(memory.pack(self._dtype, self._items()))
            data, strides, flags = block.address, samples.compact_strides(view.shape), IS_COPIED
        elif self._layout == "read-only":
            if version == LEGACY:
                raise BufferError("a legacy tensor cannot be marked as read-only")
            flags = READ_ONLY
        byte_offset = data - block.address if self._quirk == "byte_offset" else 0
        fields = Fields(
            0 if self._quirk == "NULL data" else data - byte_offset,
            byte_offset,
            self.__dlpack_device__(),
            (200, 32, 1) if self._quirk == "unknown dtype" else _TYPES[self._dtype],
            view.shape,
            None if self._quirk == "NULL strides" else strides,
            version,
            flags,
        )
        return _reference.export_tensor(block, fields, self._quirk != "NULL deleter")

    def _negotiate(self, max_version: tuple[int, int] | None) -> tuple[int, int]:
        is_legacy = max_version is None or max_version[0] == 0
        if self._quirk == "newer major version":
            if is_legacy:
                raise BufferError("the reference has dropped the legacy tensor")
            return (99, 0)
        if is_legacy:
            return LEGACY
        return (1, 99) if self._quirk in ("newer minor version", "unknown dtype") else VERSION

    def _items(self) -> list[Any]:
        items = [samples.tensor_sample(self._dtype, self._layout).expected]
        for _ in samples.VIEWS[self._layout].shape:
            items = [item for row in items for item in row]
        return items


def request_capsule(x: Any, max_version: tuple[int, int] | None = VERSION, **more: Any) -> object:
    """Asks as the standard recommends: once more without a version, if that is not understood."""
    if max_version is None:
        return x.__dlpack__(**more)
    try:
        return x.__dlpack__(max_version=max_version, **more)
    except TypeError:
        return x.__dlpack__(**more)


class from_dlpack:
    """A tensor that the reference has taken over. Keywords go to `x.__dlpack__`."""

    def __init__(self, x: Any, **request: Any) -> None:
        self._handle, fields = _reference.take_tensor(request_capsule(x, **request))
        self._fields = fields = Fields(*fields)
        self.spot = Spot(fields.data + fields.byte_offset, device=fields.device)
        self.dtype = _DTYPES.get(fields.dtype, f"code, bits and lanes {fields.dtype}")
        self.shape = fields.shape
        # Both are None in a legacy tensor, which has no flags.
        self.is_read_only = self._flag(READ_ONLY)
        self.is_copy = self._flag(IS_COPIED)
        if request.get("max_version", VERSION) is None and fields.version != LEGACY:
            raise Violation("version", "a caller that named no version got a versioned tensor")
        if any(extent < 0 for extent in fields.shape):
            raise Violation("structure", f"the shape is {fields.shape}")
        self._check_device(x, request.get("dl_device"))
        must_move = fields.device != CPU and "dl_device" not in request
        self._on_host = self._bring_to_host(x) if must_move else None

    def _bring_to_host(self, x: Any) -> "from_dlpack | None":
        try:
            return from_dlpack(x, dl_device=CPU)
        except AssertionError:
            raise
        except Exception:
            return None

    def _flag(self, flag: int) -> bool | None:
        return None if self._fields.version == LEGACY else bool(self._fields.flags & flag)

    def _check_device(self, x: Any, wanted: tuple[int, int] | None) -> None:
        if wanted is None and hasattr(x, "__dlpack_device__"):
            kind, number = x.__dlpack_device__()
            wanted = (int(getattr(kind, "value", kind)), number)
        if wanted not in (None, self._fields.device):
            raise Violation("device", f"the tensor is on {self._fields.device}, not {wanted}")

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._fields.device

    def tolist(self) -> Any:
        if self._on_host:
            return self._on_host.tolist()
        if self.dtype not in _TYPES:
            raise Violation("structure", f"the dtype has {self.dtype}")
        if math.prod(self.shape) > 1024:
            raise Violation("structure", f"the shape is {self.shape}")
        size = memory.size_of(self.dtype)
        return samples.gather(
            lambda position: self._item_at(self.spot.address + position * size),
            self.shape,
            self._fields.strides or samples.compact_strides(self.shape),
        )

    def _item_at(self, address: int) -> Any:
        if self._fields.device[0] != CPU[0]:
            raise Unreadable("the data is not on the CPU, and cannot be moved there")
        return memory.item_at(address, self.dtype)

    def release(self) -> None:
        self._handle = self._on_host = None

    def delete_on_thread(self) -> None:
        """Calls the deleter as a C library would: on a thread that does not hold the GIL."""
        _reference.delete_on_thread(self._handle)
