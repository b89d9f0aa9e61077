"""Lists the submissions, newest first, and finds one by its id."""

import asyncio
import heapq
from bisect import bisect_left
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from pipeline import wording
from pipeline.background import Signal
from pipeline.model.errors import BadInput
from pipeline.model.history import Key
from pipeline.model.records import Status
from pipeline.model.submissions import (
    LISTED_VERDICTS,
    ListedVerdict,
    NoVerdict,
    Page,
    Submission,
    receipt_in,
    submission_id,
    verdict_named,
)
from pipeline.rounds.known_attempts import KnownAttempts
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.store.submissions import SubmissionStore
from pipeline.submissions.index import SubmissionIndex
from pipeline.submissions.verdicts import Verdicts

PAGE = 50
_BATCH = 1000
_SERIES_AT_A_TIME = 50
# A submission's receipt, challenge and team. They sort oldest first.
_Row = tuple[int, str, str]


@dataclass(frozen=True)
class Submissions:
    """Gives submissions with the verdicts that are in force, whatever a freeze hides. Its methods raise BadInput."""

    state: ContestState
    index: SubmissionIndex
    store: SubmissionStore
    known: KnownAttempts
    # Returns the statuses that attempts have changed since the last round.
    live_statuses: Callable[[], Mapping[Key, Status]]

    async def page(
        self,
        team: str | None = None,
        challenge: str | None = None,
        verdict: str | None = None,
        before: str | None = None,
        most: int = PAGE,
        with_tries: bool = True,
    ) -> Page:
        """Returns the newest that match, or those that are older than the id `before`. `team` is a team's id."""
        wanted = _verdict(verdict) if verdict else None
        challenge = challenge and self._challenge(challenge)
        end = await self.find(before) if before else None
        await self._catch_up()
        matches = list(self._matching(team, challenge, wanted))
        if not with_tries:
            matches = [(key, kept) for key, numbers in matches if (kept := self._to_main(key[0], numbers))]
        rows = _newest(matches, (end.push.number, end.challenge) if end else None, most + 1)
        found = await self._submissions(rows[:most])
        older = found[-1].id if found and len(rows) > most else None
        return Page(found, sum(len(numbers) for _, numbers in matches), older)

    async def oldest_first(self, team: str | None = None) -> AsyncIterator[Submission]:
        """Yields all submissions, or all of one team, without holding them all."""
        await self._catch_up()
        matches = self._matching(team, None, None)
        rows = sorted((number, name, whose) for (whose, name), numbers in matches for number in numbers)
        for start in range(0, len(rows), _BATCH):
            for submission in await self._submissions(rows[start : start + _BATCH]):
                yield submission

    async def find(self, typed: str, team: str | None = None) -> Submission:
        """Returns the submission with that id, or the only one of that receipt. With `team`, it must be that team's."""
        await self._catch_up()
        number = receipt_in(typed := typed.strip()) or 0
        push, _ = (await self.store.pushes([number])).get(number, (None, None))
        own = self._matching(push.team, None, None) if push and team in (None, push.team) else ()
        rows = {submission_id(number, key[1]): (number, key[1], key[0]) for key, numbers in own if number in numbers}
        if typed in rows or (typed.isdigit() and len(rows) == 1):
            return (await self._submissions([rows.get(typed) or next(iter(rows.values()))]))[0]
        hint = f"Receipt {number} has {wording.some(sorted(rows), 20)}." if rows else "An id looks like 12-cake."
        raise BadInput(f'There is no submission "{wording.clip(typed, 60)}". {hint}')

    async def previous(self, submission: Submission) -> Submission | None:
        """Returns the team's last submission of that challenge to `main` before this one, if there is any."""
        series = self.index.series[submission.team, submission.challenge]
        earlier = (push for push in reversed(self.state.pushes.of(submission.team)) if push.number in series)
        push = next((push for push in earlier if push.number < submission.push.number), None)
        return (await self._submissions([(push.number, submission.challenge, push.team)]))[0] if push else None

    async def told(self, team: str) -> dict[str, list[str]]:
        """Returns the verdicts that a team's pushes were told, by open challenge, without reading any receipt again."""
        await self._catch_up()
        own = ((name, self.index.series.get((team, name))) for name in self.state.deployment.challenges)
        return {name: list(map(str, series.told)) for name, series in own if series}

    async def keep_warm(self, changed: Signal, faults: Faults) -> None:
        """Works out every verdict at the launch, and after each deploy or rejudge, so that no list has to."""
        while True:
            judging = self.state.deployments.judging
            await faults.retry_or_record("list the submissions", self._warm_up)
            await changed.until(lambda: self.state.deployments.judging != judging)  # noqa: B023

    async def _warm_up(self) -> None:
        await self._catch_up()
        keys = list(self.index.series)
        for start in range(0, len(keys), _SERIES_AT_A_TIME):
            verdicts = self._verdicts()
            for key in keys[start : start + _SERIES_AT_A_TIME]:
                verdicts.listed(key, self.index.series[key])
            await asyncio.sleep(0)

    async def _catch_up(self) -> None:
        await self.index.catch_up()
        # A solution that was pushed before its task opened becomes an attempt long after its push was graded.
        for push, name in self.known.early_solutions:
            if push.number not in self.index.series.get((push.team, name), ()):
                self.index.add((push.team, name), push.number, NoVerdict.NOT_JUDGED)

    def _to_main(self, team: str, receipts: Sequence[int]) -> list[int]:
        return sorted({push.number for push in self.state.pushes.of(team)}.intersection(receipts))

    def _challenge(self, typed: str) -> str:
        """Returns the name of a challenge that has ever been open, or of the open one with that label."""
        if any(typed in each.challenges for each in self.state.deployments.all):
            return typed
        if labelled := self.state.spec.challenge_named(typed):
            return labelled
        names = list(self.state.deployment.challenges)
        advice = f"Choose from: {wording.some(names, 20)}." if names else "None is open yet."
        raise BadInput(f"There is no challenge {wording.clip(typed)}. {advice}")

    def _verdicts(self) -> Verdicts:
        return Verdicts(self.state, self.known, self.live_statuses())

    def _matching(
        self, team: str | None, challenge: str | None, wanted: ListedVerdict | None
    ) -> Iterator[tuple[Key, Sequence[int]]]:
        """Yields the receipts that match in each series, oldest first."""
        verdicts = self._verdicts()
        for key in self.index.keys_of.get(team, ()) if team else self.index.series:
            if challenge and key[1] != challenge:
                continue
            series = self.index.series[key]
            numbers: Sequence[int] = series.receipts
            if wanted:
                listed = zip(numbers, verdicts.listed(key, series), strict=True)
                numbers = [number for number, each in listed if each.verdict is wanted]
            if numbers:
                yield key, numbers

    async def _submissions(self, rows: Sequence[_Row]) -> list[Submission]:
        pushes = await self.store.pushes({number for number, _, _ in rows})
        in_force = cache(self._verdicts().listed)
        found = []
        for number, name, team in rows:
            (push, replies), series = pushes[number], self.index.series[team, name]
            ruled = in_force((team, name), series)[bisect_left(series.receipts, number)]
            found.append(Submission(push, name, *ruled, replies.get(name)))
        return found


def _newest(matches: Sequence[tuple[Key, Sequence[int]]], before: tuple[int, str] | None, most: int) -> list[_Row]:
    """Returns the newest rows that come before that receipt and challenge."""
    if before:
        receipt, challenge = before
        ends = ((key, numbers, bisect_left(numbers, receipt + (key[1] < challenge))) for key, numbers in matches)
        matches = [(key, numbers[max(end - most, 0) : end]) for key, numbers, end in ends if end]
    # Only the series whose last rows are the newest can have any of the newest rows.
    latest = heapq.nlargest(most, matches, key=lambda match: (match[1][-1], match[0][1]))
    return heapq.nlargest(
        most, ((number, name, team) for (team, name), numbers in latest for number in numbers[-most:])
    )


def _verdict(typed: str) -> ListedVerdict:
    if found := verdict_named(typed):
        return found
    raise BadInput(f"{wording.clip(typed, 40)} is no verdict. Choose from: {', '.join(LISTED_VERDICTS)}.")
