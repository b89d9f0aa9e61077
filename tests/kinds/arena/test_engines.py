"""An engine: what its seats' commands do, whom each failure costs, and what a match may attach."""

import asyncio
import gzip
import json

import pytest

from pipeline.model.errors import BadInput, JudgeError
from tests.support.arenas import HIGHEST, highest, names, scaffold
from tests.support.commands import dome, dome_json
from tests.support.contests import write
from tests.support.rivals import Season
from tests.support.tasks import pins

ECHO = 'while read -r line; do echo "$line"; done'
ENGINE = """\
import json, os, signal, subprocess, sys, time
bots = [subprocess.Popen(seat, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for seat in sys.argv[1:]]
bot, results = bots[0], {{"ranks": [1] * len(bots)}}

def ask(text, bot=bot):
    bot.stdin.write(text.encode() + b"\\n")
    return bot.stdout.readline().decode().strip()

{act}
json.dump(results, open("results.json", "w"))
"""
HASTY = '[limits]\ntime = "0.2s"\nstartup = 0\nbank = 0'


def engine(act, settings=""):
    return {"engine/engine.py": ENGINE.format(act=act), "house/bot.sh": ECHO, "challenge.toml": settings}


def seen(played):
    return json.loads(played.results)["seen"]


def fates(played):
    return [(player.verdict, player.reason) for player in played.players]


def test_a_seats_command_ends_as_the_bot_itself_would_and_that_is_no_fault(play_game):
    act = """
for each in bots:
    ask("hi", each)
bots[0].kill()
bots[1].terminate()
bots[2].send_signal(signal.SIGINT)
bots[3].terminate()
bots[4].stdin.close()
results["seen"] = [(each.stdout.read().decode(), each.wait()) for each in bots]
"""
    bots = ECHO, ECHO, ECHO, f"trap 'echo bye; exit 3' TERM; {ECHO}", f"{ECHO}; echo end; exit 4"
    played = play_game(engine(act, "players = 5"), *bots)
    assert seen(played) == [["", -9], ["", -15], ["", -2], ["bye\n", 3], ["end\n", 4]]
    assert fates(played) == [("accepted", "")] * 5


def test_a_bot_stands_still_while_its_command_is_stopped(play_game):
    # The bot can tell that it was stopped only by the signal that lets it go on.
    act = """
ask("hi")
for pause in (0.1, 1, 10):
    bot.send_signal(signal.SIGSTOP)
    time.sleep(pause)
    bot.send_signal(signal.SIGCONT)
    results["seen"] = ask("were you stopped?")
    if results["seen"] == "True":
        break
"""
    bot = """exec python3 -c '
import os, sys
if child := os.fork():
    for line in sys.stdin:
        print(bool(os.waitid(os.P_PID, child, os.WCONTINUED | os.WNOHANG)), flush=True)
os.execvp("sleep", ["sleep", "100"])'"""
    assert seen(play_game(engine(act), bot, ECHO)) == "True"


@pytest.mark.parametrize(
    ("limits", "cases"),
    [
        (
            '[limits]\nmemory = "32 MB"\noutput = "10 kB"',
            [
                ("read x; echo ok; read x; exit 7", "runtime_error", "ended in turn 2. Its exit status was 7."),
                ("read x; exit 0", "runtime_error", "ended in turn 1."),
                ("read x; kill -SEGV $$", "runtime_error", "It got the signal 11: Segmentation fault."),
                ("exec tail /dev/zero", "memory_limit", "more than 32 MiB of memory"),
                ("exec cat /dev/zero", "output_limit", "printed more than"),
            ],
        ),
        (
            HASTY,
            [
                ("exec sleep 100", "time_limit", "In turn 1 it took"),
                ("printf half; exec sleep 100", "time_limit", "it took"),
                ("while :; do :; done", "time_limit", "In turn 1 it took"),
            ],
        ),
    ],
    ids=["crashes and sizes", "clocks"],
)
def test_our_limits_hold_under_an_engine_that_has_none_and_name_the_cause(play_game, limits, cases):
    act = """
for each in bots[:-1]:
    try:
        while ask("go", each): pass
    except BrokenPipeError: pass
results["reasons"] = ["Timeout?"] * (len(bots) - 1) + [None]
"""
    played = play_game(engine(act, f"players = {len(cases) + 1}\n{limits}"), *(bot for bot, *_ in cases), "read x")
    *ours, rival = fates(played)
    assert rival == ("accepted", "")
    for (_, verdict, words), fate in zip(cases, ours, strict=True):
        assert fate[0] == verdict and words in fate[1], fate


def test_the_engines_reasons_stand_where_we_saw_no_fault(play_game):
    reasons = ["Timeout in turn 3.", "crashed", "It moved off the board.", None]
    # A bot that ends with its input has not crashed, so its exit status adds nothing.
    act = f"bots[1].communicate()\nresults = {{'ranks': [2, 2, 2, 1], 'reasons': {reasons}, 'turns': 3}}"
    played = play_game(engine(act, "players = 4"), *[ECHO] * 4)
    assert fates(played) == [
        *zip(["time_limit", "runtime_error", "wrong_answer"], reasons, strict=False),
        ("accepted", ""),
    ]
    assert (played.ranks, played.turns) == ((2, 2, 2, 1), 3)


