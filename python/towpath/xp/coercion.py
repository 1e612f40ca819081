"""How every function takes its arguments, and how one hands its work to NumPy."""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from towpath import _engine
from towpath._engine import Array, on_card, through_numpy
from towpath._engine import asarray as coerce

__all__ = ["ArrayLike", "Axes", "DTypeLike", "Shape", "coerce", "through_numpy"]

ArrayLike: TypeAlias = Any  # Whatever `coerce` takes.
DTypeLike: TypeAlias = Any
Axes: TypeAlias = int | tuple[int, ...] | None
Shape: TypeAlias = Any  # An integer, or a sequence of them.

NUMBERS = (bool, int, float, complex)
_AS_THEY_ARE = (int, float, str, tuple, list, type, np.generic, np.ndarray)
_PROTOCOLS = ("__dlpack__", "__array__", "__array_interface__", "__arrow_c_array__")


def operand(value: ArrayLike) -> Any:
    """As `coerce`, but Python's numbers stay, so that they take the type of the arrays."""
    return value if type(value) in NUMBERS else coerce(value)


def option(value: Any) -> Any:
    """For an argument that need not be an array, such as `bins`."""
    if value is None or isinstance(value, _AS_THEY_ARE):
        return value
    return coerce(value) if any(hasattr(value, name) for name in _PROTOCOLS) else value


def beside(x: Any, value: Any, dtype: DTypeLike = None) -> Any:
    """A list has no device of its own, so it goes to the GPU that `x` is on. All else is kept."""
    if on_card(x) and isinstance(value, list | tuple | range):
        return coerce(value, dtype, device=_engine.site_of(x))
    return value


def together(*values: Any) -> Sequence[Any]:
    """Puts each `beside` the first that is on a GPU."""
    for first in filter(on_card, values):
        return [beside(first, value) for value in values]
    return values


def mask_for(x: Array, where: ArrayLike) -> Array:
    """A reduction's `where`, in the shape of `x`."""
    is_lone = type(where) is bool and x.ndim > 0
    return _engine.broadcast_to(beside(x, [where] if is_lone else where), x.shape)


def on_default_device(made: Any) -> Any:
    """For what NumPy has made from no array: an Array, or a tuple of them."""
    device = _engine.default_device()
    if type(made) is tuple:
        return tuple(map(on_default_device, made))
    if device == "cpu" or type(made) is not Array:
        return made
    return moved_to(made, device)


def moved_to(x: Array, device: str) -> Array:
    """A scalar stays one."""
    moved = coerce(x, device=device)
    return moved[()] if _engine.is_scalar(x) else moved


def by_numpy_anywhere(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """As `through_numpy`, but what is made from no Array goes to the default device."""
    return _placed(through_numpy(function, *args, **options), args, options)


def _placed(made: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return made if _holds_array((args, *options.values())) else on_default_device(made)


def _holds_array(value: Any) -> bool:
    return any(map(_holds_array, value)) if type(value) is tuple else type(value) is Array


def suits_numpy(x: Array) -> bool:
    """Whether NumPy can take it as it is, with no transfer and no other package."""
    return x.device == "cpu" and x.dtype is not _engine.bfloat16


def axis_of(axis: SupportsIndex, ndim: int) -> int:
    index = operator.index(axis)
    if not -ndim <= index < ndim:
        raise np.exceptions.AxisError(index, ndim)
    return index % ndim


def integers(values: Any) -> tuple[int, ...]:
    """One integer, or any sequence of them."""
    try:
        return (operator.index(values),)
    except TypeError:
        return tuple(map(operator.index, values))


def axes_of(axes: Any, ndim: int) -> tuple[int, ...]:
    if axes is None:
        return tuple(range(ndim))
    found = tuple(
        [axis_of(axis, ndim) for axis in (axes if type(axes) is tuple else integers(axes))]
    )
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is repeated in {found}")
    return found


def deliver(result: Array, out: Any) -> Any:
    """Writes `result` to `out`, if there is one."""
    if out is None:
        return result
    if isinstance(out, tuple) and len(out) == 1:
        (out,) = out
    target = _engine.share(out)
    if target.shape != result.shape:
        raise ValueError(f"out has the shape {target.shape}, but the result has {result.shape}")
    target[...] = result
    return out


def from_numpy(name: str, *arrays: str) -> Callable[..., Any]:
    """NumPy's function of that name, on shared views.

    Args:
        name: Its path from `numpy`, such as "linalg.norm".
        arrays: Its first parameters, which are arrays. "*name" is a sequence of them, "&name"
            is written to, and "..." says that every positional argument is one.
    """
    find = functools.cache(lambda: operator.attrgetter(name)(np))
    marks = {"*": _coerce_each, "&": _engine.share}
    readers: dict[str, Any] = {each.lstrip("*&"): marks.get(each[0], operand) for each in arrays}
    leading, rest = list(readers.values()), readers.get("...", option)

    def function(*args: Any, **options: Any) -> Any:
        for arg in args:
            if type(arg) is not Array:
                given = args if _coerce_each in leading else together(*args[: len(leading)])
                args = (*map(operator.call, leading, given), *map(rest, args[len(leading) :]))
                break
        if not options:
            return through_numpy(find(), *args)
        for key, value in options.items():
            options[key] = value if key == "out" else readers.get(key, option)(value)
        return through_numpy(find(), *args, **options)

    module, _, function.__name__ = f"towpath.xp.{name}".rpartition(".")
    function.__module__, function.__qualname__ = module, function.__name__
    function.__doc__ = f"`numpy.{name}`, for any array-like. Arrays come back as `Array`."
    return function


def made_by_numpy(name: str, *arrays: str) -> Callable[..., Any]:
    """As `from_numpy`, for a function that makes arrays on the default device."""
    make = from_numpy(name, *arrays)

    @functools.wraps(make)
    def function(*args: Any, **options: Any) -> Any:
        return _placed(make(*args, **options), args, options)

    return function


def _coerce_each(values: Iterable[ArrayLike]) -> Any:
    return values if type(values) is Array else list(map(operand, together(*values)))
