"""Arrow to pandas: the dtypes that `to_pandas` gives, except where those would change a value.

pandas' metadata is only a hint. It outlives whatever has since been done to the table, so each part
of it is used only if it still fits.
"""

import ast
import contextlib
import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath._engine import allow_copy
from towpath.compat import sharing
from towpath.compat.arrays import Values, arrow_of, values_of
from towpath.exchange.library import Copy, name_columns

_UNFIT = (pa.ArrowException, ValueError, TypeError, OverflowError, NotImplementedError)


def _nullable_dtype(kind: pa.DataType) -> Any:
    types = pa.types
    if types.is_integer(kind) or types.is_boolean(kind) or kind in (pa.float32(), pa.float64()):
        return pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
    return None


def _categorical(column: pa.ChunkedArray) -> Values:
    chunks = column.chunks or [column.combine_chunks()]
    if not all(chunk.dictionary.equals(chunks[0].dictionary) for chunk in chunks[1:]):
        chunks = column.unify_dictionaries().chunks
    categories = pd.Index(_to_values(pa.chunked_array([chunks[0].dictionary]), None), copy=False)
    codes = pa.chunked_array([chunk.indices for chunk in chunks])
    if codes.null_count or not pa.types.is_signed_integer(codes.type):
        codes = codes.cast(pa.int64()).fill_null(-1)
    return pd.Categorical.from_codes(codes.to_numpy(), categories, column.type.ordered)


def _native_values(column: pa.ChunkedArray, hint: str | None) -> Values | None:
    """None, or an exception, if pandas' own types cannot hold these values."""
    kind, types = column.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        dtype = kind.to_pandas_dtype()
        return dtype.__from_arrow__(column) if hasattr(dtype, "__from_arrow__") else None
    if types.is_dictionary(kind):
        return _categorical(column)
    if types.is_nested(kind) or types.is_run_end_encoded(kind) or kind == pa.time64("ns"):
        return None
    nullable = _nullable_dtype(kind)
    if nullable and (hint == nullable.name or (column.null_count and nullable.kind != "f")):
        return nullable.__from_arrow__(column)
    if hint == "string" and kind in (pa.string(), pa.large_string()):
        return pd.StringDtype().__from_arrow__(column)
    values = values_of(pa.table([column], [""]).to_pandas(split_blocks=True).iloc[:, 0])
    takes_a_time_for_nat = values.dtype.kind in "mM" and pd.isna(values).sum() > column.null_count
    return None if takes_a_time_for_nat else values


def _to_values(column: pa.ChunkedArray, hint: str | None) -> Values:
    if hint != pd.ArrowDtype(column.type).name:
        with contextlib.suppress(*_UNFIT):
            if (values := _native_values(column, hint)) is not None:
                return values
    return pd.arrays.ArrowExtensionArray(column)


def _level_of(names: list[Any], level: dict[str, Any]) -> pd.Index:
    """Labels from the text that pyarrow made of them, if they would make the same text again."""
    labels = pd.Index(names, name=level["name"])
    with contextlib.suppress(*_UNFIT):
        if zone := (level["metadata"] or {}).get("timezone"):
            typed = pd.to_datetime(labels, utc=True).tz_convert(zone)
        elif level["numpy_type"] == "bool":
            typed = pd.Index(labels == "True", name=labels.name)
        else:
            typed = labels.astype(level["numpy_type"])
        if level["pandas_type"] != "categorical" and list(map(str, typed)) == names:
            return typed
    return labels


def _labels(names: list[str], levels: list[dict[str, Any]]) -> pd.Index:
    with contextlib.suppress(*_UNFIT, SyntaxError, LookupError, RecursionError):
        if len(levels) == 1:
            return _level_of(names, levels[0])
        tuples = list(map(ast.literal_eval, names if levels else ()))
        if tuples and all(type(parts) is tuple for parts in tuples):
            texts = zip(zip(*tuples, strict=True), levels, strict=True)
            return pd.MultiIndex.from_arrays(
                [_level_of(list(text), level) for text, level in texts]
            )
    return pd.Index(names)


class _Hints:
    """What pandas' metadata says. If it is malformed, it says nothing."""

    def __init__(self, table: pa.Table) -> None:
        try:
            self._read(json.loads((table.schema.metadata or {})[b"pandas"]), table)
        except (ValueError, TypeError, LookupError, AttributeError):
            self._read({}, table)

    def _read(self, metadata: dict[str, Any], table: pa.Table) -> None:
        entries = {entry["field_name"]: entry for entry in metadata.get("columns", ())}
        self.dtypes = {name: entry["numpy_type"] for name, entry in entries.items()}
        self.label_levels = list(metadata.get("column_indexes", ()))
        self.attrs = dict(metadata.get("attributes", {}))
        self.index_levels: list[pd.RangeIndex | int] = []  # Each a range, or a column's place.
        self.index_names = {}  # Of those columns, by their places.
        for level in metadata.get("index_columns", ()):
            if isinstance(level, dict):
                rows = range(level["start"], level["stop"], level["step"])
                if len(rows) == table.num_rows:
                    self.index_levels.append(pd.RangeIndex(rows, name=level["name"]))
            elif (place := table.schema.get_field_index(level)) >= 0:
                self.index_levels.append(place)
                self.index_names[place] = entries[level]["name"]


def _was_shared(values: Values, column: pa.ChunkedArray) -> bool:
    if sharing.is_arrow(values):
        return bool(arrow_of(values).type == column.type)
    return sharing.is_borrowed(values) or len(column) == 0


def to_frame(table: pa.Table, copy: Copy) -> pd.DataFrame:
    hints, names, columns = _Hints(table), table.column_names, table.columns
    arrays = [
        _to_values(column, hints.dtypes.get(name))
        for name, column in zip(names, columns, strict=True)
    ]
    copied = [names[i] for i, values in enumerate(arrays) if not _was_shared(values, columns[i])]
    if copied:
        allow_copy(copy, f"pandas has another layout for {name_columns(copied)}")
    if len(hints.index_levels) > 1:
        allow_copy(copy, "pandas encodes an index of several levels")

    levels = [
        pd.Index(arrays[level], arrays[level].dtype, name=hints.index_names[level], copy=False)
        if isinstance(level, int)
        else level
        for level in hints.index_levels
    ]
    index = levels[0] if levels else pd.RangeIndex(table.num_rows)
    if len(levels) > 1:
        index = pd.MultiIndex.from_arrays(levels)
    places = [i for i in range(len(names)) if i not in hints.index_names]
    frame = sharing.frame_of(
        [arrays[i] for i in places], index, _labels([names[i] for i in places], hints.label_levels)
    )
    frame.attrs = hints.attrs
    sharing.copy_before_writes(frame, spare_fresh=True)
    return frame
