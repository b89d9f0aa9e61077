"""`dome worker`: proves this machine, and then runs a server's jobs on it."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pipeline import conda, wording
from pipeline.cli import terminal
from pipeline.grading import worker_keys
from pipeline.grading.cache import DiskCache
from pipeline.grading.inventory import our_version
from pipeline.grading.remote.worker import Worker
from pipeline.grading.worker_toolchains import WorkerToolchains
from pipeline.model.errors import BadInput
from pipeline.model.limits import MIB
from pipeline.sandbox.pool import Pool
from pipeline.server import host

_FILES = 4096 * MIB
_SPARE_SANDBOXES = 2


def run(key_file: Path, name: str | None, without: Sequence[str], jobs: int | None) -> None:
    terminal.show_log()
    keys = worker_keys.read_file(key_file)
    if key_file.is_file() and key_file.stat().st_mode & 0o004:
        terminal.complain(f"Every user of this machine can read {key_file}. Run `chmod 600` on it.")
    host.check_programs()
    # The cache will hold private tests, and must exist for the sandboxes to hide it.
    cache = conda.cache_folder() / "worker"
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with host.sandboxes([cache]) as pool, suppress(asyncio.CancelledError):
        if not pool.cgroup:
            raise BadInput(f"A worker needs a cgroup to hold teams' code to its limits. {host.CGROUP_FIX}")
        asyncio.run(_work(keys, name or socket.gethostname(), without, jobs, pool, cache))


async def _work(
    keys: worker_keys.Keys, name: str, without: Sequence[str], jobs: int | None, pool: Pool, cache: Path
) -> None:
    host.cancel_on_signals()
    with host.executor(pool, jobs, cache / "builds", _SPARE_SANDBOXES) as local:
        terminal.say(f"Worker {name}: gitdome {our_version()}, {wording.count(local.slots, 'slot')}.")
        terminal.say("Proving its languages. Ctrl-C stops the worker.")
        toolchains = WorkerToolchains(local, host.fetch_toolchain, without)
        await toolchains.prove(())
        await Worker(name, local, toolchains, cache, DiskCache(cache / "files", _FILES)).work(keys)
