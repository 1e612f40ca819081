"""`describe` of a column of numbers, in one step where stock makes six calls on the Series."""

from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, statistics
from towpath.rules import reductions, summaries
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.summaries import Tally, tally


@replaces("pandas.core.methods.describe:describe_numeric_1d", rows="series")
def describe(series: pd.Series, percentiles: Any) -> pd.Series:
    values = arrays.values_of(series)
    if type(series) is not pd.Series or type(percentiles) is not np.ndarray:
        pass_on()
    if percentiles.dtype != np.float64 or not len(percentiles) or values.dtype == np.float32:
        pass_on()
    lines = reductions.lines_of(values, None, True, None, "iuf").astype(np.float64, copy=False)
    reductions.require_no_bottleneck()
    (lowest,), (count,) = tally(lines, Tally.LOWEST, pairwise=True)
    (highest,), _ = tally(lines, Tally.HIGHEST, pairwise=True)
    if values.dtype.kind != "f":
        is_exact = max(-lowest, highest) * count < summaries.EXACT
        if not is_exact or highest - lowest > np.iinfo(values.dtype).max:
            decline(Kind.DATA, "integers whose sum may round, or whose range overflows")
    mean, deviation = reductions.mean(lines[0]), reductions.deviation(lines[0])

    _, (place,), (low,), (high,) = summaries.neighbours(lines, percentiles)
    if not (lowest and highest and low.all() and high.all()) and summaries.has_negative_zero(
        values
    ):
        decline(Kind.DATA, "an extreme or a quantile that may be either 0.0 or -0.0")
    quantiles = summaries.between(place, low, high, "linear")
    figures = np.array([count, mean, deviation, lowest, *quantiles, highest])
    labels = ["count", "mean", "std", "min", *statistics.format_percentiles(percentiles), "max"]
    return pd.Series(figures, labels, name=series.name, copy=False)
