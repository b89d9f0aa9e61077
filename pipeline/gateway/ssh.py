"""The SSH server: git, and a few commands for a team. It has no shell, no forwarding and no system accounts."""

import asyncio
import itertools
import re
import socket
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import asyncssh

from pipeline import wording
from pipeline.gateway.access import Access
from pipeline.gateway.git_processes import CHUNK, RECEIVE, STALL_SECONDS, GitProcesses
from pipeline.gateway.lfs_ssh import LfsTransfer
from pipeline.gateway.reception import Reception
from pipeline.gateway.team_desk import TeamDesk
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.repos.lfs import NOT_FOR_TEAMS
from pipeline.repos.lfs_versions import store_of

# A deploy waits in silence for its checks.
_SESSION_SECONDS = 3600
_MOST_SESSIONS = 16
_HELP = (
    "Your credentials work. This server takes git, and these commands:",
    "  status",
    "  log [RECEIPT]",
    "  ask QUESTION",
)
_JURY_HELP = "Your credentials work. From the jury, this server takes only git."
_GIT = re.compile(r"(?P<service>git-(?:upload|receive)-pack) '/?(?:git/)?(?P<owner>.{1,500}?)(?:\.git)?/?'")
_LFS = re.compile(
    r"git-lfs-(?P<program>transfer|authenticate) '?/?(?:git/)?(?P<owner>[\w-]+)\S* (?P<operation>upload|download)"
)
Process = asyncssh.SSHServerProcess[bytes]


def host_key(path: Path) -> asyncssh.SSHKey:
    """Returns the server's key, which is made once and kept with the contest."""
    if not path.exists():
        draft = path.with_suffix(".new")
        draft.touch(0o600)
        asyncssh.generate_private_key("ssh-ed25519").write_private_key(draft)
        draft.rename(path)
    return asyncssh.read_private_key(path)


class _Connection(asyncssh.SSHServer):
    """Signs in one SSH connection, by a key or a token."""

    def __init__(self, access: Access) -> None:
        self._access = access
        # The key or the token that it signed in with.
        self._token = self._key = ""

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._address = str(conn.get_extra_info("peername")[0])
        self._connection = conn
        conn.set_extra_info(sign_in=self)

    def password_auth_supported(self) -> bool:
        return True

    def public_key_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        self._token, self._key = password.strip(), ""
        self._explain(self._access.members.why_kept_out(password))
        return await self._access.admits(self._access.members.user_id(username), password, self._address)

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        self._token, self._key = "", " ".join(key.export_public_key().decode().split()[:2])
        self._explain(self._access.members.why_key_is_kept_out(username, self._key))
        return self.still_admits(self._access.members.user_id(username))

    def _explain(self, refusal: str) -> None:
        if refusal:
            self._connection.send_auth_banner(f"{refusal}\n")

    def still_admits(self, user: str) -> bool:
        """Tells whether the sign-in still holds, since a connection can outlive its token or its key."""
        members = self._access.members
        return self._key in members.ssh_keys(user) if self._key else self._token == members.token(user)


