"""Reads a suite's folder: its starter, its reference and its two sets of tests."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from pipeline.model.errors import Problems
from pipeline.model.files import Tree
from pipeline.parsing.leftovers import is_leftover

TESTS = "tests/"


@dataclass(frozen=True)
class Side:
    """The visible tests or the hidden ones, with all else of the organiser's that they run with."""

    given: Tree
    # The paths in `given` that are this side's own, under tests/.
    tests: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    public: Tree
    starter: Tree
    reference: Tree
    visible: Side
    hidden: Side


def sources_in(folder: Tree, patterns: tuple[str, ...]) -> Tree:
    """Returns the files that a pattern names, or that lie in a folder that one names. No test is a source."""
    wanted = [PurePosixPath("/", pattern) for pattern in patterns]

    def is_source(path: str) -> bool:
        parts = path.split("/")
        return any(PurePosixPath("/", *parts[: len(each.parts) - 1]).match(str(each)) for each in wanted)

    return folder.where(lambda path: not f"{path}/".startswith(TESTS) and not is_leftover(path) and is_source(path))


def visible_side(public: Tree, sources: Tree) -> Side:
    """Returns the visible tests of PUBLIC/, or of a team's copy of it, which holds these sources."""
    # A change to the statement must not have every entry run again.
    given = public.where(lambda path: path not in sources and not is_leftover(path) and not path.startswith("README"))
    return Side(given, tuple(path for path in given if path.startswith(TESTS)))


def read_layout(public: Tree, private: Tree, entry_in: Callable[[Tree], Tree]) -> Layout:
    visible = visible_side(public, entry_in(public))
    # A private copy of a public test is no second test.
    own = private.where(
        lambda path: path.startswith(TESTS) and not is_leftover(path) and private[path] != visible.given.get(path)
    )
    hidden = Side(visible.given | own, tuple(own))
    layout = Layout(public, entry_in(public), entry_in(private), visible, hidden)
    problems = Problems()
    if not layout.reference:
        problems.append("There is no reference solution. Put it in PRIVATE/src/, or where `sources` says.")
    if not visible.tests and not hidden.tests:
        problems.append("There are no tests. Put the visible ones in PUBLIC/tests/, and the hidden in PRIVATE/tests/.")
    problems.raise_any()
    return layout
