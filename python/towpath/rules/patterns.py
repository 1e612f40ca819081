"""Compiles a regular expression into the steps that `src/ops/text_pattern.h` describes.

Python's own parser reads it, and Python's own matcher says which characters each set holds. A
pattern passes on if it needs more than those steps, or if Arrow's RE2 could read it in another way.
"""

import functools
import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from towpath.compat.arrays import Array
from towpath.rules.per_value import quiet_stock
from towpath.rules.rule import pass_on

# These are private. Without them, each pattern declines.
_parser: Any = getattr(re, "_parser", None)
_compiler: Any = getattr(re, "_compiler", None)

_POINTS = 0x800  # Those of one or two bytes.
_STEP = np.dtype([("action", "i4"), ("number", "i4"), ("most", "i4"), ("members", "u1", _POINTS)])
_MOST_STEPS = 256
_MOST_GROUPS = 31
_NO_LIMIT = 2**31 - 1
_SETS = ("LITERAL", "NOT_LITERAL", "ANY", "IN", "CATEGORY")
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL | re.UNICODE | re.ASCII | re.VERBOSE
# A POSIX class, a count without a minimum or with a leading zero, and what pandas rewrites for RE2.
_AMBIGUOUS = re.compile(r"\[:|\{,|[{,]0\d|\\Z")


class Action(IntEnum):
    RUN = 0
    FORK = 1
    JUMP = 2
    MARK = 3
    START = 4
    END = 5
    BOUNDARY = 6
    DONE = 7


_PLACES = {
    "AT_BEGINNING": Action.START,
    "AT_BEGINNING_STRING": Action.START,
    "AT_END": Action.END,
}


class Pattern(NamedTuple):
    steps: Array  # As bytes.
    group_count: int
    is_wide: bool


@dataclass
class _Step:
    action: Action
    number: int
    most: int
    members: Any  # The parser's node for a set, or None.


@functools.lru_cache(32)
def compiled(
    source: str, flags: int, *, is_wide: bool, has_groups: bool = True, is_anchored: bool = False
) -> Pattern:
    """A wide pattern has Python's meaning beyond ASCII, and so must not stand in for RE2."""
    if flags & ~int(_FLAGS) or _AMBIGUOUS.search(source):
        pass_on()
    with quiet_stock():
        tree = _parser.parse(source, flags)
        group_count = tree.state.groups - 1 if has_groups else 0
        folds = tree.state.flags & re.IGNORECASE
        if group_count > _MOST_GROUPS or (folds and not source.isascii()):
            pass_on()  # The engines differ in which other letters fold to ASCII.
        program = _Program(tree.state, has_groups)
        if is_anchored:
            program.add(Action.START)
        program.add_all(tree, is_repeated=False)
        program.add(Action.DONE)
        return Pattern(program.pack(_POINTS if is_wide else 128), group_count, is_wide)


class _Program:
    def __init__(self, state: Any, has_groups: bool) -> None:
        self.state, self.has_groups = state, has_groups
        self.steps: list[_Step] = []

    def add(self, action: Action, number: int = 0, most: int = 0, members: Any = None) -> _Step:
        if len(self.steps) == _MOST_STEPS:
            pass_on()
        self.steps.append(_Step(action, number, most, members))
        return self.steps[-1]

    def add_all(self, nodes: Any, is_repeated: bool) -> None:
        """Each node is unpacked whole, so that one of an unknown shape raises, and declines."""
        for node in nodes:
            code, value = node
            kind = str(code)
            if kind in _SETS:
                self.add(Action.RUN, 1, 1, node)
            elif kind == "AT" and str(value) in _PLACES:
                self.add(_PLACES[str(value)])
            elif kind == "AT" and str(value) == "AT_BOUNDARY":
                self.add(Action.BOUNDARY, members=_parser.parse(r"\w")[0])
            elif kind == "SUBPATTERN":
                group, flags_on, flags_off, body = value
                if flags_on or flags_off:
                    pass_on()
                self._add_group(group, body, is_repeated)
            elif kind == "BRANCH":
                _, branches = value
                self._add_branches(branches, is_repeated)
            elif kind in ("MAX_REPEAT", "MIN_REPEAT"):
                least, most, body = value
                least, most = min(least, _NO_LIMIT), min(most, _NO_LIMIT)
                if kind == "MAX_REPEAT" and len(body) == 1 and str(body[0][0]) in _SETS:
                    self.add(Action.RUN, least, most, body[0])
                else:
                    self._add_repeat(body, least, most, kind == "MIN_REPEAT", is_repeated)
            else:
                pass_on()

    def pack(self, points: int) -> Array:
        """Sets are slow to list, so this waits until the whole pattern is accepted."""
        characters = "".join(map(chr, range(points)))
        packed = np.zeros(len(self.steps), _STEP)
        listed: dict[str, list[int]] = {}
        for i, step in enumerate(self.steps):
            packed[i] = step.action, step.number, step.most, 0
            if step.members is None:
                continue
            if (name := repr(step.members)) not in listed:
                alone = _compiler.compile(_parser.SubPattern(self.state, [step.members]))
                listed[name] = [match.start() for match in alone.finditer(characters)]
            packed["members"][i, listed[name]] = 1
        return packed.view(np.uint8)

    def _add_group(self, group: int | None, body: Any, is_repeated: bool) -> None:
        if group is None or not self.has_groups:
            self.add_all(body, is_repeated)
            return
        if is_repeated:
            pass_on()  # The engines differ in what it keeps from an earlier turn.
        self.add(Action.MARK, 2 * group)
        self.add_all(body, is_repeated)
        self.add(Action.MARK, 2 * group + 1)

    def _add_branches(self, branches: list[Any], is_repeated: bool) -> None:
        exits = []
        for branch in branches[:-1]:
            fork = self.add(Action.FORK)
            self.add_all(branch, is_repeated)
            exits.append(self.add(Action.JUMP))
            self._lead_here(fork)
        self.add_all(branches[-1], is_repeated)
        self._lead_here(*exits)

    def _add_repeat(
        self, body: Any, least: int, most: int, is_lazy: bool, is_repeated: bool
    ) -> None:
        if body.getwidth()[0] == 0:
            pass_on()  # The engines differ in when an empty turn ends a loop.
        is_repeated |= most > 1
        for _ in range(least):
            self.add_all(body, is_repeated)
        start, exits = len(self.steps), []
        for _ in range(1 if most == _NO_LIMIT else most - least):
            fork = self.add(Action.FORK)
            exits.append(self.add(Action.JUMP) if is_lazy else fork)
            self._lead_here(fork)
            self.add_all(body, is_repeated)
        if most == _NO_LIMIT:
            self.add(Action.JUMP, start)
        self._lead_here(*exits)

    def _lead_here(self, *steps: _Step) -> None:
        for step in steps:
            step.number = len(self.steps)
