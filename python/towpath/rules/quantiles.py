"""`median` and `quantile` of a Series, or of a frame's block. `qcut` ends here too.

The engine finds the two numbers around each quantile, and NumPy's own steps go between them.
"""

from typing import Any

import numpy as np

from towpath.compat.arrays import Array
from towpath.rules import summaries
from towpath.rules.reductions import NANOPS, finish, lines_of, require_no_bottleneck
from towpath.rules.rule import Kind, decline, replaces


@replaces(f"{NANOPS}:nanmedian", rows="values.size")
def median(
    values: Array, *, axis: int | None = None, skipna: bool = True, mask: Array | None = None
) -> Any:
    lines = lines_of(values, axis, skipna, mask, "iuf")
    require_no_bottleneck()
    summaries.require_variety(lines)
    medians, counts = summaries.medians(lines)
    return finish(medians, counts == 0, axis)


@replaces("pandas.core.array_algos.quantile:_nanquantile", rows="values.size")
def quantiles(
    values: Array, qs: Array, *, na_value: object, mask: Array, interpolation: str
) -> Array:
    lines = lines_of(values, 1, True, None, "iuf")
    if interpolation not in summaries.INTERPOLATIONS:
        decline(Kind.ARGUMENT, "an unknown interpolation")
    is_flat = type(qs) is np.ndarray and qs.dtype == np.float64 and qs.ndim == 1 and len(qs)
    if not is_flat or not ((qs >= 0) & (qs <= 1)).all():
        decline(Kind.ARGUMENT, "quantiles that are not floats from 0 to 1")
    summaries.require_variety(lines)
    has_nulls, is_float = mask.any(), values.dtype.kind == "f"
    # A nullable array has a mask of its own, and may hold NaN beside it.
    if not is_float and has_nulls:
        lines = np.where(mask, np.nan, lines)
    elif is_float and not np.array_equal(mask, np.isnan(values)):
        decline(Kind.DTYPE, "nullable floats")

    _, place, low, high = summaries.neighbours(lines, qs)
    missing = np.isnan(low)
    if not is_float and not (np.maximum(-low, high) < summaries.EXACT).all():
        decline(Kind.DATA, "a quantile of integers that is missing or too large")
    if not (low.all() and high.all()) and summaries.has_negative_zero(values):
        decline(Kind.DATA, "a quantile that may be either 0.0 or -0.0")
    result = summaries.between(
        place, low.astype(values.dtype), high.astype(values.dtype), interpolation
    )
    result = finish(result, missing, axis=1).T
    if not has_nulls:
        return np.ascontiguousarray(result)
    narrowed: Array = result.astype(values.dtype)
    return narrowed if is_float or (result == narrowed).all() else result
