"""Copying arrays end to end: `concat`, `melt`, and joining a frame's columns into blocks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath.compat import arrays, joined_blocks
from towpath.compat.arrays import Array, Values
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces

_MANAGERS = "pandas.core.internals.managers"
_CHUNK_ROWS = 2**17
_CONCAT = "pandas.core.dtypes.concat:concat_compat"
_CONCAT_MANAGERS = "pandas.core.internals.concat:concatenate_managers"


def _rows_of(values: Values) -> list[Array] | None:
    """Each row of a block, if they are plain memory that NumPy would join in C order."""
    data = arrays.numpy_parts(values)[0] if type(values) in (np.ndarray, *arrays.TIMES) else None
    if data is None or data.dtype.kind not in "biufcmM" or not data.dtype.isnative:
        return None
    if data.ndim not in (1, 2) or data.shape[-1] < 2 or data.strides[-1] != data.itemsize:
        return None
    if data.ndim == 2 and len(data) != 1 and data.strides[0] < data.shape[1] * data.itemsize:
        return None
    return list(np.atleast_2d(data)) or None


def _rows_of_all(parts: Sequence[Values]) -> list[list[Array]] | None:
    found = [_rows_of(part) if part.dtype == parts[0].dtype else None for part in parts]
    rows = [each for each in found if each]
    return rows if len(rows) == len(parts) else None


def _end_to_end(runs: Sequence[Array]) -> Array:
    out = np.empty(sum(map(len, runs)), runs[0].dtype)
    _engine.concatenate([run.view(np.uint8) for run in runs], out.view(np.uint8))
    return out


def _require_long(count: int, length: int) -> None:
    """Describing a piece to the engine costs as much as copying thousands of its rows."""
    if count > 16 + length // 20_000:
        decline(Kind.SIZE, "many short pieces")


@replaces(_CONCAT, rows="to_concat[0].size", min_rows=MIN_ROWS_TO_COPY)
def join_arrays_before_3_1(
    to_concat: Sequence[Values], axis: int = 0, ea_compat_axis: bool = False
) -> Array:
    if axis != 0 or not all(type(part) is np.ndarray and part.ndim == 1 for part in to_concat):
        pass_on()
    _require_long(len(to_concat), sum(map(len, to_concat)))
    rows = _rows_of_all(to_concat) or decline(
        Kind.DTYPE, "objects, several dtypes, or arrays with gaps"
    )
    return _end_to_end([run for (run,) in rows])


@replaces(_CONCAT, rows="to_concat[0].size", min_rows=MIN_ROWS_TO_COPY)
def join_arrays(
    to_concat: Sequence[Values],
    axis: int = 0,
    ea_compat_axis: bool = False,
    union_categories: bool = False,
) -> Array:
    return join_arrays_before_3_1(to_concat, axis)


@replaces(_CONCAT_MANAGERS, rows="axes[1]", min_rows=MIN_ROWS_TO_COPY)
def join_frames_before_3_1(
    mgrs_indexers: list[tuple[Any, dict[int, Array]]], axes: list[Any], concat_axis: int, copy: bool
) -> Any:
    if concat_axis != 1 or len(mgrs_indexers) < 2:
        pass_on()
    _require_long(len(mgrs_indexers), len(axes[1]))
    if any(indexers for _, indexers in mgrs_indexers):
        decline(Kind.DATA, "frames with different columns")
    plan = joined_blocks.shared_by([manager for manager, _ in mgrs_indexers])
    if any(part.dtype != parts[0].dtype for _, parts in plan for part in parts):
        decline(Kind.DTYPE, "a column with several dtypes")
    rows = [_rows_of_all(parts) for _, parts in plan]
    if not any(rows):
        decline(Kind.DTYPE, "no block of numbers or times whose columns lie apart")
    joined = []
    for (place, parts), found in zip(plan, rows, strict=True):
        if found is None:
            joined.append((place, joined_blocks.join_in_stock(parts)))
        else:
            data = _end_to_end([run for column in zip(*found, strict=True) for run in column])
            joined.append((place, arrays.from_numpy(parts[0], data.reshape(len(place), -1))))
    return joined_blocks.new_manager(joined, axes)


@replaces(_CONCAT_MANAGERS, rows="axes[1]", min_rows=MIN_ROWS_TO_COPY)
def join_frames(
    mgrs_indexers: list[tuple[Any, dict[int, Array]]],
    axes: list[Any],
    concat_axis: int,
    copy: bool,
    union_categories: bool = False,
) -> Any:
    if union_categories:
        decline(Kind.ARGUMENT, "union_categories=True")
    return join_frames_before_3_1(mgrs_indexers, axes, concat_axis, copy)


@replaces(
    f"{_MANAGERS}:_stack_arrays", rows="tuples[0][1]", min_rows=MIN_ROWS_TO_COPY, counted=False
)
def stack_columns(tuples: Any, dtype: np.dtype[Any]) -> tuple[Array, tuple[int, ...]]:
    """A new frame's columns of one dtype."""
    if type(tuples) is not list:
        pass_on()
    places, parts = zip(*tuples, strict=True)
    rows = _rows_of_all(parts)
    if (
        rows is None
        or parts[0].dtype != dtype
        or {part.shape for part in parts} != {(len(parts[0]),)}
    ):
        pass_on()
    return _end_to_end([run for (run,) in rows]).reshape(len(parts), -1), places


@replaces(f"{_MANAGERS}:_merge_blocks", rows="blocks[0].values.shape[1]", min_rows=MIN_ROWS_TO_COPY)
def merge_blocks(blocks: list[Any], dtype: Any, can_consolidate: bool) -> tuple[list[Any], bool]:
    """Stock joins them, and copies the whole again to put the columns in order."""
    if len(blocks) < 2 or not can_consolidate:
        pass_on()
    rows = _rows_of_all([block.values for block in blocks])
    if rows is None:
        decline(Kind.DTYPE, "objects, or a block whose rows lie together")
    runs = [run for each in rows for run in each]
    places = np.concatenate([block.mgr_locs.as_array for block in blocks])
    order = places.argsort()
    data = _end_to_end([runs[i] for i in order]).reshape(len(runs), -1)
    return [joined_blocks.new_block(places[order], arrays.from_numpy(blocks[0].values, data))], True


@replaces("pandas.core.indexes.base:Index.repeat", rows="repeats", without=("axis",))
def repeat_labels(self: pd.Index, repeats: int) -> pd.Index:
    """For the names of the columns that `melt` lays end to end. A name's chunks share memory."""
    labels = arrays.values_of(self)
    if type(repeats) is not int or not repeats or not arrays.is_arrow_text(labels):
        pass_on()
    whole, rest = divmod(repeats, _CHUNK_ROWS)
    text, chunks = arrays.arrow_of(labels), []
    for label in text:
        chunk = pa.repeat(label, min(repeats, _CHUNK_ROWS))
        chunks += [chunk] * whole + [chunk[:rest]] * (rest > 0)
    repeated = arrays.from_arrow(labels, pa.chunked_array(chunks, text.type))
    return pd.Index(repeated, name=self.name, copy=False)
