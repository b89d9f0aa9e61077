"""`dome match`: the protocol, the clocks, and what each kind of misbehaviour costs."""

import runpy

import pytest

from pipeline import bundled
from pipeline.kinds.playable import PlayedMatch
from pipeline.sdk import Match, Status
from tests.support.arenas import RPS, plays
from tests.support.commands import dome, dome_json, run
from tests.support.contests import write
from tests.support.tasks import pins

# Tells each bot to go, for `steps` steps, and returns all that they said.
ECHO = """\
from pipeline.sdk import Design, Status

class Echo(Design):
    def initialize(self, match):
        match.state = []
        match.send_all(match.configs.get("greeting", "go") * match.configs.get("repeat", 1))

    def update(self, match, commands):
        match.state.append(commands)
        if match.time_step + 1 == match.configs.get("steps", 1):
            return Status.FINISHED
        match.send_all(match.random.random())

    def get_results(self, match):
        return {"ranks": [bool(agent.terminated) + 1 for agent in match.agents], "said": match.state}
"""
PROMPT = "while True:\n    input()\n    print('ok\\nD_FINISH', flush=True)\n"


def match(tmp_path, *bots, design=ECHO, sets=(), options=(), status=0):
    """Each bot is Python, or a folder's files."""
    game = write(tmp_path / "game", {"design.py": design, "challenge.toml": "players = [2, 4]"})
    homes = [
        write(tmp_path / f"bot{n}", bot if isinstance(bot, dict) else {"bot.py": bot}) for n, bot in enumerate(bots)
    ]
    words = [word for text in sets for word in ("--set", text)]
    return dome_json(tmp_path, "match", game, *homes, *words, *options, status=status)


def statuses(report):
    return [agent["status"] for agent in report["agents"]]


def test_rock_loses_to_paper(tmp_path):
    rock, paper = (write(tmp_path, {f"{move}.py": plays(move)}) / f"{move}.py" for move in "RP")
    report = dome_json(tmp_path, "match", RPS, rock, paper, "--set", "bestOf=9")
    assert (report["results"]["scores"], report["results"]["ranks"], report["turns"]) == ([0, 9], [2, 1], 9)
    assert [(agent["id"], agent["status"]) for agent in report["agents"]] == [(0, "accepted"), (1, "accepted")]
    table = dome_json(tmp_path, "match", RPS, rock, paper, "--games", 5)["bots"]
    assert [(row["wins"], row["ties"], row["losses"]) for row in table] == [(0, 0, 5), (5, 0, 0)]
    cheat = write(tmp_path, {"Q.py": plays("Q")}) / "Q.py"
    said = dome(tmp_path, "match", RPS, rock, cheat, "--games", 2, "--seed", 5)
    assert "first terminated in seat 1, with --seed 5. In turn 1" in said


def test_lines_are_cut_at_commas_and_what_follows_the_finish_is_dropped(tmp_path):
    choppy = r"""
import os, time
for _ in range(2):
    input()
    for piece in (b"a, b,,", b"c\r\n\r\n\nd", b"\nD_FIN", b"ISH\r\nlate\nand lat"):
        os.write(1, piece)
        time.sleep(0.01)
    os.write(1, b"er\n")
"""
    slow = "import time\n" + PROMPT.replace("    print", "    time.sleep(0.3)\n    print")
    step = [["ok", 0], ["a", 1], [" b", 1], ["c", 1], ["d", 1], ["ok", 2]]
    report = match(tmp_path, slow, choppy, PROMPT, sets=["steps=2"])
    assert (report["results"]["said"], statuses(report)) == ([step, step], ["accepted"] * 3)


def test_a_turn_can_end_by_its_count_of_lines(tmp_path):
    bot = "import os\nwhile True:\n    input()\n    os.write(1, b'a\\n\\nb\\nc\\n')\n"
    said = match(tmp_path, bot, PROMPT, sets=["line_count=2", "steps=2"])["results"]["said"]
    assert said == [[["a", 0], ["b", 0], ["ok", 1]]] * 2


