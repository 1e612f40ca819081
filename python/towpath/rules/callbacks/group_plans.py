"""`agg`, `transform`, `apply` and `filter` of groups, for a function that compiles."""

from itertools import chain
from types import BuiltinFunctionType
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import collecting, grouping, segments, windows
from towpath.compat.arrays import Values
from towpath.rules.callbacks import group_frames, group_results
from towpath.rules.callbacks.group_runs import MIN_ROWS, Run
from towpath.rules.callbacks.segments.plan import Callback
from towpath.rules.callbacks.segments.values import Frame, Record, Vector, kind_of
from towpath.rules.group_keys import GROUPER
from towpath.rules.group_rows import GROUPBY
from towpath.rules.rule import Kind, decline, pass_on, replaces

_SERIES = "pandas.core.groupby.generic:SeriesGroupBy"
_FRAME = "pandas.core.groupby.generic:DataFrameGroupBy"
# How `apply` puts together the results that are not scalars.
_COMBINERS = {
    Record: group_results.table,
    Vector: group_results.concatenated,
    Frame: group_results.chosen_rows,
}


def _only_collects(function: object) -> bool:
    """Such as `list`, `len` and `", ".join`, which `group_collections` runs."""
    is_builtin = isinstance(function, type | BuiltinFunctionType)
    return is_builtin and not any(function is one for one in (min, max, sum, any, all))


@replaces(f"{GROUPER}.agg_series", rows="obj", min_rows=MIN_ROWS)
def aggregate(self: Any, obj: Any, func: Any) -> Values:
    if _only_collects(collecting.function_in(func)):
        pass_on()
    run = Run(self, obj, Callback(func))
    return segments.cast_aggregates(obj, group_results.objects(run, run))


@replaces(f"{GROUPER}.agg_series", rows="obj", min_rows=MIN_ROWS)
def aggregate_before_3_1(self: Any, obj: Any, func: Any, preserve_dtype: bool = False) -> Values:
    return aggregate(self, obj, func)


@replaces(f"{GROUPBY}._python_apply_general", rows="data", min_rows=MIN_ROWS)
def apply(
    self: Any, f: Any, data: Any, not_indexed_same: bool | None = None, is_transform: bool = False
) -> Any:
    if not_indexed_same is not None or is_transform:
        pass_on()
    run = Run(grouping.grouper_of(self), data, Callback(f))
    rest = iter(run)
    head = next(rest)
    pieces = chain([head], rest)
    for kind, combine in _COMBINERS.items():
        if isinstance(head.result, kind):
            return combine(self, run, pieces).__finalize__(self.obj, method="groupby")
    results = group_results.objects(run, pieces).tolist()
    if not self.as_index and not {list, tuple, set, frozenset}.isdisjoint(map(type, results)):
        # Stock takes them for rows.
        decline(Kind.ARGUMENT, "a collection for each group, with as_index=False")
    return segments.wrap_scalars(self, data, results)


@replaces(f"{GROUPBY}._python_apply_general", rows="data", min_rows=MIN_ROWS)
def apply_before_3_1(
    self: Any,
    f: Any,
    data: Any,
    not_indexed_same: bool | None = None,
    is_transform: bool = False,
    is_agg: bool = False,
) -> Any:
    return apply(self, f, data, not_indexed_same, is_transform)


def _require_cython(engine: object) -> None:
    if engine is not None or windows.prefers_numba():
        decline(Kind.ARGUMENT, "a choice of engine")


@replaces(f"{_SERIES}._transform_general", rows="self.obj", min_rows=MIN_ROWS)
def transform(
    self: Any, func: Any, engine: object, engine_kwargs: object, *args: Any, **kwargs: Any
) -> Any:
    _require_cython(engine)
    data = grouping.selected_without_keys(self)
    grouper = grouping.grouper_of(self)
    run = Run(grouper, data, Callback(func, args, kwargs))
    if len(run.rows) < len(data) and not grouping.has_plain_keys(grouper):
        decline(Kind.DATA, "bins of time")
    values = group_results.in_row_order(run, run)
    return pd.Series(values, self.obj.index.view(), name=self.obj.name, copy=False)


@replaces(f"{_FRAME}._transform_general", rows="self.obj", min_rows=MIN_ROWS)
def transform_frame(
    self: Any, func: Any, engine: object, engine_kwargs: object, *args: Any, **kwargs: Any
) -> Any:
    _require_cython(engine)
    return group_frames.transformed(self, Callback(func, args, kwargs))


def _filter(groupby: Any, data: Any, callback: Callback, dropna: bool) -> Any:
    grouper = grouping.grouper_of(groupby)
    run = Run(grouper, data, callback)
    if not grouping.has_plain_keys(grouper):
        decline(Kind.DATA, "bins of time")
    levels = grouper.levels
    if not run.groups.lengths.all() or any(one.hasnans or one.dtype == object for one in levels):
        # Stock looks them up.
        decline(Kind.DATA, "an empty group, or keys that are null or are objects")
    keeps = np.empty(len(run.groups), bool)
    for piece in run:
        if isinstance(piece.result, Vector) or kind_of(piece.result) != "b":
            decline(Kind.FUNCTION, "a filter that does not give a bool")
        keeps[piece.numbers] = getattr(piece.result, "values", piece.result)
    return segments.filtered(groupby, run.rows[run.groups.spread(keeps)], dropna)


@replaces(f"{_SERIES}.filter", rows="self.obj", min_rows=MIN_ROWS)
def filter_series(self: Any, func: Any, dropna: bool = True, *args: Any, **kwargs: Any) -> Any:
    return _filter(self, grouping.selected_without_keys(self), Callback(func, args, kwargs), dropna)


@replaces(f"{_FRAME}.filter", rows="self.obj", min_rows=MIN_ROWS)
def filter_frame(self: Any, func: Any, dropna: bool = True, *args: Any, **kwargs: Any) -> Any:
    return _filter(self, grouping.selected_with_keys(self), Callback(func, args, kwargs), dropna)
