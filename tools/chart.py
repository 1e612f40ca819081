"""Draws the first table of docs/benchmarks.md as the README's chart.

Usage: python -m tools.chart > docs/speed.svg
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
COLOURS = {"towpath": "#0b6e99", "Polars": "#e0a030", "DuckDB": "#9aa0a6"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 210, 60, 50, 14, 14

Speeds = dict[str, dict[str, float]]  # By benchmark, and then by engine.


def read_speeds(page: str) -> Speeds:
    table = re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE)[0]
    heading, _, *rows = (
        [c.strip(" *") for c in row.split("|")[1:-1]] for row in table.splitlines()
    )
    return {
        re.sub(r"\[(.*)\]\(.*\)", r"\1", row[0]): {
            engine: float(cell.removesuffix("x"))
            for engine in COLOURS
            if (cell := row[heading.index(engine)])
        }
        for row in rows
    }


def shape(tag: str, text: str = "", **attributes: object) -> ElementTree.Element:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    element = ElementTree.Element(tag, named)
    element.text, element.tail = text, "\n"
    return element


def legend() -> Iterator[ElementTree.Element]:
    yield shape("text", "Times as fast as stock, on two cores", x=16, y=28, font_weight="bold")
    for place, (engine, colour) in enumerate(COLOURS.items()):
        x = WIDTH - 90 * (len(COLOURS) - place)
        yield shape("rect", x=x, y=17, width=12, height=12, fill=colour)
        yield shape("text", engine, x=x + 17, y=28)


def bars(speeds: Speeds) -> Iterator[ElementTree.Element]:
    scale = (WIDTH - LEFT - RIGHT) / max(max(each.values()) for each in speeds.values())
    y = TOP
    for benchmark, engines in speeds.items():
        middle = y + BAR * len(engines) // 2 + 4
        yield shape("text", benchmark, x=LEFT - 10, y=middle, text_anchor="end")
        for engine, speed in engines.items():
            length = round(speed * scale)
            yield shape("rect", x=LEFT, y=y, width=length, height=BAR - 2, fill=COLOURS[engine])
            yield shape("text", f"{speed:.1f}x", x=LEFT + length + 5, y=y + 10, font_size=11)
            y += BAR
        y += GAP


def draw(speeds: Speeds) -> str:
    height = TOP + sum(BAR * len(engines) + GAP for engines in speeds.values())
    font = {"font_family": "sans-serif", "font_size": 13, "fill": "#202124"}
    chart = shape("svg", xmlns="http://www.w3.org/2000/svg", width=WIDTH, height=height, **font)
    chart.extend([shape("rect", width=WIDTH, height=height, fill="#fff"), *legend(), *bars(speeds)])
    return ElementTree.tostring(chart, "unicode")


if __name__ == "__main__":
    print(draw(read_speeds(PAGE.read_text())), end="")
