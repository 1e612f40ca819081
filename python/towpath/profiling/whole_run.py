"""`--profile`: profiles the rest of the process, and reports when it ends."""

import atexit
import os
import sys
from contextlib import suppress
from pathlib import Path

from towpath import _engine
from towpath.profiling import files, tables
from towpath.profiling.profiler import Profiler
from towpath.profiling.summary import summarize


def profile_until_exit(out: str | None) -> None:
    """The report follows any traceback, the program's threads and its own `atexit` functions."""
    path = None if out is None else files.choose("--profile-out", out)
    profiler = Profiler()
    atexit.register(_report, profiler, path, os.getpid())
    profiler.start()


def _report(profiler: Profiler, path: Path | None, process: int) -> None:
    if process != os.getpid():  # A forked child.
        return
    profiler.stop()
    summary = summarize(profiler)
    text = tables.as_text(summary)
    try:
        if path:
            files.write(summary, path)
    except OSError as error:
        text += f"\n\ntowpath: cannot write the profile: {error}"
        _engine.fail_at_exit()
    for stream in sys.stdout, sys.stderr:  # The program may have closed or replaced either.
        with suppress(Exception):
            stream.flush()
    with suppress(Exception):
        print(f"\n{text}", file=sys.__stderr__, flush=True)
