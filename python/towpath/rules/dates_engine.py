"""The engine's ops on times. `src/ops/times.h` says what each one does."""

import time
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from towpath import _engine
from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import NAT
from towpath.rules.rule import Kind, decline

DAY = 86_400  # In seconds.
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SMALL_TABLE = 1024
_SAMPLE = 64
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_ENGLISH = {"B": _MONTHS.split(), "A": _WEEKDAYS.split(), "p": ["AM", "PM"]}
_ENGLISH |= {whole.lower(): [name[:3] for name in _ENGLISH[whole]] for whole in "AB"}


def per_second(times: Values) -> int:
    """The ticks in a second, for an array of times or for one time."""
    return _PER_SECOND[times.unit]


def require_plain_times(times: Values) -> None:
    if type(times) not in arrays.TIMES or times.ndim != 1 or arrays.has_frequency(times):
        decline(Kind.DTYPE, "times of a subclass, in a block, or with a frequency")


def ticks_of(times: Values) -> Array:
    require_plain_times(times)
    ticks: Array = np.require(times.asi8, requirements=["C", "A"])
    return ticks


def require_english(format: str) -> None:
    """The engine knows only English names, and stock uses the locale's."""
    for letter, names in _ENGLISH.items():
        moments = ((2000, i + 1, 1, i % 2 * 12, 0, 0, i % 7, 1, 0) for i in range(len(names)))
        if f"%{letter}" in format and [time.strftime(f"%{letter}", m) for m in moments] != names:
            decline(Kind.SETTING, "names in a language other than English")


def _most_bins(ticks: Array) -> int:
    """Up to which the work for each bin is small beside that for each row."""
    return max(len(ticks) // 8, _SMALL_TABLE)


def require_few_bins(ticks: Array, width: int) -> None:
    """Judges by a sample, so that a call which will decline has made no pass over the rows."""
    lowest, highest, _ = _engine.times_span(ticks[:: len(ticks) // _SAMPLE + 1].copy())
    if highest - lowest > _most_bins(ticks) * width:
        decline(Kind.DATA, "times that lie far apart")


class Quotient(IntEnum):
    WHOLE = 0
    WHOLE_FLOAT = 1
    FLOAT = 2


class Bins(NamedTuple):
    """Equal steps, from a multiple of their width, that cover every time of an array."""

    ticks: Array
    origin: int
    width: int
    size: int
    has_missing: bool

    @classmethod
    def over(cls, ticks: Array, width: int) -> "Bins":
        lowest, highest, has_missing = _engine.times_span(ticks)
        if lowest > highest:
            decline(Kind.SIZE, "no times")
        if max(-lowest, highest) + 4 * width >= 2**63:
            decline(Kind.DATA, "times near the end of their range")
        first = lowest // width
        return cls(ticks, first * width, width, highest // width - first + 1, has_missing)

    @property
    def are_few(self) -> bool:
        return self.size <= _most_bins(self.ticks)

    def starts(self) -> Array:
        """The first time in each bin. Then a missing time if there is any, or else the last."""
        if not self.are_few:
            decline(Kind.DATA, "times that lie far apart")
        with np.errstate(over="ignore"):  # A step may wrap where the sum does not.
            starts = np.arange(self.size + 1) * self.width + self.origin
        starts[-1] = NAT if self.has_missing else starts[-2]
        return starts

    def look_up(self, table: Array) -> Array:
        """`table` has an item for each of `starts`."""
        out = np.empty(len(self.ticks), table.dtype)
        plain = f"u{table.itemsize}"
        items = np.require(table, requirements=["C", "A"]).view(plain)
        _engine.times_look_up(self.ticks, (self.origin, self.width), items, out.view(plain))
        return out

    def shift(self, table: Array) -> Array:
        out = np.empty_like(self.ticks)
        _engine.times_shift(self.ticks, (self.origin, self.width), table, out)
        return out

    def round(self, *, up: bool = False) -> Array:
        """Rounding up is rounding down in bins that start one tick after a multiple."""
        lead = self.width - 1 if up else 0
        out = np.empty_like(self.ticks)
        _engine.times_floor(self.ticks, (self.origin - lead, self.width), lead, out)
        return out

    def nearest(self) -> Array:
        """Of two multiples of the width, the even one."""
        out = np.empty_like(self.ticks)
        origin = self.origin - self.origin % (2 * self.width)
        _engine.times_round(self.ticks, (origin, self.width), None, out)
        return out

    def divide(self, form: Quotient) -> Array:
        out = np.empty(len(self.ticks), np.int64 if form == Quotient.WHOLE else np.float64)
        _engine.times_divide(self.ticks, (self.origin, self.width), form, out)
        return out

    def parts(self, count: int) -> Array:
        """In which of `count` equal parts of its bin each time lies, or -1."""
        out = np.empty(len(self.ticks), np.int32)
        _engine.times_cycle(self.ticks, (self.origin, self.width // count), count, out)
        return out
