"""Takes in the organiser's push: proves the new version, and puts it in force."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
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
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def receive(self, updates: Sequence[Update], quarantine: str) -> AsyncIterator[str]:
        """Raises BadInput to refuse the push. One to `try` is checked, and deploys nothing."""
        moved = {update.ref: update.new for update in updates}
        if MAIN in moved and not moved[MAIN]:
            raise BadInput("The branch main is the one that runs, and cannot be deleted.")
        if commit := moved.get(MAIN) or moved.get(TRY):
            async with self._lock:
                await asyncio.to_thread(versions.keep_pushed, self.store, quarantine, self.folder, commit)
                async for line in self._deploy(commit, MAIN in moved):
                    yield line
        elif any(new and ref.startswith("refs/heads/") for ref, new in moved.items()):
            yield "That branch is kept, but NOT deployed: only main is. Push HEAD:main, or HEAD:try to check it."

    async def _deploy(self, commit: str, is_real: bool) -> AsyncIterator[str]:
        situation, releases = self.situation, self.situation.releases
        contest, old = await releases.library.read(commit, {}), releases.contest
        Problems(refusals(contest.terms, releases.editions, situation.clock)).raise_any()
        known = releases.edition.proved
        same = {
            name: known[name]
            for name in contest.opened
            if name in known and known[name].fingerprint == contest.fingerprint(name)
        }
        await self.prepare(contest)
        if changed := [name for name in contest.opened if name not in same]:
            yield f"Checking {wording.some(changed, 20)}."
        proved = same | await self._prove(contest, old, changed)
        lines = list(view.changes((old.files, contest.files), (old.terms, contest.terms), (known, proved)))
        async with situation.timekeeper.now() as now:
            clock = situation.clock
            Problems(refusals(contest.terms, releases.editions, clock)).raise_any()
            if is_real and commit != releases.edition.version:
                await releases.adopt(commit, proved, clock, now)
                text = " ".join([f"Deployed {commit[:7]}.", *lines[:20]])
                await situation.timekeeper.note(Event("deploy", now, text))
        yield view.heading(commit, clock, is_real)
        closed = contest.opened.keys() - contest.open_at(clock.round, now)
        lines += [view.opens(name, contest.opened[name].settings.opens) for name in sorted(closed)]
        for line in lines or ["Nothing that the contest reads has changed."]:
            yield f"  {line}"
        attempts = situation.attempts
        for name in changed:
            if hint := view.touched(name, situation.chronicle, attempts.pushes, attempts.sources, old.terms):
                yield hint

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
