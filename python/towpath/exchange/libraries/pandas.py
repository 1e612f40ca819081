"""pandas. While memory is shared with it, its copy-on-write keeps writes on their own side."""

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath._engine import (
    ALIGNED,
    WHOLE_STEPS,
    Array,
    DType,
    Table,
    allow_copy,
    asarray,
    import_table,
    read,
)
from towpath.compat import sharing
from towpath.compat.arrays import Values, arrow_of, is_masked, numpy_parts
from towpath.exchange.libraries import pandas_export, pandas_import
from towpath.exchange.libraries.pyarrow import as_pyarrow
from towpath.exchange.library import (
    Columns,
    Copy,
    Library,
    Source,
    Step,
    TableLibrary,
)

_UNTRACKED = "pandas before 3.0 does not track shared memory"

# The frame that a table was made from, which is all that the table means to pandas.
_origins: weakref.WeakKeyDictionary[Table, pd.DataFrame] = weakref.WeakKeyDictionary()


def _as_data(obj: Any, copy: Copy) -> Any:
    """A Series or a DataFrame, whose memory is safe to share."""
    if not isinstance(obj, (pd.Series, pd.DataFrame)):
        if not isinstance(obj, (pd.Index, pd.api.extensions.ExtensionArray)):
            raise TypeError(f"a {type(obj).__name__} is neither an array nor a table")
        if isinstance(obj, (pd.RangeIndex, pd.MultiIndex)):
            allow_copy(copy, f"a {type(obj).__name__} holds no array of its values")
        obj = (
            obj.to_frame(index=False)
            if isinstance(obj, pd.MultiIndex)
            else pd.Series(obj, copy=False)
        )
    if sharing.TRACKS_WRITES:
        return obj
    allow_copy(copy, _UNTRACKED)
    return obj.copy()


def _twin(obj: Any, copy: Copy) -> Any:
    data = _as_data(obj, copy)
    return pandas_export.isolate(data) if copy else data.copy(deep=False)


def _parts(name: str | None, values: Values) -> tuple[str | None, Array | Table, Array | None]:
    """One column as the engine stacks it."""
    if sharing.is_arrow(values):
        return name, import_table(arrow_of(values), as_column=True), None
    if not is_masked(values) and not (type(values) is np.ndarray and values.dtype.kind in "biufc"):
        what = "the data" if name is None else f"column {name!r}"
        raise TypeError(
            f"{what} holds {values.dtype}, not numbers that an array can hold: leave it out, or "
            "cast or encode it first"
        )
    data, mask = numpy_parts(values)
    return name, read(data), None if mask is None else read(mask)


def _view_series(series: pd.Series) -> Any:
    values, hold = sharing.hold_series(series)
    if type(values) is not np.ndarray:
        return None
    return read(values, None, False, readonly=True, keep=hold).__array__()


def _read_series(series: pd.Series, dtype: DType | None, copy: Copy) -> Array:
    values, hold = sharing.hold_series(series)
    if type(values) is np.ndarray:
        return read(values, dtype, copy, readonly=True, keep=hold)
    if sharing.is_arrow(values):
        return read(arrow_of(values), dtype, copy)
    parts = _parts(None, values)
    if not values.isna().any():
        return read(parts[1], dtype, copy, readonly=True, keep=hold)
    allow_copy(copy, "the nulls must be written out as NaN")
    return _engine.stack((parts,), len(series), dtype)[:, 0]


def _read_frame(frame: pd.DataFrame, dtype: DType | None, copy: Copy) -> Array:
    held = sharing.hold_matrix(frame)
    if held is not None and held[0].dtype.kind in "biufc":
        return read(held[0], dtype, copy, readonly=True, keep=held[1])
    columns = tuple(map(_parts, map(_printable, frame.columns), sharing.column_values(frame)))
    allow_copy(copy, "a table's columns lie apart, and must be put side by side")
    return _engine.stack(columns, len(frame), dtype)


def _printable(label: object) -> str:
    """A label as text that C can hold, for a message."""
    return str(label).replace("\0", " ").encode(errors="replace").decode()


class Pandas(TableLibrary):
    title = "pandas"
    needs = ALIGNED | WHOLE_STEPS
    nan_is_null = names_series = True

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        data = _as_data(obj, copy)
        return (_read_series if isinstance(data, pd.Series) else _read_frame)(data, dtype, copy)

    def read_columns(self, obj: Any, copy: Copy) -> Columns:
        data = _twin(obj, copy)
        is_series = isinstance(data, pd.Series)
        arrow = (pandas_export.from_series if is_series else pandas_export.from_frame)(data, copy)
        table = import_table(arrow, trusted=True)
        if not is_series:
            _origins[table] = data
        return Columns(table, is_series, arrow)

    def viewer(self, kind: type) -> Step | None:
        return _view_series if kind is pd.Series and sharing.TRACKS_WRITES else None

    def wrapper(self, source: Source) -> Step | None:
        return sharing.shared_series if sharing.TRACKS_WRITES else None

    def remarks(self, obj: Any, target: Library) -> Iterator[str]:
        index = obj.index if isinstance(obj, (pd.Series, pd.DataFrame)) else None
        is_range = isinstance(index, pd.RangeIndex)
        if (
            index is None
            or target is self
            or (is_range and index.name is None and (index.start, index.step) == (0, 1))
        ):
            return
        goes_as_table = isinstance(obj, pd.DataFrame) and isinstance(target, TableLibrary)
        if goes_as_table and not is_range:
            yield "the index goes along as a column"
        elif not (goes_as_table and target.keeps_metadata):
            yield "the index is left behind"

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if isinstance(obj, Table):
            obj = _origins.get(obj, obj)
        if source is self or isinstance(obj, pd.DataFrame):
            return _twin(obj, copy)
        data = super().receive(obj, source, copy)
        return data if sharing.TRACKS_WRITES else _as_data(data, copy)

    def from_array(self, array: Array, copy: Copy) -> Any:
        if array.dtype == "bfloat16":
            raise TypeError("pandas has no bfloat16: cast to float32")
        lack = _engine.find_lack(array, self.needs)
        if lack:
            allow_copy(copy, f"the array {lack}, which pandas cannot take")
        if copy or lack:
            array = asarray(array.T, copy=True).T
        data = (pd.Series if array.ndim == 1 else pd.DataFrame)(array.__array__(), copy=False)
        if not (copy or lack):
            sharing.copy_before_writes(data)
        return data

    def from_columns(self, columns: Columns, copy: Copy) -> Any:
        frame = pandas_import.to_frame(as_pyarrow(columns), copy)
        if not columns.is_series:
            return frame
        return frame.iloc[:, 0].rename(columns.table.column_names[0] or None)


LIBRARY = Pandas()
