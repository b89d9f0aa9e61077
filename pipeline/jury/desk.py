"""What the jury can do to a running contest. Each act is checked first, and repeating it changes nothing."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeVar

from pipeline import progress, wording
from pipeline.grading.grader import Grader
from pipeline.jury import grants
from pipeline.jury.overruling import Overruling
from pipeline.jury.questions import Questions
from pipeline.jury.rejudging import Rejudging
from pipeline.model import zones
from pipeline.model.deployments import plain_name
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY, Clock, Event
from pipeline.model.spec import Schedule
from pipeline.parsing.quantities import DAY
from pipeline.publishing.boards import Boards
from pipeline.publishing.publisher import FEW_TEAMS, Publisher
from pipeline.rounds import clock as clocks
from pipeline.rounds.pending import Pending
from pipeline.rounds.timekeeper import Change, Timekeeper
from pipeline.rules.lateness import Extensions, extension_amounts
from pipeline.rules.table import RULES
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults, is_temporary
from pipeline.store.logins import LoginStore
from pipeline.store.receipts import ReceiptStore
from pipeline.submissions.listing import Submissions
from pipeline.views import hidden_tests, signups
from pipeline.views import jury as view

T = TypeVar("T")
Report = dict[str, Any]
_STATUS_WAIT_SECONDS = 2
_LONGEST_EXTENSION = 10**8


@dataclass(frozen=True)
class JuryDesk:
    """Carries out the jury's commands. They reach it by name, through `gateway/jury_routes.py`."""

    state: ContestState
    timekeeper: Timekeeper
    # Returns the number of the last push that has arrived.
    last_receipt: Callable[[], int]
    boards: Boards
    publisher: Publisher
    questions: Questions
    rejudging: Rejudging
    overruling: Overruling
    pending: Pending
    receipts: ReceiptStore
    logins: LoginStore
    grader: Grader
    faults: Faults
    submissions: Submissions

    async def status(self) -> Report:
        failed = await self.unless_away(self.receipts.failed()) or []
        state, spec = self.state, self.state.spec
        pushes = {team.id: len(state.pushes.of(team.id)) for team in spec.teams}
        return (
            view.clock(spec, state.clock, state.history, time.time())
            | {"version": state.deployment.version, "backlog": self.grader.backlog}
            | {"executors": [asdict(load) for load in self.grader.executors], "faults": self.faults.report()}
            | {"labels": {each.name: each.label for each in spec.challenges if each.label}}
            | {"awaiting_approval": [team for team, each in state.signups.items() if each.status == "waiting"]}
            | view.due_dates(state.contest.spec, Extensions(state.events()))
            | hidden_tests.for_the_jury(state.disclosures())
            | view.troubles(spec, state.history, self.pending.all(), failed, self.questions.all, state.overrules())
            | view.teams(spec, self.boards.results().standings, pushes)
        )

    async def log(self, team: str | None = None) -> list[Report]:
        """Returns the audit trail. That of one team has its pushes too."""
        team = team and self.team(team, self.state.logins.keys() - {JURY})
        pushes = [push for push, _ in await self.receipts.of_team(team, None, 0)] if team else []
        submissions = [each async for each in self.submissions.oldest_first(team)] if team else []
        events = [*self.state.events(), *signups.events(self.state.signups.values())]
        return view.log(events, self.questions.all, pushes, submissions, team, self.state.spec)

    async def start(self) -> Report:
        return await self._change_clock(clocks.start)

    async def round(self, number: int | None = None) -> Report:
        """Closes the open round. With a number, it does so only if that round is the open one."""

        def close(clock: Clock, schedule: Schedule, now: float) -> Clock:
            if number not in (None, clock.round):
                raise BadInput(f"Round {number} is not open any more, so nothing was done.")
            return clocks.close_early(clock, schedule, now)

        return await self._status_once_published(await self.timekeeper.change(close))

    async def end(self) -> Report:
        return await self._status_once_published(await self.timekeeper.end())

    async def pause(self, message: str = "") -> Report:
        return await self._change_clock(
            partial(clocks.pause, message.strip() and wording.typed(message, "The message", 300))
        )

    async def resume(self) -> Report:
        return await self._change_clock(clocks.resume)

    async def freeze(self) -> Report:
        return await self._change_clock(lambda clock, times, now: clocks.freeze(clock, times, now, self.last_receipt()))

    async def thaw(self) -> Report:
        await self.timekeeper.change(clocks.thaw)
        await self.overruling.wait_for_corrections()
        await self.wait_for_the_site()
        return await self.status()

    async def extend(
        self, seconds: float, team: str | None = None, challenge: str | None = None, days: int = 0
    ) -> Report:
        """Gives the open round, or one team's due dates, so many calendar days and so many seconds more in all."""
        if not 0 <= days * DAY + seconds <= _LONGEST_EXTENSION:
            raise BadInput("That extension is over three years. Give less.")
        zone = self.state.spec.timezone or zones.server_zone()
        if team:
            return await self._extend_due_dates(self.team(team), challenge or "", days, seconds, zone)
        if challenge:
            raise BadInput("To move a due date for all teams, change `due` and deploy. For one, add --team.")
        return await self._change_clock(partial(clocks.extend, seconds, days=days, zone=zone))

    async def _extend_due_dates(self, team: str, challenge: str, days: int, seconds: float, zone: str) -> Report:
        spec, clock = self.state.contest.spec, self.state.clock
        if not (dated := {each.name: each for each in spec.challenges if each.due}):
            raise BadInput("No challenge has a `due` date, and the clock is the same for all teams.")
        challenge = self.state.spec.challenge_named(challenge) or challenge
        if challenge and challenge not in dated:
            names = wording.some(list(dated), 20)
            raise BadInput(f"{wording.clip(challenge)} has no due date. Those with one: {names}.")
        if length := days * DAY + seconds:
            text = f"{team} has {wording.duration(length)} longer for {challenge or 'every challenge'}."
        else:
            text = f"{team} has no extension for {challenge or 'any challenge'}."
        event = Event("extension", 0, text, team, challenge, extension_amounts(days, seconds, zone))

        def overlaps(other: Event) -> bool:
            is_own = other.type == "extension" and other.team == team
            return is_own and (not challenge or other.challenge in ("", challenge))

        def dues(events: list[Event]) -> dict[str, float]:
            extensions = Extensions(events)
            return {name: extensions.due(each, team) for name, each in dated.items() if challenge in ("", name)}

        latest = max(dues([*self.state.events(), event]).values())
        if clock.is_over or latest > (clock.end(spec.schedule) or math.inf):
            event = replace(event, text=f"{text} Still, no push counts after the end.")
        disclosed = self.state.disclosures()
        report = await self._record_once(event, overlaps)
        dates = [f"{name} {wording.moment(due, spec.timezone)}" for name, due in dues(self.state.events()).items()]
        warnings = hidden_tests.withdrawn(disclosed, self.state.disclosures())
        return report | {"text": " ".join([report["text"], f"Due: {wording.some(dates, 20)}.", *warnings])}

    async def announce(self, text: str) -> Report:
        event = Event("announcement", 0, wording.typed_lines(text, "An announcement"))
        return await self._record_once(event, lambda e: e.type == "announcement")

    async def answer(self, number: int, text: str, to_all: bool = False) -> Report:
        question, text = self.questions.question(number), wording.typed_lines(text, "An answer")
        if question.answer != text:
            await self.questions.answer(number, text, time.time())
        gap = "\n" if "\n" in question.text + text else " "
        quoted = f'"{question.text}"{gap}The answer: '
        if to_all:
            event = Event("announcement", 0, f"A team asked: {quoted}{text}")
        else:
            event = Event("answer", 0, f"Question {number}: {quoted}{text}", question.team)
        return await self._record_once(
            event, lambda e: f'"{question.text}"' in e.text and e.team in ("", question.team)
        )

    async def grant(self, team: str, amounts: Mapping[str, str], reason: str) -> Report:
        """Adds to a team's resources, its score, or its marks in challenges. The opposite amounts undo it."""
        team, spec = self.team(team), self.state.spec
        exact = grants.read_amounts(spec, self.boards.standings()[team], amounts)
        what = ", ".join(f"{wording.number(amount):+} {name}" for name, amount in exact.items())
        event = Event("grant", 0, f"{team} gets {what}: {wording.typed(reason, 'The reason', 300)}", team, "", exact)
        undoing = "grant", team, {name: -amount for name, amount in exact.items()}
        report = await self._record_once(
            event, lambda e: e.text == event.text or (e.type, e.team, e.amounts) == undoing
        )
        return report | {"text": report["text"] + grants.clashes(spec, amounts)}

    async def overrule(
        self, submission: str, verdict: str | None = None, ignore: bool = False, undo: bool = False, reason: str = ""
    ) -> Report:
        """Gives a submission a verdict, or ignores it, or undoes the last such decision."""
        if bool(verdict) + ignore + undo != 1:
            raise BadInput("Give one of --verdict, --ignore and --undo.")
        reason = wording.typed(reason.strip() or "The jury has decided so.", "The reason", 300)
        text, is_new = await self.overruling.record(submission, verdict, ignore, reason)
        if not await self.overruling.wait_for_corrections():
            text += "\nThe standings are still being corrected. If that fails, `dome status` says why."
        if is_new and self.state.clock.frozen_after is not None:
            text += "\nThe public board follows at the thaw."
            if RULES[self.state.spec.rules].adds_up_rounds:
                text += " So do the points and resources of the rounds before the freeze."
        await self.wait_for_the_site()
        return {"text": text, "is_new": is_new}

    async def disqualify(self, team: str, reason: str, undo: bool = False) -> Report:
        team, reason = self.team(team), wording.typed(reason, "The reason", 300)
        if self.boards.standings()[team].is_disqualified != undo:
            return {"text": f"{team} is {'not disqualified' if undo else 'disqualified already'}.", "is_new": False}
        if undo:
            return await self._record_once(Event("reinstatement", 0, f"{team} is reinstated: {reason}", team))
        return await self._record_once(Event("disqualification", 0, f"{team} is disqualified: {reason}", team))

    async def reset_tokens(self, teams: Sequence[str]) -> None:
        async with self.timekeeper.advance_and_hold() as now:
            self.state.set_logins(await self.logins.reset(teams))
            events = (Event("token_reset", now, f"{team} has a new token.", team) for team in teams)
            await self.timekeeper.record_while_held(*events)

    async def preview_rejudge(self, challenge: str | None, team: str | None, first: int, last: int | None) -> Report:
        challenge = challenge and (self.state.spec.challenge_named(challenge) or challenge)
        if challenge and challenge not in (known := list(self.state.deployment.challenges)):
            raise BadInput(f"{wording.clip(challenge)} is no open challenge. There is {wording.some(known, 20)}.")
        return await self.rejudging.preview(challenge, team and self.team(team), first, last)

    async def apply_rejudge(self, salt: str | None = None) -> Report | None:
        report = await self.rejudging.apply(salt)
        progress.current().begin("Publishing")
        await self.publisher.until_published()
        return report

    async def drop_rejudge(self, salt: str | None = None) -> bool:
        return await self.rejudging.drop(salt)

    def team(self, typed: str, others: Container[str] = ()) -> str:
        """Returns the id of the team that was typed, by its id or its name. The ids in `others` are taken too."""
        deployment = self.state.deployment
        found = [typed] if typed in others else deployment.named(typed)
        if len(found) > 1:
            raise BadInput(f"Several teams are called {wording.clip(typed)}. Give the id: {wording.some(found, 10)}.")
        if found:
            return found[0]
        if signup := self.state.signup_named(typed):
            if signup.id in others:
                return signup.id
            raise BadInput(signups.not_playing(signup))
        close = get_close_matches(plain_name(typed[:100]), deployment.teams_by_name, 1)
        advice = f"Did you mean {deployment.teams_by_name[close[0]][0]}?" if close else "`dome status` lists them."
        raise BadInput(f"There is no team {wording.clip(typed)}. {advice}")

    def teams(self, wanted: list[str]) -> list[str]:
        """Returns the ids of the named teams, which may wait or have been removed, or else of all that play."""
        return [self.team(each, self.state.signups) for each in wanted] or list(self.state.deployment.teams)

    async def unless_away(self, query: Awaitable[T]) -> T | None:
        """Returns the answer to a query, or None while the database is away: `status` must answer then."""
        try:
            return await asyncio.wait_for(query, _STATUS_WAIT_SECONDS)
        except Exception as error:
            if isinstance(error, TimeoutError) or is_temporary(error):
                return None
            raise

    async def _status_once_published(self, clock: Clock) -> Report:
        """Waits until the last round that this clock has sealed is published, and returns the status."""
        progress.current().begin("Judging and publishing", count_jobs_left=lambda: self.grader.backlog)
        await self.publisher.until_published(clock.round - 1)
        return await self.status()

    async def _change_clock(self, how: Change) -> Report:
        await self.timekeeper.change(how)
        await self.wait_for_the_site()
        return await self.status()

    async def _record_once(self, event: Event, is_alike: Callable[[Event], bool] = lambda _: False) -> Report:
        """Records an act of the jury, unless the latest event that is alike is the same."""
        async with self.timekeeper.advance_and_hold() as now:
            latest = next(filter(is_alike, reversed(self.state.events())), None)
            if is_new := not latest or replace(latest, time=0) != event:
                await self.timekeeper.record_while_held(replace(event, time=now))
        await self.wait_for_the_site()
        return {"text": event.text, "is_new": is_new}

    async def wait_for_the_site(self) -> None:
        """Returns once a small site shows what has been done. A larger one follows a moment later."""
        if len(self.state.deployment.teams) <= FEW_TEAMS:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.publisher.until_published(), 10)
