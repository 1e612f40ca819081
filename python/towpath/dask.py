"""Switches towpath on in the workers of a Dask cluster."""

import inspect
import os
import zlib
from typing import Any, NamedTuple, final

from distributed import Worker, WorkerPlugin

from towpath import _engine, switch, workers
from towpath.parcel import Parcel

# An error in `setup` reaches the client or the log, but one in unpickling stops a new worker.
_ARRIVAL = """
try:
    from towpath.dask import Plugin
except ImportError as error:
    import sys
    from distributed import WorkerPlugin
    cause = error

    class Absent(WorkerPlugin):
        def setup(self, worker):
            raise ImportError(
                f"the Dask worker {worker.address} cannot import towpath ({cause}), so it runs "
                f"in stock; install towpath for its Python, {sys.executable}"
            )

    result = Absent()
else:
    result = Plugin(**options)
"""


class _Former(NamedTuple):
    options: dict[str, Any] | None
    place: workers.Place


_served: set[Worker] = set()  # A process has several if its cluster is made of threads.
_former = _Former(None, workers.place)


@final
class Plugin(WorkerPlugin):  # type: ignore[misc]
    """Calls `towpath.install(**options)` in each worker, present or future.

    The threads of all the cluster's workers on one machine share its cores. Removing the plugin,
    by `client.unregister_worker_plugin("towpath")`, leaves each worker as it was before.
    """

    name = "towpath"

    def __init__(self, **options: Any) -> None:
        inspect.signature(switch.install).bind(**options)  # Each worker checks the values.
        self.options = options

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel(_ARRIVAL, options=self.options).__reduce__()

    def setup(self, worker: Worker) -> None:
        global _former
        if not _served:
            _former = _Former(workers.options, workers.place)
        switch.install(**self.options)
        _engine.pool_objects(True)  # A shuffle copies each shard into `bytes` several times.
        _served.add(worker)
        _share_cores(worker)

    def transition(self, key: object, start: str, finish: str, **_: object) -> None:
        """NumPy's allocator is set by context, and a task is about to get a copy of this one."""
        if finish == "executing" and switch.is_installed():
            switch.use_pool()

    def teardown(self, worker: Worker) -> None:
        if worker not in _served:  # Its setup failed.
            return
        _served.remove(worker)
        if _served:
            _share_cores(worker)
            return
        _engine.pool_objects(False)
        workers.take_place(_former.place)
        if _former.options is None:
            switch.uninstall()
        else:
            switch.install(**_former.options)


def _share_cores(worker: Worker) -> None:
    """Workers that are pinned to different cores have nothing to share."""
    rivals = worker.scheduler.address, sorted(os.sched_getaffinity(0))
    callers = sum(each.state.nthreads for each in _served)
    workers.take_place(workers.Place(zlib.crc32(repr(rivals).encode()), callers))
