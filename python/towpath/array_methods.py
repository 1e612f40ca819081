"""Gives Array the methods that are written in Python, without loading them or NumPy until one is
used."""

import importlib
from typing import Any

from towpath import _engine

NAMES = """
    __array_function__ __array_namespace__ __array_ufunc__ __complex__ __copy__ __deepcopy__
    __format__ __reduce__ __round__ __trunc__ all any argmax argmin argpartition argsort astype
    byteswap choose clip compress conj conjugate copy cumprod cumsum data diagonal dot fill flags
    flat flatten imag mT max mean min nonzero partition prod put ravel real repeat reshape round
    searchsorted sort squeeze std sum swapaxes take tobytes tofile trace transpose var view
""".split()  # noqa: SIM905


class _Unloaded:
    def __init__(self, name: str) -> None:
        self._name = name

    def _load(self) -> Any:
        method = getattr(importlib.import_module("towpath.xp.methods"), self._name)
        _engine.extend_array(self._name, method)
        return method

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._load().__get__(instance, owner)

    def __set__(self, instance: object, value: object) -> None:
        self._load()
        setattr(instance, self._name, value)


for _name in NAMES:
    _engine.extend_array(_name, _Unloaded(_name))
