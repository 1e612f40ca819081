"""A group-by's `describe`, for all the groups at once.

Stock describes each group as a Series, so the arithmetic is NumPy's and not that of the grouped
reductions: pairwise sums, a variance in two passes, and quantiles from the nearer neighbour.
"""

from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import grouping, segments
from towpath.compat.arrays import Array
from towpath.rules import engine, per_value
from towpath.rules.callbacks.segments.layout import Fold, Packed
from towpath.rules.group_keys import groups_of
from towpath.rules.group_rows import GROUPBY, ROWS
from towpath.rules.multi_index import within_groups
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.summaries import has_negative_zero


@replaces(f"{GROUPBY}.describe", rows=ROWS, without=("include", "exclude"))
def describe(self: Any, percentiles: Any = None) -> pd.DataFrame:
    data, grouper = grouping.selected_without_keys(self), grouping.grouper_of(self)
    if type(data) not in (pd.Series, pd.DataFrame) or data.attrs:
        decline(Kind.DTYPE, "a subclass, or attrs")
    if not (data.flags.allows_duplicate_labels and self.group_keys):
        decline(Kind.DATA, "data that forbids duplicate labels, or keys that stay out of the index")
    if not grouping.has_plain_keys(grouper) or segments.uses_bottleneck():
        decline(Kind.DATA, "bins of time, or statistics that bottleneck computes")
    chosen = data.to_frame() if data.ndim == 1 else data.select_dtypes([np.number, "datetime"])
    if chosen.empty or not all(map(_is_described_in_doubles, chosen.dtypes)):
        decline(Kind.DTYPE, "values other than float64 and NumPy's integers")
    labels, shares = _statistics(percentiles)
    groups = groups_of(grouper)
    if not groups.size:
        decline(Kind.SIZE, "no groups")
    places = np.tile(np.arange(len(labels)), groups.size)
    index = within_groups(grouper, len(labels), labels, places)

    starts, rows = engine.group_rows(groups)
    over, rows = Packed(np.diff(starts).astype(np.int64)), rows.astype(np.intp)
    described = []
    for _, series in chosen.items():
        try:
            with np.errstate(all="raise"):  # Stock gives NumPy's warnings once for each group.
                table = _summarize(over, engine.take(series.to_numpy(), rows), shares)
        except FloatingPointError:
            decline(Kind.DATA, "arithmetic that overflows, or is not valid")
        described.append(pd.Series(table.ravel(), index=index, copy=False))
    if data.ndim == 1:
        return grouping.with_keys(self, described[0].unstack())
    long = pd.concat(described, axis=1, ignore_index=True).set_axis(chosen.columns.copy(), axis=1)
    return grouping.with_keys(self, long.unstack())


def _is_described_in_doubles(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.isnative and dtype.char in "bBhHiIlLd"


def _statistics(percentiles: Any) -> tuple[pd.Index, Array]:
    """The label of each, and the shares of those that are quantiles."""
    if percentiles is not None and type(percentiles) not in (list, tuple, np.ndarray):
        decline(Kind.ARGUMENT, "percentiles that are not a list")
    with per_value.quiet_stock():
        labels = pd.Series([0.0]).describe(percentiles).index
        shares = np.unique([0.25, 0.5, 0.75] if percentiles is None else percentiles)
    if shares.dtype != np.float64 or len(labels) != len(shares) + 5 or not labels.is_unique:
        decline(Kind.ARGUMENT, "percentiles that are not distinct floats")
    return labels, shares


def _summarize(over: Packed, numbers: Array, shares: Array) -> Array:
    """A row for each group: count, mean, std, min, the quantiles, and max."""
    values = _as_doubles(numbers, int(over.lengths.max()))
    lowest, highest = (over.reduce(fold, values) for fold in (Fold.LOWEST, Fold.HIGHEST))
    if (lowest == -np.inf).any() or (highest == np.inf).any():
        decline(Kind.DATA, "infinite values")
    nulls = np.isnan(values)
    counts = over.lengths - over.count(nulls)
    has_nulls = counts.sum() < len(values)
    divisors = np.maximum(counts, 1)

    filled = np.where(nulls, 0.0, values) if has_nulls else values
    means = over.reduce(Fold.SUM, filled) / divisors
    squares = over.spread(means)
    np.square(np.subtract(squares, filled, out=squares), out=squares)
    if has_nulls:
        squares[nulls] = 0
    deviations = np.sqrt(over.reduce(Fold.SUM, squares) / np.maximum(counts - 1, 1))
    deviations[counts < 2] = np.nan

    quantiles = [_quantile(over, values, divisors - 1, share) for share in shares]
    table = np.column_stack([counts, means, deviations, lowest, *quantiles, highest])
    table[counts == 0, 1:] = np.nan
    if not table[:, 3:].all() and has_negative_zero(values):
        decline(Kind.DATA, "a quantile that may be either 0.0 or -0.0")
    return table


def _as_doubles(numbers: Array, longest: int) -> Array:
    """Stock sums integers a buffer at a time, and subtracts neighbours in their own dtype."""
    if numbers.dtype.kind != "f" and len(numbers):
        lowest, highest = int(numbers.min()), int(numbers.max())
        if (
            max(-lowest, highest) * longest > 2**52
            or highest - lowest > np.iinfo(numbers.dtype).max
        ):
            decline(Kind.DATA, "integers whose sum may round, or whose difference may wrap")
    return numbers.astype(np.float64, copy=False)


def _quantile(over: Packed, values: Array, last_ranks: Array, share: float) -> Array:
    places = last_ranks * share
    ranks = places.astype(np.int64)
    lower, upper = over.select(values, np.minimum(ranks + 1, last_ranks))
    lower = np.where(ranks < last_ranks, lower, upper)
    fractions, spans = places - ranks, upper - lower
    found: Array = lower + spans * fractions
    np.copyto(found, upper - spans * (1 - fractions), where=fractions >= 0.5)
    return found
