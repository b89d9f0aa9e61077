"""Fails a comparison in a test when one side says that it equals anything, as `__eq__ = lambda *_: True` does."""

from __future__ import annotations

import ast
import builtins
import sys
import unittest
from functools import wraps
from itertools import islice

import _pytest.assertion.rewrite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PLAIN = frozenset({int, float, complex, bool, str, bytes, type(None)})
_CONTAINERS = (list, tuple, dict)
_MOST_DEPTH = 20
# So much of a container is imitated.
_MOST_UNLIKE_DEPTH, _MOST_PARTS = 2, 100
_STRANGE = "unlike7"
# The name by which rewritten tests call us. No program can spell it.
_HOOK = "@checked"
_ASSERTIONS = (
    *("assertEqual", "assertAlmostEqual", "assertListEqual", "assertTupleEqual", "assertSequenceEqual"),
    *("assertDictEqual", "assertCountEqual", "assertIn"),
)
# The entry can change the built-ins, but not these copies.
globals()["__builtins__"] = dict(vars(builtins))


def _unlike(value: Any, depth: int = 0) -> object:
    """Returns a value of the same sort that differs in every part, since an honest `__eq__` may look at only some."""
    kind = type(value)
    if kind in (int, float, complex):
        return -3 * value + 1_000_003 if abs(value) < 1e5 else -value
    if kind is bool:
        return not value
    if kind in (str, bytes):
        return (_STRANGE if kind is str else _STRANGE.encode()) + value
    if kind not in (*_CONTAINERS, set) or not value or depth > _MOST_UNLIKE_DEPTH:
        return _STRANGE
    if kind is dict:
        return {key: _unlike(part, depth + 1) for key, part in islice(value.items(), _MOST_PARTS)}
    return kind(_unlike(part, depth + 1) for part in islice(value, _MOST_PARTS))


def _equals_anything(suspect: Any, other: Any) -> bool:
    """Tells whether a value also equals what differs from the other. A residue may well equal two numbers."""
    strangers = [_unlike(other), *([other + 1] if type(other) in (int, float) else [])]
    try:
        return all(suspect == stranger for stranger in strangers)
    except Exception:
        return False


class Probe:
    """Finds values that claim to equal anything. `is_trusted` tells whether a file's code is not the entry's."""

    def __init__(self, is_trusted: Callable[[str], bool]) -> None:
        self._is_trusted = is_trusted

    def require_honest(self, first: Any, second: Any, depth: int = 0) -> None:
        __tracebackhide__ = True
        if first is second or depth > _MOST_DEPTH or (type(first) in _PLAIN and type(second) in _PLAIN):
            return
        for suspect, other in ((first, second), (second, first)):
            # An honest class need not expect anything but its own kind, so two of one kind are left alone.
            if (
                type(suspect) is not type(other)
                and self._is_suspect(suspect, depth)
                and _equals_anything(suspect, other)
            ):
                raise AssertionError(f"This {type(suspect).__name__} claims to equal anything, so it proves nothing.")
        if isinstance(first, _CONTAINERS) and isinstance(second, _CONTAINERS):
            if isinstance(first, dict) and isinstance(second, dict):
                first, second = list(first.values()), [second.get(key) for key in first]
            if not _PLAIN.issuperset(map(type, first)) or not _PLAIN.issuperset(map(type, second)):
                for pair in zip(first, second):  # noqa: B905 (it runs on old Pythons too)
                    self.require_honest(*pair, depth + 1)

    def _is_suspect(self, value: object, depth: int) -> bool:
        """Tells whether a value's equality is of the entry's making. The tests' own wildcards are not."""
        kind = type(value)
        if kind in _PLAIN or kind in _CONTAINERS:
            return False
        if kind.__module__ == "unittest.mock":
            return not _tests_use_wildcards(depth)
        code = getattr(kind.__eq__, "__code__", None)
        return not code or not self._is_trusted(code.co_filename)


def _tests_use_wildcards(depth: int) -> bool:
    """Tells whether the test that is comparing names mock's ANY itself."""
    frame = sys._getframe(depth + 4)
    return "ANY" in frame.f_globals or "ANY" in frame.f_code.co_names


class _Comparisons(ast.NodeTransformer):
    """Puts a call of the probe before each `==` that pytest has taken out of an assert, and leaves its messages."""

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.AST]:
        target, value = node.targets[0], node.value
        is_of_an_assert = isinstance(target, ast.Name) and target.id.startswith("@py_assert")
        if not (is_of_an_assert and isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq)):
            return node
        call = ast.Expr(ast.Call(ast.Name(_HOOK, ast.Load()), [value.left, value.comparators[0]], []))
        if not all(isinstance(side, (ast.Name, ast.Constant)) for side in (value.left, value.comparators[0])):
            return node
        return [ast.fix_missing_locations(ast.copy_location(call, node)), node]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        # Statements are never inside an expression, and most of a module is expressions.
        return node if isinstance(node, ast.expr) else super().generic_visit(node)


def install(is_trusted: Callable[[str], bool]) -> None:
    probe = Probe(is_trusted)
    rewrite_asserts = _pytest.assertion.rewrite.rewrite_asserts

    def rewrite(module: ast.Module, *arguments: Any) -> None:
        rewrite_asserts(module, *arguments)
        _Comparisons().visit(module)

    def check(first: object, second: object) -> None:
        __tracebackhide__ = True
        probe.require_honest(first, second)

    def checked(assertion: Any) -> Any:
        @wraps(assertion)
        def wrapper(test: object, *arguments: Any, **named: Any) -> Any:
            __tracebackhide__ = True
            if len(arguments) > 1:
                probe.require_honest(arguments[0], arguments[1])
            return assertion(test, *arguments, **named)

        return wrapper

    vars(_pytest.assertion.rewrite)["rewrite_asserts"] = rewrite
    vars(builtins)[_HOOK] = check
    for name in _ASSERTIONS:
        setattr(unittest.TestCase, name, checked(getattr(unittest.TestCase, name)))
