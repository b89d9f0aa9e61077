"""What a kind of challenge provides. The engine knows nothing else about it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol, Self, runtime_checkable

from pydantic import Field

from pipeline.kinds.bases import Base, ImageDigest, PackagePins
from pipeline.kinds.evidence import TestData
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.statements import StatementFiles, readme_statement
from pipeline.model.errors import JudgeError, as_judge_error, describe
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import Tree
from pipeline.model.outcomes import Audience, CaseResult, Detail, Evidence, Grade, Outcome, Verdict
from pipeline.model.spec import FeedbackTime, Policy
from pipeline.parsing.labels import Colour, Label
from pipeline.parsing.limits import LimitSettings
from pipeline.parsing.settings import Instant, Number, RoundOrInstant, Settings

if TYPE_CHECKING:
    from pipeline.model.displays import Block


class Surroundings(Protocol):
    """What a kind may need to know of the contest that a challenge is in."""

    @property
    def exists(self) -> bool:
        """False for a challenge on its own, for which the rest is a contest's defaults."""

    @property
    def bases(self) -> Mapping[str, Base]: ...

    @property
    def round_length(self) -> float: ...

    @property
    def adds_up_rounds(self) -> bool:
        """Whether the rounds' points add up. If not, one round alone gives the mark."""

    @property
    def is_all_or_nothing(self) -> bool:
        """Whether a part of a solution earns nothing."""


class ChallengeSettings(Settings):
    """What challenge.toml may hold for every kind. A kind subclasses it to add its own."""

    kind: str = ""
    title: str = ""
    label: Label = ""
    colour: Colour = ""
    description: str = ""
    language: str = ""
    points: Annotated[Number, Field(ge=0)] = Fraction(10)
    produces: dict[str, Number] | None = None
    limits: LimitSettings = Field(default_factory=LimitSettings)
    toolchain: PackagePins = ()
    # Its programs take the place of the host's.
    image: ImageDigest = ""
    # The round, or the time, at which the challenge opens.
    opens: RoundOrInstant = 1
    due: Instant | None = None
    late_factor: Annotated[Number, Field(ge=0, le=1)] = Fraction(0)
    # When teams are shown their hidden tests. It is no part of grading, so no kind reads it.
    feedback: FeedbackTime = "never"

    @property
    def pinned(self) -> tuple[str, ...]:
        """What names the challenge's toolchain to a sandbox: its image, or else its packages."""
        return (self.image,) if self.image else self.toolchain

    def policy(self) -> Policy | None:
        """Returns how attempts count, or None for a kind that is scored by rounds."""
        return None

    def drawn_tests(self) -> int:
        """Returns how many tests each round draws by lot, or 0 if no result hangs on a draw."""
        return 0

    def shows_logs(self) -> bool:
        """Tells whether a team may read the logs of its own seats in the matches that are on show."""
        return False

    def in_contest(self, contest: Surroundings) -> Self:
        """Returns these settings with whatever the kind needs of the contest's own."""
        return self


@dataclass(frozen=True)
class RoundInput:
    """What a kind is given to judge one round of one challenge."""

    # The seed is secret until the contest ends, and differs for each round and challenge.
    seed: str
    # Every team's entry, by team id.
    entries: Mapping[str, Tree]
    # The state of the last round's result, or None.
    state: Any
    # True for the round that gives the marks for good: the first to close after `due`, or else the contest's last.
    is_final: bool = False
    # The salt is empty unless a rejudge covers the round, and differs for each one. A kind that keeps results in its
    # state plays them again when it meets a new salt.
    salt: str = ""
    # True when the jury looks into one entry, where teams do not meet. Only then do the outcomes need evidence.
    wants_evidence: bool = False


@dataclass(frozen=True)
class RoundResult:
    outcomes: Mapping[str, Outcome]
    # The state is JSON, and goes into the ledger and to the next round. If it is a `Draw`, `verify` checks that.
    state: Any = None
    displays: tuple["Block", ...] = ()
    # For the jury: what went wrong without deciding any team's outcome.
    failure: str = ""


@dataclass(frozen=True)
class SolutionRow:
    """How one of the jury's solutions did."""

    name: str
    expected: str
    verdict: Verdict
    score: float | None
    seconds: float
    time_limit: float
    ok: bool


@dataclass(frozen=True)
class Findings:
    """What `check` proved, and what it found wrong."""

    proved: tuple[str, ...]
    problems: tuple[str, ...]
    # What teams must know that only checking can tell, such as a time limit that is worked out.
    brief: str = ""
    solutions: tuple[SolutionRow, ...] = ()
    # Settings that it worked out by measuring. The server keeps them for as long as it runs that version.
    settled: Mapping[str, Any] = field(default_factory=dict)
    # What the organiser should know, but need not change.
    warnings: tuple[str, ...] = ()

    @staticmethod
    def of(lines: Sequence[tuple[bool, str]]) -> "Findings":
        """Returns the findings of lines that each come with True if they are proved, and False if they are problems."""
        return Findings(tuple(text for ok, text in lines if ok), tuple(text for ok, text in lines if not ok))


