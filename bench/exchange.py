"""Measures hand-overs beside the libraries' own calls.

The calls of one row take turns in one process, and each keeps its best round.
"""

import math
import timeit
from collections.abc import Iterator

import jax
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import tensorflow as tf
import torch

import towpath
from bench.report import environment

ROUNDS = 300
ROUND_SECONDS = 0.002
FRAME_ROWS = 10_000_000

# From one library to another: each direct call that shares memory. `x` is the source's array.
DIRECT = {
    ("numpy", "numpy"): ["np.asarray(x)"],
    ("numpy", "torch"): ["torch.from_numpy(x)", "torch.from_dlpack(x)"],
    ("numpy", "jax"): ["jax.dlpack.from_dlpack(x)", "jax.device_put(x)"],
    ("numpy", "tensorflow"): ["tf_from_dlpack(x.__dlpack__())"],
    ("numpy", "pyarrow"): ["pa.array(x)"],
    ("numpy", "pandas"): ["pd.Series(x, copy=False)"],
    ("numpy", "polars"): ["pl.Series(x)"],
    ("torch", "numpy"): ["x.numpy()", "np.from_dlpack(x)"],
    ("torch", "jax"): ["jax.dlpack.from_dlpack(x)"],
    ("torch", "tensorflow"): ["tf_from_dlpack(torch.to_dlpack(x))"],
    ("jax", "numpy"): ["np.asarray(x)", "np.from_dlpack(x)"],
    ("tensorflow", "numpy"): ["np.asarray(x)"],
    ("pyarrow", "numpy"): ["x.to_numpy()", "np.from_dlpack(x)"],
    ("pyarrow", "polars"): ["pl.Series(x)", "pl.from_arrow(x)"],
    ("pandas", "numpy"): ["x.to_numpy()"],
    ("pandas", "pyarrow"): ["pa.array(x)"],
    ("polars", "numpy"): ["x.to_numpy()"],
}

NAMES = {
    "jax": jax,
    "np": np,
    "pa": pa,
    "pd": pd,
    "pl": pl,
    "torch": torch,
    "towpath": towpath,
    "tf_from_dlpack": tf.experimental.dlpack.from_dlpack,
}


def best_seconds(statements: list[str], x: object, rounds: int = ROUNDS) -> list[float]:
    timers = [timeit.Timer(statement, globals=NAMES | {"x": x}) for statement in statements]
    counts = [math.ceil(ROUND_SECONDS / min(timer.repeat(3, 1))) for timer in timers]
    best = [math.inf] * len(timers)
    for _ in range(rounds):
        for i, (timer, count) in enumerate(zip(timers, counts, strict=True)):
            best[i] = min(best[i], timer.timeit(count) / count)
    return best


def imports() -> Iterator[str]:
    yield "| Items | `np.from_dlpack` ns | `asarray` | `from_dlpack` |\n| --: | --: | --: | --: |"
    statements = ["np.from_dlpack(x)", "towpath.asarray(x)", "towpath.from_dlpack(x)"]
    for size in (1, 10_000, 100_000_000):
        stock, *ours = best_seconds(statements, np.empty(size, np.float32))
        yield f"| {size:,} | {stock * 1e9:.0f} | {' | '.join(f'{t / stock:.2f}x' for t in ours)} |"


def conversions() -> Iterator[str]:
    yield "| From | To | Best direct call | µs | `convert` µs | More |"
    yield "| --- | --- | --- | --: | --: | --: |"
    aligned = np.asarray(towpath.asarray(np.ones(1000, np.float32), copy=True))
    for (source, target), calls in DIRECT.items():
        x = towpath.convert(aligned, source)
        ours, *direct = best_seconds([f"towpath.convert(x, {target!r}, None)", *calls], x)
        best, call = min(zip(direct, calls, strict=True))
        times = f"{best * 1e6:.2f} | {ours * 1e6:.2f} | {(ours - best) * 1e6:+.2f}"
        yield f"| {source} | {target} | `{call}` | {times} |"


def frames() -> Iterator[str]:
    yield "| Columns | NaN | Direct call | ms | `convert` ms | Speed |"
    yield "| --: | --: | --- | --: | --: | --: |"
    rng = np.random.default_rng(0)
    for count, share in [(1, 0), (1, 0.1), (4, 0), (4, 0.1)]:
        values = np.where(rng.random((count, FRAME_ROWS)) < share, np.nan, 1.5)
        frame = pd.DataFrame(values.T, columns=list("abcd")[:count], copy=False)
        if not towpath.convert(frame, "pyarrow").equals(pa.table(frame), check_metadata=True):
            raise AssertionError("convert differs from pa.table")
        yield frame_row(frame, share, "pa.table(x)", "pyarrow")
    frame["d"] = np.arange(FRAME_ROWS, dtype=np.int32)
    yield frame_row(frame, share, "torch.from_numpy(x.to_numpy())", "torch")


def frame_row(frame: pd.DataFrame, share: float, call: str, target: str) -> str:
    direct, ours = best_seconds([call, f"towpath.convert(x, {target!r})"], frame, rounds=15)
    times = f"{direct * 1e3:.1f} | {ours * 1e3:.1f} | {direct / ours:.1f}x"
    return f"| {frame.shape[1]} | {share:.0%} | `{call}` | {times} |"


def main() -> None:
    print(
        f"### Hand-overs\n\n{environment(['towpath', 'torch', 'jax', 'tensorflow-cpu', 'polars'])}"
    )
    for table in (imports, conversions, frames):
        print()
        for line in table():
            print(line, flush=True)


if __name__ == "__main__":
    main()
