"""An Array as text, in NumPy's layout and under its print options."""

import numpy as np

from towpath import _engine
from towpath._engine import Array, ExchangeError
from towpath.xp.coercion import coerce

_IMPLIED = ("bool", "int64", "float64", "complex128")


def _items(x: Array) -> np.ndarray | None:
    """None if they are on a device that only another library can read."""
    try:
        return np.asarray(
            coerce(x, _engine.float32 if x.dtype is _engine.bfloat16 else None, device="cpu")
        )
    except ExchangeError:
        return None


def array_repr(x: Array) -> str:
    if (items := _items(x)) is None:
        return f"<towpath.Array {x.shape} {x.dtype} on {x.device}>"
    notes = []
    if (x.size == 0 and x.shape != (0,)) or x.size > np.get_printoptions()["threshold"]:
        notes.append(f"shape={x.shape}")
    if x.dtype.name not in _IMPLIED or x.size == 0:
        notes.append(f"dtype={x.dtype}")
    if x.device != "cpu":
        notes.append(f"device={x.device!r}")
    text = np.array2string(items, separator=", ", prefix="Array(", suffix=")")
    return f"Array({', '.join([text, *notes])})"


def array_str(x: Array) -> str:
    items = _items(x)
    return array_repr(x) if items is None else str(items)


def array_format(x: Array, spec: str) -> str:
    if not spec:
        return array_str(x)
    if x.ndim:
        raise TypeError(f"the format {spec!r} is for one number, not an Array of shape {x.shape}")
    return format(x.item(), spec)
