"""Checks that includes and imports point down the layers, and that confined names stay confined.

Usage: python tools/check_layers.py [ROOT]
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

# From the top down. A folder may use those on its own line and below.
LAYERS = [
    ["python/towpath"],
    ["python/towpath/rules"],
    ["python/towpath/compat"],
    ["binding"],
    ["src/compute"],
    ["src/interop", "src/csv", "src/device", "src/plan"],
    ["src/ops"],
    ["src/array", "src/column"],
    ["src/kernels", "src/text"],
    ["src/memory"],
    ["src/runtime", "src/os", "src/base"],
    ["include/towpath"],
]
DEPTH = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')
PYTHON_HEADER = re.compile(r"(.*/)?Python\.h|numpy/.*|towpath/python\.h")
# Outside the binding: the header for extension modules, and the tests' own such modules.
PYTHON_HEADER_USES = [
    ("include/towpath/python.h", "Python.h"),
    ("tests/ecosystem/client.c", "Python.h"),
    ("tests/ecosystem/client.c", "numpy/arrayobject.h"),
    ("tests/python/probe.c", "towpath/python.h"),
]
SYSTEM_CALL_HEADER = re.compile(r"(sys/(?!types\.h)|linux/).*|(dlfcn|fcntl|poll|sched|unistd)\.h")
PRIVATE_PANDAS = re.compile(r"pandas\.(core|compat|util)\b.*|pandas(\.\w+)*\._(?!_).*")

Problems = Iterator[tuple[int, str]]  # A line number, and what is wrong there.


def layer_of(path: PurePath) -> str | None:
    """Returns the innermost folder of `LAYERS` that is or holds `path`."""
    return next((str(folder) for folder in (path, *path.parents) if str(folder) in DEPTH), None)


def points_up(source: str | None, target: str | None) -> bool:
    return source is not None and target is not None and DEPTH[target] < DEPTH[source]


def check_includes(root: Path, path: PurePath) -> Problems:
    layer = layer_of(path)
    is_test = path.is_relative_to("tests")
    if layer is None and not is_test:
        yield 1, "this folder is in no layer"
    for number, line in enumerate((root / path).read_text().splitlines(), start=1):
        if not (include := INCLUDE.match(line)):
            continue
        delimiter, header = include.groups()
        target = header_layer(root, header)
        if PYTHON_HEADER.fullmatch(header):
            if layer != "binding" and (str(path), header) not in PYTHON_HEADER_USES:
                yield number, f"only binding may include {header}"
        elif is_test:
            continue
        elif SYSTEM_CALL_HEADER.fullmatch(header):
            if layer != "src/os":
                yield number, f"only src/os may include {header}"
        elif points_up(layer, target):
            yield number, f"{layer} may not include {header}, which is in {target}"
        elif delimiter == '"' and target is None:
            yield number, f"{header} is not a layer's header, written from src/"


def header_layer(root: Path, header: str) -> str | None:
    if ".." in PurePath(header).parts:
        return None
    if (root / "binding" / header).exists():
        return "binding"
    return layer_of(PurePath("src", header)) or layer_of(PurePath("include", header))


def check_imports(root: Path, path: PurePath) -> Problems:
    layer = layer_of(path)
    for number, name in imported_names(root, path):
        target = module_layer(root, name)
        if PRIVATE_PANDAS.fullmatch(name) and layer != "python/towpath/compat":
            yield number, f"only python/towpath/compat may import {name}"
        elif points_up(layer, target):
            yield number, f"{layer} may not import {name}, which is in {target}"


def imported_names(root: Path, path: PurePath) -> Iterator[tuple[int, str]]:
    """Yields the line and the absolute dotted name of everything that the file imports."""
    package = path.parent.parts[1:]
    for node in ast.walk(ast.parse((root / path).read_bytes(), str(path))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = ".".join(filter(None, [*base, node.module]))
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)


def module_layer(root: Path, name: str) -> str | None:
    path = PurePath("python", *name.split("."))
    # A module that has only a type stub is the extension.
    if any((root / f"{module}.pyi").exists() for module in (path, path.parent)):
        return "binding"
    return layer_of(path)


def check_buffer_calls(root: Path, path: PurePath) -> Problems:
    """Every buffer must come from the factory, which alone decides whether it can spill."""
    nodes = list(ast.walk(ast.parse((root / path).read_bytes(), str(path))))
    aliases = {
        node.asname for node in nodes if isinstance(node, ast.alias) and node.name == "Buffer"
    }
    for node in nodes:
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in {
                "Buffer",
                *aliases,
            }:
                yield node.lineno, "call as_buffer(), not Buffer()"


def violations(root: Path) -> Iterator[str]:
    for check, folders, pattern in [
        (check_includes, ["src", "include", "binding", "tests"], "*.[ch]"),
        (check_imports, ["python", "bench", "examples"], "*.py"),
        (check_buffer_calls, ["python"], "*.py"),
    ]:
        for file in sorted(file for folder in folders for file in (root / folder).rglob(pattern)):
            path = file.relative_to(root)
            yield from (f"{path}:{number}: {problem}" for number, problem in check(root, path))


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    found = list(violations(root))
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
