"""The fenced blocks of the README and the docs."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A block with no language that comes straight after another is what that one prints.
_EXAMPLE = re.compile(
    r"^ *```(?P<language>.*)\n(?P<text>(?s:.*?))^ *```$"
    r"(?P<shown>\s*^ *```\n(?P<printed>(?s:.*?))^ *```$)?",
    re.M,
)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str
    printed: str | None

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks_in(page, text):
    for found in _EXAMPLE.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        printed = found["shown"] and textwrap.dedent(found["printed"])
        yield Block(page, line, found["language"], textwrap.dedent(found["text"]), printed)


BLOCKS = [block for page in PAGES for block in blocks_in(page.name, page.read_text())]


def block_with(page, phrase):
    """The only block of the page that has the phrase."""
    found = [block for block in BLOCKS if block.page == page and phrase in block.text]
    assert len(found) == 1, f"{len(found)} blocks of {page} have {phrase!r}"
    return found[0]
