"""`map` through a dict or a Series."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import arrays, strings
from towpath.compat.arrays import Array, Values
from towpath.rules import checking, per_value
from towpath.rules.callbacks import elements
from towpath.rules.rule import pass_on, replaces


@replaces(
    "pandas.core.base:IndexOpsMixin._map_values",
    rows="self",
    check=checking.by_meaning(elements.as_text),
)
def map_text(self: Any, mapper: Any, na_action: Any = None) -> Values:
    if callable(mapper):
        return elements.map_function(self, mapper, na_action)
    values = arrays.values_of(self)
    if type(mapper) not in (dict, Counter, pd.Series) or not arrays.is_arrow_text(values):
        pass_on()
    return per_value.by_distinct(values, lambda text: strings.map_values(text, mapper, na_action))


@replaces("pandas.core.arrays.string_arrow:ArrowStringArray._cast_pointwise_result", rows="values")
def keep_numbers(self: Values, values: Any) -> Array:
    """From pandas 3.1, stock makes an object of each mapped number, only to infer a dtype."""
    is_plain = type(values) is np.ndarray and values.ndim == 1 and len(values) > 0
    if not is_plain or values.dtype.str not in ("<i8", "<f8", "|b1"):
        pass_on()
    if not arrays.is_arrow_text(self) or not strings.has_nan_for_null(self):
        pass_on()
    numbers: Array = values.astype(values.dtype.str)
    return numbers
