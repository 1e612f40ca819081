"""`apply(axis=1)`: by a plan, on stand-ins for the rows, or by stock on rows that cost less."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from towpath._engine import Declined
from towpath.compat import arrays, elements, frames
from towpath.compat.arrays import Array, Values
from towpath.compat.declines import Reason
from towpath.rules import checking, per_value, tally
from towpath.rules.callbacks import branches, row_inputs, row_results, row_stand_ins, tracing
from towpath.rules.callbacks.elements import require_default_errors
from towpath.rules.callbacks.expressions import Argument, Attribute, Call, Constant, Item, Node
from towpath.rules.callbacks.row_program import Program, Scope
from towpath.rules.rule import Kind, decline, pass_on, replaces

# Stock spends microseconds on a row.
_MIN_ROWS = 5_000
_MIN_ROWS_TO_GENERATE = 500


@replaces("pandas.core.apply:FrameApply.apply_standard", rows="self.obj", min_rows=_MIN_ROWS)
def apply_to_rows(self: Any) -> pd.Series | pd.DataFrame:
    frame = self.obj
    if type(self) is not elements.FrameColumnApply or self.engine != "python":
        pass_on()
    if type(frame) is not pd.DataFrame:
        decline(Kind.DTYPE, "a subclass of DataFrame")
    require_default_errors()
    positions, dtype = _positions_of(frame.columns), _row_dtype(frame)
    try:
        values = _by_plan(self, positions, dtype)
    except Declined as declined:
        tally.note(Reason.of(declined))
        return row_stand_ins.apply(self, positions, dtype)
    return elements.series_of_results(values, frame.index)


@replaces(
    "pandas.core.apply:FrameColumnApply.series_generator",
    rows="self.obj",
    min_rows=_MIN_ROWS_TO_GENERATE,
    check=checking.by_items,
)
def generate_rows(self: Any) -> Iterator[pd.Series]:
    """Stock's own loop calls the function, so nothing of ours is above it."""
    if type(self.obj) is not pd.DataFrame or not len(self.obj):
        pass_on()
    if not isinstance(elements.row_dtype(self.obj), np.dtype):
        decline(Kind.DTYPE, "rows of an extension dtype")
    return elements.generate_rows(self)


def _positions_of(labels: pd.Index) -> dict[object, int]:
    """Where `row[label]` is. Other kinds of index read more into a label."""
    is_plain = type(labels) in (pd.Index, pd.RangeIndex) and labels.is_unique
    if not is_plain or not set(map(type, labels)) <= {str, int}:
        decline(Kind.DATA, "columns whose labels repeat, or are not strings or integers")
    return {label: position for position, label in enumerate(labels)}


def _row_dtype(frame: pd.DataFrame) -> Any:
    """Declines where making a row could raise or warn, even of a column that is never read."""
    dtype = elements.row_dtype(frame)
    for values in frames.column_arrays(frame) if dtype != np.dtype(object) else ():
        if type(values) is not pd.Categorical:
            is_safe = type(values) is np.ndarray or arrays.is_masked(values)
        elif isinstance(dtype, np.dtype):
            is_safe = values.codes.min() >= 0
        else:
            is_safe = values.categories.dtype == dtype
        if not is_safe and values.dtype != dtype:
            decline(Kind.DTYPE, "columns that are converted to make a row")
    return dtype


def _by_plan(apply: Any, positions: dict[object, int], dtype: Any) -> Values:
    frame, row = apply.obj, Argument("row")
    keywords = {name: Constant(value) for name, value in apply.kwargs.items()}
    graph = tracing.trace(apply.func, [row, *map(Constant, apply.args)], keywords)
    reads = _find_reads(graph, row, positions)
    columns, keeps_nan = frames.column_arrays(frame), isinstance(dtype, np.dtype)
    inputs = {at: row_inputs.Input(columns[at], keeps_nan=keeps_nan) for at in {*reads.values()}}
    examples = sorted({0}.union(*(each.examples for each in inputs.values())))
    scope = Scope(Program())
    with per_value.quiet_stock():
        seen: list[dict[int, object]] = []
        frame.take(examples).apply(lambda r: seen.append({at: r.iloc[at] for at in inputs}), axis=1)
        loaded = {
            at: each.load(scope, {n: fields[at] for n, fields in zip(examples, seen, strict=True)})
            for at, each in inputs.items()
        }
        cases = row_results.compile_cases(scope, graph, {n: loaded[at] for n, at in reads.items()})

    def in_stock(rows: Array) -> Values:
        model = frame.take(rows).apply(lambda r: apply.func(r, *apply.args, **apply.kwargs), axis=1)
        return arrays.values_of(model)

    results = row_results.Results(scope, cases, len(frame))
    with per_value.quiet_stock():
        return results.assemble(examples, in_stock)


def _find_reads(graph: Node, row: Argument, positions: dict[object, int]) -> dict[Node, int]:
    """The nodes that read a column. Declines any other use of the row."""
    labels = list(positions)
    reads, waiting, met = {}, [graph], {graph}
    while waiting:
        label: object = None
        match node := waiting.pop():
            case Item(owner, Constant(key)) if owner is row:
                label = key
            case Item(Attribute(owner, "loc"), Constant(key)) if owner is row:
                label = key
            case Item(Attribute(owner, "iloc"), Constant(key)) if owner is row and type(key) is int:
                label = labels[key] if -len(labels) <= key < len(labels) else None
            case Call(Attribute(owner, "get"), (Constant(key),) | (Constant(key), Constant()), {}):
                label = key if owner is row and not node.keywords else None
            case Attribute(owner, name) if owner is row and elements.may_name_field(name):
                label = name
        if type(label) in (str, int) and label in positions:
            reads[node] = positions[label]
        elif node is row:
            decline(
                Kind.FUNCTION, "a function that does more with a row than read its columns by name"
            )
        else:
            waiting += {*branches.operands(node)} - met
            met.update(waiting)
    return reads
