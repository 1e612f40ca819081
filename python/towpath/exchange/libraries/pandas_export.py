"""pandas to Arrow: what `pa.table(frame)` gives, except where that would change a value.

pyarrow does the general work. A column that it would do slowly or wrongly is converted here, and
reaches it as a stand-in that is Arrow already.
"""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath._engine import ExchangeError, allow_copy, asarray, import_table
from towpath.compat import sharing
from towpath.compat.arrays import Values, arrow_of, from_arrow, numpy_parts, values_of
from towpath.exchange.libraries.pyarrow import refusals, wrap_with_nan_as_null
from towpath.exchange.libraries.pyarrow_objects import check_objects
from towpath.exchange.library import Copy, name_columns

_FEWEST_ROWS = 50_000  # Below this, pyarrow finds the NaNs before a stand-in could be made.


def _is_shared(values: Values) -> bool:
    data, _ = numpy_parts(values)
    if data is None or len(data) == 0:
        return sharing.is_arrow(values) or len(values) == 0
    is_plain = data.flags.c_contiguous and data.flags.aligned and data.dtype.isnative
    return is_plain and data.dtype.kind in "iufmM"


def _check_layouts(stored: Iterable[tuple[Any, Values]], copy: Copy) -> None:
    odd = [(name, values.dtype) for name, values in stored if not _is_shared(values)]
    if names := [name for name, dtype in odd if dtype.kind == "c"]:
        raise TypeError(
            "Arrow has no complex numbers: take the real and imaginary parts of "
            f"{name_columns(names)} apart"
        )
    if odd:
        allow_copy(copy, f"Arrow has another layout for {name_columns([name for name, _ in odd])}")


def _is_plain_float(values: Values) -> bool:
    return type(values) is np.ndarray and values.dtype in (np.float32, np.float64)


def _stand_in(values: Values, fewest_rows: int) -> pa.Array | None:
    if isinstance(values, pd.Categorical) and getattr(values.categories, "tz", None):
        # pyarrow would drop the zone.
        codes, categories = values.codes, pa.array(values.categories)
        return pa.DictionaryArray.from_arrays(codes, categories, codes < 0, values.ordered)
    data, _ = numpy_parts(values)
    if data is None or data.dtype.kind not in "iufmM":
        return None
    if not data.dtype.isnative:  # pyarrow would refuse it.
        values = data.astype(data.dtype.newbyteorder("="))
    elif not data.flags.aligned:  # pyarrow would share it, and its consumers may then abort.
        values = values.copy()
    elif not (_is_plain_float(values) and len(values) >= fewest_rows):
        return None
    if not _is_plain_float(values):
        return pa.array(values, from_pandas=True)
    return wrap_with_nan_as_null(np.asarray(asarray(values, copy=not values.flags.c_contiguous)))


def _exact_index(index: pd.Index) -> pd.Index:
    if isinstance(index, pd.MultiIndex):
        # With a missing entry, pandas would give a level of integers as floats.
        for i, (level, codes) in enumerate(zip(index.levels, index.codes, strict=True)):
            if level.dtype.kind in "iu" and (codes < 0).any() and (abs(level) > 2**53).any():
                index = index.set_levels(pd.array(level.to_numpy()), level=i)
    elif (
        isinstance(index, pd.CategoricalIndex) and (array := _stand_in(index.array, 0)) is not None
    ):
        index = pd.Index(pd.arrays.ArrowExtensionArray(array), name=index.name)
    return index


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    values = list(sharing.column_values(frame))
    arrays = {
        i: a for i, each in enumerate(values) if (a := _stand_in(each, _FEWEST_ROWS)) is not None
    }
    index = _exact_index(frame.index)
    if not arrays:
        return pa.Table.from_pandas(frame if index is frame.index else frame.set_axis(index))
    parts = {
        i: pd.arrays.ArrowExtensionArray(arrays[i]) if i in arrays else series
        for i, (_, series) in enumerate(frame.items())
    }
    whole = pd.DataFrame(parts, index=frame.index, copy=False)
    whole.index, whole.columns, whole.attrs = index, frame.columns, frame.attrs
    table = pa.Table.from_pandas(whole, nthreads=1 if len(arrays) == len(parts) else None)
    metadata = table.schema.pandas_metadata
    for i in arrays:
        metadata["columns"][i]["numpy_type"] = values[i].dtype.name
    return table.replace_schema_metadata({"pandas": json.dumps(metadata)})


def _object_labels(values: Values) -> list[pd.Index]:
    """The categories of a column or of an index's levels, and other levels in use, if objects."""
    if isinstance(values, pd.Categorical):
        return _of_objects([values])
    # Finding the labels in use reads every row.
    if isinstance(values, pd.MultiIndex) and _of_objects(values.levels):
        return _of_objects(values.remove_unused_levels().levels)
    return []


def _of_objects(levels: Iterable[Any]) -> list[pd.Index]:
    labels = (getattr(level, "categories", level) for level in levels)
    return [each for each in labels if each.dtype == object]


def _check_labels(values: Values, name: Any) -> None:
    for labels in _object_labels(values):
        objects = labels.to_numpy()
        with refusals():
            column = pa.array(objects, from_pandas=True)
        check_objects(objects, column, name_columns([name]))


def _settle(column: pa.ChunkedArray, values: Values, hold: object, name: Any) -> pa.ChunkedArray:
    """Checks a column's objects, and ties `hold` to any that may share what pandas can write."""
    if type(values) is np.ndarray and values.dtype == object:
        check_objects(values, column, name_columns([name]))
    _check_labels(values, name)
    if sharing.is_arrow(values) or (type(values) is np.ndarray and not _is_shared(values)):
        return column
    return pa.chunked_array(
        import_table(column, as_column=True, trusted=True, keep=hold)._column(0)
    )


def from_frame(frame: pd.DataFrame, copy: Copy) -> pa.Table:
    stored = [(name, *sharing.hold_series(series)) for name, series in frame.items()]
    if not isinstance(index := frame.index, pd.RangeIndex):
        stored.append((index.name or "index", values_of(index), index))
    _check_layouts(((name, values) for name, values, _ in stored), copy)
    with refusals():
        table = _from_pandas(frame)
    if names := [name for name in table.column_names if "\0" in name]:
        raise ExchangeError(f"Arrow would cut the name of {name_columns(names)} at its NUL")
    # An index of several levels has a new column for each level that is not a range.
    columns = table.columns
    for i, (name, values, hold) in enumerate(stored[: len(columns)]):
        columns[i] = _settle(columns[i], values, hold, name)
    return pa.Table.from_arrays(columns, schema=table.schema) if columns else table


def from_series(series: pd.Series, copy: Copy) -> pa.Table:
    """A table of its values alone."""
    values, hold = sharing.hold_series(series)
    _check_layouts([("", values)], copy)
    with refusals():
        array = _stand_in(values, 0)
        array = pa.array(series) if array is None else array
    column = _settle(
        array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array]), values, hold, ""
    )
    return pa.table([column], names=["" if series.name is None else str(series.name)])


def isolate(data: Any) -> Any:
    """A frame or a series that shares no array. pandas' own copy shares Arrow's, and the index."""

    def own(values: Values) -> Values:
        table = import_table(arrow_of(values), as_column=True, trusted=True)._copy()
        return from_arrow(values, pa.chunked_array(table._column(0)))

    result, index = data.copy(), data.index.copy(deep=True)
    if sharing.is_arrow(values := values_of(index)):
        index = pd.Index(own(values), name=index.name)
    result.index = index
    sharing.replace_values(result, sharing.is_arrow, own)
    return result
