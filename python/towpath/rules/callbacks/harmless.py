"""The types, functions and attributes that a pure function may use."""

import collections
import datetime
import decimal
import math
import numbers
import re
import zoneinfo
from types import BuiltinFunctionType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
import pandas as pd


def _names(text: str) -> set[str]:
    return set(text.split())


IMMUTABLE: set[type] = {
    *(NoneType, bool, int, float, complex, str, bytes, decimal.Decimal, type(pd.NA)),
    *(np.dtype(code).type for code in "?bhilqBHILQefdFDMmUS"),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta),
    *(pd.Timestamp, pd.Timedelta, pd.Period, type(pd.NaT)),
}
_OFFSETS = {each for each in vars(pd.offsets).values() if isinstance(each, type)}
INERT = {
    re.Pattern,
    re.RegexFlag,
    range,
    type(...),
    datetime.timezone,
    zoneinfo.ZoneInfo,
} | _OFFSETS
MUTABLE: set[type] = {list, dict, set, collections.Counter}
COLLECTIONS = {tuple, frozenset, *MUTABLE}
ARRAYS: set[type] = {np.ndarray, pd.Series, pd.DataFrame, pd.Index, pd.RangeIndex, pd.MultiIndex}
CLASSES = {
    *(IMMUTABLE | COLLECTIONS | _OFFSETS | {range, type, object, enumerate, filter, map, zip}),
    *(reversed, np.number, np.integer, np.floating, numbers.Number, numbers.Real, numbers.Integral),
    *(Exception, ArithmeticError, AssertionError, AttributeError, IndexError, KeyError),
    *(LookupError, OverflowError, TypeError, UnicodeError, ValueError, ZeroDivisionError),
}

_C_FUNCTIONS = {
    "_hashlib": _names("openssl_md5 openssl_sha1 openssl_sha256 openssl_sha512"),
    "builtins": _names(
        "abs all any ascii bin chr divmod format hex isinstance iter len max min next oct ord pow "
        "repr round sorted sum"
    ),
    "math": set(dir(math)),
    "unicodedata": _names("category combining normalize"),
}
_PYTHON_FUNCTIONS = {
    "ast": {"literal_eval"},
    "calendar": _names("isleap monthrange"),
    "html": _names("escape unescape"),
    "json": _names("dumps loads"),
    "posixpath": _names("basename dirname join splitext"),
    "re": _names("compile escape findall finditer fullmatch match search split sub subn"),
    "string": {"capwords"},
    "urllib.parse": _names("quote unquote urlparse urlsplit"),
    "pandas.core.dtypes.inference": {"is_number"},
    "pandas.core.dtypes.missing": {"isna", "notna"},
    "pandas.core.tools.datetimes": {"to_datetime"},
    "pandas.core.tools.numeric": {"to_numeric"},
    "pandas.core.tools.timedeltas": {"to_timedelta"},
}
_NUMPY_FUNCTIONS = [
    vars(np)[name]
    for name in _names(
        "around clip digitize interp isclose max mean median min nan_to_num nanmean round select "
        "std sum where"
    )
]

# These change no array either, whatever their arguments.
LOOK_UPS = _names("at count get iat iloc index items keys loc values")
# These could write to an argument.
REDUCTIONS = _names("max mean median min std sum")
READERS = {name for kind in (str, bytes, int, float, tuple, frozenset) for name in dir(kind)}
READERS |= LOOK_UPS | _names(
    "item astype most_common quantize hexdigest hostname netloc path scheme "
    "end findall finditer fullmatch group groupdict groups match search span start sub "
    "year quarter month week day hour minute second microsecond nanosecond date time value "
    "weekday isoweekday dayofweek day_of_week dayofyear day_of_year weekofyear "
    "day_name month_name days_in_month is_leap_year is_month_end is_month_start "
    "is_quarter_end is_quarter_start is_year_end is_year_start "
    "days seconds microseconds total_seconds timestamp toordinal to_period to_pydatetime "
    "strftime strptime isoformat fromisoformat isocalendar floor ceil round normalize "
    "combine fromordinal fromtimestamp to_timestamp tz_convert tz_localize start_time end_time"
)
WRITERS = _names("add append discard extend insert pop remove reverse setdefault sort update")


def is_function(value: Any) -> bool:
    """By what it is, not by where it was found, since a program can put anything there."""
    if type(value) is BuiltinFunctionType and type(value.__self__) is ModuleType:
        return value.__name__ in _C_FUNCTIONS.get(value.__self__.__name__, ())
    if isinstance(value, FunctionType):  # A dispatcher answers for the function that it hides.
        module = str(value.__globals__.get("__name__"))
        return value.__code__.co_qualname in _PYTHON_FUNCTIONS.get(module, ())
    return any(value is each for each in CLASSES)


def is_numpy_function(value: Any) -> bool:
    """It may be given an array to write to."""
    if type(value) is np.ufunc:
        return vars(np).get(value.__name__) is value
    return any(value is each for each in _NUMPY_FUNCTIONS)


def holds_scalars(array: Any) -> bool:
    """Whether one of `ARRAYS` has only numbers, times and strings, as values and as labels."""
    if type(array) is pd.MultiIndex:
        return all(map(holds_scalars, array.levels))
    axes = array.axes if type(array) in (pd.Series, pd.DataFrame) else []
    dtypes = set(array.dtypes) if type(array) is pd.DataFrame else [array.dtype]
    return all(type(axis) in ARRAYS and holds_scalars(axis) for axis in axes) and all(
        dtype.kind in "biufMmU" if isinstance(dtype, np.dtype) else type(dtype) is pd.StringDtype
        for dtype in dtypes
    )
