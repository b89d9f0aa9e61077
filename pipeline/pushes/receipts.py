"""Issues receipts. This is where a push is timed."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pipeline.background import Signal, both
from pipeline.model.records import MAIN, TRY, Receipt, Update
from pipeline.repos.teams import TeamRepos
from pipeline.rounds import clock as clocks
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.store.receipts import ReceiptStore


@dataclass(frozen=True)
class Arrival:
    """When a push was all there, and what that makes of it."""

    team: str
    time: float
    # The number of the deployment that was in force.
    deployment: int
    # One for `main` and one for `try`, if it moves them. Before the start there are none. They have no base yet.
    stamps: tuple[Receipt, ...]


@dataclass
class ReceiptIssuer:
    """Stamps each push as it arrives. A stamp is journalled before git moves its ref, and then becomes a receipt."""

    state: ContestState
    timekeeper: Timekeeper
    store: ReceiptStore
    repos: TeamRepos
    faults: Faults
    # By number: the stamps whose ref is not yet known to have moved. The signal is sent when one leaves.
    _landing: dict[int, Receipt] = field(default_factory=dict)
    _landed: Signal = field(default_factory=Signal)
    _last_number: int = 0
    # By team and ref: the number of the newest receipt at this launch.
    _newest: dict[tuple[str, str], int] = field(default_factory=dict)

    async def recover(self) -> None:
        """Confirms the stamps whose ref moved before we stopped, and voids the rest."""
        confirmed, stamps = await self.store.newest(), await self.store.unconfirmed()
        # A freeze shows the receipts up to a number, so that number must not come again even if its push was refused.
        self._last_number = max([self.state.clock.freeze_receipt, *(each.number for each in confirmed + stamps)])
        # The latest may have been confirmed a moment before it was pinned.
        for receipt in confirmed:
            with self.faults.containing(f"confirm receipt {receipt.number}"):
                self.repos.pin(receipt)
        self._newest = {(receipt.team, receipt.ref): receipt.number for receipt in confirmed}
        for stamp in stamps:
            # A newer receipt with the same commit is the push that really moved the ref.
            if self._is_overtaken(stamp):
                await self.void(stamp)
            elif await self.resolve(stamp):
                self._newest[stamp.team, stamp.ref] = stamp.number

    def arrive(
        self,
        team: str,
        updates: Sequence[Update],
        at: float | None = None,
        keep: Callable[[Arrival], None] = lambda _: None,
    ) -> asyncio.Future[Arrival]:
        """Fixes the time and the round of a push as of `at` or now, for good. That round then waits for it.

        `keep` is called before the clock moves on. Each stamp must be confirmed, voided or withdrawn in the end.
        """

        def as_of(time: float) -> Arrival:
            clock, deployment, stamps = self.state.clock, self.state.deployment.number, []
            for update in updates:
                if update.ref in (MAIN, TRY) and update.new and clock.round:
                    self._last_number = number = self._last_number + 1
                    counts_for = clock.round if update.ref == MAIN and clock.deadline is not None else None
                    elapsed = clocks.elapsed(clock, time)
                    stamps.append(
                        Receipt(number, team, update.ref, update.new, "", time, counts_for, elapsed, deployment)
                    )
            keep(arrival := Arrival(team, time, deployment, tuple(stamps)))
            self._landing |= {stamp.number: stamp for stamp in stamps}
            return arrival

        return self.timekeeper.mark(as_of, at)

    def arrive_again(self, arrival: Arrival) -> Arrival | None:
        """Takes up a push that had arrived when we stopped, after `recover`. Returns what is left to land, if any."""
        self._last_number = max(self._last_number, *(stamp.number for stamp in arrival.stamps))
        left = {
            stamp.number: stamp
            for stamp in arrival.stamps
            if not self._is_overtaken(stamp) and (not stamp.round or stamp.round > self.state.history.last.number)
        }
        self._landing |= left
        return replace(arrival, stamps=tuple(left.values())) if left else None

    async def journal(self, arrival: Arrival) -> list[Receipt]:
        """Completes the stamps of a push whose turn has come, and stores them. It waits out a database that is away."""
        stamps = [replace(stamp, base=self._base(stamp)) for stamp in arrival.stamps]
        for stamp in stamps:
            await self.faults.retry("store a push's stamp", partial(self.store.stamp, stamp))
        return stamps

    def withdraw(self, arrival: Arrival) -> None:
        """Gives up a push whose stamps were never journalled."""
        for stamp in arrival.stamps:
            self._drop(stamp)

    async def confirm(self, stamp: Receipt) -> None:
        async def write() -> None:
            await both(asyncio.to_thread(self.repos.pin, stamp), self.store.confirm(stamp))

        self.state.add_push(stamp)
        await self.faults.retry_or_record(f"confirm receipt {stamp.number}", write)
        self._drop(stamp)

    async def void(self, stamp: Receipt) -> None:
        await self.faults.retry_or_record(f"void receipt {stamp.number}", lambda: self.store.void(stamp))
        self._drop(stamp)

    async def resolve(self, stamp: Receipt) -> bool:
        """Confirms a stamp if its ref has moved, and else voids it. Returns whether it was confirmed."""
        read_tip = partial(asyncio.to_thread, self.repos.tip, stamp.team, stamp.ref)
        moved = await self.faults.retry(f"read the ref of receipt {stamp.number}", read_tip) == stamp.commit
        await (self.confirm(stamp) if moved else self.void(stamp))
        return moved

    def last_number(self) -> int:
        """Returns the number of the last stamp. While the clock is held, all that has arrived by its time has one."""
        return self._last_number

    def landing(self) -> list[Receipt]:
        """Returns the stamps of the pushes that have arrived, and have not yet got a receipt or been refused."""
        return list(self._landing.values())

    def is_landing(self, team: str) -> bool:
        return any(stamp.team == team for stamp in self._landing.values())

    def tip(self, team: str) -> str:
        """Returns the commit of the team's `main`, as far as receipts tell."""
        pushes = self.state.pushes.of(team)
        return pushes[-1].commit if pushes else self.state.deployments.starter(team)

    async def wait_for(self, arrival: Arrival) -> None:
        """Waits until that push has landed or failed."""
        await self._landed.until(lambda: all(stamp.number not in self._landing for stamp in arrival.stamps))

    async def wait_for_stamps(self, number: int) -> None:
        """Waits until each push that was stamped for that round, or an earlier one, has landed or failed."""
        await self._landed.until(lambda: not self._is_landing_for(number))

    async def wait_for_arrivals(self) -> None:
        """Waits until each push that has arrived by now has landed or failed."""
        last = await self.timekeeper.mark(lambda _: self.last_number())
        await self._landed.until(lambda: all(number > last for number in self._landing))

    def is_landing_for_a_closed_round(self) -> bool:
        return self._is_landing_for(self.state.clock.round - 1)

    def _is_landing_for(self, number: int) -> bool:
        """Tells whether a push that counts for that round, or for an earlier one, has yet to land."""
        return any(stamp.round and stamp.round <= number for stamp in self._landing.values())

    def _base(self, stamp: Receipt) -> str:
        """Returns the commit that a push is compared with, to find what it changed. That is the team's `main`.

        A push to `try` of the very commit on `main` would change nothing, so it takes the base of that earlier push.
        """
        pushes = self.state.pushes.of(stamp.team)
        is_try_of_main = pushes and stamp.ref == TRY and stamp.commit == pushes[-1].commit
        return pushes[-1].base if is_try_of_main else self.tip(stamp.team)

    def _is_overtaken(self, stamp: Receipt) -> bool:
        return stamp.number <= self._newest.get((stamp.team, stamp.ref), 0)

    def _drop(self, stamp: Receipt) -> None:
        self._landing.pop(stamp.number, None)
        self._landed.send()
