"""Shares the processor, one tick at a time."""

import heapq
from collections import defaultdict

from jobs import Valve

SLICE = 3


class Scheduler:
    def __init__(self, jobs):
        self.now = 0
        self.queue = []
        self.timers = []
        self.valves = defaultdict(Valve)
        for job in jobs:
            self.set_timer(job, job.start)

    def set_timer(self, job, tick):
        heapq.heappush(self.timers, (tick, job.order, job))

    def join(self, job):
        job.ticks_used = 0
        self.queue.append(job)

    def run(self):
        """Yields the job that has each tick, or None."""
        while self.queue or self.timers:
            while self.timers and self.timers[0][0] == self.now:
                self.join(heapq.heappop(self.timers)[-1])
            job = max(self.queue, key=lambda job: job.urgency, default=None)
            if job:
                self.advance(job)
            yield job
            self.now += 1

    def advance(self, job):
        job.ticks_used += 1
        can_go_on = self.perform(job, *job.actions.popleft())
        if not can_go_on or not job.actions:
            self.queue.remove(job)
        elif job.ticks_used >= SLICE:
            self.queue.remove(job)
            self.join(job)

    def perform(self, job, verb, argument):
        """Returns whether the job can still run."""
        if verb == "take":
            return self.valves[argument].take(job)
        if verb == "sleep":
            self.set_timer(job, self.now + 1 + int(argument))
            return False
        if verb == "give":
            heir = self.valves[argument].give()
            if heir:
                self.join(heir)
        return True
