"""A plan for elements or rows, while it is written. `src/plan/row_plan.h` says how one runs.

An expression may have several types, each in some of the rows. So its value is a list of cases, and
an operation is compiled for each combination of its operands' cases. A combination that raises, or
that no plan can compute, becomes a fault, which matters only if a row gets there.
"""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from towpath._engine import Declined
from towpath.compat.declines import Reason
from towpath.rules.callbacks.expressions import Constant
from towpath.rules.rule import Kind, decline

EVERY_ROW = -1
ERROR = "an error, a warning or an overflow in the function"

# How a register holds each type.
PYTHON_KINDS: dict[str, type] = {"b": bool, "i": int, "f": float, "t": str}
NUMPY_KINDS: dict[str, type] = {"b": np.bool_, "i": np.int64, "f": np.float64}
STORAGE = {kind: key for kinds in (PYTHON_KINDS, NUMPY_KINDS) for key, kind in kinds.items()}

# Options of "logic" and "bitwise_i": bit 2a + b is the result.
AND, OR, XOR, NOT = 0b1000, 0b1110, 0b0110, 0b0001

_SLACK = bytes(32)
_MAX_INSTRUCTIONS = 1_000
_MAX_CASES = 10_000
# The operations that take a nanosecond or two for a row. The others take ten or more.
_QUICK = re.compile(r"(load|constant|choose|take)_.|(?!t_|power_f).*_[if]|logic|fault|round|sqrt")


@dataclass(frozen=True, eq=False)
class Computed:
    """Something of one type that differs from row to row."""

    kind: type


@dataclass(frozen=True, eq=False)
class Register(Computed):
    number: int


Term: TypeAlias = Constant | Computed
# The rows in which each of some registers is true, or false if its number is complemented.
Mask: TypeAlias = frozenset[int]


class Case(NamedTuple):
    mask: Mask
    term: Term


Value: TypeAlias = list[Case]


class Instruction(NamedTuple):
    name: str
    mask: int
    operands: tuple[int, ...]
    option: int
    source: object
    fault: str


class TooLongError(Exception):
    """Unlike `Declined`, it ends the whole plan from inside a branch."""


def kind_of(term: Term) -> type:
    return type(term.value) if isinstance(term, Constant) else term.kind


def storage_of(term: Term) -> str | None:
    """None for what no register can hold."""
    if isinstance(term, Constant) and type(term.value) is int and term.value.bit_length() > 63:
        return "i" if term.value == -(2**63) else None
    return STORAGE.get(kind_of(term))


def is_numpy(*terms: Term) -> bool:
    return any(kind_of(term) in NUMPY_KINDS.values() for term in terms)


def constant_of(term: Term, kind: type) -> Any:
    if not isinstance(term, Constant) or type(term.value) is not kind:
        decline(Kind.FUNCTION, f"an argument that is not a constant {kind.__name__}")
    return term.value


def unsupported(operation: str, *terms: Term) -> NoReturn:
    kinds = " and ".join(kind_of(term).__name__ for term in terms)
    decline(Kind.FUNCTION, f"a function that uses {operation} on {kinds or 'nothing'}")


def fold(function: Callable[..., Any], *terms: Term) -> Constant:
    """Lets Python compute with constants."""
    try:
        with np.errstate(all="raise", under="ignore"):
            return Constant(function(*(vars(term)["value"] for term in terms)))
    except Exception:
        decline(Kind.FUNCTION, ERROR)


def table_of(storage: str, values: Sequence[Any]) -> object:
    if storage != "t":
        return np.array(values, np.float64 if storage == "f" else np.int64).tobytes()
    try:
        return tuple(value.encode() + _SLACK for value in values)
    except UnicodeError:
        decline(Kind.DATA, "a lone surrogate")


class Program:
    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.cases = 0
        self._numbers: dict[object, int] = {}
        self._negations: dict[int, int] = {}

    def add(self, instruction: Instruction) -> int:
        is_load = instruction.name.startswith("load")
        key = (instruction.name, id(instruction.source)) if is_load else instruction
        if key not in self._numbers:
            self._numbers[key] = len(self.instructions)
            self.instructions.append(instruction)
        return self._numbers[key]

    @property
    def slow_steps(self) -> int:
        return sum(not _QUICK.fullmatch(instruction.name) for instruction in self.instructions)

    def literal(self, register: int) -> int:
        """A register of bools as it stands in a mask."""
        return self._negations.get(register, register)

    def logic(self, table: int, a: int, b: int) -> int:
        """Of two literals. It runs on every row, so that a mask is false wherever it must be."""
        flips = 2 * (a < 0) + (b < 0)
        option = sum((table >> (bit ^ flips) & 1) << bit for bit in range(4))
        return self.add(Instruction("logic", EVERY_ROW, (max(a, ~a), max(b, ~b)), option, None, ""))

    def register(self, mask: Mask) -> int:
        """The register that marks a mask's rows."""
        if not mask:
            return EVERY_ROW
        result, *rest = sorted(mask, key=lambda literal: max(literal, ~literal))
        for literal in rest:
            result = self.logic(AND, result, literal)
        if result >= 0:
            return result
        negation = self.logic(NOT, ~result, ~result)
        self._negations[negation] = result
        return negation


