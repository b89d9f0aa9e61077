"""Runs a list of tests as a chain of short jobs, so that no entry holds a core for long."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

C = TypeVar("C")
R = TypeVar("R")
# A job starts no new test after this long. It reports how far it got, and the next job goes on from there.
SLICE_SECONDS = 2.0
LARGEST_BATCH = 512


def cores() -> int:
    return len(os.sched_getaffinity(0))


def lanes(tests: int) -> int:
    """Returns how many parts of a series to run side by side. Each costs a sandbox, so it must have a few tests."""
    return max(1, min(cores(), -(-tests // 4), 4))


def one_slice(cases: Iterable[C], judge: Callable[[C], R], ends: Callable[[R], bool]) -> tuple[R, ...]:
    """Judges the cases of one job, at least one, until a result `ends` the series or the slice of time is over."""
    began = time.monotonic()
    results = []
    for case in cases:
        results.append(judge(case))
        if ends(results[-1]) or time.monotonic() - began > SLICE_SECONDS:
            break
    return tuple(results)


async def run_series(
    cases: Sequence[C], batch: Callable[[tuple[C, ...]], Awaitable[Sequence[R]]], ends: Callable[[R], bool], lanes: int
) -> list[R]:
    """Returns the results in order, up to the first that `ends` the series. `lanes` parts of it run side by side."""

    async def lane(part: Sequence[C]) -> list[R]:
        done: list[R] = []
        while len(done) < len(part) and not (done and ends(done[-1])):
            done += await batch(tuple(part[len(done) : len(done) + LARGEST_BATCH]))
        return done

    if lanes == 1 or len(cases) < 2:
        return await lane(cases)
    size = -(-len(cases) // lanes)
    running = [asyncio.create_task(lane(cases[start : start + size])) for start in range(0, len(cases), size)]
    results: list[R] = []
    try:
        for task in running:
            results += await task
            if ends(results[-1]):
                break
    finally:
        for task in running:
            if not task.cancel() and not task.cancelled():
                task.exception()  # What comes after the end does not matter, even if it failed.
    return results
