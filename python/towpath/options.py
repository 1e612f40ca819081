"""Reads and checks the options of `install`, from its arguments or else the environment."""

import operator
import os

from towpath import _engine

_FLAGS = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}


def read_count(name: str, given: int | None, lowest: int, highest: int) -> int | None:
    if given is None:
        name = _variable(name)
        text = os.environ.get(name, "").strip()
        if not text:
            return None
        if not (text.isascii() and text.isdigit()):
            raise ValueError(f"{name} must be a whole number, not {text!r}")
        given = int(text)
    if isinstance(given, bool) or not hasattr(given, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(given).__name__}")
    if not lowest <= given <= highest:
        raise ValueError(f"{name} must be from {lowest} to {highest}, not {given}")
    return operator.index(given)


def read_flag(name: str, given: bool | None, *, default: bool = False) -> bool:
    if given is None:
        text = os.environ.get(_variable(name), "").strip()
        if text and text.lower() not in _FLAGS:
            raise ValueError(f"{_variable(name)} must be 1 or 0, not {text!r}")
        return _FLAGS.get(text.lower(), default)
    if given not in (True, False):
        raise TypeError(f"{name} must be True or False, not {given!r}")
    return bool(given)


def read_isa(given: str | None) -> str | None:
    name = "isa"
    if given is None:
        name = _variable(name)
        given = os.environ.get(name, "").strip().lower() or None
    if given is not None and given not in (supported := _engine.supported_isas()):
        raise ValueError(
            f"{name} must be one that this processor supports ({', '.join(supported)}), "
            f"not {given!r}"
        )
    return given


def _variable(option: str) -> str:
    return f"TOWPATH_{option.upper()}"