class Kind(Protocol):
    """One challenge, ready to grade.

    The coroutines must be deterministic and do their work through `run`. They are started again and
    again, to get ahead of a deadline and after a restart, and then meet stored results.
    """

    def starter(self) -> Tree:
        """Returns the files that teams get."""

    def entry(self, folder: Tree) -> Tree:
        """Returns the part of a team's folder that grading reads."""

    async def check(self, run: Runner, thorough: bool) -> Findings:
        """Proves the challenge. `serve` runs the quick form at each start, and `dome check` the thorough one."""

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        """Runs every test on a folder, or on one file, from the organiser's disk."""

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        """Grades a pushed entry, with evidence. A push that does not count gets only the public checks."""

    async def on_round(self, round_input: RoundInput, run: Runner) -> RoundResult:
        """Judges a round. Where teams do not meet, it is given the entries in parts, and any part's state is kept."""

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        """Runs one test, by its name in the evidence, and keeps what it prints. Returns None if there is none."""

    def test_data(self, test: str) -> TestData | None:
        """Returns a test's input and expected output, or None if it has no such files. It may block."""


@runtime_checkable
class StopsEarly(Protocol):
    """A kind that leaves out of an attempt the tests which cannot change its result."""

    def test_names(self) -> list[str]:
        """Returns the names of all its tests, as `run_again` takes them."""


@runtime_checkable
class HasHiddenTests(Protocol):
    """A kind whose hidden tests `feedback` may show to a team: their names, verdicts and notes, from the evidence."""

    def is_hidden(self, test: str) -> bool:
        """Tells whether teams lack the test that has this name in the evidence."""


@runtime_checkable
class DrawsTests(Protocol):
    """A kind whose rounds draw tests by lot, so that a broken entry can pass one."""

    async def passes_all(self, entry: Tree, run: Runner) -> bool:
        """Tells whether an entry passes the public tests, and every test that a round could draw."""


@runtime_checkable
class HasField(Protocol):
    """A kind with rivals that can still mark an entry after its final round."""

    async def against_field(self, final: RoundInput, team: str, entry: Tree, run: Runner) -> Outcome:
        """Returns the outcome of a late or extended entry against the other teams' final entries.

        `final` has the seed and the entries of the final round, and the state that this round left.
        """


@dataclass(frozen=True)
class Format:
    """A row in the table of kinds."""

    # What such a folder looks like, for the message that none is recognised.
    looks: str
    recognises: Callable[[Tree], bool]
    # Returns the type of its settings, which need not be imported before then.
    settings: Callable[[], type[ChallengeSettings]]
    # The settings in the format's own files, by file. challenge.toml overrides them.
    manifests: Callable[[Tree], Mapping[str, Mapping[str, Any]]]
    open: Callable[[Tree, Any, Mapping[str, Language]], Kind]
    scaffold: Path
    # Whether a path in such a folder matters, so that a link there must hold.
    reads: Callable[[Tree, str], bool] = lambda files, path: True
    # Whether a team's result depends on the other teams' entries.
    has_rivals: bool = False
    # Picks the statement out of the files that teams get.
    statement: Callable[[Tree], StatementFiles] = readme_statement
    # For a kind that has a scaffold for each of several frameworks: all of them, by name.
    variants: Mapping[str, Path] = field(default_factory=dict)
    # Runs the public tests in a team's copy of the folder, the first tree, on the source folder that is the second.
    grade_in_clone: Callable[[Tree, Tree, Any, Mapping[str, Language], Runner], Awaitable[Grade]] | None = None
    # Returns the type of the settings that it is given, if they say more than the organiser's can.
    clone_settings: Callable[[], type[ChallengeSettings]] | None = None


def build_error(notes: tuple[str, ...], log: Excerpt | None = None) -> Outcome:
    """Returns the outcome of an entry that does not build. The team reads the notes, and the jury the log too."""
    return Outcome(Verdict.BUILD_ERROR, details=(Detail(Audience.TEAM, notes),), evidence=Evidence(log or Excerpt()))


def judge_error(error: JudgeError) -> Outcome:
    reason = Detail(Audience.JURY, (describe(error),))
    return Outcome(Verdict.JUDGE_ERROR, summary=error.for_the_team, details=(reason,))


async def or_judge_error(grade: Callable[[], Awaitable[Outcome]]) -> Outcome:
    """Returns the outcome of `grade`, or a judge error if it fails, which spares other entries.

    Only a transient error is raised.
    """
    try:
        with as_judge_error():
            return await grade()
    except JudgeError as error:
        return judge_error(error)
