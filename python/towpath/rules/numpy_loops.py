"""Which of the loops of NumPy's ufuncs may be split among threads, how, and from what size."""

from enum import IntEnum

import numpy as np

# A loop that only moves memory takes about as long to pass over this as a thread takes to wake.
_MIN_BYTES = 4 << 20
_MIN_COSTLY_ITEMS = 50_000

# A few instructions for a whole vector. Any other loop takes a nanosecond or more for each item.
_CHEAP = {
    *("add", "subtract", "multiply", "divide", "square", "reciprocal", "negative", "positive"),
    *("absolute", "sign", "conjugate", "floor", "ceil", "trunc", "rint", "clip", "_ones_like"),
    *("maximum", "minimum", "fmax", "fmin", "isnan", "isnat", "isinf", "isfinite", "signbit"),
    *("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"),
    *("logical_and", "logical_or", "logical_xor", "logical_not", "left_shift", "right_shift"),
    *("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_count", "invert", "sqrt"),
}
_ASSOCIATIVE = {
    *("add", "multiply", "maximum", "minimum", "fmax", "fmin"),
    *("bitwise_and", "bitwise_or", "bitwise_xor", "logical_xor"),
}
_SIGNED, _UNSIGNED = "bhilq", "BHILQ"


class Merging(IntEnum):
    """As `tow_merging` in `src/ops/split_loop.h`."""

    NEVER = 0
    FREELY = 1
    PAIRWISE = 2
    EXTREMES = 3
    SEARCH = 4


def merging_of(ufunc: np.ufunc, types: str) -> Merging:
    name, code = ufunc.__name__, types[0]
    if types != f"{code}{code}->{code}":
        return Merging.NEVER
    if code in _SIGNED + _UNSIGNED and name in _ASSOCIATIVE:
        return Merging.FREELY
    if code == "?" and name in ("logical_and", "logical_or"):
        return Merging.SEARCH
    if code in "fd" and name == "add":
        return Merging.PAIRWISE
    return Merging.EXTREMES if code in "fd" and name in ("maximum", "minimum") else Merging.NEVER


def plans_of(ufunc: np.ufunc) -> list[tuple[int, int, int]]:
    """The number, merging and threshold of each loop that can run on any thread."""
    listed = ufunc.types
    return [
        (listed.index(types), merging_of(ufunc, types), _min_items(ufunc, types))
        for types in dict.fromkeys(listed)  # Of two with the same types, NumPy uses the first.
        if not ufunc.signature and not _needs_python(ufunc, types)
    ]


def _needs_python(ufunc: np.ufunc, types: str) -> bool:
    """A negative power of an integer raises, and so may arithmetic on times."""
    if "m" in types or "M" in types:
        return not types.endswith("?")
    return "O" in types or (ufunc is np.power and types[0] in _SIGNED)


def _min_items(ufunc: np.ufunc, types: str) -> int:
    if ufunc.__name__ not in _CHEAP or types[0] in "egG":
        return _MIN_COSTLY_ITEMS
    return _MIN_BYTES // np.dtype(types[0]).itemsize
