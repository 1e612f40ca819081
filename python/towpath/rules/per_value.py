"""Two ways to speed up a call of stock's in which each row's result depends on its value alone.

`by_distinct` runs it once for each distinct value, and `in_slices` runs it on several threads.
Either way stock computes every result, and whatever it raises or warns of declines the call.
"""

import functools
import inspect
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from towpath import _engine
from towpath._engine import Declined
from towpath.compat import arrays
from towpath.compat.arrays import Array, Values
from towpath.compat.columns import Column, column, numbers
from towpath.rules import engine, strings_engine
from towpath.rules.rule import MIN_ROWS, Kind, decline, replaces
from towpath.rules.scope import in_stock, is_from_signal_handler, own_warnings

Compute = Callable[[Values], Values]

# The largest share of distinct values that repays finding them, by what a row costs in stock.
FOR_KERNELS = 0.05
FOR_PYTHON = 0.3

# For calls in which stock spends a few nanoseconds on a row.
MIN_ROWS_IF_QUICK = 100_000

_TOO_FEW_TO_SAMPLE = 64
_SLICE_ROWS = 100_000  # That repay starting one more thread.


class Distinct(NamedTuple):
    values: Values  # In order of first appearance, and with a null if there is any.
    codes: Array

    def apply(self, compute: Compute) -> Values:
        """Rows share the objects in the result, so those must not be mutable."""
        with quiet_stock():
            results = compute(self.values)
        return spread(results, self.codes)


def find_distinct(values: Values, share: float) -> Distinct | None:
    """None if a sample suggests that more than `share` of the values are distinct."""
    if len(values) > _TOO_FEW_TO_SAMPLE and _estimate_distinct(values) > share * len(values):
        return None
    codes, rows = engine.factorize(_keys(values), keep_nulls=True, wide=True)
    return Distinct(spread(values, rows), codes.values)


def by_distinct(values: Values, compute: Compute, share: float = FOR_PYTHON) -> Values:
    return (find_distinct(values, share) or decline(Kind.DATA, "mostly distinct values")).apply(
        compute
    )


def present_rows(values: Values, marks: Array) -> Array:
    """The marked rows that are not null."""
    rows = engine.marked_rows(marks)
    return rows[~pd.isna(spread(values, rows))] if len(rows) else rows


def on_rows(values: Values, rows: Array, compute: Compute) -> Values:
    """Stock's results for the rows that the engine left, unless that is most of the work."""
    others = spread(values, rows)
    if distinct := find_distinct(others, FOR_PYTHON):
        return distinct.apply(compute)
    if len(rows) > len(values) // 2 + _TOO_FEW_TO_SAMPLE:
        decline(Kind.DATA, "mostly distinct values")
    with quiet_stock():
        return compute(others)


def spread(results: Values, codes: Array) -> Values:
    if arrays.is_arrow_text(results):
        return strings_engine.take(results, codes)
    is_plain = type(results) is np.ndarray and not results.dtype.hasobject
    return engine.take(results, codes) if is_plain else results.take(codes)


def _keys(values: Values) -> Column:
    """Floats go by their bits, since 0.0 is not -0.0."""
    data, mask = arrays.numpy_parts(values)
    if data is not None and data.dtype.kind == "f" and data.itemsize <= 8:
        return numbers(data.view(f"i{data.itemsize}"), mask)
    return column(values, nulls_differ=True)


def _estimate_distinct(values: Values) -> float:
    """Chao's estimate, from how many values a random sample holds once and how many twice."""
    rows = _sample_rows(len(values))
    counts = np.bincount(engine.factorize(_keys(spread(values, rows)), keep_nulls=True)[0].values)
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    odds = len(rows) / (len(values) - len(rows))
    return len(counts) + (once**2 / (2 * twice + once * odds) if once else 0.0)


@functools.lru_cache(4)
def _sample_rows(length: int) -> Array:
    """Enough rows to meet about five pairs, even if each value occurs only twice."""
    return np.sort(np.random.default_rng(0).choice(length, 3 * math.isqrt(length), replace=False))


def in_slices(values: Values, compute: Compute) -> Values:
    """For work that releases the GIL and cannot warn. The slices' results must have one dtype, or
    be NumPy's integers and floats, of which the whole takes the wider."""
    count = min(_engine.get_threads(), len(values), 2 + len(values) // _SLICE_ROWS)
    if count < 2:
        decline(Kind.SETTING, "one thread, and no quicker way than stock's")
    slices = [values[a:b] for a, b in pairwise(len(values) * i // count for i in range(count + 1))]
    results: list[Values] = [None] * count

    def run(number: int) -> None:
        with suppress(Exception), in_stock():
            results[number] = compute(slices[number])

    threads = [threading.Thread(target=run, args=(i,), name="towpath") for i in range(1, count)]
    try:
        with suppress(RuntimeError):  # The system has no more threads, or Python is ending.
            for thread in threads:
                thread.start()
        run(0)
    finally:
        for thread in threads:
            if thread.is_alive():
                thread.join()
    if any(result is None for result in results):
        decline(Kind.DATA, "an error in stock")
    return _join(results)


def _join(parts: list[Values]) -> Values:
    if type(parts[0]) is np.ndarray:
        return np.concatenate(parts)
    if arrays.is_arrow_text(parts[0]):
        chunks = [chunk for part in parts for chunk in arrays.arrow_of(part).chunks]
        return arrays.from_arrow(parts[0], pa.chunked_array(chunks, pa.large_string()))
    return pd.concat([pd.Series(part, copy=False) for part in parts], ignore_index=True).array


@contextmanager
def quiet_stock() -> Iterator[None]:
    """Runs stock, and declines if it raises or warns, so that it can do so for the whole input."""
    with own_warnings(raising=True) as warned, in_stock():
        try:
            yield
        except Exception as error:
            if isinstance(error, Declined | MemoryError) or is_from_signal_handler(error):
                raise
            decline(Kind.DATA, "a warning in stock" if warned else "an error in stock")
    if warned:
        decline(Kind.DATA, "a warning in stock")


def replace_method(
    owner: type, name: str, run: Callable[..., Any], *, rows: str, min_rows: int = MIN_ROWS
) -> None:
    """Registers `run` for a method or property of `owner`, whatever parameters stock gives it.

    `run` gets the instance, and then the arguments that the call set, by name.
    """
    if name not in vars(owner):
        return

    def rule(self: object, **arguments: object) -> Any:
        return run(self, **arguments)

    stock = getattr(vars(owner)[name], "fget", vars(owner)[name])
    vars(rule)["__signature__"] = inspect.signature(stock)
    replaces(f"{owner.__module__}:{owner.__name__}.{name}", rows=rows, min_rows=min_rows)(rule)
