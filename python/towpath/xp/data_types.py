"""Dtypes, their limits, and casts between them."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array, DType
from towpath.xp.coercion import NUMBERS, ArrayLike, DTypeLike, coerce

# Those of the standard, in its order.
STANDARD = tuple(
    map(
        _engine.read_dtype,
        "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 "  # noqa: SIM905
        "float32 float64 complex64 complex128".split(),
    )
)
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    nmant: int
    dtype: DType

    @property
    def tiny(self) -> float:
        return self.smallest_normal

    @property
    def epsneg(self) -> float:
        return self.eps / 2

    @property
    def precision(self) -> int:
        return int(-math.log10(self.eps))

    @property
    def resolution(self) -> float:
        return float(self.dtype(10.0**-self.precision))

    @property
    def maxexp(self) -> int:
        return math.frexp(self.max)[1]

    @property
    def minexp(self) -> int:
        return 2 - self.maxexp


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


def dtype_of(value: Any) -> DType:
    """The dtype that `value` names, or else that of its items."""
    if isinstance(value, Array):
        return value.dtype
    if isinstance(value, DType | str | type | np.dtype) or type(value).__name__ == "dtype":
        return _engine.read_dtype(value)
    return coerce(value).dtype


def part_dtype(dtype: DType) -> DType:
    if dtype.kind != "c":
        return dtype
    return _engine.float32 if dtype is _engine.complex64 else _engine.float64


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None
) -> Array:
    """Casts the items. Complex numbers go only to complex ones and to booleans."""
    given = coerce(x)
    moved = given if device is None else coerce(given, device=device)
    wanted = _engine.read_dtype(dtype)
    if wanted is moved.dtype and (not copy or moved is not given):
        return moved
    return _engine.cast(moved, wanted, True)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype of a result of these. Python's numbers take the others' if they can."""
    if not arrays_and_dtypes:
        raise ValueError("result_type needs at least one array or dtype")
    return _engine.promote(
        *[each if type(each) in NUMBERS else dtype_of(each) for each in arrays_and_dtypes]
    )


def promote_types(type1: DTypeLike, type2: DTypeLike, /) -> DType:
    return _engine.promote(_engine.read_dtype(type1), _engine.read_dtype(type2))


def can_cast(from_: Any, to: DTypeLike, casting: str = "safe") -> bool:
    """By default, whether promotion would take one to the other."""
    source, target = dtype_of(from_), _engine.read_dtype(to)
    if casting == "safe":
        return _engine.promote(source, target) is target
    return np.can_cast(source.dtype, target.dtype, casting)  # type: ignore[arg-type]


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether it is that dtype, is of a kind such as "integral", or is any of a tuple."""
    dtype = _engine.read_dtype(dtype)
    if isinstance(kind, tuple):
        return any([isdtype(dtype, each) for each in kind])  # noqa: C419
    if not isinstance(kind, str):
        return dtype is _engine.read_dtype(kind)
    if kind not in _KINDS:
        raise ValueError(f"unknown kind of dtype {kind!r}: use one of {', '.join(_KINDS)}")
    return dtype.kind in _KINDS[kind]


def finfo(dtype: Any) -> FloatInfo:
    """The limits of a float, or of the parts of a complex number."""
    return _float_info(part_dtype(dtype_of(dtype)))


@functools.cache
def _float_info(dtype: DType) -> FloatInfo:
    if dtype.kind != "f":
        raise ValueError(f"finfo takes a float or a complex dtype, not {dtype}")
    bits = 8 * dtype.itemsize
    fraction = {"float16": 10, "bfloat16": 7, "float32": 23, "float64": 52}[dtype.name]
    highest = 2 ** (bits - fraction - 2) - 1  # Of the exponents.
    eps, normal = 2.0**-fraction, 2.0 ** (1 - highest)
    largest = (2 - eps) * 2.0**highest
    return FloatInfo(bits, eps, largest, -largest, normal, normal * eps, fraction, dtype)


def iinfo(int_type: Any) -> IntegerInfo:
    """The limits of an integer."""
    dtype = dtype_of(int_type)
    if dtype.kind not in "iu":
        raise ValueError(f"iinfo takes an integer dtype, not {dtype}")
    bits = 8 * dtype.itemsize
    lowest = -(1 << bits - 1) if dtype.kind == "i" else 0
    return IntegerInfo(bits, lowest + (1 << bits) - 1, lowest, dtype)
