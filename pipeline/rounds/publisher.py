"""Keeps the ledger and the site in step with MongoDB. Both can be redone from it at any time."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from pipeline.model.board import Board
from pipeline.model.files import Tree
from pipeline.repos.ledger import Ledger
from pipeline.rounds.loops import Signal, persist
from pipeline.rounds.scheduler import Scheduler
from pipeline.store.receipts import Receipts

log = logging.getLogger(__name__)


@dataclass
class Publisher:
    scheduler: Scheduler
    receipts: Receipts
    ledger: Ledger
    seed: str
    write_site: Callable[[Board, Tree], None]
    changed: Signal
    # The round on the site, and the open round and deadline that the site shows with it.
    _shown: tuple[int, int, float | None] = (-1, 0, None)

    async def run(self) -> None:
        while True:
            await self.changed.until(self._is_behind)
            await persist("publish the standings", self.publish)

    async def until_published(self, number: int, open_round: int) -> None:
        await self.changed.until(lambda: self._shown[0] >= number and self._shown[1] >= open_round)

    def rebuild(self) -> None:
        self._shown = -1, 0, None
        self.changed.send()

    def _is_behind(self) -> bool:
        settled, clock = self.scheduler.settled.number, self.scheduler.timekeeper.clock
        # A round that is sealed will be published in a moment, with the new deadline.
        is_settling = clock.round > settled + 1
        return self._shown[0] < settled or (not is_settling and self._shown[1:] != (clock.round, clock.deadline))

    async def publish(self) -> None:
        number = self.scheduler.settled.number
        store = self.scheduler.store
        board = await store.board(number)

        async def record() -> None:
            # Round 0 is recorded again when the contest is changed before its start.
            for each in range(self.ledger.last_round() + 1 if number else 0, number + 1):
                known = board if each == number else await store.board(each)
                await asyncio.to_thread(
                    self.ledger.record, known, await store.one(each), await self.receipts.of_round(each), self.seed
                )

        # Both run to their end, so that a retry never meets a thread of this try.
        site = asyncio.to_thread(lambda: self.write_site(board, Tree()))
        for result in await asyncio.gather(record(), site, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
        if 0 <= self._shown[0] < number:
            log.info("Round %d of %d is published.", number, board.terms.schedule.rounds)
        self._shown = number, board.clock.round, board.clock.deadline
        self.changed.send()
        self.scheduler.rehearse_soon()
