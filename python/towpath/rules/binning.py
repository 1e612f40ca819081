"""`cut` and `qcut`. Stock labels one value from each bin, and the engine finds each row's bin."""

from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import arrays, statistics
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import numbers
from towpath.rules import engine, per_value
from towpath.rules.rule import Kind, decline, replaces
from towpath.rules.summaries import EXACT


def _plain_numbers(index: pd.Index) -> Array:
    values = arrays.values_of(index, ranges=True)
    if type(values) is not np.ndarray or values.dtype.kind not in "iuf" or values.itemsize > 8:
        decline(Kind.DTYPE, f"bins for dtype {values.dtype}")
    return values


def _starts(edges: Array, right: bool, include_lowest: bool) -> Array:
    """The least number in each bin, and then the least beyond the last, if there is one."""
    if not right:
        return edges
    with np.errstate(all="ignore"):
        starts: Array = np.nextafter(edges, np.inf)
    if include_lowest:
        starts[0] = edges[0]
    return starts[edges < np.inf]


@replaces("pandas.core.reshape.tile:_bins_to_cuts", rows="x_idx")
def cut(
    x_idx: pd.Index,
    bins: pd.Index,
    right: bool = True,
    labels: Any = None,
    precision: int = 3,
    include_lowest: bool = False,
    duplicates: str = "raise",
    ordered: bool = True,
) -> tuple[Values, Any]:
    values, given = _plain_numbers(x_idx), _plain_numbers(bins)
    edges = np.unique(given).astype(np.float64)
    if len(edges) < 2 or not (given[:-1] <= given[1:]).all():
        decline(Kind.ARGUMENT, "bins that do not rise")
    if (np.isfinite(edges) & (np.abs(edges) >= EXACT)).any():
        decline(Kind.ARGUMENT, "bins with edges from 2**53 up")
    if labels is not None and labels is not False and not hasattr(labels, "__len__"):
        decline(Kind.ARGUMENT, "labels without a length")
    if include_lowest and values.dtype == np.float32 and np.float32(edges[0]) != edges[0]:
        decline(Kind.ARGUMENT, "a lowest edge that float32 does not hold")

    inside = pd.Index(edges[1:] if right else edges[:-1])
    options = (right, labels, precision, include_lowest, duplicates, ordered)
    with per_value.quiet_stock():
        labelled, kept = statistics.cut(inside, bins, *options)
    places = np.empty(len(values), np.int64)
    _engine.count_edges(numbers(values), _starts(edges, right, include_lowest), places)
    if labels is not False:
        codes = engine.take(np.pad(labelled.codes, 1, constant_values=-1), places)
        return arrays.from_numpy(labelled, codes), kept
    if not len(places) or (places.min() > 0 and places.max() < len(edges)):
        places -= 1
        return places, kept
    return engine.take(np.pad(labelled.astype(np.float64), 1, constant_values=np.nan), places), kept
