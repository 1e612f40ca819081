"""`rolling`, `expanding` and `ewm`, grouped or not.

Stock lists both bounds of every window, and for groups does so in a Python loop. These rules lay
the groups side by side, and the engine finds the bounds as it goes. A grouped statistic that the
engine lacks is computed by stock's own kernel, from bounds that the engine lists.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, columns, grouping, windows
from towpath.compat.arrays import Array, Values
from towpath.compat.windows import Kernel
from towpath.rules import engine, window_engine
from towpath.rules.engine import Trend
from towpath.rules.group_layout import Layout, lay_out_groups, rising_times
from towpath.rules.rule import Kind, decline, pass_on, replaces
from towpath.rules.summaries import has_negative_zero
from towpath.rules.window_engine import FAR, Measure, Statistic, Windows

_ROWS = "self.obj"
_SHAPE = "self._selected_obj.shape"  # Threads share out the columns too.
_WITHOUT_OPTIONS = {
    "roll_sum": Measure.SUM,
    "roll_mean": Measure.MEAN,
    "roll_min": Measure.LOWEST,
    "roll_max": Measure.HIGHEST,
}

# Gives the results, from a layout and each column's values in its order.
Compute = Callable[[Layout, list[Array]], Array]


@replaces(f"{windows.WINDOW}._apply", rows=_SHAPE, size=math.prod, without=("numba_args",))
def apply(self: Any, func: Callable[..., Any], name: str, numeric_only: bool = False) -> Any:
    if windows.is_grouped(self):
        pass_on()  # `apply_to_groups` has declined.
    kernel = _kernel(func)

    def compute(layout: Layout, values: list[Array]) -> Array:
        bounds, fewest = windows_of(self, layout)
        statistic = _statistic(kernel, fewest)
        if statistic is None:
            decline(Kind.OPERATION, f"no fast path for {name} with these options")
        if not _is_certain(statistic, values):
            decline(Kind.DATA, "a quantile that may be either 0.0 or -0.0")
        return window_engine.apply(bounds, statistic, values)

    if _statistic(kernel, 1) is None:  # Before the values are converted.
        decline(Kind.OPERATION, f"no fast path for {name} with these options")
    return over_rows(self, compute, name, numeric_only)


@replaces(f"{windows.GROUPED_WINDOW}._apply", rows=_ROWS, without=("numba_args",))
def apply_to_groups(
    self: Any, func: Callable[..., Any], name: str, numeric_only: bool = False
) -> Any:
    _kernel(func)
    return over_groups(self, partial(run_kernel, self, func), name, numeric_only)


def run_kernel(window: Any, func: Callable[..., Any], layout: Layout, values: list[Array]) -> Array:
    """Runs one of stock's kernels within each group, by the engine if it can."""
    bounds, fewest = windows_of(window, layout)
    statistic = _statistic(_kernel(func), fewest)
    if statistic is not None and _is_certain(statistic, values):
        return window_engine.apply(bounds, statistic, values)
    return run_on_bounds(window, func, layout, values)


def run_on_bounds(
    window: Any, func: Callable[..., Any], layout: Layout, values: list[Array]
) -> Array:
    """`func` takes what stock's kernels take: values, both bounds, and the fewest values."""
    bounds, fewest = windows_of(window, layout)
    if windows.shape_of(window) == "ewm":  # Its kernels take the bounds of the groups.
        edges = bounds.starts.astype(np.int64)
        begins, ends = edges[:-1], edges[1:]
    else:
        begins, ends = window_engine.bounds(bounds)

    def run(column: Array) -> Array:
        return np.asarray(func(column, begins, ends, fewest))

    return for_each_column(run, values)


def for_each_column(run: Callable[[Array], Array], values: list[Array]) -> Array:
    """As in stock, an infinity is missing, and NumPy reports no errors."""

    def of(column: Array) -> Array:
        infinite = np.isinf(column)
        with np.errstate(all="ignore"):
            return run(np.where(infinite, np.nan, column) if infinite.any() else column)

    return of(values[0])[None] if len(values) == 1 else np.stack([of(one) for one in values])


def over_rows(self: Any, compute: Compute, name: str, numeric_only: object) -> Any:
    data = _accept(self, numeric_only)
    if len(data) >= 2**32:
        decline(Kind.SIZE, "more than 2**32 - 1 rows")
    layout = Layout(np.array([0, len(data)], np.uint32), None)
    return _label(self, compute(layout, _floats(data, name, layout)), data, data.index)


