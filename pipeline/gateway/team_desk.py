"""What the server can tell a signed-in team, on the web or over SSH."""

from typing import Protocol


class TeamDesk(Protocol):
    """Each raises BadInput to refuse."""

    async def status(self, team: str) -> list[str]: ...

    async def log(self, team: str, receipt: int | None) -> list[str]: ...

    async def ask(self, team: str, text: str) -> str: ...
