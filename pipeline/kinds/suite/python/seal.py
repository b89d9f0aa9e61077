"""Notices when the entry changes what judges it: pytest, unittest, Python's built-ins or the tests themselves.

It shares a process with the entry, so it stops the cheap ways only. docs/security.md says what is left.
"""

from __future__ import annotations

import builtins
import os
import sys
import unittest.case
from operator import getitem, is_
from os import stat
from sys import _getframe
from types import FunctionType, ModuleType

import _pytest.assertion.rewrite
import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import FrameType
    from typing import Any

# The modules that decide whether a test has passed. Each is checked after every test, so the list is short.
_JUDGES = (
    *("builtins", "math", "pytest", "unittest", "unittest.case", "pluggy._callers", "pluggy._hooks", "pluggy._manager"),
    *("pluggy._caller", "pluggy._execution"),
    *("_pytest.nodes", "_pytest.outcomes", "_pytest.python", "_pytest.python_api", "_pytest.raises", "_pytest.reports"),
    *("_pytest.runner", "_pytest.skipping", "_pytest.subtests", "_pytest.unittest", "_pytest.approx", "contextlib"),
)
# Tests and honest programs do replace these, and pytest itself the last.
_FREE = {"input", "print", "open", "exit", "quit", "help", "breakpoint", "__import__", "_", "fspath"}
_MOST_FILES = 300
# The entry can change the built-ins, but not these copies.
globals()["__builtins__"] = dict(vars(builtins))


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, (ModuleType, property, classmethod, staticmethod))


