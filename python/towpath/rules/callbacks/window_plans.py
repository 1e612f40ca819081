"""`rolling.apply` and `expanding.apply`, grouped or not, for a function that compiles."""

from functools import partial
from typing import Any

from towpath.compat import windows as compat
from towpath.compat.arrays import Array
from towpath.rules import windows
from towpath.rules.callbacks.segments.plan import Callback, WindowKernel
from towpath.rules.group_layout import Layout
from towpath.rules.rule import Kind, decline, replaces

# Stock spends microseconds on each row, and a plan a fraction of a millisecond on starting.
MIN_ROWS = 1_000


@replaces(
    "pandas.core.window.rolling:RollingAndExpandingMixin.apply",
    rows="self.obj",
    without=("engine", "engine_kwargs"),
    min_rows=MIN_ROWS,
)
def apply(self: Any, func: Any, raw: bool = False, args: Any = None, kwargs: Any = None) -> Any:
    if type(args) not in (tuple, type(None)) or type(kwargs) not in (dict, type(None)):
        decline(Kind.ARGUMENT, "arguments that are not a tuple and a dict")
    if compat.prefers_numba():
        decline(Kind.ARGUMENT, "a function, Numba or a kind of window that is not built in")
    kernel = WindowKernel(Callback(func, args or (), kwargs or {}), raw)

    def compute(layout: Layout, values: list[Array]) -> Array:
        if not raw and layout.starts[-1] < len(self.obj):
            # Stock fails to label them.
            decline(Kind.DATA, "windows as Series, and rows in no group")
        bounds, fewest = windows.windows_of(self, layout)
        is_steady = bounds.times is None and len(layout.starts) == 2
        if not is_steady or bounds.behind + bounds.ahead >= len(values[0]) // 2:
            return windows.run_on_bounds(self, kernel, layout, values)
        slide = partial(kernel.slide, behind=bounds.behind, ahead=bounds.ahead, fewest=fewest)
        return windows.for_each_column(slide, values)

    over = windows.over_groups if compat.is_grouped(self) else windows.over_rows
    return over(self, compute, "apply", False)
