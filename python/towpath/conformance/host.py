"""Drives a stack of worker processes, and turns their crashes and hangs into exceptions."""

import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); channel = int(sys.argv[2]);"
    "del sys.argv[1:]; from towpath.conformance.worker import main; main(channel)"
)
# These start their threads when they are loaded, and a process with threads is not forked. pandas,
# and so TensorFlow, loads numexpr if it is installed.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "NUMEXPR_NUM_THREADS": "1"}
_GRACE = 60.0  # Seconds for what runs no library's code: a start, a fork, a kill.
_TICK = 0.05  # Seconds between looks at a process that has not answered.


class Lost(Exception):
    """The top process is gone. `outcome` is "crashed" or "hung"."""

    def __init__(self, outcome: str, detail: str) -> None:
        super().__init__(detail)
        self.outcome = outcome


class Closed(Exception):
    """The host was closed while it was in use."""


class Reply(NamedTuple):
    value: Any = None
    error: str = ""
    rule: str = ""  # If the error is a violation.
    unreadable: bool = False


@dataclass
class _Process:
    pid: int
    setups: list[str]  # What it and its ancestors have run.
    is_worker: bool = False


def _busy_seconds(pid: int) -> float | None:
    """The processor time of a process, if it is running or waiting for a core."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        if fields[0] == b"R":
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return None


class Host:
    """One thread uses it at a time, but any may close it."""

    def __init__(self) -> None:
        self._stack: list[_Process] = []
        self._keeper: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self.worker_is_fork = True  # Else the imports left threads, and each worker repeats them.

    def open(self, setups: list[str], timeout: float) -> Reply:
        """Puts a worker on top that has run `setups`, on as much of the stack as fits them."""
        while self._stack and not self._fits(self._stack[-1], setups):
            self.discard()
        if not self._stack:
            self._start()
        for setup in setups[len(self._stack[-1].setups) :]:
            self._fork()
            self._stack[-1].setups.append(setup)
            if (reply := self.run(setup, timeout)).error:
                self.discard()
                return reply
        self.worker_is_fork = self._fork()
        self._stack[-1].is_worker = True
        return Reply()

    @property
    def has_worker(self) -> bool:
        return bool(self._stack) and self._stack[-1].is_worker

    def run(self, source: str, timeout: float, verb: str = "exec") -> Reply:
        """`verb` is "exec", "eval", or "clear" to forget every name."""
        message = self._ask(verb, source, timeout)
        if "status" in message:
            raise Lost("crashed", self._obituary(message["status"]))
        return Reply(**message)

    def exit(self, timeout: float) -> None:
        """Ends the worker as a program ends, with its exit handlers and destructors."""
        if status := self._ask("exit", "", timeout)["status"]:
            raise Lost("crashed", f"at exit: {self._obituary(status)}")

    def discard(self) -> None:
        """Kills the top process."""
        if len(self._stack) > 1:
            with suppress(ProcessLookupError):
                os.kill(self._stack[-1].pid, signal.SIGKILL)
            while (message := self._receive(_GRACE)) is not None:
                if "status" in message:
                    self._stack.pop()
                    return
        self._stop()

    def close(self) -> None:
        """Returns when every process has ended."""
        self._is_closed = True
        if keeper := self._keeper:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            keeper.wait()

    def dispose(self) -> None:
        """Closes the host and its files, once no thread uses it."""
        self._is_closed = True
        self._stop()

    @staticmethod
    def _fits(process: _Process, setups: list[str]) -> bool:
        return not process.is_worker and process.setups == setups[: len(process.setups)]

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._log_start, self._pending = 0, b""
        path = [entry for entry in sys.path if isinstance(entry, str)]
        with theirs:
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, json.dumps(path), str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=os.environ | _ENVIRONMENT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C reaches only the suite, which then ends them.
            )
        if (greeting := self._receive(_GRACE)) is None:
            raise RuntimeError(f"cannot start a worker: {self._last_words()}")
        self._stack = [_Process(greeting["pid"], [])]

    def _stop(self) -> None:
        self._stack = []
        if self._keeper:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            self._log.close()
            self._keeper.wait()
            self._keeper = None

    def _fork(self) -> bool:
        message = self._ask("fork", "", _GRACE)
        if "status" in message:
            raise Lost("crashed", self._obituary(message["status"]))
        if message:
            self._stack.append(_Process(message["pid"], list(self._stack[-1].setups)))
        return bool(message)

    def _ask(self, verb: str, source: str, timeout: float) -> dict[str, Any]:
        if verb == "clear":
            self._log_start = os.fstat(self._log.fileno()).st_size
        with suppress(OSError):  # Then nothing is received either.
            self._socket.sendall(json.dumps([self._stack[-1].pid, verb, source]).encode() + b"\n")
        message = self._await(timeout)
        if message is None:
            self.discard()
            raise Lost("hung", "no answer before the timeout")
        if "status" in message:
            self._stack.pop()
        return message

    def _await(self, timeout: float) -> dict[str, Any] | None:
        """A wait for a core counts as a quarter, so that a busy machine is not taken for a hang."""
        before = message = None
        while timeout > 0 and (message := self._receive(_TICK)) is None:
            now = _busy_seconds(self._stack[-1].pid)
            worked = _TICK if now is None or before is None else now - before
            timeout -= min(max(worked, _TICK / 4), _TICK)
            before = now
        return message

    def _receive(self, timeout: float) -> dict[str, Any] | None:
        deadline = time.monotonic() + timeout
        poll = select.poll()
        poll.register(self._socket, select.POLLIN)
        while True:
            while b"\n" in self._pending:
                line, _, self._pending = self._pending.partition(b"\n")
                with suppress(ValueError):
                    return dict(json.loads(line))
            data = b""
            if not self._is_closed and poll.poll(1000 * max(deadline - time.monotonic(), 0)):
                with suppress(OSError):
                    data = self._socket.recv(65536)
            if self._is_closed:
                raise Closed
            if not data:
                return None
            self._pending += data

    def _obituary(self, status: int) -> str:
        cause = signal.strsignal(-status) if status < 0 else f"Exit status {status}"
        return f"{cause}: {words}" if (words := self._last_words()) else str(cause)

    def _last_words(self) -> str:
        """The line of the output that is most likely to say what went wrong."""
        start = max(os.fstat(self._log.fileno()).st_size - 65536, self._log_start)
        output = os.pread(self._log.fileno(), 65536, start).decode(errors="replace")
        # The time and the thread that open a line of Abseil's log would differ in every run.
        lines = [re.sub(r"^[A-Z\d][^]]*:\d+\] ", "", line.strip()) for line in output.splitlines()]
        clues = ("what():", "Check failed", "Fatal", "panicked", "Assertion")
        telling = [line for line in lines if any(clue in line for clue in clues)]
        return [*telling, *filter(None, reversed(lines)), ""][0]
