"""Stores what follows from a contest version: its terms, its starter files and its opening standings."""

import asyncio
import secrets
import time
from collections.abc import Mapping

from pipeline.contest.contest import Contest
from pipeline.kinds.protocol import Findings
from pipeline.model.records import Setup
from pipeline.repos.teams import TeamRepos
from pipeline.rounds import settlement
from pipeline.store.contests import Contests
from pipeline.store.database import Database
from pipeline.store.receipts import Receipts
from pipeline.store.rounds import Rounds
from pipeline.views import handout


async def adopt(
    contest: Contest,
    found: Mapping[str, Findings],
    version: str,
    contest_id: str,
    before: Setup | None,
    db: Database,
    repos: TeamRepos,
) -> Setup:
    """Only before the start. Teams that have cloned already keep their token and their first commit."""
    welcome = before.welcome if before else repos.write_starter(handout.welcome(), None, "Welcome")
    briefs = {name: each.brief for name, each in found.items()}
    settled = {name: each.settled for name, each in found.items()}
    files = contest.starter() | handout.starter(contest.terms, briefs, contest.push)
    starter = repos.write_starter(files, welcome, "Hand out the challenges")
    setup = Setup(contest_id, before.seed if before else secrets.token_hex(32), version, welcome, starter, settled)
    await asyncio.gather(Receipts(db).index(), Rounds(db).index())
    await Rounds(db).settle(settlement.opening(contest.terms, version, time.time()), [])
    await Contests(db).adopt(setup, contest.terms)
    return setup
