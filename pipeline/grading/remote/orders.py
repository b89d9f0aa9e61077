"""An order is a task for Dask on one worker: a toolchain to prove, or a job to run."""

import asyncio
import json
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from distributed import Client

from pipeline.grading.cache import DiskCache
from pipeline.grading.machines import Declined, Lost
from pipeline.grading.packing import checked_key
from pipeline.grading.remote.cluster import BATCH, NAME, Message, next_batch, perform
from pipeline.model.files import File
from pipeline.model.streams import ScratchFile


class Orders:
    """Gives orders to workers, and serves each one's requests for files and builds until its result comes."""

    def __init__(self, client: Client, builds: DiskCache) -> None:
        self._client, self._builds = client, builds
        self._scheduler: Any = client.scheduler
        self._open: dict[str, asyncio.Queue[Message]] = {}
        client.subscribe_topic(NAME, self._hear)

    def _hear(self, event: tuple[float, Message]) -> None:
        if messages := self._open.get(event[1]["order"]):
            messages.put_nowait(event[1])

    async def give(self, worker: str, action: str, text: str, files: Mapping[str, File]) -> Any:
        """Returns the result, or raises Lost if Dask ends the task without one. Cancelling the call stops the task."""
        if self._client.status != "running":
            raise Lost
        order = f"order-{secrets.token_hex(12)}"
        task = self._client.submit(perform, order, action, text, key=order, workers=[worker])
        messages = self._open[order] = asyncio.Queue()
        (end := asyncio.ensure_future(task.exception())).add_done_callback(lambda _: messages.put_nowait({}))
        try:
            return await self._attend(order, messages, files)
        finally:
            del self._open[order]
            end.cancel()
            task.release()

    async def _attend(self, order: str, messages: asyncio.Queue[Message], files: Mapping[str, File]) -> Any:
        pieces: Iterator[bytes] = iter(())
        # The end of one build comes by another connection than the start of the next, so the two may cross.
        uploads: dict[str, ScratchFile] = defaultdict(ScratchFile)
        while message := await messages.get():
            match message:
                case {"result": result}:
                    return json.loads(result)
                case {"failure": why}:
                    raise Declined(why)
                case {"files": ids}:
                    pieces = (piece for blob in ids if files[blob].size for piece in files[blob].pieces())
                case {"build": key}:
                    stored = await asyncio.to_thread(self._builds.read_pieces, checked_key(key))
                    pieces = stored or iter(())
                case {"built": key, "batch": batch}:
                    await asyncio.to_thread(uploads[key].extend, [batch])
                    if len(batch) < BATCH:
                        await asyncio.to_thread(self._builds.write_pieces, checked_key(key), uploads.pop(key))
                        continue
            data = await asyncio.to_thread(next_batch, pieces)
            with suppress(OSError, RuntimeError):  # The scheduler is gone, so the task ends too.
                await self._scheduler.answer(order=order, data=data, reply=False)
        raise Lost
