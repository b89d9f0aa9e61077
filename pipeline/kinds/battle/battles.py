"""Plays one team's solver against another's generator, a job for each fight."""

import asyncio
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from pipeline.kinds.battle.building import Programs
from pipeline.kinds.battle.fights import Corner, Fights, Ring, spent, used
from pipeline.kinds.battle.layout import Layout
from pipeline.kinds.battle.refereeing import Survey
from pipeline.kinds.battle.rules import Rules
from pipeline.kinds.fightable import Fault, Fight, Fought, Role
from pipeline.kinds.jobs import Runner
from pipeline.kinds.series import cores
from pipeline.model.errors import BadInput
from pipeline.model.outcomes import Verdict


@dataclass(frozen=True)
class FoughtBattle:
    # What the solver reached in each round.
    results: tuple[float, ...]
    fights: tuple[Fight, ...]


@dataclass
class Field:
    """The teams' built programs, with the rules and limits under which any two of them battle."""

    rules: Rules
    ring: Ring
    teams: Mapping[str, Programs]
    run: Runner
    # The seconds that each program has for a whole battle, if they are limited.
    bank: float | None = None
    # It is called with each fight as that ends.
    tell: Callable[[Fight], None] = lambda fight: None
    # Each round under way keeps two sandboxes between its fights, and only so many can be kept.
    _under_way: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(14 + cores()))

    async def battle(self, generator: str, solver: str) -> FoughtBattle:
        """Plays all the rounds of a battle. A round that the bank cuts short counts only if it is the first."""
        numbers = range(1, self.rules.settings.rounds + 1)
        if not self.bank:
            rounds = await asyncio.gather(*(self._round(generator, solver, number, []) for number in numbers))
        else:
            rounds = []
            so_far: list[Fought] = []
            for number in numbers:
                if not spent(so_far, self.bank):
                    rounds.append(await self._round(generator, solver, number, so_far))
        counted = [(result, fights) for n, (result, fights, is_whole) in enumerate(rounds) if is_whole or n == 0]
        return FoughtBattle(tuple(result for result, _ in counted), tuple(f for _, fights in counted for f in fights))

    async def _round(
        self, generator: str, solver: str, number: int, so_far: list[Fought]
    ) -> tuple[float, list[Fight], bool]:
        """Plays one round of a battle. Returns its result, its fights, and whether it was played to the end.

        `so_far` has the battle's earlier fights, which count against the bank, and this round's are added to it.
        """
        corners = self._corner(generator, "generator"), self._corner(solver, "solver")
        count = self.rules.settings.approx_iterations if self.ring.history else 1
        schedule, fights = self.rules.schedule(), list[Fight]()
        # The fights that a job has played and the schedule has yet to take, and the program that has no time left.
        ready: list[Fought] = []
        out: Role | None = None
        async with self._under_way:
            size = next(schedule)
            while True:
                if self.bank and not ready:
                    out = spent(so_far, self.bank)
                if not ready and not out:
                    left = self.bank - max(used(so_far)) if self.bank and count > 1 else None
                    job = Fights(self.ring, *corners, size, (number, len(fights)), count, left)
                    ready += (await self.run(job)).fights
                    # A stored result comes without a pause, and a battle has hundreds.
                    await asyncio.sleep(0)
                if out and not self.rules.is_by_size:
                    return round(self.rules.mean([each.fought for each in fights]), 6), fights, False
                if out:
                    fought = _walkover(size, out)
                else:
                    so_far.append(fought := ready.pop(0))
                    fights.append(Fight(generator, solver, number, fought, self.rules.is_won(fought)))
                    self.tell(fights[-1])
                try:
                    size = schedule.send(fought)
                except StopIteration as end:
                    return round(end.value, 6), fights, not out

    def _corner(self, team: str, role: Role) -> Corner:
        return Corner(self.teams[team][role], self.rules.settings.limits.for_role(role, self.bank))


async def checked_rules(layout: Layout, run: Runner) -> Rules:
    """Loads the task and returns its rules. Raises BadInput if the settings do not suit it."""
    facts = await run(Survey(layout.task))
    rules = Rules(layout.settings, layout.task.is_classic, facts.min_size)
    if objection := rules.objection(facts.is_approximable):
        raise BadInput(objection)
    return rules


def ring_of(layout: Layout, keeps_logs: bool, longest_check: float = math.inf) -> Ring:
    """Returns what all fights of a challenge share. No check of an output may take over `longest_check` seconds."""
    settings = layout.settings
    history = settings.history if settings.battle_type == "improving" else None
    seconds = min(settings.limits.verifier_time, longest_check)
    return Ring(layout.task, seconds, settings.strict_timeouts, keeps_logs, history)


async def one_fight(
    layout: Layout, generating: Programs, solving: Programs, size: int, run: Runner, kept: int = 0
) -> Fought:
    """Plays one fight under the limits of a contest's round, and keeps `kept` bytes of each program's streams."""
    limits, bank = layout.settings.limits, layout.settings.bank
    generator = Corner(generating["generator"], limits.for_role("generator", bank))
    solver = Corner(solving["solver"], limits.for_role("solver", bank))
    ring = replace(ring_of(layout, keeps_logs=True, longest_check=bank), kept=kept)
    return (await run(Fights(ring, generator, solver, size, ()))).fights[0]


def _walkover(size: int, out: Role) -> Fought:
    """Returns a fight lost by a program with no time left. Else a generator could stall to keep its rival low."""
    worth = float(out == "generator")
    return Fought(size, worth, worth, (0.0, 0.0), Fault(out, Verdict.TIME_LIMIT, "It has no time left."))
