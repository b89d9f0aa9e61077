"""What an arena carries from round to round: each entry's record, and how the pairs of entries have done."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise
from statistics import fmean
from typing import Any, NamedTuple

from pipeline.kinds import ties
from pipeline.kinds.arena.ratings import Record, Result
from pipeline.kinds.ties import Pair, pair_of
from pipeline.kinds.uploads import Upload
from pipeline.model.documents import decode, encode

_DIGITS = 9
_ENTRY_LENGTH = 12
# A team's pace rises at once, and falls by this part of the way in a round, so that a quick upload hides no slow one.
_PACE_FALL = 0.25
# Most records have these at 0, and then they are not stored.
_OPTIONAL = {"trend", "retries", "is_failing", "pace"}


@dataclass(frozen=True)
class Meeting:
    """One match. A seat that no team takes is None, and the house bot's."""

    seats: tuple[str | None, ...]
    seed: int
    ranks: tuple[int, ...]

    def among_teams(self) -> Result:
        pairs = [(team, rank) for team, rank in zip(self.seats, self.ranks, strict=True) if team]
        return tuple(team for team, _ in pairs), tuple(rank for _, rank in pairs)


class Tally(NamedTuple):
    """How the first team of a pair has done against the second."""

    wins: int = 0
    ties: int = 0
    losses: int = 0


def count(tallies: dict[Pair, Tally], meetings: Iterable[Meeting], closed: Collection[Pair] = ()) -> None:
    """Adds the meetings to the tallies of all pairs but the `closed`. The pairs that met last come last."""
    for meeting in meetings:
        for (team, rank), (rival, other) in combinations(sorted(zip(*meeting.among_teams(), strict=True)), 2):
            if (team, rival) not in closed:
                wins, tied, losses = tallies.pop((team, rival), Tally())
                tallies[team, rival] = Tally(wins + (rank < other), tied + (rank == other), losses + (rank > other))


