"""Prints the timeline of the reactor's processor."""

import sys
from itertools import groupby

from jobs import Job
from scheduler import Scheduler


def main():
    lines = filter(None, map(str.split, sys.stdin))
    jobs = [Job(order, *words) for order, words in enumerate(lines)]
    tick = 0
    for job, run in groupby(Scheduler(jobs).run()):
        length = len(list(run))
        print(f"{tick}-{tick + length - 1} {job.name if job else '(idle)'}")
        tick += length
    stuck = [job.name for job in jobs if job.awaited]
    print(" ".join(["stuck:", *stuck]) if stuck else "all done")


main()
