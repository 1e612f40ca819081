"""The report as one HTML page, which needs no script and no other file."""

from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path

from towpath.conformance import summary
from towpath.conformance.cases import TITLES
from towpath.conformance.results import Pair, Result
from towpath.conformance.suite import Report

_STYLES = ("shared", "copied", "refused", "known", "violation")


def render(report: Report) -> str:
    pairs = summary.by_pair(report)
    anchors = {pair: f"pair-{number}" for number, pair in enumerate(pairs)}
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        "<title>Data exchange between libraries</title>",
        f"<style>\n{Path(__file__).with_suffix('.css').read_text()}</style>",
        "<h1>Data exchange between libraries</h1>",
        _tag(summary.verdict(report), f"verdict {'shared' if report.is_clean else 'violation'}"),
        *(f"<p>{escape(line)}</p>" for line in [summary.tally(report), *summary.versions(report)]),
        *(f"<p>{_tag(line, 'violation')}</p>" for line in summary.troubles(report)),
        f"<p>{escape(summary.LEGEND)} Choose an entry to see its cases.</p>",
        f"<p>{' '.join(_tag(style, style) for style in _STYLES)}</p>",
    ]
    for matrix in summary.matrices(report):
        lines += _matrix(matrix, pairs, anchors)
        for pair, results in pairs.items():
            if pair.protocol == matrix.protocol:
                lines += _pair(pair, results, anchors[pair])
    return "\n".join([*lines, *_findings(report), "</html>\n"])


def _tag(text: str, style: str) -> str:
    return f'<span class="tag {style}">{escape(text)}</span>'


def _style(result: Result) -> str:
    return "violation" if result.fails else "known" if result.known else result.outcome


def _matrix(
    matrix: summary.Matrix, pairs: dict[Pair, list[Result]], anchors: dict[Pair, str]
) -> Iterator[str]:
    yield f'<h2>{TITLES[matrix.protocol]}</h2>\n<div class="scroll"><table class="matrix">'
    heads = "".join(f'<th scope="col">{escape(name)}</th>' for name in matrix.consumers)
    yield f"<tr><th>from &darr; to &rarr;</th>{heads}</tr>"
    for producer in matrix.producers:
        yield f'<tr><th scope="row">{escape(producer)}</th>'
        for consumer in matrix.consumers:
            pair = Pair(matrix.protocol, producer, consumer)
            if entry := matrix.entries.get((producer, consumer)):
                yield _entry(entry, pairs[pair], anchors[pair])
            else:
                yield "<td></td>"
        yield "</tr>"
    yield "</table></div>"


def _entry(entry: summary.Entry, results: list[Result], anchor: str) -> str:
    counts = Counter(map(_style, results))
    present = [style for style in _STYLES if counts[style]]
    bar = "".join(f'<i class="{style}" style="flex:{counts[style]}"></i>' for style in present)
    title = ", ".join(f"{counts[style]} {style}" for style in present)
    style = present[-1] if counts["known"] or counts["violation"] else entry.outcome
    link = f'<a href="#{anchor}">{entry.label}</a>'
    return f'<td class="{style}" title="{title}">{link}<div class="bar">{bar}</div></td>'


def _pair(pair: Pair, results: list[Result], anchor: str) -> Iterator[str]:
    yield f'<section class="pair" id="{anchor}">'
    yield f"<h3>{escape(pair.producer)} &rarr; {escape(pair.consumer)}</h3>"
    yield "<table><tr><th>Case</th><th>Outcome</th><th>Detail</th></tr>"
    for result in sorted(results, key=lambda it: (not it.rule, it.outcome == "skipped")):
        detail = escape(result.detail)
        if result.rule:
            detail = f"<details><summary>{detail}</summary>{_violation(result)}</details>"
        outcome = f'<td class="{_style(result)}">{result.outcome}{"*" * bool(result.known)}</td>'
        yield f"<tr><td>{escape(result.cell.name)}</td>{outcome}<td>{detail}</td></tr>"
    yield "</table></section>"


def _violation(result: Result) -> str:
    return f"<p>{escape(summary.breach(result))}</p><pre>{escape(result.reproduction)}</pre>"


def _findings(report: Report) -> Iterator[str]:
    findings = sorted(summary.findings(report), key=lambda finding: not finding.example.fails)
    if findings or report.fixed:
        yield "<h2>Faults</h2>"
    for finding in findings:
        example, title = finding.example, finding.title
        _, producer, consumer = example.cell.pair
        instance = f"{producer} to {consumer}, {example.cell.name}: {example.detail}"
        yield f"<details{' open' * example.fails}><summary>{_tag(title, _style(example))}"
        yield f"{escape(example.known)}</summary>"
        yield f"<p>Cases: {escape(', '.join(finding.cases))}.</p><p>{escape(instance)}</p>"
        yield f"{_violation(example)}</details>"
    for fault in report.fixed:
        title = _tag(f"Fixed: {fault.library} no longer breaks {fault.rule}", "shared")
        yield f"<p>{title} {escape(fault.note)}</p>"
