"""`memory_stats`."""

from typing import NamedTuple

from towpath import _engine
from towpath.memory import limit


class DeviceMemory(NamedTuple):
    """What towpath holds for one GPU, in bytes.

    Attributes:
        resident: Arrays and buffers that are on it, those in managed memory included.
        pinned: The part of those that cannot spill, because it is exported, in use or managed.
        spilled: Those that have gone to the host to make room.
        pooled: Freed memory that is kept for the next request.
    """

    resident: int
    pinned: int
    spilled: int
    pooled: int


class MemoryStats(NamedTuple):
    """Sizes are in bytes.

    Attributes:
        pooled: Large blocks of ordinary memory, in use or kept for the next request.
        resident: What the limit counts: the process's ordinary memory, and `cached`.
        cached: The pages of spill files that are in memory.
        spilled: Data that is on disk alone.
        spillable: The blocks that spill files back, wherever their pages are.
        limit: None if there is none, as is `spill_dir` then.
        devices: Each GPU that has been used, by its name.
    """

    pooled: int
    resident: int
    cached: int
    spilled: int
    spillable: int
    limit: int | None
    spill_dir: str | None
    devices: dict[str, DeviceMemory]


def memory_stats() -> MemoryStats:
    """Where the process's memory is now."""
    ordinary, cached, spilled, spillable = _engine.measure_memory()
    size, folder = limit.current or (None, None)
    pooled = sum(_engine.pool_usage())
    devices = {name: DeviceMemory(*usage) for name, usage in _engine.device_usage().items()}
    return MemoryStats(pooled, ordinary + cached, cached, spilled, spillable, size, folder, devices)
