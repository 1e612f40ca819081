"""What the suite knows of a library: how to write each step, as a template of Python source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

PROTOCOLS: tuple[str, ...] = ("dlpack", "buffer", "arrow-array", "arrow-stream")
PROTOCOLS += ("dlpack-device", "cuda-interface", "arrow-device")

_MAKE = ("values", "dtype", "shape", "device", "imported")
_TAKE = ("x", "options", "dtype", "shape")


@dataclass(frozen=True)
class Spelling:
    """How a library speaks one protocol. docs/conformance.md lists the templates' placeholders.

    Attributes:
        make: An array or table of `{values}`. Empty if the library does not export.
        take: The import of `{x}`. Empty if the library does not import.
        read: The values of `{x}`, as nested lists.
        export: The object that has the protocol's methods for `{x}`.
        layouts: For each layout that the library can make, that view of `{x}`.
        dtypes: What `{dtype}` stands for, for each type that the library has. By default it is
            the suite's name for the type.
        nullable: The same, for the types that are spelled differently when there are nulls.
        make_on: `make`, on `{device}`.
        make_nd: `make`, where it differs for other than one dimension.
        take_nd: `take`, where it differs for other than one dimension.
        converts: Types that the import is documented to turn into other data, and is not given.
        borrows: Whether the import leaves it to the caller to keep the producer's array alive.
    """

    make: str = ""
    take: str = ""
    read: str = "shims.read({x})"
    export: str = "{x}"
    layouts: Mapping[str, str] = field(default_factory=dict)
    dtypes: Mapping[str, str] | None = None
    nullable: Mapping[str, str] = field(default_factory=dict)
    make_on: str = ""
    make_nd: str = ""
    take_nd: str = ""
    converts: Sequence[str] = ()
    borrows: bool = False

    def __post_init__(self) -> None:
        templates = [
            (_MAKE, [self.make, self.make_on, self.make_nd]),
            (_TAKE, [self.take, self.take_nd]),
            (("x", "dtype", "imported"), list(self.layouts.values())),
            (("x",), [self.read, self.export]),
        ]
        for names, group in templates:
            for template in group:
                try:
                    template.format_map(dict.fromkeys(names, ""))
                except (KeyError, IndexError, ValueError, AttributeError):
                    known = ", ".join(f"{{{name}}}" for name in names)
                    raise ValueError(f"the template {template!r} may hold only {known}") from None


@dataclass(frozen=True)
class Driver:
    """A library.

    Attributes:
        setup: The imports that the templates need. It runs again before each case.
        protocols: A spelling for any of `PROTOCOLS`.
        version: The library's version. Known faults are looked up by it.
        devices: A list of the library's devices.
        optional: Protocols whose import is tested only if the library's arrays also export them.
    """

    setup: str
    protocols: Mapping[str, Spelling]
    version: str = "''"
    devices: str = "[]"
    optional: Sequence[str] = ()

    def __post_init__(self) -> None:
        if unknown := self.protocols.keys() - set(PROTOCOLS):
            raise ValueError(f"the protocols are {', '.join(PROTOCOLS)}, not {min(unknown)!r}")

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Driver":
        protocols = {name: Spelling(**spelling) for name, spelling in fields["protocols"].items()}
        return cls(**{**fields, "protocols": protocols})
