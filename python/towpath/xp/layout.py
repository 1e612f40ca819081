"""NumPy's orders of memory: "C", "F", "A" for whichever an array has, and "K" to keep it."""

from dataclasses import dataclass

from towpath import _engine
from towpath._engine import Array, DType


@dataclass(frozen=True)
class Flags:
    """`Array.flags`"""

    c_contiguous: bool
    f_contiguous: bool
    writeable: bool
    aligned: bool

    @property
    def contiguous(self) -> bool:
        return self.c_contiguous

    def __getitem__(self, name: str) -> bool:
        letters = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable", "A": "aligned"}
        if not hasattr(self, attribute := letters.get(name, name.lower())):
            raise KeyError(name)
        return bool(getattr(self, attribute))


def flags(x: Array) -> Flags:
    aligned = not _engine.find_lack(x, _engine.ALIGNED | _engine.WHOLE_STEPS)
    return Flags(is_in_order(x, "C"), is_in_order(x, "F"), not x.readonly, aligned)


def read_order(order: str | None, x: Array) -> str:
    """Gives "C", "F" or "K"."""
    if order is None:
        return "K"
    if (order := str(order).upper()) == "A":
        return "F" if is_in_order(x, "F") and not is_in_order(x, "C") else "C"
    if order not in ("C", "F", "K"):
        raise ValueError(f"order must be 'C', 'F', 'A' or 'K', not {order!r}")
    return order


def is_in_order(x: Array, order: str) -> bool:
    return order == "K" or not _engine.find_lack(x if order == "C" else x.T, _engine.C_ORDER)


def in_order(x: Array, order: str, dtype: DType | None = None) -> Array:
    """Always a copy."""
    if order == "F":
        return _engine.cast(x.T, dtype, False).T
    return _engine.cast(x, dtype, order == "K")
