"""What anyone may see of a challenge in which teams meet."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.model.exhibits import Exhibit, Matrix, Ratings, Replay
from pipeline.model.terms import Challenge, Terms

_LINES = 8


@dataclass(frozen=True)
class Line:
    name: str
    # By round.
    points: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class Showcase:
    """With teams by their names."""

    name: str
    title: str
    description: str
    round: int
    # The best first. Only the leaders have a line.
    ratings: tuple[tuple[str, float], ...]
    lines: tuple[Line, ...]
    matrix: Matrix | None
    # Each under a name for its file.
    replays: tuple[tuple[str, Replay], ...]


def showcase(terms: Terms, challenge: Challenge, exhibits: Sequence[Exhibit]) -> Showcase:
    names = {team.id: team.name for team in terms.teams}
    latest = max(exhibit.round for exhibit in exhibits)
    blocks = [exhibit.block for exhibit in exhibits if exhibit.round == latest]
    history = {each.round: each.block.values for each in exhibits if isinstance(each.block, Ratings)}
    best = sorted(history.get(latest, {}).items(), key=lambda pair: (-pair[1], pair[0]))
    lines = tuple(
        Line(names[team], tuple((number, values[team]) for number, values in sorted(history.items()) if team in values))
        for team, _ in best[:_LINES]
    )
    matrices = (replace(b, teams=tuple(map(names.__getitem__, b.teams))) for b in blocks if isinstance(b, Matrix))
    replays = tuple(
        (
            hashlib.sha256(repr(block).encode()).hexdigest()[:16],
            replace(block, players=tuple(names.get(team, team) for team in block.players)),
        )
        for block in blocks
        if isinstance(block, Replay)
    )
    ratings = tuple((names[team], round(value, 1)) for team, value in best)
    matrix = next(matrices, None)
    return Showcase(challenge.name, challenge.title, challenge.description, latest, ratings, lines, matrix, replays)
