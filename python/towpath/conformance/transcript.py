"""Runs a cell's lines in a worker, and keeps them as its reproduction."""

import re
import textwrap

from towpath.conformance.host import LINGER, Host, Lost, Reply

_HELPERS = ("check", "reference", "shims")
_IMPORTS = {
    "suppress(": "from contextlib import suppress",
    "datetime.date": "import datetime",
    "Decimal('": "from decimal import Decimal",
}
_PRELUDE = "\n".join([*_IMPORTS.values(), f"from towpath.conformance import {', '.join(_HELPERS)}"])


class Patience:
    """How long a step may take: less, once it has hung, since it is then likely to again."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self._hung: set[str] = set()

    def for_step(self, source: str) -> float:
        has_hung = self._kind(source) in self._hung
        return min(self.timeout, max(self.timeout / 10, 1)) if has_hung else self.timeout

    def note_hang(self, source: str) -> None:
        self._hung.add(self._kind(source))

    @staticmethod
    def _kind(source: str) -> str:
        return source.partition("(")[0]


class Transcript:
    def __init__(self, host: Host, setups: list[str], patience: Patience) -> None:
        self._host, self._patience = host, patience
        self._setups = [line for setup in dict.fromkeys(setups) for line in setup.splitlines()]
        self._lines: list[str] = []

    def begin(self) -> Reply:
        self._host.run("", self._patience.timeout, "clear")
        return self._host.run("\n".join([*self._setups, _PRELUDE]), self._patience.timeout)

    def run(self, source: str, verb: str = "exec") -> Reply:
        self._lines.append(source)
        try:
            return self._host.run(source, self._patience.for_step(source), verb)
        except Lost as lost:
            if lost.outcome == "hung":
                self._patience.note_hang(source)
            raise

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
        if linger:
            self.run(LINGER)
        self._lines.append("# The interpreter ends here.")
        self._host.exit(self._patience.timeout)

    def program(self) -> str:
        body = "\n".join(self._lines)
        imports = [line for clue, line in _IMPORTS.items() if clue in body]
        imports += dict.fromkeys(self._setups)
        if helpers := [helper for helper in _HELPERS if re.search(rf"\b{helper}\.", body)]:
            imports.append(f"from towpath.conformance import {', '.join(helpers)}")
        return "\n".join([*imports, body])
