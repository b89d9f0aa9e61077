"""Whatever is done to a file, reading it gives a value or BadInput."""

import os
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pipeline.contest.contest import gather_contest
from pipeline.model.deployments import CheckResult
from pipeline.model.documents import decode, encode
from pipeline.model.errors import Problems
from pipeline.model.files import File, Tree
from pipeline.model.spec import ContestSpec
from pipeline.views import handout, jury
from tests.support.contests import adder
from tests.support.tasks import kjudge, package

EXAMPLES = int(os.environ.get("EXAMPLES") or 60)
CONFIG = """\
title = "T"
rules = "dome"
teams = "teams.csv"
names = "aliases"
unranked = ["guest"]
grace_rounds = 1
toolchain = ["lua=5.4"]
[schedule]
rounds = 9
round_length = "1h30m"
start = 2027-03-01T09:00:00-05:00
freeze_after = 3
[resources.water]
start = 5
cap = 10.5
loss = 1
[push]
file_size = "10 MB"
[languages.zig]
extensions = [".zig"]
run = "zig run {main}"
[challenges.c]
points = 2.5
produces = { water = 1 }
opens = 2
due = 2027-03-02T09:00:00Z
late_factor = 0.5
"""
PROBLEM = """\
problem_format_version: 2025-09
name: {en: Sum}
type: [scoring]
limits: {time_limit: 1.5, memory: 64, time_multipliers: {ac_to_time_limit: 2}}
constants: {n: 5}
"""
LEGACY = "name: Sum\ntype: scoring\nvalidation: default\nvalidator_flags: float_tolerance 1e-6\nlimits: {memory: 64}\n"
TASK = """\
count = "best"
max_attempts = 3
cooldown = "1m"
limits.time = "2s"
groups.small.weight = 30
groups.large.weight = 70
"""
GROUP = "data/secret/small"
# For each file: its sound content, and the challenge that it is in.
CASES = {
    "contest.toml": (CONFIG, adder()),
    "teams.csv": ('Teams;\nName;id;category;ssh_key;E-mail\n"Otters; Inc.";a;guest;;a@b\nHérons;;;;\n', adder()),
    "teams.json": ('[{"id": "a", "name": "A", "score": 1.5, "oxygen": 1250}, "B"]', adder()),
    "challenges/c/challenge.toml": (TASK, kjudge()),
    "challenges/c/bug.json": ('{"id": "c", "name": "C", "score": 5, "oxygen": 2, "energy": -1, "lang": "sh"}', adder()),
    "challenges/c/.stages": ("first\nsecond {x}\n", kjudge()),
    "challenges/c/problem.yaml": (PROBLEM, package()),
    f"challenges/c/{GROUP}/test_group.yaml": (
        "max_score: 30\nscore_aggregation: min\nargs: [a]\n",
        package({"problem.yaml": PROBLEM}),
    ),
    f"challenges/c/{GROUP}/testdata.yaml": (
        "accept_score: 30\nrange: 0 30\ngrader_flags: min\non_reject: break\n",
        package({"problem.yaml": LEGACY}),
    ),
    "challenges/c/submissions/submissions.yaml": (
        "accepted/*:\n  permitted: [AC]\n  score: [1, 100]\n",
        package({"problem.yaml": PROBLEM}),
    ),
}
ODDITIES = [
    *(
        b"",
        b"\0",
        b"\xff",
        b"\xef\xbb\xbf",
        b"\r",
        b"\n",
        b'"',
        b"'",
        b"\\",
        b"[",
        b"]",
        b"{",
        b"}",
        b":",
        b"=",
        b",",
        b";",
        b"*",
    ),
    *(
        b"-1",
        b"0",
        b"1e999",
        b"nan",
        b".inf",
        b"9" * 5000,
        b"true",
        b"null",
        b"[]",
        b"{}",
        b"[[1]]",
        b'""',
        b"a.b",
        b"../x",
    ),
    *(b"0001-01-01T00:00:00Z", b"9999-12-31T23:59:59Z", b"[" * 600, "²".encode(), b"\\ud800", b"&a [*a]"),
]


@st.composite
def damaged(draw, text):
    """Some of its words and marks are replaced, doubled or left out."""
    parts = re.findall(rb'"[^"\n]*"|\d[\w:.+-]*|\w+|.', text.encode(), re.DOTALL)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(parts) - 1))
        parts[at] = draw(st.sampled_from([*ODDITIES, parts[at] * 2]) | st.sampled_from(parts) | st.binary(max_size=3))
    return b"".join(parts)


def problems_of(path, content, challenge):
    files = {f"challenges/c/{name}": text for name, text in challenge.items() if isinstance(text, str)}
    teams = path if path.startswith("teams") else "teams.csv"
    files |= {"contest.toml": f'title = "T"\nteams = "{teams}"', "teams.csv": "name\nA"}
    tree = Tree({name: File.of(text.encode()) for name, text in files.items()} | {path: File.of(content)})
    contest = gather_contest(tree, problems := Problems())
    if not problems:
        # What was accepted can be stored and shown.
        assert decode(ContestSpec, encode(contest.spec)) == contest.spec
        assert list(jury.outline(contest.spec, 0))
        assert handout.starter(
            contest.spec, dict.fromkeys(contest.opened, CheckResult("", "", {})), contest.config.push
        )
    return problems


@pytest.mark.parametrize("path", CASES)
def test_a_damaged_file_gives_a_value_or_says_what_is_wrong(path):
    text, challenge = CASES[path]
    assert problems_of(path, text.encode(), challenge) == []

    @settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
    @given(damaged(text))
    def read(content):
        assert all(isinstance(problem, str) and problem for problem in problems_of(path, content, challenge))

    read()
