"""Adds a profile up by call and by line, with what would help most first. It is also the JSON."""

import linecache
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from towpath.compat.declines import Kind
from towpath.profiling.places import Place
from towpath.profiling.profiler import Cost, Profiler

_NO_FAST_PATH = Kind.OPERATION.value, "no fast path"
_SMALL = Kind.SIZE.value, "small inputs"
_AROUND = "overhead", "the library's own work around the hooked steps"


@dataclass
class Cause:
    kind: str
    reason: str
    seconds: float = 0.0
    steps: int = 0

    def __str__(self) -> str:
        return f"{self.reason} ({self.kind})"


@dataclass(kw_only=True)
class Totals:
    fast_seconds: float
    stock_seconds: float
    fast_steps: int
    stock_steps: int
    reasons: list[Cause]


@dataclass
class Call(Totals):
    call: str


@dataclass
class Line(Totals):
    file: str
    line: int
    source: str
    calls: list[str]
    other_seconds: float  # Outside pandas and NumPy.


@dataclass
class Summary:
    seconds: float
    fast_seconds: float
    stock_seconds: float
    calls: list[Call]
    lines: list[Line]


def summarize(profiler: Profiler) -> Summary:
    by_call: defaultdict[str, list[Cost]] = defaultdict(list)
    by_line: defaultdict[tuple[str, int], dict[Place, Cost]] = defaultdict(dict)
    for place, cost in profiler.costs.copy().items():
        by_line[place.file, place.line][place] = cost
        if place.call:
            by_call[place.call].append(cost)
    calls = [Call(name, **vars(_add_up(costs))) for name, costs in by_call.items()]
    calls.sort(key=_by_gain)
    lines = [_line(file, number, costs) for (file, number), costs in by_line.items()]
    lines.sort(key=lambda line: (-line.stock_seconds, -line.other_seconds, -line.fast_seconds))
    fast, stock = (
        sum(each.fast_seconds for each in calls),
        sum(each.stock_seconds for each in calls),
    )
    return Summary(profiler.seconds, fast, stock, calls, lines)


def _by_gain(totals: Totals) -> tuple[float, float]:
    """Only time in stock can be won."""
    return -totals.stock_seconds, -totals.fast_seconds


def _line(file: str, number: int, costs: dict[Place, Cost]) -> Line:
    other = costs.pop(Place(file, number, ""), Cost()).unhooked_seconds
    places = sorted(costs, key=lambda place: _by_gain(_add_up([costs[place]])))
    source = linecache.getline(file, number).strip()
    calls = [place.call for place in places]
    return Line(file, number, source, calls, other, **vars(_add_up(costs.values())))


def _add_up(costs: Iterable[Cost]) -> Totals:
    causes: dict[tuple[str, str], Cause] = {}
    fast_seconds, fast_steps = 0.0, 0
    for cost in costs:
        fast_seconds += cost.fast_seconds
        fast_steps += cost.fast_steps
        for key, seconds, steps in _causes_of(cost):
            cause = causes.setdefault(key, Cause(*key))
            cause.seconds += seconds
            cause.steps += steps
    return Totals(
        fast_seconds=fast_seconds,
        stock_seconds=sum(cause.seconds for cause in causes.values()),
        fast_steps=fast_steps,
        stock_steps=sum(cause.steps for cause in causes.values()),
        reasons=sorted(causes.values(), key=lambda cause: -cause.seconds),
    )


def _causes_of(cost: Cost) -> Iterator[tuple[tuple[str, str], float, int]]:
    for reason in dict.fromkeys([*cost.declines, *cost.declined_seconds]):
        yield (reason.kind.value, reason.text), cost.declined_seconds[reason], cost.declines[reason]
    if not cost.unhooked_seconds:
        return
    if cost.fast_seconds or cost.declines:
        yield _AROUND, cost.unhooked_seconds, 0
    else:
        is_small = cost.small_seconds > cost.unhooked_seconds / 2
        yield _SMALL if is_small else _NO_FAST_PATH, cost.unhooked_seconds, 0
