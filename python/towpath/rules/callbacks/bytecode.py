"""All that depends on the version of Python: its instructions, and how to tell that it is watched.

`decode` turns a function's instructions into steps of one small stack machine. Its stack has the
same depth as the interpreter's, so it too holds a placeholder beside a function that is called.
"""

import dis
import functools
import opcode
import re
import sys
from collections.abc import Iterator
from itertools import accumulate
from types import CodeType
from typing import Any, NamedTuple

from towpath.rules.rule import Kind, decline

VERSION = sys.version_info[:2]
KNOWN_VERSIONS = [(3, 11), (3, 12), (3, 13), (3, 14), (3, 15)]
MAX_CODE_BYTES = 20_000


class Step(NamedTuple):
    """An instruction that is not known is the step "unknown", with its name as the argument."""

    name: str
    argument: Any = None
    target: int | None = None  # The step that it may jump to.


_NULL, _POP, _RETURN = Step("null"), Step("pop"), Step("return")
_NONE = Step("constant", None)
_ITERATOR_SLOTS = 2 if VERSION >= (3, 15) else 1

# Whatever follows TO_BOOL takes the truth of its operand anyway.
_IDLE = {"NOP", "RESUME", "NOT_TAKEN", "EXTENDED_ARG", "PRECALL", "KW_NAMES", "TO_BOOL"}

_FIXED: dict[str, list[Step]] = {
    **{name: [] for name in (*_IDLE, "MAKE_CELL", "COPY_FREE_VARS")},
    **{name: [Step("raise")] for name in ("RAISE_VARARGS", "RERAISE", "STOPITERATION_ERROR")},
    **{name: [Step("handle")] for name in ("PUSH_EXC_INFO", "CHECK_EXC_MATCH", "POP_EXCEPT")},
    **{name: [Step("comprehend")] for name in ("LIST_APPEND", "SET_ADD", "MAP_ADD")},
    "LIST_TO_TUPLE": [Step("to_tuple")],
    "UNARY_POSITIVE": [Step("unary", "+")],
    "LOAD_FAST_AND_CLEAR": [Step("comprehend")],
    "UNARY_NEGATIVE": [Step("unary", "-")],
    "UNARY_INVERT": [Step("unary", "~")],
    "UNARY_NOT": [Step("unary", "not")],
    "PUSH_NULL": [_NULL],
    "POP_TOP": [_POP],
    "RETURN_VALUE": [_RETURN],
    "RETURN_GENERATOR": [_NONE],
    "YIELD_VALUE": [Step("yield")],
    "LOAD_CLOSURE": [_NONE],  # A new function finds its cells by name.
    "LOAD_ASSERTION_ERROR": [Step("constant", AssertionError)],
    "BINARY_SUBSCR": [Step("item")],
    "BINARY_SLICE": [_NONE, Step("display", ("slice", 3)), Step("item")],
    "STORE_SUBSCR": [Step("store_item")],
    "FORMAT_SIMPLE": [Step("constant", ""), Step("format")],
    "FORMAT_WITH_SPEC": [Step("format")],
    "GET_ITER": [Step("iterate"), *[_NULL] * (_ITERATOR_SLOTS - 1)],
    # The step "next" drops a spent iterator, which from 3.13 another instruction pops.
    "END_FOR": [_NULL] if VERSION >= (3, 13) else [],
    "POP_ITER": [_POP] * _ITERATOR_SLOTS,
}

_SAME_ARGUMENT = {
    "LOAD_CONST": "constant",
    "LOAD_SMALL_INT": "constant",
    "LOAD_DEREF": "load",
    "STORE_DEREF": "store",
    "DELETE_FAST": "delete",
    "COPY": "copy",
    "SWAP": "swap",
    "COMPARE_OP": "binary",
    "BUILD_STRING": "join",
    "BUILD_CONST_KEY_MAP": "dict_of_keys",
    "UNPACK_SEQUENCE": "unpack",
    "LIST_EXTEND": "extend",
    "SET_UPDATE": "extend",
    "DICT_MERGE": "extend",
    "DICT_UPDATE": "extend",
}

_CONVERSIONS = ["", "s", "r", "a"]
_FUNCTION_PARTS = {8: "cells", 4: "annotations", 16: "annotations", 2: "named", 1: "defaults"}


def require_unwatched() -> None:
    """Declines if something would notice that a function was not called."""
    monitoring = getattr(sys, "monitoring", None)
    if (
        sys.gettrace()
        or sys.getprofile()
        or (monitoring and any(map(monitoring.get_tool, range(6))))
    ):
        decline(Kind.SETTING, "an attached debugger, tracer or profiler")


def decode(code: CodeType) -> tuple[Step, ...]:
    if VERSION not in KNOWN_VERSIONS or sys.implementation.name != "cpython":
        decline(Kind.VERSION, "an unknown version of Python")
    if len(code.co_code) > MAX_CODE_BYTES:
        decline(Kind.FUNCTION, "a very long function")
    return _decode(code)


