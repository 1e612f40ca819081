"""Takes over from one of pandas' CSV readers, once it has read the header."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from pandas.core.internals.api import _make_block
from pandas.core.internals.managers import BlockManager
from pandas.io.common import get_handle
from pandas.io.parsers import readers

from towpath.compat.arrays import Values
from towpath.compat.parsers import Chunk, Reader, Request

HAS_PARALLEL_READER = hasattr(readers, "_read_csv_parallel")


class Substitute:
    """Stands in for the tokenizer inside a reader, and gives it columns that are already read.

    The real one has read only the header. If it is ever needed, it first catches up.
    """

    def __init__(self, wrapper: Any) -> None:
        self._wrapper: Any = weakref.proxy(wrapper)
        self._stock, self._low_memory = wrapper._reader, wrapper.low_memory
        self._chunks: list[Chunk] = []
        self._served: list[int | None] = []
        self.offset = 0  # Of the next row in the text.
        self.at_end = False

    @staticmethod
    def of(reader: Reader) -> "Substitute | None":
        found = getattr(reader._engine, "_reader", None)
        return found if isinstance(found, Substitute) else None

    @staticmethod
    def offer(reader: Reader, chunks: list[Chunk], nrows: int | None) -> "Substitute":
        """Makes `chunks` the result of the reader's next step, which asks for `nrows`."""
        self = Substitute.of(reader) or Substitute(reader._engine)
        self._chunks = chunks
        self._served.append(nrows)
        # A lone chunk is whole columns, which the path for chunks would copy.
        reader._engine._reader, reader._engine.low_memory = self, len(chunks) > 1
        return self

    def _take(self, _nrows: int | None) -> list[Chunk]:
        chunks, self._chunks = self._chunks, []
        self._wrapper.low_memory = self._low_memory
        if not chunks:
            raise StopIteration
        return chunks

    def close(self) -> None:
        self._stock.close()
        # Before pandas 3.1, a tokenizer that is closed at the end goes on saying that it has ended.
        if not self.at_end or hasattr(self._wrapper, "_exhausted"):
            self._wrapper._reader = self._stock

    def __getattr__(self, name: str) -> Any:
        if name in ("read", "read_low_memory"):
            if self._chunks or self.at_end:
                return (lambda nrows: self._take(nrows)[0]) if name == "read" else self._take
            self._wrapper._reader = self._stock
            for nrows in self._served:
                getattr(self._stock, name)(nrows)
        return getattr(self._stock, name)


def like(reader: Reader, source: object) -> Reader:
    """A new reader with the same options."""
    return readers.TextFileReader(source, reader.engine, **reader.orig_options)


def width(reader: Reader) -> int:
    return len(getattr(reader._engine, "orig_names", None) or ())


def has_begun(reader: Reader) -> bool:
    return not reader._engine._first_chunk


def is_closed(reader: Reader) -> bool:
    return getattr(reader._engine, "_exhausted", False) or reader.handles.handle.closed


@contextmanager
def decompressed(path: str, compression: Any) -> Iterator[BinaryIO]:
    with get_handle(path, "rb", compression=compression, is_text=False) as handles:
        yield handles.handle


def parallel_offsets(path: str, start: int, width: int, workers: int) -> list[int]:
    """Where stock's parallel reader cuts a file. Fewer than three, if it does not."""
    size = os.path.getsize(path) - start
    lengths = []
    with open(path, "rb") as file:
        for ninth in range(9):
            file.seek(start + size * ninth // 9)
            file.readline(2**20)
            lengths.append(len(file.readline(2**20)))
    lengths = sorted(filter(None, lengths)) or [size]
    by_rows = size // lengths[len(lengths) // 2] // readers._PARALLEL_MIN_CHUNK_ROWS
    least = min(3 * workers, by_rows)
    if least < 2 and size < 2 * readers._PARALLEL_READ_MIN_BYTES:
        return []
    by_width = readers._PARALLEL_MAX_COLUMN_PIECES // width
    count = min(size // readers._PARALLEL_CHUNK_BYTES, by_width, by_rows)
    if count > workers:
        count += -count % workers
    offsets: list[int] = readers._find_chunk_byte_offsets(
        path, max(count, least, 2), start, workers
    )
    return offsets


def parallel_start(path: str, request: Request) -> int:
    """Where stock's parallel reader, which counts no quotes, takes the rows to begin."""
    header = request.header_rows - 1 if request.header_rows else None
    start: int = readers._find_data_start_offset(path, header, request.skipped_lines)
    return start


def column_names(reader: Reader) -> list[Any]:
    return list(reader._engine.orig_names)


def frame_of_blocks(blocks: list[tuple[Values, list[int]]], names: list[Any]) -> pd.DataFrame:
    axes = [pd.Index(names), pd.RangeIndex(blocks[0][0].shape[-1])]
    made = [_make_block(values, np.array(places, np.intp)) for values, places in blocks]
    frame: pd.DataFrame = pd.DataFrame._from_mgr(BlockManager(made, axes), axes)
    return frame


def inferred(objects: Values) -> Values:
    return pd.Series(objects, copy=False)._values