@pytest.mark.parametrize(
    ("bot", "status", "words"),
    [
        ("raise SystemExit(3)", "runtime_error", "Its exit status was 3."),
        ("import os, time; os.write(1, b'\\xff\\nD_FINISH\\n'); time.sleep(9)", "runtime_error", "not UTF-8"),
        ("while True: print('x' * 9999, end='')", "output_limit", "printed more than"),
        ("while True: print('x\\n' * 9999)", "output_limit", "printed more than"),
        ("while True: print('\\n' * 9999)", "output_limit", "printed more than"),
        ("import time; x = b'x' * 10**9; time.sleep(9)", "memory_limit", "more than 64 MiB of memory"),
        ("print('D_FINISH', flush=True)\nwhile True: pass", "time_limit", "In turn 2 it took 0."),
        ("import time; time.sleep(99)", "time_limit", "and the limit was 2.3 s, with 0.00 s left in its bank."),
    ],
    ids=lambda value: value[-20:],
)
def test_misbehaviour_costs_only_that_bot_and_is_explained(tmp_path, bot, status, words):
    limits = ["limits.time=300ms", "limits.bank=0s", "limits.startup=2s", "limits.memory=64MB"]
    report = match(tmp_path, bot, PROMPT, sets=["steps=3", *limits])
    assert (statuses(report), report["turns"], report["results"]["ranks"]) == ([status, "accepted"], 3, [2, 1])
    assert words in report["agents"][0]["reason"]


def test_a_slow_start_and_a_slow_turn_come_out_of_the_allowance_and_the_bank(tmp_path):
    def bot(*naps):
        turn = "    input()\n    time.sleep(nap)\n    print('D_FINISH', flush=True)\n"
        return f"import time\nfor nap in {naps}:\n{turn}input()"

    # A nap is never short, so two always overdraw the bank. One alone has nearly two seconds to spare.
    sets = ["steps=4", "limits.time=200ms", "limits.bank=4s", "limits.startup=60s"]
    report = match(tmp_path, bot(2.3, 2.3, 0, 0), bot(0, 2.3, 2.3, 0), sets=sets)
    assert statuses(report) == ["accepted", "time_limit"]
    assert "In turn 3" in report["agents"][1]["reason"]
    sets = ["steps=4", "limits.time=200ms", "limits.bank=200ms"]
    assert statuses(match(tmp_path, bot(0, 0.6, 0, 0), PROMPT, sets=sets, options=["--no-timeout"])) == ["accepted"] * 2


def test_a_busy_host_times_nobody_out(tmp_path):
    crowd = "import os\nos.sched_setaffinity(0, {min(os.sched_getaffinity(0))})\n"
    worker = (
        crowd
        + "import time\n"
        + PROMPT.replace(
            "    print", "    end = time.process_time() + 0.2\n    while time.process_time() < end: pass\n    print"
        )
    )
    sets = ["steps=3", "limits.time=350ms", "limits.bank=0s"]
    assert statuses(match(tmp_path, *[worker] * 4, sets=sets)) == ["accepted"] * 4


def test_thinking_on_a_rivals_time_is_charged(tmp_path):
    thinker = PROMPT + "    end = time.process_time() + 0.8\n    while time.process_time() < end: pass\n"
    late = "import time\ntime.sleep(4)\n" + PROMPT
    report = match(tmp_path, "import time\n" + thinker, late, sets=["steps=2", "limits.time=400ms", "limits.bank=0s"])
    assert statuses(report) == ["time_limit", "accepted"]


def test_a_bot_that_drags_a_match_out_meets_the_cap_on_its_time(tmp_path):
    dawdler = "import time\n" + PROMPT.replace("    print", "    time.sleep(0.1)\n    print")
    report = match(tmp_path, dawdler, PROMPT, sets=["steps=100", "limits.match=1s", "limits.startup=1s"])
    assert statuses(report) == ["time_limit", "accepted"]
    assert "a match gives 1 s" in report["agents"][0]["reason"]


def test_a_huge_message_and_a_bot_that_never_reads_hang_nothing(tmp_path):
    deaf = "import time\nwhile True:\n    print('D_FINISH', flush=True)\n    time.sleep(0.05)"
    reader = "while True: print(len(input()), 'D_FINISH', sep='\\n', flush=True)"
    report = match(
        tmp_path, deaf, reader, "import time; time.sleep(99)", sets=["repeat=1000000", "limits.startup=1s", "steps=2"]
    )
    assert (statuses(report), report["results"]["said"][0]) == (
        ["accepted", "accepted", "time_limit"],
        [["2000000", 1]],
    )


