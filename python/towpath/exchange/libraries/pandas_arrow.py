"""pandas to Arrow and back, by pyarrow's conventions, except where those change a value.

pyarrow does the general work. The columns that it would do slowly or wrongly are replaced by
stand-ins that cost it nothing.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath._engine import Table, allow_copy, asarray
from towpath.compat import sharing
from towpath.compat.arrays import Values, arrow_of, numpy_parts, values_of
from towpath.exchange.libraries.pyarrow import refusals, wrap_with_nan_as_null
from towpath.exchange.library import Copy, name_columns

_FEWEST_ROWS = 50_000  # Below this, pyarrow finds the NaNs before a stand-in could be made.


def is_default(index: pd.Index) -> bool:
    return (
        isinstance(index, pd.RangeIndex)
        and index.name is None
        and (index.start, index.step) == (0, 1)
    )


def _is_arrow(values: Values) -> bool:
    return isinstance(values, pd.arrays.ArrowExtensionArray)


def _lies_as_in_arrow(values: Values) -> bool:
    data, _ = numpy_parts(values)
    if data is None or len(data) == 0:
        return _is_arrow(values) or len(values) == 0
    return data.dtype.kind in "iufmM" and data.flags.c_contiguous and data.flags.aligned


def _check_and_align(data: Any, stored: Iterable[tuple[Any, Values]], copy: Copy) -> Any:
    odd = [(name, values) for name, values in stored if not _lies_as_in_arrow(values)]
    if names := [name for name, values in odd if values.dtype.kind == "c"]:
        raise TypeError(
            f"Arrow has no complex numbers: take the real and imaginary parts of "
            f"{name_columns(names)} apart"
        )
    if odd:
        allow_copy(copy, f"Arrow has another layout for {name_columns([name for name, _ in odd])}")
    arrays = [numpy_parts(values)[0] for _, values in odd]
    # pyarrow would share unaligned memory, at which its consumers may abort.
    return data if all(array is None or array.flags.aligned for array in arrays) else data.copy()


def _stored(frame: pd.DataFrame) -> Iterator[tuple[Any, Values]]:
    """Each array that goes to Arrow, with its label."""
    yield from zip(frame.columns, sharing.column_values(frame), strict=True)
    if not isinstance(frame.index, pd.RangeIndex):
        yield frame.index.name or "index", values_of(frame.index)


def _is_plain_float(values: Values) -> bool:
    return type(values) is np.ndarray and values.dtype in (np.float32, np.float64)


def _floats_to_arrow(values: Values) -> pa.Array:
    if not values.flags.c_contiguous:
        values = asarray(values, copy=True).__array__()
    return wrap_with_nan_as_null(values)


def from_frame(frame: pd.DataFrame, copy: Copy) -> pa.Table:
    """What `pa.table(frame)` gives, metadata and all."""
    frame = _check_and_align(frame, _stored(frame), copy)
    floats = {}
    if len(frame) >= _FEWEST_ROWS:
        floats = {
            i: values
            for i, values in enumerate(sharing.column_values(frame))
            if _is_plain_float(values)
        }
    with refusals():
        if not floats:
            return pa.Table.from_pandas(frame)
        arrays = {
            i: pd.arrays.ArrowExtensionArray(_floats_to_arrow(values))
            for i, values in floats.items()
        }
        parts = {i: arrays.get(i, series) for i, (_, series) in enumerate(frame.items())}
        stand_in = pd.DataFrame(parts, index=frame.index, copy=False)
        stand_in.columns, stand_in.attrs = frame.columns, frame.attrs
        table = pa.Table.from_pandas(stand_in, nthreads=1 if len(floats) == len(parts) else None)
    metadata = table.schema.pandas_metadata
    for i, values in floats.items():
        metadata["columns"][i]["numpy_type"] = str(values.dtype)
    return table.replace_schema_metadata({"pandas": json.dumps(metadata)})


def from_series(series: pd.Series, copy: Copy) -> pa.Table:
    """A table of its values alone."""
    series = _check_and_align(series, [("", values_of(series))], copy)
    values = values_of(series)
    with refusals():
        column = _floats_to_arrow(values) if _is_plain_float(values) else pa.array(series)
    return pa.table([column], names=["" if series.name is None else str(series.name)])


def _can_be_categories(values: pa.Array) -> bool:
    if values.null_count or pa.types.is_nested(values.type):
        return False
    has_nan = pa.types.is_floating(values.type) and values.is_nan().true_count
    return not has_nan and len(values.unique()) == len(values)


def _exact_values(column: pa.ChunkedArray) -> Values | None:
    """None if pyarrow's own conversion keeps every value."""
    kind, types = column.type, pa.types
    if column.null_count and (types.is_integer(kind) or types.is_boolean(kind)):
        dtype = pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
        return dtype.__from_arrow__(column)
    if types.is_dictionary(kind):
        if all(_can_be_categories(chunk.dictionary) for chunk in column.chunks):
            return None
        return pd.arrays.ArrowExtensionArray(column)
    if types.is_nested(kind) or types.is_run_end_encoded(kind) or kind == pa.time64("ns"):
        return pd.arrays.ArrowExtensionArray(column)
    return None


