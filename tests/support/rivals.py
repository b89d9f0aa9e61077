"""Plays the rounds of an arena or a battle through its kind, with the jobs' results worked out and no process run."""

import asyncio
import json
import random
import re

import bson

from pipeline.contest.challenges import open_challenge
from pipeline.contest.config import read_config
from pipeline.kinds.arena.match import Match
from pipeline.kinds.arena.recording import RecordedMatch, recorded
from pipeline.kinds.battle.fights import Fights, Series
from pipeline.kinds.battle.refereeing import Facts, Survey
from pipeline.kinds.builds import Built
from pipeline.kinds.fightable import Fought
from pipeline.kinds.playable import PlayedMatch, Player
from pipeline.kinds.protocol import RoundInput
from pipeline.model.displays import Display, pack
from pipeline.model.documents import encode
from pipeline.model.on_show import after_round, without_repeats
from pipeline.model.outcomes import Verdict
from pipeline.views.matches import Name, Rivalry
from tests.support.arenas import highest
from tests.support.battles import classic, program
from tests.support.judging import tree


def power(files):
    """The number after `power=` in a program, or else 2, which is the house's."""
    found = re.search(r"power=(\d+)", "".join(file.text() for file in files.values()))
    return int(found[1]) if found else 2


class Season:
    """One challenge from round to round. No result is stored, so a job that is asked for again has new luck.

    The higher power wins a match, give or take `luck`, and a solver wins sizes up to its power. A power of 13 raises.
    """

    def __init__(self, files, rules="points", luck=0):
        self.rules, self.luck, self.dice = rules, luck, random.Random(1)
        self.folders, self.state, self.number, self.jobs = {}, None, 0, []
        # The displays that the last round would store, and all that are on show.
        self.stored, self.shown = [], ()
        self.deploy(files)

    def deploy(self, files):
        config = read_config(f'title = "T"\nrules = "{self.rules}"\n'.encode())
        self.files, self.kind = files, open_challenge(tree(files), "game", config).kind

    def ranks(self, powers):
        return [-each - self.dice.uniform(0, self.luck) for each in powers]

    def seconds(self, power):
        return 0.0

    async def run(self, job):
        self.jobs.append(job)
        if isinstance(job, Survey):
            return Facts("Task", 4, True)
        if isinstance(job, Fights):
            if (most := power(job.solver.image.files)) == 13:
                raise ZeroDivisionError("unlucky")
            worth = min(1.0, most / job.size) * (1 - self.dice.uniform(0, self.luck) / 100)
            return Series((Fought(job.size, worth, worth, (0.0, 0.0)),), ("", ""))
        if isinstance(job, Match):
            if 13 in (powers := [power(bot.build.files) for bot in job.bots]):
                raise ZeroDivisionError("unlucky")
            players = tuple(Player(Verdict.ACCEPTED, "", self.seconds(each), "") for each in powers)
            played = PlayedMatch(json.dumps({"ranks": self.ranks(powers)}), 1, players, pack([powers, job.names]))
            return recorded(played) if isinstance(job, RecordedMatch) else played
        is_broken = any("broken" in file.text() for file in job.files.values())
        return Built(False, ("It is broken.",)) if is_broken else Built(True)

    def round(self, is_final=False, salt=""):
        """Returns each team's fraction. The state and the displays must be fit for MongoDB."""
        self.number, self.jobs = self.number + 1, []
        entries = {team: self.kind.entry(tree(folder)) for team, folder in self.folders.items()}
        round_input = RoundInput(f"seed {self.number}", entries, self.state, is_final, salt)
        self.result = asyncio.run(self.kind.on_round(round_input, self.run))
        self.state = json.loads(json.dumps(self.result.state, allow_nan=False))
        self.final = RoundInput(round_input.seed, entries, self.state, True, salt)
        for document in ({"state": self.state}, *map(encode, self.result.displays)):
            assert len(bson.encode(document)) < 8_000_000
        self.stored = without_repeats(self.shown, [Display("game", self.number, each) for each in self.result.displays])
        self.shown = after_round(self.shown, self.stored)
        return {team: outcome.fraction for team, outcome in self.result.outcomes.items()}

    def rest(self):
        """Plays rounds until one changes nothing, and returns its fractions."""
        for _ in range(60):
            before, fractions = self.state, self.round()
            if self.state == before:
                return fractions
        raise AssertionError("It never rests.")

    def late(self, team, folder):
        self.jobs = []
        return asyncio.run(self.kind.against_field(self.final, team, self.kind.entry(tree(folder)), self.run))

    def rivalry(self):
        return Rivalry(self.shown, {team: Name(team, team) for team in self.folders}, None)

    def fixtures(self):
        return [row for block in self.result.displays if block.form == "fixtures" for row in block.rows]


def bot(number, more=""):
    return {"bot.sh": f"power={number}\n{more}"}


def arena(powers, settings="", **more):
    season = Season(highest(settings), **more)
    season.folders = {f"team{n:02}": bot(each) for n, each in enumerate(powers)}
    return season


def solver(number, more=""):
    return program("generator", "echo") | program("solver", f"power={number}\n{more}")


def battle(powers, settings="", **more):
    """Returns a battle whose budget pays for 12 pairs, and in which a solver scores a thousandth of its power."""
    rules = 'battle_type = "averaged"\napprox_iterations = 1\napprox_inst_size = 1000\nrounds = 1\n'
    season = Season(classic(f'{rules}budget = "300s"\nbank = "5s"\n{settings}'), **more)
    season.folders = {f"team{n:02}": solver(each) for n, each in enumerate(powers)}
    return season
