"""Runs the cells of one pair in one worker, and finds out which of them a crash belongs to."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from towpath.conformance.cases import CASES, Case, Pairs
from towpath.conformance.host import Host, Lost
from towpath.conformance.library import IMPORT_PATIENCE, Library
from towpath.conformance.patience import Patience
from towpath.conformance.results import Cell, Pair, Result
from towpath.conformance.transcript import Transcript
from towpath.conformance.trial import Trial

NO_WORKER = "the two cannot be imported into one process: "

# After these, the worker's memory is not to be trusted.
_CORRUPTING = ("/lifetime", "/once")
_LOST = ("crashed", "hung")
_MOST_CULPRITS = 4  # Each takes several workers to find, and every cell may be one.


class _NoWorker(Exception):
    pass


def cells_of(protocol: str, producer: Library, consumer: Library) -> list[Cell]:
    """Empty unless the one exports by this protocol, and the other imports."""
    exports = producer.spelling(protocol)
    if not (exports.make and consumer.spelling(protocol).take):
        return []
    if producer.is_reference and consumer.is_reference:
        return []
    kind = Pairs.LIBRARIES
    if producer.is_reference or consumer.is_reference:
        kind = Pairs.FROM_REFERENCE if producer.is_reference else Pairs.TO_REFERENCE

    def devices(case: Case) -> list[int | None]:
        if case.onto_device:
            return [*range(len(consumer.devices))]
        has_choice = len(producer.devices) > 1 and exports.make_on and not case.relay
        return [*range(len(producer.devices))] if has_choice else [None]

    pair = Pair(protocol, producer.name, consumer.name)
    cases = [case for case in CASES[protocol] if kind in case.pairs]
    return [Cell(pair, case, device) for case in cases for device in devices(case)]


def import_order(*libraries: Library) -> list[Library]:
    """The first is imported once for all its pairs: the slowest of those that allow a fork."""
    unique = {library.name: library for library in libraries}.values()
    return sorted(
        unique, key=lambda it: (it.is_reference, not it.can_fork, -it.import_seconds, it.name)
    )


def _may_be_late(result: Result) -> bool:
    return result.outcome == "crashed" or (result.outcome == "hung" and result.cell.case.exits)


class Batch:
    def __init__(
        self, host: Host, producer: Library, consumer: Library, patience: Patience
    ) -> None:
        self._host, self._producer, self._consumer = host, producer, consumer
        self._libraries = [it for it in import_order(producer, consumer) if not it.is_reference]
        self._patience = patience
        self._history: list[Cell] = []  # What the present worker has run.
        self._vouched: set[Cell] = set()  # What workers had run that went on to a clean exit.

    def run(self, cells: list[Cell], advance: Callable[[], object]) -> list[Result]:
        results: dict[Cell, Result] = {}
        self._retire()
        try:
            for cell in cells:
                history = list(self._history)
                results[cell] = self._try(cell)
                if history and _may_be_late(results[cell]):
                    results |= self._reassign(results[cell], history)
                advance()
            if self._producer.is_reference or self._consumer.is_reference:
                results |= self._late_crashes([it for it in cells if self._is_open(results[it])])
        except _NoWorker as failure:
            for cell in cells[len(results) :]:
                results[cell] = Result(cell, "skipped", f"{NO_WORKER}{failure}")
                advance()
        self._retire()
        return list(results.values())

    def _try(self, cell: Cell, then_exit: bool = False) -> Result:
        self._open()
        result = Trial(cell, self._producer, self._consumer, self._script()).run(then_exit)
        if cell.case.exits and not result.rule and not self._host.has_worker:
            self._vouched.update([*self._history, cell])
        if result.rule.endswith(_CORRUPTING) or not self._host.has_worker:
            self._retire()
        elif result.outcome != "skipped":
            self._history.append(cell)
        return result

    def _script(self) -> Transcript:
        setups = [library.driver.setup for library in self._libraries]
        return Transcript(self._host, setups, self._patience)

    def _open(self) -> None:
        if self._host.has_worker:
            return
        for _ in self._libraries:
            loaders = [library.loader for library in self._libraries]
            try:
                error = self._host.open(loaders, IMPORT_PATIENCE * self._patience.timeout).error
            except Lost as lost:
                error = f"{lost.outcome}: {lost}"
            if not error:
                return
            self._libraries.reverse()  # MXNet, for one, crashes if it comes after TensorFlow.
        raise _NoWorker(error)

    def _retire(self) -> None:
        self._history = []
        if self._host.has_worker:
            self._host.discard()

    # ---- A crash, or a hang at exit, may be the late effect of an earlier cell.

    def _reassign(self, crash: Result, history: list[Cell]) -> dict[Cell, Result]:
        alone = self._try(crash.cell)
        if alone.outcome in _LOST:
            return {crash.cell: alone}
        if culprits := self._late_crashes(history):
            return {crash.cell: alone, **culprits}
        detail = f"{crash.detail} (only after the pair's earlier cases)"
        return {crash.cell: replace(crash, detail=detail)}

    def _is_open(self, result: Result) -> bool:
        """Whether a cell seemed sound, in a worker that was lost before it could exit."""
        return not (result.rule or result.outcome == "skipped" or result.cell in self._vouched)

    def _late_crashes(self, cells: list[Cell]) -> dict[Cell, Result]:
        # If a worker that has run nothing crashes too, no cell is to blame.
        is_among_them = cells and self._crashes(cells) and not self._crashes([])
        return dict(islice(self._search(cells), _MOST_CULPRITS)) if is_among_them else {}

    def _search(self, cells: list[Cell]) -> Iterator[tuple[Cell, Result]]:
        """The cells that lose a worker of their own before it has exited."""
        if len(cells) == 1:
            self._retire()
            if (result := self._try(cells[0], then_exit=True)).outcome in _LOST:
                yield cells[0], result
            return
        for half in cells[: len(cells) // 2], cells[len(cells) // 2 :]:
            if len(half) == 1 or self._crashes(half):
                yield from self._search(half)

    def _crashes(self, cells: list[Cell]) -> bool:
        self._retire()
        if any(self._try(cell).outcome in _LOST for cell in cells):
            return True
        self._open()
        with suppress(Lost):
            self._script().exit(linger=True)
            return False
        return True
