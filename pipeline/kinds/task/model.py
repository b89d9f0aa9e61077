"""A task as the readers of kjudge problems and of ICPC packages both give it, with all that grading needs."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from pipeline.kinds.task.settings import GroupLimits
from pipeline.kinds.task.tidying import Tidying
from pipeline.model.files import File, Tree
from pipeline.model.outcomes import CaseResult, Printed, Verdict
from pipeline.model.streams import Source

NO_FILES = Tree()
_PLAIN = Tidying()


@dataclass(frozen=True)
class Case:
    # The name is no part of a job's key, so a test that is in several groups runs once.
    name: str = field(repr=False)
    input: File
    answer: File
    args: tuple[str, ...] = ()
    # The arguments for the checker.
    flags: tuple[str, ...] = ()
    # The files that are put in the entry's folder.
    files: Tree = field(default_factory=lambda: NO_FILES)
    input_tidying: Tidying = _PLAIN
    answer_tidying: Tidying = _PLAIN

    def read_input(self) -> Source:
        return self.input_tidying.apply(self.input)

    def read_answer(self) -> Source:
        return self.answer_tidying.apply(self.answer)

    @cached_property
    def key(self) -> Hashable:
        """A value that is equal for two tests of one task that differ only in their names."""
        return self.input.id, self.answer.id, self.args, self.flags, self.files.id


@dataclass(frozen=True)
class Group:
    """Tests and inner groups, with the rules that make one verdict and one score of their results."""

    name: str
    items: tuple["Case | Group", ...]
    # What a test earns. A checker may give a share of the first, or a score of its own.
    accept_score: Fraction = Fraction(1)
    reject_score: Fraction = Fraction(0)
    mode: Literal["sum", "avg", "min", "max", "product"] = "sum"
    # The weight multiplies the group's score.
    weight: Fraction = Fraction(1)
    verdict: Literal["worst_error", "first_error", "always_accept"] = "first_error"
    accept_if_any_accepted: bool = False
    # Whether nothing after the first rejection is run or counted.
    breaks: bool = False
    # The groups that must pass whole for this one to run.
    requires: tuple[str, ...] = ()
    # The arguments for the task's own grader, where that makes the result.
    grader: tuple[str, ...] | None = None
    # Those of the group's grader flags that the default grader does not know.
    unknown_flags: tuple[str, ...] = ()
    limits: GroupLimits | None = None
    # Teams have a sample's tests. They never hear of a hidden group.
    is_sample: bool = False
    is_hidden: bool = False
    is_counted: bool = True
    # The most that the group can score, where its format says so.
    best: Fraction | None = None
    # What a checker's own score for a test may be. It is "free" to be anything, "capped" at the test's worth, or
    # "required". With "none" it is a judge error to give one, and with "ignored" it is not read.
    scores: Literal["free", "capped", "required", "none", "ignored"] = "free"

    def walk(self) -> Iterator["Group"]:
        yield self
        for item in self.items:
            if isinstance(item, Group):
                yield from item.walk()

    def cases(self) -> Iterator[Case]:
        for item in self.items:
            yield from item.cases() if isinstance(item, Group) else [item]

    def samples(self) -> Iterator[Case]:
        for item in self.items:
            if isinstance(item, Group):
                yield from item.cases() if item.is_sample else item.samples()

    def with_each_case(self, change: Callable[[Case], Case]) -> "Group":
        items = (item.with_each_case(change) if isinstance(item, Group) else change(item) for item in self.items)
        return replace(self, items=tuple(items))


@dataclass(frozen=True)
class Expectation:
    """What a jury's solution must get on the tests that match `scope`. Verdicts are given by their ICPC codes."""

    scope: str = "*"
    permitted: frozenset[str] = frozenset({"AC", "WA", "TLE", "RTE"})
    required: frozenset[str] = frozenset({"AC", "WA", "TLE", "RTE"})
    score: tuple[Fraction, Fraction] | None = None
    message: str = ""


