"""The engine's ops on text, for Arrow-backed strings. `src/ops/text_*.h` says what each does."""

from enum import IntEnum, IntFlag
from typing import Any

import numpy as np
import pyarrow as pa

from towpath import _engine
from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column, texts
from towpath.rules.engine import Negatives, length
from towpath.rules.rule import decline

# What Arrow counts as white space, within ASCII.
_SPACES = "\t\n\v\f\r\x1c\x1d\x1e\x1f "


class Place(IntEnum):
    WHOLE = 0
    START = 1
    END = 2
    ANYWHERE = 3


class Side(IntFlag):
    START = 1
    END = 2


class Rounding(IntEnum):
    NEAREST = 0
    TWICE = 1
    EACH_DIGIT = 2


def has(text: Values, pattern: str, place: Place, *, if_null: bool = False) -> Array:
    out = np.empty(len(text), np.bool_)
    _engine.text_has(texts(text), _utf8(pattern), place, if_null, out)
    return out


def lengths(text: Values) -> Array:
    out = np.empty(len(text), np.int64)
    _engine.text_lengths(texts(text), out)
    return out


def slice_characters(text: Values, start: int, stop: int) -> Values:
    return _new_text(text, *_engine.text_slice(texts(text), start, stop))


def trim(text: Values, characters: str | None, side: Side) -> Values:
    """Drops ASCII characters, or with None white space."""
    sides = bytearray(256)
    for byte in (_SPACES if characters is None else characters).encode("ascii"):
        sides[byte] = side
    return _new_text(text, *_engine.text_trim(texts(text), bytes(sides), characters is None))


def concatenate(before: str, left: Values, between: str = "", right: Values = None) -> Values:
    other = None if right is None else texts(right)
    parts = _engine.text_concatenate(_utf8(before), texts(left), _utf8(between), other)
    return _new_text(left, *parts)


def take(text: Values, rows: Array) -> Values:
    """A row of -1 gives a null."""
    (parts,) = _engine.take([], [texts(text)], len(text), rows, Negatives.FILL)
    return _new_text(text, *parts)


def change_case(text: Values, *, to_upper: bool) -> Values:
    """ASCII keeps its length, so a chunk that starts its buffers can share its offsets."""
    chunks = []
    for chunk in texts(text):
        begin, end = int(chunk.offsets[0]), int(chunk.offsets[-1])
        changed = np.empty(end - begin, np.uint8)
        source = pa.py_buffer(chunk.bytes)[begin:end]
        _engine.text_change_case(source, to_upper, changed)
        rows, validity = len(chunk.offsets) - 1, chunk.validity
        if validity is not None and chunk.first_bit:
            bits = pa.Array.from_buffers(pa.bool_(), rows, [None, validity], 0, chunk.first_bit)
            validity = pa.concat_arrays([bits]).buffers()[1]
        offsets = chunk.offsets - begin if begin else chunk.offsets
        buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(changed)]
        chunks.append(pa.Array.from_buffers(pa.large_string(), rows, buffers))
    return arrays.from_arrow(text, pa.chunked_array(chunks))


def _utf8(string: str) -> bytes:
    try:
        return string.encode()
    except UnicodeError:
        decline("a lone surrogate")


def from_numbers(numbers: Column, whole_digits: int) -> pa.Array:
    return to_arrow(*_engine.text_from_numbers(numbers, whole_digits))


def from_times(times: Values, format: str, places: int) -> pa.Array:
    tick_places = 3 * ["s", "ms", "us", "ns"].index(times.unit)
    return to_arrow(*_engine.text_from_times(column(times), tick_places, format, places))


def from_wide(strings: Array) -> pa.Array:
    points = np.require(strings, requirements=["C", "A"]).view(np.uint32)
    return to_arrow(*_engine.text_from_wide(points.reshape(len(strings), strings.itemsize // 4)))


def to_integers(text: Column) -> Array:
    out = np.empty(length(text), np.int64)
    _engine.text_to_integers(text, out)
    return out


def to_floats(text: Column, rounding: Rounding) -> tuple[Array, bool]:
    out = np.empty(length(text))
    return out, _engine.text_to_floats(text, rounding, out)


def to_arrow(offsets: Any, text: Any, validity: Any, nulls: int = -1) -> pa.Array:
    buffers = [None if part is None else pa.py_buffer(part) for part in (validity, offsets, text)]
    rows = len(memoryview(offsets).cast("B")) // 8 - 1
    return pa.Array.from_buffers(pa.large_string(), rows, buffers, nulls)


def _new_text(like: Values, *parts: Any) -> Values:
    return arrays.from_arrow(like, to_arrow(*parts))
