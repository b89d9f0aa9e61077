"""With folders as arguments, those challenges are used in place of the bundled ones."""

import sys
import tempfile
from pathlib import Path

from pipeline import bundled
from tests.benchmarks import commands, pushes, rounds

challenges = [Path(folder).resolve() for folder in sys.argv[1:]] or bundled.systems()
met = []
for benchmark in (pushes, rounds, commands):
    with tempfile.TemporaryDirectory(prefix="dome-bench-") as scratch:
        met += benchmark.measure(Path(scratch), challenges)
sys.exit(0 if all(met) else 1)
