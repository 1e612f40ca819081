"""What the binding leaves to Python. It finds these by name, and loads them on first use."""

from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array
from towpath.xp import ufuncs
from towpath.xp.coercion import coerce, operand, through_numpy, together
from towpath.xp.indexing import put_items, take_items
from towpath.xp.printing import array_repr, array_str
from towpath.xp.through_host import through_host
from towpath.xp.ufunc_types import by_numpy

__all__ = ["array_repr", "array_str", "put_items", "take_items", "through_host"]


def axis_error(axis: int, ndim: int) -> Exception:
    return np.exceptions.AxisError(axis, ndim)


def contains(x: Array, value: Any) -> bool:
    equal = x == value
    return isinstance(equal, Array) and bool(equal.any())


def item_at(x: Array, index: tuple[Any, ...]) -> Any:
    if len(index) == 1 and isinstance(index[0], tuple):
        index = index[0]
    return (x.reshape(-1) if len(index) == 1 else x)[index].item()


def declined_ufunc(name: str, out: Any, where: Any, dtype: Any, *inputs: Any) -> Any:
    options = {} if where is None else {"where": operand(where)}
    if name == "clip":  # NumPy's ufunc for it is private.
        return through_numpy(np.clip, *inputs, out=None if out is None else _engine.share(out))
    return by_numpy(name, "__call__", *inputs, out=out, dtype=dtype, **options)


def operate(name: str, left: Any, right: Any, out: Array | None) -> Any:
    """An operator that the table lacks, or whose other operand overrides NumPy's ufuncs."""
    other = right if isinstance(left, Array) else left
    override = getattr(type(other), "__array_ufunc__", np.ndarray.__array_ufunc__)
    if override is None:
        if out is not None:  # Or else Python would rebind the name to the other type's result.
            raise TypeError(f"the operand {type(other).__name__!r} does not support ufuncs")
        return NotImplemented
    if override is not np.ndarray.__array_ufunc__ and not isinstance(other, Array):
        if name == "matmul" and out is not None and getattr(other, "ndim", 2) < 2:
            # The ufunc would broadcast the smaller product over `out`.
            raise ValueError("the right operand of @= needs at least two dimensions")
        return through_numpy(getattr(np, name), left, right, *([] if out is None else [out]))
    if isinstance(other, np.ndarray | Array):
        result = through_numpy(getattr(np, name), left, right)
    else:
        try:
            left, right = map(operand, together(left, right))
        except TypeError:
            return NotImplemented
        result = ufuncs.BY_NAME[name](left, right)
    if out is None:
        return result
    items = coerce(result)
    if items.shape != out.shape or not np.can_cast(items.dtype, out.dtype, "same_kind"):
        raise (ValueError if items.shape != out.shape else TypeError)(
            f"a result of {items.dtype} and the shape {items.shape} cannot replace "
            f"an array of {out.dtype} and the shape {out.shape}"
        )
    out[...] = items
    return out
