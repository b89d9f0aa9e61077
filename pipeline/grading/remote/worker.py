"""A worker: stays joined to the server's scheduler, and carries out its orders."""

import asyncio
import json
import logging
import secrets
import ssl
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import distributed
from distributed.comm.core import connect

from pipeline.background import BackgroundTasks
from pipeline.grading.cache import DiskCache
from pipeline.grading.local import LocalExecutor
from pipeline.grading.machines import Declined
from pipeline.grading.remote.cluster import NAME, Message, configure
from pipeline.grading.remote.supplies import Supplies
from pipeline.grading.worker_keys import REVOKED, Keys
from pipeline.grading.worker_toolchains import Offer, WorkerToolchains
from pipeline.kinds.jobs import JobTools
from pipeline.model.documents import encode
from pipeline.model.errors import BadInput, describe

log = logging.getLogger(__name__)


class _Portless(distributed.Worker):
    """Dask's worker with no port, for TLS or for HTTP. It only calls the scheduler, so it may be behind NAT."""

    listener: Any = SimpleNamespace(prefix="tls://")

    async def listen(self, *_: Any, **__: Any) -> None: ...

    def start_http_server(self, *_: Any, **__: Any) -> None: ...


class Worker(distributed.WorkerPlugin):
    name = NAME

    def __init__(self, name: str, local: LocalExecutor, toolchains: WorkerToolchains, cache: Path, files: DiskCache):
        self._name, self._local, self._toolchains, self._cache, self._files = name, local, toolchains, cache, files
        self._orders: dict[str, asyncio.Task[Any]] = {}

    async def work(self, keys: Keys) -> None:
        """Works for the server until it is cancelled, and waits for one that is away."""
        security, address, is_waiting = configure(keys), f"tls://{keys.address}", False
        # Only the server counts slots, and a proof takes none. Dask gets no limit of its own.
        options: Message = {"nthreads": 10_000, "memory_limit": 0, "local_directory": str(self._cache)}
        options |= {"security": security, "plugins": (self,), "extensions": {}, "death_timeout": 30}
        while True:
            try:
                # Dask's worker would try for ever, and never say why it fails.
                async with asyncio.timeout(10):
                    (await connect(address, 3, **security.get_connection_args("worker"))).abort()
                async with _Portless(address, contact_address=f"tls://{secrets.token_hex(12)}:0", **options) as node:
                    log.info("Working for the server at %s.", keys.address)
                    is_waiting = False
                    while node.status.name != "closed":
                        self._toolchains.check_still_fit()
                        await asyncio.sleep(0.25)
            except (OSError, RuntimeError) as error:
                if isinstance(error.__cause__, ssl.SSLCertVerificationError):
                    raise BadInput(REVOKED.format(address=keys.address)) from None
                if not is_waiting:
                    why = str(error.__cause__ or error).rpartition(": ")[2] or "It does not answer."
                    log.info("Waiting for the server at %s: %s", keys.address, why)
                is_waiting = True
                await asyncio.sleep(0.25)

    def setup(self, worker: distributed.Worker) -> None:
        self._node = worker
        worker.batched_stream.interval = 0
        self._toolchains.gaps.clear()

    def transition(self, key: Any, start: str, finish: str, **_: Any) -> None:
        """Stops an order that the server has released. Dask would let it run to its end."""
        if finish == "released" and key in self._orders:
            self._orders[key].cancel()

    async def perform(self, order: str, action: str, text: str) -> None:
        if self._node.state.tasks[order].state == "cancelled":
            return
        self._orders[order] = asyncio.create_task(self._run(order, text) if action == "run" else self._prove(text))
        try:
            with suppress(asyncio.CancelledError):
                self._tell(order, {"result": json.dumps(await self._orders[order])})
        except Exception as error:
            log.warning("A job failed, and goes back to the server: %s", error)
            self._tell(order, {"failure": describe(error)})
        finally:
            del self._orders[order]
            if not self._orders:
                self._local.rest()

    def _tell(self, order: str, message: Message) -> None:
        self._node.log_event(NAME, message | {"order": order})

    async def _prove(self, demand: str) -> Any:
        return encode(Offer(self._name, self._local.slots, await self._toolchains.compare(demand)))

    async def _run(self, order: str, text: str) -> Any:
        loop, scheduler = asyncio.get_running_loop(), self._node.scheduler

        async def call(question: Message) -> bytes:
            return bytes(await transfers.start(scheduler.ask(question=question | {"order": order}), may_fail=True))

        def ask(question: Message) -> bytes:
            return asyncio.run_coroutine_threadsafe(call(question), loop).result()

        tell, places = partial(self._tell, order), self._toolchains.servers_places
        supplies = Supplies(text, ask, tell, self._files, self._local.builds, places)
        async with aclosing(BackgroundTasks()) as transfers:
            result = await self._local.execute_in(JobTools(self._toolchains.sandboxes(), supplies), supplies.job)
        for why in supplies.lacks.values():
            raise Declined(why)
        self._toolchains.check_still_fit()
        return encode(result)
