"""Matches against the npm package dimensions-ai, which has no sandbox, with the same bots."""

import shutil
import subprocess
from pathlib import Path
from statistics import median

from pipeline import bundled
from pipeline.kinds.series import cores
from tests.benchmarks.stage import BARE_ENV, timed, verdict
from tests.support.commands import dome, run

RPS = bundled.CHALLENGES / "rps"
TURNS = 20_000
GAMES = 20


def measure(scratch, _):
    print("\nMatches, against dimensions-ai (target: twice as many a second)")
    run("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", scratch, "dimensions-ai@5.1.3")
    shutil.copy(Path(__file__).with_name("peer.js"), scratch)
    kits = shutil.copytree(RPS / "kits", scratch / "kits")
    (kits / "rock").mkdir()
    (kits / "rock/bot.cpp").write_text((kits / "cpp/bot.cpp").read_text().replace("'S'", "'R'"))

    def ours(bots, best_of, games):
        return timed(dome, scratch, "match", RPS, *bots, "--set", f"bestOf={best_of}", "--games", games)

    def theirs(bots, best_of, games):
        line = ["node", "peer.js", best_of, games, cores(), *bots]
        return float(subprocess.check_output(list(map(str, line)), cwd=scratch, env=BARE_ENV))

    # Each figure is the difference from a run of one turn, or one game, which takes out either side's start-up.
    def rate(side, bots, small, large, count):
        return count / median(side(bots, *large) - side(bots, *small) for _ in range(3))

    scripts = [kits / "python/bot.py", kits / "javascript/bot.js"]
    sources = [kits / "rock/bot.cpp", kits / "cpp/bot.cpp"]
    for source in sources:
        run("g++", "-O2", "-o", source.with_suffix(".out"), source)
    binaries = [source.with_suffix(".out") for source in sources]
    for label, bots, small, large, count in (
        ("turns, Python against JavaScript", scripts, (1, 1), (TURNS, 1), TURNS - 1),
        ("matches of 9 turns, C++ bots", sources, (9, 2), (9, GAMES), GAMES - 2),
        ("the same, given as executables", binaries, (9, 2), (9, 5 * GAMES), 5 * GAMES - 2),
    ):
        ours(bots, 1, 1)
        mine, peer = (rate(side, bots, small, large, count) for side in (ours, theirs))
        figures = f"{mine:7.1f} a second   dimensions-ai {peer:7.1f}   {mine / peer:5.2f} times as many"
        # The target is for bots as teams push them. Executables show what is left once neither side compiles.
        is_met = mine >= 2 * peer
        print(f"  {label:<34} {figures}   {'no target' if bots is binaries else verdict(is_met)}")
        yield is_met or bots is binaries
