"""What NumPy's own functions do when they meet an Array."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from towpath._engine import Array
from towpath.xp import ufuncs
from towpath.xp.coercion import NUMBERS, through_numpy

_NUMBER_CODES = "?bBhHiIlLqQefdFD"


def array_ufunc(self: Array, ufunc: Any, method: str, /, *inputs: Any, **options: Any) -> Any:
    """The engine runs what it can. Otherwise NumPy starts again, with ndarrays for Arrays."""
    outs = options.get("out", ())
    ours = ufuncs.BY_NAME.get(ufunc.__name__)
    if (
        ours is not None
        and getattr(np, ufunc.__name__, None) is ufunc
        and all(map(_is_plain, inputs))
        and all(each is None or _is_plain(each) for each in outs)
        and _is_plain_dtype(options.get("dtype"))
        and "initial" not in options
    ):
        return (ours if method == "__call__" else getattr(ours, method))(*inputs, **options)
    made = through_numpy(getattr(ufunc, method), *inputs, **options)
    if len(outs) > 1:
        return tuple(new if given is None else given for given, new in zip(outs, made, strict=True))
    return outs[0] if outs else made


def _is_plain(value: Any) -> bool:
    if type(value) is np.ndarray or isinstance(value, np.generic):
        return value.dtype.char in _NUMBER_CODES and value.dtype.isnative
    return type(value) is Array or type(value) in NUMBERS


def _is_plain_dtype(dtype: Any) -> bool:
    return dtype is None or np.dtype(dtype).char in _NUMBER_CODES


def array_function(
    self: Array,
    function: Callable[..., Any],
    types: Collection[type],
    args: tuple[Any, ...],
    options: Mapping[str, Any],
) -> Any:
    """Runs NumPy's function on shared views, and gives Arrays for its arrays."""
    if all(issubclass(each, Array | np.ndarray) for each in types):
        # An Array in a container that is not searched would bring the public function back here.
        function = getattr(function, "_implementation", function)
    return through_numpy(function, *args, **options)
