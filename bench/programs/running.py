"""Makes a program's input, and runs it in a process of its own."""

import importlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from bench.data import CACHE
from bench.measure import memory_status, reset_peak
from bench.outcome import digest_outcome
from bench.process import in_new_process

# Each program's module, and the rows that take stock a few seconds.
PROGRAMS = {
    "retail": ("examples.retail", 1_000_000),
    "ticks": ("examples.ticks", 500_000),
    "web_logs": ("bench.programs.web_logs", 400_000),
    "features": ("bench.programs.features", 300_000),
    "messy_text": ("bench.programs.messy_text", 200_000),
    "sensors": ("bench.programs.sensors", 1_500_000),
    "flights": ("bench.programs.flights", 336_776),
    "billing": ("bench.programs.billing", 200_000),
}


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    digests: dict[str, str]


class Comparison(NamedTuple):
    name: str
    rows: int
    seconds: list[float]  # For each way.
    peak_bytes: list[int]
    differences: list[str]


def compare(name: str, scale: float, runs: int, ways: tuple[str, ...]) -> Comparison:
    """Each way is "stock", "towpath", "profiled" or ONE_THREAD."""
    module, full_rows = PROGRAMS[name]
    rows = round(full_rows * scale)
    folder = CACHE / f"{name}-{rows}"
    if not folder.exists():
        in_new_process(_make, module, folder, rows)
    # They take turns, so that a busy spell falls on all.
    turns = [in_new_process(_run, module, folder, way, engine=way) for way in ways * runs]
    sides = [turns[first :: len(ways)] for first in range(len(ways))]
    return Comparison(
        name,
        rows,
        [min(run.seconds for run in side) for side in sides],
        [max(run.peak_bytes for run in side) for side in sides],
        [key for key in turns[0].digests if len({run.digests[key] for run in turns}) > 1],
    )


def _make(module: str, folder: Path, rows: int) -> None:
    partial = folder.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    importlib.import_module(module).make(str(partial), rows)
    partial.rename(folder)


@contextmanager
def _profiled() -> Iterator[None]:
    """Making the report counts too."""
    from towpath.profiling import summary, tables
    from towpath.profiling.profiler import Profiler

    profiler = Profiler()
    profiler.start()
    yield
    profiler.stop()
    tables.as_text(summary.summarize(profiler))


def _run(module: str, folder: Path, way: str) -> Run:
    if way != "stock":
        import towpath  # Stock's process must not load it.

        towpath.install()
    program = importlib.import_module(module)
    reset_peak()
    start = time.perf_counter()
    with _profiled() if way == "profiled" else nullcontext():
        results = program.run(str(folder))
    seconds, peak_bytes = time.perf_counter() - start, memory_status("VmHWM")
    return Run(seconds, peak_bytes, {key: digest_outcome(value) for key, value in results.items()})
