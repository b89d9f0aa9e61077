"""What the server, its scheduler and its workers have in common."""

import logging
from collections.abc import Iterator
from typing import Any

import dask.config
from distributed import Security, get_worker

from pipeline.grading.worker_keys import Keys
from pipeline.model.limits import MIB

# The name of our plugin on a worker, and of the topic of all that it tells the server.
NAME = "gitdome"
BATCH = 4 * MIB
Message = dict[str, Any]
_SETTINGS = {
    # The grader places a lost job again, since only it knows the order, and which machines may run that job.
    "scheduler.allowed-failures": 0,
    "scheduler.no-workers-timeout": "100ms",
    "scheduler.worker-ttl": "5s",
    # A cut link is given up after this time, which is the least that Dask takes.
    "comm.timeouts.tcp": "11s",
    # These would keep messages in memory, and measure what only a dashboard shows.
    "admin.low-level-log-length": 0,
    "diagnostics.computations.max-history": 0,
    "admin.tick.interval": "1s",
    "admin.system-monitor.interval": "1m",
    "worker.profile.enabled": False,
}


def configure(keys: Keys) -> Security:
    """Sets Dask up for this process, whatever the user's own settings for it are. Returns the settings for TLS."""
    dask.config.refresh(paths=[], env={})
    dask.config.set({f"distributed.{name}": value for name, value in _SETTINGS.items()})
    # We say in one line who came and went. These would repeat it, with tracebacks.
    for noisy in ("distributed", "distributed.client", "distributed.gc", "tornado.application"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    ours = {f"tls_{role}_cert": keys.identity for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=keys.trusted, **ours)


async def perform(order: str, action: str, text: str) -> None:
    """The only task that we give to Dask. Its result comes as an event, since no worker has a port to fetch it from."""
    worker: Any = get_worker().plugins[NAME]
    await worker.perform(order, action, text)


def next_batch(pieces: Iterator[bytes]) -> bytes:
    """Returns the next pieces as one message. Only the last batch is shorter than BATCH."""
    batch = bytearray()
    while len(batch) < BATCH and (piece := next(pieces, None)) is not None:
        batch += piece
    return bytes(batch)
