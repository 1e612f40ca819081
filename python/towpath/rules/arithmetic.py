"""Arithmetic of large arrays: NumPy's own loops, on the engine's threads."""

import operator
from typing import Any

import numpy as np

from towpath import _engine
from towpath.compat import blocks
from towpath.compat.arrays import Array
from towpath.compat.columns import numbers
from towpath.rules.rule import MIN_ROWS_TO_COPY, Kind, decline, pass_on, replaces, threshold
from towpath.rules.summaries import EXACT

# Fewer lie in the cache, and but for powers take about as long as waking the threads.
_MIN_ITEMS = 1_000_000

_ARITHMETIC: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
}
_UFUNCS = {getattr(operator, name): ufunc for name, ufunc in _ARITHMETIC.items()}
_REFLECTED = {getattr(blocks.roperator, f"r{name}"): ufunc for name, ufunc in _ARITHMETIC.items()}


def _is_numbers(operand: object) -> bool:
    return type(operand) is np.ndarray and operand.dtype.kind in "biuf" and operand.ndim > 0


def _is_scalar(operand: object) -> bool:
    if type(operand) is int:
        return abs(operand) < EXACT
    return type(operand) in (float, np.float64, np.float32, np.int64, np.int32)


def _run(ufunc: np.ufunc, operands: tuple[Any, Any], dtype: np.dtype[Any], like: Array) -> Array:
    types = f"{dtype.char * 2}->{dtype.char}"
    if types not in ufunc.types:
        decline(Kind.DTYPE, "a loop of NumPy's for other types")
    out = np.empty_like(like, dtype)
    flat = [each.ravel("K") if np.ndim(each) else np.array([each], dtype) for each in operands]
    columns: list[Any] = [numbers(each) for each in flat]
    _engine.run_loop(ufunc, ufunc.types.index(types), columns, out.size, out.ravel("K"))
    return out


@replaces(
    "pandas.core.computation.expressions:evaluate", rows="left_op.size", min_rows=MIN_ROWS_TO_COPY
)
def evaluate(op: Any, left_op: Any, right_op: Any, use_numexpr: bool = True) -> Array:
    ufunc = _UFUNCS.get(op) or _REFLECTED.get(op)
    is_costly = ufunc is np.power and not _is_special_power(right_op)
    if not ufunc or (left_op.size < threshold(_MIN_ITEMS) and not is_costly):
        pass_on()
    if not _is_numbers(left_op) or not (_is_numbers(right_op) or _is_scalar(right_op)):
        pass_on()
    if _engine.get_threads() == 1:
        decline(Kind.SETTING, "one thread, and no quicker way than stock's")
    if not blocks.evaluates_with_numpy():
        decline(Kind.SETTING, "numexpr, which does the work in stock")
    if set(np.geterr().values()) != {"ignore"}:
        decline(Kind.SETTING, "NumPy set to report floating-point errors")
    if (
        not left_op.flags.forc
        or left_op.size < 2
        or (np.ndim(right_op) and not _lie_alike(left_op, right_op))
    ):
        decline(Kind.DATA, "operands with gaps, or laid out differently")

    dtype = np.result_type(left_op, right_op)
    if dtype.char not in "lfd" or "q" in (left_op.dtype.char, np.asarray(right_op).dtype.char):
        decline(Kind.DTYPE, f"arithmetic in dtype {dtype}")
    kinds = {left_op.dtype.kind, np.asarray(right_op).dtype.kind}
    if kinds == {"i", "u"} and dtype.kind == "f":
        decline(Kind.DTYPE, "signed and unsigned 64-bit integers")
    if dtype == np.float32 and not np.ndim(right_op) and np.inf > abs(right_op) > 1e38:
        decline(Kind.ARGUMENT, "a number too large for float32")

    operands = (right_op, left_op) if op in _REFLECTED else (left_op, right_op)
    if op is operator.pow and type(right_op) is int and right_op == 2 and left_op.dtype == dtype:
        ufunc, operands = np.multiply, (left_op, left_op)
    elif ufunc is np.power and (dtype.kind != "f" or _is_special_power(operands[1])):
        decline(Kind.DTYPE, "a power of integers, or one that NumPy finds another way")
    return _run(
        ufunc, operands, np.result_type(dtype, 1.0) if ufunc is np.divide else dtype, left_op
    )


def _lie_alike(left: Array, right: Array) -> bool:
    orders = [
        (each.shape, each.flags.c_contiguous, each.flags.f_contiguous) for each in (left, right)
    ]
    return orders[0] == orders[1]


def _is_special_power(exponent: Any) -> bool:
    return _is_scalar(exponent) and exponent in (-1, 0, 0.5, 1, 2)
