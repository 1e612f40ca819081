"""Sends the engine's large sorts, joins and factorizations to the chosen GPU."""

from collections.abc import Callable
from typing import Any, TypeVar

from towpath._engine import Declined, DeviceError, ResultMemoryError
from towpath.compat.declines import Kind, Reason
from towpath.rules import modes, tally
from towpath.rules.rule import threshold
from towpath.rules.scope import is_from_signal_handler

# Reasoned, and never measured. A trip's launches and waits should take about 0.3 ms, and its
# transfers 2 ns a row. The CPU sorts a row in 10 ns or more, so the two are level near 40,000 rows.
MIN_ROWS = 100_000

_NO_MEMORY = Reason(Kind.MEMORY, "too little memory for the device's scratch")

Result = TypeVar("Result")

_device = "cpu"
_failure: Reason | None = None  # CUDA's errors last, so after one the device is left alone.


def choose(device: str) -> None:
    global _device, _failure
    _device, _failure = device, None


def run(step: str, rows: int, op: Callable[..., Result], *arguments: Any) -> Result:
    """Calls one of the engine's ops on the device, or on the CPU if that does not work out."""
    device = _device
    if device == "cpu" or rows < max(least := threshold(MIN_ROWS), 1):
        return op(*arguments)
    reason = _failure
    if reason is None:
        try:
            result = op(*arguments, (device, least))
        except Declined as declined:
            reason = Reason.of(declined)
        except (DeviceError, MemoryError) as error:
            if isinstance(error, ResultMemoryError) or is_from_signal_handler(error):
                raise
            reason = _NO_MEMORY if isinstance(error, MemoryError) else _give_up(device, error)
        else:
            tally.on_device.steps[step] += 1
            return result
    tally.on_device.declines[reason] += 1
    return op(*arguments)


def _give_up(device: str, error: Exception) -> Reason:
    global _failure
    _failure = Reason(Kind.FAILURE, f"a failure of the device: {error}")
    message = f"the device '{device}' failed, so sorts, joins and keys stay on the CPU: {error}"
    modes.warn_from(modes.FastPathWarning(message), tally.program_frame())
    return _failure
