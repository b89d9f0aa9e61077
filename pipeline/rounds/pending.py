"""Judges again the attempts that met a judge error."""

import asyncio
import logging
from dataclasses import dataclass
from functools import partial

from pipeline.grading.order import Urgency, Want
from pipeline.model.records import Receipt
from pipeline.rounds.loops import Tasks, persist
from pipeline.rounds.situation import Situation
from pipeline.store.receipts import Receipts

# After each of these pauses, before the last round settles, and at the next start.
RETRY_SECONDS = (60, 300, 900)
log = logging.getLogger(__name__)


@dataclass
class Pending:
    situation: Situation
    store: Receipts
    tasks: Tasks

    def all(self) -> dict[tuple[Receipt, str], str]:
        return self.situation.attempts.failures(self.situation.releases.editions)

    def add(self, push: Receipt, name: str, reason: str) -> None:
        log.error("Receipt %d of %s is pending on %s. %s", push.number, push.team, name, reason)
        self.tasks.start(self._retry_later(push, name))

    async def retry_all(self, want: Want) -> None:
        await asyncio.gather(*(self.reply_again(push, name, want) for push, name in self.all()))

    async def reply_again(self, push: Receipt, name: str, want: Want) -> None:
        """Judges the attempt as things stand, and amends what its receipt says."""
        sitting = self.situation.sitting(push.round or 0)
        if name in sitting.challenges:
            await self.store.amend(push, name, await self.situation.attempts.reply(sitting, push, name, want))

    async def _retry_later(self, push: Receipt, name: str) -> None:
        for pause in RETRY_SECONDS:
            await asyncio.sleep(pause)
            if (push, name) in self.all():
                want = Want(Urgency.LATER, push.team)
                await persist("judge an attempt again", partial(self.reply_again, push, name, want))
