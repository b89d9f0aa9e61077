"""Plays a ladder's real pairing and rating among bots of known strength, with made-up results."""

import asyncio
import math
import random
from bisect import bisect, insort
from itertools import pairwise
from statistics import fmean
from types import SimpleNamespace

from pipeline.contest.config import Config
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.state import State
from pipeline.kinds.arena.tournaments import Tournament, system_of

# A field is ranked once no more than this part of all its pairs is in the wrong order.
RANKED = 0.05
# The chance that a team replaces its bot before a round.
CHURN = 1 / 250


class Field:
    """Strengths are normal, with a deviation of 1. In a match each bot adds its luck, with a deviation of `noise`.

    Bots that then stand within `margin` of the next tie with it.
    The budget is `each` matches a round for each bot. A team's next bot has a correlation of 0.7 with its last.
    """

    def __init__(self, bots=500, players=2, noise=0.5, margin=0.0, seed=0, rules="dome", rating="openskill", each=2):
        self.margin = margin
        self.noise, self.seed, self.dice, self.fate = noise, seed, random.Random(seed), random.Random(-1 - seed)
        settings = ArenaSettings(players=players, rating=rating, matches=max(int(bots * each / players), 10))
        self.settings = settings.in_contest(Config(title="Ladder", rules=rules))
        self.state, self.strengths, self.uploads, self.rounds, self.matches = State(), {}, 0, 0, 0
        self.push({f"team{number}": self.fate.gauss() for number in range(bots)})

    def push(self, strengths):
        uploads = {}
        for team in strengths:
            self.uploads += 1
            name = f"{self.uploads:012}"
            uploads[team] = SimpleNamespace(id=name, likeness=name, folder=SimpleNamespace(id=name))
        self.strengths |= strengths
        self.state.admit(uploads, system_of(self.settings).start)

    def replace_some(self, but=()):
        self.replace([team for team in self.strengths if self.fate.random() < CHURN and team not in but])

    def replace(self, teams):
        self.push({team: 0.7 * self.strengths[team] + self.fate.gauss(0, 0.51**0.5) for team in teams})

    def ranks(self, seats):
        self.matches += 1
        shown = [self.strengths[team] + self.dice.gauss(0, self.noise) for team in seats]
        gaps = [upper for lower, upper in pairwise(sorted(shown)) if upper - lower >= self.margin]
        return tuple(1 + sum(upper > own for upper in gaps) for own in shown)

    def round(self, is_final=False):
        """Plays a round, and returns its meetings."""

        async def play(seats, _):
            return self.ranks(seats)

        self.rounds += 1
        tournament = Tournament(self.settings, f"{self.seed}/{self.rounds}", self.state, play, is_final)
        asyncio.run(tournament.play())
        return tournament.meetings

    def random_round(self):
        """Plays a round with the same budget and the same ratings, at tables that a shuffle fills evenly."""
        size, teams = self.settings.players[1], list(self.strengths)
        self.dice.shuffle(teams)
        tables = [teams[start : start + size] for start in range(0, self.settings.matches, size)]
        results = [(table, self.ranks(table)) for table in tables if len(table) == size for _ in table]
        self.state.records |= system_of(self.settings).after(self.state.records, results)

    def wrong_pairs(self):
        """Returns the part of all pairs that the ratings put in the wrong order. Equal ratings count half."""
        weaker, wrong = [], 0
        for team in sorted(self.strengths, key=self.strengths.get):
            rating = self.state.records[team].rating
            wrong += len(weaker) - (bisect(weaker, rating) + bisect(weaker, rating - 1e-12)) / 2
            insort(weaker, rating)
        return wrong / (len(weaker) * (len(weaker) - 1) / 2)

    def lead(self, team):
        """Returns how far a team stands above its true place, as a part of the field."""
        ratings, own = self.state.ratings(), self.strengths[team]
        return fmean((ratings[team] > ratings[other]) - (own > each) for other, each in self.strengths.items())

    def matches_to_rank(self, play_round, most=math.inf):
        """Returns the matches until the field is first ranked, or infinity if `most` are not enough."""
        while self.wrong_pairs() > RANKED:
            if self.matches >= most:
                return math.inf
            self.replace_some()
            play_round(self)
        return self.matches

    def matches_to_stay_ranked(self, play_round, most=math.inf):
        """Returns the matches that a ranked field takes while half as many bots as it has are replaced, 1% at a time.

        After each of those steps it plays until it is ranked again.
        """
        before, teams = self.matches, list(self.strengths)
        for _ in range(50):
            self.replace(self.fate.sample(teams, max(len(teams) // 100, 1)))
            while self.wrong_pairs() > RANKED:
                if self.matches - before >= most:
                    return math.inf
                play_round(self)
        return self.matches - before
