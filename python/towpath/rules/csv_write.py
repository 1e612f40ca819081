"""`to_csv`, one of stock's chunks of rows at a time.

pandas still opens, compresses and encodes the target, and writes the header. A chunk is about
100,000 cells, which bounds memory, and is also the unit for which stock chooses a format for times.
Its text is complete before any is written, so stock can take over at any chunk. A wide frame's
chunks have few rows to repay describing each column, so several go together if nothing can tell.
"""

import codecs
import io
import math
from collections.abc import Callable

import pandas as pd

from towpath import _engine
from towpath._engine import Declined
from towpath.compat import formats, frames
from towpath.compat.formats import Formatter
from towpath.rules import checking, tally
from towpath.rules.csv_write_fields import Describer, Field, depends_on_chunk
from towpath.rules.csv_write_style import learn_style
from towpath.rules.rule import Kind, decline, pass_on, replaces

_MIN_ROWS = 1000
_MIN_ROWS_AT_ONCE = 128
_WIDE_COLUMNS = 100
_PLAN = "_towpath_plan"  # On the formatter, which lasts for one call. None once a chunk declines.


class _Plan:
    def __init__(self, formatter: Formatter) -> None:
        if type(formatter.obj) is not pd.DataFrame:
            decline(Kind.DTYPE, "a subclass of DataFrame")
        options = formats.options_of(formatter)
        self.stream = formats.stream_of(formatter)
        self._style = learn_style(formatter.writer.dialect, options.na_rep)
        chunks_at_once = math.ceil(_MIN_ROWS_AT_ONCE / formatter.chunksize)
        describe = Describer(options, is_wide=len(formatter.cols) > _WIDE_COLUMNS)
        self._sources = describe.index(formatter.data_index) if formatter.nlevels else []
        self._sources += map(describe.array, frames.column_arrays(formatter.obj))
        if not self._sources:
            decline(Kind.SIZE, "no columns")
        if sum(map(callable, self._sources)) > _WIDE_COLUMNS:
            decline(Kind.SIZE, "many columns that are described afresh for each short chunk")
        self.rows_at_once = formatter.chunksize
        if not any(map(depends_on_chunk, self._sources)):
            self.rows_at_once *= chunks_at_once
        self.rows_written = 0

    def lines(self, start: int, stop: int) -> str:
        rows = slice(start, stop)
        fields = [source if isinstance(source, Field) else source(rows) for source in self._sources]
        text = _engine.csv_lines(self._style, [*fields], start, stop)
        stream = self.stream
        if isinstance(stream, io.TextIOWrapper) and codecs.lookup(stream.encoding).name != "utf-8":
            text.encode(stream.encoding, stream.errors or "strict")  # Stock fails at the very row.
        return text


def _check_chunk(trial: checking.Trial, /, self: Formatter, start_i: int, end_i: int) -> None:
    """Stock writes to a string, before anything goes to the program's stream."""

    def review(text: str, stop: int) -> None:
        twin, written = formats.writing_to_string(self)
        for start in range(start_i, stop, self.chunksize):
            trial.stock(twin, start, min(start + self.chunksize, stop))
        ours, theirs = (each.splitlines(keepends=True) for each in (text, written.getvalue()))
        trial.compare(ours, theirs, f"lines[{start_i}:]")

    _write(self, start_i, end_i, review)


@replaces(
    "pandas.io.formats.csvs:CSVFormatter._save_chunk",
    rows="self.obj",
    min_rows=_MIN_ROWS,
    check=_check_chunk,
)
def write_chunk(self: Formatter, start_i: int, end_i: int) -> None:
    _write(self, start_i, end_i, lambda *_: None)


def _write(self: Formatter, start_i: int, end_i: int, review: Callable[[str, int], None]) -> None:
    state = self.__dict__
    if _PLAN in state and state[_PLAN] is None:
        pass_on()
    if _PLAN in state and end_i <= state[_PLAN].rows_written:
        return
    plan, state[_PLAN] = state.get(_PLAN), None
    try:
        plan = plan or _Plan(self)
        plan.rows_written = min(start_i + plan.rows_at_once, len(self.obj))
        text = plan.lines(start_i, plan.rows_written)
    except (ValueError, ArithmeticError, LookupError, NotImplementedError) as error:
        raise Declined(Kind.DATA, "a value that cannot be formatted or encoded") from error
    review(text, plan.rows_written)
    tally.running().commit()
    plan.stream.write(text)
    state[_PLAN] = plan
