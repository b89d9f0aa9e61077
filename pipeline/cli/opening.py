"""Decides which version of the contest `serve` runs, and proves it fit to run."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.cli import host, terminal
from pipeline.contest.challenges import examine
from pipeline.contest.contest import Contest, gather_contest
from pipeline.grading.grader import Grader
from pipeline.grading.order import Urgency, Want
from pipeline.kinds.protocol import Findings
from pipeline.model import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.records import Setup
from pipeline.model.state import State
from pipeline.repos import versions
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.setup import adopt
from pipeline.store.contests import Contests
from pipeline.store.database import Database

# A server may come up this late. Any later, the date is more likely a typo.
_LATEST_START = 24 * 3600


@dataclass
class Opening:
    folder: Path
    state: State
    contest_id: str

    @cached_property
    def head(self) -> tuple[str, Contest]:
        version = versions.head(self.folder)
        if changed := versions.uncommitted(self.folder):
            terminal.complain(
                f"Not committed, so not in use: {wording.some(changed, 5)}. "
                "To use your changes, commit them and run `dome serve` again before the start."
            )
        versions.keep_version(self.state.contest, self.folder, version)
        return version, self._read(version, {})

    async def open(self, db: Database, grader: Grader) -> tuple[Contest, Setup]:
        """HEAD until the contest starts, and from then on the version that it started with."""
        setup = await Contests(db).setup()
        if setup and setup.id != self.contest_id:
            raise BadInput(
                f"The database {db.name} holds another contest. Name a new one at the end of the --mongo URL."
            )
        if not setup and self.state.ledger.exists():
            raise BadInput(f"This contest's state is not in the database {db.name}. Give the same --mongo as before.")
        has_started = setup and (await Contests(db).clock()).round
        if setup and (has_started or setup.version == self.head[0]):
            version, contest = setup.version, self._read(setup.version, setup.settled)
        else:
            version, contest = self.head
        if has_started and (self.folder / ".git").exists() and versions.head(self.folder) != version:
            terminal.complain(
                f"The contest has started, so it stays at version {version[:7]}. Later commits are not in use. "
                "If that was a trial run, delete .dome to start afresh."
            )
        found = await self._prove(contest, grader)
        problems = Problems(f"challenges/{name}: {text}" for name, each in found.items() for text in each.problems)
        if has_started:
            # It must go on. Rounds draw no test that the fixed version fails, so this costs no team.
            terminal.complain(*problems)
        else:
            start = contest.terms.schedule.start
            if start and time.time() - start > _LATEST_START:
                problems.append(
                    f"contest.toml: schedule.start was {wording.duration(time.time() - start)} ago, so the contest "
                    "would start at once. Correct the date, or remove it and run `dome start`."
                )
            problems.raise_any()
        if not setup or setup.version != version:
            setup = await adopt(contest, found, version, self.contest_id, setup, db, TeamRepos(self.state))
        return contest, setup

    def _read(self, version: str, settled: Mapping[str, Mapping[str, Any]]) -> Contest:
        problems = Problems()
        contest = gather_contest(versions.read_version(self.state.contest, version), problems, settled)
        problems.raise_any()
        return contest

    async def _prove(self, contest: Contest, grader: Grader) -> dict[str, Findings]:
        await asyncio.to_thread(host.fetch_toolchains, contest.opened.values())
        checks = (examine(c, grader.runner(Want(Urgency.PUSH, name)), False) for name, c in contest.opened.items())
        return dict(zip(contest.opened, await asyncio.gather(*checks), strict=True))
