"""What pandas keeps private about its string methods."""

from typing import Any

import numpy as np
import pandas as pd
from pandas._config import using_string_dtype
from pandas.core.arrays._arrow_string_mixins import ArrowStringArrayMixin
from pandas.core.roperator import radd
from pandas.core.strings.accessor import StringMethods
from pandas.core.strings.object_array import ObjectStringArrayMixin

from towpath.compat.arrays import Values

__all__ = ["ArrowStringArrayMixin", "ObjectStringArrayMixin", "StringMethods", "radd"]


def data_of(accessor: Any) -> Any:
    """The Series or Index of a `.str`."""
    return accessor._data


def wrap_result(accessor: Any, values: Values) -> Any:
    """What a method of `.str` returns for these values, in their own dtype."""
    return accessor._wrap_result(values, returns_string=False)


def has_nan_for_null(text: Values) -> bool:
    """True of `str`, whose methods give NumPy arrays. Those of `string` give nullable ones."""
    return text.dtype.na_value is np.nan


def inferred_dtype() -> Any:
    """The dtype that stock gives to new text, if Arrow holds that."""
    dtype = pd.StringDtype(na_value=np.nan)
    return dtype if using_string_dtype() and dtype.storage == "pyarrow" else None


def needs_python_regex(text: Values, pattern: str) -> bool:
    """Whether stock searches with `re`, not Arrow. From pandas 3.1 that depends on the values."""
    test = getattr(text, "_needs_python_regex", None) or text._has_unsupported_regex
    return bool(test(pattern))


def holds_strings(values: Values) -> bool:
    """Whether these are flat objects, and a sample of them has strings and perhaps nulls."""
    if type(values) is not np.ndarray or values.dtype != object or values.ndim != 1:
        return False
    kinds = set(map(type, values[:: len(values) // 64 + 1]))
    return str in kinds and kinds <= {str, float, type(None), type(pd.NA)}


def objects_of(values: Values) -> Values:
    """The ndarray in the wrapper that gives string methods to objects, or else `values`."""
    return values._ndarray if type(values) is pd.arrays.NumpyExtensionArray else values


def map_values(values: Values, mapper: Any, na_action: Any) -> Values:
    """`Series.map`, before the result's dtype is inferred."""
    return pd.Series(values, dtype=values.dtype, copy=False)._map_values(mapper, na_action)
