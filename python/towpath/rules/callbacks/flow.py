"""Where the paths through a function's steps part and meet again."""

import functools
import operator
from collections.abc import Sequence

from towpath.rules.callbacks.bytecode import Step


def meeting_points(steps: Sequence[Step]) -> dict[int, int]:
    """For each branch, the first step that both its sides reach, or else `len(steps)`."""
    end = len(steps)
    # Bit j of `unavoidable[i]` says that every path from step i to the end passes step j.
    unavoidable = [(2 << end) - 1] * end + [1 << end]
    changed = True
    while changed:
        changed = False
        for position in reversed(range(end)):
            ahead = (unavoidable[each] for each in _successors(steps, position))
            passed = functools.reduce(operator.and_, ahead) | 1 << position
            changed |= passed != unavoidable[position]
            unavoidable[position] = passed
    owners = {passed: position for position, passed in enumerate(unavoidable)}
    return {
        position: owners.get(unavoidable[position] & ~(1 << position), end)
        for position, step in enumerate(steps)
        if step.name == "branch"
    }


def _successors(steps: Sequence[Step], position: int) -> list[int]:
    step = steps[position]
    if step.name in ("return", "raise"):
        return [len(steps)]
    if step.target is None:
        return [position + 1]
    return [step.target] if step.name == "jump" else [step.target, position + 1]
