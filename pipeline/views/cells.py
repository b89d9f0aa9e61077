"""How each team stands in each challenge, and how it got there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from pipeline import wording
from pipeline.model.board import Board, Proofs
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Status
from pipeline.model.spec import Challenge, ContestSpec, Policy
from pipeline.views.firsts import Fix, can_be_first, first_of, fix_of
from pipeline.views.meanings import Meaning, meaning_of
from pipeline.views.public import Number

# A cell keeps only its latest spells, since an arena's result changes in every round and its page must stay small.
MAX_SPELLS = 40

# A round compares tens of thousands of these values, so they are tuples.


class System(NamedTuple):
    """A challenge, as pages name it."""

    name: str
    title: str
    description: str
    language: str
    points: Number
    produces: tuple[tuple[str, Number], ...]
    policy: Policy | None
    has_rivals: bool
    due: float | None
    late_percent: Number
    label: str
    colour: str
    # Only the public pages explain it.
    meaning: Meaning | None = None


class Mark(NamedTuple):
    """A team's result in one challenge, as pages show it."""

    state: Literal["up", "partly", "down"]
    verdict: str
    percent: int
    earned: Number
    tries: int
    pending: int
    minute: int
    provisional: bool
    # It is a share of the wins against other teams, and not of a solution.
    has_rivals: bool = False


class Spell(NamedTuple):
    """A run of rounds with the same mark, from `first` until the next spell."""

    first: int
    mark: Mark


class Cell(NamedTuple):
    """One team's results in one challenge, over all rounds."""

    system: System
    # The latest spells, oldest first. There are none until there is a result.
    spells: tuple[Spell, ...] = ()
    # Only the cells of a challenge's summary have it, so that a dome need not be drawn again when a fix is proved.
    fix: Fix | None = None
    is_first: bool = False
    # The attempts that a frozen board hides.
    hidden: int = 0
    # The points that the jury has added.
    granted: Number = 0

    @property
    def earned(self) -> Number:
        return round((self.mark.earned if self.mark else 0) + self.granted, 2)

    @property
    def mark(self) -> Mark | None:
        return self.spells[-1].mark if self.spells else None

    @property
    def is_up(self) -> bool:
        return bool(self.spells) and self.spells[-1].mark.state == "up"


@dataclass(frozen=True, eq=False)
class Dome:
    """A team's cells. It stays the same object for as long as they stay the same, and teams may share it."""

    cells: tuple[Cell, ...]
    up: int


class _Reading(NamedTuple):
    """A cell and its fix, and what they were read from."""

    history: tuple[Status, ...]
    proofs: Proofs
    cell: Cell
    fix: Fix | None