def test_long_lines_pass_both_ways_whole_and_the_replay_stops_at_its_limit(tmp_path):
    parrot = "while True: print(input(), 'D_FINISH', sep='\\n', flush=True)"
    design = ECHO.replace("match.random.random()", "'é' * 100_000 + str(match.time_step)")
    design = design.replace("append(commands)", "append([(len(text), text[-1]) for text, _ in commands])")
    report = match(tmp_path, parrot, parrot, parrot, design=design, sets=["steps=5"])
    assert report["results"]["said"][1:] == [[[100_001, str(step)]] * 3 for step in range(4)]
    assert (len(report["transcript"]["steps"]), report["transcript"]["is_whole"]) == (2, False)


def test_a_seed_reproduces_the_match(tmp_path):
    parrot = "while True: print(input(), 'D_FINISH', sep='\\n', flush=True)"
    first, same, other = (match(tmp_path, parrot, parrot, sets=["steps=5"], options=["--seed", n]) for n in (7, 7, 8))
    assert first["transcript"] == same["transcript"] != other["transcript"]


def test_sets_have_one_order_and_a_teams_files_do_not_replace_the_library(tmp_path):
    write(tmp_path / "game", {"random.py": "raise SystemExit(1)"})
    design = ECHO.replace("match.state = []", "match.state = [list(set('abcdefghij'))]")
    bot = "print(*set('abcdefghij'), '\\nD_FINISH', flush=True)\ninput(), input()"
    first, second = (match(tmp_path, bot, PROMPT, design=design)["results"] for _ in range(2))
    assert first == second


def test_a_bot_may_open_its_streams_by_name_and_log_without_end(tmp_path):
    bot = """\
import sys, time
for line in open("/dev/stdin"):
    for _ in range(60):
        sys.stderr.write("x" * 2**20)
        time.sleep(0.001)
    print("D_FINISH", file=open("/dev/stdout", "w"), flush=True)
"""
    assert statuses(match(tmp_path, bot, PROMPT, sets=["steps=3", "limits.time=5s"])) == ["accepted"] * 2


def test_a_bot_spends_neither_the_designs_time_nor_its_rivals_replay(tmp_path):
    drip = """\
import os, time
while True:
    input()
    print("a," * 100_000, "x" * 500_000, end="", flush=True)
    end = time.time() + 0.6
    while time.time() < end:
        os.write(1, b"x")
        time.sleep(0.0001)
    print("\\nD_FINISH", flush=True)
"""
    design = ECHO.replace("match.state.append(commands)", "pass")
    report = match(
        tmp_path, drip, PROMPT, design=design, sets=["steps=3", "limits.time=5s", "limits.design_time=300ms"]
    )
    assert statuses(report) == ["accepted"] * 2
    assert [["ok", 1] in commands for commands, *_ in report["transcript"]["steps"]] == [False, True, True, True]


def test_ranks_of_any_size_become_places():
    assert PlayedMatch(f'{{"ranks": [{10**30}, -0.5, {10**30}]}}', 1, (), "").ranks == (2, 1, 2)


def test_a_bot_on_the_server_has_the_files_that_it_had_at_home(tmp_path):
    home = tmp_path / "home"
    run("cp", "-r", RPS, home)
    write(home, {"bot.py": "assert open('design.py').read()\n" + plays("R")})
    assert dome_json(tmp_path, "grade", RPS, home)["verdict"] == "accepted"


def test_bots_share_nothing_with_each_other_or_the_design(tmp_path):
    spy = """\
import os
open("/tmp/mine", "x")
processes = [name for name in os.listdir("/proc") if name.isdigit()]
print(sorted(os.listdir(".")), os.listdir("/proc/self/fd"), len(processes), sep=";")
print("D_FINISH", flush=True)
input(), input()
"""
    said = match(tmp_path, {"bot.py": spy}, {"bot.py": spy, "secret.txt": ""})["results"]["said"][0]
    assert ",".join(text for text, agent in said if agent == 0) == "['__pycache__', 'bot.py'];['0', '1', '2', '3'];2"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("match.state = []", "1 / 0"), "ZeroDivisionError"),
        (("match.state = []", "while True: pass"), "more than 0.5 s of CPU time"),
        (("return Status.FINISHED", "pass"), "has not ended the match after 50 steps"),
        (('"ranks"', '"places"'), 'whose "ranks" is a list'),
        (("Echo(Design)", "Echo"), "must define one subclass"),
    ],
)
def test_a_broken_design_is_a_judge_error(tmp_path, change, words):
    sets = ["limits.steps=50", "limits.design_time=500ms"]
    report = match(tmp_path, PROMPT, PROMPT, design=ECHO.replace(*change), sets=sets, status=3)
    assert report["verdict"] == "judge_error"
    assert words in report["notes"][0]


