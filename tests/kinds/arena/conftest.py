import asyncio

import pytest

from pipeline.grading import grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.playable import Contender
from pipeline.server import host
from tests.support.judging import tree
from tests.support.rivals import Season


@pytest.fixture(scope="module")
def run_job(tmp_path_factory):
    """Runs a job in real sandboxes. These games fail on purpose, so a failed job is not tried again."""
    with (
        pytest.MonkeyPatch.context() as patch,
        host.sandboxes([]) as pool,
        host.executor(pool, None, tmp_path_factory.mktemp("builds")) as executor,
    ):
        patch.setattr(grader, "TRIES", 1)
        yield lambda job: grader.Grader(executor, None).runner(JobRequest(Urgency.PUSH, ""))(job)


@pytest.fixture
def play_game(run_job):
    """Plays a challenge's files. Each bot is a shell script."""

    def played(files, *scripts, seed=0):
        bots = [Contender(f"bot{n}", tree({"bot": f"#!/bin/sh\n{each}"}), "bot") for n, each in enumerate(scripts)]
        return asyncio.run(Season(files).kind.play(bots, seed, run_job, True))[0]

    return played
