"""Runs a cell's lines in a worker, and keeps them as its reproduction."""

import re
import textwrap

from towpath.conformance.host import Host, Reply
from towpath.conformance.patience import Patience

_LINGER = "import time; time.sleep(0.3)"
_HELPERS = ("check", "reference", "shims")
_IMPORTS = {
    "suppress(": "from contextlib import suppress",
    "datetime.date": "import datetime",
    "Decimal('": "from decimal import Decimal",
}
_PRELUDE = "\n".join([*_IMPORTS.values(), f"from towpath.conformance import {', '.join(_HELPERS)}"])


class Transcript:
    def __init__(self, host: Host, setups: list[str], patience: Patience) -> None:
        self._host, self._patience = host, patience
        self._setups = [line for setup in dict.fromkeys(setups) for line in setup.splitlines()]
        self._lines: list[str] = []

    def begin(self) -> Reply:
        self._send("", "clear")
        return self._send("\n".join([*self._setups, _PRELUDE]), "exec")

    def run(self, source: str, verb: str = "exec") -> Reply:
        self._lines.append(source)
        return self._send(source, verb)

    def aside(self, source: str, verb: str = "eval") -> Reply:
        """Runs a line that is kept only if it is the one to fail."""
        reply = self.run(source, verb)
        if not reply.rule:
            self._lines.pop()
        return reply

    def tolerate_last(self) -> None:
        """The last line raised, and the reproduction has to go on."""
        self._lines[-1] = (
            f"with suppress(BaseException):\n{textwrap.indent(self._lines[-1], '    ')}"
        )

    def exit(self, linger: bool) -> None:
        """`linger` first gives the libraries' own threads a moment in which to crash it."""
        if linger:
            self.run(_LINGER)
        self._lines.append("# The interpreter ends here.")
        with self._patience.step("exit") as timeout:
            self._host.exit(timeout)

    def program(self) -> str:
        body = "\n".join(self._lines)
        imports = [line for clue, line in _IMPORTS.items() if clue in body]
        imports += dict.fromkeys(self._setups)
        if helpers := [helper for helper in _HELPERS if re.search(rf"\b{helper}\.", body)]:
            imports.append(f"from towpath.conformance import {', '.join(helpers)}")
        return "\n".join([*imports, body])

    def _send(self, source: str, verb: str) -> Reply:
        with self._patience.step(source) as timeout:
            return self._host.run(source, timeout, verb)
