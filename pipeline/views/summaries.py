"""How the teams do in each challenge, taken together."""

from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from pipeline.views.cells import Cell, Dome, System
from pipeline.views.firsts import Fix


class Player(NamedTuple):
    """A team that is not disqualified."""

    id: str
    name: str
    dome: Dome
    fixes: tuple[Fix | None, ...]
    is_guest: bool
    is_dead: bool


class Fixer(NamedTuple):
    """A team that has solved a challenge, or a part of it."""

    id: str
    name: str
    cell: Cell


class Summary(NamedTuple):
    """How the teams do in one challenge."""

    system: System
    teams: int
    up: int
    partly: int
    tries: int
    # The teams that have fixed it, the earliest first, and then the others that earn from it, the best first.
    fixers: tuple[Fixer, ...]
    # The ids of the teams that cannot be first, however early they were.
    guests: frozenset[str]
    dead: frozenset[str]


# One for the public and one for the jury, who have no dome in common.
@lru_cache(2)
def summaries(systems: tuple[System, ...], players: frozenset[Player]) -> tuple[Summary, ...]:
    return tuple(_summary(system, index, players) for index, system in enumerate(systems))


def _summary(system: System, index: int, players: Collection[Player]) -> Summary:
    states: Counter[str] = Counter()
    tries, fixers = 0, []
    for player in players:
        if (cell := player.dome.cells[index]).spells:
            mark = cell.spells[-1].mark
            states[mark.state] += 1
            tries += mark.tries
            if fix := player.fixes[index]:
                fixers.append(((0, *fix), player.id, player, cell._replace(fix=fix)))
            elif mark.percent:
                fixers.append(((1, -mark.percent, 0, False), player.id, player, cell))
    in_order = tuple(Fixer(player.id, player.name, cell) for _, _, player, cell in sorted(fixers))
    guests = frozenset(player.id for _, _, player, _ in fixers if player.is_guest)
    dead = frozenset(player.id for _, _, player, _ in fixers if player.is_dead)
    return Summary(system, len(players), states["up"], states["partly"], tries, in_order, guests, dead)
