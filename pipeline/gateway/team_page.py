"""A team's own page, which the jury may look at too."""

from collections.abc import Mapping
from dataclasses import dataclass

from aiohttp import web

from pipeline import wording
from pipeline.gateway.addresses import Addresses, own_page
from pipeline.gateway.pages import Done, Page, Shown, Visit, version_of
from pipeline.gateway.team_desk import TeamDesk
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.state.contest_state import ContestState
from pipeline.submissions.hidden_tests import HiddenTests
from pipeline.submissions.listing import Submissions
from pipeline.views.team_page import Overview, SubmissionList, submission_list

_ASKED = "The jury has your question. Its answer will show on this page, and in the output of a later push."


@dataclass(frozen=True)
class TeamPage:
    state: ContestState
    desk: TeamDesk
    submissions: Submissions
    hidden_tests: HiddenTests
    addresses: Addresses

    def pages(self) -> list[Page]:
        return [Page("/me/", "teams", self._show, {"ask": self._ask}, self._version)]

    async def _show(self, visit: Visit) -> Shown:
        team = team_of(self.state, visit)
        overview, list_version = await self._version(visit)
        values = {"overview": overview, "list_version": list_version, "clone": self.addresses.without_token(team)}
        # Most refreshes are for a new rank, and the list is most of the page's cost.
        listed = None if list_version in visit.held else await self._list(team, visit.query)
        return Shown("own_team.html", values | {"listed": listed})

    async def _list(self, team: str, query: Mapping[str, str]) -> SubmissionList:
        challenge, before = query.get("challenge"), query.get("before")
        # The list's own refusals would name challenges that are not open yet, and what other teams have pushed.
        if challenge and challenge not in (each.name for each in self.state.shown_challenges):
            raise BadInput("No open challenge has that name.")
        if before:
            before = (await self.submissions.find(before, team)).id
        found = await self.submissions.page(team, challenge, before=before, with_tries=query.get("tries") != "no")
        return submission_list(
            found, await self.hidden_tests.of_each(found.submissions), self.state.spec, self.state.clock
        )

    async def _version(self, visit: Visit) -> tuple[Overview, str]:
        """Returns the overview, and the version of the list of submissions.

        Both hold only what the team may see, so that not even the moment of a refresh tells more.
        """
        team, state = team_of(self.state, visit), self.state
        told, overview = await self.submissions.told(team), await self.desk.overview(team)
        judging = state.history.last.number, len(state.deployments.rejudges), state.clock.frozen_after
        recoveries = self.hidden_tests.recoveries[team]
        return overview, version_of((told, judging, recoveries, overview.challenges, overview.messages))

    async def _ask(self, visit: Visit, form: Mapping[str, str]) -> Done:
        if visit.user == JURY:
            raise BadInput("Only a team can ask a question.")
        await self.desk.ask(visit.user, form["question"])
        return Done(_ASKED)


def team_of(state: ContestState, visit: Visit, root: str = "../") -> str:
    """Returns the team whose page is asked for: the visitor's own, or the one that the jury names."""
    team = state.user_id(visit.query.get("team", "")) if visit.user == JURY else visit.user
    if not team:
        raise web.HTTPFound(root + own_page(JURY))
    if team not in state.deployment.teams:
        raise BadInput(f"There is no team {wording.clip(team, 60)}.")
    return team
