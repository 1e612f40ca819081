"""Names a call of NumPy's C code, which has no frame, from the program's instruction."""

import dis
import functools
import sys
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from towpath._engine import _Frame as Frame

_OPERATORS = ("BINARY_OP", "COMPARE_OP", "BINARY_SUBSCR", "STORE_SUBSCR", "UNARY_")
_VARIABLES = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF")


def name_of(frame: "Frame") -> str:
    """Such as "numpy.exp", "ndarray.sort" or "ndarray *". Empty if it is not NumPy's."""
    code, offset, _, namespace, variables = frame
    operation, chains = _operands(code, offset)
    local = dict(zip(code.co_varnames, variables, strict=False))
    for root, *attributes in chains:
        kind = local[root] if root in local else type(namespace.get(root))
        if operation != "CALL" or (attributes and kind is not ModuleType):
            if isinstance(kind, type) and str(kind.__module__).partition(".")[0] == "numpy":
                member = f".{attributes[-1]}" if operation == "CALL" else f" {operation}"
                return kind.__name__ + member
        elif root not in local:
            return _numpy_function(namespace.get(root), attributes)
    return ""


def _numpy_function(root: Any, attributes: list[str]) -> str:
    if type(root) is ModuleType:
        name = ".".join([root.__name__, *attributes])
        return name if name.startswith("numpy.") else ""
    is_ufunc = type(root) is getattr(sys.modules.get("numpy"), "ufunc", None)
    return f"numpy.{root.__name__}" if is_ufunc else ""


@functools.lru_cache(4096)
def _operands(code: CodeType, offset: int) -> tuple[str, list[list[str]]]:
    """Gives "CALL" and the dotted name that is called, or an operator and its operands' names."""
    instructions = [each for each in dis.get_instructions(code) if each.offset <= offset]
    whole = _span(instructions[-1]) if instructions else None
    if whole is None:
        return "", []
    last = instructions[-1]
    inside = [(each, span) for each in instructions if (span := _span(each))]
    inside = [(each, span) for each, span in inside if whole[0] <= span[0] and span[1] <= whole[1]]
    if last.opname.startswith(("CALL", "PRECALL")):
        leading = [each for each, span in inside if span[0] == whole[0] and span != whole]
        if all(each.opname.startswith(("LOAD_", "PUSH_NULL")) for each in leading):
            names = [each.argval for each in leading if isinstance(each.argval, str)]
            return "CALL", [names] if names else []
    elif last.opname.startswith(_OPERATORS):
        symbol = "[]" if "SUBSCR" in last.opname else last.argrepr or last.opname[6:].lower()
        loads = [each for each, _ in inside if each.opname.startswith(_VARIABLES)]
        return symbol, [[each.argval] for each in loads if isinstance(each.argval, str)]
    return "", []


def _span(instruction: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]] | None:
    """The line and column at which its source starts, and at which that ends."""
    match instruction.positions:
        case (int(line), int(end_line), int(column), int(end_column)):
            return (line, column), (end_line, end_column)
    return None
