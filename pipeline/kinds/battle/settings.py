"""A battle's challenge.toml. The settings have the names of the classic engine's flags."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr

from pipeline import wording
from pipeline.kinds.bases import Base
from pipeline.kinds.fightable import ROLES, Role
from pipeline.kinds.protocol import Surroundings
from pipeline.kinds.rivals import RivalrySettings
from pipeline.model.limits import MIB, Limits
from pipeline.parsing.limits import LimitSettings
from pipeline.parsing.settings import Bytes, Count, Seconds, Settings

BattleType = Annotated[Literal["iterated", "averaged", "improving"], BeforeValidator(lambda v: str(v).strip().lower())]
LARGEST_SIZE = 10**7
Size = Annotated[int, Field(strict=True, ge=1, le=LARGEST_SIZE)]
Repeats = Annotated[Count, Field(le=1000)]
Exponent = Annotated[Count, Field(le=10)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1000)]
_BY_ROLE = ("time", "memory", "cpus")
_TIMES = {"time", "generator_time", "solver_time"}
# A run may take this part of its program's bank, which leaves time to narrow down on a size after a timeout.
RUNS_IN_A_BANK = 4
# A pair has four programs, and the last run of each may overdraw its bank.
BANKS_IN_A_PAIR = 4 * (1 + 1 / RUNS_IN_A_BANK)
# By default 24 teams can all meet a rival within a round, on one core.
_BANKS_IN_A_ROUND, _LEAST_BANK = 60, 4.0
_BASES = {"python:3": Base.model_construct()}


def _no_wall(_: object) -> None:
    raise ValueError("is not for battles, where `time` is by the clock already. Remove it")


class BattleLimits(LimitSettings):
    """The limits of each run of a program, of a build, and of the task's checks."""

    time: Seconds = 30.0
    wall: Annotated[None, BeforeValidator(_no_wall)] = None
    memory: Bytes = 2000 * MIB
    output: Bytes = 64 * MIB
    disk: Bytes = 256 * MIB
    cpus: Count = 1
    generator_time: Seconds | None = None
    generator_memory: Bytes | None = None
    generator_cpus: Count | None = None
    solver_time: Seconds | None = None
    solver_memory: Bytes | None = None
    solver_cpus: Count | None = None
    build_time: Seconds = 600.0
    program_size: Bytes = 64 * MIB
    # The time that the task's own code has for one program's output.
    verifier_time: Seconds = 30.0

    def for_role(self, role: Role, bank: float | None = None) -> Limits:
        """Returns the limits of one run: `wall` is the timeout, and `time` is as much on each of its cores."""
        time, memory, cpus = (getattr(self, f"{role}_{key}") or getattr(self, key) for key in _BY_ROLE)
        time = min(time, bank / RUNS_IN_A_BANK) if bank else time
        return Limits(time * cpus, time, memory, self.output, self.disk, self.processes)

    def for_builds(self) -> Limits:
        limits = super().for_builds()
        return replace(limits, output=min(limits.output, self.program_size))


class History(Settings):
    """Which programs see what of the earlier fights, in an improving battle."""

    scores: tuple[Role, ...] = ROLES
    instances: tuple[Role, ...] = ROLES
    generator_solutions: tuple[Role, ...] = ("generator",)
    solver_solutions: tuple[Role, ...] = ("solver",)


class BattleSettings(RivalrySettings):
    """The settings of a battle challenge. The defaults are a classic task's."""

    limits: BattleLimits = Field(default_factory=BattleLimits)
    bases: dict[str, Base] = Field(default_factory=dict)
    battle_type: BattleType = "iterated"
    rounds: Annotated[Count, Field(le=100)] = 5
    iter_cap: Size = 50_000
    iter_exponent: Exponent = 2
    # These are two ways to say how good a solution must be.
    approx_ratio: Annotated[float, Field(ge=1, le=10**6)] | None = None
    minimum_score: Share = 1.0
    approx_inst_size: Size = 10
    approx_iterations: Repeats = 25
    battle_points: Annotated[int, Field(strict=True, ge=0, le=10**9)] = 100
    # These four are for 4.x tasks only.
    max_generator_errors: Count = 5
    strict_timeouts: bool = False
    weighting: Weight = 1.1
    history: History = Field(default_factory=History)
    # The time that the new battles of a contest's round may take together, on one core.
    budget: Seconds = 300.0
    # The time that each program has for one battle of a contest. It depends on no team, so teams know it in advance.
    bank: Seconds = 5.0
    _is_bank_chosen: bool = PrivateAttr(False)
    _has_contest: bool = PrivateAttr(False)

    @property
    def needed(self) -> float:
        """The worth at which a fight is won."""
        return 1 / self.approx_ratio if self.approx_ratio else self.minimum_score

    def in_contest(self, contest: Surroundings) -> Self:
        table = {short_name(name): base for each in (_BASES, self.bases, contest.bases) for name, base in each.items()}
        # A time that is set here is meant for this contest, unlike those in the task's own files.
        times = [getattr(self.limits, key) for key in _TIMES & self.limits.model_fields_set]
        bank = max(contest.round_length // _BANKS_IN_A_ROUND, _LEAST_BANK, *(RUNS_IN_A_BANK * each for each in times))
        defaults = {"budget": contest.round_length, "bank": bank}
        unset = {key: value for key, value in defaults.items() if key not in self.model_fields_set}
        bases = {name: base for name, base in table.items() if base.allowed}
        if self.image:
            bases |= {
                name: Base(image=self.image) for name, base in bases.items() if not (base.toolchain or base.image)
            }
        settings = super().in_contest(contest).model_copy(update={"bases": bases, **unset})
        settings._is_bank_chosen, settings._has_contest = "bank" not in unset, contest.exists
        return settings

    @property
    def has_contest(self) -> bool:
        """Whether the task lies in a contest's folder, and not on its own."""
        return self._has_contest

    def question_of_time(self) -> str:
        """Returns what the organiser must decide if the default bank cuts a run short of the task's time, or ""."""
        stated = max(self.limits.for_role(role).wall for role in ROLES)
        if self._is_bank_chosen or RUNS_IN_A_BANK * stated <= self.bank:
            return ""
        return (
            f"The task gives a run {stated:g} s, but the default bank for rounds of this length leaves it "
            f"{self.bank / RUNS_IN_A_BANK:g} s. Choose, at the top of challenge.toml:\n"
            f'  bank = "{RUNS_IN_A_BANK * stated:g}s" keeps the task\'s time. A pair may then take '
            f"{wording.duration(BANKS_IN_A_PAIR * RUNS_IN_A_BANK * stated)} of a core, so plan longer rounds.\n"
            f'  bank = "{self.bank:g}s" accepts the shorter runs, which suit these rounds.'
        )

    def over(self, own: Mapping[str, Any]) -> Self:
        """Returns these settings, with the values from the task's own files wherever none is set here."""
        given = self.limits.model_fields_set
        given = given | {f"{role}_{key}" for role in ROLES for key in _BY_ROLE if key in given}
        limits = self.limits.model_copy(update={k: v for k, v in own.get("limits", {}).items() if k not in given})
        rest = {key: value for key, value in own.items() if key not in self.model_fields_set}
        return self.model_copy(update=rest | {"limits": limits})


def short_name(image: str) -> str:
    return image.removeprefix("docker.io/").removeprefix("library/").removesuffix(":latest")
