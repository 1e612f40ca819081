"""A group-by's `describe`, for all the groups at once.

Stock describes each group as a Series, so the arithmetic is NumPy's and not that of the grouped
reductions: pairwise sums, a variance in two passes, and quantiles from the nearer neighbour.
"""

from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import collecting, columns, grouping
from towpath.compat.arrays import Array
from towpath.rules import engine, per_value, window_engine
from towpath.rules.engine import Codes, Negatives, Reduction, Take
from towpath.rules.group_keys import groups_of
from towpath.rules.group_rows import GROUPBY, ROWS
from towpath.rules.multi_index import within_groups
from towpath.rules.rule import decline, replaces


@replaces(f"{GROUPBY}.describe", rows=ROWS, without=("include", "exclude"))
def describe(self: Any, percentiles: Any = None) -> pd.DataFrame:
    data, grouper = grouping.selected_without_keys(self), grouping.grouper_of(self)
    if type(data) not in (pd.Series, pd.DataFrame) or data.attrs:
        decline("a subclass, or attrs")
    if not (data.flags.allows_duplicate_labels and self.group_keys):
        decline("data that forbids duplicate labels, or keys that stay out of the index")
    if not grouping.has_plain_keys(grouper) or collecting.uses_bottleneck():
        decline("bins of time, or statistics that bottleneck computes")
    chosen = data.to_frame() if data.ndim == 1 else data.select_dtypes([np.number, "datetime"])
    if chosen.empty or not all(map(_is_described_in_doubles, chosen.dtypes)):
        decline("values other than float64 and NumPy's integers")
    labels, shares = _statistics(percentiles)
    groups = groups_of(grouper)
    if not groups.size:
        decline("no groups")
    places = np.tile(np.arange(len(labels)), groups.size)
    index = within_groups(grouper, len(labels), labels, places)

    layout = _Layout(groups)
    described = []
    for _, series in chosen.items():
        try:
            with np.errstate(all="raise"):  # Stock gives NumPy's warnings once for each group.
                table = _summarize(layout, series.to_numpy(), shares)
        except FloatingPointError:
            decline("arithmetic that overflows, or is not valid")
        described.append(pd.Series(table.ravel(), index=index, copy=False))
    if data.ndim == 1:
        return collecting.with_keys(self, described[0].unstack())
    long = pd.concat(described, axis=1, ignore_index=True).set_axis(chosen.columns.copy(), axis=1)
    return collecting.with_keys(self, long.unstack())


def _is_described_in_doubles(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.isnative and dtype.char in "bBhHiIlLd"


def _statistics(percentiles: Any) -> tuple[pd.Index, Array]:
    """The label of each, and the shares of those that are quantiles."""
    if percentiles is not None and type(percentiles) not in (list, tuple, np.ndarray):
        decline("percentiles that are not a list")
    with per_value.quiet_stock():
        labels = pd.Series([0.0]).describe(percentiles).index
        shares = np.unique([0.25, 0.5, 0.75] if percentiles is None else percentiles)
    if shares.dtype != np.float64 or len(labels) != len(shares) + 5 or not labels.is_unique:
        decline("percentiles that are not distinct floats")
    return labels, shares


class _Layout:
    """Each group's values side by side, after one null.

    `reduceat` adds the pairwise sum of the others to a run's first number. With a zero in that
    place, this is NumPy's sum of the group.
    """

    def __init__(self, groups: Codes) -> None:
        starts, rows = engine.group_rows(groups)
        self.lengths = np.diff(starts).astype(np.intp) + 1
        self.starts = starts[:-1] + np.arange(groups.size)
        self.rows = np.insert(rows.astype(np.intp), starts[:-1].astype(np.intp), -1)
        numbers = np.arange(groups.size, dtype=groups.values.dtype)
        self.groups = Codes(numbers.repeat(self.lengths), groups.size)

    def arrange(self, values: Array) -> Array:
        take = Take(self.rows, Negatives.FILL, len(values))
        arranged = take.add(values, np.float64(np.nan).tobytes())
        take.run()
        return arranged


def _summarize(layout: _Layout, numbers: Array, shares: Array) -> Array:
    """A row for each group: count, mean, std, min, the quantiles, and max."""
    values = layout.arrange(_as_doubles(numbers, int(layout.lengths.max())))
    view, ends = columns.numbers(values), (Reduction.LOWEST_ROW, Reduction.HIGHEST_ROW)
    lowest, highest = (values[engine.aggregate(layout.groups, end, view)] for end in ends)
    if np.isinf(lowest).any() or np.isinf(highest).any():
        decline("infinite values")
    counts = engine.aggregate(layout.groups, Reduction.COUNT, view)
    quantiles = _quantiles(layout.groups, values, counts, shares)
    has_zero = not (lowest.all() and quantiles.all() and highest.all())
    if has_zero and window_engine.has_negative_zero(values):
        decline("a quantile that may be either 0.0 or -0.0")

    nulls = engine.marked_rows(np.isnan(values))
    values[nulls] = 0
    means = np.add.reduceat(values, layout.starts) / np.maximum(counts, 1)
    squares = np.square(np.subtract(means.repeat(layout.lengths), values, out=values), out=values)
    squares[nulls] = 0
    deviations = np.sqrt(np.add.reduceat(squares, layout.starts) / np.maximum(counts - 1, 1))
    deviations[counts < 2] = np.nan

    table = np.column_stack([counts, means, deviations, lowest, quantiles, highest])
    table[counts == 0, 1:] = np.nan
    return table


def _as_doubles(numbers: Array, longest: int) -> Array:
    """Stock sums integers a buffer at a time, and subtracts neighbours in their own dtype."""
    if numbers.dtype.kind != "f" and len(numbers):
        lowest, highest = int(numbers.min()), int(numbers.max())
        if (
            max(-lowest, highest) * longest > 2**52
            or highest - lowest > np.iinfo(numbers.dtype).max
        ):
            decline("integers whose sum may round, or whose difference may wrap")
    return numbers.astype(np.float64, copy=False)


def _quantiles(groups: Codes, values: Array, counts: Array, shares: Array) -> Array:
    lower, upper = np.empty((groups.size, len(shares))), np.empty((groups.size, len(shares)))
    for side, out in (("lower", lower), ("higher", upper)):
        between = window_engine.between(side)
        _engine.group_quantiles(groups, columns.numbers(values), shares.tolist(), between, out)
    fractions, spans = np.outer(counts - 1, shares) % 1, upper - lower
    found: Array = lower + spans * fractions
    np.copyto(found, upper - spans * (1 - fractions), where=fractions >= 0.5)
    return found
