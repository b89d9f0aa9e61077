"""Has git take the pushes that have arrived: a few at a time, and each team's in order."""

import asyncio
import os
import time
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from pipeline.background import BackgroundTasks
from pipeline.gateway.git_processes import CHUNK, CPU_SECONDS, RECEIVE, STATELESS, GitProcesses
from pipeline.gateway.push_answer import PushAnswer
from pipeline.model.records import MAIN, Update
from pipeline.pushes.intake import Intake
from pipeline.pushes.receipts import Arrival, ReceiptIssuer
from pipeline.pushes.spool import Spool, SpoolFile
from pipeline.repos.teams import TeamRepos
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.views import arrivals as view

# More gits than this would only take the cores from the event loop, which times the pushes that still come.
PLACES = 4 * len(os.sched_getaffinity(0))
# In a rush, with so many teams waiting, no git starts in the last seconds before a deadline or a due date.
RUSH_TEAMS = 4 * PLACES
# That lull grows with the queue: the faster pushes come, the more of a core it takes to sign them in.
LULL_SECONDS, LONGEST_LULL_SECONDS = 2, 10
# A git that still unpacks after so long goes on without its place, so that it holds up no other team.
SLOW_SECONDS = 5
# A team's queued pushes share one allowance of CPU time, since a round waits for them all. Each has at least this.
LEAST_CPU_SECONDS = 5
# A push that waits so long is told its time, and from then on hears from us as often as it would from git.
NOTICE_SECONDS = 3
KEEPALIVE_SECONDS = 5
_CATCH_UP_SECONDS = 30


@dataclass(eq=False)
class QueuedPush:
    team: str
    updates: Sequence[Update]
    file: SpoolFile
    answer: PushAnswer
    # The commit on `main` that it follows, if it moves that.
    main_before: str | None = None
    # These are set once it has been timed, and once its turn has come.
    arrival: Arrival | None = None
    git_pid: int = 0


@dataclass
class _Line:
    """One team's pushes that have not yet landed or failed."""

    pushes: list[QueuedPush] = field(default_factory=list)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    # When the last of them arrived.
    latest: float = 0
    # How long git has worked on the team's pushes since it last had none waiting.
    seconds: float = 0


