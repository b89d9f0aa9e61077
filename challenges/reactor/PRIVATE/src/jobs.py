"""Jobs, and the valves that they contend for."""

from collections import deque


class Job:
    def __init__(self, order, name, priority, start, *steps):
        self.order = order
        self.name = name
        self.priority = int(priority)
        self.start = int(start)
        # One action for each tick on the processor.
        self.actions = deque()
        for step in steps:
            verb, argument = step.split(":")
            self.actions.extend([(verb, argument)] * (int(argument) if verb == "work" else 1))
        self.urgency = self.priority
        self.held = []
        self.awaited = None
        self.ticks_used = 0

    def lend(self, urgency):
        """A job of that urgency now depends on this one."""
        if urgency > self.urgency:
            self.urgency = urgency
            if self.awaited:
                self.awaited.holder.lend(urgency)

    def review(self):
        """The valves that it holds have changed."""
        self.urgency = max([self.priority, *(job.urgency for valve in self.held for job in valve.waiting)])


class Valve:
    def __init__(self):
        self.holder = None
        self.waiting = []

    def take(self, job):
        """Returns whether the job may go on."""
        if self.holder is None:
            self._hand_to(job)
            return True
        self.waiting.append(job)
        job.awaited = self
        self.holder.lend(job.urgency)
        return False

    def give(self):
        """Returns the job that holds it next, if any."""
        self.holder.held.remove(self)
        self.holder.review()
        self.holder = None
        if self.waiting:
            heir = max(self.waiting, key=lambda job: job.urgency)
            self.waiting.remove(heir)
            self._hand_to(heir)
        return self.holder

    def _hand_to(self, job):
        self.holder = job
        job.held.append(self)
        job.awaited = None
