"""`to_datetime` of text.

Stock reads the first rows, which settles the format, the unit and the zone. The engine then reads
every row that it is sure of, and stock the others. With a format that the engine lacks, stock reads
each distinct value once.
"""

import re
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default

from towpath import _engine
from towpath._engine import Declined
from towpath.compat import arrays, strings, times
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import NAT, column
from towpath.rules import per_value
from towpath.rules.dates_engine import require_english
from towpath.rules.per_value import Compute, quiet_stock
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.strings_casts import is_text

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d(?:(:\d\d)(\.\d+)?)?([-+Z].*)?)?")
# Stock tries its ISO 8601 parser on these first, which takes more kinds of offset.
_ZONED_ISO_FORMAT = re.compile(r"%Y-%m-%d[ T]%H:%M:%S(\.%f)?%z")
_HEAD = 32  # More than the number of strings that stand for no time.


@replaces("pandas.core.tools.datetimes:to_datetime", rows="arg", without=("exact", "unit"))
def parse_series(
    arg: Any,
    errors: Any = "raise",
    dayfirst: Any = False,
    yearfirst: Any = False,
    utc: Any = False,
    format: Any = None,
    origin: Any = "unix",
    cache: Any = True,
) -> pd.Series:
    """Skips stock's cache, which shows only in that it hands on `attrs` and `flags`."""
    if type(arg) is not pd.Series or arg.attrs or not arg.flags.allows_duplicate_labels:
        pass_on()
    if type(origin) is not str or origin != "unix" or errors not in ("raise", "coerce"):
        pass_on()
    parsed = parse(arg, format, None, utc, None, errors, dayfirst, yearfirst, no_default)
    return pd.Series(parsed.array, index=arg.index, name=arg.name, copy=False)


@replaces("pandas.core.tools.datetimes:_convert_listlike_datetimes", rows="arg")
def parse(
    arg: Any,
    format: Any,
    name: Any = None,
    utc: Any = False,
    unit: Any = None,
    errors: Any = "raise",
    dayfirst: Any = None,
    yearfirst: Any = None,
    exact: Any = True,
) -> pd.Index:
    text = arrays.values_of(arg)
    if unit is not None or not is_text(text):
        pass_on()
    if type(text) is np.ndarray and not strings.holds_strings(text):
        decline(Kind.DTYPE, "objects other than strings")
    options = {"utc": utc, "errors": errors, "dayfirst": dayfirst, "yearfirst": yearfirst}

    def compute(values: Values) -> Values:
        # Stock warns that it has no format only if a second time follows the first.
        repeated = values.take(np.r_[: len(values), : min(len(values), _HEAD)])
        parsed = times.parse_times(repeated, format=format, exact=exact, **options)
        if type(parsed) is not pd.DatetimeIndex:
            decline(Kind.DTYPE, "a result other than times")
        return parsed.array[: len(values)]

    result = None
    if (exact is True or exact is no_default) and format != "mixed":
        result = _read_by_format(text, format, dayfirst, bool(utc), compute)
    if result is None:
        result = per_value.by_distinct(text, compute)
    return pd.DatetimeIndex(result, name=name, copy=False)


def _read_by_format(
    text: Values, format: Any, dayfirst: Any, utc: bool, compute: Compute
) -> Values | None:
    head_rows = _first_present(text)
    head = per_value.spread(text, head_rows)
    with quiet_stock():
        model = compute(head)
        spelling = _spell_format(head, format, dayfirst)
    if spelling is None or model.unit not in ("us", "ns"):
        return None
    is_iso = format == "ISO8601" or bool(_ZONED_ISO_FORMAT.fullmatch(spelling))
    zone = model.tz and model.tz.utcoffset(None)
    offset = None if utc or zone is None else zone // timedelta(minutes=1)

    def read(values: Values) -> Array:
        ticks = np.empty(len(values), np.int64)
        _engine.times_read(column(values), spelling, is_iso, model.unit == "ns", offset, ticks)
        return ticks

    try:
        require_english(spelling)
        if (read(head) == NAT).all():
            return None
    except Declined:
        return None
    return _complete(text, read(text), head_rows, model, compute)


def _first_present(text: Values) -> Array:
    rows = np.flatnonzero(~pd.isna(text[: 8 * _HEAD]))
    return (rows if len(rows) >= _HEAD else np.flatnonzero(~pd.isna(text)))[:_HEAD]


def _spell_format(head: Values, format: Any, dayfirst: Any) -> str | None:
    """A format for the engine, which may take fewer strings than stock's does."""
    if format is None:
        format = times.guess_format(head, dayfirst)
    elif format == "ISO8601":
        formats = [_spell_iso(match) for match in map(_ISO_TIME.fullmatch, head) if match]
        format = max(formats, key=formats.count, default=None)
    if type(format) is not str or not format.isprintable():
        return None
    return re.sub(r" %Z\Z", " UTC", format)


def _spell_iso(time: re.Match[str]) -> str:
    parts = [f"{time[1]}%H:%M", ":%S", ".%f", "%z"]
    return "%Y-%m-%d" + "".join(part for group, part in enumerate(parts, 1) if time[group])


def _complete(
    text: Values, ticks: Array, head_rows: Array, model: Values, compute: Compute
) -> Values | None:
    """Stock reads the rows that the engine left, after the first ones, from which it guesses."""
    rows = per_value.present_rows(text, ticks == NAT)
    if len(rows):
        rows = np.append(head_rows, rows)
        parsed = per_value.on_rows(text, rows, compute)
        if parsed.dtype != model.dtype:
            return None
        ticks[rows] = parsed.asi8
    return times.from_ticks(model, ticks)