@functools.lru_cache(256)
def _decode(code: CodeType) -> tuple[Step, ...]:
    instructions = list(dis.get_instructions(code))
    parts = []
    names: tuple[str, ...] = ()  # Of the next call's keywords, before 3.13.
    for each in instructions:
        if each.opname == "KW_NAMES":
            names = code.co_consts[each.arg or 0]
        if each.opname == "CALL":
            parts.append([Step("constant", names), Step("call", each.arg)])
            names = ()
        else:
            parts.append(list(_translate(each, code)))
    starts = accumulate(map(len, parts), initial=0)
    position = {each.offset: start for each, start in zip(instructions, starts, strict=False)}
    return tuple(
        step if step.target is None else step._replace(target=position[step.target])
        for part in parts
        for step in part
    )


def _translate(instruction: dis.Instruction, code: CodeType) -> Iterator[Step]:
    name, number, value = instruction.opname, instruction.arg or 0, instruction.argval
    if name == "CALL_INTRINSIC_1":
        name = instruction.argrepr.removeprefix("INTRINSIC_")
    if name in _FIXED:
        yield from _FIXED[name]
    elif name in _SAME_ARGUMENT:
        yield Step(_SAME_ARGUMENT[name], value)
    elif re.fullmatch(r"(_?(LOAD|STORE)_FAST(_BORROW|_CHECK)?)+", name):
        variables = value if isinstance(value, tuple) else [value]
        for action, variable in zip(re.findall("LOAD|STORE", name), variables, strict=True):
            is_cell = action == "LOAD" and variable in code.co_cellvars + code.co_freevars
            yield Step("cell" if is_cell else action.lower(), variable)
    elif "JUMP" in name:
        yield from _translate_jump(name, value)
    else:
        yield from _translate_other(name, number, value, instruction.argrepr)


def _translate_jump(name: str, target: int) -> Iterator[Step]:
    """The step "branch" pops a value, and jumps if its truth is the argument."""
    test = name.partition("_IF_")[2]
    if not test:
        yield Step("jump", target=target)
    elif test.endswith("NONE"):
        yield from [_NONE, Step("binary", "is"), Step("branch", test == "NONE", target)]
    elif test.endswith("OR_POP"):
        yield from [Step("copy", 1), Step("branch", test.startswith("TRUE"), target), _POP]
    else:
        yield Step("branch", test == "TRUE", target)


def _translate_other(name: str, number: int, value: Any, text: str) -> list[Step]:
    match name:
        case "RETURN_CONST":
            return [Step("constant", value), _RETURN]
        case "LOAD_COMMON_CONSTANT":
            value = vars(opcode)["_common_constants"][number]
            # These only choose between a call and its inlined copy. The call is always right.
            return [Step("constant", ... if value in (tuple, list, set, all, any) else value)]
        case "LOAD_GLOBAL":
            return [*[_NULL] * (number & 1), Step("global", value)]
        case "LOAD_ATTR" | "LOAD_METHOD":
            is_method = number & 1 if VERSION >= (3, 12) else name == "LOAD_METHOD"
            return [Step("attribute", value), *[_NULL] * is_method]
        case "BINARY_OP":
            return [Step("item") if text == "[]" else Step("binary", text)]
        case "IS_OP":
            return [Step("binary", "is not" if number else "is")]
        case "CONTAINS_OP":
            return [Step("binary", "not in" if number else "in")]
        case "CALL_KW":
            return [Step("call", number)]
        case "CALL_FUNCTION_EX":
            return [*[_NULL] * (VERSION < (3, 14) and not number & 1), Step("call_spread")]
        case "BUILD_TUPLE" | "BUILD_LIST" | "BUILD_SET":
            return [Step("display", (name.removeprefix("BUILD_").lower(), number))]
        case "BUILD_MAP":
            return [Step("display", ("dict", 2 * number))]
        case "BUILD_SLICE":
            return [*[_NONE] * (3 - number), Step("display", ("slice", 3))]
        case "CONVERT_VALUE":
            return [Step("convert", (_CONVERSIONS[number], 1))]
        case "FORMAT_VALUE":
            specification = [] if number & 4 else [Step("constant", "")]
            return [*specification, Step("convert", (_CONVERSIONS[number & 3], 2)), Step("format")]
        case "MAKE_FUNCTION":
            parts = [part for bit, part in _FUNCTION_PARTS.items() if number & bit]
            return [Step("function"), *(Step("function_part", part) for part in parts)]
        case "SET_FUNCTION_ATTRIBUTE":
            return [Step("function_part", _FUNCTION_PARTS[number])]
        case "FOR_ITER":
            return [Step("next", _ITERATOR_SLOTS, value)]
    return [Step("unknown", name)]
