import asyncio

import pytest

from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.playable import Contender
from pipeline.server import host
from tests.support.rivals import Season, tree


@pytest.fixture(scope="module")
def play_game(tmp_path_factory):
    """Plays a challenge's files in real sandboxes. Each bot is a shell script."""

    def played(files, *scripts, seed=0):
        kind = Season(files).kind
        bots = [Contender(f"bot{n}", tree({"bot": f"#!/bin/sh\n{each}"}), "bot") for n, each in enumerate(scripts)]
        return asyncio.run(kind.play(bots, seed, run, True))[0]

    def run(job):
        return Grader(executor, None).runner(JobRequest(Urgency.PUSH, ""))(job)

    with host.sandboxes([]) as pool, host.executor(pool, None, tmp_path_factory.mktemp("builds")) as executor:
        yield played
