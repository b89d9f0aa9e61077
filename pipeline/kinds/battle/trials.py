"""Tries a team's two programs at the smallest size, and says what came of that."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from pipeline.kinds.battle.battles import one_fight
from pipeline.kinds.battle.building import Programs, build_programs, programs_in
from pipeline.kinds.battle.layout import Layout
from pipeline.kinds.battle.refereeing import Survey
from pipeline.kinds.fightable import ROLES, Fault, Fought, Role
from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import Unbuildable
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Audience, CaseResult, Detail, Outcome, Verdict, first_failure


@dataclass(frozen=True)
class Trial:
    """How one of a team's programs did in its trial fight."""

    role: Role
    base: str
    fought: Fought

    @property
    def fault(self) -> Fault | None:
        """The program's own fault, and never that of the program that it met."""
        return fault if (fault := self.fought.fault) and fault.role == self.role else None

    @property
    def verdict(self) -> Verdict:
        if self.fault:
            return self.fault.verdict
        return Verdict.PARTIAL if self.role == "solver" and self.fought.worth < 1 else Verdict.ACCEPTED

    @property
    def words(self) -> str:
        if self.fault:
            return f"{self.role} fails"
        if self.role == "solver" and self.fought.is_forfeit:
            return "solver not tried"
        return f"solver scores {self.fought.worth:.0%}" if self.verdict is Verdict.PARTIAL else f"{self.role} ok"

    def case(self) -> CaseResult:
        notes = (*explain(self.fault, self.fought.size), *self.fault.trace) if self.fault else ()
        fought, side = self.fought, ROLES.index(self.role)
        result = CaseResult(self.role, self.verdict, fought.seconds[side], notes)
        has_run = side < len(fought.printed)
        return replace(result, memory=fought.memory[side], printed=fought.printed[side]) if has_run else result


async def of_programs(layout: Layout, own: Programs, run: Runner, kept: int) -> list[Trial]:
    """Tries each program against the task's other one, or against the team's own if the task has no working one."""
    facts, house = await asyncio.gather(run(Survey(layout.task)), _house(layout, run))

    async def fight(generating: Programs, solving: Programs) -> Fought:
        return await one_fight(layout, generating, solving, facts.min_size, run, kept)

    generated, solved = await asyncio.gather(fight(own, house or own), fight(house or own, own))
    if solved.is_forfeit:
        solved = await fight(own, own)
    return [Trial(role, str(own[role].base), fought) for role, fought in zip(ROLES, (generated, solved), strict=True)]


async def _house(layout: Layout, run: Runner) -> Programs | None:
    """Returns the task's own programs, or None if there are none. A package comes without them."""
    if not (files := programs_in(layout.files)):
        return None
    try:
        return await build_programs(files, layout.settings, run)
    except Unbuildable as error:
        raise JudgeError("\n  ".join(["The task's own programs do not build.", *error.args])) from None


def explain(fault: Fault, size: int) -> tuple[str, ...]:
    return f"The {fault.role} fails at size {size}. {fault.reason}", *(f"  {note}" for note in fault.notes)


def outcome(trials: Sequence[Trial]) -> Outcome:
    verdict = first_failure(trial.verdict for trial in trials)
    summary = f"at size {trials[0].fought.size}: {', '.join(trial.words for trial in trials)}"
    faults = [(trial, trial.fault) for trial in trials if trial.fault]
    lines = [line for t, fault in faults for line in (*explain(fault, t.fought.size), f"  It ran on {t.base}.")]
    details = Detail(Audience.TEAM, tuple(lines)), Detail(Audience.JURY, tuple(t for _, f in faults for t in f.trace))
    return Outcome(verdict, Fraction(sum(not trial.fault for trial in trials), 2), summary, details=details)
