"""Opens and judges challenges within the test's own process, which spares each case the start of `dome`."""

import asyncio

import pytest

from pipeline.contest.challenges import examine, open_challenge
from pipeline.contest.config import Config
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.model.files import File, Tree
from pipeline.server import host


@pytest.fixture(scope="module")
def run():
    """Gives a function that calls a coroutine function with a runner of jobs, and returns its result."""
    with host.sandboxes([]) as pool, host.executor(pool, None, None) as executor, asyncio.Runner() as loop:
        runner = Grader(executor, None).runner(JobRequest(Urgency.PUSH, "test"))
        yield lambda work: loop.run(work(runner))


def tree(files):
    """Returns a `Tree` of these texts or bytes, by path. A file whose content is None is left out."""
    given = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    return Tree({path: File.of(content) for path, content in given.items() if content is not None})


def opened(files):
    return open_challenge(tree(files), "task", Config(title="Test"))


def check(run, files, thorough):
    return run(lambda runner: examine(opened(files), runner, thorough))


def judge(run, files, source):
    return run(lambda runner: opened(files).kind.grade(tree({"entry.py": source}), True, runner))


def push(run, files, source):
    return run(lambda runner: opened(files).kind.on_push(tree({"entry.py": source}), runner, True))