@dataclass
class PushQueue:
    """Carries each push from its arrival until it has landed or failed, whatever becomes of its client."""

    state: ContestState
    repos: TeamRepos
    spool: Spool
    issuer: ReceiptIssuer
    intake: Intake
    git_processes: GitProcesses
    tasks: BackgroundTasks
    faults: Faults
    _lines: dict[str, _Line] = field(default_factory=dict)
    _places: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(PLACES))
    # Set from the end of the launch until the server begins to stop.
    _open: asyncio.Event = field(default_factory=asyncio.Event)

    def recover(self) -> None:
        """Queues the pushes that had arrived when the server stopped. Call it before any round can settle."""
        for earlier, file in self.spool.recover().items():
            if arrival := self.issuer.arrive_again(earlier):
                updates = [Update(stamp.ref, stamp.commit) for stamp in arrival.stamps]
                timed: asyncio.Future[Arrival] = asyncio.Future()
                timed.set_result(arrival)
                self._enter(QueuedPush(arrival.team, updates, file, PushAnswer()), timed)
            else:
                self.spool.discard(file)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Lets git run. The pushes that still wait at the end stay in the spool, and their clients are told so."""
        self._open.set()
        try:
            yield
        finally:
            self._open.clear()
            for push in (push for line in self._lines.values() for push in line.pushes if not push.git_pid):
                push.answer.say(*view.stopping(push.arrival.stamps if push.arrival else (), self.state.spec.timezone))
                push.answer.end(1)

    def add(self, push: QueuedPush, arrived: float) -> None:
        """Has a push stamped as of the time when it arrived, and queues it."""

        def keep(arrival: Arrival) -> None:
            push.file.label(arrival)
            push.arrival = arrival

        # A team's receipts must be in the order in which git takes its pushes.
        line = self._lines.setdefault(push.team, _Line())
        line.latest = min(max(arrived, line.latest), time.time())
        self._enter(push, self.issuer.arrive(push.team, push.updates, line.latest, keep))

    def updates(self, team: str) -> list[Update]:
        """Returns what the team's queued pushes are to move, in their order."""
        return [update for push in self._lines.get(team, _Line()).pushes for update in push.updates]

    async def catch_up(self, team: str) -> None:
        """Waits for the pushes that a team has queued, but not for so long that a client would give up."""
        if line := self._lines.get(team):
            with suppress(TimeoutError):
                async with asyncio.timeout(_CATCH_UP_SECONDS), line.turn:
                    pass

    def _enter(self, push: QueuedPush, timed: Awaitable[Arrival]) -> None:
        line = self._lines.setdefault(push.team, _Line())
        line.pushes.append(push)
        self.tasks.start(self._carry(push, timed, line))

    async def _carry(self, push: QueuedPush, timed: Awaitable[Arrival], line: _Line) -> None:
        """Takes one push through its turn. It is cancelled only when the server stops, and then stays in the spool."""
        reassuring = self.tasks.start(self._reassure(push))
        async with line.turn:
            try:
                arrival = await timed
            except Exception as error:
                self.faults.record("time a push", error)
                push.answer.refuse(push.updates, view.NOT_RECORDED)
            else:
                await self._take_turn(push, arrival, line)
        reassuring.cancel()
        self.spool.discard(push.file)
        line.pushes.remove(push)
        if not line.pushes:
            del self._lines[push.team]

    async def _take_turn(self, push: QueuedPush, arrival: Arrival, line: _Line) -> None:
        """Returns once the push has landed or failed. Its git runs on for as long as the team waits for verdicts."""
        async with self._places:
            if len(self._lines) > RUSH_TEAMS:
                await asyncio.sleep(self._lull())
            await self._open.wait()
            began, cpu_seconds = time.monotonic(), max(CPU_SECONDS - int(line.seconds), LEAST_CPU_SECONDS)
            running = self.tasks.start(self._run_git(push, arrival, cpu_seconds))
            through = self.tasks.start(self.issuer.wait_for(arrival)) if arrival.stamps else running
            await asyncio.wait([through], timeout=SLOW_SECONDS)
            if not self.intake.is_expecting(push.git_pid):
                await asyncio.wait([through])
        await asyncio.wait([through])
        line.seconds += time.monotonic() - began

    def _lull(self) -> float:
        """Returns how long to leave the cores to the pushes that race a deadline. Those that wait lose nothing."""
        now, clock = time.time(), self.state.clock
        wanted = LULL_SECONDS * len(self._lines) / RUSH_TEAMS
        longest = min(wanted, LONGEST_LULL_SECONDS, self.state.deployment.spec.schedule.round_length / 4)
        ends = [window.due for window in self.state.contest.windows]
        if clock.deadline and not clock.paused:
            ends.append(clock.deadline)
        return min((end - now for end in ends if 0 < end - now <= longest), default=0)

    async def _run_git(self, push: QueuedPush, arrival: Arrival, cpu_seconds: int) -> None:
        feed_git = partial(self._feed_git, push, arrival, cpu_seconds)
        if not await self.faults.retry_or_record("hand a push to git", feed_git):
            push.answer.refuse(push.updates, view.NOT_RECORDED)
        if not push.git_pid or self.intake.stop_expecting(push.git_pid):
            self.issuer.withdraw(arrival)

    async def _feed_git(self, push: QueuedPush, arrival: Arrival, cpu_seconds: int) -> None:
        if push.main_before and push.main_before != self.repos.tip(push.team, MAIN):
            push.answer.say(*view.OVERTAKEN)
        with push.file.open_request() as request:

            async def read() -> bytes:
                return request.read(CHUNK)

            async with self.git_processes.start(push.team, push.team, RECEIVE, "", [STATELESS], cpu_seconds) as running:
                push.git_pid = running.git.pid
                self.intake.expect(push.git_pid, arrival)
                feeding = self.tasks.start(running.feed(read))
                while chunk := await running.read():
                    push.answer.write(chunk)
                feeding.cancel()
        push.answer.end(running.git.returncode or 0)

    async def _reassure(self, push: QueuedPush) -> None:
        """Until git has the push, tells a client that waits when it arrived, and keeps the connection alive."""
        await asyncio.sleep(NOTICE_SECONDS)
        is_told = False
        while not push.git_pid:
            push.answer.keep_alive()
            if push.arrival and not is_told:
                with suppress(OSError):
                    await asyncio.to_thread(push.file.flush)
                    if not push.git_pid:
                        push.answer.say(view.queued(push.arrival.time, self.state.spec.timezone))
                    is_told = True
            await asyncio.sleep(KEEPALIVE_SECONDS)
