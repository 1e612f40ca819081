"""Whether calling a function less often, on immutable values, could go unnoticed.

Everything that the function can reach is checked against lists of what is allowed, without regard
to the order of its steps. It may read the program's lists and dicts, or change its own, but not
both, since then nothing tells the two apart.
"""

import builtins
import datetime
import decimal
import functools
import math
import re
import unicodedata
import zoneinfo
from collections.abc import Collection
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    ModuleType,
    NoneType,
)
from typing import Any

import numpy as np
import pandas as pd

from towpath.rules.callbacks import bytecode, functions
from towpath.rules.rule import decline

_NUMPY_SCALARS = {np.dtype(code).type for code in "?bhilqBHILQefdFDMmUS"}
_TIMES = {
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta),
    *(pd.Timestamp, pd.Timedelta, pd.Period, type(pd.NaT)),
}
_IMMUTABLE = {
    NoneType,
    bool,
    int,
    float,
    complex,
    str,
    bytes,
    type(pd.NA),
    *_NUMPY_SCALARS,
    *_TIMES,
}
_INERT = {re.Pattern, re.RegexFlag, range, type(...), datetime.timezone, zoneinfo.ZoneInfo}
_MUTABLE = {list, dict, set}
_COLLECTIONS = {tuple, frozenset, *_MUTABLE}
_CLASSES = {
    *(_IMMUTABLE | _COLLECTIONS | {range, type, object, enumerate, filter, map, reversed, zip}),
    *(np.number, np.integer, np.floating),
    *(Exception, ArithmeticError, AssertionError, AttributeError, IndexError, KeyError),
    *(LookupError, OverflowError, TypeError, UnicodeError, ValueError, ZeroDivisionError),
}
# Objects that are the same object whenever they are equal.
_SINGLETONS = [None, True, False, ..., np.nan, pd.NA, pd.NaT, *_CLASSES]


def _names(text: str) -> set[str]:
    return set(text.split())


_C_FUNCTIONS = {
    builtins: _names(
        "abs all any ascii bin chr divmod format hex isinstance iter len max min next oct ord pow "
        "repr round sorted sum"
    ),
    math: set(dir(math)),
    unicodedata: _names("category combining normalize"),
}
_PYTHON_FUNCTIONS = {
    "re": _names("compile escape findall finditer fullmatch match search split sub subn"),
    "posixpath": _names("basename dirname join splitext"),
    "pandas.core.dtypes.missing": {"isna", "notna"},
    "pandas.core.tools.datetimes": {"to_datetime"},
    "pandas.core.tools.numeric": {"to_numeric"},
    "pandas.core.tools.timedeltas": {"to_timedelta"},
}
_NUMPY_FUNCTIONS = [np.round, np.around, np.clip, np.where, np.isclose, np.nan_to_num]

_READERS = {name for kind in (str, bytes, int, float, tuple, frozenset) for name in dir(kind)}
_READERS |= _names(
    "get items keys values item astype "
    "end findall finditer fullmatch group groupdict groups match search span start sub "
    "year quarter month week day hour minute second microsecond nanosecond date time "
    "weekday isoweekday dayofweek day_of_week dayofyear day_of_year weekofyear "
    "day_name month_name days_in_month is_leap_year is_month_end is_month_start "
    "days seconds microseconds total_seconds timestamp toordinal to_period to_pydatetime "
    "strftime strptime isoformat fromisoformat isocalendar floor ceil round normalize "
    "tz_convert tz_localize start_time end_time"
)
_WRITERS = _names("add append discard extend insert pop remove reverse setdefault sort update")


def is_immutable(value: object) -> bool:
    """Whether rows may share it."""
    if type(value) in (tuple, frozenset):
        return all(map(is_immutable, value))  # type: ignore[call-overload]
    return type(value) in _IMMUTABLE or type(value) is decimal.Decimal


def require_pure(function: object, *arguments: object, fields: Collection[object] = ()) -> None:
    """Declines unless it is pure, given a scalar or a row with `fields`, and then `arguments`."""
    bytecode.require_unwatched()
    check = _Check(fields)
    try:
        for value in (function, *arguments):
            check.value(value)
    except RecursionError:
        decline("a function that recurses or nests deeply")
    if check.held & check.changed:
        decline("a function that may change a list, dict or set")


