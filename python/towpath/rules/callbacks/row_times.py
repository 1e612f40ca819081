"""Compiles the fields of a Timestamp or a Timedelta, their comparisons and their differences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import columns
from towpath.compat.arrays import Values
from towpath.rules.callbacks import row_numbers
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.callbacks.row_program import (
    ERROR,
    Computed,
    Register,
    Scope,
    Term,
    kind_of,
    unsupported,
)
from towpath.rules.dates_engine import DAY, per_second
from towpath.rules.rule import Kind, decline

KINDS = (pd.Timestamp, pd.Timedelta)
# pandas computes these for the whole column.
_CALENDAR = (
    *("year", "quarter", "month", "day", "hour", "minute", "second", "microsecond"),
    *("day_of_week", "day_of_year", "is_leap_year"),
)
FIELDS = (*_CALENDAR, "dayofweek", "dayofyear", "days", "seconds")
METHODS = ("weekday", "isoweekday", "total_seconds")

_DAY = Constant(DAY)


@dataclass(frozen=True, eq=False)
class Time(Computed):
    ticks: Term
    per_second: int
    has_zone: bool = False
    array: Values = None  # The column, if it is one.


def of_column(kind: type, ticks: Register, array: Values) -> Time:
    return Time(kind, ticks, per_second(array), getattr(array, "tz", None) is not None, array)


def _as_time(term: Term) -> Time:
    if isinstance(term, Time):
        return term
    assert isinstance(term, Constant)
    ticks, has_zone = int(term.value.asm8.view(np.int64)), getattr(term.value, "tz", None)
    return Time(kind_of(term), Constant(ticks), per_second(term.value), has_zone is not None)


def binary(scope: Scope, symbol: str, left: Term, right: Term) -> Term:
    a, b = _as_time(left), _as_time(right)
    if a.kind is not b.kind or a.has_zone != b.has_zone:
        unsupported(symbol, a, b)
    per_second = max(a.per_second, b.per_second)
    x, y = (_scaled(scope, each.ticks, per_second // each.per_second) for each in (a, b))
    if symbol in row_numbers.COMPARISONS:
        return row_numbers.compare(scope, symbol, x, y)
    if symbol != "-":
        unsupported(symbol, a, b)
    difference = row_numbers.arithmetic(scope, "-", x, y)
    row_numbers.unary(scope, "-", difference)  # A fault for the ticks that stand for NaT.
    return Time(pd.Timedelta, difference, per_second)


def _scaled(scope: Scope, ticks: Term, factor: int) -> Term:
    return ticks if factor == 1 else row_numbers.arithmetic(scope, "*", ticks, Constant(factor))


def field(scope: Scope, time: Time, name: str) -> Term:
    if time.kind is pd.Timedelta and name in ("days", "seconds"):
        seconds = row_numbers.arithmetic(scope, "//", time.ticks, Constant(time.per_second))
        return row_numbers.arithmetic(scope, "//" if name == "days" else "%", seconds, _DAY)
    if time.kind is not pd.Timestamp or not hasattr(pd.Timestamp, name):
        decline(Kind.FUNCTION, ERROR)
    if name not in _CALENDAR:
        getattr(pd.Timestamp(0), name)  # An old spelling may warn, which ends the plan.
    values: Any = getattr(time.array, name.replace("dayof", "day_of_"))
    if values.dtype.kind == "f":
        values = np.fmax(values, 0).astype(np.int32)
    kind, load = (bool, "load_b") if values.dtype == bool else (int, "load_i")
    return scope.compute(kind, load, source=columns.numbers(values))


def method(scope: Scope, time: Time, name: str) -> Term:
    if not hasattr(time.kind, name):
        decline(Kind.FUNCTION, ERROR)
    if name != "total_seconds":
        weekday = field(scope, time, "day_of_week")
        return row_numbers.arithmetic(scope, "+", weekday, Constant(int(name == "isoweekday")))
    if time.per_second > 10**6:
        decline(Kind.FUNCTION, "the seconds in a duration that counts nanoseconds")
    per_second = Constant(time.per_second)
    whole, part = (row_numbers.arithmetic(scope, s, time.ticks, per_second) for s in ("//", "%"))
    fraction = row_numbers.arithmetic(scope, "/", part, per_second)
    return row_numbers.arithmetic(scope, "+", whole, fraction)
