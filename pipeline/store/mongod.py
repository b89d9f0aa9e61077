"""The private MongoDB server: no port, and a socket that only its owner can reach."""

import asyncio
import fcntl
import logging
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from pipeline import conda
from pipeline.model.errors import JudgeError

PACKAGES = ("mongodb 8.0.*",)
NO_AVX = "This processor cannot run MongoDB, which needs AVX. Point `serve --mongo URL` at a server elsewhere."
log = logging.getLogger(__name__)


def program() -> Path:
    return conda.prefix(PACKAGES) / "bin/mongod"


@asynccontextmanager
async def private_server(folder: Path) -> AsyncIterator[str]:
    """Yields its URL. It is started again if it dies, and it stops when we do, even by `kill -9`."""
    # Both ends name the socket through /proc, since its real path may be past the limit of 107 bytes.
    handle = os.open(folder, os.O_RDONLY)
    # mongod inherits the lock, so this waits for one that is still shutting down.
    await asyncio.to_thread(fcntl.flock, handle, fcntl.LOCK_EX)
    address = f"/proc/self/fd/{handle}/mongo.sock"
    process: asyncio.subprocess.Process | None = None

    async def start() -> None:
        nonlocal process
        (folder / "mongo.sock").unlink(missing_ok=True)
        process = await asyncio.create_subprocess_exec(
            *("setpriv", "--pdeathsig", "TERM", program(), "--dbpath", folder),
            *("--bind_ip", address, "--nounixsocket", "--wiredTigerCacheSizeGB", "0.25"),
            *("--logpath", folder / "mongod.log", "--logappend", "--quiet"),
            *("--setParameter", "diagnosticDataCollectionEnabled=false"),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            pass_fds=[handle],
            start_new_session=True,
        )
        while process.returncode is None:
            with suppress(FileNotFoundError, ConnectionRefusedError):
                (await asyncio.open_unix_connection(address))[1].close()
                return
            await asyncio.sleep(0.02)
        if process.returncode == -signal.SIGILL:
            raise JudgeError(NO_AVX)
        raise JudgeError(f"MongoDB stopped with status {process.returncode}. See {folder / 'mongod.log'}.")

    async def keep_alive() -> None:
        while process:
            log.warning("MongoDB stopped with status %d. Starting it again.", await process.wait())
            await asyncio.sleep(1)
            with suppress(JudgeError):
                await start()

    keeper = None
    try:
        await start()
        keeper = asyncio.create_task(keep_alive())
        yield f"mongodb://{quote(address, safe='')}"
    finally:
        if keeper:
            keeper.cancel()
        if process and process.returncode is None:
            process.terminate()
            await process.wait()
        os.close(handle)