class _Check:
    def __init__(self, fields: Collection[object]) -> None:
        self.fields = fields
        self.seen: dict[int, object] = {}
        self.held: set[type] = set()  # The kinds of mutable object that outlive a call.
        self.changed: set[type] = set()  # Those that a step may change.

    def value(self, value: Any) -> None:
        kind = type(value)
        if kind is str and value in ("now", "today"):
            decline("a function that may read the clock")
        if kind in _IMMUTABLE or kind in _INERT or id(value) in self.seen:
            return
        self.seen[id(value)] = value
        if kind in _COLLECTIONS:
            self.held |= {kind} & _MUTABLE
            for items in (value, value.values()) if kind is dict else (value,):
                if not set(map(type, items)) <= _IMMUTABLE:
                    self._values(items)
        elif kind is slice:
            self._values([value.start, value.stop, value.step])
        elif kind is functools.partial:
            self._values([value.func, *value.args, *value.keywords.values()])
        elif functions.is_followed(value):
            self._values([*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()])
            cells = functions.cells_of(value)
            self._code(value.__code__, functions.namespace_of(value), cells)
        elif kind is MethodDescriptorType:
            self._method(value.__objclass__, value.__name__)
        elif kind is BuiltinFunctionType and type(value.__self__) is not ModuleType:
            self._method(value.__self__, value.__name__)
        elif not _is_known_function(value):
            decline(f"a function that uses {_name_of(value)}")

    def _values(self, values: Collection[object]) -> None:
        for each in values:
            self.value(each)

    def _method(self, owner: object, name: str) -> None:
        self.value(owner)
        self._attribute(name)

    def _attribute(self, name: str) -> None:
        if name in _WRITERS:
            self.changed |= _MUTABLE
        elif name.startswith("_") or not (name in _READERS or self._is_field(name)):
            decline(f"a function that uses .{name}")

    def _is_field(self, name: str) -> bool:
        kinds = (*_CLASSES, *_INERT, np.ndarray, np.ufunc, pd.Series)
        return name in self.fields and not any(hasattr(kind, name) for kind in kinds)

    def _code(self, code: CodeType, namespace: dict[str, Any], cells: dict[str, Any]) -> None:
        steps = bytecode.decode(code)
        labels = {step.target for step in steps}
        known: list[Any] = []  # What the last step pushed, if that is known.
        for position, (name, argument, _) in enumerate(steps):
            is_direct = bool(known) and position not in labels
            if is_direct and name == "attribute" and type(known[0]) is ModuleType:
                known = [functions.find_in_module(known[0], argument)]
                continue
            is_singleton = is_direct and any(known[0] is each for each in _SINGLETONS)
            self._values(known)
            known = []
            if name == "constant" and type(argument) is CodeType:
                inherited = {key: cells[key] for key in argument.co_freevars if key in cells}
                self._code(argument, namespace, inherited)
            elif name == "constant":
                known = [argument]
            elif name == "global":
                known = [functions.find_global(namespace, argument)]
            elif name == "load" and argument in cells:
                known = [cells[argument]]
            elif name == "attribute":
                self._attribute(argument)
            elif name == "binary":
                self._operator(argument, is_singleton)
            elif name == "store_item":
                self.changed |= _MUTABLE
            elif name == "unknown" or (name == "store" and argument in cells):
                decline("a statement that may have side effects")

    def _operator(self, symbol: str, is_singleton: bool) -> None:
        if symbol in ("is", "is not") and not is_singleton:
            decline("a function that compares identities")
        if symbol in ("+=", "*="):
            self.changed.add(list)
        if symbol in ("-=", "&=", "^=", "|="):
            self.changed |= {set, dict} if symbol == "|=" else {set}


def _is_known_function(value: Any) -> bool:
    """By what it is, not by where it was found, since a program can put anything there."""
    kind = type(value)
    if kind is BuiltinFunctionType:
        return value.__name__ in _C_FUNCTIONS.get(value.__self__, ())
    if isinstance(value, FunctionType):  # A dispatcher answers for the function that it hides.
        module = str(value.__globals__.get("__name__"))
        return value.__code__.co_qualname in _PYTHON_FUNCTIONS.get(module, ())
    if kind is np.ufunc:
        return vars(np).get(value.__name__) is value
    return any(value is each for each in (*_CLASSES, *_NUMPY_FUNCTIONS))


def _name_of(value: Any) -> str:
    is_named = isinstance(value, type | ModuleType | FunctionType | BuiltinFunctionType)
    return str(value.__name__) if is_named else f"an object of type {type(value).__name__}"
