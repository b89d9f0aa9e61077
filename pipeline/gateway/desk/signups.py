"""The jury's page of the invitation code, and of the teams that have signed up."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from pipeline.gateway.desk.frame import CHANGED, DeskFrame, recorded
from pipeline.gateway.pages import Done, Page, Shown, Visit
from pipeline.gateway.signup_commands import SignupCommands
from pipeline.model.errors import BadInput
from pipeline.model.signups import Signup
from pipeline.state.contest_state import ContestState
from pipeline.views import desk as view
from pipeline.views import signups


@dataclass(frozen=True)
class SignupsPage:
    state: ContestState
    frame: DeskFrame
    commands: SignupCommands

    def page(self) -> Page:
        actions = {
            "approve": self.frame.guarded(self._approve, self._revision),
            "remove": self.frame.guarded(self._remove, self._revision),
            "new_code": self._new_code,
        }
        return Page("/jury/signups", "jury", self._show, actions)

    async def _show(self, visit: Visit) -> Shown:
        terms, everyone = await self.commands.terms(), self.state.signups.values()
        sheet = view.sheet(signups.listed(everyone, visit.query.get("find", "")), visit.query)
        return self.frame.shown(
            "desk_signups.html",
            terms=terms,
            code_seen=_code_revision(terms["code"]),
            present=sum(each.status != "removed" for each in everyone),
            sheet=sheet,
            seen={each.id: _team_revision(each) for each in sheet.rows},
        )

    def _revision(self, visit: Visit, form: Mapping[str, str]) -> str:
        """Returns the revision of each team that a form is about: one team, or all that wait on its page."""
        found = (self.state.signups.get(team) for team in form["about"].split())
        return " ".join(_team_revision(each) if each else "none" for each in found)

    async def _approve(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return recorded(await self.commands.approve(form["about"].split()))

    async def _remove(self, visit: Visit, form: Mapping[str, str]) -> Done:
        return recorded(await self.commands.remove(form["about"].split(), form["reason"]))

    async def _new_code(self, visit: Visit, form: Mapping[str, str]) -> Done:
        if form["seen"] != _code_revision((await self.commands.terms())["code"]):
            raise BadInput(CHANGED)
        await self.commands.terms(new_code=True)
        return Done("There is a new invitation code. The old one no longer works.")


def _team_revision(signup: Signup) -> str:
    return f"{signup.status}-{len(signup.admissions)}"


def _code_revision(code: str | None) -> str:
    return hashlib.sha256(str(code).encode()).hexdigest()[:8]
