"""How an array lies in memory."""

import numpy as np


def memory_order(values: object) -> str:
    """C or F, by the axis whose items lie closest, and "" where there is no choice."""
    if not isinstance(values, np.ndarray) or not values.size:
        return ""
    steps = [abs(step) for step, size in zip(values.strides, values.shape, strict=True) if size > 1]
    return "" if len(steps) < 2 else "C" if steps[-1] <= steps[0] else "F"
