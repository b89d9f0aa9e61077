"""The server's grader and scheduler with 100 stand-in workers, which are real but for their sandboxes."""

import asyncio
import logging
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from pipeline.grading.cache import BuildCache, DiskCache
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.grading.remote.worker import Worker
from pipeline.grading.worker_keys import KeyStore, read_file
from pipeline.grading.worker_toolchains import WorkerToolchains
from pipeline.kinds.builds import Build, Built
from pipeline.model.files import File, Tree
from pipeline.model.state_folder import StateFolder
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox.toolchains import toolchain
from pipeline.server import host
from pipeline.server.dask_scheduler import open_fleet
from tests.benchmarks.stage import verdict
from tests.support.servers import free_port

WORKERS, JOBS, JOB_SECONDS = 100, 1500, 1
# The share of the workers' time that goes to jobs.
TARGET = 0.9


class Excused(WorkerToolchains):
    async def _gap(self, pinned, servers):
        return ""


async def sleep_in_place_of(_, job):
    await asyncio.to_thread(lambda: [b"".join(file.pieces()) for file in job.files.values()])
    await asyncio.sleep(JOB_SECONDS)
    return Built(True, ())


async def stand_in(key):
    def one(name):
        cache = key.with_name(name)
        local = SimpleNamespace(slots=1, pool=None, builds=BuildCache(cache / "builds"))
        local.execute_in, local.rest = sleep_in_place_of, lambda: None
        return Worker(name, local, Excused(local, None, []), cache, DiskCache(cache / "files", 10**8))

    await asyncio.gather(*(one(f"worker-{number}").work(read_file(key)) for number in range(WORKERS)))


async def busy_share(paths, local):
    async with open_fleet(f"127.0.0.1:{free_port()}", local, paths, True) as fleet:
        (key := paths.root / "worker.key").write_text(KeyStore(paths).file_for_workers())
        with closing(Grader(fleet, None)) as grader, subprocess.Popen([sys.executable, "-m", __name__, key]) as others:
            try:
                async with asyncio.timeout(120):
                    while sum(each.slots for each in grader.executors[1:]) < WORKERS:
                        await asyncio.sleep(0.1)
                limits = LimitSettings().for_builds()

                def run(number):
                    # One in three is shown to a team, and each has a new file to fetch.
                    team = f"team{number % 300}"
                    request = (
                        JobRequest(Urgency.PUSH, team, team) if number % 3 == 0 else JobRequest(Urgency.ROUND, "/")
                    )
                    files = Tree({"main.c": File.of(b"%d" % number * 1000)})
                    return grader.runner(request)(Build(files, (), limits, toolchain(())))

                began, used = time.perf_counter(), time.process_time()
                await asyncio.gather(*map(run, range(JOBS)))
                return JOBS * JOB_SECONDS / WORKERS / (time.perf_counter() - began), (time.process_time() - used) / JOBS
            finally:
                others.kill()


def measure(scratch, _):
    logging.getLogger("pipeline.notices").setLevel(logging.ERROR)
    (paths := StateFolder(scratch)).run.mkdir()
    with host.sandboxes([]) as pool, host.executor(pool, 1, None) as local:
        share, cpu = asyncio.run(busy_share(paths, local))
    print(f"\n{WORKERS} stand-in workers, {JOBS} jobs of {JOB_SECONDS} s (target: {TARGET:.0%} busy)")
    print(f"  {share:.1%} busy   {cpu * 1000:.1f} ms of the server's CPU a job   {verdict(share >= TARGET)}")
    yield share >= TARGET


if __name__ == "__main__":
    asyncio.run(stand_in(Path(sys.argv[1])))
