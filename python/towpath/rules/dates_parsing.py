"""`to_datetime` of text.

The engine reads the rows that have the first row's layout, where each field has a fixed place.
Stock reads the others, after the first row, from which it guesses the format. With no such layout,
stock reads each distinct value once.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default
from pandas.tseries.api import guess_datetime_format

from towpath import _engine
from towpath.compat import arrays, times
from towpath.compat.arrays import Values
from towpath.compat.columns import NAT, column
from towpath.rules import per_value
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import decline, pass_on, replaces
from towpath.rules.strings_casts import is_text

_FIELDS = {"%Y": "YYYY", "%m": "mm", "%d": "dd", "%H": "HH", "%M": "MM", "%S": "SS"}
_FORMAT = re.compile(r"((?:%[YmdHMS]|[-/:. T_])+?)(\.%f)?(%z|Z)?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?\Z")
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
    options = {"utc": utc, "errors": errors, "dayfirst": dayfirst, "yearfirst": yearfirst}

    def compute(values: Values) -> Values:
        # Stock warns that it has no format only if a second time follows the first.
        repeated = values.take(np.r_[: len(values), : min(len(values), _HEAD)])
        parsed = times.parse_times(repeated, format=format, exact=exact, **options)
        if type(parsed) is not pd.DatetimeIndex:
            decline("a result other than times")
        return parsed.array[: len(values)]

    result = None
    if exact is True or exact is no_default:
        result = _read_layout(text, format, dayfirst, compute)
    if result is None:
        result = per_value.by_distinct(text, compute)
    return pd.DatetimeIndex(result, name=name, copy=False)


def _read_layout(
    text: Values, format: Any, dayfirst: Any, compute: Callable[[Values], Values]
) -> Values | None:
    present = np.flatnonzero(~pd.isna(text[:_HEAD]))
    if not len(present) or type(first := text[present[0]]) is not str:
        return None
    with quiet_stock():
        if format is None:
            format = guess_datetime_format(first, dayfirst=dayfirst)
        elif format == "ISO8601":
            format = guess_datetime_format(first) if _ISO.match(first) else None
            format = format if format and format.startswith("%Y-%m-%d") else None
    layout = _layout_of(format, first)
    if layout is None:
        return None
    ticks = np.empty(len(text), np.int64)
    _engine.times_read(column(text), layout, ticks)
    rows = np.append(present[0], np.flatnonzero(ticks == NAT))
    if ticks[rows[0]] == NAT or len(rows) > len(text) // 2 + _HEAD:
        return None
    others = per_value.spread(text, rows)
    with quiet_stock():
        parsed = compute(others)
    if parsed.unit != "us" or parsed.asi8[0] != ticks[rows[0]]:
        return None
    ticks[rows] = parsed.asi8
    return times.from_ticks(parsed, ticks)


def _layout_of(format: object, example: str) -> str | None:
    """As `tow_times_read` takes it. A zone must be spelt Z."""
    match = _FORMAT.fullmatch(format) if type(format) is str else None
    if match is None:
        return None
    fields, fraction, zone = match.groups()
    named = re.findall("%.", fields)
    if len(set(named)) < len(named) or not {"%Y", "%m", "%d"} <= set(named):
        return None
    layout, end = re.sub("%.", lambda field: _FIELDS[field[0]], fields), "Z" if zone else ""
    digits = len(example) - len(layout) - len(end) - 1
    if fraction and not 1 <= digits <= 6:
        return None
    return layout + ("." + "f" * digits if fraction else "") + end
