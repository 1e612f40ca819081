"""The engine's ops on text, for Arrow-backed strings. `src/ops/text_*.h` says what each does."""

from enum import IntEnum, IntFlag
from typing import Any

import numpy as np
import pyarrow as pa

from towpath import _engine
from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, Text, column, texts
from towpath.rules.engine import Negatives, length, to_arrow
from towpath.rules.rule import Kind, decline


class Place(IntEnum):
    WHOLE = 0
    START = 1
    END = 2
    ANYWHERE = 3


class Side(IntFlag):
    START = 1
    END = 2


class Outcome(IntFlag):
    LESS = 1
    EQUAL = 2
    GREATER = 4
    NULL = 8


class Case(IntEnum):
    LOWER = 0
    UPPER = 1
    CAPITALIZE = 2
    TITLE = 3


class Search(IntEnum):
    ABSENT = 0
    FOUND = 1
    LEFT = 2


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


def compare(left: Values, right: Values, outcomes: Outcome) -> Array:
    out = np.empty(len(left), np.bool_)
    _engine.text_compare(texts(left), texts(right), outcomes, out)
    return out


def slice_characters(text: Values, start: int, stop: int, *, empty_is_null: bool = False) -> Values:
    return _new_text(text, *_engine.text_slice(texts(text), start, stop, empty_is_null))


def trim(text: Values, characters: str | None, side: Side) -> Values:
    """Drops ASCII characters, or with None white space."""
    dropped = None if characters is None else bytes(chr(i) in characters for i in range(256))
    return _new_text(text, *_engine.text_trim(texts(text), side, dropped))


def pad(text: Values, width: int, side: Side, fill: str, *, keeps_sign: bool = False) -> Values:
    return _new_text(text, *_engine.text_pad(texts(text), width, side, ord(fill), keeps_sign))


def replace(text: Values, old: str, new: str, most: int) -> Values:
    return _new_text(text, *_engine.text_replace(texts(text), _utf8(old), _utf8(new), most))


def substitute(
    text: Values, pattern: tuple[Array, int, bool], replacement: str
) -> tuple[Values, Array]:
    """And marks on the rows that the matcher leaves."""
    left = np.empty(len(text), np.bool_)
    parts = _engine.text_substitute(texts(text), pattern, _utf8(replacement), left)
    return _new_text(text, *parts), left


def find_groups(text: Values, pattern: tuple[Array, int, bool]) -> tuple[list[Values], Array]:
    """A column for each group, and each row's `Search`."""
    chunks, (_, group_count, _) = texts(text), pattern
    groups, searches = np.empty((group_count, len(text)), np.int64), np.empty(len(text), np.uint8)
    _engine.text_find_groups(chunks, pattern, groups, searches)
    return [_new_text(text, *_engine.text_cut(chunks, bounds)) for bounds in groups], searches


def split(text: Column, separator: str, most: int, *, cuts_last: bool) -> tuple[pa.Array, Array]:
    """Every row's parts, and how many each row has."""
    counts = np.empty(length(text), np.int64)
    return to_arrow(*_engine.text_split(text, _utf8(separator), most, cuts_last, counts)), counts


def concatenate(before: str, left: Values, between: str = "", right: Values = None) -> Values:
    other = None if right is None else texts(right)
    parts = _engine.text_concatenate(_utf8(before), texts(left), _utf8(between), other)
    return _new_text(left, *parts)


def take(text: Values, rows: Array) -> Values:
    """A row of -1 gives a null."""
    (parts,) = _engine.take([], [texts(text)], len(text), rows, Negatives.FILL)
    return _new_text(text, *parts)


def change_case(chunk: Text, to: Case) -> tuple[Text, Array]:
    """And marks on the rows that are not ASCII. Offsets that start at 0 are shared."""
    begin, end = int(chunk.offsets[0]), int(chunk.offsets[-1])
    rows, validity = len(chunk.offsets) - 1, chunk.validity
    changed, marks = np.empty(end - begin, np.uint8), np.empty(rows, np.bool_)
    _engine.text_change_case((chunk,), to, changed, marks)
    if validity is not None and chunk.first_bit:
        bits = pa.Array.from_buffers(pa.bool_(), rows, [None, validity], 0, chunk.first_bit)
        validity = pa.concat_arrays([bits]).buffers()[1]
    return Text(chunk.offsets - begin if begin else chunk.offsets, changed, validity, 0), marks


def _utf8(string: str) -> bytes:
    try:
        return string.encode()
    except UnicodeError:
        decline(Kind.DATA, "a lone surrogate")


def from_numbers(numbers: Column, whole_digits: int) -> pa.Array:
    return to_arrow(*_engine.text_from_numbers(numbers, whole_digits))


def from_times(times: Values, format: str, places: int) -> pa.Array:
    tick_places = 3 * ["s", "ms", "us", "ns"].index(times.unit)
    return to_arrow(*_engine.text_from_times(column(times), tick_places, format, places))


def to_integers(text: Column) -> Array:
    out = np.empty(length(text), np.int64)
    _engine.text_to_integers(text, out)
    return out


def to_floats(text: Column, rounding: Rounding) -> tuple[Array, bool]:
    out = np.empty(length(text))
    return out, _engine.text_to_floats(text, rounding, out)


def _new_text(like: Values, *parts: Any) -> Values:
    return arrays.from_arrow(like, to_arrow(*parts))
