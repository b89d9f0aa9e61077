"""A job is plain data that names everything it reads, so equal jobs have equal results."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Protocol, TypeVar

from pipeline.kinds.preparations import Preparation
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Contents

R = TypeVar("R")


class BuildStore(Protocol):
    def get(self, key: str) -> Contents | None: ...

    def put(self, key: str, files: Contents) -> None: ...


@dataclass(frozen=True)
class JobTools:
    """What an executor lends a job."""

    sandboxes: Sandboxes
    builds: BuildStore
    # A server or a worker prepares toolchains beside its jobs. With None, as in a command, the job does it itself.
    prepare_soon: Callable[[Preparation], None] | None = None

    def prepare(self, preparation: Preparation) -> None:
        if self.prepare_soon:
            self.prepare_soon(preparation)
        elif preparation.is_due:
            preparation.make_unless_begun(self.sandboxes)


class Job(ABC, Generic[R]):
    """A piece of grading. Subclass it as a frozen dataclass whose repr shows all inputs; a Tree shows as its hash."""

    # The type of R: a dataclass that can be stored as JSON.
    result: ClassVar[type]
    # Raise this number when the same inputs come to mean something else, to retire stored results.
    semantics: ClassVar[int]
    # Whether `dome match` and `dome battle` keep its result for their next call. They play anew, but build only once.
    is_kept_at_home: ClassVar[bool] = False

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(f"{self.semantics} {self!r}".encode()).hexdigest()

    @abstractmethod
    def execute(self, tools: JobTools) -> R:
        """Does the work, and blocks meanwhile. Raises JudgeError for any failure that is not the entry's own."""


class Runner(Protocol):
    async def __call__(self, job: Job[R]) -> R:
        """Returns the job's stored result, or runs the job. Raises JudgeError once its tries are used up."""
