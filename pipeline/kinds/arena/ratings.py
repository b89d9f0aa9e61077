"""Pure functions that turn results into ratings. None depends on the order of the matches."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

from pipeline.kinds.strengths import chance

# The teams of one match, and their ranks.
Result = tuple[tuple[str, ...], tuple[int, ...]]
# Doubt is the standard error of a rating. It is stored in points of openskill's scale, whatever the ladder's is.
_DOUBT_UNIT = math.sqrt(2) * 25 / 6
# This value of doubt is no measure. It marks a record that `System.after` has not rated.
UNRATED = 25 / 3
# The variance of a new entry's strength, and what each match adds to any, so that no rating freezes.
_FIRST_VARIANCE, _RESTLESSNESS = 6.0, 5e-5
# Only this part of what a match tells is taken off the doubt, since neighbours share their errors.
_TRUST = 0.7
# A trend keeps this part of itself from one wave to the next. Beyond so many standard errors it is no luck.
_TREND_MEMORY, _TREND_LIMIT = 0.8, 2.5
# An upset between far-apart bots counts towards a trend as if they were no further apart than this variance allows.
_LEAST_LESSON = 0.1
# An earlier upload counts half as much after so many matches, by when about half of any luck is gone too.
_HALF_LIFE = 200
# The most standard errors that are held back from a rating.
_MOST_HELD_BACK = 1.5


@dataclass(frozen=True)
class Record:
    """What is known of one team's entry."""

    # The hash of all the files that the bot runs with.
    entry: str
    rating: float
    doubt: float = UNRATED
    played: int = 0
    # The hash of the files that count. A change to any other is no new upload.
    upload: str = ""
    # A hash that is the same for copies of one bot.
    likeness: str = ""
    # A hash that is the same for bots that play the house alike, move for move. It is empty if that is not known.
    manner: str = ""
    # Whether it has had its matches, under rules that do not add up rounds.
    is_settled: bool = False
    # How far its recent results have been above what its rating foretold, in standard errors.
    trend: float = 0.0
    # How many rated uploads of its team came just before it. Those of longer ago count less.
    retries: float = 0.0
    # Whether all of its matches were judge errors when it last played.
    is_failing: bool = False
    # The seconds that its team's seat has cost a match of late, or 0 if none has been timed.
    pace: float = 0.0

    def successor(self, start: float) -> "Record":
        """Returns the record of the team's next upload. It inherits no credit, but nor is a bad rating wiped out."""
        retries = (self.retries + bool(self.played)) * 0.5 ** (self.played / _HALF_LIFE)
        return Record("", min(self.rating, start), retries=round(retries, 2), pace=self.pace)

    @property
    def held_back(self) -> float:
        """The strength that is kept out of its rating, so that a team gains nothing by pushing until it is lucky."""
        if self.doubt == UNRATED or not self.retries:
            return 0.0
        tries = 1 + self.retries * 0.5 ** (self.played / _HALF_LIFE)
        # The best of 2 draws is about 0.6 standard errors above the mean, and of 5 about 1.2. This is a little more.
        errors = min(math.log2(tries), _MOST_HELD_BACK)
        return errors * math.sqrt(self.variance)

    @property
    def variance(self) -> float:
        """The square of its doubt, in units of strength."""
        if self.doubt != UNRATED:
            return (self.doubt / _DOUBT_UNIT) ** 2
        # Matches that were rated in another way, as when all meet, have left the doubt as it was.
        return variance_after(_FIRST_VARIANCE, self.played)


def variance_after(variance: float, matches: int) -> float:
    """Returns about what is left of a variance after so many matches against rivals of the bot's own strength."""
    return 1 / (1 / variance + matches / 6)


def share(ranks: Sequence[float], seat: int) -> Fraction:
    """Returns the part of its rivals that a seat outranks. A tie counts half."""
    return marks({str(each): -rank for each, rank in enumerate(ranks)}, len(ranks))[str(seat)]


def marks(ratings: Mapping[str, float], teams: int) -> dict[str, Fraction]:
    """Returns the part of the other teams that each outranks, a tie counting half. The unrated rank below all."""
    if teams < 2:
        return dict.fromkeys(ratings, Fraction(1))
    ordered, unrated = sorted(ratings.values()), teams - len(ratings)
    halves = {each: 2 * unrated + bisect_left(ordered, each) + bisect_right(ordered, each) - 1 for each in ordered}
    return {team: Fraction(halves[rating], 2 * (teams - 1)) for team, rating in ratings.items()}