@dataclass(frozen=True)
class Solution:
    """One of the jury's solutions, and what is expected of it."""

    name: str
    files: Tree
    # The name of the solution's folder. Without `expectations`, that is the verdict that it must get.
    expected: str
    expectations: tuple[Expectation, ...] = ()
    # Globs of the tests on which its time gives the limit, where that is worked out.
    timed_on: tuple[str, ...] = ()
    language: str | None = None
    main: str | None = None

    @property
    def must_pass(self) -> bool:
        """Whether it has to be accepted on every test, and so stands for a team's correct entry."""
        if not self.expectations:
            return self.expected == "accepted"
        return any(rule.scope == "*" and rule.permitted == {"AC"} for rule in self.expectations)


@dataclass
class Remarks:
    """What is wrong or odd in a task, but does not keep it from opening. A contest that already has it runs on."""

    # `check`, the first `serve` and a deploy refuse a task for these.
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Task:
    root: Group
    # The raw scores that stand for nothing and for everything. When the lowest wins, `best` is the smaller.
    worst: Fraction
    best: Fraction
    # Whether a score between those two is possible, and whether it stands although the verdict is a rejection.
    is_scored: bool
    scores_when_rejected: bool
    # How outputs are compared when there is no checker, and how a checker is called.
    dialect: Literal["kjudge", "icpc"]
    public: Tree
    solutions: tuple[Solution, ...]
    # The organiser's programs, each as a folder of sources.
    checkers: tuple[Tree, ...] = ()
    grader: Tree | None = None
    between: Tree | None = None
    stages: tuple[tuple[str, ...], ...] = ((),)
    is_interactive: bool = False
    passes: int = 1
    # By language, or under "default": files that are built with every entry.
    included: Mapping[str, Tree] = field(default_factory=dict)
    # By language: kjudge's script, with the files that it builds.
    scripts: Mapping[str, Tree] = field(default_factory=dict)
    # The ICPC codes of the languages that entries may use. With none, all are allowed.
    language_codes: tuple[str, ...] = ()
    # If the task sets no time limit, the slowest solution's time is multiplied, and rounded up to a step.
    time_multiplier: float = 5.0
    time_step: float = 1.0
    # What the reader has noticed, as in `Remarks`.
    faults: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tested:
    """The result of one entry on one test."""

    verdict: Verdict
    seconds: float = 0.0
    # From the checker: a score, or a share of what the test is worth.
    score: Fraction | None = None
    share: Fraction | None = None
    # The stage or pass that failed, where there are several.
    stage: int = 0
    # These quote the test, so a team gets them only for a sample, or by `feedback`. The message is for the jury alone.
    notes: tuple[str, ...] = ()
    message: str = ""
    # These are for the jury too.
    memory: int = 0
    printed: Printed | None = None

    @property
    def is_rejected(self) -> bool:
        return self.verdict.is_rejection

    def where(self, task: Task) -> str:
        """Returns words such as " in stage 2", or nothing if the test has only one stage."""
        return f" in {'pass' if task.passes > 1 else 'stage'} {self.stage}" if self.stage else ""

    def as_case(self, name: str, task: Task) -> CaseResult:
        notes = (f"It failed{self.where(task)}.", *self.notes) if self.stage else self.notes
        return CaseResult(name, self.verdict, self.seconds, notes, self.memory, self.printed)


# The ICPC format's code for each verdict of a test.
CODES = {
    Verdict.ACCEPTED: "AC",
    Verdict.PARTIAL: "WA",
    Verdict.WRONG_ANSWER: "WA",
    Verdict.TIME_LIMIT: "TLE",
    Verdict.MEMORY_LIMIT: "RTE",
    Verdict.OUTPUT_LIMIT: "RTE",
    Verdict.RUNTIME_ERROR: "RTE",
}
