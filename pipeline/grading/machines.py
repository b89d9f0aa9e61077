"""What the grader asks of the machines that run its jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any, Protocol, TypeVar

from pipeline import conda
from pipeline.kinds.jobs import Job
from pipeline.kinds.preparations import Preparation
from pipeline.model.files import File
from pipeline.sandbox.toolchains import Toolchain

R = TypeVar("R")
# Each toolchain is named by the packages that it pins. The host's own pins none.
Toolchains = frozenset[conda.Packages]


class Machine(Protocol):
    name: str

    @property
    def slots(self) -> int: ...

    @property
    def note(self) -> str:
        """Returns why the machine takes fewer jobs than it could, or an empty string if all is well."""

    def takes(self, toolchains: Toolchains) -> bool:
        """Tells whether the machine takes jobs that use these toolchains."""

    async def execute(self, job: Job[R]) -> R:
        """Runs a job and returns its result. Cancelling the call stops the job."""


class Executor(Protocol):
    """The set of machines that the grader may use."""

    def machines(self) -> Sequence[Machine]:
        """Returns this machine, which can run any job, and then the workers that are connected."""

    def watch(self, changed: Callable[[], None]) -> None:
        """Has `changed` called when a machine can take more than it could."""

    def prepare_soon(self, preparation: Preparation) -> None:
        """Has this machine prepare a toolchain in the background. A worker does so when it proves the toolchain."""

    def rest(self) -> None:
        """Says that this machine has nothing to do for now."""


class Lost(Exception):
    """A worker left, or the connection to it broke. The job itself need not be at fault."""


class Declined(Exception):
    """A worker could not run the job. Only the server can tell whether the job is at fault."""


@dataclass(frozen=True)
class Load:
    """How busy one machine is."""

    name: str
    slots: int
    busy: int
    note: str


def toolchains_of(job: Job[Any]) -> Toolchains:
    """Returns every toolchain that a job's fields name, at any depth, and the host's own."""
    # Every sandbox sees the host's, behind any that is pinned.
    found: set[conda.Packages] = {()}
    values: list[Any] = [job]
    for value in values:
        if isinstance(value, Toolchain):
            found.add(value.pinned)
        elif isinstance(value, tuple):
            values += value
        elif names := _field_names(value.__class__):
            values += [getattr(value, name) for name in names]
    return frozenset(found)


@cache
def _field_names(shape: type) -> list[str]:
    """Returns the fields in which a value of this class may have a toolchain."""
    return [field.name for field in fields(shape)] if is_dataclass(shape) and shape is not File else []
