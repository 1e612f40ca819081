"""`describe` of a column of numbers, in one step where stock makes six calls on the Series."""

from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, statistics
from towpath.compat.arrays import Array
from towpath.rules import reductions, summaries
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.summaries import Tally, tally

_SAMPLE = 64


@replaces("pandas.core.methods.describe:describe_numeric_1d", rows="series")
def describe(series: pd.Series, percentiles: Any) -> pd.Series:
    values = arrays.values_of(series)
    if type(series) is not pd.Series or type(percentiles) is not np.ndarray:
        pass_on()
    if percentiles.dtype != np.float64 or not len(percentiles) or values.dtype == np.float32:
        pass_on()
    lines = reductions.lines_of(values, None, True, None, "iuf")
    reductions.require_no_bottleneck()
    summaries.require_variety(lines)
    lowest, highest, count = (_of_floats if values.dtype.kind == "f" else _of_integers)(values)
    lines = lines.astype(np.float64, copy=False)
    mean, deviation = reductions.mean(lines[0]), reductions.deviation(lines[0])

    _, (place,), (low,), (high,) = summaries.neighbours(lines, percentiles)
    has_zero = not (lowest and highest and low.all() and high.all())
    if has_zero and summaries.has_negative_zero(values):
        decline(Kind.DATA, "an extreme or a quantile that may be either 0.0 or -0.0")
    quantiles = summaries.between(place, low, high, "linear")
    figures = np.array([count, mean, deviation, lowest, *quantiles, highest])
    labels = ["count", "mean", "std", "min", *statistics.format_percentiles(percentiles), "max"]
    return pd.Series(figures, labels, name=series.name, copy=False)


# Each gives the lowest, the highest and the count. Stock starts over after a decline, so they
# foresee what they can.


def _of_floats(values: Array) -> tuple[float, float, int]:
    if summaries.has_negative_zero(_sample(values)):
        decline(Kind.DATA, "an extreme or a quantile that may be either 0.0 or -0.0")
    (lowest,), (count,) = tally(values[np.newaxis], Tally.LOWEST, pairwise=True)
    if count < 2:
        decline(Kind.SIZE, "too few numbers")
    (highest,), _ = tally(values[np.newaxis], Tally.HIGHEST, pairwise=True)
    if np.isinf([lowest, highest]).any():
        decline(Kind.DATA, "a statistic that is not finite")
    return lowest, highest, count


def _of_integers(values: Array) -> tuple[float, float, int]:
    for part in _sample(values), values:
        lowest, highest = int(part.min()), int(part.max())
        is_exact = max(-lowest, highest) * len(values) < summaries.EXACT
        if not is_exact or highest - lowest > np.iinfo(values.dtype).max:
            decline(Kind.DATA, "integers whose sum may round, or whose range overflows")
    return lowest, highest, len(values)


def _sample(values: Array) -> Array:
    return values[:: 1 + len(values) // _SAMPLE]
