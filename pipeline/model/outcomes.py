"""What grading says of an entry."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from pipeline.model.excerpts import Excerpt
from pipeline.model.numbers import FRACTION_PLACES, bounded


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    PARTIAL = "partial"
    WRONG_ANSWER = "wrong_answer"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    RUNTIME_ERROR = "runtime_error"
    BUILD_ERROR = "build_error"
    JUDGE_ERROR = "judge_error"

    @property
    def is_rejection(self) -> bool:
        return self not in (Verdict.ACCEPTED, Verdict.PARTIAL)

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")


def first_failure(verdicts: Iterable[Verdict]) -> Verdict:
    return next((verdict for verdict in verdicts if verdict is not Verdict.ACCEPTED), Verdict.ACCEPTED)


class Audience(StrEnum):
    PUBLIC = "public"
    TEAM = "team"
    JURY = "jury"


@dataclass(frozen=True)
class Detail:
    """A block of explanation, and the widest audience that may read it."""

    audience: Audience
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Printed:
    """What an entry printed in one test, and what the checker said of it. Only the jury may read it."""

    # None if there is no output to show, as after a breach of a limit, or in a dialogue.
    output: Excerpt | None = None
    stderr: Excerpt = field(default_factory=Excerpt)
    message: str = ""
    # Only where the input was made in the run, and so is in no file of the challenge.
    input: Excerpt | None = None


@dataclass(frozen=True)
class CaseResult:
    """One test of one entry. The notes may quote the test, so its kind decides who reads them."""

    name: str
    verdict: Verdict
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    # The most bytes that its largest process held, or 0 if that was not measured.
    memory: int = 0
    printed: Printed | None = None


@dataclass(frozen=True)
class Evidence:
    """How an entry's build and tests went. Only the jury may read it, but for what `feedback` shows."""

    build_log: Excerpt = field(default_factory=Excerpt)
    # The tests that were run, in their order. Each has a name of its own.
    tests: tuple[CaseResult, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """What a kind says of an entry. The verdict and the fraction are public; the summary is for the team."""

    verdict: Verdict
    fraction: Fraction = Fraction(0)
    summary: str = ""
    # What each group adds to the fraction.
    groups: Mapping[str, Fraction] = field(default_factory=dict)
    details: tuple[Detail, ...] = ()
    # It is left out wherever an outcome is stored, so no receipt, ledger or page of a team can hold it.
    evidence: Evidence | None = field(default=None, compare=False, repr=False, metadata={"exclude": True})

    def __post_init__(self) -> None:
        """Bounds its numbers, since they are stored and added up for the rest of the contest."""
        if not 0 <= self.fraction <= 1 or any(abs(share) > 10**FRACTION_PLACES for share in self.groups.values()):
            raise ValueError("An outcome's fraction must lie between 0 and 1, and its groups' shares near that.")
        groups = {name: bounded(Fraction(share), FRACTION_PLACES) for name, share in self.groups.items()}
        object.__setattr__(self, "verdict", Verdict(self.verdict))
        object.__setattr__(self, "fraction", bounded(Fraction(self.fraction), FRACTION_PLACES))
        object.__setattr__(self, "groups", groups)

    @property
    def reason(self) -> str:
        """What went wrong in a judge error. Only the jury may read it."""
        return " ".join(line for detail in self.details for line in detail.lines)


@dataclass(frozen=True)
class Grade:
    """All the tests of one entry, for the jury."""

    verdict: Verdict
    score: Fraction
    max_score: Fraction
    tests: tuple[CaseResult, ...]
    notes: tuple[str, ...] = ()
