"""JAX."""

from typing import Any

import jax
import numpy as np

from towpath._engine import DENSE, LINE_ALIGNED, Array, DType, ExchangeError, allow_copy, read
from towpath.exchange.library import ArrayLibrary, Copy, Source, Step

_WIDE = ("int64", "uint64", "float64", "complex128")


def _wrap(array: Any) -> Any:
    fits = array.itemsize < 8 or jax.config.jax_enable_x64
    return jax.dlpack.from_dlpack(array) if fits else None


class Jax(ArrayLibrary):
    title = "JAX"
    array_type = jax.Array
    needs = DENSE | LINE_ALIGNED  # Unaligned memory it would copy in silence.

    def read_array(self, obj: Any, dtype: DType | None, copy: Copy, on_host: bool) -> Array:
        if not hasattr(type(obj), "__dlpack__"):
            raise TypeError(
                f"a {type(obj).__name__} is not a dense array: make one first, such as by "
                "todense() or jax.random.key_data()"
            )
        if copy is False and not getattr(obj, "is_fully_replicated", True):
            allow_copy(copy, "the array's shards must be gathered from several devices")
        return read(obj, dtype, copy, on_host, readonly=True)

    def viewer(self, kind: type) -> Step | None:
        return lambda array: np.asarray(memoryview(array))

    def wrapper(self, source: Source) -> Step | None:
        return _wrap

    def check(self, array: Array) -> None:
        if array.dtype.name in _WIDE and not jax.config.jax_enable_x64:
            raise ExchangeError(
                f"JAX would narrow {array.dtype} to 32 bits, which changes values: call "
                "jax.config.update('jax_enable_x64', True), or cast the data first"
            )

    def adopt(self, array: Array) -> Any:
        # It asks for a legacy capsule, which cannot say read-only. It never writes to memory that
        # it has borrowed, even if that is donated.
        return jax.dlpack.from_dlpack(read(array, readonly=False))

    def clone(self, own: Any) -> Any:
        return own.copy()


LIBRARY = Jax()
