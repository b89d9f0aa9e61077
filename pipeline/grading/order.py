"""Which waiting job gets the next free slot, and which running job gives way."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

T = TypeVar("T")


class Urgency(IntEnum):
    """Who waits for a job: a team that has pushed, a round, or nobody yet. The lowest number goes first."""

    PUSH = 0
    ROUND = 1
    LATER = 2


class Sort(IntEnum):
    """Whether a job has hidden input, and whether a team reads what it prints.

    `separation.py` keeps jobs of different sorts on different machines, where there are several.
    """

    # A team reads what it prints, and it has no hidden input.
    SHOWN = 0
    # It may have hidden input, and its team reads some of what it prints: a build's log, or a suite's visible tests.
    ATTEMPT = 1
    # It may have hidden input, and no team reads what it prints.
    HIDDEN = 2


@dataclass(frozen=True)
class JobRequest:
    """Who asks for a job, and how urgently."""

    urgency: Urgency
    # Owners take turns: teams for pushes, challenges for rounds.
    owner: str
    # The team that reads the job's output, and the attempt that it is a part of: a receipt and a challenge.
    team: str = ""
    attempt: tuple[int, str] | None = None

    @property
    def sort(self) -> Sort:
        if self.attempt:
            return Sort.ATTEMPT
        return Sort.SHOWN if self.team else Sort.HIDDEN


# The request for the jobs of a round whose deadline has passed, and of a rejudge that is being applied. They are as
# urgent as pushes, and get every other turn among those, so that no rush of pushes can hold them up.
SEALED = JobRequest(Urgency.PUSH, "/")


class JobQueue(Generic[T]):
    """Waiting jobs: the most urgent first, then the owner with the fewest jobs running, and among those, by turns."""

    def __init__(self) -> None:
        self._queues: dict[Urgency, dict[str, deque[tuple[T, JobRequest]]]] = {urgency: {} for urgency in Urgency}
        self._last_owner = ""

    def join(self, item: T, request: JobRequest) -> None:
        self._queues[request.urgency].setdefault(request.owner, deque()).append((item, request))

    def take(
        self, is_due: Callable[[T, JobRequest], bool], busy: Counter[str], fits: Callable[[T], bool]
    ) -> tuple[T, JobRequest] | None:
        """Removes and returns the next item with its request, and drops items that are no longer due on the way.

        An owner whose first item `fits` no free slot is skipped, and keeps its turn.
        """
        favoured = SEALED.owner if self._last_owner != SEALED.owner else None
        for queues in self._queues.values():
            for owner in sorted(queues, key=lambda owner: (busy.get(owner, 0), owner != favoured)):
                queue = queues[owner]
                while queue and not is_due(*queue[0]):
                    queue.popleft()
                if queue and not fits(queue[0][0]):
                    continue
                del queues[owner]
                if queue:
                    taken, self._last_owner = queue.popleft(), owner
                    if queue:
                        queues[owner] = queue
                    return taken
        return None

    def first_left_out(self, is_due: Callable[[T, JobRequest], bool], busy: Counter[str]) -> T | None:
        """Returns a job of a waiting push whose owner has no slot at all."""
        queues = self._queues[Urgency.PUSH].items()
        due = (item for owner, queue in queues if not busy[owner] for item, request in queue if is_due(item, request))
        return next(due, None)


def to_displace(running: Sequence[tuple[T, JobRequest]]) -> T | None:
    """Returns the job to stop: the newest of the least urgent, but never an owner's only job for a waiting push."""
    pushes = Counter(request.owner for _, request in running if request.urgency is Urgency.PUSH)
    spare = [
        (item, request) for item, request in running if request.urgency is not Urgency.PUSH or pushes[request.owner] > 1
    ]
    return max(reversed(spare), key=lambda held: held[1].urgency)[0] if spare else None
