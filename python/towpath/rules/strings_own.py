"""The string methods for which the engine has ops of its own. Each has stock's parameters."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from pandas.api.extensions import no_default
from pandas.arrays import ArrowStringArray, BooleanArray, IntegerArray

from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Text, texts
from towpath.rules import engine, strings_engine
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import pass_on
from towpath.rules.strings_engine import Case, Place, Side

_LITERAL = re.compile(r"[^\\.^$*+?{}\[\]|()]*")
_LONGEST_SOUGHT = 32  # Beyond it, the engine's search could be slow on text that repeats itself.
_FAR = 2**31
_WIDEST = 4096
_SIDES = {"left": Side.START, "right": Side.END, "both": Side.START | Side.END}
_SAMPLE = 256


def is_literal(pattern: object, regex: object) -> bool:
    """And short enough to seek. pandas 3.0 rewrites a closing \\Z even in a literal."""
    if type(pattern) is not str or len(pattern) > _LONGEST_SOUGHT or "\\" in pattern:
        return False
    return not regex or bool(_LITERAL.fullmatch(pattern))


def is_near(number: object) -> bool:
    return type(number) is int and abs(number) < _FAR


def is_plain_na(na: object) -> bool:
    return na is no_default or na is None or na is np.nan or type(na) is bool


def as_answers(text: Values, marks: Array, na: object) -> Values:
    """What a search returns. A null is marked only if `na` is True."""
    if strings.has_nan_for_null(text):
        return marks
    return BooleanArray(marks, np.zeros_like(marks) if type(na) is bool else text.isna())


def _has(place: Place, text: Values, pat: object, na: object = no_default) -> Values:
    if type(pat) is not str or not is_plain_na(na):
        pass_on()
    return as_answers(text, strings_engine.has(text, pat, place, if_null=na is True), na)


def _contains(
    text: Values,
    pat: str,
    case: bool = True,
    flags: int = 0,
    na: object = no_default,
    regex: bool = True,
) -> Values:
    if not is_literal(pat, regex) or flags or case is not True:
        pass_on()
    return _has(Place.ANYWHERE, text, pat, na)


def _count_characters(text: Values) -> Values:
    lengths = strings_engine.lengths(text)
    if not strings.has_nan_for_null(text):
        return IntegerArray(lengths, lengths < 0)
    lengths.flags.writeable = False  # As stock's is, which an Index keeps.
    return np.where(lengths < 0, np.nan, lengths) if arrays.arrow_of(text).null_count else lengths


def _slice(text: Values, start: Any = None, stop: Any = None, step: Any = None) -> Values:
    ends = 0 if start is None else start, _FAR - 1 if stop is None else stop
    if step is not None or not all(map(is_near, ends)):
        pass_on()
    return strings_engine.slice_characters(text, ends[0], 2**62 if stop is None else stop)


def _strip(side: Side, text: Values, to_strip: object = None) -> Values:
    if to_strip is not None and not (type(to_strip) is str and to_strip.isascii()):
        pass_on()
    return strings_engine.trim(text, to_strip, side)


def _get(text: Values, i: Any) -> Values:
    if not is_near(i):
        pass_on()
    return strings_engine.slice_characters(text, i, i + 1 or 2**62, empty_is_null=True)


def _pad(
    text: Values, width: Any, side: Any = "left", fillchar: Any = " ", *, keeps_sign: bool = False
) -> Values:
    is_one_byte = type(fillchar) is str and len(fillchar) == 1 and fillchar.isascii()
    if type(width) is not int or not 0 <= width <= _WIDEST or side not in _SIDES or not is_one_byte:
        pass_on()
    return strings_engine.pad(text, width, _SIDES[side], fillchar, keeps_sign=keeps_sign)


def _replace(
    text: Values,
    pat: Any,
    repl: Any,
    n: Any = -1,
    case: Any = True,
    flags: Any = 0,
    regex: Any = True,
) -> Values:
    if not pat or not is_literal(pat, regex) or flags or case is not True or not is_near(n):
        pass_on()
    if type(repl) is not str or "\\" in repl:
        pass_on()
    return strings_engine.replace(text, pat, repl, n)


def _change_case(to: Case, text: Values) -> Values:
    """Stock changes the rows that are not ASCII, if those are few."""
    if len(text) > 8 * _SAMPLE:
        sample = strings_engine.take(text, np.arange(0, len(text), len(text) // _SAMPLE))
        _change_ascii(to, sample, 1 / 64 if to in (Case.LOWER, Case.UPPER) else 1 / 8)
    chunks = _change_ascii(to, text, 1 / 4)
    stock, first = getattr(ArrowStringArray, f"_str_{to.name.lower()}"), 0
    for chunk, marks in chunks:
        if len(rows := engine.marked_rows(marks)):
            with quiet_stock():
                others = stock(strings_engine.take(text[first : first + len(marks)], rows))
            _overwrite(chunk, rows, others)
        first += len(marks)
    changed = [engine.to_arrow(*chunk[:3]) for chunk, _ in chunks]
    return arrays.from_arrow(text, pa.chunked_array(changed))


def _change_ascii(to: Case, text: Values, share: float) -> list[tuple[Text, Array]]:
    """Passes on if more than `share` of the rows are not ASCII."""
    chunks = [strings_engine.change_case(chunk, to) for chunk in texts(text)]
    if sum(np.count_nonzero(marks) for _, marks in chunks) > share * len(text):
        pass_on()
    return chunks


def _overwrite(chunk: Text, rows: Array, others: Values) -> None:
    (source,), starts = texts(others), chunk.offsets[rows]
    sizes = np.diff(source.offsets)
    if not np.array_equal(sizes, chunk.offsets[rows + 1] - starts):
        pass_on()
    places = np.arange(source.offsets[0], source.offsets[-1])
    targets = places + np.repeat(starts - source.offsets[:-1], sizes)
    np.asarray(chunk.bytes)[targets] = np.asarray(source.bytes).view(np.uint8)[places]


OWN: dict[str, Callable[..., Values]] = {
    "contains": _contains,
    "startswith": functools.partial(_has, Place.START),
    "endswith": functools.partial(_has, Place.END),
    "len": _count_characters,
    "slice": _slice,
    "strip": functools.partial(_strip, Side.START | Side.END),
    "lstrip": functools.partial(_strip, Side.START),
    "rstrip": functools.partial(_strip, Side.END),
    "get": _get,
    "pad": _pad,
    "zfill": functools.partial(_pad, fillchar="0", keeps_sign=True),
    "replace": _replace,
    **{to.name.lower(): functools.partial(_change_case, to) for to in Case},
}
