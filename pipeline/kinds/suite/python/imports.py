"""Decides what an import means when a module of the entry's has the name of a library or of a helper of the tests."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import PathFinder
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

# The package that holds such modules of the entry's. No program can spell it.
_APART = "@entry"


class LibrariesFirst:
    """Finds a library before any file of the entry's that has its name, unless the challenge has such a file too."""

    def __init__(self, folders: Sequence[str], own_modules: Sequence[str]) -> None:
        self._folders, self._own = list(folders), frozenset(own_modules)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return None if path or name in self._own else PathFinder.find_spec(name, self._folders)


def keep_namesakes_apart(added: Mapping[str, str], sources: Sequence[str], given: Sequence[str]) -> None:
    """Has the entry, and only the entry, get its own queue.py or utils.py, as it does at home.

    `added` has the folder of each module that the entry has and the challenge has not.
    """
    libraries = next(finder for finder in sys.meta_path if isinstance(finder, LibrariesFirst))
    of_tests = {part.removesuffix(".py") for path in given if path.endswith(".py") for part in path.split("/")}
    # What pytest has loaded by now comes first at home too.
    namesakes = {name for name in added if name not in sys.modules and (name in of_tests or libraries.find_spec(name))}
    if not namesakes:
        return
    package = sys.modules[_APART] = ModuleType(_APART)
    package.__path__ = sorted({os.path.abspath(added[name]) for name in namesakes})
    files, usual = {os.path.abspath(path) for path in sources}, builtins.__import__

    # The parameters have the names of the built-in's, since a caller may use those.
    def import_(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> ModuleType:
        __tracebackhide__ = True
        top = name.partition(".")[0]
        if level or top not in namesakes or os.path.normpath((globals or {}).get("__file__") or "") not in files:
            return usual(name, globals, locals, fromlist, level)
        module = usual(f"{_APART}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{_APART}.{top}"]

    vars(builtins)["__import__"] = import_
