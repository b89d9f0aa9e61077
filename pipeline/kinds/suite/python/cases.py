"""Gives each of pytest's tests the name that it has with the reference."""

from __future__ import annotations

import hashlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    import pytest

_LONGEST_NAME = 300
_PLAIN = frozenset({int, float, complex, bool, str, bytes, type(None)})


def one_line(node: str) -> str:
    """Returns a test's name as one line of bounded length, since its parameters may be any text."""
    if len(node) <= _LONGEST_NAME and node.isprintable():
        return node
    digest = hashlib.sha256(node.encode(errors="backslashreplace")).hexdigest()[:8]
    return "".join(filter(str.isprintable, node[:_LONGEST_NAME])) + f"...{digest}"


def names_of(items: Sequence[pytest.Item], known: Sequence[str]) -> dict[str, str]:
    """Returns each test's name by its id. `known` has the reference's names for the cases of parametrised tests.

    A case may be named after an object of the entry's, which need not print as the reference's does. If a test has as
    many such cases as it lacks of the reference's, they are paired in order.
    """
    names = {item.nodeid: one_line(item.nodeid) for item in items}
    found, expected = set(names.values()), set(known)
    lacking: dict[str, list[str]] = {}
    for name in known:
        if name not in found:
            lacking.setdefault(name.partition("[")[0], []).append(name)
    strangers: dict[str, list[str]] = {}
    for item in items:
        if names[item.nodeid] not in expected and _has_an_object(item):
            strangers.setdefault(item.nodeid.partition("[")[0], []).append(item.nodeid)
    for test, ids in strangers.items():
        if len(ids) == len(lacking.get(test, ())):
            names.update(zip(ids, lacking[test]))  # noqa: B905 (it runs on old Pythons too)
    return names


def _has_an_object(item: pytest.Item) -> bool:
    case = getattr(item, "callspec", None)
    return case is not None and not _PLAIN.issuperset(map(type, case.params.values()))
