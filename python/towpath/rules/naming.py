"""The name under which a program knows one of pandas' or NumPy's functions."""

_NUMPY_PACKAGES = ("fft", "linalg", "ma", "polynomial", "random")
_NUMPY_METHODS = {"_amax": "max", "_amin": "min"}


def call_name(module: str, qualified: str, receiver: type | None, argument: object = None) -> str:
    """`receiver` is the class of `self`, and `argument` is the one that follows it."""
    owner, _, name = qualified.rpartition(".")
    if owner and receiver:
        is_delegated = name.startswith("_delegate_") and isinstance(argument, str)  # As by `dt`.
        return f"{receiver.__name__}.{argument if is_delegated else name}"
    library, package, *_ = f"{module}.".split(".")
    if library != "numpy" or owner:
        return qualified
    if module.endswith("._methods"):
        return f"ndarray.{_NUMPY_METHODS.get(name, name.removeprefix('_'))}"
    return f"numpy.{package}.{name}" if package in _NUMPY_PACKAGES else f"numpy.{name}"
