"""The type of `xp.add` and its like."""

import inspect
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array
from towpath.xp.coercion import (
    ArrayLike,
    Axes,
    DTypeLike,
    coerce,
    deliver,
    mask_for,
    operand,
    option,
    through_numpy,
    together,
)

choose = _engine.Ufunc("where")


def _unary(
    x: ArrayLike,
    /,
    out: Any = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    **options: Any,
) -> None:
    """Shows a ufunc's parameters. The other options are NumPy's."""


def _binary(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Any = None,
    *,
    where: ArrayLike = True,
    dtype: DTypeLike = None,
    **options: Any,
) -> None:
    """Likewise."""


def by_numpy(name: str, method: str, *inputs: Any, out: Any = None, **options: Any) -> Any:
    """Calls a method of NumPy's ufunc of that name, on inputs that are ready for it."""
    call = getattr(getattr(np, name), method)
    if out is None:
        return through_numpy(call, *inputs, **options)
    outs = out if isinstance(out, tuple) else (out,)
    shared = tuple(None if each is None else _engine.share(each) for each in outs)
    made = through_numpy(call, *inputs, out=shared, **options)
    if len(outs) == 1:
        return made if outs[0] is None else outs[0]
    return tuple(new if given is None else given for given, new in zip(outs, made, strict=True))


def _as_in_numpy(attribute: str) -> Any:
    return property(lambda self: getattr(getattr(np, self.__name__), attribute))


class ufunc:
    """An element-wise function with NumPy's broadcasting, promotion, arguments and methods."""

    nin: int
    identity = _as_in_numpy("identity")
    nargs = _as_in_numpy("nargs")
    nout = _as_in_numpy("nout")
    signature = _as_in_numpy("signature")
    types = _as_in_numpy("types")

    def __init__(self, name: str) -> None:
        self.__name__ = self.__qualname__ = name
        self.__module__ = "towpath.xp"
        self.__doc__ = f"`numpy.{name}`, for any array-like. It gives an `Array`."

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(_unary if self.nin == 1 else _binary)

    def __repr__(self) -> str:
        return f"<towpath.xp.ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def _call_rarely(self, *args: Any, **options: Any) -> Any:
        if len(args) == self.nin and not options:
            return through_numpy(getattr(np, self.__name__), *map(operand, together(*args)))
        if len(args) > self.nin:
            if "out" in options:
                raise TypeError(f"{self.__name__}() got out both by position and by name")
            options["out"] = args[self.nin :]
        if "where" in options:
            options["where"] = operand(options["where"])
        inputs = map(operand, together(*args[: self.nin]))
        return by_numpy(self.__name__, "__call__", *inputs, **options)

    def reduce(
        self,
        array: ArrayLike,
        axis: Axes = 0,
        dtype: DTypeLike = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Any:
        """Combines the items along some axes."""
        options = {"out": out, "keepdims": keepdims, "where": operand(where)}
        if initial is not None:
            options["initial"] = initial
        return by_numpy(self.__name__, "reduce", coerce(array), axis, dtype, **options)

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: Any = None
    ) -> Any:
        """The running results along an axis."""
        return by_numpy(self.__name__, "accumulate", coerce(array), axis, dtype, out=out)

    def outer(self, x1: ArrayLike, x2: ArrayLike, /, **options: Any) -> Any:
        """The result for each item of `x1` with each of `x2`."""
        if self.nin != 2:
            raise ValueError(
                f"{self.__name__} does not take two inputs, so it has no outer product"
            )
        first, second = map(coerce, together(x1, x2))
        return self(first[(..., *[None] * second.ndim)], second, **options)

    def reduceat(self, array: ArrayLike, indices: ArrayLike, *args: Any, **options: Any) -> Any:
        """Combines the items between each index and the next."""
        return by_numpy(self.__name__, "reduceat", coerce(array), option(indices), *args, **options)

    def at(self, array: Any, indices: Any, *values: ArrayLike) -> None:
        """Applies the function in place, as often to each item as `indices` names it."""
        target, *operands = together(_engine.share(array), *values)
        if target.readonly:
            raise ValueError("the array to write to is read-only")
        by_numpy(self.__name__, "at", target, option(indices), *map(operand, operands))

    __call__ = _call_rarely


class NumPyUfunc(ufunc):
    """One that the engine's table lacks."""

    def __init__(self, name: str, nin: int) -> None:
        super().__init__(name)
        self.nin = nin


class EngineUfunc(_engine.Ufunc, ufunc):
    """One of the engine's table. A call goes straight to C."""

    def reduce(
        self,
        array: ArrayLike,
        axis: Axes = 0,
        dtype: DTypeLike = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Any:
        if out is None and where is True:
            result = self._reduce(array, axis, dtype, keepdims, initial)
        else:
            array = coerce(array)
            dtype = _dtype_for(array, dtype, out)
            items = array if where is True else self._fill_gaps(array, initial, where)
            result = NotImplemented
            if items is not None:
                result = self._reduce(items, axis, dtype, keepdims, initial)
        if result is NotImplemented:
            return ufunc.reduce(self, array, axis, dtype, out, keepdims, initial, where)
        return result if out is None else deliver(result, out)

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike = None, out: Any = None
    ) -> Any:
        if out is not None:
            array = coerce(array)
            dtype = _dtype_for(array, dtype, out)
        result = self._accumulate(array, axis, dtype)
        if result is NotImplemented:
            return ufunc.accumulate(self, array, axis, dtype, out)
        return result if out is None else deliver(result, out)

    def _fill_gaps(self, array: Array, initial: Any, where: ArrayLike) -> Array | None:
        """Replaces the items that are left out by one that changes nothing, if there is one."""
        mask = mask_for(array, where)
        if mask.dtype.kind != "b":
            raise TypeError(f"where must hold booleans, not {mask.dtype}")
        if self.__name__ in ("maximum", "minimum", "fmax", "fmin"):
            filler = initial
        else:
            filler = self.identity if self.__name__ not in ("hypot", "logaddexp") else None
        if filler is None:
            return None
        return choose(mask, array, coerce(coerce(filler), array.dtype))


def _dtype_for(array: Array, dtype: DTypeLike, out: Any) -> DTypeLike:
    """Unless a dtype is given, totals are at least as wide as `out`."""
    if dtype is not None or out is None:
        return dtype
    target = _engine.share(out[0] if isinstance(out, tuple) else out)
    return None if target.dtype.kind == "b" else _engine.promote(array.dtype, target.dtype)
