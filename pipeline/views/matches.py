"""How each team fares in a challenge where teams meet: its place, its rating over time, and its matches or pairs."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from pipeline import wording
from pipeline.model.displays import Display, Mark, Ratings, Replay, unpack
from pipeline.model.matches import RECENT, Bout, Ladder, Loss, Matches, MatchRecord, PairResult, Pairs
from pipeline.views.trends import Trend

B = TypeVar("B")
Result = Literal["win", "tie", "loss"]
# A chart of more points keeps every other one.
_POINTS = 64


class Seat(NamedTuple):
    # Both are empty for a rival that may not be named. The house has no id.
    id: str
    name: str
    place: int
    # Why its bot was terminated, or "".
    reason: str


class OwnMatch(NamedTuple):
    # It names the match in the address of its replay.
    key: str
    round: int
    result: Result
    own: Seat
    # The best first.
    rivals: tuple[Seat, ...]
    has_replay: bool


class OwnBattle(NamedTuple):
    """One of the two battles of a pair."""

    reached: str
    # None for a battle that an earlier release has fought.
    bout: Bout | None

    @property
    def fights(self) -> list[Mark]:
        return list(unpack(self.bout.fights)) if self.bout else []

    @property
    def losses(self) -> tuple[Loss, ...]:
        return self.bout.losses if self.bout else ()


class OwnPair(NamedTuple):
    rival: Seat
    result: Result
    # The team's share of the pair's points.
    percent: int
    # The battle of its solver, and that of its generator.
    solving: OwnBattle
    generating: OwnBattle


class Score(NamedTuple):
    wins: int
    ties: int
    losses: int


@dataclass(frozen=True, eq=False)
class Form:
    """One team's record. It holds no place, so it stays the same object for as long as the team does not play."""

    # Empty until it has a rating.
    ratings: Trend
    # It waits for a match, and had none in the latest round.
    is_idle: bool
    # It has had all its matches.
    is_settled: bool
    # The newest first.
    matches: tuple[OwnMatch, ...]
    # The best share first.
    pairs: tuple[OwnPair, ...]
    by_size: bool

    @cached_property
    def score(self) -> Score:
        results = [each.result for each in self.matches] + [each.result for each in self.pairs]
        return Score(results.count("win"), results.count("tie"), results.count("loss"))


class Placing(NamedTuple):
    """A team's place in one challenge, among so many rated teams, with the score of its matches or pairs."""

    place: int
    teams: int
    score: Score
    is_of_pairs: bool


class Name(NamedTuple):
    """What an audience calls a team. Both are empty if it may not know."""

    id: str
    name: str


