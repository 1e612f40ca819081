"""Times NumPy's calls in stock, under towpath, in `towpath.xp`, in numexpr and in PyTorch.

Each engine keeps its best run. towpath's results must be stock's to the bit, and the others' close.
"""

import argparse
import math
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np

import towpath
from bench.process import ONE_THREAD
from bench.report import environment, table_row
from towpath import xp

ITEMS = 10_000_000
SMALL_ITEMS = 10
RUNS = 3

Names = dict[str, Any]


class Call(NamedTuple):
    """`np` is NumPy or `towpath.xp`. Another library's spelling is empty if it has no such call."""

    numpy: str
    torch: str
    numexpr: str = ""


CALLS = [
    Call("a * b + c", "a * b + c", "a * b + c"),
    Call("a > b", "a > b", "a > b"),
    Call("np.exp(a)", "torch.exp(a)", "exp(a)"),
    Call("np.sin(a) * b", "torch.sin(a) * b", "sin(a) * b"),
    Call("a.sum()", "a.sum()", "sum(a)"),
    Call("a.max()", "a.max()", "max(a)"),
    Call("matrix.mean(axis=0)", "matrix.mean(0)"),
    Call("a.std()", "a.std(correction=0)"),
    Call("np.nanmean(gaps)", "gaps.nanmean()"),
    Call("np.sort(a)", "a.sort().values"),
    Call("np.sort(matrix, axis=1)", "matrix.sort(1).values"),
    Call("np.argsort(a, kind='stable')", "a.argsort(stable=True)"),
    Call("np.unique(keys)", "keys.unique()"),
    Call("np.unique(keys, return_counts=True)", "keys.unique(return_counts=True)"),
    Call("np.isin(keys, members)", "torch.isin(keys, members)"),
    Call("np.histogram(a, bins=100)", "tuple(torch.histogram(a, 100))"),
    Call("np.median(a)", "a.quantile(0.5)"),
    Call("np.quantile(a, [0.1, 0.5, 0.9])", "a.quantile(a.new_tensor([0.1, 0.5, 0.9]))"),
]


