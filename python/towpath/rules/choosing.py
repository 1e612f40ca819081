"""Putting other values where a mask says: `where`, `mask`, `fillna`, `clip` and `replace`.

Those methods count references to detect chained assignment, so the rules lie beneath them.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import no_default
from pandas.api.types import is_scalar

from towpath import _engine
from towpath.compat import arrays, blocks
from towpath.compat.arrays import Array, Values
from towpath.rules import checking, per_value, strings_engine
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces

_BLOCK = "pandas.core.internals.blocks:Block"
_MANY_REPLACEMENTS = 8  # For each of which stock compares, and may copy, all the numbers.


def _is_numbers(values: object) -> bool:
    return type(values) is np.ndarray and values.dtype.kind in "biuf" and values.itemsize <= 8


def _is_mask(mask: Any, shape: tuple[int, ...]) -> bool:
    return type(mask) is np.ndarray and mask.dtype == np.bool_ and mask.shape == shape


def _choose(values: Array, others: Array, marks: Array, *, kept: bool, out: Array) -> None:
    """`out` is contiguous, and the others are read in its order."""
    order: Any = "C" if out.flags.c_contiguous else "F"
    values, others, marks, out = (each.ravel(order) for each in (values, others, marks, out))
    _engine.choose(values, others, marks, kept, out)


@replaces(f"{_BLOCK}.where", rows="cond.size", min_rows=MIN_ROWS_TO_COPY)
def where(self: Any, other: Any, cond: Array) -> list[Any]:
    values = self.values.T
    if not _is_numbers(values) or not values.dtype.isnative or not _is_mask(cond, values.shape):
        decline(Kind.DTYPE, "values other than NumPy's numbers, or a mask that is not of bools")
    if not blocks.evaluates_with_numpy():
        decline(Kind.SETTING, "numexpr, which does the work in stock")
    if cond.all():
        return [self.copy(deep=False)]
    with per_value.quiet_stock():
        held = blocks.as_held(self, self.fill_value if other is no_default else other)
    if held is None:
        pass_on()  # Stock changes the dtype, and comes back.
    if isinstance(held, np.ndarray) and held.shape != values.shape:
        decline(Kind.DATA, "other values of another shape")
    others = np.asarray(held) if isinstance(held, bool | np.generic | np.ndarray) else None
    if others is None or np.promote_types(others.dtype, values.dtype) != values.dtype:
        decline(Kind.DTYPE, "other values of another dtype")

    # NumPy's result follows its operands' memory order, and is in C order if they disagree.
    given = (values, cond, others)
    if min(values.shape) > 1 and values.ndim > 1 and not all(each.flags.forc for each in given):
        decline(Kind.DATA, "a block with gaps")
    is_fortran = all(each.flags.f_contiguous for each in given)
    out = np.empty(values.shape, values.dtype, "F" if is_fortran else "C")
    _choose(values, others.astype(values.dtype, copy=False), cond, kept=True, out=out)
    return [self.make_block(out.T)]


@replaces(
    "pandas.core.generic:NDFrame._clip_with_scalar",
    rows="self._mgr.axes[0]",
    min_rows=MIN_ROWS_TO_COPY,
)
def clip(self: Any, lower: Any, upper: Any, inplace: bool = False) -> pd.Series:
    """Copies a Series once, where stock does so for each bound."""
    values = arrays.values_of(self)
    bounds = [(test, x) for test, x in ((np.less, lower), (np.greater, upper)) if x is not None]
    if type(self) is not pd.Series or inplace or not bounds or not _is_numbers(values):
        pass_on()
    if not values.dtype.isnative or not blocks.evaluates_with_numpy():
        pass_on()
    if not all(isinstance(x, int | float) and type(x) is not bool and x == x for _, x in bounds):
        pass_on()
    with per_value.quiet_stock():
        held = [blocks.as_held(blocks.block_of(self), x) for _, x in bounds]
        if any(type(x) is not values.dtype.type for x in held):
            pass_on()
        marks = [test(values, x) for test, x in bounds]
    if not any(map(np.any, marks)):
        return self.copy(deep=False)
    out = np.empty(len(values), values.dtype)
    for bound, beyond in zip(held, marks, strict=True):
        _choose(values, np.asarray(bound), beyond, kept=False, out=out)
        values = out
    return pd.Series(out, self.index.view(), copy=False).__finalize__(self)


def _check_in_place(trial: checking.Trial, /, **arguments: Any) -> None:
    """Stock writes to a copy."""
    target = arguments.pop("self" if "self" in arguments else "values")
    place = arguments.pop("key" if "key" in arguments else "mask")
    (value,) = arguments.values()
    copy = target.copy()
    trial.fast()
    trial.stock(copy, place, copy if value is target else value)
    trial.compare(target.copy(), copy, "values")


@replaces(
    "pandas.core.array_algos.putmask:putmask_without_repeat",
    rows="mask.size",
    check=_check_in_place,
    min_rows=MIN_ROWS_TO_COPY,
)
def put_masked(values: Array, mask: Array, new: object) -> None:
    if not _is_numbers(values):
        pass_on()
    if not (values.flags.forc and values.flags.writeable and values.dtype.isnative):
        decline(Kind.DATA, "a block with gaps, or one that is read-only")
    if not _is_mask(mask, values.shape) or np.may_share_memory(mask, values):
        decline(Kind.DATA, "a mask of another shape, or in the same memory")
    if type(new) not in (bool, int, float, values.dtype.type):
        decline(Kind.DTYPE, "several values to put, or one of another dtype")
    with per_value.quiet_stock():
        one = np.array(new, values.dtype)
    _choose(values, one, mask, kept=False, out=values)


def _one_text(like: Values, value: object) -> Values:
    if type(value) is not str and not (value is None or value is pd.NA or value is np.nan):
        decline(Kind.DTYPE, "several values to put, or one that is not a string")
    with per_value.quiet_stock():
        return arrays.from_arrow(like, pa.array([value], pa.large_string(), from_pandas=True))


@replaces(
    "pandas.core.arrays.arrow.array:ArrowExtensionArray.__setitem__",
    rows="self._pa_array",
    check=_check_in_place,
    min_rows=MIN_ROWS_TO_COPY,
)
def put_text(self: Values, key: Any, value: Values) -> None:
    """Takes each row from the old strings, or from the new ones after them."""
    if type(key) is tuple and len(key) == 1:  # From a frame's indexers.
        (key,) = key
    if not arrays.is_arrow_text(self) or type(key) is not np.ndarray or blocks.is_read_only(self):
        pass_on()
    is_mask, size = _is_mask(key, (len(self),)), len(self)
    are_rows = key.dtype == np.intp and key.ndim == 1 and len(key) > 0
    if not (is_mask or (are_rows and key.min() >= 0 and key.max() < size)):
        decline(Kind.DATA, "positions that are neither a mask nor in range")
    rows = np.arange(size)
    if is_mask and arrays.is_arrow_text(value) and len(value) == np.count_nonzero(key):
        rows[key] = np.arange(size, size + len(value))
    else:
        value = _one_text(self, value)
        if is_mask and not key.any():
            return
        if is_mask:
            _choose(rows, np.array(size), key, kept=False, out=rows)
        else:
            rows[key] = size
    both = pa.chunked_array(
        [*arrays.arrow_of(self).chunks, *arrays.arrow_of(value).chunks], pa.large_string()
    )
    blocks.store_text(self, strings_engine.take(arrays.from_arrow(self, both), rows))


@replaces(f"{_BLOCK}.replace_list", rows=("self.values", "self.values.shape[1]"))
def replace_several(
    self: Any, src_list: Any, dest_list: Any, inplace: bool = False, regex: bool = False
) -> list[Any]:
    """Stock replaces among the distinct values of one column."""
    is_text, values = arrays.is_arrow_text(self.values), self.values
    if not is_text and not (_is_numbers(values) and len(src_list) >= _MANY_REPLACEMENTS):
        pass_on()
    if inplace or values.size != values.shape[-1] or not all(map(is_scalar, dest_list)):
        decline(
            Kind.ARGUMENT, "a replacement in place, in several columns, or by what is not a scalar"
        )
    distinct = per_value.find_distinct(values if is_text else values.ravel(), per_value.FOR_PYTHON)
    if distinct is None:
        decline(Kind.DATA, "mostly distinct values")
    few = distinct.values if is_text else distinct.values.reshape(*values.shape[:-1], -1)
    with per_value.quiet_stock():
        (block,) = self.make_block(few).replace_list(src_list, dest_list, False, regex)
    new = block.values
    if few.equals(new) if is_text else np.may_share_memory(new, few):
        return [self.copy(deep=False)]
    if type(new) is not np.ndarray:
        return [self.make_block(per_value.spread(new, distinct.codes))]
    return [
        self.make_block(per_value.spread(new.ravel(), distinct.codes).reshape(*new.shape[:-1], -1))
    ]
