"""Puts the pieces of a plan's result together, as stock does its function's result for each group.

The dtype is inferred by pandas: from a scalar for each group, or from a sample of each piece.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, grouping, segments
from towpath.compat.arrays import Array, Values
from towpath.rules import windows
from towpath.rules.callbacks.group_runs import Run, boxed
from towpath.rules.callbacks.segments import operators
from towpath.rules.callbacks.segments.plan import Piece
from towpath.rules.callbacks.segments.values import (
    Frame,
    Listed,
    Record,
    Scalars,
    Value,
    Vector,
    are_exact,
    is_array,
    is_scalar,
    kind_of,
)
from towpath.rules.rule import Kind, decline


def _objects_of(value: Value, count: int) -> Array:
    if isinstance(value, Listed):
        return np.fromiter(value.collections, object, count)
    items = value.boxed() if isinstance(value, Scalars) else [boxed(value, 0)] * count
    return np.fromiter(items, object, count)


def objects(run: Run, pieces: Iterable[Piece]) -> Array:
    """Each group's scalar, as the object that the function returns."""
    results = np.empty(len(run.groups), object)
    for piece in pieces:
        results[piece.numbers] = _objects_of(piece.result, len(piece.argument.segments))
    return results


def table(groupby: Any, run: Run, pieces: Iterable[Piece]) -> Any:
    """The result of `apply` for a function that gives a Series of scalars."""
    names, parts = None, []
    for piece in pieces:
        if type(piece.result) is not Record or names not in (None, piece.result.names):
            decline(Kind.FUNCTION, "a function whose results differ in their labels")
        if piece.result.dtype is not None and len(run.groups) < 2:
            decline(Kind.FUNCTION, "a row of the only group")  # Its label would name the columns.
        names = piece.result.names
        parts.append((piece.numbers, _rows_of(piece.result, len(piece.argument.segments))))
    assert names is not None
    dtypes = {rows.dtype for _, rows in parts}
    if run.data.ndim == 1 or any(one.kind in "Mm" for one in dtypes):
        _require_common(dtypes)
    stacked = np.empty((len(run.groups), len(names)), np.result_type(*dtypes))
    for numbers, part in parts:
        stacked[numbers] = part
    if run.data.ndim == 1:
        return _stacked_series(groupby, stacked, names)
    keys = grouping.grouper_of(groupby).result_index if groupby.as_index else None
    rows = stacked.tolist() if stacked.dtype == object else stacked
    result = pd.DataFrame(rows, index=keys, columns=pd.Index(names))
    return result if groupby.as_index else segments.with_keys_as_columns(groupby, result)


def _rows_of(record: Record, count: int) -> Array:
    """What each group's Series holds."""
    dtype = _dtype_of(record) if record.dtype is None else record.dtype
    rows = np.empty((count, len(record.fields)), dtype)
    for place, field in enumerate(record.fields):
        if dtype.kind == "O":
            rows[:, place] = _objects_of(field, count)
        else:
            rows[:, place] = field.values if isinstance(field, Scalars) else np.asarray(field)
    return rows


def _dtype_of(record: Record) -> Any:
    """It must follow from the types of the scalars alone."""
    dtype = np.asarray(pd.Series([boxed(one, 0) for one in record.fields])).dtype
    typed = [one for one in record.fields if kind_of(one) != "O"]
    columns = [one.values if isinstance(one, Scalars) else np.asarray(one) for one in typed]
    numbers = [one for one in columns if one.dtype.kind in "bif"]
    if len(numbers) == len(record.fields):
        is_certain = dtype != np.float64 or all(map(are_exact, numbers))
    elif numbers:  # Beside text or times, NaN may be taken for one of them.
        is_certain = dtype.kind == "O" and not all(np.isnan(one).any() for one in numbers)
    else:
        is_certain = len(typed) == len(record.fields)
    if not is_certain:
        decline(Kind.FUNCTION, "a Series of scalars whose dtype depends on their values")
    return dtype


def _stacked_series(groupby: Any, stacked: Array, names: list[str]) -> Any:
    if len(set(names)) < len(names) or stacked.dtype.kind == "O":
        decline(Kind.FUNCTION, "a Series of objects for each group, or one whose labels repeat")
    count, width = stacked.shape
    codes = np.tile(np.arange(width), count)
    index = _under_keys(groupby, np.full(count, width), pd.Index(names), codes, None)
    return pd.Series(stacked.ravel(), index, stacked.dtype, groupby.obj.name, copy=False)


def _under_keys(groupby: Any, lengths: Array, level: pd.Index, codes: Array, name: Any) -> Any:
    """The index that `concat` makes when it is given each group's keys."""
    grouper = grouping.grouper_of(groupby)
    keys, levels = grouper.result_index, grouper.levels
    if not (groupby.group_keys and groupby.as_index and grouping.has_plain_keys(grouper)):
        decline(Kind.ARGUMENT, "a Series for each group, without its keys in the index")
    if any(one.hasnans or one.dtype == object for one in levels):
        decline(Kind.DATA, "an empty group, or keys that are null or are objects")
    numbers = keys.codes if len(levels) > 1 else [np.arange(len(keys))]
    if len(levels) != keys.nlevels or any(one.min() < 0 for one in numbers):
        decline(Kind.DATA, "an empty group, or keys that are null or are objects")
    return pd.MultiIndex(
        [*levels, level],
        [*(one.repeat(lengths) for one in numbers), codes],
        names=[*grouper.names, name],
        verify_integrity=False,
    )