def _was_shared(values: Values, column: pa.ChunkedArray) -> bool:
    if _is_arrow(values):
        return bool(arrow_of(values).type == column.type)
    return sharing.is_borrowed(values) or len(column) == 0


def to_frame(source: Table, copy: Copy) -> pd.DataFrame:
    table = pa.table(source)
    names = table.column_names
    if len(set(names)) == len(names):
        return _to_frame(table, copy)
    # pyarrow finds a column's type by its name.
    numbered = pa.table(table.columns, names=[f"{name} ({i})" for i, name in enumerate(names)])
    return _to_frame(numbered, copy).set_axis(names, axis=1)


def _to_frame(table: pa.Table, copy: Copy) -> pd.DataFrame:
    metadata = table.schema.pandas_metadata or {}
    index_names = [name for name in metadata.get("index_columns", ()) if name in table.column_names]
    claimed = {
        entry.get("field_name")
        for entry in metadata.get("columns", ())
        if entry["numpy_type"].endswith("[pyarrow]")
    }
    columns = list(zip(table.column_names, table.columns, strict=True))
    exact = {}
    with refusals():
        for i, (name, column) in enumerate(columns):
            if name not in claimed and (values := _exact_values(column)) is not None:
                exact[i] = values
        frame = _convert_all_but(table, metadata, set(exact))

    places = [i for i, (name, _) in enumerate(columns) if name not in index_names]
    for place, i in enumerate(places):
        if i in exact:
            frame.isetitem(place, pd.Series(exact.pop(i), frame.index, copy=False))
    if exact:
        levels = [
            exact.get(table.column_names.index(name), frame.index.get_level_values(level))
            for level, name in enumerate(index_names)
        ]
        rebuilt = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])
        frame.index = rebuilt.set_names(frame.index.names)
    if copy is False:
        stored = zip(
            _stored(frame), [*places, *map(table.column_names.index, index_names)], strict=False
        )
        if names := [
            name for (name, values), i in stored if not _was_shared(values, columns[i][1])
        ]:
            allow_copy(copy, f"pandas has another layout for {name_columns(names)}")
    return frame


def _convert_all_but(table: pa.Table, metadata: dict[str, Any], left_out: set[int]) -> pd.DataFrame:
    if left_out:
        zeros = pa.array(np.zeros(table.num_rows, np.int8))
        names = {table.column_names[i] for i in left_out}
        for entry in metadata.get("columns", ()):
            if entry.get("field_name") in names:
                entry.update(pandas_type="int8", numpy_type="int8", metadata=None)
        table = pa.table(
            [zeros if i in left_out else column for i, column in enumerate(table.columns)],
            names=table.column_names,
            metadata={"pandas": json.dumps(metadata)} if metadata else None,
        )
    return table.to_pandas(split_blocks=True)
