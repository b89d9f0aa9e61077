"""The jury's commands, by name."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.gateway.addresses import Addresses
from pipeline.gateway.jury_socket import Commands
from pipeline.jury.desk import JuryDesk
from pipeline.model.files import Tree
from pipeline.model.records import JURY
from pipeline.model.spec import ContestSpec
from pipeline.state.contest_state import ContestState

_JURY_COMMANDS = (
    *("status", "log", "start", "round", "end", "pause", "resume", "extend", "freeze", "thaw"),
    *("announce", "answer", "grant", "overrule", "disqualify", "preview_rejudge", "apply_rejudge", "drop_rejudge"),
)


@dataclass(frozen=True)
class JuryRoutes:
    """Leads each request of the jury to what carries it out."""

    state: ContestState
    desk: JuryDesk
    addresses: Addresses
    # Writes a dump or an export to a path, and returns the results that it lacks.
    write_record: Callable[..., Awaitable[Sequence[str]]]
    # This is `Website.slips`, which blocks.
    render_slips: Callable[[Sequence[Mapping[str, Any]], ContestSpec, Tree], str]

    def commands(self) -> Commands:
        own: Commands = {"credentials": self.credentials, "slips": self.slips, "archive": self.write_record}
        return {**{name: getattr(self.desk, name) for name in _JURY_COMMANDS}, **own}

    async def credentials(self, teams: Sequence[str] = (), reset: bool = False) -> list[dict[str, Any]]:
        """Returns the addresses and the token of those teams, of all, or of the jury, after a `reset` if asked."""
        users = [JURY] if JURY in teams else self.desk.teams(list(teams))
        if reset:
            await self.desk.reset_tokens(users)
        rows = []
        for user in users:
            login, contest = self.state.logins[user], self.state.contest
            row: dict[str, Any] = self.addresses.of(user, login.token)
            if enrolment := self.state.enrolment(user):
                row |= {"name": enrolment.team.name, "contest": contest.spec.title, "others": enrolment.others}
                if alias := self.state.shown_alias(user):
                    row["alias"] = alias
            rows.append(row)
        return rows

    async def slips(self, teams: Sequence[str] = (), reset: bool = False) -> str:
        """Returns the same credentials as a page to print."""
        rows, contest = await self.credentials(teams, reset), self.state.contest
        return await asyncio.to_thread(self.render_slips, rows, contest.spec, contest.theme)
