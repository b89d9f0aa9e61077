"""Does once, in the process that matches are forked from, the part of importing a design that runs none of its code.

That is to compile its files, and to import what they name of the standard library. Each match still imports the
design itself, so whatever that draws, starts or opens is the match's own.
"""

from __future__ import annotations

import os
import sys
import warnings
from importlib import import_module, machinery
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# Importing one of these draws nothing, starts nothing and does not read the clock.
_LIBRARY = {
    *("__future__", "array", "base64", "bisect", "cmath", "collections", "collections.abc", "contextlib", "copy"),
    *("csv", "dataclasses", "datetime", "decimal", "fractions", "graphlib", "hashlib", "heapq", "numbers", "pathlib"),
    *("pickle", "pprint", "queue", "statistics", "string", "struct", "textwrap", "threading", "tomllib", "typing"),
}
# No clock runs meanwhile, so what is beyond this many bytes of source is left to each match.
_MOST_COMPILED = 1 << 20
# Code by its path and its source.
_compiled: dict[tuple[str, bytes], CodeType] = {}


class _Loader(machinery.SourceFileLoader):
    def source_to_code(self, data: Any, path: Any, *name: Any) -> CodeType:  # type: ignore[override]
        """From Python 3.15 on, this is also given the module's name."""
        return _compiled.get((path, data)) or super().source_to_code(data, path, *name)


def preload(first: str) -> None:
    """Preloads the module of this name in the current folder, and those that it may import."""
    names, seen, room = [first], {first}, _MOST_COMPILED
    for name in names:
        if name in _LIBRARY:
            import_module(name)
        stem = os.path.abspath(name.replace(".", "/"))
        for path in filter(os.path.isfile, (f"{stem}.py", f"{stem}/__init__.py")):
            if (room := room - os.path.getsize(path)) >= 0 and (code := _compile(path)):
                new = sorted(set(_names_in(code)) - seen)
                names += new
                seen.update(new)
    extensions = machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES
    bytecode = machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES
    sys.path_hooks.insert(0, machinery.FileFinder.path_hook(extensions, (_Loader, machinery.SOURCE_SUFFIXES), bytecode))


def _compile(path: str) -> CodeType | None:
    """Returns the file's code, or None if it has a fault. The match that imports it will then say what that is."""
    with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
        source = file.read()
        try:
            _compiled[path, source] = compile(source, path, "exec", dont_inherit=True)
        except Exception:
            return None
    return _compiled[path, source]


def _names_in(code: CodeType) -> Iterator[str]:
    """Yields the names that the code uses, among which are those of the modules that it imports."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
