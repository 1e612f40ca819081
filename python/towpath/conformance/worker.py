"""The processes that run a library's code. `host` is the other end of their socket.

They form a stack, of which only the top listens: a process that forks waits for its child, and
reports how it ended. So a library is imported once, and a crash loses only what came after that.
Beneath the stack, a keeper kills it all when the socket closes, however the suite itself ended.
"""

import ctypes
import gc
import json
import os
import resource
import select
import signal
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from towpath.conformance import check, shims  # noqa: F401  Every case needs them.
from towpath.conformance._reference import Malformed
from towpath.conformance.reference.memory import Unreadable
from towpath.conformance.rules import Violation

_PR_SET_CHILD_SUBREAPER = 36


def main(channel: int) -> None:
    os.set_inheritable(channel, False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    warnings.simplefilter("ignore")
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if group := os.fork():
        _keep(channel, group)
    else:
        os.setpgid(0, 0)
        _serve(channel)


def _keep(channel: int, group: int) -> None:
    with suppress(OSError):  # The child does the same, and either may be first.
        os.setpgid(group, group)
    poll = select.poll()
    poll.register(channel, select.POLLRDHUP)
    poll.poll()
    with suppress(ProcessLookupError, ChildProcessError):
        os.killpg(group, signal.SIGKILL)
        while True:
            os.waitpid(-group, 0)
    os._exit(0)


def _serve(channel: int) -> None:
    def reply(**message: Any) -> None:
        # A process that dies may leave half a line, which the first newline ends.
        os.write(channel, f"\n{json.dumps(message)}\n".encode())

    # As a module's globals, a case's names end with the interpreter as a script's do.
    names = vars(sys.modules.setdefault("towpath_case", ModuleType("towpath_case")))
    reply(pid=os.getpid())
    with open(channel, "rb", closefd=False) as commands:
        for line in commands:
            pid, verb, source = json.loads(line)
            if pid != os.getpid():  # It was sent to a child that has died since.
                continue
            if verb == "exit":
                return
            if verb == "fork":
                reply(**_fork())
            elif verb == "clear":
                names.clear()
                gc.collect()
                gc.freeze()  # The collections of a case then look only at what it makes.
                reply()
            else:
                reply(**_run(verb, source, names))


def _fork() -> dict[str, Any]:
    """Answers in the child at once, and in the parent when the child has ended."""
    if not _can_fork():
        return {}
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it is ignored, a child leaves no status.
    if child := os.fork():
        return {"status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}
    return {"pid": os.getpid()}


def _can_fork() -> bool:
    """A thread that is left behind may hold a lock. jemalloc's own are prepared for a fork."""
    try:
        threads = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
    except OSError:
        return False
    return sum(not name.startswith("jemalloc_bg") for name in threads) == 1


def _run(verb: str, source: str, names: dict[str, Any]) -> dict[str, Any]:
    try:
        value = eval(compile(source, "<case>", verb), names)
    except SystemExit:
        raise
    except Violation as violation:
        return {"error": str(violation), "rule": violation.rule}
    except Malformed as flaw:
        return {"error": str(flaw), "rule": "structure"}
    except Unreadable as error:
        return {"error": str(error), "unreadable": True}
    except BaseException as error:  # A panic in Rust is no Exception.
        return {"error": check.explain(error)}
    return {"value": value}
