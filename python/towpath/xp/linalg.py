"""Linear algebra, by NumPy on shared views."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from towpath import _engine
from towpath._engine import Array
from towpath.xp import reductions, views
from towpath.xp.coercion import (
    ArrayLike,
    Axes,
    DTypeLike,
    coerce,
    from_numpy,
    operand,
    through_numpy,
    together,
)
from towpath.xp.ufuncs import matmul
from towpath.xp.views import matrix_transpose

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]

cond = from_numpy("linalg.cond", "x")
lstsq = from_numpy("linalg.lstsq", "a", "b")
multi_dot = from_numpy("linalg.multi_dot", "*arrays")
norm = from_numpy("linalg.norm", "x")
tensorinv = from_numpy("linalg.tensorinv", "a")
tensorsolve = from_numpy("linalg.tensorsolve", "a", "b")


def _pair(x1: ArrayLike, x2: ArrayLike) -> list[Array]:
    return list(map(coerce, together(x1, x2)))


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Any:
    return through_numpy(np.linalg.cholesky, coerce(x), upper=upper)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Any:
    return through_numpy(np.linalg.cross, *_pair(x1, x2), axis=axis)


def det(a: ArrayLike) -> Any:
    return through_numpy(np.linalg.det, coerce(a))


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    return views.diagonal(x, offset, -2, -1)


def eig(a: ArrayLike) -> Any:
    """Always complex, even where every eigenvalue is real."""
    found = through_numpy(np.linalg.eig, coerce(a))
    return found._make(map(_as_complex, found))


def eigvals(a: ArrayLike) -> Any:
    """Always complex, even where every eigenvalue is real."""
    return _as_complex(through_numpy(np.linalg.eigvals, coerce(a)))


def _as_complex(x: Array) -> Array:
    return x.astype(_engine.promote(x, 1j), copy=False)


def eigh(a: ArrayLike, UPLO: str = "L") -> Any:
    return through_numpy(np.linalg.eigh, coerce(a), UPLO)


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Any:
    return through_numpy(np.linalg.eigvalsh, coerce(a), UPLO)


def inv(a: ArrayLike) -> Any:
    return through_numpy(np.linalg.inv, coerce(a))


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: Any = "fro") -> Any:
    return through_numpy(np.linalg.matrix_norm, coerce(x), keepdims=keepdims, ord=ord)


def matrix_power(a: ArrayLike, n: int) -> Any:
    return through_numpy(np.linalg.matrix_power, coerce(a), n)


def matrix_rank(
    A: ArrayLike, tol: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None
) -> Any:
    A = coerce(A)
    rank = through_numpy(np.linalg.matrix_rank, A, _given(tol), hermitian, rtol=_given(rtol))
    return coerce(rank, device=_engine.site_of(A))


def _given(tolerance: ArrayLike) -> Any:
    return None if tolerance is None else operand(tolerance)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Any:
    first, second = _pair(x1, x2)
    if (first.ndim, second.ndim) != (1, 1):
        raise ValueError(
            f"outer takes two vectors, not the shapes {first.shape} and {second.shape}"
        )
    return first[:, None] * second


def pinv(
    a: ArrayLike, rcond: ArrayLike = None, hermitian: bool = False, *, rtol: ArrayLike = None
) -> Any:
    if rcond is not None and rtol is not None:
        raise ValueError("rcond and rtol are one argument: give only one")
    tolerance = _given(rcond if rtol is None else rtol)
    return through_numpy(np.linalg.pinv, coerce(a), hermitian=hermitian, rtol=tolerance)


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    return through_numpy(np.linalg.qr, coerce(a), mode)


def slogdet(a: ArrayLike) -> Any:
    return through_numpy(np.linalg.slogdet, coerce(a))


def solve(a: ArrayLike, b: ArrayLike) -> Any:
    return through_numpy(np.linalg.solve, *_pair(a, b))


def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    return through_numpy(np.linalg.svd, coerce(a), full_matrices, compute_uv, hermitian)


def svdvals(x: ArrayLike, /) -> Any:
    return svd(x, compute_uv=False)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[Sequence[int]] = 2) -> Any:
    return through_numpy(np.tensordot, *_pair(a, b), axes)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> Any:
    return reductions.trace(x, offset, -2, -1, dtype)


def vector_norm(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Any:
    return through_numpy(np.linalg.vector_norm, coerce(x), axis=axis, keepdims=keepdims, ord=ord)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Any:
    return through_numpy(np.vecdot, *_pair(x1, x2), axis=axis)
