"""Starts Dask's scheduler for `serve --workers`, and looks after it."""

import asyncio
import json
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from distributed import Client

from pipeline.background import BackgroundTasks
from pipeline.grading.local import LocalExecutor
from pipeline.grading.remote.cluster import configure
from pipeline.grading.remote.fleet import Fleet
from pipeline.grading.worker_keys import Keys, KeyStore
from pipeline.model.errors import BadInput, describe
from pipeline.model.state_folder import StateFolder
from pipeline.server import host

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_fleet(
    address: str, local: LocalExecutor, paths: StateFolder, prefers_workers: bool
) -> AsyncIterator[Fleet]:
    """Yields the server's fleet, once the scheduler listens. While that is away later, the server grades alone."""
    (store := KeyStore(paths)).open_at(address)
    async with aclosing(BackgroundTasks()) as tasks:
        fleet, has_started = Fleet(local, tasks, prefers_workers), asyncio.get_running_loop().create_future()
        tasks.start(_keep_running(store, paths.run, fleet, has_started))
        await has_started
        host.tell(f"Workers join at {address}. `dome credentials --worker` prints the file that they need.")
        yield fleet


async def _keep_running(store: KeyStore, folder: Path, fleet: Fleet, has_started: asyncio.Future[None]) -> None:
    while True:
        try:
            async with AsyncExitStack() as stack:
                process, client = await _start(keys := store.of_the_server(), folder, stack)
                if not has_started.done():
                    has_started.set_result(None)
                fleet.note = ""
                session = await stack.enter_async_context(aclosing(BackgroundTasks()))
                following = session.start(fleet.follow(client), may_fail=True)
                while store.of_the_server() == keys:
                    if process.returncode is not None:
                        raise OSError(f"It stopped with status {process.returncode}.")
                    if (await asyncio.wait([following], timeout=0.2))[0]:
                        raise OSError("It does not answer.")
                log.info("The workers' file is revoked. Each worker needs the new one.")
        except Exception as error:
            if not has_started.done():
                has_started.set_exception(error)
                return
            if not fleet.note:
                log.warning("Grading goes on without workers until their scheduler is back. %s", describe(error))
            fleet.note = f"The workers' scheduler is being started again. {describe(error)}"
            await asyncio.sleep(1)


async def _start(keys: Keys, folder: Path, stack: AsyncExitStack) -> tuple[asyncio.subprocess.Process, Client]:
    """Starts a scheduler, which ends with the stack or with us, even by `kill -9`. It holds nothing worth saving."""
    process = await asyncio.create_subprocess_exec(
        *("setpriv", "--pdeathsig", "KILL", sys.executable, "-Pm", "pipeline.grading.remote.scheduler"),
        cwd=folder,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    client = None

    async def stop() -> None:
        with suppress(ProcessLookupError):
            process.kill()
        if client:
            with suppress(OSError):
                await client.close(timeout=1)
        await process.wait()

    stack.push_async_callback(stop)
    assert process.stdin
    assert process.stdout
    process.stdin.write(json.dumps(asdict(keys)).encode())
    process.stdin.close()
    if (line := await process.stdout.readline()) != b"\n":
        reason = line.decode().strip() or "the scheduler did not start"
        raise BadInput(f"Cannot listen for workers on {keys.address}: {reason}. Choose another address for --workers.")
    client = Client(f"tls://{keys.address}", security=configure(keys), asynchronous=True, set_as_default=False)
    await client
    # Dask would hold each message back for 10 ms, to send it with others.
    assert client.scheduler_comm
    client.scheduler_comm.interval = 0
    return process, client
