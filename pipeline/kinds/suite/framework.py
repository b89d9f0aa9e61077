"""What a test framework provides. The rest of the kind knows nothing else about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from pipeline import wording
from pipeline.kinds.at_home import AtHome
from pipeline.kinds.jobs import Runner
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult

# The first note of a test that was skipped.
SKIPPED = "It was skipped, which counts as a failure."


@dataclass(frozen=True)
class Project:
    """Some sources with the visible tests, or with the hidden ones. All paths are as in a team's folder."""

    # An entry, or the reference.
    sources: Tree
    # The organiser's files. With the visible tests, none of them is private.
    given: Tree
    # The paths in `given` whose tests are to run.
    tests: tuple[str, ...]
    # The names of the tests that were found with the reference, whether or not they count.
    known: tuple[str, ...] = ()
    # This number gives its own key to a run that is repeated on purpose.
    repeat: int = 0
    # Whether the jury has asked for it, to see all that it prints.
    is_run_again: bool = False


@dataclass(frozen=True)
class Results:
    # A result may also bear the name of a group, such as a file or a class. It then stands for the tests under it.
    tests: tuple[CaseResult, ...] = ()
    # Why the project did not build. There are then no tests.
    failure: tuple[str, ...] = ()
    # What the build printed.
    log: Excerpt = field(default_factory=Excerpt)


class Framework(Protocol):
    """A way to run tests. It is made from a suite's settings and reference, and raises BadInput if they do not fit."""

    def home_files(self, public: Tree) -> Tree:
        """Returns what to add to the starter, so that the framework's usual command works on a team's computer."""

    def commands(self) -> str:
        """Returns the shell commands that run the tests, or just the names of the programs that do."""

    def at_home(self) -> AtHome:
        """Returns the commands that run the visible tests on a team's computer, and what they need. It may block."""

    def reads(self, path: str) -> bool:
        """Tells whether a team's file may join the project. One that could change how tests are run may not."""

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        """Returns for each library a function that tells whether it is fetched. Given True, that fetches it first."""

    async def run(self, project: Project, wanted: tuple[str, ...] | None, run: Runner) -> Results:
        """Runs the wanted tests, or all that it finds if that is None."""


def notes_of(message: str) -> tuple[str, ...]:
    """Returns a framework's message on a test as a few lines that are safe to show."""
    return tuple(wording.ends(message[:8000], 5))
