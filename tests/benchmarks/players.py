"""From a settled round of a large ladder to the written site, with each player's matches. No bot is run."""

import gc
import os
from dataclasses import replace
from statistics import median

from pipeline.model.files import Tree
from pipeline.model.on_show import without_repeats
from pipeline.model.spec import Team
from tests.benchmarks.site import TARGETS
from tests.benchmarks.stage import say, timed
from tests.support.boards import Game, spec_of, website
from tests.support.rivals import arena

PLAYERS = 2000
# The site's target for each team.
TARGET = TARGETS[1000] * PLAYERS / 1000
# An idle round writes the pulse, and standings.json with its compressed copy.
IDLE_FILES, IDLE_SECONDS = 3, 0.25
REPEATS = 3


def measure(scratch, _):
    usual = gc.get_threshold()
    # As `dome serve` has it.
    gc.set_threshold(50_000)
    try:
        yield from _measure(scratch)
    finally:
        gc.set_threshold(*usual)


def _measure(scratch):
    print(f"\nWriting the site for a ladder of {PLAYERS} players, each with its rating and its last matches")
    season = arena(range(20, 20 + PLAYERS), "matches = 10000", rules="dome", luck=50)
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
    for label, matches in (("a round of 100 matches", 100), ("one that renews every page", 10_000)):
        season.deploy(season.files | {"challenge.toml": f"matches = {matches}"})
        seconds = median(settle(season.round()) for _ in range(REPEATS))
        yield say(label, f"{seconds:.2f} s", f"target {TARGET:g} s", seconds <= TARGET)
    # As in a field at rest, the next rounds play nothing and show the same.
    fractions = {team: each.fraction for team, each in season.result.outcomes.items()}
    tables = [each for each in season.stored if each.block.form not in ("fixtures", "matches")]
    season.stored = without_repeats(game.history.displays, tables)
    settle(fractions)
    before = _times(folder)
    seconds = settle(fractions)
    written = sum(before.get(path) != each for path, each in _times(folder).items()) + len(season.stored)
    yield say("an idle round", f"{seconds:.2f} s", f"target {IDLE_SECONDS} s", seconds <= IDLE_SECONDS)
    yield say("  its files and displays", str(written), f"target {IDLE_FILES}", written <= IDLE_FILES)


def _times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}
