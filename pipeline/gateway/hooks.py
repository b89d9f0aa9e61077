"""The server's end of hooks/relay.sh."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pymongo.errors import PyMongoError

from pipeline import wording
from pipeline.background import BackgroundTasks
from pipeline.model.errors import BadInput
from pipeline.model.records import Update
from pipeline.pushes.deploying import Deploying
from pipeline.pushes.intake import Intake
from pipeline.sandbox.kernel import pidfd_open

SOCKET = "hooks.sock"
# Put before git's command line, this turns its stderr into the hooks' line: a shell has no descriptor above 9.
WITH_LINE = ("/bin/sh", "-c", 'DOME_HOOK_LINE=3 exec "$@" 3>&2 2>/dev/null', "sh")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Call:
    """What one run of a hook says."""

    hook: str
    repo: Path
    git_pid: int
    quarantine: str
    updates: list[Update]


@dataclass(frozen=True)
class Hooks:
    """Answers the hooks of the teams' repositories and of the contest's."""

    intake: Intake
    deploying: Deploying
    tasks: BackgroundTasks

    def open_line(self) -> socket.socket:
        """Returns a line for the hooks of one push, which saves each the start of a Python. The caller closes it."""
        ours, theirs = socket.socketpair()

        async def answer() -> None:
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            with closing(writer):
                await self.answer(reader, writer)

        self.tasks.start(answer())
        return theirs

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answers each hook that calls on a line, until that is closed."""

        def send(line: str) -> None:
            # Never waits, so a hook that has gone or stopped reading holds up nothing.
            if not writer.is_closing():
                writer.write(f"{line}\n".encode())

        while call := await _read_call(reader):
            is_done = await self._answer_call(call, lambda line: send(f" {wording.printable(line)}"))
            send("0" if is_done else "1")

    async def _answer_call(self, call: _Call, say: Callable[[str], None]) -> bool:
        """Does what a hook asks, and returns whether the hook succeeds."""
        team = call.repo.name.removesuffix(".git") if call.repo.parent.name == "teams" else None
        is_first, ended = call.hook == "pre-receive", partial(_ended, call.git_pid)
        try:
            if team and is_first:
                await self.intake.admit(team, call.updates, call.quarantine, call.git_pid, ended)
                return True
            if team:
                lines = self.intake.acknowledge(team, call.updates, call.git_pid)
            elif is_first:
                lines = self.deploying.admit(call.updates, call.quarantine, call.git_pid, ended)
            else:
                lines = self.deploying.acknowledge(call.git_pid)
            async for line in lines:
                say(line)
            return True
        except BadInput as refusal:
            for index, line in enumerate(str(refusal).split("\n")):
                say(f"{'' if index else 'Refused. '}{line}")
        except Exception as error:
            is_ours = not isinstance(error, OSError | PyMongoError)
            log.error("The %s hook failed: %s", call.hook, error, exc_info=is_ours)
            if is_first:
                say("Refused: the server could not record this push. Push again in a moment.")
            elif team:
                say("Your push is safe, but its verdict is delayed.")
            else:
                say("The server could not deploy this. Push it again in a moment.")
        return False


async def _read_call(reader: asyncio.StreamReader) -> _Call | None:
    """Returns the next call, or None if the line was closed, or a hook was killed before it had said all."""

    async def read_to(end: bytes) -> str:
        return os.fsdecode((await reader.readuntil(end))[:-1])

    try:
        hook, repo, git_pid, quarantine = [await read_to(b"\0") for _ in range(4)]
        updates = []
        while row := await read_to(b"\n"):
            updates.append(_update(row))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None
    return _Call(hook, Path(repo), int(git_pid), quarantine, updates)


def _update(row: str) -> Update:
    _, new, ref = row.split(" ", 2)
    return Update(ref, new if new.strip("0") else None)


async def _ended(pid: int) -> None:
    """Returns when that git has ended, or has taken far too long to move its refs."""
    with suppress(OSError, TimeoutError), open(pidfd_open(pid), "rb", buffering=0) as process:
        loop, gone = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(process, gone.set)
        try:
            await asyncio.wait_for(gone.wait(), 120)
        finally:
            loop.remove_reader(process)
