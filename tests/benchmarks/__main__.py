"""Arguments are folders: debug challenges to use in place of the bundled ones, and ICPC packages."""

import sys
import tempfile
from pathlib import Path

from pipeline import bundled
from tests.benchmarks import arenas, commands, pushes, rounds, tasks

folders = [Path(folder).resolve() for folder in sys.argv[1:]]
packages = [folder for folder in folders if (folder / "problem.yaml").exists()]
systems = [folder for folder in folders if folder not in packages] or bundled.systems()
met = []
for benchmark, inputs in ((pushes, systems), (rounds, systems), (tasks, packages), (arenas, None), (commands, systems)):
    with tempfile.TemporaryDirectory(prefix="dome-bench-") as scratch:
        met += benchmark.measure(Path(scratch), inputs)
sys.exit(0 if all(met) else 1)