class Domes:
    """Makes each team's dome from a board, and reads of each history only what is new since the last board."""

    def __init__(self) -> None:
        self._systems: dict[str, System] = {}
        self._read: dict[tuple[str, str], _Reading] = {}
        self._domes: dict[str, Dome] = {}
        # By team, for the last board: its fix of each challenge.
        self.fixes: dict[str, tuple[Fix | None, ...]] = {}
        # All that the domes were last made from.
        self._basis: object = None

    def systems(self, board: Board) -> tuple[System, ...]:
        known, fresh = self._systems, (_explained(board.spec, challenge) for challenge in board.spec.challenges)
        self._systems = {each.name: known[each.name] if known.get(each.name) == each else each for each in fresh}
        return tuple(self._systems.values())

    def of(self, board: Board) -> dict[str, Dome]:
        """Returns the dome of each team in the standings."""
        contenders = {standing.team: can_be_first(standing) for standing in board.standings}
        basis = self.systems(board), board.history, board.hidden, board.grants, board.proofs, contenders
        if basis != self._basis:
            self._basis = basis
            self._renew(board, contenders)
        return self._domes

    def _renew(self, board: Board, contenders: Mapping[str, bool]) -> None:
        rows: dict[str, list[Cell]] = {team: [] for team in contenders}
        fixes: dict[str, list[Fix | None]] = {team: [] for team in contenders}
        for challenge, system in zip(board.spec.challenges, self.systems(board), strict=True):
            blank = _Reading((), {}, Cell(system), None)
            column = {team: self._reading(board, team, challenge, blank) for team in contenders}
            first = first_of(each.fix for team, each in column.items() if each.fix and contenders[team])
            for team, (_, _, cell, fix) in column.items():
                is_first = first is not None and fix == first and contenders[team]
                hidden = board.hidden.get((team, system.name), 0)
                granted = board.grants.get((team, system.name))
                shown = cell._replace(granted=wording.number(granted)) if granted else cell
                rows[team].append(shown._replace(is_first=is_first, hidden=hidden) if is_first or hidden else shown)
                fixes[team].append(fix)
        made: dict[tuple[Cell, ...], Dome] = {}
        self._domes = {team: self._dome(team, tuple(cells), made) for team, cells in rows.items()}
        self.fixes = {team: tuple(own) for team, own in fixes.items()}

    def _reading(self, board: Board, team: str, challenge: Challenge, blank: _Reading) -> _Reading:
        key = team, challenge.name
        if not (history := board.history.get(key)):
            return blank
        known = self._read.get(key, blank)
        is_same_system = known.cell.system is blank.cell.system
        if is_same_system and history is known.history and board.proofs is known.proofs:
            return known
        if not is_same_system or history[: len(known.history)] != known.history:
            known = blank
        cell = extended(known.cell, challenge, history[len(known.history) :])
        self._read[key] = _Reading(history, board.proofs, cell, fix_of(board.spec, challenge, history, board.proofs))
        return self._read[key]

    def _dome(self, team: str, cells: tuple[Cell, ...], made: dict[tuple[Cell, ...], Dome]) -> Dome:
        if (known := self._domes.get(team)) and known.cells == cells:
            return known
        up = sum(cell.spells[-1].mark.state == "up" for cell in cells if cell.spells)
        return made.setdefault(cells, Dome(cells, up))


def extended(cell: Cell, challenge: Challenge, statuses: Iterable[Status]) -> Cell:
    """Returns a cell with the spells of these further statuses, and nothing else."""
    spells = list(cell.spells)
    for status in statuses:
        if status.is_void:
            spells = []
            continue
        mark = _shared(mark_of(challenge, status))
        # Alike results are merged, so that the page does not tell when a team pushed.
        if not spells or spells[-1].mark != mark:
            spells.append(Spell(status.round, mark))
    return Cell(cell.system, tuple(spells[-MAX_SPELLS:]))


@lru_cache(4096)
def _shared(mark: Mark) -> Mark:
    """Returns an equal mark that other spells may have too. A long course has over a hundred thousand."""
    return mark


def mark_of(challenge: Challenge, status: Status) -> Mark:
    tally = status.tally
    rest = tally.tries, tally.pending, tally.minute, status.provisional, challenge.has_rivals
    if not (share := tally.fraction):
        return Mark("down", tally.verdict.words, 0, 0, *rest)
    percent, earned = _worth(challenge.points.as_integer_ratio(), share.as_integer_ratio())
    return Mark("up" if tally.verdict is Verdict.ACCEPTED else "partly", tally.verdict.words, percent, earned, *rest)


@lru_cache(4096)
def _worth(points: tuple[int, int], share: tuple[int, int]) -> tuple[int, Number]:
    """Returns a share in percent, and what it earns. They come as ratios, since a Fraction is slow to hash."""
    return max(1, 100 * share[0] // share[1]), wording.number(Fraction(*points) * Fraction(*share))


def _explained(spec: ContestSpec, challenge: Challenge) -> System:
    return system_of(challenge)._replace(meaning=meaning_of(spec, challenge))


def own_system(challenge: Challenge, due: float) -> System:
    """Returns a challenge with one team's own due date, if it has a due date at all."""
    return system_of(challenge)._replace(due=challenge.due and due)


def system_of(challenge: Challenge) -> System:
    return System(
        challenge.name,
        challenge.title,
        challenge.description,
        challenge.language,
        wording.number(challenge.points),
        tuple((name, wording.number(amount)) for name, amount in challenge.produces.items() if amount),
        challenge.policy,
        challenge.has_rivals,
        challenge.due,
        wording.number(challenge.late_factor * 100),
        challenge.label,
        challenge.colour,
    )
