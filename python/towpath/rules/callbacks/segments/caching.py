"""A cached property that takes no lock.

Before Python 3.12 that of `functools` holds one for all instances while it computes. Threads then
take turns, and a child that is forked meanwhile waits for ever.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class cached_property(Generic[Result]):
    def __init__(self, func: Callable[[Any], Result]) -> None:
        self.func = func

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        """The instance's own attribute hides this from then on."""
        if instance is None:
            return self  # type: ignore[return-value]
        result = vars(instance)[self.func.__name__] = self.func(instance)
        return result
