"""Reaches the text behind one of pandas' readers, and leaves its stream where it is."""

import codecs
import csv
import io
import os
import stat
import sys
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from towpath import _engine
from towpath.compat import parsers_reader
from towpath.compat.arrays import Array
from towpath.compat.parsers import Reader, Request
from towpath.rules.rule import Kind, decline

NO_LIMIT = sys.maxsize
_BYTES_PER_ROW = 10  # Reading so many gains about as much as a row does in another rule.
_BLOCK = 2**16
_LOOKAHEAD = 2**20 + 2**13  # The most bytes that stock decodes at a time.


@dataclass
class Origin:
    """What a reader was given, before it read the header."""

    rows: int  # What the threshold is compared with.
    path: str | None = None
    stream: IO[Any] | None = None
    start: int = 0

    @staticmethod
    def of(given: Any) -> "Origin":
        try:
            if isinstance(given, str | os.PathLike) and not hasattr(given, "read"):
                path = os.path.expanduser(given)
                if stat.S_ISREG((status := os.stat(path)).st_mode):
                    return Origin(status.st_size // _BYTES_PER_ROW, path)
            elif (size := _stream_size(given)) is not None:
                return Origin(size // _BYTES_PER_ROW, None, given, given.tell())
        except (OSError, ValueError):
            pass
        return Origin(NO_LIMIT)

    def again(self) -> object:
        """The same source for another reader, which leaves the program's stream where it is."""
        if self.stream is None:
            return self.path
        here = self.stream.tell()
        self.stream.seek(self.start)
        rest = self.stream.read()
        self.stream.seek(here)
        return io.BytesIO(rest) if isinstance(rest, bytes) else io.StringIO(rest, newline="")


def _stream_size(stream: Any) -> int | None:
    """None unless it can be read again, without running any of the program's code."""
    if type(stream) is io.TextIOWrapper:
        stream = stream.buffer
    if type(stream) in (io.BytesIO, io.StringIO):
        here = stream.tell()
        size: int = stream.seek(0, os.SEEK_END)
        stream.seek(here)
        return size
    if type(stream) is io.BufferedReader and type(stream.raw) is io.FileIO:
        status = os.fstat(stream.fileno())
        return status.st_size if stat.S_ISREG(status.st_mode) else None
    return None


@dataclass(frozen=True)
class Text:
    """UTF-8, in memory or behind a file descriptor."""

    data: bytes | bytearray | int
    size: int
    marks: bytes  # The delimiter, the quote and the comment.
    reached: Array = field(default_factory=lambda: np.zeros(1, np.int64))  # By the engine, lately.

    @property
    def source(self) -> tuple[bytes | bytearray | int, int, bytes, Array]:
        return self.data, self.size, self.marks, self.reached

    def peek(self, begin: int, end: int) -> bytes:
        if isinstance(self.data, int):
            return os.pread(self.data, end - begin, begin)
        return bytes(self.data[begin:end])

    def split(
        self, begin: int, end: int, rows: int = NO_LIMIT, width: int = 0, every_line: bool = False
    ) -> Array:
        """The offset and the row at which each part begins, and then those of the end."""
        if not begin <= end <= self.size:
            decline(Kind.DATA, "a file that changed while it was read")
        cuts = _engine.csv_split(self.source, begin, end, rows, width, every_line)
        return np.frombuffer(cuts, np.int64).reshape(-1, 2)

    def first_row(self, request: Request) -> int:
        """The offset that follows the byte-order mark, the skipped lines and the header."""
        head = self.peek(0, 6)
        start = 3 if head.startswith(codecs.BOM_UTF8) else 0
        if head == 2 * codecs.BOM_UTF8:
            decline(Kind.DATA, "two byte-order marks")
        if request.skipped_lines:
            plain = replace(self, marks=self.marks[:2] + b"\0")
            end = int(plain.split(start, self.size, request.skipped_lines, every_line=True)[-1, 0])
            if b"\n" + self.marks[:2] in b"\n" + self.peek(start, end):
                decline(Kind.DATA, "a skipped line that starts with a delimiter and a quote")
            start = end
        return int(self.split(start, self.size, request.header_rows)[-1, 0])

    def require_utf8_after(self, offset: int) -> None:
        """Stock may decode more than the rows it was asked for, and fail on that."""
        try:
            codecs.getincrementaldecoder("utf-8")().decode(self.peek(offset, offset + _LOOKAHEAD))
        except UnicodeError:
            decline(Kind.DATA, "text that is not UTF-8")


def open_text(reader: Reader, origin: Origin, request: Request, *, whole: bool) -> Text:
    """Unless all of it is wanted, only a plain UTF-8 file is worth opening."""
    marks, options = _marks(request.options), request.options
    encoding = codecs.lookup(options.encoding or "utf-8").name
    is_utf8 = encoding in ("utf-8", "utf-8-sig")
    is_compressed = reader.handles.compression["method"] is not None
    if origin.path is None and (origin.stream is None or is_compressed):
        decline(Kind.ARGUMENT, "a source that cannot be read twice")
    if origin.stream and options.memory_map:
        # Stock reads it from the top, and does not move it.
        decline(Kind.ARGUMENT, "memory_map of an open file")
    if origin.path and is_utf8 and not is_compressed and not options.memory_map:
        descriptor = reader.handles.handle.fileno()
        return Text(descriptor, os.fstat(descriptor).st_size, marks)
    if not whole:
        decline(Kind.ARGUMENT, "part of a stream, or of a file that is compressed or not UTF-8")
    if is_utf8 and type(origin.stream) is io.BytesIO:
        rest = origin.stream.getvalue()[origin.start :]
        return Text(rest, len(rest), marks)
    if is_utf8 and type(origin.stream) is io.BufferedReader and not origin.start:
        return Text(origin.stream.fileno(), os.fstat(origin.stream.fileno()).st_size, marks)
    try:
        decoder = None if is_utf8 else codecs.getincrementaldecoder(encoding)()
        data = _load(origin, decoder, options.compression)
    except Exception as error:  # Each decompressor has its own.
        decline(Kind.DATA, f"a source that raises {type(error).__name__}")
    return Text(data, len(data), marks)


def _marks(options: SimpleNamespace) -> bytes:
    quote = None if options.quoting == csv.QUOTE_NONE else options.quotechar
    marks = [options.delimiter, quote, options.comment]
    in_numbers = [options.decimal, options.thousands]
    for group, barred in (marks, "\0\r\n"), (in_numbers, "\0\r\n+-"):
        used = [mark for mark in group if mark is not None]
        plain = all(
            type(mark) is str and len(mark) == 1 and mark.isascii() and not mark.isalnum()
            for mark in used
        )
        if not plain or len(set(used) - set(barred)) < len(used):
            decline(Kind.ARGUMENT, "unusual punctuation")
    if any(mark and mark.isspace() for mark in (quote, options.comment, options.decimal)):
        decline(Kind.ARGUMENT, "unusual punctuation")
    return "".join(mark or "\0" for mark in marks).encode()


def _load(origin: Origin, decoder: codecs.IncrementalDecoder | None, compression: Any) -> bytearray:
    if origin.stream is None:
        with parsers_reader.decompressed(str(origin.path), compression) as file:
            return _drain(file, decoder)
    here = origin.stream.tell()
    try:
        origin.stream.seek(origin.start)
        return _drain(origin.stream, decoder)
    finally:
        origin.stream.seek(here)


def _drain(stream: IO[Any], decoder: codecs.IncrementalDecoder | None) -> bytearray:
    data = bytearray()
    while True:
        block = stream.read(_BLOCK)
        text = decoder.decode(block, not block) if decoder and type(block) is bytes else block
        data += text.encode() if isinstance(text, str) else text
        if not block:
            return data
