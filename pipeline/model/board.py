"""The contest as one audience may see it."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pipeline.model.displays import Display
from pipeline.model.records import Clock, Event, Standing, Status
from pipeline.model.spec import ContestSpec
from pipeline.model.statements import Statement


@dataclass(frozen=True)
class Snapshot:
    """A round's standings, small enough to keep for every round. A team's seat is its index in each column."""

    # Each team's seat.
    seats: Mapping[str, int]
    # 0 for a team with no rank.
    ranks: Sequence[int]
    scores: Sequence[float]
    penalties: Sequence[int]
    # A column for each resource.
    levels: Mapping[str, Sequence[float]]

    @staticmethod
    def of(standings: Sequence[Standing], before: "Snapshot | None" = None) -> "Snapshot":
        rows = sorted(standings, key=lambda standing: standing.team)
        seats = {standing.team: seat for seat, standing in enumerate(rows)}
        resources = dict.fromkeys(name for row in rows for name in row.gauges)
        return Snapshot(
            before.seats if before and before.seats == seats else seats,
            array("i", (row.rank or 0 for row in rows)),
            array("d", (float(row.score) for row in rows)),
            array("i", (row.penalty for row in rows)),
            {
                name: array("f", (float(row.gauges[name].level) if name in row.gauges else 0 for row in rows))
                for name in resources
            },
        )


# By challenge and entry: whether it passes all the tests, and not just those that rounds drew. It has only the entries
# that may have been the first to fix their challenge.
Proofs = Mapping[tuple[str, str], bool]


@dataclass(frozen=True)
class FrozenBoard:
    """What the last freeze showed, from which its reveal begins."""

    standings: Snapshot
    # By team and challenge: the statuses that were ahead of its round, as the freeze came in the middle of the next.
    since: Mapping[tuple[str, str], Status]
    # By team and challenge: the points that the jury had added by then.
    grants: Mapping[tuple[str, str], Fraction]


@dataclass(frozen=True)
class Board:
    """The contest as one audience may see it.

    The timeline, history and displays may hold teams and challenges that `spec` does not list. Leave those out.
    """

    # Only the challenges that are open, and none before the start. A board that names nobody has no teams.
    spec: ContestSpec
    clock: Clock
    # The last round that has settled, and the last that is shown whole: an earlier one while it is frozen.
    closed: int
    round: int
    # The best first, with guests in their places and the disqualified last.
    standings: Sequence[Standing]
    # For each round from 0 to `round`.
    timeline: Sequence[Snapshot]
    # By team and challenge, oldest first. A tuple is replaced when it grows, so an unchanged one is the same object.
    history: Mapping[tuple[str, str], tuple[Status, ...]]
    # Each challenge's displays of the last round up to `round` that had any, and earlier ratings and matches.
    displays: Sequence[Display]
    # By challenge.
    statements: Mapping[str, Statement] = field(default_factory=dict)
    # Oldest first.
    announcements: Sequence[Event] = ()
    is_frozen: bool = False
    # While it is frozen, by team and challenge: how many attempts it hides.
    hidden: Mapping[tuple[str, str], int] = field(default_factory=dict)
    # After a thaw, and for the jury before it: the round after which it had been frozen.
    thawed_from: int | None = None
    at_freeze: FrozenBoard | None = None
    # Whether the standings take in attempts that came after `round`.
    is_ahead: bool = False
    # Given with `thawed_from`: the rounds that changed any standing. To find them in `timeline` would rank every round.
    moves: Sequence[int] = ()
    # The last round up to `round` that changed any standing, or 0.
    last_move: int = 0
    # By team and challenge: the points that the jury has added to the mark.
    grants: Mapping[tuple[str, str], Fraction] = field(default_factory=dict)
    proofs: Proofs = field(default_factory=dict)
    # Whether it leaves out all teams on purpose, as under `names = "none"`.
    hides_teams: bool = False

    def has_pending(self) -> bool:
        """Tells whether an attempt that met a judge error may yet change these standings."""
        keys = ((team.id, challenge.name) for team in self.spec.teams for challenge in self.spec.challenges)
        return any(self.history[key][-1].tally.pending for key in keys if key in self.history)
