"""The progress bar and the report, as text. Only a terminal gets the bar, or any colour."""

import os
import re
import shutil
import textwrap
import time
from collections.abc import Iterator
from typing import TextIO

from towpath.conformance import summary
from towpath.conformance.cases import TITLES
from towpath.conformance.results import Result
from towpath.conformance.suite import Report

_BOLD, _RED, _GREEN, _KNOWN = "1", "1;31", "32", "35"
_COLOURS = {"shared": _GREEN, "copied": "36", "refused": "33"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_CASES_SHOWN = 4


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def has_colour(stream: TextIO) -> bool:
    return _is_terminal(stream) and not os.environ.get("NO_COLOR")


class Progress:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream if _is_terminal(stream) else None
        self._done = self._total = 0
        self._drawn = 0.0

    def say(self, text: str) -> None:
        """Replaces the line."""
        if self._stream:
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{text[:width]:{width}}\r", end="", file=self._stream, flush=True)

    def start(self, total: int) -> None:
        self._total = total

    def advance(self) -> None:
        self._done += 1
        if self._done == self._total or time.monotonic() - self._drawn > 0.1:
            self._drawn = time.monotonic()
            filled = 40 * self._done // self._total
            self.say(f"[{'#' * filled:-<40}] {self._done}/{self._total} cells")


def explain(result: Result) -> str:
    """A violation: what happened, the rule, and the lines that reproduce it."""
    protocol, producer, consumer = result.cell.pair
    return (
        f"{producer} -> {consumer}, {protocol}, {result.cell.name}\n"
        f"{result.outcome}: {result.detail}\n"
        f"{summary.breach(result)}\n\n" + textwrap.indent(result.reproduction, "    ")
    )


class Writer:
    def __init__(self, report: Report, colour: bool) -> None:
        self._report, self._colour = report, colour

    def text(self, verbose: bool) -> str:
        parts = [self._libraries(), *map(self._matrix, summary.matrices(self._report))]
        parts += [textwrap.fill(summary.LEGEND, 100), *self._findings(verbose), self._ending()]
        return "\n\n".join(parts)

    def _paint(self, text: str, colour: str = "") -> str:
        """What a library says may hold control characters, which must not reach the terminal."""
        text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
        return f"\x1b[{colour}m{text}\x1b[0m" if self._colour and colour else text

    def _libraries(self) -> str:
        lines = [self._paint(line) for line in summary.versions(self._report)]
        lines += [self._paint(line, _RED) for line in summary.troubles(self._report)]
        return "\n".join(lines)

    def _matrix(self, matrix: summary.Matrix) -> str:
        rows = [[("", ""), *((name, _BOLD) for name in matrix.consumers)]]
        for producer in matrix.producers:
            entries = [matrix.entries.get((producer, consumer)) for consumer in matrix.consumers]
            rows.append([(producer, _BOLD), *map(self._entry, entries)])
        widths = [max(len(text) for text, _ in column) for column in zip(*rows, strict=True)]
        lines = [self._paint(TITLES[matrix.protocol], _BOLD)]
        for row in rows:
            cells = zip(row, widths, strict=True)
            padded = [self._paint(*cell) + " " * (width - len(cell[0])) for cell, width in cells]
            lines.append("  ".join(padded).rstrip())
        return "\n".join(lines)

    @staticmethod
    def _entry(entry: summary.Entry | None) -> tuple[str, str]:
        if entry is None:
            return "-", ""
        return entry.label, _KNOWN if entry.is_known else _COLOURS.get(entry.outcome, _RED)

    def _findings(self, verbose: bool) -> Iterator[str]:
        for finding in summary.findings(self._report):
            example, title, cases = finding.example, finding.title, finding.cases
            if example.known:
                yield self._paint(f"Known: {title}.", _KNOWN) + self._paint(f"\n  {example.known}")
            else:
                more = f", and {len(cases) - _CASES_SHOWN} more" * (len(cases) > _CASES_SHOWN)
                listed = f"\n  Cases: {', '.join(cases[:_CASES_SHOWN])}{more}"
                yield self._paint(f"VIOLATION: {title}.", _RED) + self._paint(listed)
            for result in finding.results if verbose else [example] * example.fails:
                yield self._paint(textwrap.indent(explain(result), "  "))
        for fault in self._report.fixed:
            title = f"Fixed: {fault.library} no longer breaks {fault.rule}."
            yield self._paint(title, _GREEN) + self._paint(f"\n  {fault.note}")

    def _ending(self) -> str:
        colour = _GREEN if self._report.is_clean else _RED
        return (
            f"{summary.tally(self._report)}\n{self._paint(summary.verdict(self._report), colour)}"
        )
