"""The default device, on which `towpath.xp` makes arrays and to which pandas' large calls go."""

import os

from towpath import _engine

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


def describe() -> str:
    """The default device, for a bug report. If that is the CPU, what CUDA has to offer."""
    name = _engine.default_device()
    if name != "cpu":
        return f"{name} ({_engine.describe_device(name)})"
    try:
        return f"cpu (cuda: {_engine.describe_device('cuda')})"
    except _engine.DeviceError as error:
        return f"cpu (cuda: {error})"
