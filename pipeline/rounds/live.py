"""Puts together a running contest."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pipeline.contest.contest import Contest
from pipeline.grading.grader import Grader
from pipeline.model.board import Board
from pipeline.model.files import Tree
from pipeline.model.records import Receipt, Setup
from pipeline.model.state import State
from pipeline.repos.ledger import Ledger
from pipeline.repos.teams import TeamRepos
from pipeline.rounds import clock as clocks
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.entries import Entries
from pipeline.rounds.feedback import Feedback
from pipeline.rounds.heats import Heats
from pipeline.rounds.intake import Intake
from pipeline.rounds.loops import Signal, Tasks
from pipeline.rounds.publisher import Publisher
from pipeline.rounds.registry import Registry
from pipeline.rounds.scheduler import Scheduler
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.store.contests import Contests
from pipeline.store.database import Database
from pipeline.store.receipts import Receipts
from pipeline.store.rounds import Rounds
from pipeline.views import jury


@dataclass(frozen=True)
class Live:
    intake: Intake
    scheduler: Scheduler
    publisher: Publisher
    grader: Grader

    async def start(self) -> dict[str, Any]:
        await self.scheduler.timekeeper.change(clocks.start)
        await self.publisher.until_published(0, 1)
        return await self.status()

    async def close_round(self) -> dict[str, Any]:
        clock = await self.scheduler.timekeeper.change(clocks.close_early)
        await self.publisher.until_published(clock.round - 1, clock.round)
        return await self.status()

    async def status(self) -> dict[str, Any]:
        scheduler = self.scheduler
        pushes = {team.id: len(scheduler.registry.pushes(team.id)) for team in scheduler.terms.teams}
        return jury.status(
            scheduler.terms, scheduler.timekeeper.clock, scheduler.settled, pushes, self.grader.backlog, time.time()
        )


async def go_live(
    contest: Contest,
    setup: Setup,
    state: State,
    db: Database,
    grader: Grader,
    *,
    tasks: Tasks,
    write_site: Callable[[Board, Tree], None],
    address: Callable[[Receipt], str],
) -> Live:
    """Goes on from wherever the contest was, with its loops running in `tasks`."""
    terms, repos, changed = contest.terms, TeamRepos(state), Signal()
    contests, receipts, rounds = Contests(db), Receipts(db), Rounds(db)
    teams = dict.fromkeys(team.id for team in terms.teams)
    repos.equip(teams, setup.welcome, contest.push)

    async def release() -> None:
        waiting = [team for team in teams if not registry.pushes(team)]
        await asyncio.to_thread(repos.release, waiting, setup.welcome, setup.starter)

    timekeeper = Timekeeper(contests, await contests.clock(), terms.schedule, changed, release)
    registry = Registry(receipts, repos, timekeeper, changed, setup.starter)
    await registry.recover()
    if timekeeper.clock.round:
        await release()

    entries = Entries(repos, contest.kinds)
    settled = await rounds.last()
    statuses = {key: history[-1] for key, history in (await rounds.history(settled.number)).items()}
    heats = Heats(contest.kinds, grader, setup.seed)
    policies = {challenge.name: challenge.policy for challenge in terms.challenges if challenge.policy}
    attempts = Attempts(policies, contest.kinds, registry, entries, grader, tasks, receipts)
    await attempts.recall()
    scheduler = Scheduler(terms, rounds, timekeeper, registry, entries, heats, attempts, changed, settled, statuses)
    publisher = Publisher(scheduler, receipts, Ledger(state.ledger), setup.seed, write_site, changed)
    feedback = Feedback(contest, receipts, entries, grader, scheduler, tasks, address)
    intake = Intake(teams, contest.push, registry, feedback, tasks)

    await timekeeper.resume()
    tasks.start(timekeeper.run())
    await publisher.publish()
    for receipt in await receipts.ungraded():
        feedback.grade_later(receipt)
    for loop in (scheduler.run, scheduler.rehearse, publisher.run, intake.rescan):
        tasks.start(loop())
    return Live(intake, scheduler, publisher, grader)