def over_groups(self: Any, compute: Compute, name: str, numeric_only: object) -> Any:
    data = _accept(self, numeric_only)
    grouper = grouping.grouper_of(self)
    layout = lay_out_groups(grouper)
    assert layout.rows is not None
    results = compute(layout, _floats(data, name, layout))

    # The column that `on` names is aligned with the rows' own labels.
    aligns = data.ndim == 2 and self.on is not None
    labels = data.index.take(layout.rows) if aligns else pd.RangeIndex(len(layout.rows))
    result = _label(self, results, data, labels)
    keys = grouper.names
    unindexed = [key for key in keys if key is None or key not in self.obj.index.names]
    if len(unindexed) != len(keys):
        result = result.drop(columns=unindexed, errors="ignore")
    result.index = _index_under_keys(grouper, self.obj.index, layout.rows)
    if windows.labels_keys(self):
        return result
    return result.reset_index(level=list(range(len(keys))))


@replaces(f"{windows.GROUPED_ROLLING}._validate_datetimelike_monotonic", rows=_ROWS)
def check_times(self: Any) -> None:
    on = windows.times_of(self)
    if type(on) is not pd.DatetimeIndex or on.hasnans or not on.is_monotonic_increasing:
        _rising_times(self, lay_out_groups(grouping.grouper_of(self)))


def _kernel(func: Callable[..., Any]) -> Kernel:
    kernel = windows.kernel_of(func)
    if kernel is None:
        decline(Kind.ARGUMENT, "a function, Numba or a kind of window that is not built in")
    return kernel


def _accept(window: Any, numeric_only: object) -> Any:
    if windows.shape_of(window) is None:
        decline(Kind.ARGUMENT, "a function, Numba or a kind of window that is not built in")
    if window.method != "single" or window.step is not None or type(numeric_only) is not bool:
        decline(Kind.ARGUMENT, "a method, a step, or a numeric_only that is not a bool")
    data = windows.data_of(window, numeric_only)
    if type(data) not in (pd.Series, pd.DataFrame) or data.empty:
        decline(Kind.DTYPE, "a subclass, or no values")
    if not data.flags.allows_duplicate_labels:
        decline(Kind.DATA, "data that forbids duplicate labels")
    return data


