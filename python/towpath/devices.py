"""The default device, and the state of those in use."""

import os

from towpath import _engine
from towpath._engine import fail_emulated_after, set_emulated_capacity

__all__ = ["describe", "fail_emulated_after", "set_emulated_capacity", "synchronize", "trim"]

VARIABLE = "TOWPATH_DEVICE"


def read(given: str | None, source: str = "device") -> str:
    """Opens the device that is given, or else that of the variable, and returns its name."""
    if given is not None and not isinstance(given, str):
        raise TypeError(f"{source} must be a name such as 'cuda', not {given!r}")
    return _engine.check_default_device(source, given)


def set_variable(given: str | None) -> None:
    """For `--device`. Child processes inherit it."""
    if given is not None:
        os.environ[VARIABLE] = read(given, "--device")


def synchronize() -> None:
    """Waits until every GPU in use has done its work, and raises any error that the work met."""
    for name in _engine.device_usage():
        _engine.synchronize(name)


def trim() -> None:
    """Gives pooled memory back to the driver, where other libraries can have it."""
    for name in _engine.device_usage():
        _engine.trim_device(name)


def describe() -> str:
    """The default device, for a bug report. If that is the CPU, what CUDA has to offer."""
    name = _engine.default_device()
    if name != "cpu":
        return f"{name} ({_engine.describe_device(name)})"
    try:
        return f"cpu (cuda: {_engine.describe_device('cuda')})"
    except _engine.DeviceError as error:
        return f"cpu (cuda: {error})"
