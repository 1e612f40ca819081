"""Usage: python -m tools.calls_page > docs/calls.md"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

import towpath
from tools.calls_page import examples
from tools.calls_page.reasons import home_of, reasons_by_module
from towpath.rules import hooks
from towpath.rules.rule import Rule

INTRODUCTION = """\
# Accelerated calls

`make calls-page` writes this page from the rules' source and from a run of each example on
pandas {pandas} and NumPy {numpy}. [Fast paths](fast-paths.md) gives the overview.

A call is fast in some of its **steps**, which are pandas' own functions or [NumPy's](numpy.md).
A step declines, and stock runs, for the reasons listed under it.
`stats()` gives the same words, with the name of a type
or an option for each "…". Every step also declines an input below its threshold, an argument that
it does not know, and a value that the engine cannot represent.

In the examples, `df` has the columns `key` and `text` (`str`), `group` and `count` (`int64`),
`number` (`float64`) and `time`. `x` is a matrix of floats, and `k` a flat array of integers.
"""


def short(module: str) -> str:
    return module.removeprefix("towpath.").removeprefix("rules.")


def link(text: str, module: str) -> str:
    return f"[{text}](#{short(module).replace('.', '')})"


def cell(text: str) -> str:
    return text.replace("|", r"\|")


def listed(reasons: set[str]) -> str:
    return re.sub(r"([*_<])", r"\\\1", "; ".join(sorted(reasons)))


def calls(homes: dict[str, str]) -> Iterator[str]:
    for area, expressions in examples.AREAS.items():
        yield f"\n### {area}\n\n| Call | Its fast steps |\n|---|---|"
        for expression in expressions:
            steps = examples.fast_steps(expression) & homes.keys()
            if not steps:
                print(f"No step ran fast in {expression}", file=sys.stderr)
            links = ", ".join(link(step, homes[step]) for step in sorted(steps)) or "None"
            yield f"| `{cell(expression)}` | {links} |"


def steps(rules: list[Rule]) -> Iterator[str]:
    rows: defaultdict[str, dict[tuple[int, str], list[str]]] = defaultdict(dict)
    shared: defaultdict[str, set[str]] = defaultdict(set)
    for rule in rules:
        found, home = reasons_by_module(rule), home_of(rule)
        text = listed(found.pop(home, set()) | {f"the argument {name}" for name in rule.without})
        for module, reasons in found.items():
            shared[module] |= reasons
        if found:
            links = ", ".join(link(short(module), module) for module in sorted(found))
            text += f"{'. ' if text else ''}Shared: {links}"
        rows[home].setdefault((rule.min_rows, text), []).append(f"`{rule.step}`")
    for module in sorted(rows.keys() | shared.keys(), key=short):
        yield f"\n### {short(module)}"
        if module in rows:
            yield "\n| Step | Threshold | Declines |\n|---|--:|---|"
        for (threshold, text), names in rows.get(module, {}).items():
            yield f"| {', '.join(sorted(set(names)))} | {threshold:,} | {cell(text)} |"
        if module in shared:
            yield f"\nShared: {listed(shared[module])}."


def main() -> None:
    towpath.install(threads=2, min_rows=0)
    rules = [rule for rule in hooks.placed_rules() if rule.counted]
    rules.sort(key=lambda rule: rule.step)
    versions = {each.__name__: ".".join(each.__version__.split(".")[:2]) for each in (pd, np)}
    print(INTRODUCTION.format(**versions))
    print("## Calls", *calls({rule.step: home_of(rule) for rule in rules}), sep="\n")
    print("\n## Steps", *steps(rules), sep="\n")


if __name__ == "__main__":
    main()
