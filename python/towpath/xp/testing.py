"""`numpy.testing`, whose assertions take Arrays on any device."""

import functools
from typing import Any

import numpy as np

from towpath.xp.coercion import through_numpy


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    found = getattr(np.testing, name)
    return functools.partial(through_numpy, found) if name.startswith("assert_") else found
