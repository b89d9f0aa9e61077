"""Matches against the npm package dimensions-ai, which has no sandbox, and against bare pipes, with the same bots."""

import os
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from pipeline import bundled
from pipeline.kinds.series import cores
from tests.benchmarks.stage import BARE_ENV, timed, verdict
from tests.support.commands import dome, run

RPS = bundled.CHALLENGES / "rps"
TURNS = 20_000
GAMES = 300
# dimensions-ai compiles a bot for each match, so it plays fewer of those.
COMPILED_GAMES = 20
INTERPRETERS = {".py": ["python3"], ".js": ["node"]}
# The least that a design in Node can do in a turn: to wake, and to answer.
ECHO = "for (const bytes = Buffer.alloc(99); ; ) fs.writeSync(1, bytes, 0, fs.readSync(0, bytes))"


def bare_match(bots, turns, designs):
    """Starts the bots, writes to each and reads its answer in every turn, and kills them. It has no rules or clocks."""
    lines = [[*INTERPRETERS.get(bot.suffix, []), bot] for bot in bots] + designs
    started = [subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=BARE_ENV) for line in lines]
    pipes = [(each.stdin.fileno(), each.stdout.fileno()) for each in started]
    (sinks, sources), of_designs = zip(*pipes[: len(bots)], strict=True), pipes[len(bots) :]
    for _ in range(turns):
        for sink in sinks:
            os.write(sink, b"0\n1\n")
        for source in sources:
            assert os.read(source, 99).endswith(b"D_FINISH\n")
        for sink, source in of_designs:
            os.write(sink, b"R,P\n")
            os.read(source, 99)
    for each in started:
        with each:
            each.kill()


def bare(bots, best_of, games, designs=()):
    with ProcessPoolExecutor(cores()) as lanes:
        size = -(-games // cores())
        play = partial(bare_match, turns=best_of, designs=list(designs))
        return timed(lambda: list(lanes.map(play, [bots] * games, chunksize=size)))


def rates(bots, short, longs, times):
    """Returns each side's turns a second, or its matches if it plays several. The sides are timed by turns.

    A run is its best_of and its games. The time of a short one is taken off, and with it the side's start-up.
    """
    seconds = {side: [] for side in longs}
    for _ in range(times):
        for side, long in longs.items():
            seconds[side].append(side(bots, *long) - side(bots, *short))
    return [(long[1] - short[1] or long[0] - short[0]) / median(seconds[side]) for side, long in longs.items()]


def measure(scratch, _):
    print("\nMatches: how many a second, and how many times as many as dimensions-ai")
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", scratch, "dimensions-ai@5.1.3")
    for name in ("peer.js", "design.js"):
        shutil.copy(Path(__file__).with_name(name), scratch)
    in_node = shutil.copytree(RPS, scratch / "rps", ignore=shutil.ignore_patterns("design.py"))
    shutil.copy(scratch / "design.js", in_node)
    kits = shutil.copytree(RPS / "kits", scratch / "kits")
    (kits / "rock").mkdir()
    (kits / "rock/bot.cpp").write_text((kits / "cpp/bot.cpp").read_text().replace("'S'", "'R'"))

    def ours(bots, best_of, games, game=RPS):
        return timed(dome, scratch, "match", game, *bots, "--set", f"bestOf={best_of}", "--games", games)

    def theirs(bots, best_of, games):
        line = ["node", "peer.js", best_of, games, cores(), *bots]
        return float(subprocess.check_output(list(map(str, line)), cwd=scratch, env=BARE_ENV))

    scripts = [kits / "python/bot.py", kits / "javascript/bot.js"]
    sources = [kits / "rock/bot.cpp", kits / "cpp/bot.cpp"]
    for source in sources:
        run("g++", "-O2", "-o", source.with_suffix(".out"), source)
    binaries = [source.with_suffix(".out") for source in sources]
    sides = ours, theirs, bare
    with_node = partial(ours, game=in_node), theirs, partial(bare, designs=[["node", "-e", ECHO]])
    for label, target, bots, short, longs, times in (
        ("turns, Python against JavaScript", 2.4, scripts, (1, 1), dict.fromkeys(sides, (TURNS, 1)), 7),
        ("the same, with a design.js", 2, scripts, (1, 1), dict.fromkeys(with_node, (TURNS, 1)), 7),
        ("matches of 9 turns, C++ bots", 2, sources, (9, 2), {ours: (9, GAMES), theirs: (9, COMPILED_GAMES)}, 3),
        ("the same, given as executables", 3, binaries, (9, 2), dict.fromkeys(sides, (9, GAMES)), 3),
    ):
        ours(bots, 1, 1)
        mine, peer, *floors = rates(bots, short, longs, times)
        figures = f"{mine:7.1f} {mine / peer:5.2f} times   dimensions-ai {peer:7.1f}"
        floor = "".join(f"bare pipes {each:7.1f} {each / peer:5.2f} times" for each in floors)
        print(f"  {label:<34} {figures}   {floor:<30}   target {target}: {verdict(mine >= target * peer)}")
        yield mine >= target * peer