def make_arrays(items: int) -> Names:
    rng = np.random.default_rng(0)
    a, b, c = (rng.normal(size=items) for _ in range(3))
    keys = max(items // 100, 5)
    return {
        "a": a,
        "b": b,
        "c": c,
        "matrix": a.reshape(-1, min(1000, items // 2)),
        "gaps": np.where(rng.random(items) < 0.05, np.nan, b),
        "keys": rng.integers(0, keys, items),
        "members": rng.integers(0, keys, max(keys // 100, 3)),
    }


def as_xp(arrays: Names) -> Names:
    return {name: xp.asarray(array) for name, array in arrays.items()} | {"np": xp}


@contextmanager
def installed(threads: int | None = None) -> Iterator[None]:
    towpath.install(threads=threads)
    yield
    towpath.uninstall()


def measure(expression: str, names: Names) -> tuple[float, list[Any]]:
    """The best time, and the arrays of a first run that is not timed."""
    result = eval(expression, names)
    parts = [np.asarray(part) for part in (result if type(result) is tuple else [result])]
    return min(timeit.repeat(expression, number=1, repeat=RUNS, globals=names)), parts


def require_same(ours: list[Any], stock: list[Any], what: str, *, exactly: bool) -> None:
    for one, other in zip(ours, stock, strict=True):
        if exactly:
            is_same = one.dtype == other.dtype and one.tobytes() == other.tobytes()
        else:
            is_same = np.allclose(one, other)
        if not is_same or one.shape != other.shape:
            raise AssertionError(f"{what} differs from stock")


def peers(arrays: Names) -> Iterator[tuple[str, Names, list[str]]]:
    """Those that are installed. They come last, since their threads spin for a while when idle."""
    if find_spec("numexpr"):
        import numexpr

        spellings = [call.numexpr and f"evaluate({call.numexpr!r}, arrays)" for call in CALLS]
        yield "numexpr", {"evaluate": numexpr.evaluate, "arrays": arrays}, spellings
    if find_spec("torch"):
        import torch

        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        yield "PyTorch", tensors | {"torch": torch}, [call.torch for call in CALLS]


def large_calls(items: int) -> Iterator[str]:
    arrays, spellings = make_arrays(items), [call.numpy for call in CALLS]
    stock = [measure(each, arrays | {"np": np}) for each in spellings]

    def column(engine: str, names: Names, spellings: list[str], exactly: bool) -> list[float]:
        times = [math.nan] * len(CALLS)
        for row, expression in enumerate(spellings):
            if expression:
                times[row], parts = measure(expression, names)
                require_same(parts, stock[row][1], f"{expression} in {engine}", exactly=exactly)
        return times

    columns = {}
    for engine, threads in {ONE_THREAD: 1, "towpath": None}.items():
        with installed(threads):
            columns[engine] = column(engine, arrays | {"np": np}, spellings, True)
    columns["xp"] = column("xp", as_xp(arrays), spellings, True)
    columns |= {peer[0]: column(*peer, False) for peer in peers(arrays)}

    yield table_row(["Call", "stock ms", *(f"{engine} ms" for engine in columns)])
    yield table_row(["---", *["--:"] * (1 + len(columns))])
    ratios: dict[str, list[float]] = {engine: [] for engine in columns}
    for row, (seconds, _) in enumerate(stock):
        cells = []
        for engine, times in columns.items():
            if math.isnan(times[row]):
                cells.append("")
            else:
                ratios[engine].append(seconds / times[row])
                cells.append(f"{times[row] * 1e3:.1f} ({ratios[engine][-1]:.1f}x)")
        yield table_row([f"`{spellings[row]}`", f"{seconds * 1e3:.1f}", *cells])
    means = (f"**{geometric_mean(each):.2f}x** of {len(each)}" for each in ratios.values())
    yield table_row(["Geometric mean against stock", "", *means])
    yield table_row(["Median", "", *(f"{median(each):.2f}x" for each in ratios.values())])


def small_calls(rounds: int) -> Iterator[str]:
    """The three take turns, so that a busy neighbour favours none."""
    arrays = make_arrays(SMALL_ITEMS)
    names = [arrays | {"np": np}, arrays | {"np": np}, as_xp(arrays)]
    timers = [[timeit.Timer(call.numpy, globals=each) for call in CALLS] for each in names]
    best = np.full((len(names), len(CALLS)), math.inf)

    def run_round(engine: int) -> None:
        best[engine] = np.minimum(best[engine], [min(t.repeat(2, 20)) / 20 for t in timers[engine]])

    for _ in range(rounds):
        run_round(0)
        with installed():
            run_round(1)
        run_round(2)
    ratios = best[1:] / best[0]
    yield "| Call | stock µs | towpath's time | xp's time |\n| --- | --: | --: | --: |"
    for call, seconds, pair in zip(CALLS, best[0], ratios.T, strict=True):
        yield table_row([f"`{call.numpy}`", f"{seconds * 1e6:.2f}", *(f"{r:.2f}" for r in pair)])
    yield table_row(["Geometric mean", "", *(f"**{geometric_mean(r):.2f}**" for r in ratios)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.numpy_calls", description=__doc__)
    parser.add_argument("--items", type=int, default=ITEMS, help="a multiple of 1,000")
    parser.add_argument("--rounds", type=int, default=200, help="of the small calls")
    options = parser.parse_args()
    if options.items < 2000 or options.items % 1000 or options.rounds < 1:
        parser.error("--items must be a multiple of 1,000 from 2,000, and --rounds at least 1")
    print(environment(["towpath", *filter(find_spec, ["numexpr", "torch"])]))
    small = list(small_calls(options.rounds))  # Before the peers' threads start.
    print(f"\n### {options.items:,} items\n", *large_calls(options.items), sep="\n")
    print(f"\n### {SMALL_ITEMS} items\n", *small, sep="\n")


if __name__ == "__main__":
    main()
