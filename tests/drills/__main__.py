"""Arguments name the drills to run, and SEED repeats the order and the moments of the kills.

With WORKER=1, those that would grade on the server alone have a worker do it.
"""

import os
import secrets
import shutil
import sys
import tempfile
from pathlib import Path

from tests.drills import assignment, burst, cheats, crashes, debian_image, load, network, outages
from tests.support.workers import ServerWithWorker

if os.environ.get("WORKER"):
    for module in (assignment, burst, cheats, load, outages):
        module.Server = ServerWithWorker
    # The first release has no such workers.
    burst.beside_the_first_release = burst.drill
seed = int(os.environ.get("SEED") or secrets.randbelow(10**6))
DRILLS = {
    "load": lambda scratch: load.drill(scratch, 1000, 60, most_seconds=3),
    "burst": lambda scratch: burst.beside_the_first_release(scratch, 1000, 5),
    "ssh": lambda scratch: burst.drill(scratch, 1000, 5, over_ssh=True),
    "assignment": lambda scratch: assignment.drill(scratch, 300, 60),
    "cheats": cheats.drill,
    "image": debian_image.drill,
    "hog": load.beside_a_hog,
    "disk": lambda scratch: outages.full_disk(scratch, 20),
    "database": lambda scratch: outages.absent_database(scratch, 60),
    "clock": outages.stepping_clock,
    "crashes": lambda scratch: crashes.drill(scratch, int(os.environ.get("KILLS") or 200), seed),
    "network": lambda scratch: network.drill(scratch, seed),
}
print(f"SEED={seed}", flush=True)
for name in sys.argv[1:] or DRILLS:
    # What a failed drill leaves is kept.
    scratch = tempfile.mkdtemp(prefix="dome-drill-")
    print(f"{name}: {DRILLS[name](Path(scratch))}", flush=True)
    shutil.rmtree(scratch)
