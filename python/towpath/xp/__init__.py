"""The Array API standard, version 2025.12, with NumPy's usual spellings.

Every function takes any array-like, shares its memory where it can, and gives `towpath.Array`.
Where the standard and NumPy disagree, this follows the standard.
"""

# mypy: implicit-reexport
# ruff: noqa: F401, F403
from math import e, inf, nan, pi

# These make no array, so NumPy's own serve.
from numpy import (
    complexfloating,
    dtype,
    errstate,
    euler_gamma,
    exceptions,
    floating,
    generic,
    get_printoptions,
    geterr,
    index_exp,
    inexact,
    integer,
    issubdtype,
    iterable,
    ndenumerate,
    ndindex,
    number,
    printoptions,
    s_,
    set_printoptions,
    seterr,
    signedinteger,
    unsignedinteger,
)

from towpath._engine import VERSION as __version__
from towpath._engine import (
    Array,
    DType,
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    from_dlpack,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from towpath._engine import bool_ as bool
from towpath.xp import fft, linalg, random, testing
from towpath.xp.conveniences import block, c_, isscalar, mgrid, ogrid, r_, vectorize
from towpath.xp.creation import (
    array,
    asarray,
    ascontiguousarray,
    asfortranarray,
    copy,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    identity,
    meshgrid,
    ones,
    ones_like,
    tril,
    triu,
    zeros,
    zeros_like,
)
from towpath.xp.data_types import (
    astype,
    can_cast,
    finfo,
    iinfo,
    isdtype,
    promote_types,
    result_type,
)
from towpath.xp.elementwise import around, clip, imag, real, round
from towpath.xp.inspection import Info as __array_namespace_info__
from towpath.xp.joining import concat, concatenate, hstack, repeat, roll, stack, tile, vstack
from towpath.xp.linalg import tensordot, vecdot
from towpath.xp.ordering import (
    argsort,
    histogram,
    isin,
    median,
    percentile,
    quantile,
    sort,
    unique,
    unique_all,
    unique_counts,
    unique_inverse,
    unique_values,
)
from towpath.xp.ranges import arange, linspace
from towpath.xp.reductions import (
    all,
    amax,
    amin,
    any,
    count_nonzero,
    cumprod,
    cumsum,
    cumulative_prod,
    cumulative_sum,
    diff,
    max,
    mean,
    min,
    prod,
    ptp,
    std,
    sum,
    trace,
    var,
)
from towpath.xp.searching import argmax, argmin, nonzero, searchsorted, take, take_along_axis, where
from towpath.xp.spellings import *
from towpath.xp.ufunc_types import ufunc
from towpath.xp.ufuncs import *
from towpath.xp.views import (
    atleast_1d,
    atleast_2d,
    broadcast_arrays,
    broadcast_shapes,
    broadcast_to,
    diagonal,
    expand_dims,
    flip,
    matrix_transpose,
    moveaxis,
    permute_dims,
    ravel,
    reshape,
    squeeze,
    swapaxes,
    transpose,
    unstack,
)

__array_api_version__ = "2025.12"

newaxis = None
ndarray = Array
asanyarray = asarray
bool_ = bool
byte, short, intc = int8, int16, int32
ubyte, ushort, uintc = uint8, uint16, uint32
int_ = intp = long = longlong = int64
uint = uintp = ulong = ulonglong = uint64
half, single, double, csingle, cdouble = float16, float32, float64, complex64, complex128
