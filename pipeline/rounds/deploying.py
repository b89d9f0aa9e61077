"""Takes in the organiser's push: proves the new version, and puts it in force."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.contest.contest import Contest
from pipeline.grading.grader import Grader
from pipeline.model import wording
from pipeline.model.editions import Editions, Proved
from pipeline.model.errors import BadInput, Problems
from pipeline.model.records import MAIN, TRY, Clock, Event, Update
from pipeline.model.terms import Terms
from pipeline.repos import versions
from pipeline.rounds import proving
from pipeline.rounds.loops import Tasks
from pipeline.rounds.situation import Situation
from pipeline.views import deploys as view

# A server may come up this late. Any later, the date is more likely a typo.
_LATEST_START = 24 * 3600


@dataclass
class Deploying:
    situation: Situation
    grader: Grader
    folder: Path
    store: Path
    # Fetches its toolchains, and raises BadInput for what only the commands can check.
    prepare: Callable[[Contest], Awaitable[None]]
    tasks: Tasks
    # What has been proved and waits for `main` to move, by the process id of its push.
    _landing: dict[int, tuple[str, dict[str, Proved]]] = field(default_factory=dict)
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def admit(
        self, updates: Sequence[Update], quarantine: str, push: int, ended: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[str]:
        """Raises BadInput to refuse the push. One to `try` is checked, and deploys nothing."""
        moved, releases = {update.ref: update.new for update in updates}, self.situation.releases
        if MAIN in moved and not moved[MAIN]:
            raise BadInput("The branch main is the one that runs, and cannot be deleted.")
        if not (commit := moved.get(MAIN) or moved.get(TRY)):
            if any(new and ref.startswith("refs/heads/") for ref, new in moved.items()):
                yield "That branch is kept, but NOT deployed: only main is. Push HEAD:main, or HEAD:try to check it."
            return
        await asyncio.to_thread(versions.keep_pushed, self.store, quarantine, self.folder, commit)
        contest, old, known = await releases.library.read(commit, {}), releases.contest, releases.edition.proved
        Problems(refusals(contest.terms, releases.editions, self.situation.clock)).raise_any()
        await self.prepare(contest)
        same = {n: known[n] for n in contest.opened if n in known and known[n].fingerprint == contest.fingerprint(n)}
        if changed := [name for name in contest.opened if name not in same]:
            yield f"Checking {wording.some(changed, 20)}."
        proved = same | await self._prove(contest, old, changed)
        if MAIN in moved:
            self._landing[push] = commit, proved
            self.tasks.start(self._see_off(push, ended))
        else:
            yield view.heading(commit, self.situation.clock, is_real=False)
            for line in self._outlook(contest, self._changes(contest, proved), changed):
                yield line

    async def acknowledge(self, push: int) -> AsyncIterator[str]:
        """Deploys only what git has put on `main`: it settles which of two pushes wins, and one may be broken off."""
        situation, releases = self.situation, self.situation.releases
        commit, proved = self._landing.pop(push, ("", {}))
        async with self._lock:
            if commit != versions.running(self.store) or commit == releases.edition.version:
                return
            contest, known = await releases.library.read(commit, proved), releases.edition.proved
            changes, changed = (
                self._changes(contest, proved),
                [name for name in proved if proved[name] != known.get(name)],
            )
            try:
                async with situation.timekeeper.now() as now:
                    Problems(refusals(contest.terms, releases.editions, situation.clock)).raise_any()
                    await releases.adopt(commit, proved, situation.clock, now)
                    text = " ".join([f"Deployed {commit[:7]}.", *changes[:20]])
                    await situation.timekeeper.note(Event("deploy", now, text))
            finally:
                if releases.edition.version != commit:
                    await asyncio.to_thread(versions.show_running, self.store, releases.edition.version)
        yield view.heading(commit, situation.clock, is_real=True)
        for line in self._outlook(contest, changes, changed):
            yield line

    async def _see_off(self, push: int, ended: Callable[[], Awaitable[None]]) -> None:
        """For a push whose second hook never calls."""
        await ended()
        async for _ in self.acknowledge(push):
            pass

    def _changes(self, contest: Contest, proved: Mapping[str, Proved]) -> list[str]:
        old, known = self.situation.releases.contest, self.situation.releases.edition.proved
        return list(view.changes((old.files, contest.files), (old.terms, contest.terms), (known, proved)))

    def _outlook(self, contest: Contest, changes: list[str], changed: list[str]) -> Iterator[str]:
        clock, attempts = self.situation.clock, self.situation.attempts
        closed = sorted(contest.opened.keys() - contest.open_at(clock.round, time.time()))
        lines = [*changes, *(view.opens(name, contest.opened[name].settings.opens) for name in closed)]
        yield from (f"  {line}" for line in lines or ["Nothing that the contest reads has changed."])
        yield from contest.past_the_end(clock.end(contest.terms.schedule) or math.inf)
        for name in changed:
            yield from view.touched(name, self.situation.chronicle, attempts.pushes, attempts.sources, contest.terms)

    async def _prove(self, contest: Contest, old: Contest, names: list[str]) -> dict[str, Proved]:
        """A problem that the running version has too must not stand in the way of repairing another."""
        found = await proving.findings(contest, names, self.grader, thorough=True)
        doubtful = [name for name, each in found.items() if each.problems and name in old.opened]
        known = proving.problems(await proving.findings(old, doubtful, self.grader, thorough=True))
        Problems(text for text in proving.problems(found) if text not in known).raise_any()
        return proving.proofs(contest, found)


def refusals(terms: Terms, editions: Editions, clock: Clock) -> Iterator[str]:
    """Why those terms cannot follow the editions so far."""
    schedule = terms.schedule
    if not clock.round:
        if schedule.start and (ago := clock.heartbeat - schedule.start) > _LATEST_START:
            yield (
                f"contest.toml: schedule.start was {wording.duration(ago)} ago, so the contest "
                "would start at once. Correct the date, or remove it and run `dome start`."
            )
        return
    if terms.rules != (rules := editions.latest.terms.rules):
        yield f'contest.toml: the contest started under rules = "{rules}", and cannot change them.'
    if clock.is_over and schedule.rounds != clock.round - 1:
        yield f"contest.toml: the contest is over, so schedule.rounds must stay {clock.round - 1}."
    if not clock.is_over and schedule.rounds < clock.round:
        yield f"contest.toml: round {clock.round} is open, so schedule.rounds must be at least that."
    earlier = {challenge.name: challenge for edition in editions.all for challenge in edition.terms.challenges}
    for challenge in terms.challenges:
        was = earlier.get(challenge.name, challenge)
        if (bool(was.policy), was.has_rivals) != (bool(challenge.policy), challenge.has_rivals):
            yield f"challenges/{challenge.name}: It has results as another kind of challenge. Give it a new name."
