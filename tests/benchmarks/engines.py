"""Matches of an engine through `dome match`, against the same engine with the bots' own commands and no sandbox."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from pipeline.kinds.series import cores
from tests.benchmarks.stage import BARE_ENV, say, timed
from tests.support.arenas import scaffold
from tests.support.commands import dome
from tests.support.contests import write

# A label, the heaps of Nim, the matches, and how many times the bare engine's time they may take. A heap lasts 7 turns.
CASES = (("matches of 35 turns", 5, 60, 2), ("matches of 7,000 turns", 1000, 2, 1.3))


def measure(scratch, _):
    print("\nEngines: a match's time, as a multiple of the bare engine's")
    game = write(scratch / "nim", scaffold("engine"))
    bots = [game / "house/MyBot.py", game / "kits/python/MyBot.py"]
    for bot in bots:
        write(bot.parent, {"start": f"#!/bin/sh\nexec python3 {bot}\n"}).joinpath("start").chmod(0o755)

    def bare_match(number, heaps):
        # As `--games` does, it plays each seed from each seat.
        seats = [bot.with_name("start") for bot in bots][:: -1 if number % 2 else 1]
        told = {"DOME_SEED": str(number // 2), "DOME_CONFIGS": json.dumps({"heaps": heaps})}
        os.makedirs(scratch / f"{number}/attachments", exist_ok=True)
        line = ["python3", game / "engine/engine.py", *seats]
        subprocess.run(line, cwd=scratch / str(number), env=BARE_ENV | told, check=True)

    def bare(heaps, games):
        with ThreadPoolExecutor(cores()) as lanes:
            return timed(lambda: list(lanes.map(bare_match, range(games), [heaps] * games)))

    def ours(heaps, games):
        return timed(dome, scratch, "match", game, *bots, "--seed", 0, "--set", f"heaps={heaps}", "--games", games)

    ours(1, 2)
    for label, heaps, games, target in CASES:
        # The time of the two shortest matches is taken off, and with it the command's start.
        times = [[side(heaps, games) - side(1, 2) for side in (ours, bare)] for _ in range(3)]
        mine, floor = map(median, zip(*times, strict=True))
        beside = f"{mine:.2f} s, bare {floor:.2f} s, target {target}"
        yield say(label, f"{mine / floor:.2f}", beside, mine <= target * floor)
