"""Questions about strings that are held as objects, as `.str[i]` leaves them after a `split`."""

import operator
from typing import Any

import numpy as np
import pandas as pd

from towpath import _engine
from towpath.compat import strings
from towpath.compat.arrays import Array
from towpath.rules.rule import pass_on, replaces


def _mark(objects: Any, sought: str | None) -> Array:
    is_one_row = type(objects) is np.ndarray and objects.ndim == 2 and len(objects) == 1
    flat = objects[0] if is_one_row else objects
    if not strings.holds_strings(flat):
        pass_on()
    marks = np.empty(objects.shape, np.bool_)
    _engine.mark_objects(flat, sought, pd.NA, marks)
    return marks


@replaces("pandas.core.dtypes.missing:_isna_string_dtype", rows="values.size")
def find_nulls(values: Any) -> Array:
    return _mark(values, None)


@replaces("pandas.core.ops.array_ops:comp_method_OBJECT_ARRAY", rows="x.size")
def compare(op: Any, x: Any, y: Any) -> Array:
    if type(y) is not str or op not in (operator.eq, operator.ne):
        pass_on()
    equal = _mark(x, y)
    return equal if op is operator.eq else np.logical_not(equal, out=equal)
