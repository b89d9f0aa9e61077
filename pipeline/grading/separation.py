"""Keeps jobs whose output a team reads off the machines that are running jobs with hidden input, and the reverse.

Two sandboxes on one machine can signal each other, so one could print what the other was given.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from pipeline.grading.machines import Machine
from pipeline.grading.order import Sort

T = TypeVar("T")


class Separation(Generic[T]):
    """Decides where jobs may start, for one pass over the queue. Ask it about jobs in the order of their turns.

    No machine is set aside for one sort: an idle one takes any. A job that finds none for its sort claims a machine
    that runs another. That one takes no job from further back in the queue, and so runs empty.
    """

    def __init__(self, running: Iterable[tuple[Machine, Sort]]) -> None:
        """Takes the machine and the sort of each running job."""
        self.loads: Counter[Machine] = Counter()
        self.claims: dict[T, Machine] = {}
        self._claimed: Counter[Machine] = Counter()
        self._sorts: defaultdict[Machine, set[Sort]] = defaultdict(set)
        for machine, sort in running:
            self.start(machine, sort)

    def start(self, machine: Machine, sort: Sort) -> None:
        self.loads[machine] += 1
        self._sorts[machine].add(sort)

    def is_claimed(self, machine: Machine) -> bool:
        return machine in self._claimed

    def places(self, item: T, sort: Sort, able: Sequence[Machine]) -> list[Machine]:
        """Returns the machines on which a job may start now, among those that are `able` to run it."""
        free = [machine for machine in able if self.loads[machine] < machine.slots]
        if len(able) < 2:
            return free
        others = {machine: None for machine in able if self._sorts[machine] - {sort}}
        found = [machine for machine in free if machine not in others and machine not in self._claimed]
        if not found and others and item not in self.claims:
            # Jobs share a claim while the machine has slots for them.
            self.claims[item] = min(others, key=lambda each: (self._claimed[each] >= each.slots, self.loads[each]))
            self._claimed[self.claims[item]] += 1
        return found
