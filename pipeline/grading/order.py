"""Which waiting job gets the next free slot."""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

T = TypeVar("T")


class Urgency(IntEnum):
    PUSH = 0
    ROUND = 1
    LATER = 2


@dataclass(frozen=True)
class Want:
    urgency: Urgency
    # Owners take turns: teams for pushes, challenges for rounds.
    owner: str


class Line(Generic[T]):
    """The most urgent first. Then the owner with the fewest jobs running, and among those, by turns."""

    def __init__(self) -> None:
        self._queues: dict[Urgency, dict[str, deque[T]]] = {urgency: {} for urgency in Urgency}
        self._running: Counter[str] = Counter()

    def join(self, item: T, want: Want) -> None:
        self._queues[want.urgency].setdefault(want.owner, deque()).append(item)

    def take(self, still_wanted: Callable[[T], bool]) -> tuple[T, str] | None:
        """Call `finished` with the owner when the item has run."""
        for queues in self._queues.values():
            while queues:
                idle = (owner for owner in queues if not self._running[owner])
                owner = next(idle, None) or min(queues, key=self._running.__getitem__)
                queue = queues.pop(owner)
                item = queue.popleft()
                if queue:
                    queues[owner] = queue
                if still_wanted(item):
                    self._running[owner] += 1
                    return item, owner
        return None

    def finished(self, owner: str) -> None:
        self._running[owner] -= 1