class Rivalry:
    """One challenge's displays, by team. A team that `names` lacks is left out, with every match that it was in."""

    def __init__(self, displays: Sequence[Display], names: Mapping[str, Name], before: "Rivalry | None") -> None:
        self._displays, self._names = displays, names
        self._ratings = [(each.round, each.block.values) for each in displays if isinstance(each.block, Ratings)]
        # By team: its form, what that was made from, and its trend after so many of the ratings.
        self._forms: dict[str, tuple[object, Form]] = {}
        self._trends: dict[str, tuple[int, Trend]] = {}
        self._replays: dict[str, tuple[MatchRecord, Replay]] = {}
        # The teams whose forms have been checked against these displays.
        self._fresh: set[str] = set()
        if before and before._names.items() <= names.items():
            self._forms, self._replays = dict(before._forms), before._replays
        if before and before._ratings == self._ratings[: len(before._ratings)]:
            self._trends = dict(before._trends)

    @staticmethod
    def of(displays: Sequence[Display], names: Mapping[str, Name], before: "Rivalry | None") -> "Rivalry":
        """Returns the one `before` if nothing has changed, and else a new one that shares what has not."""
        is_same = before and before._displays == displays and before._names == names
        return before if before and is_same else Rivalry(displays, names, before)

    @cached_property
    def places(self) -> Mapping[str, int]:
        """The place of each team that has a rating. Equal ratings share one."""
        rated = {team: -value for _, latest in self._ratings[-1:] for team, value in latest.items()}
        in_order = sorted(value for team, value in rated.items() if team in self._names)
        return {team: 1 + bisect_left(in_order, value) for team, value in rated.items() if team in self._names}

    def placing(self, team: str) -> Placing | None:
        if team not in self.places:
            return None
        form = self.form(team)
        return Placing(self.places[team], len(self.places), form.score, bool(form.pairs))

    def form(self, team: str) -> Form:
        if team not in self._fresh:
            idle, settled = self._resting
            played, pairs = self._played.get(team, []), self._pairs.get(team, [])
            head = self._trend(team), team in idle, team in settled
            by_size = any(block.by_size for block in self._blocks(Pairs))
            basis = head, played, pairs, by_size
            if team not in self._forms or self._forms[team][0] != basis:
                matches = tuple(self._own_match(team, *each) for each in played if not each[1].bouts)
                self._forms[team] = basis, Form(*head, matches, self._own_pairs(team, pairs, played), by_size)
            self._fresh.add(team)
        return self._forms[team][1]

    def logs(self, team: str) -> Iterator[tuple[str, str, int]]:
        """Yields the key of each of a team's matches that has logs, the id of their file, and the team's seat."""
        for number, match in self._played.get(team, ()):
            if match.files and match.files.logs:
                yield _key(number, match), match.files.logs.id, match.seats.index(team)

    @cached_property
    def replays(self) -> Mapping[str, Replay]:
        """By key, the replay of each match that some team's form lists and the budget has room for."""
        found: dict[str, tuple[MatchRecord, Replay]] = {}
        for number, match in (each for own in self._played.values() for each in own):
            if match.files and (key := _key(number, match)) not in found:
                if (known := self._replays.get(key)) and known[0] == match:
                    found[key] = known
                    continue
                players, files = tuple(self._name(seat).name for seat in match.seats), match.files
                about = players, match.ranks, match.seed, "", True, files.attachments, files.transcript, match.reasons
                found[key] = match, Replay(*about)
        self._replays = found
        return {key: replay for key, (_, replay) in found.items()}

    def latest_replays(self, teams: Iterable[str]) -> Iterator[tuple[str, Replay]]:
        """Yields the replay of the last match of each of these teams, and none twice."""
        keys = dict.fromkeys(_key(*self._played[team][0]) for team in teams if team in self._played)
        return ((key, self.replays[key]) for key in keys if key in self.replays)

    def _blocks(self, form: type[B]) -> list[B]:
        return [each.block for each in self._latest if isinstance(each.block, form)]

    @cached_property
    def _latest(self) -> list[Display]:
        last = max((each.round for each in self._displays), default=0)
        return [each for each in self._displays if each.round == last]

    @cached_property
    def _resting(self) -> tuple[set[str], set[str]]:
        ladders = self._blocks(Ladder)
        return {team for each in ladders for team in each.idle}, {team for each in ladders for team in each.settled}

    @cached_property
    def _played(self) -> Mapping[str, list[tuple[int, MatchRecord]]]:
        """By team, its recent matches and the battles of all its pairs, each with its round. The newest come first."""
        found: dict[str, list[tuple[int, MatchRecord]]] = {}
        for display in reversed(self._displays):
            for match in reversed(display.block.matches) if isinstance(display.block, Matches) else ():
                teams = {seat for seat in match.seats if not seat.startswith("(")}
                for team in teams if teams <= self._names.keys() else ():
                    if len(own := found.setdefault(team, [])) < RECENT or match.bouts:
                        own.append((display.round, match))
        return found

    @cached_property
    def _pairs(self) -> Mapping[str, list[PairResult]]:
        found: dict[str, list[PairResult]] = {}
        for pair in (each for block in self._blocks(Pairs) for each in block.results):
            for team in set(pair.teams) if set(pair.teams) <= self._names.keys() else ():
                found.setdefault(team, []).append(pair)
        return found

    def _trend(self, team: str) -> Trend:
        """Returns the rounds in which a team's rating moved. It reads only those that it has not read before."""
        count, trend = self._trends.get(team, (0, Trend((), ())))
        for number, ratings in self._ratings[count:]:
            if team in ratings and (value := round(ratings[team], 2),) != trend.values[-1:]:
                step = 1 if len(trend.values) < _POINTS else 2
                trend = Trend((*trend.rounds[::step], number), (*trend.values[::step], value))
        self._trends[team] = len(self._ratings), trend
        return trend

    def _name(self, seat: str) -> Name:
        return self._names.get(seat) or Name("", seat)

    def _own_match(self, team: str, number: int, match: MatchRecord) -> OwnMatch:
        reasons = match.reasons or [""] * len(match.seats)
        seats = [Seat(*self._name(seat), match.ranks[n], reasons[n]) for n, seat in enumerate(match.seats)]
        own = seats.pop(match.seats.index(team))
        rivals = tuple(sorted(seats, key=lambda seat: seat.place))
        return OwnMatch(
            _key(number, match), number, _result(rivals[0].place - own.place), own, rivals, bool(match.files)
        )

    def _own_pairs(
        self, team: str, pairs: Sequence[PairResult], played: Sequence[tuple[int, MatchRecord]]
    ) -> tuple[OwnPair, ...]:
        bouts = {
            (solver, generator): bout
            for _, match in played
            for solver, generator, bout in zip(match.seats, match.seats[::-1], match.bouts, strict=False)
        }
        found = []
        for teams, reached, first_share in pairs:
            side = teams.index(team)
            rival, share = teams[1 - side], 1 - first_share if side else first_share
            solving = OwnBattle(reached[side], bouts.get((team, rival)))
            generating = OwnBattle(reached[1 - side], bouts.get((rival, team)))
            seat = Seat(*self._name(rival), 0, "")
            found.append(OwnPair(seat, _result(share - 0.5), round(100 * share), solving, generating))
        return tuple(sorted(found, key=lambda pair: (-pair.percent, pair.rival.name)))


def _key(number: int, match: MatchRecord) -> str:
    return f"r{number}m{match.number}"


def _result(lead: float) -> Result:
    return "win" if lead > 0 else "loss" if lead < 0 else "tie"


def placing_in_words(placing: Placing, form: Form) -> str:
    """Returns a team's place and its wins, as a push and `status` tell them."""
    words = f"place {placing.place} of {placing.teams}"
    if played := sum(placing.score):
        what = f"against {wording.count(played, 'rival')}" if placing.is_of_pairs else f"of the last {played}"
        words += ": won {}, tied {}, lost {} ".format(*placing.score) + what
    return f"{words}; idle in the latest round" if form.is_idle else words
