"""A team's matches or pairs in one challenge, with its own bot's logs. The jury may look at any team's."""

import asyncio
import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass

from pipeline import wording
from pipeline.gateway.pages import Page, Shown, Visit
from pipeline.gateway.team_page import team_of
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.model.spec import Challenge
from pipeline.publishing.rivalries import Rivalries
from pipeline.state.contest_state import ContestState
from pipeline.views.cells import system_of
from pipeline.views.desk import whole_number
from pipeline.views.matches import Rivalry


@dataclass(frozen=True)
class MatchesPage:
    state: ContestState
    rivalries: Rivalries
    # Returns the compressed content of a match's file, or nothing if that is gone. It blocks.
    read_file: Callable[[str], bytes]

    def page(self) -> Page:
        return Page("/me/matches/{challenge}", "teams", self._show, version=self._version)

    async def _show(self, visit: Visit) -> Shown:
        team, challenge, rivalry = await self._subject(visit)
        why_hidden = self._why_logs_are_hidden(visit, challenge)
        values = {
            "team": team,
            "team_name": self.state.deployment.teams[team],
            "system": system_of(challenge),
            "placing": rivalry.placing(team),
            "record": rivalry.form(team),
            "rounds": self._rounds_of_entry(visit, team, challenge),
            "why_hidden": why_hidden,
            # The public site has no teams, and so no replays, under `names = "none"`.
            "has_site": visit.user == JURY or self.state.contest.config.names != "none",
        }
        files = [] if why_hidden else list(rivalry.logs(team))
        logs = await asyncio.to_thread(lambda: {key: self._log(id, seat) for key, id, seat in files})
        return Shown("own_matches.html", values | {"logs": logs})

    async def _version(self, visit: Visit) -> object:
        team, challenge, rivalry = await self._subject(visit)
        shown = rivalry.placing(team), rivalry.form(team), self._why_logs_are_hidden(visit, challenge)
        return shown, self.state.deployment.number, len(self.state.deployments.rejudges)

    async def _subject(self, visit: Visit) -> tuple[str, Challenge, Rivalry]:
        team, name = team_of(self.state, visit, "../../"), visit.path["challenge"]
        challenges = self.state.shown_challenges
        if not (challenge := next((each for each in challenges if each.name == name and each.has_rivals), None)):
            raise BadInput("No open challenge in which teams meet has that name.")
        rivalry = self.rivalries.for_the_jury(name) if visit.user == JURY else await self.rivalries.for_teams(name)
        return team, challenge, rivalry

    def _why_logs_are_hidden(self, visit: Visit, challenge: Challenge) -> str:
        if visit.user == JURY:
            return ""
        if self.state.clock.frozen_after is not None:
            return "frozen"
        return "" if self.state.contest.opened[challenge.name].settings.shows_logs() else "setting"

    def _rounds_of_entry(self, visit: Visit, team: str, challenge: Challenge) -> range | None:
        """Returns the round that the jury asks for, with the later ones in which the team had the same entry."""
        if visit.user != JURY or not (asked := visit.query.get("round")):
            return None
        history = self.state.history
        if not (first := whole_number(asked)):
            raise BadInput(f"{wording.clip(asked, 20)} is not the number of a round.")
        key = team, challenge.name
        entry = status.entry if (status := history.as_of(key, first)) else None
        others = (each for each in history.status_changes.get(key, ()) if each.round > first and each.entry != entry)
        return range(first, next((each.round for each in others), history.last.number + 1))

    def _log(self, id: str, seat: int) -> str:
        packed = self.read_file(id)
        return str(json.loads(gzip.decompress(packed))[seat]) if packed else ""
