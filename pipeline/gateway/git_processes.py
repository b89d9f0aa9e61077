"""Starts the real `git upload-pack` and `git receive-pack`, for HTTP and for SSH alike."""

import asyncio
import math
import re
import resource
import socket
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.gateway.access import Members
from pipeline.gateway.git_queue import GitQueue
from pipeline.gateway.hooks import WITH_LINE
from pipeline.model.errors import BadInput
from pipeline.model.records import JURY
from pipeline.repos.git import serving_environment
from pipeline.repos.teams import TeamRepos

UPLOAD, RECEIVE = "git-upload-pack", "git-receive-pack"
STATELESS, GREETING = "--stateless-rpc", "--advertise-refs"
MOST_AT_ONCE = 8
MOST_TEAMS = 64
MOST_GREETED = 4
STALL_SECONDS = 60
CPU_SECONDS = 30
CHUNK = 1 << 16
# The refs that pin graded commits are hidden. With this, clients of every protocol version can still fetch those.
_FETCH_BY_COMMIT = "uploadpack.allowTipSHA1InWant=true"
# Returns a client's next bytes, or none at their end. It raises OSError if the client has stalled or gone.
Read = Callable[[], Awaitable[bytes]]


class TooMany(BadInput):
    pass


@dataclass
class GitProcess:
    """One running git, which is fed no more than its limit."""

    git: asyncio.subprocess.Process
    # The most bytes that it may be fed.
    limit: float

    async def read(self) -> bytes:
        assert self.git.stdout
        return await self.git.stdout.read(CHUNK)

    async def feed(self, read: Read) -> None:
        """Passes the client's bytes to git, until they end or pass the limit."""
        stdin = self.git.stdin
        assert stdin
        size = 0
        with suppress(OSError), closing(stdin):
            while (chunk := await read()) and (size := size + len(chunk)) <= self.limit:
                if not stdin.is_closing():
                    stdin.write(chunk)
                    with suppress(ConnectionError):
                        async with asyncio.timeout(STALL_SECONDS):
                            await stdin.drain()


@dataclass
class GitProcesses:
    """Starts git for the users who may run it."""

    members: Members
    repos: TeamRepos
    contest: Path
    # Returns the line on which the hooks of one push reach the server.
    open_hook_line: Callable[[], socket.socket]
    _transfers: GitQueue = field(default_factory=lambda: GitQueue(MOST_TEAMS))
    # Over HTTP a fetch takes several requests. With a line of their own, greetings hold up none that is half done.
    _greetings: GitQueue = field(default_factory=lambda: GitQueue(MOST_GREETED))

    def may(self, user: str, owner: str, service: str) -> bool:
        """Tells whether a user may run that on a repository. The jury has the contest's, and may read each team's."""
        return user == owner or (user == JURY and service == UPLOAD and self._has_repository(owner))

    def _has_repository(self, owner: str) -> bool:
        """Tells whether a team has a repository. `owner` may be any text, so it becomes a path only if it is an id."""
        return bool(re.fullmatch(r"[\w-]{1,36}", owner, re.ASCII)) and self.repos.path(owner).exists()

    @asynccontextmanager
    async def run(self, user: str, owner: str, service: str, protocol: str, *options: str) -> AsyncIterator[GitProcess]:
        """Starts git for a client that it talks to directly, once the queue lets that in."""
        queue = self._greetings if GREETING in options else self._transfers
        if queue.commands[user] >= MOST_AT_ONCE:
            raise TooMany(f"Your team has {MOST_AT_ONCE} git commands under way. Wait for one.")
        async with queue.passing(user), self.start(user, owner, service, protocol, options) as started:
            yield started

    @asynccontextmanager
    async def start(
        self, user: str, owner: str, service: str, protocol: str, options: Sequence[str], cpu_seconds: int = CPU_SECONDS
    ) -> AsyncIterator[GitProcess]:
        """Starts git at once, and waits for its end after the block."""
        environment = serving_environment(is_trusted=user == JURY)
        environment["GIT_PROTOCOL"] = protocol if re.fullmatch(r"[\w=:.-]{0,100}", protocol, re.ASCII) else ""
        calls_hooks = service == RECEIVE and GREETING not in options
        with self.open_hook_line() if calls_hooks else nullcontext() as line:
            git = await asyncio.create_subprocess_exec(
                *(WITH_LINE if line else ()),
                *("git", "-c", _FETCH_BY_COMMIT, service.removeprefix("git-"), *options, "."),
                cwd=self.contest if owner == JURY else self.repos.path(owner),
                env=environment,
                stdin=PIPE,
                stdout=PIPE,
                stderr=line.fileno() if line else DEVNULL,
                # Ctrl-C on the server must not cut a push in half.
                start_new_session=True,
            )
        if user != JURY:
            # The limit is set before git is fed, so that its children get it: a small pack can take hours.
            with suppress(ProcessLookupError):
                resource.prlimit(git.pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        # The jury has no limit, and a team's push has been held to its own on its way into the spool.
        started = GitProcess(git, self.members.upload_size if user != JURY and service == UPLOAD else math.inf)
        yield started
        # If the client has gone, git and its hooks must still run to their end.
        assert git.stdin
        git.stdin.close()
        while await started.read():
            pass
        await git.wait()
