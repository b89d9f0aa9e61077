import asyncio

import pytest

from pipeline.contest.challenges import open_challenge
from pipeline.contest.config import read_config
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.grading.packing import pack, unpack
from pipeline.model.files import File, Tree
from pipeline.server import host


class Engine:
    """The real grader and sandbox, without the cost of starting a command. Each job travels as to a worker."""

    def __init__(self, executor):
        self._executor = executor
        self.jobs = []

    @staticmethod
    def tree(files):
        return Tree({path: File.of(data if isinstance(data, bytes) else data.encode()) for path, data in files.items()})

    def open(self, task, contest="", round_length="9h"):
        """A round that long lowers no limit."""
        config = f'title = "T"\nschedule.round_length = "{round_length}"\n{contest}'
        return open_challenge(self.tree(task), "task", read_config(config.encode())).kind

    def do(self, work):
        async def main():
            runner = Grader(self._executor, None).runner(JobRequest(Urgency.PUSH, ""))

            async def run(job):
                self.jobs.append(job)
                text, files = pack(job)
                return await runner(unpack(text, lambda blob: files[blob].pieces())[0])

            return await work(run)

        return asyncio.run(main())

    def push(self, task, changes, contest=""):
        """The verdict, and what the team and the jury read, for the task's own programs with some changes."""
        kind = self.open(task, contest)
        outcome = self.do(lambda run: kind.on_push(kind.entry(self.tree(task | changes)), run, True))
        said = {detail.audience: "\n".join(detail.lines) for detail in outcome.details}
        return outcome.verdict, f"{outcome.summary}\n{said['team']}", said.get("jury", "")


@pytest.fixture(scope="module")
def engine():
    with host.sandboxes([]) as pool, host.executor(pool, None, None) as executor:
        yield Engine(executor)
