"""Runs a function's steps on nodes in the place of values, to get the graph of what it computes.

Both sides of a branch are followed to where they meet, and each variable in which they differ
becomes a `Choice`. Handlers are never reached: whoever runs the graph gives up on any exception.
"""

import functools
from collections.abc import Mapping, Sequence
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from typing import Any

from towpath.rules.callbacks import branches, bytecode, flow, functions
from towpath.rules.callbacks.branches import Paused
from towpath.rules.callbacks.expressions import After, Call, Choice, Closure, Constant, Node, Raise
from towpath.rules.callbacks.machine import Generator, Loop, Machine, Yield
from towpath.rules.rule import Kind, decline

MAX_STEPS = 5_000

_NOTHING = Constant(None)


def trace(
    function: Any, arguments: Sequence[Node], keywords: Mapping[str, Node] | None = None
) -> Node:
    """The graph of a call of `function`, which is any callable or a node that stands for one."""
    bytecode.require_unwatched()
    try:
        callee = function if isinstance(function, Node) else Constant(function)
        return _Tracer().call(callee, arguments, keywords or {})
    except RecursionError:
        decline(Kind.FUNCTION, "a function that recurses or nests deeply")


class _Tracer:
    def __init__(self) -> None:
        self.steps_left = MAX_STEPS
        self.evaluations = branches.Evaluations()

    def call(self, function: Node, arguments: Sequence[Node], keywords: Mapping[str, Node]) -> Node:
        value = function.value if isinstance(function, Constant) else None
        if type(value) is functools.partial:
            named = {key: Constant(each) for key, each in value.keywords.items()}
            arguments = [*map(Constant, value.args), *arguments]
            return self.call(Constant(value.func), arguments, {**named, **keywords})
        if functions.is_followed(value):
            named = {key: Constant(each) for key, each in (value.__kwdefaults__ or {}).items()}
            return self._inline(functions.closure_of(value), named, arguments, keywords)
        if isinstance(function, Closure):
            return self._inline(function, {}, arguments, keywords)
        match arguments:
            case [Generator(body)] if (value is any or value is all) and not keywords:
                return _search(body, wanted=value is any)
        return Call(function, tuple(arguments), keywords)

    def _inline(
        self,
        function: Closure,
        named_defaults: Mapping[str, Node],
        arguments: Sequence[Node],
        keywords: Mapping[str, Node],
    ) -> Node:
        code = function.code
        is_expression = code.co_name == "<genexpr>"
        if code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR) and not is_expression:
            decline(Kind.FUNCTION, "a generator")
        last_first = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(last_first, function.defaults[::-1], strict=False), **named_defaults)
        variables = {**function.cells, **functions.bind(code, defaults, arguments, keywords)}
        frame = _Frame(self, function)
        body = frame.run(0, Machine(function, self.call, variables), len(frame.steps))
        return Generator(body) if is_expression else body


def _search(body: Node, *, wanted: bool) -> Node:
    """`any` or `all` of what a generator yields."""
    match body:
        case Yield(value, rest):
            found, further = Constant(wanted), _search(rest, wanted=wanted)
            return Choice(value, found, further) if wanted else Choice(value, further, found)
        case Choice(condition, then, otherwise):
            return Choice(
                condition, _search(then, wanted=wanted), _search(otherwise, wanted=wanted)
            )
        case After(first, then):
            return After(first, _search(then, wanted=wanted))
    return Constant(not wanted)


class _Frame:
    """One call of one function."""

    def __init__(self, tracer: _Tracer, function: Closure) -> None:
        self.tracer = tracer
        self.steps = bytecode.decode(function.code)
        self.labels = {step.target for step in self.steps}
        yields = any(step.name == "yield" for step in self.steps)
        self.meetings = {} if yields else flow.meeting_points(self.steps)
        self.runs: dict[object, Node] = {}

    def run(self, position: int, machine: Machine, stop: int) -> Node:
        """What happens from `position` until `stop`. Paths that are alike get the same node."""
        key = (position, stop, frozenset(machine.slots().items()))
        if key not in self.runs:
            machine = machine.fork()
            result = self._advance(position, machine, stop)
            self.runs[key] = self.tracer.evaluations.after(machine.computed, result)
        return self.runs[key]

    def _advance(self, position: int, machine: Machine, stop: int) -> Node:
        while position != stop:
            self.tracer.steps_left -= 1
            if self.tracer.steps_left < 0:
                decline(Kind.FUNCTION, "a function with many paths or long loops")
            step, following = self.steps[position], position + 1
            match step.name:
                case "return":
                    return machine.pop()
                case "raise":
                    return Raise()
                case "yield":
                    value, machine.stack[-1] = machine.stack[-1], _NOTHING
                    return Yield(value, self.run(following, machine, stop))
                case "jump" | "next":
                    if step.name == "jump" or not machine.next(step.argument):
                        following = step.target or 0
                case "branch":
                    sides = [following, step.target or 0][:: -1 if step.argument else 1]
                    condition = machine.pop()
                    if (truth := _known_truth(condition)) is not None:
                        following = sides[not truth]
                    else:
                        following = self.meetings.get(position, stop)
                        then, otherwise = (self.run(side, machine, following) for side in sides)
                        paths = branches.choose(condition, then, otherwise)
                        if following == stop:
                            return paths
                        self._merge(paths, machine)
                case _:
                    machine.execute(step)
            position = following
            if position in self.labels:
                return self.run(position, machine, stop)
        return Paused(machine.slots())

    def _merge(self, paths: Node, machine: Machine) -> None:
        """A variable that only some paths set is unset afterwards."""
        ends, project = branches.ends(paths), self.tracer.evaluations.project
        slots: dict[str | int, Node] = {}
        merged: list[Node] = []
        for name in [name for name in ends[0].slots if all(name in end.slots for end in ends)]:
            values = {end.slots[name] for end in ends}
            if len(values) == 1:
                slots[name] = values.pop()
                continue
            if any(isinstance(value, Loop) for value in values):
                decline(Kind.FUNCTION, "a loop whose length is not known")
            slots[name] = project(paths, name, whole=not merged)
            merged.append(slots[name])
            machine.shared |= values
        machine.restore(slots)
        machine.computed += merged or [project(paths, None, whole=True)]


def _known_truth(condition: Node) -> bool | None:
    plain = (type(None), bool, int, float, str, tuple)
    is_known = isinstance(condition, Constant) and type(condition.value) in plain
    return bool(vars(condition)["value"]) if is_known else None