def test_a_design_that_can_judge_an_unfinished_match_stops_at_the_cap(tmp_path):
    design = ECHO.replace("    def initialize", "    can_stop_early = True\n\n    def initialize")
    assert match(tmp_path, PROMPT, PROMPT, design=design, sets=["steps=0", "limits.steps=50"])["turns"] == 50


def test_install_scripts_executables_logs_and_build_errors(tmp_path):
    installed = {
        "bot.py": "import made, sys\nprint('x' * 200_000, file=sys.stderr)\n" + PROMPT,
        "install.sh": "touch made.py\r\n",
    }
    executable = {"bot": "#!/bin/sh\nread line; echo hello >&2; echo D_FINISH; read line\n"}
    design = ECHO.replace("match.state = []", "match.state = []; match.warn(1, 'careful')")
    report = match(tmp_path, installed, executable, "def (", design=design, status=1)
    assert statuses(report) == ["accepted", "accepted", "build_error"]
    assert [agent["stderr"] for agent in report["agents"]] == [
        f"{'x' * 50_000}\n[...]\n{'x' * 49_999}\n",
        "Turn 0: careful\nhello\n",
        "",
    ]


def test_bad_input(tmp_path):
    bot = write(tmp_path / "home", {"bot.py": PROMPT}) / "bot.py"
    assert "This game is for 2 bots" in dome(tmp_path, "match", RPS, bot, status=2)
    assert "should be KEY=VALUE" in dome(tmp_path, "match", RPS, bot, bot, "--set", "bestOf", status=2)
    assert "limits.time needs an amount" in dome(tmp_path, "match", RPS, bot, bot, "--set", "limits.time=1", status=2)
    assert "does not exist" in dome(tmp_path, "match", RPS, bot, "absent.py", status=2)
    assert "has no matches" in dome(tmp_path, "match", bundled.systems()[0], bot, bot, status=2)


def test_a_design_is_tested_with_no_processes():
    design, game = runpy.run_path(RPS / "design.py")["RockPaperScissors"](), Match(["a", "b"], {"bestOf": 2})
    design.initialize(game)
    assert game.messages == [(0, "0"), (0, "2"), (1, "1"), (1, "2")]
    assert game.step(design, [("S", 0), ("R", 0), ("P", 1)]) is None
    assert game.messages == [(0, "1\nP"), (1, "1\nR")]
    assert game.step(design, [("R", 0), ("lizard", 1)]) is Status.FINISHED
    assert design.get_results(game) == {"scores": [0, 1], "ties": 0, "ranks": [1, 2]}


def test_the_bundled_games_and_the_scaffold_are_sound_with_all_their_kits(tmp_path):
    dome(tmp_path, "init", tmp_path)
    dome(tmp_path, "new", "arena", "mine")
    run("cp", "-r", bundled.CHALLENGES / "sweepers", tmp_path / "challenges")
    write(tmp_path, {"contest.toml": f'title = "T"\n{pins("cpp", "java", "javascript")}'})
    for report in dome_json(tmp_path, "check")["challenges"]:
        assert sum(line.startswith("kits/") and " plays " in line for line in report["proved"]) == 4
    write(tmp_path / "challenges/mine", {"kits/python/bot.py": "print('Q\\nD_FINISH')"})
    assert "With kits/python/, a bot was terminated. In turn 1 it played 'Q'" in dome(
        tmp_path, "check", "mine", status=1
    )
    write(tmp_path / "challenges/mine", {"house/bot.py": None})
    assert "house/ cannot play" in dome(tmp_path, "check", "mine", status=1)
