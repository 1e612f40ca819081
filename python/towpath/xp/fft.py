"""Fourier transforms, by NumPy on shared views."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from towpath._engine import Array, default_device
from towpath.xp.coercion import ArrayLike, Axes, DTypeLike, coerce, deliver, through_numpy

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

Integers = Sequence[int] | None


def _along_one(name: str) -> Any:
    def transform(
        a: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = "backward",
        out: Any = None,
    ) -> Any:
        return deliver(through_numpy(getattr(np.fft, name), coerce(a), n, axis, norm), out)

    return _named(transform, name)


def _along_many(name: str, default: Integers = None) -> Any:
    def transform(
        a: ArrayLike,
        s: Integers = None,
        axes: Integers = default,
        norm: str | None = "backward",
        out: Any = None,
    ) -> Any:
        if axes is None and s is not None:
            axes = range(-len(s), 0)
        return deliver(through_numpy(getattr(np.fft, name), coerce(a), s, axes, norm), out)

    return _named(transform, name)


def _named(transform: Any, name: str) -> Any:
    transform.__name__ = transform.__qualname__ = name
    transform.__doc__ = f"`numpy.fft.{name}`, for any array-like."
    return transform


fft = _along_one("fft")
ifft = _along_one("ifft")
rfft = _along_one("rfft")
irfft = _along_one("irfft")
hfft = _along_one("hfft")
ihfft = _along_one("ihfft")
fftn = _along_many("fftn")
ifftn = _along_many("ifftn")
rfftn = _along_many("rfftn")
irfftn = _along_many("irfftn")
fft2 = _along_many("fft2", (-2, -1))
ifft2 = _along_many("ifft2", (-2, -1))
rfft2 = _along_many("rfft2", (-2, -1))
irfft2 = _along_many("irfft2", (-2, -1))


def fftfreq(n: int, d: float = 1.0, *, dtype: DTypeLike = None, device: str | None = None) -> Array:
    return coerce(np.fft.fftfreq(n, float(d)), dtype, device=device or default_device())


def rfftfreq(
    n: int, d: float = 1.0, *, dtype: DTypeLike = None, device: str | None = None
) -> Array:
    return coerce(np.fft.rfftfreq(n, float(d)), dtype, device=device or default_device())


def fftshift(x: ArrayLike, axes: Axes = None) -> Any:
    return through_numpy(np.fft.fftshift, coerce(x), axes)


def ifftshift(x: ArrayLike, axes: Axes = None) -> Any:
    return through_numpy(np.fft.ifftshift, coerce(x), axes)
