"""Times an engine's answers, and reads their peak memory, in a process of its own."""

import gc
import pkgutil
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bench.engines import Engine
from bench.process import in_new_process

RUNS = 3


@dataclass(frozen=True)
class Case:
    """One table of the report."""

    suite: str
    rows: int
    keys: str
    questions: tuple[str, ...]


@dataclass(frozen=True)
class Measurement:
    """One engine on one question. Both sizes are of the whole process, tables included."""

    setup: str
    seconds: float
    first_seconds: float
    idle_bytes: int
    peak_bytes: int
    shape: tuple[int, int]
    checksums: list[float]
    digest: str | None


Results = dict[str, dict[str, Measurement]]  # By engine, then by question.


def measure_engine(name: str, setups: list[str], case: Case) -> dict[str, Measurement]:
    """Returns the measurement of the engine's fastest set-up on each question."""
    print(f"Running {case.suite} with {case.keys} keys on {name}", file=sys.stderr)
    found = [in_new_process(measure_setup, setup, case, engine=name) for setup in setups]
    return {
        question: min((each[question] for each in found), key=lambda each: each.seconds)
        for question in case.questions
    }


def measure_setup(setup: str, case: Case) -> dict[str, Measurement]:
    engine = pkgutil.resolve_name(setup)(case.suite, case.rows, case.keys)
    return {question: _measure_question(engine, question) for question in case.questions}


def _measure_question(engine: Engine[Any], question: str) -> Measurement:
    engine.discard()
    gc.collect()
    engine.settle()
    reset_peak()
    idle_bytes = memory_status("VmRSS")
    times = []
    for _ in range(RUNS):
        answer = None
        engine.discard()
        gc.collect()
        start = time.perf_counter()
        answer = engine.answer(question)
        times.append(time.perf_counter() - start)
    peak_bytes = memory_status("VmHWM")  # Read now, because the checks allocate too.
    return Measurement(
        setup=type(engine).__name__,
        seconds=min(times),
        first_seconds=times[0],
        idle_bytes=idle_bytes,
        peak_bytes=peak_bytes,
        shape=engine.shape(answer),
        checksums=_checksums(engine, answer),
        digest=engine.digest(answer),
    )


def _checksums(engine: Engine[Any], answer: object) -> list[float]:
    """Adds the sums of squares, since a total of group totals is the same for any grouping."""
    checksums = []
    for column in engine.numeric_columns(answer):
        numbers = column.astype(np.float64)
        checksums += [float(np.nansum(numbers)), float(np.nansum(numbers**2))]
    return checksums


def reset_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def memory_status(field: str) -> int:
    (kibibytes,) = re.findall(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024
