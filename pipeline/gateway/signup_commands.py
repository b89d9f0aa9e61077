"""The jury's commands for sign-up, which the desk calls too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pipeline import wording
from pipeline.gateway.addresses import SIGN_UP, Addresses
from pipeline.gateway.jury_socket import Commands
from pipeline.jury.desk import JuryDesk, Report
from pipeline.jury.signups import Signups
from pipeline.model.errors import BadInput
from pipeline.state.contest_state import ContestState
from pipeline.views import signups as view

_OFF = "This contest has no sign-up. Add a line [signup] to contest.toml, and deploy."
_NO_TLS = "Nobody can sign up, since tokens are not sent over plain HTTP. Serve with TLS, or behind a proxy."


@dataclass(frozen=True)
class SignupCommands:
    state: ContestState
    signups: Signups
    desk: JuryDesk
    addresses: Addresses

    def commands(self) -> Commands:
        return {"signup": self.signup, "approve_teams": self.approve, "remove_teams": self.remove}

    async def signup(self, new_code: bool = False) -> Report:
        """Returns how sign-up stands, with all who have signed up."""
        if not (self.state.contest.config.signup or self.state.signups):
            raise BadInput(_OFF)
        terms = await self.terms(new_code)
        return terms | {"teams": view.rows(self.state.signups.values(), self.state.spec.timezone)}

    async def terms(self, new_code: bool = False) -> dict[str, Any]:
        """Returns the form's address, the invitation code if one is needed, and why nobody can sign up if so."""
        settings = self.state.contest.config.signup
        needs_code = bool(settings and settings.invitation)
        if new_code and not needs_code:
            raise BadInput("This contest asks for no invitation code. Set invitation = true under [signup].")
        return {
            "url": self.addresses.url + SIGN_UP,
            "code": await self.signups.invitation(new_code) if needs_code else None,
            "why_not_open": self.signups.why_not_open() or ("" if self.addresses.takes_tokens else _NO_TLS),
            "max_teams": settings.max_teams if settings else 0,
            "guests": view.GUESTS if self.signups.makes_guests() and not self.state.clock.is_over else "",
        }

    async def approve(self, teams: Sequence[str]) -> Report:
        return await self._report("Approved", teams, await self.signups.approve(teams))

    async def remove(self, teams: Sequence[str], reason: str = "") -> Report:
        return await self._report("Removed", teams, await self.signups.remove(teams, reason))

    async def _report(self, verb: str, asked: Sequence[str], changed: Sequence[str]) -> Report:
        await self.desk.wait_for_the_site()
        return {"text": f"{verb}: {wording.some(changed or asked, 20)}.", "is_new": bool(changed)}
