"""The exact standings after every round, small enough to keep for thousands of rounds."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from pipeline.model.board import Snapshot
from pipeline.model.numbers import exact
from pipeline.model.records import Gauge, Standing

# Puts standings in order, and gives a rank to each that has had one.
Ranking = Callable[[Iterable[Standing]], tuple[Standing, ...]]
_RANKED, _UNRANKED, _DISQUALIFIED = "r", "u", "d"


def row_of(standing: Standing) -> str:
    """Returns a standing as a line of text. It leaves out the rank, which alone depends on the other teams."""
    state = _DISQUALIFIED if standing.is_disqualified else _RANKED if standing.rank else _UNRANKED
    row = f"{state} {standing.score} {standing.granted} {standing.penalty} {standing.minute} {standing.died or 0}"
    if not standing.gauges:
        return row
    gauges = {name: f"{each.level} {each.change} {each.empty_rounds}" for name, each in standing.gauges.items()}
    return f"{row} {json.dumps(gauges, separators=(',', ':'))}"


@lru_cache(4096)
def standing_of(team: str, row: str) -> Standing:
    """Returns the standing in a row, with rank 1 if it has any rank."""
    state, score, granted, penalty, minute, died, *rest = row.split(" ", 6)
    parts = {name: text.split() for name, text in json.loads(rest[0]).items()} if rest else {}
    gauges = {name: Gauge(exact(level), exact(change), int(empty)) for name, (level, change, empty) in parts.items()}
    rank, is_out = 1 if state == _RANKED else None, state == _DISQUALIFIED
    return Standing(
        team, rank, exact(score), gauges, int(died) or None, int(penalty), is_out, exact(granted), int(minute)
    )


class _Table(NamedTuple):
    """One round's rows."""

    # In alphabetical order.
    teams: tuple[str, ...]
    # A line for each team.
    text: str

    def rows(self) -> dict[str, str]:
        return dict(zip(self.teams, self.text.split("\n"), strict=False))

    def with_rows(self, changes: Mapping[str, str]) -> "_Table":
        if not changes:
            return self
        rows = self.rows() | dict(changes)
        if len(rows) > len(self.teams):
            teams = tuple(sorted(rows))
            return _Table(teams, "\n".join(map(rows.__getitem__, teams)))
        return self if (text := "\n".join(rows.values())) == self.text else _Table(self.teams, text)


_EMPTY = _Table((), "")


@dataclass(frozen=True)
class Timeline(Sequence[Snapshot]):
    """The standings after each round, from round 0 on.

    A round is ranked only when it is read. So to correct one team's past takes no look at any other team.
    """

    ranking: Ranking = field(compare=False)
    _tables: tuple[_Table, ...] = ()

    def __len__(self) -> int:
        return len(self._tables)

    def __getitem__(self, number: Any) -> Any:
        return _snapshot(self.ranking, self._tables[number])

    def standings(self, number: int) -> tuple[Standing, ...]:
        return _standings(self.ranking, self._tables[number])

    def rows(self, number: int) -> dict[str, str]:
        return self._tables[number].rows()

    def changes(self, number: int, teams: Collection[str] | None = None) -> dict[str, str]:
        """Returns the rows that differ from the round before, of these teams or of all."""
        table, before = self._tables[number], self._tables[number - 1] if number else _EMPTY
        if table is before:
            return {}
        now, was = table.rows(), before.rows()
        return {team: now[team] for team in (now if teams is None else teams) if now.get(team) != was.get(team)}

    def moves(self) -> Iterator[int]:
        """Yields the rounds that changed any standing."""
        return (number for number in range(1, len(self)) if self._tables[number] != self._tables[number - 1])

    def last_move(self) -> int:
        """Returns the last round that changed any standing, or 0."""
        backwards = reversed(range(1, len(self)))
        return next((number for number in backwards if self._tables[number] != self._tables[number - 1]), 0)

    def after(self, standings: Iterable[Standing]) -> "Timeline":
        """Returns it with one more round. A team that is left out stays as it was."""
        return self.extended([{standing.team: row_of(standing) for standing in standings}])

    def extended(self, rounds: Iterable[Mapping[str, str]]) -> "Timeline":
        """Returns it with more rounds, each given by its `changes`."""
        table, added = self._tables[-1] if self._tables else _EMPTY, []
        for changes in rounds:
            added.append(table := table.with_rows(changes))
        return Timeline(self.ranking, self._tables + tuple(added))

    def up_to(self, number: int) -> "Timeline":
        return replace(self, _tables=self._tables[: number + 1])

    def only(self, teams: Collection[str]) -> "Timeline":
        """Returns the timeline of these teams alone."""
        rounds = ({team: rows[team] for team in teams if team in rows} for rows in map(_Table.rows, self._tables))
        return Timeline(self.ranking).extended(rounds)

    def with_part(self, part: "Timeline", first: int) -> "Timeline":
        """Returns it with the rows that `part` has for its own teams, from that round on."""
        tables, last_pair = list(self._tables[:first]), None
        for pair in zip(self._tables[first:], part._tables[first:], strict=True):
            tables.append(tables[-1] if pair == last_pair else pair[0].with_rows(pair[1].rows()))
            last_pair = pair
        return replace(self, _tables=tuple(tables))


def _standings(ranking: Ranking, table: _Table) -> tuple[Standing, ...]:
    return ranking(standing_of(team, row) for team, row in table.rows().items())


# A site reads the 64 rounds of its charts, and the 40 of a reveal, again and again.
@lru_cache(128)
def _snapshot(ranking: Ranking, table: _Table) -> Snapshot:
    return replace(Snapshot.of(_standings(ranking, table)), seats=_seats(table.teams))


@lru_cache(16)
def _seats(teams: tuple[str, ...]) -> Mapping[str, int]:
    return {team: seat for seat, team in enumerate(teams)}
