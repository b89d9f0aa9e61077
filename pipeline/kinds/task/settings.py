"""The settings in a task's challenge.toml."""

from typing import Annotated, Literal

from pydantic import Field

from pipeline.kinds.attempt_settings import AttemptSettings
from pipeline.model.limits import MIB, Limits
from pipeline.parsing.limits import LimitSettings
from pipeline.parsing.settings import Bytes, Number, Seconds, Settings

# The file that makes a folder an ICPC package.
PROBLEM = "problem.yaml"
Pattern = Annotated[str, Field(pattern=r"^[^?]*\?[^?]*$")]


class TaskLimits(LimitSettings):
    source: Bytes = 256 * 1024
    checker_time: Seconds = 10.0
    checker_memory: Bytes = 2048 * MIB

    def for_checkers(self) -> Limits:
        output = max(self.output, 64 * MIB)
        return Limits(self.checker_time, self.checker_time + 2, self.checker_memory, output, 2 * output, 256)


class GroupLimits(Settings):
    time: Seconds | None = None
    memory: Bytes | None = None


class CaseLocation(Settings):
    """Where a kjudge problem's tests are: a zip, and patterns for the names of inputs and answers."""

    zip: str | None = None
    input: Pattern | None = None
    output: Pattern | None = None


class GroupSettings(CaseLocation):
    weight: Number | None = None
    mode: Literal["sum", "min", "product"] = "sum"
    limits: GroupLimits = Field(default_factory=GroupLimits)


class TaskSettings(AttemptSettings, CaseLocation):
    limits: TaskLimits = Field(default_factory=TaskLimits)
    languages: tuple[str, ...] = ()
    # Whether tests keep their line ends and byte-order marks.
    raw_tests: Annotated[bool, Field(strict=True)] = False
    # The score that earns full points, for an ICPC package whose score has no bound of its own.
    max_score: Annotated[Number, Field(gt=0)] | None = None
    # For kjudge problems: what kjudge keeps in its database.
    groups: dict[str, GroupSettings] = Field(default_factory=dict)
    public: tuple[str, ...] = ()
