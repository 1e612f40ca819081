"""`read_csv` and `read_table`.

Stock checks the options, opens the source and reads the header. The rows are then read apart from
its stream, so that it can still carry on if a rule declines, and it makes the frame from them.
"""

import contextlib
import io
import os
import weakref
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.parsers import TextFileReader

from towpath.compat import arrays, parsers, parsers_reader
from towpath.compat.arrays import Array, Values
from towpath.compat.parsers import Chunk, Reader, Request
from towpath.compat.parsers_reader import Substitute
from towpath.rules import checking, read_progress, tally
from towpath.rules.csv_read_columns import INTEGER, UNEVEN, Column, Table, Type
from towpath.rules.csv_read_source import NO_LIMIT, Origin, Text, open_text
from towpath.rules.rule import Kind, decline, pass_on, replaces

_READERS = "pandas.io.parsers.readers"
_MIN_CHUNK_ROWS = 10_000
_MIN_ROWS_A_COLUMN = 150  # As `Origin` counts them. Fewer do not repay describing the column.


def _estimate_rows(source: Any) -> int:
    return Origin.of(source).rows


@replaces(f"{_READERS}:TextFileReader._make_engine", rows="f", size=_estimate_rows, counted=False)
def note_origin(self: Reader, f: Any, engine: str = "c") -> None:
    self.towpath_origin = Origin.of(f)
    pass_on()


def _check_rows(trial: checking.Trial, /, self: Reader, nrows: int | None = None) -> Any:
    """A reader in stock keeps step on a source of its own, and the finished frames are compared."""
    answer = trial.fast()
    if "towpath_twin" not in vars(self):
        again = self.towpath_origin.again()
        self.towpath_twin = trial.in_stock(parsers_reader.like, self, again, may_warn=True)
        weakref.finalize(self, self.towpath_twin.close)

    def compare(frame: pd.DataFrame, error: BaseException | None) -> None:
        if error is None:
            trial.compare(frame, trial.in_stock(self.towpath_twin.read, nrows, may_warn=True))
        elif isinstance(error, StopIteration):
            trial.compare(None, trial.in_stock(next, self.towpath_twin, None, may_warn=True))

    trial.attempt.follow(compare)
    return answer


@replaces(f"{_READERS}:TextFileReader.read", rows="self.towpath_origin.rows", check=_check_rows)
def read_rows(self: Reader, nrows: int | None = None) -> Any:
    """Leaves the columns with the reader, so that stock's warnings have no frame of ours above."""
    substitute = Substitute.of(self)
    reading = read_progress.of_csv(self.towpath_origin, self.handles and self.handles.handle)
    if nrows is not None and (type(nrows) is not int or not 0 < nrows < NO_LIMIT):
        decline(Kind.ARGUMENT, "an unusual number of rows")
    tries_all = not getattr(TextFileReader.read, "min_rows", 0)
    if nrows and nrows < _MIN_CHUNK_ROWS and not (tries_all or substitute):
        decline(Kind.SIZE, tally.SMALL)
    if self.towpath_origin.rows < _MIN_ROWS_A_COLUMN * parsers_reader.width(self) and not tries_all:
        decline(Kind.SIZE, "many columns with few rows")
    request = Request(self)
    if parsers_reader.is_closed(self) or (parsers_reader.has_begun(self) and not substitute):
        decline(Kind.DATA, "a reader that stock has begun")
    in_steps = self.chunksize or self.orig_options.get("iterator")
    text = open_text(self, self.towpath_origin, request, whole=nrows is None and not in_steps)
    reading.enter("finding rows", text)
    start = substitute.offset if substitute else text.first_row(request)
    cuts = text.split(start, text.size, nrows or NO_LIMIT, request.width)
    end, rows = cuts[-1].tolist()
    if not rows and not substitute:
        decline(Kind.SIZE, "no rows")
    if nrows and isinstance(self.handles.handle, io.TextIOBase):
        text.require_utf8_after(end)
    reading.enter("converting", text)
    chunks = _read_chunks(request, text, cuts) if rows else []
    tally.running().commit()
    substitute = Substitute.offer(self, chunks, nrows)
    substitute.offset, substitute.at_end = end, rows != nrows
    if self.towpath_origin.stream:
        self.towpath_origin.stream.seek(0, os.SEEK_END)
    return NotImplemented


def _read_chunks(request: Request, text: Text, cuts: Array) -> list[Chunk]:
    """One chunk of whole columns. Where types are mixed, stock's own chunks, for it to warn."""
    rows = int(cuts[-1, 1])
    step = request.rows_per_chunk if request.low_memory else rows
    table = Table(request, text, cuts, in_blocks=False)
    columns = table.read([*range(step, rows, step), rows], low_memory=request.low_memory)
    if not any(map(_is_mixed, columns)):
        return [{column.asked.position: _whole(column) for column in columns}]
    for column in columns:
        if len(column.pieces) == 1:
            column.pieces = [column.pieces[0][row : row + step] for row in range(0, rows, step)]
    positions = [column.asked.position for column in columns]
    sections = zip(*(column.pieces for column in columns), strict=True)
    return [dict(zip(positions, pieces, strict=True)) for pieces in sections]


def _is_mixed(column: Column) -> bool:
    return len({piece.dtype for piece in column.pieces}) > 1


