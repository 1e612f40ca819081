"""Turns a library's cells into tests. A pair runs when the first of its tests does."""

import atexit
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import pytest

from towpath.conformance import known, terminal
from towpath.conformance.drivers import UnknownLibrary
from towpath.conformance.results import Cell, Pair, Result
from towpath.conformance.suite import TIMEOUT, Suite

Check = Callable[[], None]


def plan(
    names: list[str], faults: Iterable[str | PathLike[str]], timeout: float = 0
) -> dict[str, Check]:
    """The tests of the first library, by name."""
    suite = Suite(names, known.load([known.BUILT_IN, *map(Path, faults)]), timeout or TIMEOUT)
    atexit.register(suite.close)
    suite.load()
    subject = next(iter(suite.libraries))

    @cache
    def results(pair: Pair) -> dict[Cell, Result]:
        return {result.cell: result for result in suite.results(pair)}

    def check(cell: Cell) -> None:
        _judge(results(cell.pair)[cell], subject)

    checks: dict[str, Check] = {}
    for name, library in suite.libraries.items():
        if library.trouble:
            news = f"{name} {library.trouble} on import: {library.detail}"
            checks[f"import-{name}"] = partial(pytest.fail, news, pytrace=False)
    for pair, cells in suite.cells.items():
        if subject in (pair.producer, pair.consumer):
            for cell in cells:
                checks["-".join([*pair, *cell.name.split()])] = partial(check, cell)
    return checks


def _judge(result: Result, subject: str) -> None:
    if result.outcome == "skipped":
        pytest.skip(result.detail)
    if result.known:
        pytest.xfail(f"a known fault of {result.culprit}: {result.known}")
    if result.rule and result.culprit != subject:
        pytest.xfail(f"{result.culprit} breaks {result.rule}: {result.detail}")
    if result.rule:
        pytest.fail(terminal.explain(result), pytrace=False)


class _Item(pytest.Item):
    def __init__(self, *, check: Check, **more: Any) -> None:
        super().__init__(**more)
        self._check = check

    def runtest(self) -> None:
        self._check()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class _Collector(pytest.Collector):
    def __init__(self, *, checks: dict[str, Check], **more: Any) -> None:
        super().__init__(**more)
        self._checks = checks

    def collect(self) -> Iterator[pytest.Item]:
        for name, check in self._checks.items():
            yield _Item.from_parent(self, name=name, check=check)


def collect(session: pytest.Session, names: list[str], faults: list[Path]) -> list[pytest.Item]:
    try:
        checks = plan(names, faults)
    except (UnknownLibrary, ValueError) as error:
        raise pytest.UsageError(f"towpath-conformance: {error}") from None
    name = "towpath-conformance"
    return list(
        session.genitems(_Collector.from_parent(session, name=name, nodeid=name, checks=checks))
    )
