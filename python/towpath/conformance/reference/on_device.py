"""The reference on a device, which it reaches through towpath's driver alone.

Its producers write on one stream and its consumers read on another, and neither stream waits for
any other unless it is told to. The emulator runs nothing until it must, so there a missing wait
always gives wrong values. On a GPU the write may happen to be in time.
"""

import ctypes
import functools
import math
import os
from typing import Any

from towpath import _engine, devices
from towpath.conformance import _reference, samples
from towpath.conformance.reference import columnar, memory
from towpath.conformance.reference.arrow import from_array
from towpath.conformance.reference.dlpack import Tensor, from_dlpack
from towpath.conformance.reference.memory import Spot, Unreadable
from towpath.conformance.rules import Violation

LEGACY_STREAM, NO_WAIT = 1, -1

_TYPESTRS = {
    dtype: f"{'|' if size == 1 else '<'}{dtype[0]}{size}"
    for dtype in memory.FORMATS
    if (size := memory.size_of(dtype))
}
_DTYPES = {typestr[1:]: dtype for dtype, typestr in _TYPESTRS.items()}


def chosen_device() -> str:
    """Empty if there is none. Nothing is opened, since a fork could not use it afterwards."""
    name = os.environ.get(devices.VARIABLE, "").removesuffix(":0")
    return "" if name == "cpu" else name


class _Card:
    """Frees nothing, like the rest of the reference."""

    def __init__(self, name: str) -> None:
        self.name, self._kept = name, list[object]()
        self.device = _engine.empty_bytes(name, 0).__dlpack_device__()
        self.writing, self.reading = _engine.add_stream(name), _engine.add_stream(name)

    def write_late(self, data: bytes) -> tuple[int, int]:
        """Gives the address that the bytes will be at, and the event of their arrival."""
        room, source = _engine.empty_bytes(self.name, len(data) + 1), _reference.Block(data + b"\0")
        self._kept += room, source
        _engine.synchronize(self.name, LEGACY_STREAM)
        _engine.queue_copy(self.name, self.writing, room.ptr, source.address, room.size)
        return room.ptr, _engine.record_event(self.name, self.writing)

    def item_at(self, address: int, dtype: str, stream: int) -> Any:
        room = ctypes.create_string_buffer(memory.size_of(dtype))
        _engine.queue_copy(self.name, stream, ctypes.addressof(room), address, len(room))
        _engine.synchronize(self.name, stream)
        return memory.item_at(ctypes.addressof(room), dtype)


_cards = functools.cache(_Card)


def _card() -> _Card:
    return _cards(chosen_device())


# ---- Producers


class _Late:
    """The sample of `dtype` in `layout`, on its way to the device."""

    def _send(self, dtype: str, layout: str) -> None:
        data, start = memory.lay_out(dtype, layout)
        address, self._event = _card().write_late(data)
        self.spot = Spot(address + start, device=_card().device)


class DeviceTensor(Tensor, _Late):
    def __init__(self, dtype: str, layout: str = "contiguous") -> None:
        super().__init__(dtype, layout)
        self._send(dtype, layout)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.spot.device

    def __dlpack__(self, *, stream: Any = None, **request: Any) -> object:
        if stream == 0:
            raise Violation("structure", "the consumer asks for stream 0, which is not allowed")
        if request.get("copy"):
            raise BufferError("the reference makes no copies on a device")
        if stream != NO_WAIT:
            _engine.follow_event(_card().name, stream or LEGACY_STREAM, self._event)
        return super().__dlpack__(**request)


class DeviceInterface(_Late):
    """It has no loans to count, since the interface has no call for release."""

    def __init__(self, dtype: str, layout: str = "contiguous", quirk: str = "") -> None:
        self._send(dtype, layout)
        self.ledger: list[_reference.Block] = []
        view, size = samples.VIEWS[layout], memory.size_of(dtype)
        if quirk == "no stream":
            _engine.synchronize(_card().name, _card().writing)
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": view.shape,
            "typestr": _TYPESTRS[dtype],
            "data": (self.spot.address if math.prod(view.shape) else 0, False),
            "strides": tuple(size * stride for stride in view.strides),
            "stream": None if quirk == "no stream" else _card().writing,
        }


