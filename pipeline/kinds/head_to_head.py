"""The table of how the leaders did against each other, in the kinds where teams meet."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.kinds.ties import Pair
from pipeline.model.displays import Matrix
from pipeline.model.matches import Matches, MatchRecord

_IN_THE_MATRIX = 32
# Matches are stored in blocks, since those of a round with many teams would not fit in one document.
_MATCHES_IN_A_BLOCK = 500


class Result(NamedTuple):
    """How a team did against a rival."""

    text: str
    # Above 0 if the team came out ahead, and below 0 if its rival did.
    lead: float


def matrix(caption: str, best_first: Sequence[str], results: Mapping[Pair, Result]) -> Matrix:
    """Returns the leaders' table. One that has met no other leader has its best rival added, to fill its row."""
    places = {team: place for place, team in enumerate(best_first)}
    rivals: dict[str, list[str]] = {}
    for team, rival in results:
        if team in places and rival in places:
            rivals.setdefault(team, []).append(rival)
    chosen: set[str] = set()
    for team in filter(rivals.__contains__, best_first):
        added = {team, min(rivals[team], key=places.__getitem__)} if chosen.isdisjoint(rivals[team]) else {team}
        if len(chosen | added) > _IN_THE_MATRIX:
            break
        chosen |= added
    shown = tuple(sorted(chosen, key=places.__getitem__))
    rows = [[results.get((team, rival), Result("", 0)) for rival in shown] for team in shown]
    leads = tuple(tuple((each.lead > 0) - (each.lead < 0) for each in row) for row in rows)
    return Matrix(caption, shown, tuple(tuple(each.text for each in row) for row in rows), leads)


def in_blocks(matches: Sequence[MatchRecord]) -> Iterator[Matches]:
    for start in range(0, len(matches), _MATCHES_IN_A_BLOCK):
        yield Matches(tuple(matches[start : start + _MATCHES_IN_A_BLOCK]))
