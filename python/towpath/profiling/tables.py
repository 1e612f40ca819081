"""The profile's two tables, as plain text or as HTML that needs no script and no other file."""

import os
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from towpath.profiling.summary import Cause, Line, Summary, Totals
from towpath.rules.progress import printable

_ROWS_IN_TEXT = 15
_SOURCE_IN_TEXT = 70
_NOTHING = "No call of pandas or NumPy took long enough to be seen."


def as_text(summary: Summary) -> str:
    """The worst few rows, each with its main reason."""
    calls = [[*_times(each), each.call, _main_reason(each)] for each in summary.calls]
    lines = [
        [
            *_times(each),
            _seconds(each.other_seconds),
            _where(each),
            _excerpt(each),
            _main_reason(each),
        ]
        for each in summary.lines
    ]
    parts = [
        f"towpath profile: {_headline(summary)}",
        _columns(["stock s", "fast s", "call", "why in stock"], calls) if calls else _NOTHING,
        _columns(["stock s", "fast s", "other s", "line", "source", "why in stock"], lines),
    ]
    return "\n\n".join(filter(None, parts))


def _headline(summary: Summary) -> str:
    return (
        f"{summary.seconds:.2f} s in all, with {summary.fast_seconds:.2f} s in fast paths "
        f"and {summary.stock_seconds:.2f} s in stock pandas and NumPy"
    )


def _seconds(seconds: float) -> str:
    return f"{seconds:.3f}" if seconds else "-"


def _times(totals: Totals) -> list[str]:
    return [_seconds(totals.stock_seconds), _seconds(totals.fast_seconds)]


def _where(line: Line) -> str:
    return f"{os.path.basename(line.file)}:{line.line}"


def _excerpt(line: Line) -> str:
    source = line.source or ", ".join(line.calls)
    return source if len(source) <= _SOURCE_IN_TEXT else f"{source[: _SOURCE_IN_TEXT - 3]}..."


def _main_reason(totals: Totals) -> str:
    """The dearest, unless it is slight beside the fast time, and the dearest decline."""
    dearest = [cause for cause in totals.reasons[:1] if cause.seconds > totals.fast_seconds / 10]
    declines = [cause for cause in totals.reasons if cause.steps]
    return "; ".join(dict.fromkeys(map(str, [*dearest, *declines[:1]])))


def _columns(heads: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    shown = [heads, *([*map(printable, row)] for row in rows[:_ROWS_IN_TEXT])]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    sides = [">" if head.endswith(" s") else "<" for head in heads]
    lines = [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True)
        )
        for row in shown
    ]
    if len(rows) > _ROWS_IN_TEXT:
        lines.append(f"and {len(rows) - _ROWS_IN_TEXT} more")
    return "\n".join(map(str.rstrip, lines))


def as_page(summary: Summary) -> str:
    head = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        "<title>towpath profile</title>",
        "<style>:root { color-scheme: light dark; font-family: system-ui, sans-serif; }",
        "body { margin: 2rem auto; max-width: 84rem; padding: 0 1rem; }</style>",
        "<h1>towpath profile</h1>",
    ]
    return "\n".join([*head, as_fragment(summary), "</html>\n"])


def as_fragment(summary: Summary) -> str:
    """Every row and reason. Its styles apply to nothing else, so a notebook can show it."""
    longest = max((each.stock_seconds + each.fast_seconds for each in summary.calls), default=0)
    calls = (
        _row(each, longest, f"<td><code>{_text(each.call)}</code></td>") for each in summary.calls
    )
    lines = (_row(each, longest, *_line_cells(each)) for each in summary.lines)
    return "\n".join(
        [
            f"<style>\n{Path(__file__).with_suffix('.css').read_text()}</style>",
            f'<div class="towpath"><p>{_headline(summary)}. Most time in stock comes first.</p>',
            *(_table("By call", ["Call"], calls) if summary.calls else [f"<p>{_NOTHING}</p>"]),
            *_table("By line", ["Other s", "Line"], lines),
            "</div>",
        ]
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _table(title: str, own_heads: Sequence[str], rows: Iterator[str]) -> list[str]:
    heads = ['<i class="stock"></i> Stock s', '<i class="fast"></i> Fast s', *own_heads]
    cells = "".join(f"<th>{head}</th>" for head in ["", *heads, "Why in stock"])
    return [
        f"<h2>{title}</h2>\n<table><thead><tr>{cells}</tr></thead><tbody>",
        *rows,
        "</tbody></table>",
    ]


def _row(totals: Totals, longest: float, *own_cells: str) -> str:
    bar = "".join(
        f'<i class="{name}" style="width:{min(seconds / longest, 1):.1%}"></i>'
        for name, seconds in [("stock", totals.stock_seconds), ("fast", totals.fast_seconds)]
        if seconds
    )
    times = "".join(f'<td class="number">{each}</td>' for each in _times(totals))
    reasons = "".join(map(_cause, totals.reasons))
    cells = [f'<td><div class="bar">{bar}</div></td>', times, *own_cells, f"<td>{reasons}</td>"]
    return f"<tr>{''.join(cells)}</tr>"


def _line_cells(line: Line) -> list[str]:
    where = f'<span title="{_text(line.file)}">{_text(_where(line))}</span>'
    return [
        f'<td class="number">{_seconds(line.other_seconds)}</td>',
        f"<td><code>{_text(line.source)}</code>"
        f"<div><small>{where} &ensp;{_text(', '.join(line.calls))}</small></div></td>",
    ]


def _cause(cause: Cause) -> str:
    steps = f", {cause.steps:,} {'step' if cause.steps == 1 else 'steps'}" if cause.steps else ""
    return (
        f"<div><b>{cause.kind}</b> {_text(cause.reason)} "
        f"<small>{cause.seconds:.3f} s{steps}</small></div>"
    )
