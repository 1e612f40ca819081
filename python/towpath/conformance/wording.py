"""Fills the drivers' templates for one cell."""

from towpath.conformance import samples
from towpath.conformance.drivers.tables import reference
from towpath.conformance.library import METHODS, Library
from towpath.conformance.results import Cell

_INHERENT = ("contiguous", "matrix", "0-d")  # These need no view of what `make` makes.


class Unspeakable(Exception):
    """One of the libraries has no way to say what the case needs."""


class Wording:
    def __init__(self, cell: Cell, producer: Library, consumer: Library) -> None:
        self._cell, self._case, self._protocol = cell, cell.case, cell.pair.protocol
        self._producer, self._consumer = producer, consumer
        self._is_arrow = self._protocol.startswith("arrow")
        make_sample = samples.arrow_sample if self._is_arrow else samples.tensor_sample
        self.sample = make_sample(self._case.dtype, self._case.layout)

    def from_reference(self, quirk: str = "") -> str:
        """The reference's producer of the case's data."""
        arguments = [self._case.dtype, self._case.layout, quirk]
        sample = ", ".join(repr(argument) for argument in arguments if argument)
        return reference().protocols[self._protocol].make.format(values=sample)

    def imported(self, source: str) -> str:
        """The producer's import of one of the reference's arrays."""
        return self._import(self._producer, self._narrowed(source))

    def make(self, values: object) -> str:
        spelling, template = self._producer.spelling(self._protocol), ""
        if self._cell.device is not None:
            template = spelling.make_on
        elif len(self.sample.base_shape) != 1:
            template = spelling.make_nd
        return self._fill(self._producer, template or spelling.make, values=repr(values))

    def layout(self) -> str:
        """The view of `x` that the case wants. Empty if that is `x` itself."""
        spelling, layout = self._producer.spelling(self._protocol), self._case.layout
        template = spelling.layouts.get(layout, "{x}" if layout in _INHERENT else None)
        if template is None or ("{imported}" in template and self._cell.device):
            raise Unspeakable(f"{self._producer.name} has no {layout} layout")
        return "" if template in ("{x}", spelling.make) else self._fill(self._producer, template)

    def export(self, x: str = "x") -> str:
        """What the consumer is handed."""
        if self._producer.is_reference and self._case.legacy:
            return f"shims.legacy({x})"
        x = self._producer.spelling(self._protocol).export.format(x=x)
        if self._case.quirk == "device array":
            return f"shims.only({x}, '__arrow_c_device_array__')"
        is_direct = self._consumer.is_reference or self._producer.is_reference
        return x if is_direct else self._narrowed(x)

    def take(self, x: str = "x") -> str:
        case, options = self._case, []
        if case.copy is not None:
            options.append(f"copy={case.copy}")
        if case.onto_device:
            options.append(f"device={self.device(self._consumer)}")
        if self._consumer.is_reference:
            options += filter(None, [case.request, "max_version=None" if case.legacy else ""])
        return self._import(self._consumer, self.export(x), options)

    def read(self, library: Library, name: str) -> str:
        template = library.spelling(self._protocol).read
        return template.format(x=name)

    def device(self, library: Library) -> str:
        return f"{library.driver.devices}[{self._cell.device or 0}]"

    def _narrowed(self, x: str) -> str:
        """Consumers know each other's types and other protocols, and would take those ways."""
        if self._protocol == "cuda-interface":
            return f"shims.interface({x})"
        if not self._is_arrow or x.startswith(("reference.", "source")):
            return x
        return f"shims.only({x}, {METHODS[self._protocol]!r})"

    def _import(self, library: Library, x: str, options: list[str] | None = None) -> str:
        spelling, is_vector = library.spelling(self._protocol), len(self.sample.shape) == 1
        template = spelling.take if is_vector else spelling.take_nd or spelling.take
        if not template:
            raise Unspeakable(f"{library.name} has no such import")
        if self._case.dtype in spelling.converts:
            raise Unspeakable(f"{library.name} converts a {self._case.dtype} to something else")
        if options and "{options}" not in template:
            raise Unspeakable(f"{library.name}'s import has no {options[0].partition('=')[0]}=")
        # An import that is told the type takes bare bytes, and cannot be told anything else.
        takes_bytes = "{dtype}" in template
        if takes_bytes and (self._case.layout == "big-endian" or not is_vector):
            raise Unspeakable(f"{library.name} imports bare bytes")
        suffix = "".join(f", {option}" for option in options or [])
        return self._fill(library, template, x=x, options=suffix, shape=list(self.sample.shape))

    def _fill(self, library: Library, template: str, **fields: object) -> str:
        spelling, dtype = library.spelling(self._protocol), self._case.dtype
        if "nulls" in self._case.layout and dtype in spelling.nullable:
            dtype = spelling.nullable[dtype]
        elif "{dtype}" in template and spelling.dtypes is not None:
            if dtype not in spelling.dtypes:
                raise Unspeakable(f"{library.name} has no {dtype}")
            dtype = spelling.dtypes[dtype]
        if "{imported}" in template:
            fields["imported"] = self.imported(self.from_reference())
        defaults = {"x": "x", "shape": list(self.sample.base_shape), "device": self.device(library)}
        return template.format_map(defaults | fields | {"dtype": dtype})
