"""Issues receipts, and knows which commit of each team counts for a round."""

import asyncio
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pipeline.model.records import MAIN, TRY, Receipt, Update
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.loops import Signal, persist
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.store.receipts import Receipts


@dataclass
class Registry:
    store: Receipts
    repos: TeamRepos
    timekeeper: Timekeeper
    changed: Signal
    starter: str
    # Stamped, but their ref is not yet known to have moved.
    pending: set[Receipt] = field(default_factory=set)
    # The confirmed pushes to `main`, by team, in order.
    _mains: dict[str, list[Receipt]] = field(default_factory=dict)
    _numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    async def recover(self) -> None:
        """Confirms the stamps whose ref moved before we stopped, and voids the rest."""
        confirmed, stamps = await self.store.confirmed(), await self.store.unconfirmed()
        self._numbers = itertools.count(1 + max((receipt.number for receipt in confirmed + stamps), default=0))
        for receipt in confirmed:
            self._list(receipt)
        newest = {(receipt.team, receipt.ref): receipt.number for receipt in confirmed}
        for stamp in stamps:
            # A newer receipt with the same commit is the push that really moved the ref.
            is_stale = stamp.number < newest.get((stamp.team, stamp.ref), 0)
            await (self.void(stamp) if is_stale else self.resolve(stamp))

    async def stamp(self, team: str, updates: Iterable[Update]) -> list[Receipt]:
        """Fixes the time and the round of a push, for good. Before the start there are no receipts."""
        stamps = []
        async with self.timekeeper.now() as now:
            clock = self.timekeeper.clock
            for update in updates:
                if update.new and clock.round:
                    counts = update.ref == MAIN and clock.deadline is not None
                    number = next(self._numbers)
                    stamp = Receipt(
                        number,
                        team,
                        update.ref,
                        update.new,
                        self._base(team, update),
                        now,
                        clock.round if counts else None,
                        round(now - clock.origin, 3),
                    )
                    await self.store.stamp(stamp)
                    stamps.append(stamp)
            self.pending.update(stamps)
        return stamps

    async def confirm(self, stamp: Receipt) -> None:
        async def write() -> None:
            await asyncio.to_thread(self.repos.pin, stamp)
            await self.store.confirm(stamp)

        self._list(stamp)
        await persist("confirm a receipt", write)
        self._drop(stamp)

    async def void(self, stamp: Receipt) -> None:
        await persist("void a stamp", lambda: self.store.void(stamp))
        self._drop(stamp)

    async def resolve(self, stamp: Receipt) -> bool:
        """For a stamp whose post-receive hook never came: the ref says whether the push happened."""
        moved = self.repos.tip(stamp.team, stamp.ref) == stamp.commit
        await (self.confirm(stamp) if moved else self.void(stamp))
        return moved

    def pushes(self, team: str) -> Sequence[Receipt]:
        return self._mains.get(team, [])

    def tip(self, team: str) -> str:
        """Where the team's `main` is, as far as receipts tell."""
        return self._mains[team][-1].commit if team in self._mains else self.starter

    def _base(self, team: str, update: Update) -> str:
        """A try of the very commit that is on `main` is about what that push changed."""
        is_again = update.ref == TRY and update.new == self.tip(team) and self.pushes(team)
        return self.pushes(team)[-1].base if is_again else self.tip(team)

    def counted(self, team: str, number: int) -> str:
        """The commit of the last push received before that round's deadline."""
        in_time = (push.commit for push in reversed(self.pushes(team)) if push.round and push.round <= number)
        return next(in_time, self.starter)

    async def wait_for_stamps(self, number: int) -> None:
        """A push that was stamped just in time may still be landing."""
        await self.changed.until(lambda: all(not stamp.round or stamp.round > number for stamp in self.pending))

    def _list(self, receipt: Receipt) -> None:
        if receipt.ref == MAIN:
            pushes = self._mains.setdefault(receipt.team, [])
            pushes.append(receipt)
            pushes.sort(key=lambda push: push.number)

    def _drop(self, stamp: Receipt) -> None:
        self.pending.discard(stamp)
        self.changed.send()
