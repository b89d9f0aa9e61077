"""A team's attempts at a task, kept so that each is in memory once and is stored once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pipeline.model.records import Attempt


class Series(Sequence[Attempt]):
    """Attempts in the order of their receipts. It shares all but the last with the series that it continues."""

    __slots__ = ("_earlier", "_last", "_length")

    def __init__(self, earlier: Sequence[Attempt], last: Attempt) -> None:
        self._earlier, self._last, self._length = earlier, last, len(earlier) + 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Attempt]:
        later, rest = [self._last], self._earlier
        while type(rest) is Series:
            later.append(rest._last)
            rest = rest._earlier
        return iter([*rest, *reversed(later)])

    def __getitem__(self, index: Any) -> Any:
        return self._last if index == -1 else tuple(self)[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Series | tuple) and len(other) == self._length and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return repr(tuple(self))


def difference(old: Sequence[Attempt], new: Sequence[Attempt]) -> tuple[list[Attempt], list[int]]:
    """Returns the attempts that are new or have changed, and the receipts of those that count no longer."""
    gone = {each.receipt: each for each in old}
    added = [each for each in new if (was := gone.pop(each.receipt, None)) is not each and was != each]
    return added, list(gone)


def amended(old: Sequence[Attempt], added: Sequence[Attempt], withdrawn: Iterable[int] = ()) -> Sequence[Attempt]:
    """Returns the old attempts with these added or replaced, and those withdrawn. It is the inverse of `difference`."""
    if withdrawn or (old and added and added[0].receipt <= old[-1].receipt):
        by_receipt = {each.receipt: each for each in (*old, *added)}
        return tuple(by_receipt[receipt] for receipt in sorted(by_receipt.keys() - set(withdrawn)))
    for each in added:
        old = Series(old, each)
    return old
