"""Keeps the files of the matches within their budget."""

import asyncio

from pipeline.model import on_show
from pipeline.publishing.boards import Boards
from pipeline.state.faults import Faults
from pipeline.store.attachments import AttachmentStore

_PAUSE_SECONDS = 60
# For matches against the house, and those of an arena's first round, which has not stated its budget yet.
_LEAST_ROOM = 512 << 20


async def keep_to_budget(attachments: AttachmentStore, boards: Boards, faults: Faults) -> None:
    async def trim() -> None:
        frozen = (await boards.shown_results()).history.displays
        latest = boards.results().history.displays
        room = on_show.room_for_the_open_round(latest) or _LEAST_ROOM
        await asyncio.to_thread(lambda: attachments.trim(set(on_show.file_ids([*frozen, *latest])), room))

    while True:
        await asyncio.sleep(_PAUSE_SECONDS)
        await faults.retry_or_record("delete old replays", trim)
