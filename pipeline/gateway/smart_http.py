"""git's smart HTTP protocol, with the real `git upload-pack` and `git receive-pack` behind it."""

import asyncio
import re
import resource
from asyncio.subprocess import DEVNULL, PIPE
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from pipeline.gateway.access import Access
from pipeline.model import wording
from pipeline.repos.git import serving_environment
from pipeline.repos.teams import TeamRepos

MOST_AT_ONCE = 8
STALL_SECONDS = 60
CPU_SECONDS = 30
_SERVICES = ("git-upload-pack", "git-receive-pack")


def _packet(data: bytes) -> bytes:
    return b"%04x%b" % (len(data) + 4, data)


@dataclass
class SmartHttp:
    access: Access
    repos: TeamRepos
    upload_size: int
    _busy: Counter[str] = field(default_factory=Counter)

    async def handle(self, request: web.Request) -> web.StreamResponse:
        team = self.access.team_of(request)
        service = request.match_info.get("service") or request.query.get("service")
        if service not in _SERVICES:
            raise web.HTTPNotFound(text="Only git's smart protocol is served here. Use `git clone`.\n")
        if self._busy[team] >= MOST_AT_ONCE:
            raise web.HTTPTooManyRequests(text=f"Your team has {MOST_AT_ONCE} git commands under way. Wait for one.\n")
        self._busy[team] += 1
        try:
            return await self._serve(request, team, service)
        finally:
            self._busy[team] -= 1

    async def _serve(self, request: web.Request, team: str, service: str) -> web.StreamResponse:
        is_greeting = request.method == "GET"
        protocol = request.headers.get("Git-Protocol", "")
        protocol = protocol if re.fullmatch(r"[\w=:.-]{0,100}", protocol, re.ASCII) else ""
        git = await asyncio.create_subprocess_exec(
            *("git", service.removeprefix("git-"), "--stateless-rpc", *["--advertise-refs"] * is_greeting, "."),
            cwd=self.repos.path(team),
            env=serving_environment() | {"GIT_PROTOCOL": protocol},
            stdin=DEVNULL if is_greeting else PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            # Ctrl-C on the server must not cut a push in half.
            start_new_session=True,
        )
        assert git.stdout
        # Before it is fed, so that its children inherit the limit: a small pack can take hours to unpack.
        with suppress(ProcessLookupError):
            resource.prlimit(git.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        kind = f"application/x-{service}-{'advertisement' if is_greeting else 'result'}"
        headers = {"Content-Type": kind, "Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        if is_greeting:
            speaks_v2 = service == "git-upload-pack" and "version=2" in protocol
            banner = b"" if speaks_v2 else _packet(f"# service={service}\n".encode()) + b"0000"
            return web.Response(body=banner + (await git.communicate())[0], headers=headers)

        response = web.StreamResponse(headers=headers)
        feeding = asyncio.create_task(self._feed(request, git))
        chunk = await git.stdout.read(1 << 16)
        # git sends all of its request before it reads any answer.
        if await feeding > self.upload_size:
            chunk = _packet(b"\2" + self._too_large().encode()) + chunk
        with suppress(ConnectionError, TimeoutError):
            await response.prepare(request)
            while chunk:
                async with asyncio.timeout(STALL_SECONDS):
                    await response.write(chunk)
                chunk = await git.stdout.read(1 << 16)
        # If the client has gone, git and its hooks must still run to their end.
        while await git.stdout.read(1 << 16):
            pass
        await git.wait()
        return response

    async def _feed(self, request: web.Request, git: asyncio.subprocess.Process) -> int:
        """Returns the size of the request. Past the limit it is read on for a while, to be able to answer."""
        assert git.stdin
        size = 0
        with suppress(OSError, web.RequestPayloadError):
            while size <= 20 * self.upload_size:
                async with asyncio.timeout(STALL_SECONDS):
                    if not (chunk := await request.content.readany()):
                        break
                    size += len(chunk)
                    if size > self.upload_size:
                        git.stdin.close()
                    elif not git.stdin.is_closing():
                        git.stdin.write(chunk)
                        with suppress(ConnectionError):
                            await git.stdin.drain()
        git.stdin.close()
        return size

    def _too_large(self) -> str:
        return (
            f"Refused. This push uploads more than {wording.size(self.upload_size)}, the limit.\n"
            "A large file stays in your commits even after you delete it. To make one commit without it:\n"
            "  git reset --soft origin/main\n  git rm -r --cached PATH\nThen commit and push again.\n"
        )
