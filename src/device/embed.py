#!/usr/bin/env python3
"""Writes the C file that defines what cuda/embedded.h declares.

Usage: embed.py ROOT OUTPUT DEPFILE KERNEL_SOURCE...
"""

import hashlib
import re
import sys
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*"(.+?)"', re.MULTILINE)
KERNEL = re.compile(r"^TOW_KERNEL\(\s*(\w+)", re.MULTILINE)


def gather(root: Path, name: str, found: dict[str, Path]) -> None:
    """Adds a file and all that it includes, under the names by which they are included."""
    if name in found:
        return
    found[name] = root / ("include" if name.startswith("towpath/") else "src") / name
    for included in INCLUDE.findall(found[name].read_text("utf-8")):
        gather(root, included, found)


def literal(text: bytes) -> str:
    def escape(match: re.Match[bytes]) -> bytes:
        return b"\\%03o" % ord(match[0])

    lines = (re.sub(rb'[^ -~]|["\\?]', escape, line).decode() for line in text.splitlines())
    return "\n".join(f'"{line}\\n"' for line in lines)


def main() -> None:
    root, output, depfile, *sources = map(Path, sys.argv[1:])
    names = [str(source.resolve().relative_to(root.resolve() / "src")) for source in sources]
    found: dict[str, Path] = {}
    for name in names:
        gather(root, name, found)
    files = ",\n".join(f'{{"{name}",\n{literal(found[name].read_bytes())}}}' for name in found)
    kernels = [(k, name) for name in names for k in KERNEL.findall(found[name].read_text("utf-8"))]
    lines = [
        '#include "device/cuda/embedded.h"',
        *(f"extern const tow_device_kernel tow_kernel_{kernel};" for kernel, _ in kernels),
        "const tow_embedded_kernel tow_embedded_kernels[] = {",
        *(f'{{&tow_kernel_{kernel}, "{name}"}},' for kernel, name in kernels),
        "{0}};",
        f"const tow_embedded_file tow_embedded_files[] = {{{files}}};",
        f"const int tow_embedded_file_count = {len(found)};",
        f'const char tow_embedded_digest[] = "{hashlib.sha256(files.encode()).hexdigest()}";',
    ]
    output.write_text("\n".join(lines) + "\n")
    needs = " ".join(str(path).replace(" ", "\\ ") for path in found.values())
    depfile.write_text(f"{output}: {needs}\n")


if __name__ == "__main__":
    main()
