"""Whatever a design returns, a match is either a result that can be stored or a judge error."""

import asyncio

import bson
import pytest

from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.playable import Contender
from pipeline.model.documents import encode
from pipeline.model.errors import JudgeError
from pipeline.server import host
from tests.support.arenas import highest, names
from tests.support.judging import tree
from tests.support.rivals import Season

DESIGN = """\
from pipeline.sdk import Design, Status

class Odd(Design):
    def update(self, match, commands):
        {act}
        return Status.FINISHED

    def get_results(self, match):
        return {results}
"""


@pytest.fixture(scope="module")
def play():
    def played(act="pass", results="{'ranks': [1, 2]}"):
        kind = Season(highest() | {"design.py": DESIGN.format(act=act, results=results)}).kind
        bots = [Contender("bot", tree({"bot.sh": names(1)}), None)] * 2
        return asyncio.run(kind.play(bots, 0, Grader(executor, None).runner(JobRequest(Urgency.PUSH, "")), True))[0]

    with host.sandboxes([]) as pool, host.executor(pool, None, None) as executor:
        yield played


@pytest.mark.parametrize(
    ("act", "results"),
    [
        ("pass", "{'ranks': [-10**400, 1e308], '\\0': '\\ud800'}"),
        ("match.kill(1, '\\ud800\\0' * 10**6); match.warn(0, '\\ud800')", "{'ranks': [1, 2]}"),
        ("match.agents[1].terminated = True; match.time_step = 10**30", "{'ranks': [1, 2]}"),
        ("match.record(['x' * 10**7], '\\ud800')", "{'ranks': [1, 2]}"),
    ],
)
def test_odd_values_are_stored(play, act, results):
    played = play(act, results)
    assert played.ranks == (1, 2)
    assert len(bson.encode(encode(played))) < 10_000


@pytest.mark.parametrize(
    ("results", "words"),
    [
        ("{'ranks': [float('nan'), 1]}", "must be a finite number"),
        ("{'ranks': [float('-inf'), 1]}", "must be a finite number"),
        ("{'ranks': ['1', None]}", "a number for each agent"),
        ("{'ranks': [1, 2], 'more': 'x' * 10**6}", "results are over"),
    ],
)
def test_results_that_rank_nobody_or_are_huge_are_a_judge_error(play, results, words):
    with pytest.raises(JudgeError, match=words):
        play(results=results)