def _require_common(dtypes: set[Any]) -> None:
    if len(dtypes) > 1 and dtypes != {np.dtype(np.int64), np.dtype(np.float64)}:
        decline(Kind.FUNCTION, "a function whose results differ in their dtypes")


def _elements(piece: Piece) -> Values:
    """What `Series(result, index=group.index)` holds, for one group after the other."""
    argument, result = piece.argument, piece.result
    if isinstance(result, Vector):
        operators.require_aligned(result, argument)
        return result.flat
    if is_array(result):
        return operators.flattened(result, argument)
    if not is_scalar(result) or (kind_of(result) == "O" and not isinstance(result, Scalars | str)):
        decline(
            Kind.FUNCTION,
            "a function of a group that gives something other than scalars or a Series",
        )
    lengths = argument.segments.lengths
    if not lengths.all():
        decline(Kind.DATA, "an empty group, or none")
    if not isinstance(result, Scalars):
        return arrays.values_of(pd.Series([result])).repeat(argument.segments.total)
    if kind_of(result) == "O" and set(map(type, result.values)) != {str}:
        decline(
            Kind.FUNCTION,
            "a function of a group that gives something other than scalars or a Series",
        )
    return arrays.values_of(pd.Series(result.values, copy=False)).repeat(lengths)


def in_row_order(run: Run, pieces: Iterable[Piece], *, fills: bool = True) -> Values:
    """Each row's result. That of a row in no group is null if it `fills`, or else anything."""
    out: Array | None = None
    others: list[tuple[Array, Values]] = []
    is_complete = len(run.rows) == len(run.data) or not fills
    for piece in pieces:
        rows, values = piece.argument.labels.rows, _elements(piece)
        if type(values) is not np.ndarray or not is_complete:
            others.append((rows, values))
            continue
        if out is None:
            out = np.zeros(len(run.data), values.dtype)
        elif out.dtype != values.dtype:
            _require_common({out.dtype, values.dtype})
            out = out.astype(np.float64, copy=False)
        out[rows] = values
    if not others:
        return out
    if out is not None:
        decline(Kind.FUNCTION, "a function whose results differ in their dtypes")
    _require_common({values.dtype for _, values in others})
    joined = pd.concat([pd.Series(values, copy=False) for _, values in others], ignore_index=True)
    sources = np.full(len(run.data), -1)
    sources[np.concatenate([rows for rows, _ in others])] = np.arange(len(joined))
    return pd.api.extensions.take(arrays.values_of(joined), sources, allow_fill=True)


def _plain_index(run: Run) -> pd.Index:
    index = run.data.index
    if not index.is_unique or index.nlevels > 1 or len(run.groups) < 2:
        decline(Kind.FUNCTION, "rows from each group, of one group or under labels that repeat")
    if not run.groups.lengths.all():
        decline(Kind.DATA, "an empty group, or none")
    return index


def chosen_rows(groupby: Any, run: Run, pieces: Iterable[Piece]) -> Any:
    """The result of `apply` for a function that gives some of its frame's rows."""
    index, lengths = _plain_index(run), np.empty(len(run.groups), np.int64)
    numbers, owners, parts = np.arange(len(lengths)), [], []
    for piece in pieces:
        if not isinstance(piece.result, Frame) or piece.result.labels.rows is None:
            decline(Kind.FUNCTION, "a function that gives a frame for only some groups")
        lengths[piece.numbers] = piece.result.segments.lengths
        owners.append(numbers[piece.numbers].repeat(piece.result.segments.lengths))
        parts.append(piece.result.labels.rows)
    rows = np.concatenate(parts)[np.argsort(np.concatenate(owners), kind="stable")]
    # Stock may then keep a range or a frequency, or put the rows back in their first order.
    if len(rows) < 3 or not np.diff(rows, 2).any() or np.array_equal(rows, run.rows):
        decline(Kind.FUNCTION, "a function that gives evenly spaced rows, or whole groups")
    if not segments.lies_by_columns(run.data) or (
        len(segments.blocks_of(run.data)) < 2 and lengths.min() < 2
    ):
        decline(Kind.FUNCTION, "frames whose memory order depends on their lengths")
    taken = run.data.take(rows)
    result = pd.concat([taken.iloc[:1], taken.iloc[1:]], ignore_index=True)  # For its blocks.
    if groupby.group_keys and groupby.as_index:
        (level,), (codes,) = windows.levels_at(index, rows)
        result.index = _under_keys(groupby, lengths, level, codes, index.name)
    else:
        result.index = taken.index
    return result


def concatenated(groupby: Any, run: Run, pieces: Iterable[Piece]) -> Any:
    """The result of `apply` for a function that gives a Series with its group's index."""
    data, index = run.data, _plain_index(run)
    names = set()

    def named(piece: Piece) -> Piece:
        if not isinstance(piece.result, Vector) or not piece.result.labels:
            decline(
                Kind.FUNCTION, "a function that gives an array, or a Series for only some groups"
            )
        names.add(data.name if data.ndim == 1 else run.name_of(piece))
        return piece

    values = in_row_order(run, map(named, pieces), fills=False)
    name = names.pop() if len(names) == 1 else None
    if groupby.group_keys and groupby.as_index:
        (level,), (codes,) = windows.levels_at(index, run.rows)
        index = _under_keys(groupby, run.groups.lengths, level, codes, index.name)
    elif groupby.group_keys or data.ndim == 2:
        index = index.take(run.rows)
    elif len(run.rows) == len(data):
        return pd.Series(values, index.view(), name=name, copy=False)
    else:
        decline(Kind.FUNCTION, "a Series for each group, and rows in none")
    return pd.Series(values.take(run.rows), index, name=name, copy=False)