class Seal:
    """Remembers the code that judges the entry, so that `broken` can tell afterwards what has changed."""

    def __init__(self, sources: Sequence[str], given: Sequence[str]) -> None:
        self._work = os.getcwd()
        self._sources = {os.path.abspath(path) for path in sources if path not in given}
        self._given = {os.path.abspath(path) for path in given}
        tests = sorted((path for path in given if path.startswith("tests/")), key=lambda path: path[-3:] != ".py")
        self._files = {path: stat(path).st_ctime_ns for path in map(os.path.abspath, tests[:_MOST_FILES])}
        # Three lists in step, so that one pass in C can compare them: a namespace, a name in it, and its value.
        self._spaces: list[Mapping[str, Any]] = []
        self._names: list[str] = []
        self._values: list[object] = []
        # By the id of its namespace's owner: that owner, and the names that it had.
        self._owners: dict[int, tuple[Any, set[str]]] = {}
        self._watched: list[Mapping[str, Any]] = []
        self._sizes: list[int] = []
        self._functions: set[int] = set()
        self._bodies: dict[str, object] = {}
        self._breach = ""

    def is_trusted(self, path: str) -> bool:
        """Tells whether code is the organiser's or a library's."""
        return path in self._given or (path.startswith("/") and not path.startswith("/tmp/"))

    def close_framework(self) -> None:
        """Remembers pytest, unittest and the built-ins. Call it before the entry is loaded."""
        # unittest passes a test that raises this, and pytest would load a compiled test that the entry had planted.
        vars(unittest.case)["_ShouldStop"] = ()
        vars(_pytest.assertion.rewrite)["_read_pyc"] = lambda *arguments: None
        self._keep(vars(unittest.case), "_ShouldStop")
        for name in ("_read_pyc", "_rewrite_test", "rewrite_asserts"):
            self._keep(vars(_pytest.assertion.rewrite), name)
        for name in filter(sys.modules.__contains__, _JUDGES):
            self._keep(sys.modules, name)
            self._close_module(sys.modules[name])
        sys.addaudithook(self._audit)

    def close_test(self, item: pytest.Item) -> None:
        """Remembers a test that has been collected, with its module and its classes."""
        if isinstance(item, pytest.Function):
            self._close(item.module)
            for owner in item.cls.__mro__[:-1] if item.cls else ():
                self._close(owner)
            self._bodies[item.nodeid] = item.function

    def check_test(self, item: pytest.Item) -> None:
        """Notes it if a test that is about to run is no longer the one that was collected."""
        is_other = isinstance(item, pytest.Function) and item.function is not self._bodies.get(item.nodeid)
        if "runtest" in vars(item) or (is_other and not self._is_trusted_function(item.function)):  # type: ignore[attr-defined]
            self._breach = "replaced a test"

    def forbid_to_the_entry(self, deed: str) -> None:
        """Notes a breach if any of the entry's code has led to this call."""
        frame: FrameType | None = _getframe()
        while frame and os.path.normpath(frame.f_code.co_filename) not in self._sources:
            frame = frame.f_back
        if frame:
            self._breach = deed

    def broken(self) -> str:
        """Returns what the entry has done, or nothing if all is as it was."""
        return self._breach or self._replaced() or self._added() or self._rewritten()

    def _is_trusted_function(self, function: object) -> bool:
        return isinstance(function, FunctionType) and self.is_trusted(function.__code__.co_filename)

    def _close_module(self, module: ModuleType) -> None:
        self._close(module)
        for value in list(vars(module).values()):
            is_mutable = isinstance(value, type) and not value.__flags__ & (1 << 8)
            if is_mutable and value.__module__ == module.__name__:
                self._close(value)

    def _close(self, owner: Any) -> None:
        """Remembers the functions, classes and modules in a module or a class."""
        if id(owner) in self._owners:
            return
        space = vars(owner)
        self._owners[id(owner)] = owner, set(space)
        self._watched.append(space)
        self._sizes.append(len(space))
        for name, value in space.items():
            if _is_code(value) and name not in _FREE and not self._is_the_entrys(owner, value):
                self._keep(space, name)

    def _is_the_entrys(self, owner: object, value: object) -> bool:
        """Tells whether a test's module merely holds what it tests, which it may well load anew."""
        is_a_test = isinstance(owner, ModuleType) and vars(owner).get("__file__") in self._given
        return is_a_test and not isinstance(value, ModuleType) and not self._is_trusted_function(value)

    def _keep(self, space: Mapping[str, Any], name: str) -> None:
        self._spaces.append(space)
        self._names.append(name)
        self._values.append(value := space[name])
        self._functions.add(
            id(getattr(value, "__func__", value) if type(value) in (classmethod, staticmethod) else value)
        )

    def _replaced(self) -> str:
        try:
            if all(map(is_, map(getitem, self._spaces, self._names), self._values)):
                return ""
        except KeyError as error:
            return f"removed {error.args[0]}"
        kept = zip(self._spaces, self._names, self._values)  # noqa: B905 (it runs on old Pythons too)
        return next((f"replaced {name}" for space, name, value in kept if space.get(name) is not value), "")

    def _added(self) -> str:
        """Looks for new code that hides something: a built-in from a module, or what a class inherits."""
        if (sizes := list(map(len, self._watched))) == self._sizes:
            return ""
        self._sizes = sizes
        for owner, names in self._owners.values():
            is_of_tests = vars(sys.modules.get(getattr(owner, "__module__", ""), sys)).get("__file__") in self._given
            for name in vars(owner).keys() - names - _FREE:
                if isinstance(owner, type):
                    hides = not is_of_tests or any(name in vars(base) for base in owner.__mro__[1:])
                else:
                    hides = owner is not builtins and name in vars(builtins)
                if hides and _is_code(vars(owner)[name]):
                    return f"replaced {name}"
        return ""

    def _rewritten(self) -> str:
        for path, changed in self._files.items():
            try:
                if stat(path).st_ctime_ns == changed:
                    continue
            except OSError:
                pass
            return f"changed {os.path.relpath(path, self._work)}"
        return ""

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "object.__setattr__" and arguments[1] == "__code__" and id(arguments[0]) in self._functions:
            self._breach = f"replaced the code of {arguments[0].__name__}"
        elif event == "sys.settrace" and not self.is_trusted(_getframe(1).f_code.co_filename):
            self._breach = "set a trace function"
