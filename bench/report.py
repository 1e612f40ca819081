"""Formats measurements as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from bench.measure import RUNS, Case, Measurement, Results
from bench.process import ONE_THREAD
from bench.questions import QUESTIONS

PEERS = ("polars", "duckdb")


def environment(engines: Iterable[str]) -> str:
    """Describes the hardware, and the versions of the libraries behind `engines`."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = models[0] if models else platform.machine()
    cores = len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    libraries = [
        "numpy",
        "pyarrow",
        "pandas",
        *(name for name in engines if name not in ("stock", ONE_THREAD)),
    ]
    versions = ", ".join(f"{name} {version(name)}" for name in libraries)
    return (
        f"{processor}, {cores} cores, {memory:.0f} GiB. "
        f"Python {platform.python_version()}, {versions}."
    )


def legend() -> str:
    return (
        f"Times are the best of {RUNS} runs, with the first run in brackets. "
        "Memory is the peak resident size of the process, tables included."
    )


def section(case: Case, results: Results) -> str:
    """Returns the heading, table and comparisons of one case."""
    lines = [f"### {case.suite}, {case.rows:,} rows, {case.keys} keys", ""]
    lines += [*_table(case, results), ""]
    lines += [f"- {line}" for line in _comparisons(results)]
    return "\n".join(lines).rstrip()


def _table(case: Case, results: Results) -> Iterator[str]:
    yield table_row(["Question", *(f"{name} {unit}" for unit in ("ms", "MiB") for name in results)])
    yield table_row(["---", *["--:"] * (2 * len(results))])
    for question in case.questions:
        found = [measurements[question] for measurements in results.values()]
        times = [f"{each.seconds * 1e3:.0f} ({each.first_seconds * 1e3:.0f})" for each in found]
        peaks = [f"{each.peak_bytes / 2**20:.0f}" for each in found]
        yield table_row([f"{question} {QUESTIONS[case.suite][question]}", *times, *peaks])
    means = [f"{_mean_seconds(measurements) * 1e3:.0f}" for measurements in results.values()]
    yield table_row(["Geometric mean", *means, *[""] * len(results)])


def table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _mean_seconds(measurements: dict[str, Measurement]) -> float:
    return geometric_mean(found.seconds for found in measurements.values())


def _comparisons(results: Results) -> Iterator[str]:
    means = {name: _mean_seconds(measurements) for name, measurements in results.items()}
    peers = [name for name in PEERS if name in results]
    if "stock" in results:
        for name in peers:
            yield f"{name} against stock: {means['stock'] / means[name]:.2f}x"
    if "towpath" not in results:
        return

    rivals = {name: mean for name, mean in means.items() if name != "towpath"}
    if len(peers) == len(PEERS):
        faster = min(peers, key=lambda name: means[name])
        rivals[f"the faster peer ({faster})"] = means[faster]
        rivals["the faster peer on each question"] = geometric_mean(
            min(results[name][question].seconds for name in peers) for question in results[faster]
        )
    for name, mean in rivals.items():
        yield f"towpath against {name}: **{mean / means['towpath']:.2f}x**"
    if "stock" in results:
        yield f"towpath's worst time: {_worst_ratio(results, 'seconds')}"
        yield f"towpath's worst memory: {_worst_ratio(results, 'peak_bytes')}"


def _worst_ratio(results: Results, field: str) -> str:
    ratio, question = max(
        (getattr(found, field) / getattr(results["stock"][question], field), question)
        for question, found in results["towpath"].items()
    )
    return f"{ratio:.2f} of stock's ({question})"
