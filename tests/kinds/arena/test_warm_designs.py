"""Matches are forked from one warm process, and nothing passes from one to the next."""

import asyncio
import json
import os
import subprocess
from dataclasses import replace

import pytest

from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.playable import Contender
from pipeline.model.errors import JudgeError
from pipeline.sandbox import toolchains
from pipeline.server import host
from tests.support.judging import tree
from tests.support.rivals import Season

# It does what the first seat's name says, and reports what it finds. The id of its process counts its sandbox's runs.
DESIGN = """\
import ctypes, json, os, random, signal, sys, threading, time
from fractions import Fraction

import helper
from pipeline.sdk import Design, Status

DRAWN = random.random()
started = threading.Event()
threading.Thread(target=lambda: (started.set(), time.sleep(999))).start()

def look():
    status = dict(line.split(":") for line in open("/proc/self/status"))
    return {
        "marks": [hasattr(module, "mark") for module in (json, helper, Fraction, Design)],
        "files": [sorted(os.listdir("/tmp")), sorted(os.listdir()), open("helper.py").read()],
        "processes": sum(name.isdigit() for name in os.listdir("/proc")),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "environment": dict(os.environ),
        "capabilities": [int(status[name], 16) for name in ("CapInh", "CapPrm", "CapEff", "CapAmb")],
        "cores": sorted(os.sched_getaffinity(0)),
        "thread": started.wait(),
        "hash": hash("word"),
    }

def litter():
    json.mark = helper.mark = Fraction.mark = Design.mark = os.environ["MARK"] = "left"
    for path in ("/tmp/left", "left", "helper.py"):
        open(path, "w").write("left")
    os.dup(1)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    random.seed(1)
    if not os.fork():
        time.sleep(999)
    for number in (signal.SIGINT, signal.SIGSTOP, signal.SIGKILL):
        os.kill(1, number)

class Probe(Design):
    def update(self, match, commands):
        self.found = look() | {"seeded": match.random.random()}
        self.answer = eval(match.agents[0].name)
        print(commands * 50, file=sys.stderr)
        return Status.FINISHED

    def get_results(self, match):
        return {"ranks": [1, 1], "found": self.found, "answer": self.answer, "drawn": DRAWN, "pid": os.getpid()}
"""
# It searches its memory for the bot's words, in two halves so as not to find its own.
SEARCH = """\
import os

def remembers():
    spans = [[int(end, 16) for end in row.split()[0].split("-")] for row in open("/proc/self/maps") if " rw" in row]
    memory = os.open("/proc/self/mem", os.O_RDONLY)
    pieces = (piece for low, high in spans for piece in os.pread(memory, high - low, low).split(b"secret-")[1:])
    return any(piece.startswith(b"of-a-bot") for piece in pieces)

REMEMBERED = remembers()
"""
BOT = Contender("bot", tree({"bot.sh": "echo secret-of-a-bot; echo D_FINISH; read line"}), None)


@pytest.fixture
def play():
    def played(act="None", helper="", settings=""):
        files = {"design.py": DESIGN, "helper.py": helper, "challenge.toml": settings}
        run = Grader(executor, None).runner(JobRequest(Urgency.PUSH, ""))
        match, _ = asyncio.run(Season(files).kind.play([replace(BOT, name=act), BOT], 0, run, True))
        return json.loads(match.results)

    with host.sandboxes([]) as pool, host.executor(pool, 1, None) as executor:
        executor.rest = lambda: None
        yield played


def test_a_warm_match_finds_what_a_cold_one_does(play):
    cold, warm, later = play("litter()"), play("litter()"), play()
    assert cold["pid"] < warm["pid"] < later["pid"]
    assert cold["found"] == warm["found"] == later["found"]
    assert len({each["drawn"] for each in (cold, warm, later)}) == 3
    line = [toolchains.PYTHON, "-c", "print(hash('word'))"]
    assert cold["found"]["hash"] == int(subprocess.check_output(line, env=os.environ | {"PYTHONHASHSEED": "0"}))
    # Three streams, three descriptors for each bot, the copy that maps each meter, and the listing's own.
    assert [cold["found"][key] for key in ("capabilities", "processes", "descriptors")] == [[0] * 4, 2, 12]


def test_no_word_of_an_earlier_match_is_in_memory(play):
    first, second = (play("[helper.REMEMBERED, helper.remembers()]", helper=SEARCH) for _ in range(2))
    assert first["pid"] < second["pid"]
    assert first["answer"] == second["answer"] == [False, True]


def test_another_design_or_game_has_a_process_of_its_own(play):
    first = play("helper.VERSION", helper="VERSION = 1")
    deployed = play("helper.VERSION", helper="VERSION = 2")
    other = play("helper.VERSION", helper="VERSION = 2", settings="configs = { size = 3 }")
    assert [(each["answer"], each["pid"]) for each in (deployed, other)] == [(2, first["pid"])] * 2


@pytest.mark.parametrize(
    ("act", "words"),
    [
        ("[print('noise' * 10**5), 1 / 0]", "ZeroDivisionError"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "The design failed."),
        ("[threading.Thread(target=time.sleep, args=[9]).start() for _ in range(99)]", "64 processes|new thread"),
        ("os._exit(0)", "The design failed."),
        ("[0 for _ in iter(int, 1) if _]", "more than 0.3 s of CPU time"),
    ],
)
def test_a_failed_match_leaves_the_next_one_sound(play, act, words):
    settings = "limits = { design_time = '300ms' }"
    before = play(settings=settings)
    with pytest.raises(JudgeError, match=words):
        play(act, settings=settings)
    after = play(settings=settings)
    assert (after["found"], after["pid"]) == (before["found"], before["pid"])


def test_a_fault_in_a_file_is_told_by_the_match_that_imports_it(play):
    with pytest.raises(JudgeError, match=r"(?s)helper.py.*SyntaxError"):
        play(helper="def (")