def _whole(column: Column) -> Values:
    return column.pieces[0] if len(column.pieces) == 1 else parsers.concatenate(column.pieces)


def read_file(filepath: str, kwds: dict[str, Any], n_workers: int) -> pd.DataFrame | None:
    """From pandas 3.1, a large file's types and blocks follow from how stock's threads share it.

    None is stock's own answer where those shares disagree. It then reads the file from the top.
    """
    reading = read_progress.Reading(filepath)
    try:
        reader: Reader = TextFileReader(filepath, **kwds)
    except Exception:
        decline(Kind.ARGUMENT, "options or a header that stock rejects")
    with contextlib.closing(reader):
        request, names = Request(reader), parsers_reader.column_names(reader)
        renamed = {str(name).rpartition(".")[0] for name in names} & set(names)
        if len(names) != request.width or any(isinstance(name, tuple) for name in names):
            decline(Kind.DATA, "columns that the header does not name one for one")
        if renamed and isinstance(kwds.get("dtype"), dict):
            decline(Kind.ARGUMENT, "a dtype for repeated names")
        text = open_text(reader, reader.towpath_origin, request, whole=True)
        reading.enter("finding rows", text)
        cuts, sections = _share(filepath, request, text, n_workers)
        if not sections:
            return None
        dtype = kwds.get("dtype")
        by_series = isinstance(dtype, dict) or (
            dtype is not None and pd.api.types.pandas_dtype(dtype) in (np.str_, np.object_)
        )
        table = Table(request, text, cuts, in_blocks=not by_series)
        reading.enter("converting", text)
        columns = table.read(sections, low_memory=False)
    for column in columns:
        kinds = {piece.dtype.kind for piece in column.pieces}
        if _is_mixed(column) and not kinds <= set("if"):
            return None
        if column.type is Type.RAW and column.asked.dtype is None and _holds_text(column):
            decline(Kind.DATA, "text among integers that are too large")
    if by_series:
        return _frame_of_series(columns, names, dtype)
    return parsers_reader.frame_of_blocks(_blocks(columns), names)


if parsers_reader.HAS_PARALLEL_READER:
    replaces(f"{_READERS}:_read_csv_parallel", rows="filepath", size=_estimate_rows)(read_file)


def _holds_text(column: Column) -> bool:
    return arrays.is_arrow_text_dtype(column.pieces[0].dtype)


def _share(path: str, request: Request, text: Text, workers: int) -> tuple[Array, list[int]]:
    """The cuts, and the row at which each of stock's shares ends. No rows if stock gives up."""
    start = text.first_row(request)
    head = text.peek(0, int(text.split(start, text.size, 1)[-1, 0])).replace(b"\r\n", b"\n")
    lines = request.skipped_lines + request.header_rows + 1
    stock_start = parsers_reader.parallel_start(path, request)
    if head.count(b"\n") > lines or b"\r" in head or (stock_start and stock_start != start):
        decline(Kind.DATA, "a blank line or a quoted line ending among the first")
    parts, sections = [np.array([[start, 0]], np.int64)], []
    offsets = parsers_reader.parallel_offsets(path, stock_start, request.width, workers)
    for offset in offsets[1:] if len(offsets) > 2 else ():
        begin, row = parts[-1][-1].tolist()
        cuts = text.split(begin, offset, width=request.width)
        if cuts[-1, 0] != offset:
            return cuts, []
        parts.append(cuts[1:] + np.array([0, row]))
        if cuts[-1, 1]:
            sections.append(row + int(cuts[-1, 1]))
    return np.concatenate(parts), sections


def _frame_of_series(columns: list[Column], names: list[Any], dtypes: Any) -> pd.DataFrame:
    data = {}
    for name, column in zip(names, columns, strict=True):
        dtype = dtypes.get(name) if isinstance(dtypes, dict) else dtypes
        kept = pd.api.types.pandas_dtype(dtype) in (np.str_, np.object_)
        data[name] = pd.Series(_whole(column), dtype=dtype if kept else None, copy=False)
    return pd.DataFrame(data, columns=pd.Index(names), copy=False)


def _blocks(columns: list[Column]) -> list[tuple[Values, list[int]]]:
    """Columns whose sections all have one NumPy dtype share a block. The others follow, alone."""
    groups: dict[Any, dict[int, Array]] = {}
    alone = []
    for place, column in enumerate(columns):
        values = _whole(column)
        inferred_real = column.type is Type.REAL and column.asked.dtype is None
        has_integers = inferred_real and any(seen & ~UNEVEN == INTEGER for seen in column.seen)
        if values.dtype == object:
            values = parsers_reader.inferred(values)
        if not isinstance(values, np.ndarray):
            alone.append((values, [place]))
        elif values.dtype == object or has_integers or _is_mixed(column):
            alone.append((values.reshape(1, -1), [place]))
        else:
            groups.setdefault(values.dtype, {})[place] = values
    return [(_stack([*group.values()]), [*group]) for group in groups.values()] + alone


def _stack(rows: list[Array]) -> Array:
    block = rows[0].base
    shared = all(row.base is block for row in rows)
    if shared and isinstance(block, np.ndarray) and block.shape == (len(rows), len(rows[0])):
        return block
    return np.stack(rows)
