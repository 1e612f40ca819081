"""Names a call of NumPy's C code, which has no frame, from the program's instruction."""

import dis
import functools
import sys
from types import BuiltinFunctionType, CodeType, ModuleType
from typing import TYPE_CHECKING, NamedTuple

from towpath.rules.naming import call_name

if TYPE_CHECKING:
    from towpath._engine import _Frame as Frame

_OPERATORS = ("BINARY_OP", "COMPARE_OP", "BINARY_SUBSCR", "STORE_SUBSCR", "UNARY_")
_VARIABLES = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
# From Python 3.13 a call's keywords are a constant, which may have the place of what is called.
_PREPARATIONS = ("PUSH_NULL", "KW_NAMES", "LOAD_CONST")


class _Expression(NamedTuple):
    """An operator and its operands, or what is called."""

    operator: str = ""
    variables: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()
    is_dotted_name: bool = False  # As `np.add.reduce` is, and `(a + b).cumsum` is not.


def name_of(frame: "Frame") -> str:
    """Such as "numpy.exp", "ndarray.sort" or "ndarray *". Empty if it is not NumPy's."""
    code, offset, _, namespace, described = frame
    operator, variables, attributes, is_dotted_name = _expression_at(code, offset)
    local = dict(zip(code.co_varnames, described, strict=False))

    def numpy_class(variable: str) -> str:
        kind = local[variable] if variable in local else type(namespace.get(variable))
        return kind.__name__ if isinstance(kind, type) and _is_in_numpy(kind.__module__) else ""

    def numpy_name(variable: str) -> str:
        return "" if variable in local else _public_name(namespace.get(variable))

    if operator:
        owner = next(filter(None, map(numpy_class, variables)), "")
        return owner and f"{owner} {operator}"
    if is_dotted_name and (name := numpy_name(variables[0])):
        return ".".join([name, *attributes])
    if not attributes:
        return ""
    *path, method = attributes
    if is_dotted_name and (owner := numpy_class(variables[0])):
        return f"{owner}.{method}"
    is_array = path[-1:] in (["values"], ["to_numpy"]) or any(
        numpy_class(each) or numpy_name(each) for each in variables[:1]
    )
    ndarray = getattr(sys.modules.get("numpy"), "ndarray", None)
    return f"ndarray.{method}" if is_array and hasattr(ndarray, method) else ""


def _is_in_numpy(module: object) -> bool:
    return str(module).partition(".")[0] == "numpy"


def _public_name(value: object) -> str:
    """Of one of NumPy's modules or functions. It runs none of the program's code."""
    kind = type(value)
    if kind is ModuleType:
        name = str(vars(value).get("__name__"))
        return name if _is_in_numpy(name) else ""
    is_callable = _is_in_numpy(kind.__module__) and callable(value)
    if not (is_callable or kind is BuiltinFunctionType) or not hasattr(value, "__name__"):
        return ""
    module = getattr(value, "__module__", "numpy")  # An older ufunc has none.
    return call_name(module, value.__name__, None) if _is_in_numpy(module) else ""


@functools.lru_cache(4096)
def _expression_at(code: CodeType, offset: int) -> _Expression:
    instructions = [each for each in dis.get_instructions(code) if each.offset <= offset]
    whole = _span(instructions[-1]) if instructions else None
    if whole is None:
        return _Expression()
    last = instructions[-1]
    inside = [(each, span) for each in instructions if (span := _span(each))]
    inside = [(each, span) for each, span in inside if whole[0] <= span[0] and span[1] <= whole[1]]
    variables = _names([each for each, _ in inside], _VARIABLES)
    if last.opname.startswith(_OPERATORS):
        symbol = "[]" if "SUBSCR" in last.opname else last.argrepr or last.opname[6:].lower()
        return _Expression(symbol, variables)
    if not last.opname.startswith(("CALL", "PRECALL")):
        return _Expression()
    callee = [
        each
        for each, span in inside
        if span[0] == whole[0] and span != whole and each.opname not in _PREPARATIONS
    ]
    roots, attributes = _names(callee, _VARIABLES), _names(callee, _ATTRIBUTES)
    if len(roots) == 1 and len(callee) == 1 + len(attributes):
        return _Expression("", roots, attributes, is_dotted_name=True)
    is_method = bool(callee) and callee[-1].opname in _ATTRIBUTES
    return _Expression("", variables, attributes) if is_method else _Expression()


def _names(instructions: list[dis.Instruction], loads: tuple[str, ...]) -> tuple[str, ...]:
    """One instruction may load two variables, or store one and load another."""
    names = []
    for each in instructions:
        if each.opname.startswith("STORE_FAST_LOAD_FAST") and "LOAD_FAST" in loads:
            names.append(each.argval[1])
        elif each.opname.startswith(loads):
            names += each.argval if isinstance(each.argval, tuple) else [each.argval]
    return tuple(names)


def _span(instruction: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]] | None:
    """The line and column at which its source starts, and at which that ends."""
    match instruction.positions:
        case (int(line), int(end_line), int(column), int(end_column)):
            return (line, column), (end_line, end_column)
    return None
