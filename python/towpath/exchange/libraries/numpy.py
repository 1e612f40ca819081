"""NumPy. The engine reads an ndarray itself, so this is for its subclasses, scalars and times."""

import sys
from typing import Any

import numpy as np

from towpath._engine import Array, DType, ExchangeError, allow_copy, asarray, read
from towpath.exchange.library import (
    ArrayLibrary,
    Columns,
    Copy,
    Source,
    Step,
    import_columns,
    may_be_read_once,
)


def _has_masked_items(obj: object) -> bool:
    masks = sys.modules.get("numpy.ma")  # NumPy imports it only on use.
    return masks is not None and isinstance(obj, masks.MaskedArray) and masks.is_masked(obj)


class NumPy(ArrayLibrary):
    title = "NumPy"
    array_type = np.ndarray
    device = "cpu"

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if isinstance(obj, np.generic):
            allow_copy(copy, "a scalar is not an array")
        elif not isinstance(obj, np.ndarray):
            return read(obj, dtype, copy)
        elif _has_masked_items(obj):
            raise ExchangeError(
                "the array has masked items, and its mask would be dropped: use .filled(), or "
                "convert it to a library that has nulls, such as pyarrow"
            )
        return read(np.asarray(obj), dtype, copy)

    def read_columns(self, obj: Any, copy: Copy) -> Columns | None:
        if not isinstance(obj, np.ndarray) or not 1 <= obj.ndim <= 2:
            return None
        is_numeric = obj.dtype.kind in "biufc" or obj.dtype.name == "bfloat16"
        if is_numeric and (type(obj) is np.ndarray or not _has_masked_items(obj)):
            return None
        from towpath.exchange.libraries.pyarrow_numpy import from_ndarray

        return import_columns(
            from_ndarray(obj, copy), copy, is_series=obj.ndim == 1 and not obj.dtype.names
        )

    def viewer(self, kind: type) -> Step | None:
        return np.asarray if kind is np.ndarray else None

    def wrapper(self, source: Source) -> Step | None:
        return np.asarray

    def receive(self, obj: Any, source: Source, copy: Copy) -> Any:
        if source is self and isinstance(obj, np.ndarray):
            return obj.copy(order="K") if copy else obj
        if may_be_read_once(obj) and (columns := source.read_columns(obj, None)) is not None:
            obj = columns.table._column(0) if columns.is_series else columns.table
        try:
            return asarray(obj, device="cpu", copy=copy).__array__()
        except TypeError:
            # NumPy has types for times and text, which an Array has not.
            columns = source.read_columns(obj, None if copy else copy)
            if columns is None or not columns.is_series:
                raise
            from towpath.exchange.libraries.pyarrow_numpy import to_ndarray

            if (array := to_ndarray(columns.table, copy)) is None:
                raise
            return array

    def check(self, array: Array) -> None:
        np.dtype(array.dtype.dtype)  # bfloat16 needs ml_dtypes.


LIBRARY = NumPy()
