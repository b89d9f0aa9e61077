"""Takes a team's push off the network, over HTTP and SSH alike. Nothing here waits for another team."""

import asyncio
import socket
import time
from dataclasses import dataclass

from pipeline.gateway import packets
from pipeline.gateway.access import Members
from pipeline.gateway.git_processes import GREETING, MOST_AT_ONCE, RECEIVE, STATELESS, GitProcesses, Read, TooMany
from pipeline.gateway.last_byte import last_byte_time
from pipeline.gateway.push_answer import PushAnswer
from pipeline.gateway.push_queue import PushQueue, QueuedPush
from pipeline.gateway.push_request import PushRequest
from pipeline.model.errors import BadInput
from pipeline.pushes.spool import Spool, SpoolFile
from pipeline.repos.advertised_refs import few_refs
from pipeline.repos.teams import TeamRepos

_UPLOAD_SECONDS = 3600
# A client reads no answer until it has sent all. So a push that is refused is read on, up to so many times the limit.
_READ_ON = 20
# git puts each option in the hooks' environment, which has a limit.
MOST_OPTIONS = 100
_BROKEN_OFF = "This push stalled or was broken off before it was whole. Push again."


@dataclass
class Reception:
    """Advertises a team's refs, spools its request, and has the push timed when its last byte is in."""

    members: Members
    repos: TeamRepos
    spool: Spool
    queue: PushQueue
    git_processes: GitProcesses

    async def advertise(self, team: str) -> bytes:
        """Returns the team's refs as its queued pushes will leave them, so that its next push can follow those."""
        self._require_place(team)
        if (refs := few_refs(self.repos.path(team))) is None:
            await self.catch_up(team)
            async with self.git_processes.run(team, team, RECEIVE, "", STATELESS, GREETING) as running:
                return (await running.git.communicate())[0]
        for update in self.queue.updates(team):
            refs[update.ref.encode(errors="surrogateescape")] = (update.new or "").encode()
        return packets.advertisement({name: commit for name, commit in refs.items() if commit})

    async def receive(self, team: str, read: Read, connection: socket.socket | None) -> PushAnswer:
        """Reads a push to its end and queues it. Raises BadInput for what is no push."""
        self._require_place(team)
        request, file, is_queued = PushRequest(), self.spool.new_file(team), False
        try:
            refusal = await self._read_request(request, file, read)
            answer = PushAnswer(request.capabilities)
            if (request.size or refusal) and not request.has_commands:
                raise BadInput(refusal or _BROKEN_OFF)
            if not request.updates:
                answer.end(0)  # The client has nothing to push, or tries its token before it sends a large pack.
            elif refusal:
                answer.refuse(request.updates, refusal)
            elif request.option_count > MOST_OPTIONS:
                answer.refuse(request.updates, f"This push has over {MOST_OPTIONS} options (-o). It needs none.")
            else:
                # One that ends only because its client closes has arrived now: a close is no byte.
                arrived = last_byte_time(connection) if request.is_whole else time.time()
                self.queue.add(QueuedPush(team, request.updates, file, answer, request.main_before), arrived)
                is_queued = True
            return answer
        finally:
            if not is_queued:
                self.spool.discard(file)

    async def catch_up(self, team: str) -> None:
        """Waits for the team's queued pushes, so that a fetch brings what a push would have to follow."""
        await self.queue.catch_up(team)

    async def _read_request(self, request: PushRequest, file: SpoolFile, read: Read) -> str:
        """Reads a request into its file, and nothing that follows it. Returns why it is refused, if it is."""
        limit, refusal = self.members.upload_size, ""
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while not request.is_whole and request.size <= _READ_ON * limit and (chunk := await read()):
                    request.take(chunk)
                    try:
                        if not refusal:
                            self.spool.append(file, chunk, limit)
                    except BadInput as error:
                        refusal = str(error)
        except OSError:
            return refusal or _BROKEN_OFF
        return refusal

    def _require_place(self, team: str) -> None:
        if self.spool.count(team) >= MOST_AT_ONCE:
            raise TooMany(f"Your team has {MOST_AT_ONCE} pushes under way. Wait for one.")
