"""A hash of a frame that changes with any bit of its values, dtypes, order or labels."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa


def digest_frame(frame: pd.DataFrame) -> str:
    """Returns the hash of a frame of NumPy, categorical and `str` columns."""
    digest = hashlib.sha256(repr((frame.columns, type(frame.index), frame.index.names)).encode())
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    for values in [*levels, *(column for _, column in frame.items())]:
        for part in _parts(values):
            digest.update(part)
    return digest.hexdigest()


def _parts(values: pd.Series | pd.Index) -> Iterator[bytes | memoryview]:
    yield f"{values.dtype} {len(values)}".encode()
    if isinstance(values.dtype, pd.CategoricalDtype):
        yield bytes([values.dtype.ordered])
        yield from _parts(pd.Series(values.array.codes))
        yield from _parts(values.dtype.categories)
    elif isinstance(values.dtype, pd.StringDtype):
        yield from _text_parts(pa.chunked_array(pa.array(values.array)))
    elif values.dtype.kind in "biuf":
        yield np.ascontiguousarray(values).data
    else:
        raise TypeError(f"cannot digest a column of {values.dtype}")


def _text_parts(text: pa.ChunkedArray) -> Iterator[bytes | memoryview]:
    """Leaves out what pandas does not show: the chunking, and any bytes under a null."""
    yield text.is_null().to_numpy().data
    whole = text.cast(pa.large_string()).fill_null("").combine_chunks()
    _, offset_buffer, characters = whole.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(whole) + 1, whole.offset * 8)
    yield np.diff(offsets).data
    yield memoryview(characters)[offsets[0] : offsets[-1]]
