"""From a settled round of a large ladder to the written site, with each player's matches. No bot is run."""

import os
from dataclasses import replace
from statistics import median

from pipeline.model.files import Tree
from pipeline.model.spec import Team
from tests.benchmarks.site import TARGETS
from tests.benchmarks.stage import say, timed
from tests.support.boards import Game, spec_of, website
from tests.support.rivals import arena, bot

PLAYERS = 2000
# The site's target for each team.
TARGET = TARGETS[1000] * PLAYERS / 1000
IDLE_FILES, IDLE_SECONDS = 2, 0.25
REPEATS = 3


def measure(scratch, _):
    print(f"\nWriting the site for a ladder of {PLAYERS} players, each with its rating and its last matches")
    season = arena(range(20, 20 + PLAYERS), "matches = 10000", luck=50)
    spec = spec_of("points", [Team(team, team.title()) for team in season.folders], 1, rounds=500)
    game = Game(replace(spec, challenges=(replace(spec.challenges[0], name="game", policy=None, has_rivals=True),)))
    site, folder = website(scratch)

    def settle(fractions):
        """Returns the seconds from the round's results to its site."""
        shares = {(team, "game"): fraction for team, fraction in fractions.items()}
        known = game.history.statuses
        changed = {key: each for key, each in shares.items() if key not in known or known[key].tally.fraction != each}
        return timed(lambda: site.write(game.settle(changed, season.stored).board(), Tree()))

    say("first build", f"{settle(season.round()):.2f} s")
    os.sync()
    rounds = []
    for number in range(REPEATS):
        season.folders |= {
            team: bot(2000 - n, f"x={number}") for n, team in enumerate(list(season.folders)[number::200])
        }
        rounds.append(settle(season.round()))
    yield say("a round with 10 new bots", f"{median(rounds):.2f} s", f"target {TARGET:g} s", median(rounds) <= TARGET)
    settle(season.round())
    before = _times(folder)
    seconds = settle(season.round())
    written = sum(before.get(path) != each for path, each in _times(folder).items()) + len(season.stored)
    yield say("an idle round", f"{seconds:.2f} s", f"target {IDLE_SECONDS} s", seconds <= IDLE_SECONDS)
    yield say("  its files and displays", str(written), f"target {IDLE_FILES}", written <= IDLE_FILES)


def _times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}