class DeviceColumn(memory.Producer):
    """A column of numbers with no nulls, which has only the device's method."""

    def __init__(self, dtype: str, layout: str = "contiguous", quirk: str = "") -> None:
        values = samples.arrow_sample(dtype, layout).base
        start, stop, _ = samples.ROWS[layout].kept.indices(len(values))
        whole = columnar.encode(dtype, values, "a")
        address, self._event = _card().write_late(whole.buffers[1])
        self._column = whole._replace(offset=start, length=stop - start, buffers=(0, address))
        self._data, self._descriptions = self._own(b""), self._own(b"")
        self.spot = Spot(address + start * memory.size_of(dtype), device=_card().device)
        if quirk == "no event":
            _engine.synchronize(_card().name, _card().writing)
            self._event = 0

    def __arrow_c_device_array__(self, requested_schema: object = None) -> tuple[object, object]:
        where = (*self.spot.device, self._event)
        array = _reference.export_array(self._data, self._column, True, where)
        return _reference.export_schema(self._descriptions, self._column), array


# ---- Consumers


def _require_card(device: tuple[int, int]) -> None:
    if device != _card().device:
        raise Unreadable(f"the data is on the device {device}, and not on {_card().name}")


class from_device_dlpack(from_dlpack):
    """Asks for the data on its own stream, unless `stream` names another."""

    def __init__(self, x: Any, **request: Any) -> None:
        stream = request.setdefault("stream", _card().reading)
        if stream == NO_WAIT:  # Then the waiting is the consumer's.
            _engine.synchronize(_card().name)
        self._stream = _card().reading if stream == NO_WAIT else stream or LEGACY_STREAM
        super().__init__(x, **request)

    def _bring_to_host(self, x: Any) -> None:
        return None

    def _item_at(self, address: int) -> Any:
        _require_card(self.spot.device)
        return _card().item_at(address, self.dtype, self._stream)


class from_interface:
    def __init__(self, x: Any) -> None:
        self._owner, entries = x, x.__cuda_array_interface__
        self.shape, (address, _) = tuple(entries["shape"]), entries["data"]
        self.dtype = _DTYPES.get(entries["typestr"][1:], "")
        stream, is_empty = entries.get("stream"), not math.prod(self.shape)
        if not self.dtype or stream == 0 or (is_empty and address and entries["version"] >= 2):
            raise Violation("structure", f"the interface is {entries}")
        compact = samples.compact_strides(self.shape)
        self._strides = entries.get("strides") or [memory.size_of(self.dtype) * n for n in compact]
        self.spot = Spot(address, device=_card().device)
        if stream is not None:
            name = _card().name
            _engine.follow_event(name, _card().reading, _engine.record_event(name, stream))

    def tolist(self) -> Any:
        return samples.gather(
            lambda offset: _card().item_at(self.spot.address + offset, self.dtype, _card().reading),
            self.shape,
            tuple(self._strides),
        )

    def release(self) -> None:
        self._owner = None


class from_device_array(from_array):
    def __init__(self, x: Any) -> None:
        super().__init__(x, on_device=True)

    def _arrive(self, device: tuple[int, int], event: int) -> None:
        _require_card(device)
        if event:
            handle = ctypes.c_size_t.from_address(event).value
            _engine.follow_event(_card().name, _card().reading, handle)

    @property
    def spot(self) -> Spot:
        return super().spot._replace(device=_card().device)

    def tolist(self) -> list[Any]:
        [node] = self._nodes
        if node.format not in columnar.NUMBERS or node.null_count > 0:
            raise Unreadable("on a device, the reference reads only numbers with no nulls")
        dtype = columnar.NUMBERS[node.format]
        size = memory.size_of(dtype)
        return [
            _card().item_at(node.buffers[1] + row * size, dtype, _card().reading)
            for row in range(node.offset, node.offset + node.length)
        ]
