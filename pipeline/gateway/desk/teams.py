"""The jury's list of teams, and its page of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from pipeline.gateway.desk.frame import DeskFrame, recorded
from pipeline.gateway.pages import Action, Done, Page, Shown, Visit
from pipeline.jury.desk import JuryDesk
from pipeline.model.grants import by_challenge
from pipeline.parsing import commands
from pipeline.publishing.boards import Boards
from pipeline.rounds.plan import RoundPlan
from pipeline.state.contest_state import ContestState
from pipeline.submissions.listing import Submissions
from pipeline.views import desk as view
from pipeline.views import desk_teams

_LATEST = 10


@dataclass(frozen=True)
class TeamPages:
    state: ContestState
    frame: DeskFrame
    jury: JuryDesk
    boards: Boards
    submissions: Submissions

    def pages(self) -> list[Page]:
        actions: dict[str, Action] = {
            "grant": self._grant,
            "extend": self._extend,
            "disqualify": partial(self._disqualify, False),
            "reinstate": partial(self._disqualify, True),
        }
        guarded = {name: self.frame.guarded(action, self._revision) for name, action in actions.items()}
        return [Page("/jury/teams", "jury", self._show_all), Page("/jury/teams/{team}", "jury", self._show, guarded)]

    async def _show_all(self, visit: Visit) -> Shown:
        state, query = self.state, visit.query
        standings = self.boards.results().standings
        found = desk_teams.matching(state.spec, standings, state.pushes, query.get("find", ""), query.get("only", ""))
        sheet = view.sheet(found, query)
        rows = desk_teams.rows(state.spec, sheet.rows, state.pushes)
        return self.frame.shown("desk_teams.html", sheet=sheet, rows=rows)

    async def _show(self, visit: Visit) -> Shown:
        team, state = self._team(visit), self.state
        latest = await self.submissions.page(team, most=_LATEST)
        plan, grants, results = RoundPlan.of(state, state.clock.round), by_challenge(state.events()), []
        for challenge in state.spec.challenges:
            status, granted = self.boards.status(team, challenge.name), grants.get((team, challenge.name), Fraction(0))
            results.append(desk_teams.result(challenge, status, plan.due(challenge, team), granted))
        return self.frame.shown(
            "desk_team.html",
            team=desk_teams.rows(state.spec, [self.boards.standings()[team]], state.pushes)[0],
            results=results,
            dated=[each for each in state.contest.spec.challenges if each.due],
            alias=state.shown_alias(team),
            events=[event for event in reversed(state.events()) if event.team == team][:_LATEST],
            rows=view.submission_rows(latest.submissions, state.spec),
            has_signed_up=team in state.signups,
            total=latest.total,
            seen=self._revision(visit),
        )

    def _team(self, visit: Visit) -> str:
        return self.jury.team(visit.path["team"])

    def _revision(self, visit: Visit, form: Mapping[str, str] | None = None) -> int:
        team = self._team(visit)
        return sum(event.team == team for event in self.state.events())

    async def _grant(self, visit: Visit, form: Mapping[str, str]) -> Done:
        amounts = {form["what"]: form["amount"].strip()}
        return recorded(await self.jury.grant(self._team(visit), amounts, form["reason"]))

    async def _extend(self, visit: Visit, form: Mapping[str, str]) -> Done:
        days, seconds = commands.extension(form["duration"])
        return recorded(await self.jury.extend(seconds, self._team(visit), form["challenge"], days))

    async def _disqualify(self, undo: bool, visit: Visit, form: Mapping[str, str]) -> Done:
        return recorded(await self.jury.disqualify(self._team(visit), form["reason"], undo))