@dataclass
class Ssh:
    """Answers each SSH session."""

    access: Access
    git_processes: GitProcesses
    reception: Reception
    teams: TeamDesk
    _sessions: Counter[str] = field(default_factory=Counter)

    @asynccontextmanager
    async def listening(self, sock: socket.socket, key: asyncssh.SSHKey) -> AsyncIterator[None]:
        server = await asyncssh.listen(
            sock=sock,
            backlog=socket.SOMAXCONN,
            config=None,
            server_host_keys=[key],
            server_factory=lambda: _Connection(self.access),
            process_factory=self._session,
            encoding=None,
            kbdint_auth=False,
            gss_host=None,
            agent_forwarding=False,
            compression_algs=["none"],
            login_timeout=120,
            # By default, connections are dropped at random once ten are signing in, as they are before any deadline.
            max_startups=None,
            keepalive_interval=60,
            server_version="gitdome",
        )
        try:
            yield
        finally:
            server.close()

    async def _session(self, process: Process) -> None:
        user, status = self.access.members.user_id(process.get_extra_info("username")), 1
        self._sessions[user] += 1
        try:
            if not process.get_extra_info("sign_in").still_admits(user):
                raise BadInput("Your credentials are no longer valid. Ask the organisers.")
            if self._sessions[user] > _MOST_SESSIONS:
                raise BadInput(f"Your team has {_MOST_SESSIONS} commands under way. Wait for one.")
            status = await self._run(process, user, (process.command or "").strip())
        except BadInput as error:
            _say(process, process.stderr, error.problems)
        finally:
            self._sessions[user] -= 1
            process.exit(status)

    async def _run(self, process: Process, user: str, command: str) -> int:
        """Carries out a session's command, and returns its exit status."""
        if found := _GIT.fullmatch(command):
            # git puts an apostrophe or an exclamation mark outside the quotes.
            owner = self.access.members.user_id(re.sub(r"'\\(['!])'", r"\1", found["owner"]))
            if not self.git_processes.may(user, owner, found["service"]):
                raise BadInput(f"Your repository is /{user}.git, and you reach no other.")
            if found["service"] == RECEIVE and user != JURY:
                return await self._push(process, user)
            return await self._git(process, user, owner, found["service"])
        if found := _LFS.fullmatch(command):
            await self._lfs(process, user, **found.groupdict())
        elif user == JURY:
            _say(process, process.stdout, [_JURY_HELP])
        else:
            _say(process, process.stdout, await self._answer_team(user, command))
        return 0

    async def _answer_team(self, team: str, command: str) -> Sequence[str]:
        word, _, rest = command.partition(" ")
        if not command:
            return _HELP
        if command == "status":
            return await self.teams.status(team)
        if word == "log" and re.fullmatch(r"[0-9]{0,15}", rest):
            return await self.teams.log(team, int(rest) if rest else None)
        if word == "ask":
            return [await self.teams.ask(team, rest)]
        raise BadInput(*_HELP)

    async def _lfs(self, process: Process, user: str, program: str, owner: str, operation: str) -> None:
        if user != JURY or owner != JURY:
            raise BadInput(NOT_FOR_TEAMS)
        if program == "authenticate":
            raise BadInput("Over SSH, this server needs git-lfs 3.0 or later.")
        await LfsTransfer(store_of(self.git_processes.contest), operation, process.stdin, process.stdout).serve()

    async def _push(self, process: Process, team: str) -> int:
        """Takes a team's push, which is timed when its pack ends, whether or not the client then closes its side."""
        # Before its first byte, a client may be running a hook of its own.
        patience = itertools.chain([_SESSION_SECONDS], itertools.repeat(STALL_SECONDS))
        advertisement = await self.reception.advertise(team)
        with suppress(OSError):
            process.stdout.write(advertisement)
        connection = process.get_extra_info("socket")
        answer = await self.reception.receive(team, lambda: _read(process, next(patience)), connection)
        with suppress(OSError, asyncssh.Error):
            async for chunk in answer.chunks():
                await _write(process, chunk)
        return answer.status or 0

    async def _git(self, process: Process, user: str, owner: str, service: str) -> int:
        """Has git itself answer a fetch, or the jury's push."""
        await self.reception.catch_up(owner)
        async with self.git_processes.run(user, owner, service, process.env.get("GIT_PROTOCOL", "")) as running:
            feeding = asyncio.create_task(running.feed(lambda: _read(process, _SESSION_SECONDS)))
            with suppress(OSError, asyncssh.Error):
                while chunk := await running.read():
                    await _write(process, chunk)
            feeding.cancel()
        return running.git.returncode or 0


async def _read(process: Process, patience: float) -> bytes:
    try:
        async with asyncio.timeout(patience):
            return await process.stdin.read(CHUNK)
    except (asyncssh.Error, asyncssh.BreakReceived, asyncssh.SignalReceived, asyncssh.TerminalSizeChanged) as error:
        raise ConnectionError from error


async def _write(process: Process, chunk: bytes) -> None:
    process.stdout.write(chunk)
    async with asyncio.timeout(STALL_SECONDS):
        await process.stdout.drain()


def _say(process: Process, stream: asyncssh.SSHWriter[bytes], lines: Iterable[str]) -> None:
    end = "\r\n" if process.term_type else "\n"
    with suppress(OSError):
        stream.write("".join(wording.printable(line) + end for line in lines).encode())
