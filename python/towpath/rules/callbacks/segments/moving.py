"""`rolling`, `expanding` and `ewm` within each segment.

pandas checks the options, on a spare window over no values, and says which kernel it would run.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from towpath.compat import segments
from towpath.compat.arrays import Array
from towpath.rules import windows
from towpath.rules.callbacks.segments.values import (
    NUMBERS,
    Value,
    Vector,
    require_numbers,
    require_stock,
)
from towpath.rules.group_layout import Layout
from towpath.rules.rule import Kind, decline

_OF_WINDOWS = ("sum", "mean", "min", "max", "var", "std", "median", "quantile", "count")
STATISTICS = {"rolling": _OF_WINDOWS, "expanding": _OF_WINDOWS, "ewm": ("mean", "var", "std")}

_OPTIONS = {"window", "min_periods", "center", "closed", "q", "interpolation", "ddof", "bias"}
_OPTIONS |= {"com", "span", "halflife", "alpha", "adjust", "ignore_na"}


@dataclass
class Moving:
    shape: str
    vector: Vector
    window: Any

    def run(
        self, run: Callable[[Any, Any, Layout, list[Array]], Array], kernel: Callable[..., Any]
    ) -> Vector:
        values = self.vector.flat.astype(np.float64, copy=False)
        if len(values):
            starts = self.vector.packed.starts
            rising = np.append(starts[:-1][self.vector.segments.lengths > 0], starts[-1])
            values = run(self.window, kernel, Layout(rising.astype(np.uint32), None), [values])[0]
        return self.vector.like(values)


def _require_options(args: tuple[Value, ...], options: dict[str, Value]) -> None:
    are_plain = all(
        type(one) in (*NUMBERS, type(None))
        or (name in ("closed", "interpolation") and type(one) is str)
        for name, one in (*enumerate(args), *options.items())
    )
    if len(args) > 2 or options.keys() - _OPTIONS or not are_plain:
        decline(Kind.FUNCTION, "a window within a function, with these options")


def start(shape: str, vector: Vector, *args: Value, **options: Value) -> Moving:
    require_numbers(vector)
    _require_options(args, options)
    spare = pd.Series(np.empty(0), copy=False)
    return Moving(shape, vector, getattr(spare, shape)(*args, **options))


def statistic(name: str, moving: Moving, *args: Value, **options: Value) -> Vector:
    _require_options(args, options)
    require_stock(type(moving.window), name)
    if args and name != "quantile":
        decline(Kind.FUNCTION, "a window within a function, with these options")
    if (moving.shape, name) == ("ewm", "std"):
        variances = statistic("var", moving, **options).flat
        with np.errstate(all="ignore"):
            return moving.vector.like(np.where(variances < 0, 0.0, np.sqrt(variances)))
    kernel = segments.kernel_behind(moving.window, name, *args, **options)
    if name == "count":
        moving = Moving(
            moving.shape, moving.vector.like(pd.notna(moving.vector.flat)), moving.window
        )
    return moving.run(windows.run_kernel, kernel)
