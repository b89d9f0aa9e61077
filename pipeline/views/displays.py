"""What anyone may see of a challenge in which teams meet."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.model.displays import Battles, Display, Matrix, Ratings, Replay, Viewer
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.views.matches import Name, Rivalry

_LINES = 8
_REPLAYS = 100


@dataclass(frozen=True)
class ChartLine:
    name: str
    # Each point is a round and a rating.
    points: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class Showcase:
    """The displays of one challenge as its page shows them, with teams by name and not by id."""

    name: str
    title: str
    description: str
    round: int
    # The ratings have the best first. Only the leaders have a line.
    ratings: tuple[tuple[str, float], ...]
    lines: tuple[ChartLine, ...]
    matrix: Matrix | None
    # Each replay comes with a name for its file.
    replays: tuple[tuple[str, Replay], ...]
    battles: Battles | None = None
    # The indexes in `ratings` of the guests.
    guests: frozenset[int] = frozenset()
    viewer: Viewer | None = None
    # The id of each team in `ratings`, and of each in the matrix.
    ids: tuple[str, ...] = ()
    matrix_ids: tuple[str, ...] = ()
    rivalry: Rivalry = field(kw_only=True, compare=False)


def showcase(
    spec: ContestSpec,
    challenge: Challenge,
    displays: Sequence[Display],
    disqualified: Container[str] = (),
    before: Showcase | None = None,
) -> Showcase:
    """Returns a challenge's latest displays, without the teams that are disqualified or have been taken out."""
    names = {team.id: team.name for team in spec.teams if team.id not in disqualified}
    rivalry = Rivalry.of(
        displays, {id: Name(id, name) for id, name in names.items()}, before.rivalry if before else None
    )
    latest = max(display.round for display in displays)
    blocks = [display.block for display in displays if display.round == latest]
    history = {each.round: each.block.values for each in displays if isinstance(each.block, Ratings)}
    ratings = {team: value for team, value in history.get(latest, {}).items() if team in names}
    ids = tuple(sorted(ratings, key=lambda team: (-ratings[team], team)))
    guests = {team.id for team in spec.teams if team.is_guest}
    matrix = next((block for block in blocks if isinstance(block, Matrix)), None)
    return Showcase(
        name=challenge.name,
        title=challenge.title,
        description=challenge.description,
        round=latest,
        ratings=tuple((names[team], round(ratings[team], 1)) for team in ids),
        lines=tuple(ChartLine(names[team], _points(history, team)) for team in ids[:_LINES]),
        matrix=_matrix(matrix, names) if matrix else None,
        replays=(*_replays(blocks, names), *rivalry.latest_replays(ids[:_REPLAYS])),
        battles=next((_battles(block, names) for block in blocks if isinstance(block, Battles)), None),
        guests=frozenset(index for index, team in enumerate(ids) if team in guests),
        viewer=next((block for block in blocks if isinstance(block, Viewer)), None),
        ids=ids,
        matrix_ids=tuple(team for team in matrix.teams if team in names) if matrix else (),
        rivalry=rivalry,
    )


def _points(history: Mapping[int, Mapping[str, float]], team: str) -> tuple[tuple[int, float], ...]:
    """Returns each round in which a team had a rating, with that rating."""
    return tuple((number, ratings[team]) for number, ratings in sorted(history.items()) if team in ratings)


def _replays(blocks: Sequence[object], names: Mapping[str, str]) -> Iterator[tuple[str, Replay]]:
    """Yields each replay whose players may all be shown, with a name for its file."""
    for block in blocks:
        # The house bot's seat is in brackets, as no team's id is.
        if isinstance(block, Replay) and all(team in names or team.startswith("(") for team in block.players):
            players = tuple(names.get(team, team) for team in block.players)
            yield hashlib.sha256(repr(block).encode()).hexdigest()[:16], replace(block, players=players)


def _matrix(block: Matrix, names: Mapping[str, str]) -> Matrix:
    kept = [index for index, team in enumerate(block.teams) if team in names]
    cells = tuple(tuple(block.cells[row][column] for column in kept) for row in kept)
    leads = tuple(tuple(block.leads[row][column] if block.leads else 0 for column in kept) for row in kept)
    return replace(block, teams=tuple(names[block.teams[index]] for index in kept), cells=cells, leads=leads)


def _battles(block: Battles, names: Mapping[str, str]) -> Battles:
    kept = tuple(each for each in block.battles if each.solver in names and each.generator in names)
    return replace(block, battles=kept).renamed(names.__getitem__)
