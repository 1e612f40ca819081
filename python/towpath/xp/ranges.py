"""Evenly spaced numbers. A GPU makes its own, in NumPy's steps and so with its bits."""

import math
import operator
from typing import Any

import numpy as np

from towpath import _engine
from towpath._engine import Array, default_device
from towpath.xp.coercion import ArrayLike, DTypeLike, coerce, operand, through_numpy, together

_PLAIN = {int, float}


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike = None,
    *,
    device: str | None = None,
) -> Array:
    """Evenly spaced numbers up to `stop`, which is left out."""
    device = default_device() if device is None else device
    is_plain = type(start) is int and stop is None and type(step) is int and step == 1
    if is_plain and dtype is None and device == "cpu":
        return coerce(np.arange(start))
    if stop is None:
        start, stop = None, start
    start, stop = 0 if start is None else _number(start), _number(stop)
    if (step := 1 if step is None else _number(step)) == 0:
        raise ValueError("the step of arange must not be 0")
    if dtype is not None:
        dtype = _engine.read_dtype(dtype)
    card = _card_of(device)
    if {type(start), type(stop), type(step)} != {int} or (dtype and dtype.kind not in "iu"):
        made = _step_on_card(start, stop, step, dtype, card) if card else None
        return coerce(
            np.arange(start, stop, step, dtype=dtype) if made is None else made, device=device
        )
    # NumPy counts in floats, which miscounts past 2**53.
    count = max(0, -((start - stop) // step))
    ends = coerce([start, start + (count - 1) * step] if count else [0], dtype)
    if card:
        return coerce(_engine.count_up(count, start, step, ends.dtype, card), device=device)
    numbers = np.arange(count, dtype=np.uint64)
    numbers *= np.uint64(step % 2**64)
    numbers += np.uint64(start % 2**64)
    return coerce(
        numbers.view(ends.dtype) if ends.itemsize == 8 else numbers, ends.dtype, device=device
    )


def _number(value: Any) -> Any:
    value = operand(value)
    return value.item() if isinstance(value, Array) else value


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: str | None = None,
) -> Any:
    """`num` evenly spaced numbers."""
    ends = list(map(operand, together(start, stop)))
    if device is None and type(start) is not Array and type(stop) is not Array:
        device = default_device()
    made = None
    is_plain = set(map(type, ends)) <= _PLAIN and axis in (0, -1)
    is_float = dtype is None or _engine.read_dtype(dtype).kind in "fc"
    if device and is_plain and is_float and (card := _card_of(device)):
        made = _space_on_card(float(start), float(stop), operator.index(num), endpoint, card)
    numbers, step = made or through_numpy(np.linspace, *ends, num, endpoint, True, dtype, axis)
    numbers = coerce(numbers, dtype, device=device)
    return (numbers, step) if retstep else numbers


def _card_of(device: str) -> str | None:
    """The GPU that computes on that device's memory, if any."""
    if device == "cpu":
        return None
    probe = _engine.allocate(0, None, device, None)
    return _engine.site_of(probe) if _engine.on_card(probe) else None


def _count_up(count: int, dtype: DTypeLike, card: str) -> Array:
    return _engine.count_up(count, 0, 1, _engine.int64, card).astype(dtype)


def _step_on_card(start: Any, stop: Any, step: Any, dtype: DTypeLike, card: str) -> Array | None:
    """None for what is left to NumPy."""
    if dtype not in (None, _engine.float32, _engine.float64):
        return None
    if not ({type(start), type(stop), type(step)} <= _PLAIN and 2 < (stop - start) / step < 2**53):
        return None
    first, second = np.array([start, start + step], dtype or _engine.float64)
    numbers = _count_up(math.ceil((stop - start) / step), first.dtype, card)
    numbers *= second - first
    numbers += first
    numbers[0], numbers[1] = first, second
    return numbers


def _space_on_card(start: float, stop: float, num: int, endpoint: bool, card: str) -> Any:
    """The numbers and their step, or None for what is left to NumPy."""
    if num < 2 or not 0 < abs(step := (stop - start) / (num - bool(endpoint))) < math.inf:
        return None
    numbers = _count_up(num, _engine.float64, card)
    numbers *= step
    numbers += start
    if endpoint:
        numbers[-1] = stop
    return numbers, coerce(step)