def percentages_won(records: Mapping[str, Record], results: Sequence[Result]) -> dict[str, Record]:
    """Returns the new records of those who played, rated by the percentage won, since not all play equally often."""
    won: defaultdict[str, Fraction] = defaultdict(Fraction)
    for teams, ranks in results:
        for seat, team in enumerate(teams):
            won[team] += share(ranks, seat)
    found = {}
    for team, count in Counter(team for teams, _ in results for team in teams).items():
        old, played = records[team], records[team].played + count
        found[team] = replace(old, rating=(old.rating * old.played + 100 * won[team]) / played, played=played)
    return found


@dataclass(frozen=True)
class System:
    """The scale on which a ladder's ratings are shown. Strength is the same on every scale, and begins at 0."""

    # The rating of a new entry.
    start: float
    # The points of rating for a lead of 1 in strength, which wins e matches for each that it loses.
    unit: float
    # The points of rating between a bot that beats the whole field and one that loses to it.
    span: float

    def of_share(self, won: float) -> float:
        """Returns the rating of a bot that has met the whole field, and won this part of its matches."""
        return self.start + self.span * (won - 0.5)

    def of_strength(self, strength: float) -> float:
        return self.start + self.unit * strength

    def strength(self, rating: float) -> float:
        return (rating - self.start) / self.unit

    def estimate(self, record: Record) -> float:
        """Returns the strength that a bot most likely has."""
        return self.strength(record.rating) + record.held_back

    def after(self, records: Mapping[str, Record], results: Sequence[Result]) -> dict[str, Record]:
        """Returns the new records of those who played, by the model of Bradley and Terry, much as Glicko does.

        A match counts as one between each two of its seats. A rating moves the further, the more it is in doubt.
        """
        games = Counter(team for teams, _ in results for team in teams)
        variances = {team: records[team].variance for team in games}
        strengths = {team: self.estimate(records[team]) for team in games}
        surprises: dict[str, list[float]] = {team: [] for team in games}
        lessons: dict[str, list[float]] = {team: [] for team in games}
        for teams, ranks in results:
            # One seat's pairs share its luck, so together they tell less than so many matches for two would.
            weight = 3 / (len(teams) + 1)
            for (team, rank), (rival, other) in combinations(zip(teams, ranks, strict=True), 2):
                blur = math.sqrt(1 + 3 * (variances[team] + variances[rival]) / math.pi**2)
                expected = chance((strengths[team] - strengths[rival]) / blur)
                surprise = weight * ((rank < other) + (rank == other) / 2 - expected) / blur
                lesson = weight * expected * (1 - expected) / blur**2
                surprises[team].append(surprise)
                surprises[rival].append(-surprise)
                lessons[team].append(lesson)
                lessons[rival].append(lesson)
        return {
            team: self._moved(records[team], count, math.fsum(surprises[team]), math.fsum(lessons[team]))
            for team, count in games.items()
        }

    def _moved(self, record: Record, matches: int, surprise: float, lesson: float) -> Record:
        """Returns a record after matches that it won by `surprise` more than expected, with the variance `lesson`."""
        errors = surprise / math.sqrt(max(lesson, _LEAST_LESSON))
        trend = _TREND_MEMORY * record.trend + math.sqrt(1 - _TREND_MEMORY**2) * errors
        # A run of wins or of losses shows that the rating is further out than its doubt allows.
        widening = 1 + max(abs(trend) - _TREND_LIMIT, 0)
        variance = min(record.variance * widening + matches * _RESTLESSNESS, _FIRST_VARIANCE)
        variance = 1 / (1 / variance + _TRUST * lesson)
        doubt = round(_DOUBT_UNIT * math.sqrt(variance), 3)
        moved = replace(record, doubt=doubt, played=record.played + matches, trend=round(trend, 2))
        return replace(moved, rating=self.of_strength(self.estimate(record) + variance * surprise - moved.held_back))


SYSTEMS: Mapping[str, System] = {
    "openskill": System(25.0, _DOUBT_UNIT, 40.0),
    "elo": System(1000.0, 400 / math.log(10), 800.0),
    "wins": System(50.0, 5.0, 100.0),
}
