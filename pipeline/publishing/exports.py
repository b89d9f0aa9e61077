"""Writes a contest's results for other programs."""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pipeline.model.documents import encode
from pipeline.model.marks import MARKS
from pipeline.model.results import Results
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.publishing.boards import Boards
from pipeline.publishing.package_writer import PackageWriter
from pipeline.publishing.unfinished import Gap, Unfinished
from pipeline.repos.folders import write_folder
from pipeline.rounds.entries import Entries
from pipeline.rules import attempts as rules
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.views import feeds, package_limits
from pipeline.views.gradebook import Gradebook

# These show the public board, which is true as it stands. So they are written even while a result is lacking.
_FEEDS = ("clics", "ctftime")
_USUAL_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Exporter:
    """Writes each form of `dome export`. A feed shows what the public board does, and the rest is for the jury."""

    state: ContestState
    boards: Boards
    version_reader: VersionReader
    entries: Entries
    unfinished: Unfinished
    package_writer: PackageWriter

    async def write(self, form: str, target: Path, wait: float | None, is_partial: bool) -> list[str]:
        """Writes sources or a package into the folder `target`, and any other form into that file.

        It first waits for the pushes so far, for at most `wait` seconds, and returns a sentence for each that still has
        no result. If there is any, a form that is for the jury is written only if it may be partial. A `wait` of None
        asks for what is usual for that form.
        """
        if form == "package":
            package_limits.require_fit_settings(self.state.spec, self.state.clock)
        # Until the last round closes, scripts poll a feed, and some push is nearly always under way.
        is_live_view = form in _FEEDS and wait is None and self.state.clock.deadline is not None
        seconds = _USUAL_WAIT_SECONDS if wait is None else wait
        gaps = [] if is_live_view else await self.unfinished.wait(seconds, form in _FEEDS)
        lacking = [self.unfinished.describe(gap) for gap in gaps]
        if form in _FEEDS:
            await asyncio.to_thread(target.write_bytes, await self._feed(form))
        elif is_partial or not gaps:
            await self._write_for_the_jury(form, target, gaps)
        return lacking

    async def _write_for_the_jury(self, form: str, target: Path, gaps: Sequence[Gap]) -> None:
        if form in ("csv", MARKS):
            await asyncio.to_thread(target.write_bytes, await self._gradebook(form, gaps))
        elif form == "package":
            await self.package_writer.write(target, is_whole=not gaps)
        else:
            target.mkdir()
            # Taken once, since a round may settle meanwhile.
            spec, results = self.state.spec, self.boards.results()
            for challenge in spec.challenges:
                await self._write_sources(spec, results, challenge, target / challenge.name)

    async def _gradebook(self, form: str, gaps: Sequence[Gap]) -> bytes:
        ungraded = {(gap.team, gap.challenge) for gap in gaps if gap.cause != "judge error"}
        others = {team: row.others for team, row in self.state.contest.roster.items()}
        book = Gradebook(await self.boards.for_the_jury(), self.state.events(), others, ungraded)
        if form == MARKS:
            return await asyncio.to_thread(lambda: json.dumps(encode(book.for_an_lms(time.time()))).encode())
        return await asyncio.to_thread(book.as_csv)

    async def _feed(self, form: str) -> bytes:
        board, clock, history = await self.boards.for_the_public(), self.state.clock, self.state.history
        make = partial(feeds.ctftime, board) if form == "ctftime" else partial(feeds.clics, board, clock, history)
        return json.dumps(await asyncio.to_thread(make), indent=1, ensure_ascii=False).encode() + b"\n"

    async def _write_sources(self, spec: ContestSpec, results: Results, challenge: Challenge, target: Path) -> None:
        """Writes teams/TEAM/ for each team that changed anything, beside starter/."""
        name = challenge.name
        deployment = next(each for each in reversed(self.state.deployments.all) if name in each.challenges)
        kind = (await self.version_reader.kinds(deployment))[name]
        commits = {}
        for team in spec.teams:
            if (status := results.status((team.id, name))) and not status.is_void:
                scored = challenge.policy and rules.scored(challenge.policy, status.attempts, spec.schedule)
                pushes = self.state.pushes.of(team.id)
                found = (push.commit for push in pushes if scored and push.number == scored.receipt)
                commits[team.id] = next(found, status.commit)
        lineup = await asyncio.to_thread(self.entries.lineup, name, kind, commits, len(commits))
        starter = kind.entry(kind.starter())
        folders = {f"teams/{team}": files for team, files in lineup.items() if files and files.id != starter.id}
        for folder, files in (folders | {"starter": starter}).items():
            await asyncio.to_thread(write_folder, files, target / folder)
