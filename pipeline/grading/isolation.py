"""Keeps each attempt isolated from all other work whose output its team reads.

Two sandboxes that run at once can signal through the kernel. So an attempt could pass a hidden input to a try of the
same team, which would print it.
"""

from collections import Counter, defaultdict
from typing import Generic, TypeVar

from pipeline.grading.order import JobRequest, Urgency

T = TypeVar("T")


class AttemptIsolation(Generic[T]):
    """Holds back a team's other jobs while one of its attempts is waited for, or has a job running."""

    def __init__(self) -> None:
        # By team: how many waiters each attempt has, the attempt (or None) of each running job, and the held jobs.
        self._awaited: dict[str, Counter[tuple[Urgency, tuple[int, str]]]] = defaultdict(Counter)
        self._running: dict[str, dict[T, tuple[int, str] | None]] = defaultdict(dict)
        self._held: dict[str, set[tuple[T, JobRequest]]] = defaultdict(set)

    def wait(self, request: JobRequest, change: int) -> None:
        """Notes that the request's attempt has one waiter more, or with -1 one fewer."""
        if request.attempt and request.urgency is not Urgency.LATER:
            self._awaited[request.team] += Counter({(request.urgency, request.attempt): change})

    def holds(self, item: T, request: JobRequest) -> bool:
        """Tells whether a job must wait, and if so keeps it until `release`.

        The most urgent attempt goes first, or a round could wait behind one that gets no slot. Among equals the oldest
        does, so that later pushes cannot starve it.
        """
        if not request.team:
            return False
        _, first = min(self._awaited[request.team], default=(request.urgency, request.attempt))
        is_behind = first != request.attempt
        if is_held := is_behind or any(request.attempt != each for each in self._running[request.team].values()):
            self._held[request.team].add((item, request))
        return is_held

    def start(self, item: T, request: JobRequest) -> None:
        self._running[request.team][item] = request.attempt

    def end(self, item: T, request: JobRequest) -> None:
        del self._running[request.team][item]

    def release(self, team: str) -> set[tuple[T, JobRequest]]:
        """Returns and forgets that team's held jobs, so that they can be tried again."""
        return self._held.pop(team, set())
