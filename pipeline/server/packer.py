"""Keeps the repositories of a running contest packed."""

import asyncio
from functools import partial

from pipeline.model.state_folder import StateFolder
from pipeline.repos import packing
from pipeline.state.faults import Faults

_PAUSE_SECONDS = 3600
_LARGE_FILES_PAUSE_SECONDS = 10


async def keep_packed(paths: StateFolder, faults: Faults) -> None:
    while True:
        await asyncio.sleep(_PAUSE_SECONDS)
        await faults.retry_or_record("pack the repositories", partial(packing.pack_untidy, paths))


async def keep_large_files_packed(paths: StateFolder, faults: Faults) -> None:
    """Packs the contest soon after a deploy that has brought much data."""
    while True:
        await asyncio.sleep(_LARGE_FILES_PAUSE_SECONDS)
        await faults.retry_or_record("pack the contest", partial(asyncio.to_thread, packing.pack_large_files, paths))