@dataclass(frozen=True)
class Scope:
    """The rows that reach some point of the function."""

    program: Program
    mask: Mask = frozenset()

    def emit(
        self, name: str, *operands: int, option: int = 0, source: object = None, fault: str = ERROR
    ) -> int:
        is_shared = name.startswith(("load", "constant"))
        mask = EVERY_ROW if is_shared else self.program.register(self.mask)
        return self.program.add(Instruction(name, mask, operands, option, source, fault))

    def compute(self, kind: type, name: str, *operands: int, **details: Any) -> Register:
        return Register(kind, self.emit(name, *operands, **details))

    def load(self, term: Term, storage: str, *, exactly: bool = False) -> int:
        """The term in a register, widened to `storage`. `exactly` forbids rounding an int."""
        own = storage_of(term)
        if own is None or (own != storage and own + storage not in ("bi", "bf", "if")):
            decline(Kind.FUNCTION, f"a {kind_of(term).__name__} where the plan needs another type")
        if isinstance(term, Constant):
            if exactly and own == "i" and abs(int(term.value)) > 2**53:
                decline(Kind.FUNCTION, ERROR)
            return self.emit(f"constant_{storage}", source=table_of(storage, [term.value]))
        assert isinstance(term, Register)
        if own == storage:
            return term.number
        whole = self.emit("b_to_i", term.number) if own == "b" else term.number
        return whole if storage == "i" else self.emit("i_to_f", whole, option=exactly)

    def only(self, term: Term) -> Value:
        return [Case(self.mask, term)]

    def within(self, *masks: Mask) -> "Scope | None":
        """None if no row can be there."""
        mask = self.mask.union(*masks)
        return None if any(~literal in mask for literal in mask) else Scope(self.program, mask)

    def attempt(self, compile_: Callable[..., Term | Value], *terms: Term) -> Value:
        """Calls `compile_(self, *terms)`. If that declines, the rows that get here are a fault."""
        self.program.cases += 1
        if self.program.cases > _MAX_CASES or len(self.program.instructions) > _MAX_INSTRUCTIONS:
            raise TooLongError
        try:
            result = compile_(self, *terms)
        except Declined as declined:
            if not self.mask:
                raise
            self.emit("fault", fault=Reason.of(declined).text)
            return []
        return result if isinstance(result, list) else self.only(result)

    def each(self, compile_: Callable[..., Term | Value], *values: Value) -> Value:
        cases = []
        for count, combination in enumerate(itertools.product(*values)):
            if count > _MAX_CASES:
                raise TooLongError
            if scope := self.within(*(case.mask for case in combination)):
                cases += scope.attempt(compile_, *(case.term for case in combination))
        return self.merge(cases)

    def branch(
        self,
        condition: Term,
        then: Callable[["Scope"], Term | Value],
        otherwise: Callable[["Scope"], Term | Value],
    ) -> Value:
        if isinstance(condition, Constant):
            return self.attempt(then if condition.value else otherwise)
        literal = self.program.literal(self.load(condition, "b"))
        cases = []
        for side, mask in ((then, {literal}), (otherwise, {~literal})):
            if scope := self.within(frozenset(mask)):
                cases += scope.attempt(side)
        return self.merge(cases)

    def pick(self, condition: Term, then: Term, otherwise: Term) -> Value:
        return self.branch(condition, lambda _: then, lambda _: otherwise)

    def negate(self, term: Term, kind: type = bool) -> Term:
        if isinstance(term, Constant):
            return Constant(kind(not term.value))
        literal = self.program.literal(self.load(term, "b"))
        return Register(kind, self.program.register(frozenset([~literal])))

    def merge(self, cases: Value) -> Value:
        """Leaves one case for each type that a register can hold, and for each other object."""
        groups: dict[object, Value] = {}
        for case in cases:
            identity = id(case.term.value if isinstance(case.term, Constant) else case.term)
            key = kind_of(case.term) if storage_of(case.term) else identity
            groups.setdefault(key, []).append(case)
        return [
            Case(self.mask if len(groups) == 1 else self.union(group), self._as_one(group))
            for group in groups.values()
        ]

    def union(self, cases: Value) -> Mask:
        if len(cases) == 1:
            return cases[0].mask
        if any(case.mask == self.mask for case in cases):
            return self.mask
        either, *rest = (self.program.register(case.mask - self.mask) for case in cases)
        for each in rest:
            either = self.program.logic(OR, either, each)
        return self.mask | {either}

    def _as_one(self, cases: Value) -> Term:
        first, storage = cases[0].term, storage_of(cases[0].term)
        objects = [each.value if isinstance(each, Constant) else each for _, each in cases]
        if storage is None or all(each is objects[0] for each in objects):
            return first
        is_verdict = storage == "b" and [isinstance(o, Computed) for o in objects] == [False, False]
        if is_verdict and (mask := cases[0 if objects[0] else 1].mask - self.mask):
            return Register(kind_of(first), self.program.register(mask))
        return Register(kind_of(first), self.gather(cases, storage))

    def gather(self, cases: Value, storage: str) -> int:
        """One register that holds each case in its own rows."""
        result = self.load(cases[-1].term, storage)
        for mask, term in reversed(cases[:-1]):
            own, where = self.load(term, storage), self.program.register(mask - self.mask)
            result = (
                own if where == EVERY_ROW else self.emit(f"choose_{storage}", where, own, result)
            )
        return result
