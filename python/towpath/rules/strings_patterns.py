"""String methods that use the engine's own matcher. Stock does the rows that it leaves.

Unless stock is known to use Python's `re`, those include every row with a line ending or a
character beyond ASCII. Such rows decide between `re` and Arrow, so stock makes the same choice for
them as for the whole.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from pandas.api.extensions import no_default

from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.rules import engine, patterns, strings_engine
from towpath.rules.per_value import Compute, quiet_stock
from towpath.rules.rule import pass_on
from towpath.rules.strings_engine import Search
from towpath.rules.strings_own import as_answers, is_plain_na

_SAMPLE = 256
_SHORT = 72  # Bytes for a row and its offset, on average.
_LEAST_MATCHED = 3 / 4  # Of the rows. RE2 is slow to replace a match, but quick to find none.
# In which both engines read the same: a backslash only before the one digit of a group.
_REPLACEMENT = re.compile(r"(?:[^\\]|\\[1-9](?!\d))*")

Columns = list[Values]


def is_short(text: Values) -> bool:
    """RE2 is slow to start on a row, but then outruns the matcher."""
    return bool(arrays.arrow_of(_sample(text)).nbytes <= _SHORT * min(len(text), _SAMPLE))


def _search(
    is_anchored: bool,
    text: Values,
    stock: Compute,
    uses_re: bool,
    pat: Any,
    case: Any = True,
    flags: Any = 0,
    na: Any = no_default,
    regex: Any = True,
) -> Values:
    if type(pat) is not str or not pat or regex is not True or not is_plain_na(na):
        pass_on()
    if not (uses_re or is_anchored or pat.startswith("^")):
        pass_on()  # RE2 tries every place at once.
    pattern = patterns.compiled(
        pat, _flags(case, flags), is_wide=uses_re, has_groups=False, is_anchored=is_anchored
    )

    def run(values: Values) -> tuple[Columns, Array]:
        _, searches = strings_engine.find_groups(values, pattern)
        marks = searches == np.uint8(Search.FOUND)
        if na is True:
            marks |= values.isna()
        return [as_answers(values, marks, na)], searches == np.uint8(Search.LEFT)

    return _share_rows(text, pattern, run, functools.partial(_quietly, stock))[0]


def _replace(
    text: Values,
    stock: Compute,
    uses_re: bool,
    pat: Any,
    repl: Any,
    n: Any = -1,
    case: Any = True,
    flags: Any = 0,
    regex: Any = True,
) -> Values:
    if type(repl) is not str or not _REPLACEMENT.fullmatch(repl) or type(n) is not int or n >= 0:
        pass_on()
    flags = _flags(case, flags)
    if type(pat) is re.Pattern and regex and not flags:
        pat, flags = pat.pattern, pat.flags
    if type(pat) is not str or not pat or type(regex) is not bool or not (regex or flags):
        pass_on()
    pattern = patterns.compiled(pat if regex else re.escape(pat), flags, is_wide=uses_re)
    if not uses_re and _is_worth_sampling(text):
        _, searches = strings_engine.find_groups(_sample(text), pattern)
        if np.mean(searches == np.uint8(Search.FOUND)) < _LEAST_MATCHED:
            pass_on()

    def run(values: Values) -> tuple[Columns, Array]:
        replaced, left = strings_engine.substitute(values, pattern, repl)
        return [replaced], left

    return _share_rows(text, pattern, run, functools.partial(_quietly, stock))[0]


# Each takes the text, stock for the rows that are left, whether that uses `re`, and its arguments.
MATCHED: dict[str, Callable[..., Values]] = {
    "contains": functools.partial(_search, False),
    "match": functools.partial(_search, True),
    "replace": _replace,
}


def extract(text: Values, stock: Callable[[Values], Columns], pat: re.Pattern[str]) -> Columns:
    """Stock always uses `re` for this."""
    if type(pat.pattern) is not str:
        pass_on()
    pattern = patterns.compiled(pat.pattern, pat.flags, is_wide=True)

    def run(values: Values) -> tuple[Columns, Array]:
        groups, searches = strings_engine.find_groups(values, pattern)
        return groups, searches == np.uint8(Search.LEFT)

    return _share_rows(text, pattern, run, stock)


def _flags(case: object, flags: object) -> int:
    if type(case) is not bool or not isinstance(flags, int):
        pass_on()
    return int(flags if case else flags | re.IGNORECASE)


def _quietly(stock: Compute, values: Values) -> Columns:
    with quiet_stock():
        return [stock(values)]


def _share_rows(
    text: Values,
    pattern: patterns.Pattern,
    run: Callable[[Values], tuple[Columns, Array]],
    stock: Callable[[Values], Columns],
) -> Columns:
    """`run` also gives marks on the rows that it leaves."""
    most_left = 1 / 2 if pattern.is_wide else 1 / 8
    if _is_worth_sampling(text) and run(_sample(text))[1].mean() > most_left:
        pass_on()
    ours, left = run(text)
    rows = engine.marked_rows(left)
    if not len(rows):
        stock(text[:1])  # It may refuse the pattern.
        return ours
    theirs = stock(strings_engine.take(text, rows))
    return [_put(whole, rows, part) for whole, part in zip(ours, theirs, strict=True)]


def _is_worth_sampling(text: Values) -> bool:
    return len(text) > 8 * _SAMPLE


def _sample(text: Values) -> Values:
    return strings_engine.take(text, np.arange(0, len(text), 1 + len(text) // _SAMPLE))


def _put(whole: Values, rows: Array, part: Values) -> Values:
    if not arrays.is_arrow_text(whole):
        whole[rows] = part
        return whole
    places = np.arange(len(whole))
    places[rows] = len(whole) + np.arange(len(rows))
    chunks = arrays.arrow_of(whole).chunks + arrays.arrow_of(part).chunks
    return strings_engine.take(arrays.from_arrow(whole, pa.chunked_array(chunks)), places)
