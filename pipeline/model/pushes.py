"""The confirmed pushes to each team's `main`."""

import bisect
import math
import sys
from collections.abc import Iterable, Sequence

from pipeline.model.records import MAIN, Receipt


class Pushes:
    def __init__(self, receipts: Iterable[Receipt] = ()) -> None:
        self._by_team: dict[str, list[Receipt]] = {}
        for receipt in sorted(receipts, key=lambda push: push.number):
            if receipt.ref == MAIN:
                self._by_team.setdefault(receipt.team, []).append(receipt)

    def add(self, receipt: Receipt) -> None:
        if receipt.ref == MAIN:
            # The list is replaced and not changed, since threads may be reading the old one.
            pushes = list(self.of(receipt.team))
            bisect.insort(pushes, receipt, key=lambda push: push.number)
            self._by_team[receipt.team] = pushes

    def of(self, team: str) -> Sequence[Receipt]:
        """Returns a team's pushes, in the order of their receipts."""
        return self._by_team.get(team, ())

    def counted(self, team: str, number: int, due: float = math.inf) -> str | None:
        """Returns the commit of the team's last push that was received before that round's deadline, and by `due`."""
        pushes = self.of(team)
        counting = (pushes[index] for index in reversed(range(bisect.bisect_right(pushes, number, key=_round))))
        return next((push.commit for push in counting if push.time <= due), None)

    def between(self, team: str, after: int, last: int) -> Sequence[Receipt]:
        """Returns a team's pushes that count for the rounds after one, up to and including another."""
        pushes = self.of(team)
        if not pushes or _round(pushes[-1]) <= after:
            return ()
        return pushes[bisect.bisect_right(pushes, after, key=_round) : bisect.bisect_right(pushes, last, key=_round)]


def _round(push: Receipt) -> int:
    """Returns a push's round as a sort key. A push to `main` with no round came after the end, and so sorts last."""
    return push.round or sys.maxsize
