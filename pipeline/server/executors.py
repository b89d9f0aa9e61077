"""Chooses where `serve` has its jobs run: on this machine, or on workers too."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from pipeline.grading.machines import Executor
from pipeline.model.state_folder import StateFolder
from pipeline.sandbox.pool import Pool
from pipeline.server import host

# A push needs one sandbox to build and two for its tests.
_SPARE_SANDBOXES = 3


@dataclass(frozen=True)
class GradingOptions:
    """The options of `serve` that say where jobs run."""

    jobs: int | None = None
    # The HOST:PORT at which workers join.
    workers: str | None = None
    prefers_workers: bool = False

    @asynccontextmanager
    async def executor(self, pool: Pool, paths: StateFolder) -> AsyncIterator[Executor]:
        with host.executor(pool, self.jobs, paths.builds, _SPARE_SANDBOXES) as local:
            if not self.workers:
                yield local
                return
            from pipeline.server.dask_scheduler import open_fleet

            async with open_fleet(self.workers, local, paths, self.prefers_workers) as fleet:
                yield fleet
