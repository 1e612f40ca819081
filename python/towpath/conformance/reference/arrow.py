"""The reference's side of the Arrow PyCapsule interface. A table has one column, "a"."""

from typing import Any

from towpath.conformance import _reference, samples
from towpath.conformance.reference import columnar, memory
from towpath.conformance.reference.columnar import Node
from towpath.conformance.rules import Violation

_SLOT = 128  # The room for each buffer: a multiple of 64, and more than any sample needs.


class _Producer(memory.Producer):
    def __init__(self, dtype: str, layout: str = "contiguous", quirk: str = "") -> None:
        self._rows, self._quirk = samples.ROWS[layout], quirk
        values = samples.arrow_sample(dtype, layout).base
        start, stop, step = self._rows.kept.indices(len(values))
        if step != 1:  # Arrow has no strides.
            values = values[self._rows.kept]
            start, stop = 0, len(values)
        self._whole = self._place(columnar.encode(dtype, values, "a"), layout == "unaligned")
        self._column = self._whole._replace(
            offset=start,
            length=stop - start,
            null_count=-1 if quirk == "null_count of -1" else values[start:stop].count(None),
        )
        if quirk == "NULL buffers":
            self._column = self._column._replace(buffers=(0, 0))
        self._descriptions = self._own(b"")

    def _place(self, root: Node, unaligned: bool) -> Node:
        """Puts all of a tree's buffers in one block."""
        data = bytearray(unaligned)

        def with_addresses(node: Node, base: int) -> Node:
            addresses = []
            for buffer in node.buffers:
                addresses.append(0 if buffer is None else base + len(data))
                data.extend((buffer or b"").ljust(_SLOT, b"\0"))
            return node._replace(
                buffers=tuple(addresses),
                children=tuple(with_addresses(child, base) for child in node.children),
                dictionary=node.dictionary and with_addresses(node.dictionary, base),
            )

        with_addresses(root, 0)
        self._data = self._own(bytes(data))
        del data[unaligned:]
        return with_addresses(root, self._data.address)

    @property
    def spot(self) -> memory.Spot:
        return columnar.spot_of(self._column)


class Column(_Producer):
    """Exports the sample of `dtype` in `layout` as an array."""

    def __arrow_c_schema__(self) -> object:
        return _reference.export_schema(self._descriptions, self._column)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.__arrow_c_schema__(), _reference.export_array(self._data, self._column, False)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **more: object
    ) -> tuple[object, object]:
        if unknown := [name for name, value in more.items() if value is not None]:
            raise NotImplementedError(f"unknown keywords: {unknown}")
        return self.__arrow_c_schema__(), _reference.export_array(self._data, self._column, True)


class Table(_Producer):
    """Exports the sample of `dtype` in `layout` as a stream."""

    def __arrow_c_schema__(self) -> object:
        return _reference.export_schema(self._descriptions, self._batch())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        batch = self._batch()
        batches = () if self._quirk == "no batches" else (batch,) * self._rows.batches
        fails = self._quirk == "failing stream"
        return _reference.export_stream(self._data, self._descriptions, batch, batches, fails)

    def _batch(self) -> Node:
        column = self._column
        if self._quirk == "offset in the parent":
            return Node("+s", "", column.length, 0, column.offset, (0,), (self._whole,))
        return Node("+s", "", column.length, 0, 0, (0,), (column,))


class _Consumer:
    def __init__(self, schema: object, arrays: list[object]) -> None:
        self._capsules = [*arrays, schema]
        self._nodes = [
            columnar.from_fields(_reference.describe_array(schema, array)) for array in arrays
        ]

    @property
    def spot(self) -> memory.Spot:
        return columnar.spot_of(next(node for node in self._nodes if node.length))

    def tolist(self) -> list[Any]:
        return [columnar.value_at(node, row) for node in self._nodes for row in range(node.length)]

    def release(self) -> None:
        if not all([_reference.release_arrow(capsule) for capsule in self._capsules]):  # noqa: C419
            raise Violation("structure", "a release callback does not mark its structure")


class from_array(_Consumer):
    """An array that the reference has taken over. `requested_schema` names a dtype."""

    def __init__(self, x: Any, requested_schema: str = "", on_device: bool = False) -> None:
        export = x.__arrow_c_device_array__ if on_device else x.__arrow_c_array__
        pair = export(Column(requested_schema).__arrow_c_schema__() if requested_schema else None)
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise Violation("structure", "the export is no pair of capsules")
        schema, arrays, (kind, number, event) = _reference.take_array(pair[0], pair[1], on_device)
        super().__init__(schema, arrays)
        self._arrive((kind, number), event)

    def _arrive(self, device: tuple[int, int], event: int) -> None:
        if device[0] != memory.CPU[0]:
            raise BufferError("the reference reads only the CPU's memory here")


class from_stream(_Consumer):
    """A stream that the reference has read to its end. `requested_schema` names a dtype."""

    def __init__(self, x: Any, requested_schema: str = "") -> None:
        schema = Table(requested_schema).__arrow_c_schema__() if requested_schema else None
        super().__init__(*_reference.take_stream(x.__arrow_c_stream__(schema)))

    def tolist(self) -> list[Any]:
        return [row.get("a", row) if isinstance(row, dict) else row for row in super().tolist()]
