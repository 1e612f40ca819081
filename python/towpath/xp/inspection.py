"""What the namespace can do: `__array_namespace_info__`."""

from typing import Any

from towpath import _engine
from towpath._engine import DType
from towpath.xp.data_types import STANDARD, isdtype

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class Info:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        return _engine.default_device()

    def devices(self) -> tuple[str, ...]:
        """The CPU, each GPU that the driver offers, and the emulator's."""
        return ("cpu", *_engine.list_cards())

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        _check(device)
        return {
            "real floating": _engine.float64,
            "complex floating": _engine.complex128,
            "integral": _engine.int64,
            "indexing": _engine.int64,
        }

    def dtypes(self, *, device: str | None = None, kind: Any = None) -> dict[str, DType]:
        """The standard's dtypes, which every device has."""
        _check(device)
        return {dtype.name: dtype for dtype in STANDARD if kind is None or isdtype(dtype, kind)}


def _check(device: str | None) -> None:
    _engine.allocate(0, None, device, None)
