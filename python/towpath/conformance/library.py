"""Imports a library in a worker of its own, and learns what it offers."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from towpath.conformance import samples
from towpath.conformance.driver import Driver, Spelling
from towpath.conformance.drivers import REFERENCE, UnknownLibrary
from towpath.conformance.host import Host, Lost

IMPORT_PATIENCE = 10  # An import may take this many times as long as a step.
METHODS = {
    "dlpack": "__dlpack__",
    "arrow-array": "__arrow_c_array__",
    "arrow-stream": "__arrow_c_stream__",
    "dlpack-device": "__dlpack__",
    "cuda-interface": "__cuda_array_interface__",
    "arrow-device": "__arrow_c_device_array__",
}


@dataclass(frozen=True)
class Library:
    """`trouble` is "crashed", "hung" or "failed" if it could not be loaded, and `detail` how."""

    name: str
    driver: Driver = field(default_factory=lambda: Driver("", {}))
    version: str = ""
    devices: tuple[str, ...] = ()
    import_seconds: float = 0.0
    can_fork: bool = True
    trouble: str = ""
    detail: str = ""

    @property
    def is_reference(self) -> bool:
        return self.name == REFERENCE

    @property
    def loader(self) -> str:
        return _loader(self.name)

    def spelling(self, protocol: str) -> Spelling:
        return self.driver.protocols.get(protocol, Spelling())


def _loader(name: str) -> str:
    load = f"driver = drivers.load({name!r})"
    return f"from towpath.conformance import drivers; {load}; exec(driver.setup)"


class _Failed(Exception):
    pass


def probe(name: str, host: Host, timeout: float) -> Library:
    """Raises `UnknownLibrary`, but returns any other trouble. The import stays in `host`."""
    try:
        return _probe(name, host, IMPORT_PATIENCE * timeout, timeout)
    except Lost as lost:
        return Library(name, trouble=lost.outcome, detail=str(lost))
    except _Failed as failure:
        kind, _, message = str(failure).partition(": ")
        if kind == UnknownLibrary.__name__:
            raise UnknownLibrary(message) from None
        return Library(name, trouble="failed", detail=str(failure))


def _probe(name: str, host: Host, patience: float, timeout: float) -> Library:
    def evaluate(source: str) -> Any:
        reply = host.run(source, patience, "eval")
        if reply.error:
            raise _Failed(reply.error)
        return reply.value

    started = time.monotonic()
    if error := host.open([_loader(name)], patience).error:
        raise _Failed(error)
    seconds, can_fork = time.monotonic() - started, host.worker_is_fork
    driver = Driver.from_dict(evaluate("__import__('dataclasses').asdict(driver)"))
    version = str(evaluate(f"str({driver.version})"))
    devices = tuple(evaluate(f"list(map(str, {driver.devices}))"))

    protocols = {}
    for protocol, spelling in driver.protocols.items():
        if _lacks_export(name, driver, protocol, host, timeout):
            take = "" if protocol in driver.optional else spelling.take
            spelling = replace(spelling, make="", take=take)
        protocols[protocol] = spelling
    driver = replace(driver, protocols=protocols)
    return Library(name, driver, version, devices, seconds, can_fork)


def _lacks_export(name: str, driver: Driver, protocol: str, host: Host, timeout: float) -> bool:
    """Whether an ordinary array plainly lacks the protocol. In doubt, the cases will tell."""
    spelling = driver.protocols[protocol]
    dtype = "float32" if spelling.dtypes is None else spelling.dtypes.get("float32")
    if name == REFERENCE or "{values}" not in spelling.make or dtype is None:
        return False
    values = samples.TENSOR_VALUES["float32"]
    x = spelling.make.format(values=values, dtype=dtype, shape=[6], device=None, imported=None)
    source = f"shims.offers({spelling.export.format(x=x)}, {METHODS.get(protocol)!r})"
    try:
        if not host.has_worker:
            host.open([_loader(name)], IMPORT_PATIENCE * timeout)
        host.run(f"{driver.setup}\nfrom towpath.conformance import shims", timeout)
        return host.run(source, timeout, "eval").value is False
    except Lost:
        return False
