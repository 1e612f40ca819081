"""The private parts of running a function on each group."""

from collections.abc import Callable
from typing import Any


def function_in(wrapper: Callable[..., Any]) -> object:
    """The function that `agg` has wrapped to pass it arguments, if there are none. Else None."""
    code = getattr(wrapper, "__code__", None)
    if code is None or not code.co_qualname.endswith(
        "GroupBy._python_agg_general.<locals>.<lambda>"
    ):
        return None
    cells = (cell.cell_contents for cell in wrapper.__closure__ or ())
    held = dict(zip(code.co_freevars, cells, strict=True))
    return None if held.get("args") or held.get("kwargs") else held.get("func")