@dataclass
class State:
    """The field of an arena, as one round leaves it to the next."""

    # The record of each team whose bot builds.
    records: dict[str, Record] = field(default_factory=dict)
    # What each team that has left the field would come back with, so that a spell without a bot wipes nothing out.
    absent: dict[str, Record] = field(default_factory=dict)
    # For how many rounds each team has waited for a match.
    idle: dict[str, int] = field(default_factory=dict)
    # A hash of the game that the tallies come from, and the ratings' scale. Both are empty in the oldest states.
    game: str = ""
    scale: str = ""
    # The salt of the last rejudge.
    salt: str = ""
    # The first stage of an elimination, in which neighbours meet. None is a bye.
    bracket: list[str | None] = field(default_factory=list)
    # Only in the state of an earlier release: the matches whose replays were on show.
    shown: list[Meeting] = field(default_factory=list)
    # How each pair has done, only for the entries of `records`.
    tallies: dict[Pair, Tally] = field(default_factory=dict)

    @staticmethod
    def read(document: Mapping[str, Any] | None) -> "State":
        """Returns the state that `to_document` made this document of, or an empty one for None."""
        state = decode(State, {**(document or {}), "tallies": {}})
        teams = sorted(state.records)
        for row in (document or {}).get("tallies", "").split():
            first, second, *tally = map(int, row.split(","))
            state.tallies[teams[first], teams[second]] = Tally(*tally)
        return state

    def to_document(self) -> dict[str, Any]:
        """Returns the state as JSON. The tallies may be many, so they are one text that numbers the teams by id."""
        numbers = {team: number for number, team in enumerate(sorted(self.records))}
        rows = (",".join(map(str, (numbers[a], numbers[b], *tally))) for (a, b), tally in self.tallies.items())
        document = {**encode(replace(self, tallies={})), "tallies": " ".join(rows)}
        for team, record in document["records"].items():
            document["records"][team] = {key: value for key, value in record.items() if value or key not in _OPTIONAL}
        if not self.absent:
            del document["absent"]
        return document

    def holds(self, team: str, upload: Upload) -> bool:
        """Tells whether the team's record is of this upload.

        A deploy can change which files count, and a merge can change those that do not, so either name will do.
        """
        if not (record := self.records.get(team)):
            return False
        return upload.id[:_ENTRY_LENGTH] == record.upload or upload.folder.id.startswith(record.entry)

    def admit(self, uploads: Mapping[str, Upload], start: float) -> None:
        """Gives each of these teams a record of its upload. `start` is the first rating."""
        fresh = {team for team, upload in uploads.items() if not self.holds(team, upload)}
        for team, upload in uploads.items():
            record = self.records.get(team) or self.absent.pop(team, Record("", start))
            if team in fresh:
                record = record.successor(start)
            if not record.upload:
                record = replace(record, upload=upload.id[:_ENTRY_LENGTH], likeness=upload.likeness)
            self.records[team] = replace(record, entry=upload.folder.id[:_ENTRY_LENGTH])
        self._forget_matches_of(fresh)

    def excuse(self, teams: Collection[str], start: float) -> None:
        """Takes these teams out of the field, until they come back as if with their next upload."""
        self.absent |= {team: self.records[team].successor(start) for team in sorted(teams)}
        self.dismiss(teams)

    def dismiss(self, teams: Collection[str]) -> None:
        """Takes these teams out of the field."""
        self.records = {team: record for team, record in self.records.items() if team not in teams}
        self._forget_matches_of(teams)

    def _forget_matches_of(self, teams: Collection[str]) -> None:
        self.tallies = {(a, b): tally for (a, b), tally in self.tallies.items() if a not in teams and b not in teams}
        self.shown = [meeting for meeting in self.shown if not any(team in teams for team in meeting.seats)]

    def change(self, teams: Iterable[str], **values: Any) -> None:
        """Sets these fields in the records of these teams."""
        for team in list(teams):
            self.records[team] = replace(self.records[team], **values)

    def rate(self, ratings: Mapping[str, float]) -> None:
        """Sets these ratings, rounded so that no error of arithmetic tells two teams apart."""
        for team, rating in ratings.items():
            if (rounded := round(float(rating), _DIGITS)) != self.records[team].rating:
                self.records[team] = replace(self.records[team], rating=rounded)

    def time_seats(self, seconds: Mapping[str, Collection[float]]) -> None:
        """Takes what each team's seat cost in this round's matches into its pace, which sizes the next rounds."""
        for team, own in seconds.items():
            now, before = fmean(own), self.records[team].pace
            self.change([team], pace=round(max(now, before + _PACE_FALL * (now - before)), 4))

    def pace(self) -> float:
        """Returns the mean pace of the teams that have been timed, or 0 if none has."""
        return fmean([record.pace for record in self.records.values() if record.pace] or [0])

    def ratings(self) -> dict[str, float]:
        return {team: record.rating for team, record in self.records.items()}

    def shares(self) -> dict[str, dict[str, float]]:
        """Returns, by team and then by rival, the part of their matches that the team won. A tie counts half."""
        found: dict[str, dict[str, float]] = {team: {} for team in self.records}
        for (team, rival), (wins, tied, losses) in self.tallies.items():
            found[team][rival] = (wins + tied / 2) / (wins + tied + losses)
            found[rival][team] = (losses + tied / 2) / (wins + tied + losses)
        return found

    def part_tied(self) -> float:
        """Returns the part of their matches that the pairs have tied, on average."""
        return fmean([tally.ties / sum(tally) for tally in self.tallies.values()] or [0])

    def are_lookalikes(self, pair: Pair) -> bool:
        """Tells whether two teams' bots play the house alike."""
        return self.records[pair[0]].manner == self.records[pair[1]].manner != ""

    def play_offs(self) -> list[Pair]:
        """Returns the pairs of lookalikes that must still meet, to show whether they are one bot in two forms."""
        forms = {(record.manner, record.likeness): team for team, record in self.records.items()}
        pairs = (pair_of(forms[first], forms[second]) for first, second in pairwise(sorted(forms)))
        unmet = (pair for pair in pairs if self.are_lookalikes(pair) and pair not in self.tallies)
        return [pair for pair in unmet if not all(self.records[team].is_settled for team in pair)]

    def pools(self, only_lookalikes: bool = False) -> list[list[str]]:
        """Returns the teams in pools that the matches do not tell apart.

        A win each may be luck, so it makes a pair level only if they are lookalikes, between which the seat decides.
        """
        likeness, shares = {team: record.likeness for team, record in self.records.items()}, self.shares()
        even = {pair: tally for pair, tally in self.tallies.items() if tally.wins == tally.losses}
        tied = [] if only_lookalikes else [pair for pair, tally in even.items() if not tally.wins]
        if tied and len(self.tallies) < math.comb(len(self.records), 2):
            tied = ties.unbroken(likeness, shares, tied)
        return ties.pools(likeness, shares, [*filter(self.are_lookalikes, even), *tied])

    def share_places(self) -> list[list[str]]:
        """Returns the pools, and gives each the mean rating of its settled teams, or else of those that played."""
        pools = self.pools()
        for pool in pools:
            records = [self.records[team] for team in pool]
            known = [each for each in records if each.is_settled] or [each for each in records if each.played]
            self.rate(dict.fromkeys(pool, fmean(each.rating for each in known or records)))
        return pools
