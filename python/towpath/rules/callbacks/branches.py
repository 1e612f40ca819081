"""Puts the two sides of a branch together, so that the graph grows as the function does."""

from collections.abc import Iterable, Iterator, Mapping

from towpath.rules.callbacks.expressions import After, Choice, Closure, Constant, Node, Unary


class Paused(Node):
    """The end of a path that meets another: each variable by name, and the stack by position."""

    slots: Mapping[str | int, Node]


def operands(node: Node) -> Iterator[Node]:
    for field in () if isinstance(node, Constant | Closure | Paused) else vars(node).values():
        if isinstance(field, Node):
            yield field
        elif isinstance(field, tuple | Mapping):
            yield from field.values() if isinstance(field, Mapping) else field


class Evaluations:
    """Sees to it that whatever the function computes, its graph does, since any of it may raise."""

    def __init__(self) -> None:
        self._certain: dict[Node, frozenset[Node]] = {}

    def after(self, computed: Iterable[Node], result: Node) -> Node:
        for node in reversed(list(computed)):
            if node not in self.certain(result):
                result = After(node, result)
        return result

    def certain(self, node: Node) -> frozenset[Node]:
        """The nodes that evaluating `node` evaluates, on whichever path."""
        if node not in self._certain:
            parts = [self.certain(each) for each in operands(node)]
            if isinstance(node, Choice):
                parts = [parts[0], parts[1] & parts[2]]
            self._certain[node] = frozenset([node]).union(*parts)
        return self._certain[node]

    def project(self, paths: Node, slot: str | int | None, *, whole: bool) -> Node:
        """`paths` with one slot, or None, at each end. A `whole` one keeps all they compute."""
        done: dict[Node, Node] = {}

        def visit(node: Node) -> Node:
            if node not in done:
                if isinstance(node, Choice):
                    done[node] = Choice(node.condition, visit(node.then), visit(node.otherwise))
                elif isinstance(node, After):
                    done[node] = self.after([node.first] if whole else [], visit(node.then))
                elif isinstance(node, Paused):
                    done[node] = Constant(None) if slot is None else node.slots[slot]
                else:
                    done[node] = node
            return done[node]

        return visit(paths)


def choose(condition: Node, then: Node, otherwise: Node) -> Node:
    """Makes one condition of tests that lead to the same two places, as `a and b or c` does."""
    for side in (then, otherwise):
        if isinstance(side, Choice):
            first, second = (_test_for(each, side) for each in (then, otherwise))
            if first and second:
                return Choice(Choice(condition, first, second), side.then, side.otherwise)
    return Choice(condition, then, otherwise)


def _test_for(node: Node, model: Choice) -> Node | None:
    """The condition with which `model` would be the same as `node`, if there is one."""
    if node in (model.then, model.otherwise):
        return Constant(node is model.then)
    if isinstance(node, Choice) and {node.then, node.otherwise} == {model.then, model.otherwise}:
        return node.condition if node.then is model.then else Unary("not", node.condition)
    return None


def ends(paths: Node) -> list[Paused]:
    waiting, seen = [paths], {paths: None}
    while waiting:
        node = waiting.pop()
        sides = [node.then] if isinstance(node, Choice | After) else []
        for side in [*sides, node.otherwise] if isinstance(node, Choice) else sides:
            if side not in seen:
                seen[side] = None
                waiting.append(side)
    return [node for node in seen if isinstance(node, Paused)]