def test_a_bot_that_never_reads_does_not_block_the_engine_and_long_lines_pass_whole(play_game):
    act = "for each in bots: each.stdin.write(b'x' * 10**6 + b'\\n')\nresults['seen'] = int(bots[1].stdout.readline())"
    played = play_game(engine(act), "sleep 100", "head -n 1 | wc -c")
    assert seen(played) == 10**6 + 1


def test_a_bot_reaches_neither_the_engine_nor_its_rival(play_game):
    act = "open('/tmp/secret', 'w').close()\nask('hi', bots[1])\nresults['seen'] = ask('look')"
    looks = (
        "read x; echo $(ls -A /tmp /tmp/work) $(ls /proc/self/fd) $(grep -c seats /proc/net/unix) $(env | grep -c DOME)"
    )
    played = play_game(engine(act), looks, f"touch /tmp/note; {ECHO}")
    # The fourth descriptor is the listing's own.
    assert seen(played) == "/tmp: work /tmp/work: bot 0 1 2 3 0 0"


@pytest.mark.parametrize(
    ("act", "words"),
    [
        ("raise ValueError('no board')", "ValueError: no board\n  It ended with status 1."),
        ("sys.exit()", "without writing results.json"),
        ("results['ranks'] = [1]", "a number for each agent"),
        ("results['reasons'] = 'x'", '"reasons" must be a list'),
        ("ask('hi'); subprocess.run(sys.argv[1])", "seat 0 twice"),
        ("while True: pass", "more than 0.3 s of CPU time"),
        ("open('attachments/big', 'w').truncate(65 << 20)", "attaches 65.0 MiB, and the limit is 64 MiB"),
        ("os.symlink('/etc/passwd', 'attachments/link')", "only plain files"),
    ],
)
def test_a_failing_engine_is_a_judge_error_that_says_why(play_game, act, words):
    settings = '[limits]\ndesign_time = "0.3s"' if "while" in act else ""
    with pytest.raises(JudgeError, match="The engine failed") as raised:
        play_game(engine(act, settings), ECHO, ECHO)
    assert words in str(raised.value)


def test_a_compiled_engine_with_its_own_commands_is_told_the_match(play_game):
    source = r"""#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    fprintf(fopen("results.json", "w"), "{\"ranks\": [1, 1], \"seen\": [%d, \"%s\", %s, %s, %s]}",
            count, words[1], getenv("DOME_SEED"), getenv("DOME_NAMES"), getenv("DOME_CONFIGS"));
}"""
    settings = '[configs]\nsize = 3\n[engine]\nbuild = "gcc -o game game.c"\nrun = "./game -q"'
    files = {"engine/game.c": source, "house/bot.sh": ECHO, "challenge.toml": pins("c") + settings}
    assert seen(play_game(files, ECHO, ECHO, seed=5)) == [4, "-q", 5, ["bot0", "bot1"], {"size": 3}]
    with pytest.raises(JudgeError, match=r"The engine cannot be built.\n.*game.c"):
        play_game(files | {"engine/game.c": "oops"}, ECHO, ECHO)


def test_a_design_attaches_megabytes_and_large_results_do_not_blame_the_house(play_game, run_job):
    attaching = HIGHEST.replace(
        "        return {", "        match.attach('all.txt', 'x' * 5_000_000)\n        return {"
    )
    played = play_game(highest() | {"design.py": attaching}, names(1), names(2))
    [file] = played.attachments
    assert (file.name, file.size, gzip.decompress(played.compressed()[file.id])) == ("all.txt", 5e6, b"x" * 5_000_000)
    wordy = Season(highest() | {"design.py": HIGHEST.replace('{"ranks"', '{"all": "x" * 200_000, "ranks"')})
    [problem] = asyncio.run(wordy.kind.check(run_job, thorough=False)).problems
    assert "A replay belongs in an attachment" in problem and "house/" not in problem


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"engine/engine.py": None, "engine/other.py": ""}, "engine/ has no engine.py"),
        ({"challenge.toml": 'viewer = "show"'}, "needs the page show/index.html"),
        ({"challenge.toml": 'entry = "../bot"'}, "should be the name of a file"),
        ({"design.py": "", "challenge.toml": '[engine]\nrun = "x"'}, "this one has a design.py"),
    ],
)
def test_bad_settings_are_refused(files, words):
    with pytest.raises(BadInput, match=words):
        Season({path: text for path, text in (engine("") | files).items() if text is not None})


def test_the_scaffold_plays_at_home_and_takes_only_its_own_entry_file(tmp_path):
    dome(tmp_path, "new", "arena", "nim", "--framework", "engine")
    house = tmp_path / "nim/house"
    report = dome_json(tmp_path, "match", "nim", house, tmp_path / "nim/kits/python", "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/attachments/replay.json").read_text())[report["turns"]] == [0] * 5
    write(tmp_path / "stray", {"bot.py": ""})
    assert "There is no MyBot.py, MyBot.js" in dome(tmp_path, "match", "nim", house, tmp_path / "stray", status=1)


def test_check_finds_how_a_bot_could_void_a_match(run_job):
    files = scaffold("engine")
    careless = files["engine/engine.py"].replace("if move else (0, 0)", "if answer else (0, 0)")
    hasty = f"{files['challenge.toml']}\n[limits]\nstartup = '1s'\nbank = 0"
    kind = Season(files | {"engine/engine.py": careless, "challenge.toml": hasty}).kind
    found = asyncio.run(kind.check(run_job, thorough=True))
    assert any("kits/python/ plays 2 seats" in line for line in found.proved) and not found.problems
    [warning] = found.warnings
    assert "A bot that prints nonsense voids its match" in warning
