"""Groups a report's results, for each of the forms in which it is shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from towpath.conformance.batch import NO_WORKER
from towpath.conformance.drivers import REFERENCE
from towpath.conformance.library import Library
from towpath.conformance.results import IDLE, OUTCOMES, Pair, Result
from towpath.conformance.rules import RULES
from towpath.conformance.suite import Report

SCHEMA = 1
LEGEND = (
    "Rows export and columns import. An entry is the pair's worst violation or else its commonest "
    "outcome, and how many of its cases had that. * marks a known fault."
)


class Entry(NamedTuple):
    """A pair's place in the matrix: its worst violation, or else its commonest outcome."""

    outcome: str
    cells: int
    total: int  # The cells that were not skipped.
    is_known: bool

    @property
    def label(self) -> str:
        return f"{self.outcome}{'*' * self.is_known} {self.cells}/{self.total}"


class Matrix(NamedTuple):
    protocol: str
    producers: list[str]
    consumers: list[str]
    entries: dict[tuple[str, str], Entry]


class Finding(NamedTuple):
    """The violations that have one culprit, one rule and one note. The plainest is first."""

    results: list[Result]

    @property
    def example(self) -> Result:
        return self.results[0]

    @property
    def title(self) -> str:
        example, count = self.example, len(self.results)
        return f"{example.culprit} breaks {example.rule} in {count} cell{'s' * (count > 1)}"

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(result.cell.name for result in self.results))


def by_pair(report: Report) -> dict[Pair, list[Result]]:
    pairs = defaultdict(list)
    for result in report.results:
        pairs[result.cell.pair].append(result)
    return pairs


def _entry(results: list[Result]) -> Entry:
    failures = [result for result in results if result.fails]
    violations = failures or [result for result in results if result.rule]
    counts = Counter(result.outcome for result in violations or results)
    outcome = max(counts, key=OUTCOMES.index) if violations else max(counts, key=counts.__getitem__)
    return Entry(outcome, counts[outcome], len(results), bool(violations and not failures))


def matrices(report: Report) -> list[Matrix]:
    entries: dict[str, dict[tuple[str, str], Entry]] = defaultdict(dict)
    for (protocol, producer, consumer), results in by_pair(report).items():
        if ran := [result for result in results if result.outcome != "skipped"]:
            entries[protocol][producer, consumer] = _entry(ran)
    names = [library.name for library in report.libraries]
    return [
        Matrix(
            protocol,
            [name for name in names if any(name == producer for producer, _ in found)],
            [name for name in names if any(name == consumer for _, consumer in found)],
            found,
        )
        for protocol, found in entries.items()
    ]


def findings(report: Report) -> list[Finding]:
    """Those that are known come first, so that the new ones end a log."""
    groups = defaultdict(list)
    for result in sorted(report.results, key=lambda result: REFERENCE not in result.cell.pair):
        if result.rule:
            groups[result.fails, result.culprit, result.rule, result.known].append(result)
    return [Finding(groups[key]) for key in sorted(groups)]


def troubles(report: Report) -> list[str]:
    """What kept a library, or a pair, from being tested."""
    lines = [
        f"{library.name} {library.trouble} on import: {library.detail}"
        for library in report.libraries
        if library.trouble
    ]
    apart = {
        " and ".join(sorted(result.cell.pair[1:])): result.detail
        for result in report.results
        if result.detail.startswith(NO_WORKER)
    }
    lines += [f"{names}: {detail}" for names, detail in apart.items()]
    tested = [it for it in report.libraries if not (it.is_reference or it.trouble)]
    return lines + [line for library in tested for line in _idleness(report, library)]


def _idleness(report: Report, library: Library) -> Iterator[str]:
    """A lack of violations says little of a library that exchanged nothing, or made nothing."""
    name = library.name
    if report.has_exchanged(library):
        own = [it for it in report.results if it.cell.pair.producer == name]
        results = [it for it in own if it.cell.case.name.endswith(" contiguous")]
        news = f"{name} exported none of its own arrays"
    else:
        results = [it for it in report.results if name in it.cell.pair[1:]]
        news = f"{name} exchanged nothing"
    if all(result.outcome in IDLE for result in results):
        for reason, _ in Counter(result.detail for result in results).most_common(1):
            yield f"{news}: {reason}"


def versions(report: Report) -> list[str]:
    tested = [it for it in report.libraries if not (it.is_reference or it.trouble)]
    names = [f"{library.name} {library.version}".strip() for library in tested]
    lines = [f"Tested: {', '.join(names) or 'nothing'}"]
    return lines + [
        f"The devices of {it.name}: {', '.join(it.devices)}" for it in tested if len(it.devices) > 1
    ]


def counts(report: Report) -> dict[str, int]:
    found = Counter(result.outcome for result in report.results)
    return {outcome: found[outcome] for outcome in (*OUTCOMES[1:], OUTCOMES[0])}


def tally(report: Report) -> str:
    listed = ", ".join(f"{count} {outcome}" for outcome, count in counts(report).items() if count)
    return f"{len(report.results)} cells{': ' * bool(listed)}{listed}."


def breach(result: Result) -> str:
    rule = RULES[result.rule]
    return f"{result.culprit} breaks {result.rule}: {rule.text} ({rule.source})"


def verdict(report: Report) -> str:
    new = sum(result.fails for result in report.results)
    known = sum(bool(result.known) for result in report.results)
    text = f"{new or 'No'} violation{'' if new == 1 else 's'}"
    text += f", besides {known} from known faults." if known else "."
    if untested := report.untested:
        text += f" Not tested: {', '.join(library.name for library in untested)}."
    return text


def to_json(report: Report) -> dict[str, Any]:
    """docs/conformance.md describes this. A change that breaks a reader raises `SCHEMA`."""
    broken = sorted({result.rule for result in report.results if result.rule})
    return {
        "schema": SCHEMA,
        "clean": report.is_clean,
        "counts": counts(report),
        "libraries": [
            {
                "name": library.name,
                "version": library.version,
                "devices": list(library.devices),
                "status": library.trouble or "loaded",
                "detail": library.detail,
            }
            for library in report.libraries
        ],
        "rules": {rule: RULES[rule]._asdict() for rule in broken},
        "fixed": [vars(fault) for fault in report.fixed],
        "cells": [_cell_json(result) for result in report.results],
    }


def _cell_json(result: Result) -> dict[str, Any]:
    violation = {
        "rule": result.rule,
        "culprit": result.culprit,
        "known": result.known or None,
        "reproduction": result.reproduction,
    }
    return {
        **result.cell.pair._asdict(),
        "case": result.cell.case.name,
        "device": result.cell.device,
        "outcome": result.outcome,
        "detail": result.detail,
        "violation": violation if result.rule else None,
    }
