"""Group-by calls that follow the order of the rows: running results, shifts and fills."""

import math
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default

from towpath import _engine
from towpath.compat import arrays, frames, group_scans, grouping
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column
from towpath.rules.engine import Codes
from towpath.rules.group_keys import drops_rows, groups_of
from towpath.rules.group_rows import GROUPBY, ROWS, nulls_of
from towpath.rules.rule import Kind, decline, pass_on, replaces

RUNNING = ("cumsum", "cumprod", "cummin", "cummax")  # In the engine's order.


def accumulate(groups: Codes, values: Values, how: str) -> Values:
    """One block's running result, in stock's memory order."""
    data, mask = arrays.numpy_parts(values)
    chooses = how in ("cummin", "cummax")
    on_times = chooses and type(values) in arrays.TIMES
    if data is None or not (on_times or values.dtype.kind in "biuf") or not data.size:
        decline(Kind.DTYPE, f"{how} of dtype {values.dtype}, or of nothing")
    if data.dtype == np.float16 or (chooses and data.dtype == np.uint64):
        decline(Kind.DTYPE, f"{how} of dtype {values.dtype}")
    is_short = drops_rows(groups)
    if is_short and type(values) is not np.ndarray:
        decline(Kind.DATA, "rows in no group, among times or nullable values")

    views = [column(each) for each in grouping.split_block(values)]
    working = data.dtype if data.dtype.kind == "f" else np.float64 if is_short else np.int64
    result = np.empty((len(groups.values), len(views)), working)
    _engine.group_running(groups, RUNNING.index(how), [*views], result)
    result = result.T
    if on_times:
        result = result.view(data.dtype)
    elif chooses and not is_short:
        result = result.astype(data.dtype, copy=False)
    elif result.dtype.kind == "i" and data.dtype.kind != "b":
        result = frames.maybe_downcast_to_dtype(result.view(f"{data.dtype.kind}8"), data.dtype)
    if values.ndim == 1:
        result = result[0]
    if mask is None:
        return arrays.from_numpy(values, result)
    return arrays.from_masked(values, result, mask.copy())


@replaces(f"{GROUPBY}._cumcount_array", rows=ROWS)
def number_rows(self: Any, ascending: bool = True) -> Array:
    groups = groups_of(grouping.grouper_of(self))
    places = np.empty(len(groups.values), np.int64)
    _engine.group_places(groups, not _flag(ascending), places)
    return np.where(places < 0, np.nan, places) if drops_rows(groups) else places


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        decline(Kind.ARGUMENT, "an option that is not a bool")
    return value


def _plain_blocks(data: Any) -> list[Values]:
    """Taking rows from any other array runs its author's code, which may warn."""
    blocks = group_scans.blocks_of(data)
    for values in blocks:
        if arrays.numpy_parts(values)[0] is None and not arrays.is_arrow_text(values):
            decline(Kind.DTYPE, f"values of dtype {values.dtype}")
    return blocks


def _holds(values: Values, fill: Any) -> bool:
    """Stock warns if it has to widen the dtype for anything but NaN."""
    if type(values) is not np.ndarray or values.dtype.kind not in "biuf":
        return False
    if type(fill) not in (bool, int, float) or abs(fill) > 2**15:
        return False
    return math.isnan(fill) or frames.maybe_promote(values.dtype, fill)[0] == values.dtype


@replaces(f"{GROUPBY}.shift", rows=ROWS, without=("freq", "suffix"))
def shift(self: Any, periods: int = 1, fill_value: Any = no_default) -> Any:
    if type(periods) not in (int, np.int64) or not 0 < abs(int(periods)) < 2**31:
        decline(Kind.ARGUMENT, "periods that are not one small integer, or are 0")
    data = grouping.selected_without_keys(self)
    blocks = _plain_blocks(data)
    if fill_value is no_default:
        fill_value = None
    if fill_value is not None and not all(_holds(each, fill_value) for each in blocks):
        decline(Kind.ARGUMENT, "a fill value other than a small number that the dtype holds")
    groups = groups_of(grouping.grouper_of(self))
    sources = np.empty(len(groups.values), np.intp)
    _engine.group_shift(groups, int(periods), sources)
    return group_scans.with_rows(data, data.index, sources, fill_value)


@replaces(f"{GROUPBY}._fill", rows=ROWS)
def fill(self: Any, direction: str, limit: int | None = None) -> Any:
    if limit is not None and (type(limit) is not int or not 0 <= limit < 2**32):
        decline(Kind.ARGUMENT, "a limit that is not a small integer")
    blocks = _plain_blocks(grouping.selected_without_keys(self))
    groups = groups_of(grouping.grouper_of(self))
    if any(each.ndim == 2 and each.dtype.kind in "biu" for each in blocks) and drops_rows(groups):
        decline(Kind.DATA, "rows in no group, among a frame's integers")
    reach = 2**32 - 1 if limit is None else limit

    def sources_for(nulls: Column) -> Array:
        sources = np.empty(len(groups.values), np.intp)
        _engine.group_fill(groups, nulls, direction != "ffill", reach, sources)
        return sources

    def fill_block(values: Values) -> Values:
        filled = [
            group_scans.take_or_null(each, sources_for(nulls_of(each)))
            for each in grouping.split_block(values)
        ]
        if values.ndim == 1:
            return filled[0]
        parts: list[Any] = [arrays.numpy_parts(each)[0] for each in filled]
        return arrays.from_numpy(values, np.stack(parts) if len(parts) > 1 else parts[0][None])

    return group_scans.map_blocks(self, fill_block)


@replaces(f"{GROUPBY}._wrap_transform_fast_result", rows=ROWS)
def spread_over_rows(self: Any, result: Any) -> Any:
    """For a frame, stock also makes an index of each row's key, and then discards it."""
    if type(self.obj) is not pd.DataFrame or type(result) is not pd.DataFrame:
        pass_on()
    grouper = grouping.grouper_of(self)
    if not len(result) or not result.flags.allows_duplicate_labels:
        decline(Kind.DATA, "no groups, or a frame that forbids duplicate labels")
    _plain_blocks(result)
    index = grouping.selected_without_keys(self).index
    result = result.reindex(grouper.result_index, axis=0)
    return group_scans.with_rows(result, index, grouper.ids).set_axis(index, axis=0)
