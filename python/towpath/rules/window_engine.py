"""The engine's ops on moving windows, which `src/ops/window.h` describes, and their arithmetic."""

import functools
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat.arrays import Array
from towpath.rules.rule import Kind, decline
from towpath.rules.scope import in_stock

FAR = 2**62  # No window reaches further.

_BETWEEN = ("linear", "lower", "higher", "nearest", "midpoint")


class Windows(NamedTuple):
    starts: Array
    times: Array | None
    behind: int
    ahead: int
    stops_at_row: bool = False


class Measure(IntEnum):
    SUM = 0
    MEAN = 1
    VARIANCE = 2
    DEVIATION = 3
    DECAYING_MEAN = 4
    LOWEST = 5
    HIGHEST = 6
    QUANTILE = 7


class Statistic(NamedTuple):
    kind: Measure
    fewest: int
    ddof: int = 0
    share: float = 0.0
    between: int = 0
    alpha: float = 0.0
    adjusts: bool = False
    ages_gaps: bool = False


def apply(windows: Windows, statistic: Statistic, columns: Sequence[Array]) -> Array:
    """The result has a row for each column."""
    out = np.empty((len(columns), windows.starts[-1]))
    _engine.window_apply(windows, statistic, list(columns), out)
    return out


def bounds(windows: Windows) -> tuple[Array, Array]:
    begins, ends = np.empty((2, windows.starts[-1]), np.int64)
    _engine.window_bounds(windows, begins, ends)
    return begins, ends


def share(quantile: Any) -> float:
    if type(quantile) not in (int, float, np.float64) or not 0 <= quantile <= 1:
        decline(Kind.ARGUMENT, "a quantile that is not a number from 0 to 1")
    return float(quantile)


def between(interpolation: object) -> int:
    if type(interpolation) is not str or interpolation not in _BETWEEN:
        decline(Kind.ARGUMENT, "an unknown interpolation")
    return _BETWEEN.index(interpolation)


def probe_values() -> Array:
    """Numbers whose arithmetic rounds at every step."""
    steps = np.arange(1.0, 257.0)
    values: Array = steps % 11 / 7 * 3 ** (steps % 5) + 1 / steps
    return values


@functools.cache
def rounds_as_stock(kind: Measure) -> bool:
    """See `probe`. The values have gaps, repeats, and a spike after which a variance restarts."""
    values = probe_values()
    values[[40, 41, 90]], values[120:135], values[180] = np.nan, 0.1, 1e12
    series = pd.Series(values)
    with in_stock():
        rolling = series.rolling(7, min_periods=1)
        if kind is Measure.DECAYING_MEAN:
            stock = [series.ewm(com=2.5, adjust=adjusts).mean() for adjusts in (False, True)]
        elif kind is Measure.QUANTILE:
            stock = [rolling.quantile(0.3)]
        else:
            stock = [rolling.agg(("sum", "mean", "var", "std", "", "min", "max")[kind])]
    windows = Windows(np.array([0, len(values)], np.uint32), None, 6, 0)
    statistic = Statistic(kind, 1, ddof=1, share=0.3, alpha=1 / 3.5, ages_gaps=True)
    return all(
        apply(windows, statistic._replace(adjusts=bool(i)), [values]).tobytes()
        == theirs.to_numpy().tobytes()
        for i, theirs in enumerate(stock)
    )
