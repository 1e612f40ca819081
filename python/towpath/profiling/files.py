"""`--profile-out`: the profile as a JSON or an HTML file."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from towpath import _engine
from towpath.profiling import tables
from towpath.profiling.summary import Summary


def choose(option: str, given: str) -> Path:
    """Finds what is wrong before the program runs, and perhaps changes folder."""
    path = Path(os.path.abspath(given))
    if path.suffix.lower() not in (".json", ".html"):
        raise ValueError(f"{option} must end in .json or .html, not {given!r}")
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise ValueError(f"{option} cannot be {given!r}: it is a folder, or is not in one")
    if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
        raise ValueError(f"{option} cannot be {given!r}: permission denied")
    return path


def write(summary: Summary, path: Path) -> None:
    if path.suffix.lower() == ".json":
        text = json.dumps({"towpath": _engine.VERSION, **asdict(summary)}, indent=1) + "\n"
    else:
        text = tables.as_page(summary)
    path.write_text(text, encoding="utf-8")
