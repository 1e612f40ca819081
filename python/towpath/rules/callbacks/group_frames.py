"""`transform` of a DataFrame's groups, a column at a time.

Stock calls the function on each column of the first group, and then on the group's frame. If the
two agree, later groups are given as frames. So the function may use only steps in which a frame
does as its columns do. Stock lays out the result's blocks, for a sample of two groups.
"""

from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, grouping, segments
from towpath.compat.arrays import Array
from towpath.rules.callbacks import expressions as graph
from towpath.rules.callbacks import group_results
from towpath.rules.callbacks.expressions import Node
from towpath.rules.callbacks.group_runs import Run
from towpath.rules.callbacks.segments.plan import Callback
from towpath.rules.callbacks.segments.values import is_plain, require_stock
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import Kind, decline
from towpath.rules.summaries import has_negative_zero

# A step's result may lie in another memory order, so only the argument itself is reduced.
_REDUCTIONS = {"sum", "mean", "median", "min", "max", "var", "std", "quantile"}
_STEPS = {"abs", "shift", "diff", "pct_change", "cumsum", "ffill", "bfill", "fillna", "interpolate"}
_WINDOWS = {"rolling", "expanding", "ewm"}
_LARGEST = {"f": 1e100, "i": 2**26}  # Whose statistics neither overflow, nor round as integers.


def transformed(groupby: Any, callback: Callback) -> pd.DataFrame:
    data, grouper = grouping.selected_without_keys(groupby), grouping.grouper_of(groupby)
    if type(data) is not pd.DataFrame or data.empty or not grouping.has_plain_keys(grouper):
        decline(Kind.DTYPE, "a subclass, no values, or bins of time")
    if data.attrs or not data.flags.allows_duplicate_labels or not data.columns.is_unique:
        decline(Kind.DATA, "a frame with attrs, with flags, or with columns that repeat")
    columns = [column for _, column in data.items()]
    argument = graph.Argument("frame")
    steps = _steps(callback.traced(argument), argument)
    for name in steps - {"*"}:
        require_stock(pd.DataFrame, name)
    if "*" in steps and any(one.dtype.kind == "i" for one in columns):
        decline(Kind.DTYPE, "a product of a frame's integers")
    runs = [Run(grouper, column, callback) for column in columns]
    if runs[0].groups.lengths[0] > 1_000 + len(data) // 8:
        decline(Kind.DATA, "a frame whose first group is much of it")
    if len(runs[0].groups) < 2 or not runs[0].groups.lengths.all():
        decline(Kind.DATA, "a frame with one group, or with an empty one")
    for run in runs:
        _require_tame(values := arrays.values_of(run.data))
        if "median" in steps and not run.groups.count(~np.isnan(values)[run.rows]).all():
            # Its NaN has another sign than a Series'.
            decline(Kind.DATA, "a frame's median of no values")
    results = [group_results.in_row_order(run, run) for run in runs]
    sample = _sample(data, runs[0], callback)
    if {*sample.dtypes, *(one.dtype for one in results)} != {np.dtype(np.float64)}:
        decline(Kind.FUNCTION, "a function of a frame that does not give floats")
    models = segments.blocks_of(sample)
    # Nulls may split a later group's blocks, and a group of one row has no order.
    may_split = "fillna" in steps and len(models) < len(columns)
    is_by_rows = not all(model.flags.c_contiguous for model, _ in models)
    if may_split or (is_by_rows and runs[0].groups.lengths.min() < 2):
        decline(Kind.FUNCTION, "a step that a frame takes in its own way")
    blocks = [(_block(model, [results[i] for i in places]), places) for model, places in models]
    return segments.frame_of_blocks(blocks, groupby.obj.index.view(), sample.columns)


def _block(model: Array, columns: list[Array]) -> Array:
    return np.stack(columns) if model.flags.c_contiguous else np.stack(columns, axis=1).T


def _steps(result: Node, argument: Node) -> set[str]:
    """The methods that it calls, and "*" if it may multiply by more than a small number."""
    steps, seen, waiting = set(), {argument}, [result]
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        match node:
            case graph.Constant(value) if is_plain(value):
                pass
            case graph.After(first, second) | graph.Binary("+" | "-" | "/", first, second):
                waiting += [first, second]
            case graph.Binary("*", first, second):
                if not _is_small(first) and not _is_small(second):
                    steps.add("*")
                waiting += [first, second]
            case graph.Unary("-", operand):
                waiting.append(operand)
            case graph.Call(graph.Attribute(owner, "fillna"), [fill]) if _is_median(fill, argument):
                steps.add("fillna")  # It takes any NaN for the same.
                waiting.append(owner)
            case graph.Call(graph.Attribute(owner, name)) if _fits(name, owner, argument):
                steps.add(name)
                waiting += [owner, *node.arguments, *node.keywords.values()]
            case _:
                decline(Kind.FUNCTION, "a step that a frame takes in its own way")
    return steps


def _is_median(node: Node, argument: Node) -> bool:
    match node:
        case graph.Call(graph.Attribute(owner, "median"), ()):
            return owner is argument
    return False


def _is_small(node: Node) -> bool:
    return (
        isinstance(node, graph.Constant)
        and type(node.value) in (int, float)
        and abs(node.value) <= 1_000
    )


def _fits(name: str, owner: Node, argument: Node) -> bool:
    match owner:
        case graph.Call(graph.Attribute(_, shape)) if shape in _WINDOWS:
            return name in _REDUCTIONS
    return owner is argument if name in _REDUCTIONS else name in _STEPS | _WINDOWS


def _require_tame(values: Array) -> None:
    """A frame's statistics differ in their order if it is strided, and in the sign of a zero."""
    if type(values) is not np.ndarray or values.dtype not in (np.int64, np.float64):
        decline(Kind.DTYPE, "a frame of anything but float64 and int64")
    largest = _LARGEST[values.dtype.kind]
    is_wild = ((values > largest) | (values < -largest)).any()
    if is_wild or not values.flags.c_contiguous or has_negative_zero(values):
        decline(Kind.DATA, "a frame with huge values, with -0.0, or with its rows side by side")


def _sample(data: pd.DataFrame, run: Run, callback: Callback) -> pd.DataFrame:
    """Stock's result for the first group, which decides its way, and for a few other rows."""
    first = int(run.groups.lengths[0])
    rows = np.concatenate([run.rows[:first], run.rows[-3:]])
    with quiet_stock():
        groups = data.take(rows).groupby(np.arange(len(rows)) >= first)
        return groups.transform(callback.function, *callback.args, **callback.kwargs)