def windows_of(window: Any, layout: Layout) -> tuple[Windows, int]:
    """Each row's window, and the fewest values that give a result."""
    fewest = window.min_periods
    if windows.shape_of(window) != "rolling":
        return Windows(layout.starts, None, FAR, 0), _count(0 if fewest is None else fewest)
    is_centred, closed = window.center, window.closed or "right"
    if type(is_centred) is not bool:
        decline(Kind.ARGUMENT, "a center that is not a bool")
    has_left, has_right = closed in ("left", "both"), closed in ("right", "both")
    duration = windows.duration_of(window)
    length = _count(window.window if duration is None else duration)
    if length == 0:
        decline(Kind.ARGUMENT, "a window of no length")
    fewest = _count(length if fewest is None else fewest)
    if duration is None:
        ahead = (length - 1) // 2 if is_centred else 0
        behind = length - ahead - 1 + has_left
        return Windows(layout.starts, None, behind, ahead - 1 + has_right), fewest

    times = _rising_times(window, layout)
    earliest, latest = times[layout.starts[:-1]].min(), times[layout.starts[1:] - 1].max()
    if max(-int(earliest), int(latest)) + length >= FAR:
        decline(Kind.DATA, "times whose differences may overflow")
    if is_centred and length % 2:  # The ends fall between two ticks.
        has_left = has_right = True
    behind, ahead = (length // 2,) * 2 if is_centred else (length, 0)
    stops_at_row = has_right and not is_centred
    reach = behind - 1 + has_left, ahead - 1 + has_right
    return Windows(layout.starts, times, *reach, stops_at_row), fewest


def _count(number: Any) -> int:
    if type(number) not in (int, np.int64) or not 0 <= number < FAR:
        decline(Kind.ARGUMENT, "a window, min_periods or ddof that is not a plain integer")
    return int(number)


def _rising_times(window: Any, layout: Layout) -> Array:
    on = windows.times_of(window)
    if type(on) not in (pd.DatetimeIndex, pd.TimedeltaIndex) or len(on) != len(window.obj):
        decline(Kind.DTYPE, "periods, or Arrow times")
    return rising_times(on, layout)


def _statistic(kernel: Kernel, fewest: int) -> Statistic | None:
    """None if the engine lacks it."""
    name, options = kernel
    if name in _WITHOUT_OPTIONS:
        statistic = Statistic(_WITHOUT_OPTIONS[name], fewest)
    elif name in ("roll_var", "roll_std") and _count(options["ddof"]) < 2**31:
        kind = Measure.VARIANCE if name == "roll_var" else Measure.DEVIATION
        statistic = Statistic(kind, fewest, ddof=int(options["ddof"]))
    elif name in ("roll_median_c", "roll_quantile"):
        share = window_engine.share(options.get("quantile", 0.5))
        between = window_engine.between(options.get("interpolation", "midpoint"))
        statistic = Statistic(Measure.QUANTILE, fewest, share=share, between=between)
    elif name == "ewm" and _is_plain_mean(**options) and 0 < fewest < 2**31:
        decay = 1 / (1 + options["com"]), options["adjust"], not options["ignore_na"]
        statistic = Statistic(Measure.DECAYING_MEAN, fewest, 0, 0.0, 0, *decay)
    else:
        return None
    return statistic if window_engine.rounds_as_stock(statistic.kind) else None


def _is_plain_mean(
    com: object, adjust: object, ignore_na: object, deltas: object, normalize: object
) -> bool:
    """Before pandas 3.1, a `com` of 1 weighs the value after a gap in a way of its own."""
    is_typed = (type(com), type(adjust), type(ignore_na)) == (float, bool, bool)
    return is_typed and deltas is None and normalize is True and (com != 1 or adjust is True)


def _is_certain(statistic: Statistic, values: list[Array]) -> bool:
    is_quantile = statistic.kind is Measure.QUANTILE
    return not (is_quantile and any(map(has_negative_zero, values)))


def _floats(data: Any, name: str, layout: Layout) -> list[Array]:
    each = [data] if data.ndim == 1 else [series for _, series in data.items()]
    values: list[Values] = [arrays.values_of(series) for series in each]
    for one in values:
        is_plain = type(one) is np.ndarray and one.dtype.kind in "biuf" and one.itemsize <= 8
        if not is_plain and not arrays.is_masked(one):
            decline(Kind.DTYPE, f"values of dtype {one.dtype}")
    if name == "count":
        values = [pd.notna(one) for one in values]
    values = [
        one.to_numpy(np.float64, na_value=np.nan) if arrays.is_masked(one) else one
        for one in values
    ]
    return [layout.arrange(one).astype(np.float64, copy=False) for one in values]


def _label(window: Any, results: Array, data: Any, index: pd.Index) -> Any:
    if data.ndim == 1:
        return pd.Series(results[0], index, name=data.name, copy=False)
    result = windows.new_frame(results, index, data.columns)
    windows.insert_times(window, result)
    return result


def _index_under_keys(grouper: Any, index: pd.Index, rows: Array) -> pd.MultiIndex:
    levels, codes = levels_at(index, rows)
    return pd.MultiIndex(
        [*grouper.levels, *levels],
        [*(engine.take(each, rows) for each in grouper.codes), *codes],
        names=[*grouper.names, *index.names],
        verify_integrity=False,
    )


def levels_at(index: pd.Index, rows: Array) -> tuple[list[pd.Index], list[Array]]:
    """Numbers the labels before they are shuffled, since they are often in order until then.

    Rows that are left out, or stay in order, give levels of other lengths and types.
    """
    values = arrays.values_of(index)
    is_plain = type(values) is np.ndarray and values.dtype.kind in "iu"
    is_shuffled = engine.trend(columns.numbers(rows))[0] is Trend.UNORDERED
    if len(rows) == len(index) and is_shuffled:
        if type(index) is pd.RangeIndex and -(2**52) < index.start < index.stop < 2**52:
            return [pd.Index(np.arange(index.start, index.stop, index.step), copy=False)], [rows]
        if is_plain or type(values) is pd.arrays.DatetimeArray:
            codes, firsts = engine.factorize(columns.column(values), sort=True)
            data, _ = arrays.numpy_parts(values)
            assert data is not None
            level = pd.Index(arrays.from_numpy(values, engine.take(data, firsts)), copy=False)
            return [level], [engine.take(codes.values, rows)]
    taken = index.take(rows)
    if not isinstance(taken, pd.MultiIndex):
        taken = pd.MultiIndex.from_arrays([taken])
    return list(taken.levels), list(taken.codes)
