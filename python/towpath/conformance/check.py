"""The checks that a case runs in its worker. Each raises `Violation`."""

import ctypes
import gc
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from towpath.conformance import reference
from towpath.conformance._reference import Block, Malformed, peek
from towpath.conformance.reference.memory import CPU, Spot, Unreadable
from towpath.conformance.rules import Violation

_PATIENCE = 1.0  # Seconds for a library's own threads to let go of data.
_ROUNDS = 8


# ---- Values


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value


def _same(found: Any, expected: Any) -> bool:
    if isinstance(found, list) and isinstance(expected, list):
        return len(found) == len(expected) and all(map(_same, found, expected))
    return isinstance(found, bool) == isinstance(expected, bool) and bool(found == expected)


def equal(found: Any, expected: Any) -> bool:
    """A number may change its type, but not its value, nor whether it is a bool."""
    return _same(_plain(found), expected)


def values(found: Any, expected: Any) -> None:
    if not equal(found, expected):
        raise Violation("values", f"got {_plain(found)!r} for {expected!r}")


def survives(read: Callable[[], Any], expected: Any) -> None:
    """Reads the import again, now that the producer's array is gone."""
    gc.collect()
    try:
        found = _plain(read())
    except Exception as error:
        found = error
    if not equal(found, expected):
        raise Violation("lifetime", f"once the producer's array is gone, the import is {found!r}")


def described(y: Any, dtype: str, shape: tuple[int, ...]) -> None:
    if (y.dtype, y.shape) != (dtype, shape):
        raise Violation("structure", f"{dtype} of {shape} is described as {y.dtype} of {y.shape}")


def device(y: Any, expected: tuple[int, int]) -> None:
    with suppress(AttributeError):
        if (found := tuple(y.__dlpack_device__())) != expected:
            raise Violation("device", f"data on the device {expected} is taken to be on {found}")


def placed(y: Any, expected: object) -> None:
    found = getattr(y, "device", expected)
    if found != expected and str(found) != str(expected):
        raise Violation("device", f"the array is on {found}, not {expected}")


# ---- Refusals


def explain(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


@contextmanager
def refusal(rule: str, *errors: type[BaseException]) -> Iterator[SimpleNamespace]:
    """The block must raise one of `errors`."""
    refused = SimpleNamespace(reason="")
    try:
        yield refused
    except (Violation, Malformed, SystemExit):
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        if errors and not isinstance(error, errors):
            raise Violation(rule, f"it raises {explain(error)}") from error
        refused.reason = explain(error)
    else:
        raise Violation(rule, "it is accepted, where it has to be refused")


@contextmanager
def acceptance(rule: str, *allowed: type[BaseException]) -> Iterator[None]:
    """The block may raise only what is `allowed`."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, (Violation, Malformed, SystemExit, Unreadable, *allowed)):
            raise
        raise Violation(rule, f"it is refused by {explain(error)}") from error


# ---- Sharing


def _flip(spot: Spot) -> bool:
    """Has the kernel do the write, so that a read-only page gives an error and not a signal."""
    reader, writer = os.pipe()
    try:
        os.write(writer, bytes([peek(spot.address, 1)[0] ^ spot.mask]))
        return os.readv(reader, [(ctypes.c_char * 1).from_address(spot.address)]) == 1
    except OSError:
        return False
    finally:
        os.close(reader)
        os.close(writer)


def _write_shows(spot: Spot, read: Callable[[], Any]) -> bool:
    before = _plain(read())
    if spot.device[0] != CPU[0] or not _flip(spot):
        return False
    try:
        return not equal(read(), before)
    finally:
        _flip(spot)


def _located(protocol: str, x: Any) -> Any:
    """`x` as an object of the reference, which knows where its data is. None if it refuses."""
    if isinstance(getattr(x, "spot", None), Spot):
        return x
    for take in (reference.SIDES[protocol].consumer, reference.from_buffer):
        with suppress(Exception):
            return take(x)
    return None


def shares(protocol: str, x: Any, y: Any, read: Callable[[], Any]) -> bool:
    """Whether `y` reads the memory of `x`: a write to it shows, or both export one address."""
    source = _located(protocol, x)
    if source is None:
        raise Unreadable("the producer does not show the reference where its data is")
    if _write_shows(source.spot, read):
        return True
    target = _located(protocol, y)
    return target is not None and bool(source.spot == target.spot)


def copy(shared: bool, asked: bool) -> None:
    if shared == asked:
        raise Violation("copy", f"copy={asked} {'shares' if shared else 'copies'} the data")


def copied_flag(y: Any, shared: bool) -> None:
    if y.is_copy == shared:
        raise Violation("copied-flag", "shared data has it" if shared else "a copy lacks it")


def _is_read_only(x: Any) -> bool:
    """Whether the library itself says so. One that has no such notion may ignore the flag."""
    if getattr(x, "readonly", False) is True:
        return True
    with suppress(TypeError, ValueError, BufferError):
        if memoryview(x).readonly:
            return True
    try:
        x[0] = x[0]
    except Exception as error:
        return bool(re.search("read.?only|writ[ae]|immutable", str(error), re.IGNORECASE))
    return False


def read_only(x: Any, y: Any, shared: bool) -> None:
    if shared and y.is_read_only is False and _is_read_only(x):
        raise Violation("read-only", "a read-only array is exported as writable")


# ---- Lifetimes


def returned(ledger: list[Block]) -> None:
    """Every export of the reference has come back, once."""
    has_threads = len(os.listdir("/proc/self/task")) > 1
    deadline = time.monotonic() + (_PATIENCE if has_threads else 0)
    for collections in range(sys.maxsize):
        if not any(block.loans for block in ledger):
            break
        if collections > 2 and time.monotonic() > deadline:
            raise Violation("leak", "the data is still held after both sides have let go")
        gc.collect()
        time.sleep(0.005 * collections)
    gc.collect()
    if any(block.repeats for block in ledger):
        raise Violation("once", "an export is released twice")


def references(x: object, export: Callable[[], object]) -> None:
    """Exports that are dropped leave as many references to `x`, and to its parts, as before."""
    parts = [x, *gc.get_referents(x)]
    parts += [item for part in parts if isinstance(part, dict) for item in part.values()]
    parts = [part for part in parts if not isinstance(part, int | str | type | None)]
    spare = parts * 2 * _ROUNDS  # A release too many then frees nothing.

    def counts() -> list[int]:
        gc.collect()
        return [sys.getrefcount(part) for part in parts]

    export()  # The first may fill a cache.
    before = counts()
    for _ in range(_ROUNDS):
        export()
    changes = [now - then for now, then in zip(counts(), before, strict=True)]
    if min(changes) <= -_ROUNDS:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(spare))
        raise Violation("once", "each exchange drops a reference that it does not own")
    if max(changes) >= _ROUNDS:
        raise Violation("leak", "each exchange keeps a reference to the array")
