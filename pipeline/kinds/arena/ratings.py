"""What a match does to its players' ratings. Pure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction


@dataclass(frozen=True)
class Record:
    """One entry's."""

    entry: str
    rating: float
    doubt: float = 25 / 3
    played: int = 0


def share(ranks: Sequence[float], seat: int) -> Fraction:
    """Of its rivals, the part that it outranks. A tie counts half."""
    halves = sum(2 * (ranks[seat] < rank) + (ranks[seat] == rank) for rank in ranks) - 1
    return Fraction(halves, 2 * (len(ranks) - 1)) if len(ranks) > 1 else Fraction(1)


def _openskill(records: Sequence[Record], ranks: Sequence[float]) -> list[Record]:
    from openskill.models import PlackettLuce

    model = PlackettLuce()
    rated = model.rate([[model.rating(record.rating, record.doubt)] for record in records], list(map(float, ranks)))
    return [replace(record, rating=new.mu, doubt=new.sigma) for record, [new] in zip(records, rated, strict=True)]


def _elo(records: Sequence[Record], ranks: Sequence[float]) -> list[Record]:
    def moved(seat: int, own: Record) -> Record:
        chances = sum(1 / (1 + 10 ** ((rival.rating - own.rating) / 400)) for rival in records) - 0.5
        return replace(own, rating=own.rating + 32 * (float(share(ranks, seat)) - chances / (len(records) - 1)))

    return [moved(seat, record) for seat, record in enumerate(records)]


def _wins(records: Sequence[Record], ranks: Sequence[float]) -> list[Record]:
    """The percentage won, since not all play equally often."""
    return [
        replace(record, rating=(record.rating * record.played + 100 * float(share(ranks, seat))) / (record.played + 1))
        for seat, record in enumerate(records)
    ]


@dataclass(frozen=True)
class System:
    start: float
    _update: Callable[[Sequence[Record], Sequence[float]], list[Record]]

    def after(self, records: Sequence[Record], ranks: Sequence[float]) -> list[Record]:
        return [replace(record, played=record.played + 1) for record in self._update(records, ranks)]


SYSTEMS: Mapping[str, System] = {
    "openskill": System(25.0, _openskill),
    "elo": System(1000.0, _elo),
    "wins": System(50.0, _wins),
}
