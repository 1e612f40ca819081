"""Runs a command, and samples its memory from outside, with its nameless files' cached pages."""

import ctypes
import math
import mmap
import os
import re
import resource
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SAMPLE_SECONDS = 0.02
CACHESTAT = 451

_libc = ctypes.CDLL(None)
_libc.mmap.restype = ctypes.c_void_p


class Run(NamedTuple):
    status: int
    errors: str
    seconds: float
    peak_bytes: int  # Ordinary memory, and the cached pages of nameless files.
    mapped_file_bytes: int  # At most. These are its libraries' code, and any file that it maps.
    written_bytes: int
    read_bytes: int


def watch(command: list[str], data_limit: int | None = None, patience: float = math.inf) -> Run:
    """The command is killed after `patience` seconds."""

    def restrict() -> None:
        if data_limit:
            resource.setrlimit(resource.RLIMIT_DATA, (data_limit, data_limit))

    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    peak = mapped = 0
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=restrict) as child:
        while child.poll() is None:
            with suppress(OSError, KeyError):  # It has just ended.
                status = Path(f"/proc/{child.pid}/status").read_text()
                sizes = {
                    name: int(n) * 1024 for name, n in re.findall(r"Rss(\w+):\s+(\d+)", status)
                }
                peak = max(peak, sizes["Anon"] + sizes["Shmem"] + nameless_cached(child.pid))
                mapped = max(mapped, sizes["File"])
            if time.perf_counter() - start > patience:
                child.kill()
            time.sleep(SAMPLE_SECONDS)
        seconds, errors = time.perf_counter() - start, child.communicate()[1]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    written, read = after.ru_oublock - before.ru_oublock, after.ru_inblock - before.ru_inblock
    return Run(child.returncode, errors, seconds, peak, mapped, written * 512, read * 512)


def nameless_cached(process: int) -> int:
    total = 0
    for link in Path(f"/proc/{process}/fd").iterdir():
        if os.readlink(link).endswith(" (deleted)"):
            with link.open("rb") as file:
                total += _cached_pages(file.fileno()) * mmap.PAGESIZE
    return total


def _cached_pages(descriptor: int) -> int:
    """cachestat is the quicker, but is new, and sees nothing through overlayfs."""
    whole, counts = (ctypes.c_uint64 * 2)(), (ctypes.c_uint64 * 5)()
    if _libc.syscall(CACHESTAT, descriptor, whole, counts, 0) == 0 and counts[0]:
        return int(counts[0])
    if not (size := ctypes.c_size_t(os.fstat(descriptor).st_size)):
        return 0
    start = ctypes.c_void_p(
        _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, ctypes.c_long(0))
    )
    present = ctypes.create_string_buffer(-(-size.value // mmap.PAGESIZE))
    _libc.mincore(start, size, present)
    _libc.munmap(start, size)
    return present.raw.count(1)
