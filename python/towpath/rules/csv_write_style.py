"""Asks the csv module how a dialect quotes and escapes, since its rules change with Python."""

import csv
import io
from typing import Any, NamedTuple

from towpath.rules.rule import Kind, decline

_QUOTED, _PREFIXED, _REFUSED = 1, 2, 4
_QUOTINGS = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE)
_LONGEST_NULL = 32  # Stock cuts a longer one to the width of NumPy's text for a float.


class Style(NamedTuple):
    """As `tow_csv_style`."""

    separator: bytes
    quote: bytes
    line_end: bytes
    null: bytes
    needs: bytes
    prefixes: bytes


def learn_style(dialect: Any, na_rep: object) -> Style:
    quote = "" if dialect.quoting == csv.QUOTE_NONE else dialect.quotechar
    marks = [dialect.delimiter, dialect.quotechar, dialect.escapechar, *set(dialect.lineterminator)]
    marks = [mark for mark in marks if mark is not None]
    if dialect.quoting not in _QUOTINGS:
        decline(Kind.ARGUMENT, "a quoting that depends on nulls")
    if len(set(marks)) < len(marks) or any(m.isalnum() or not "\0" < m < "\x80" for m in marks):
        decline(
            Kind.ARGUMENT, "a separator, quote or line end that is not distinct ASCII punctuation"
        )
    if type(na_rep) is not str or len(na_rep) > _LONGEST_NULL or not na_rep.isprintable():
        decline(Kind.ARGUMENT, "an na_rep that is not short, printable text")
    null = _written(dialect, dialect.quoting, na_rep)
    if null is None:
        decline(Kind.ARGUMENT, "an na_rep that needs an escapechar")

    needs, prefixes = bytearray(256), bytearray(256)
    for mark in {*marks, *"\0\r\n"}:
        cell = _written(dialect, csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE, f"a{mark}a")
        if cell is None:
            needs[ord(mark)] = _REFUSED
            continue
        opening, inside, _ = cell.split("a")
        needs[ord(mark)] = _QUOTED * bool(opening) | _PREFIXED * (inside != mark)
        prefixes[ord(mark)] = ord(inside[0])
    texts = dialect.delimiter, quote or "\0", dialect.lineterminator, null
    separator, quote_byte, line_end, null_bytes = (text.encode() for text in texts)
    return Style(separator, quote_byte, line_end, null_bytes, bytes(needs), bytes(prefixes))


def _written(dialect: Any, quoting: Any, text: str) -> str | None:
    """As one cell among others. None if it cannot be written."""
    line = io.StringIO()
    try:
        csv.writer(line, dialect, quoting=quoting).writerow([text, text])
    except csv.Error:
        return None
    both = line.getvalue().removesuffix(dialect.lineterminator)
    return both[: len(both) // 2]
