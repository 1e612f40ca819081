"""Plans the matrix, shares it among the cores, and judges the results."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from towpath.conformance import drivers
from towpath.conformance.batch import Batch, cells_of, import_order
from towpath.conformance.blame import blame
from towpath.conformance.cases import CASES
from towpath.conformance.drivers import REFERENCE, UnknownLibrary, tables
from towpath.conformance.host import Host
from towpath.conformance.known import KnownFault
from towpath.conformance.library import Library, probe
from towpath.conformance.patience import Patience
from towpath.conformance.results import IDLE, Cell, Pair, Result

TIMEOUT = 10.0

_Task = TypeVar("_Task")


@dataclass(frozen=True)
class Report:
    libraries: list[Library]
    results: list[Result]
    fixed: list[KnownFault]
    were_named: bool

    def has_exchanged(self, library: Library) -> bool:
        return any(
            library.name in result.cell.pair[1:] and result.outcome not in IDLE
            for result in self.results
        )

    @property
    def untested(self) -> list[Library]:
        """The libraries that fail the run. One that was not asked for may be of no use here."""
        if self.were_named:
            return [it for it in self.libraries if not (it.is_reference or self.has_exchanged(it))]
        return [it for it in self.libraries if it.trouble in ("crashed", "hung")]

    @property
    def is_clean(self) -> bool:
        return not self.untested and not any(result.fails for result in self.results)


class Suite:
    """The libraries of `names`, or all that are installed, and the reference.

    No process that it starts outlives `close()`, or the process that it lives in.
    """

    def __init__(
        self,
        names: Sequence[str],
        faults: Sequence[KnownFault] = (),
        timeout: float = TIMEOUT,
        jobs: int | None = None,
    ) -> None:
        if REFERENCE in names:
            raise UnknownLibrary(f"{REFERENCE!r} is the suite's own, and takes part in every run")
        self._were_named, self._faults, self._timeout = bool(names), faults, timeout
        self._jobs = jobs or len(os.sched_getaffinity(0))
        self._hosts = {
            name: Host() for name in map(drivers.canonical, names or drivers.installed())
        }
        self._results: dict[Pair, list[Result]] = {}
        self._patience: dict[tuple[str, ...], Patience] = {}  # By the libraries in a worker.
        self.libraries: dict[str, Library] = {}
        self.cells: dict[Pair, list[Cell]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for host in self._hosts.values():
            host.dispose()

    def load(self) -> None:
        """Imports each library, and plans its cells. Raises `UnknownLibrary`."""
        found = {REFERENCE: Library(REFERENCE, tables.reference())}

        def load_one(name: str) -> None:
            found[name] = probe(name, self._hosts[name], self._timeout)

        # A name that may be unknown goes first, so that the answer does not wait for the others.
        installed = drivers.installed()
        self._in_parallel(load_one, sorted(self._hosts, key=lambda name: name in installed))
        self.libraries = {name: found[name] for name in [*self._hosts, REFERENCE]}
        for protocol in CASES:
            for producer in self.libraries.values():
                for consumer in self.libraries.values():
                    if cells := cells_of(protocol, producer, consumer):
                        self.cells[cells[0].pair] = cells

    def run(self, advance: Callable[[], object] = lambda: None) -> Report:
        """Runs every cell. `advance` is called after each, by one thread at a time."""
        lock = threading.Lock()

        def advance_alone() -> None:
            with lock:
                advance()

        def run_host(name: str) -> None:
            pairs = [pair for pair in self.cells if self._importers(pair)[0] == name]
            for pair in sorted(pairs, key=self._importers):
                self._run_pair(pair, advance_alone)
            self._hosts[name].close()

        order = import_order(*(self.libraries[name] for name in self._hosts))
        self._in_parallel(run_host, [library.name for library in order])
        results = [result for pair in self.cells for result in self.results(pair)]
        libraries = list(self.libraries.values())
        return Report(libraries, results, self._fixed(results), self._were_named)

    def results(self, pair: Pair) -> list[Result]:
        """Runs as much as it takes to judge one pair."""
        return [self._judge(result) if result.rule else result for result in self._run_pair(pair)]

    def _run_pair(self, pair: Pair, advance: Callable[[], object] = lambda: None) -> list[Result]:
        if pair in self.cells and pair not in self._results:
            producer, consumer = self.libraries[pair.producer], self.libraries[pair.consumer]
            names = tuple(self._importers(pair))
            patience = self._patience.setdefault(names, Patience(self._timeout))
            batch = Batch(self._hosts[names[0]], producer, consumer, patience)
            self._results[pair] = batch.run(self.cells[pair], advance)
        return self._results.get(pair, [])

    def _importers(self, pair: Pair) -> list[str]:
        libraries = import_order(self.libraries[pair.producer], self.libraries[pair.consumer])
        return [library.name for library in libraries if not library.is_reference]

    def _in_parallel(self, work: Callable[[_Task], None], tasks: Iterable[_Task]) -> None:
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                futures = [pool.submit(work, task) for task in tasks]
                for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                    future.result()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                for host in self._hosts.values():  # That wakes the threads.
                    host.close()
                raise

    def _judge(self, result: Result) -> Result:
        pair = result.cell.pair
        exports = self._run_pair(pair._replace(consumer=REFERENCE))
        imports = self._run_pair(pair._replace(producer=REFERENCE))
        result = blame(result, exports, imports)
        for fault in self._faults_of(result.culprit):
            if fault.explains(result):
                return replace(result, known=fault.note)
        return result

    def _faults_of(self, name: str) -> list[KnownFault]:
        return [fault for fault in self._faults if fault.is_of(name, self.libraries[name].version)]

    def _fixed(self, results: list[Result]) -> list[KnownFault]:
        """The faults whose cases have run, and shown nothing of the kind."""
        fixed = []
        for name in self._hosts:
            own = [result for result in results if name in result.cell.pair[1:]]
            for fault in self._faults_of(name):
                met = [it for it in own if it.outcome != "skipped" and fault.covers(it.cell)]
                if met and not any(it.culprit == name and fault.explains(it) for it in met):
                    fixed.append(fault)
        return fixed
