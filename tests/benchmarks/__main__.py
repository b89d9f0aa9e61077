"""Runs the benchmarks that the arguments name, or all.

A folder is a debug challenge in place of the bundled ones, or an ICPC package. A language's name narrows `languages`.
"""

import importlib
import sys
import tempfile
from pathlib import Path

from pipeline import bundled
from pipeline.demo import samples
from pipeline.kinds.languages import LANGUAGES

NAMES = (
    "pushes",
    "rush",
    "rounds",
    "tasks",
    "statements",
    "suites",
    "memory",
    "languages",
    "arenas",
    "ladders",
    "engines",
    "battles",
    "workers",
    "fleet",
    "site",
    "players",
    "board",
    "crowds",
    "commands",
    "course",
    "submissions",
    "open_pages",
    "package",
    "desk",
    "signups",
    "importing",
)
folders = [Path(word).resolve() for word in sys.argv[1:] if word not in (*NAMES, *LANGUAGES)]
packages = [folder for folder in folders if (folder / "problem.yaml").exists()]
given = [folder for folder in folders if folder not in packages]
systems = given or [path for path in bundled.systems() if not samples.lacking(path)]
# Hundreds of different entries in a language that builds slowly would take many minutes to grade.
quick = given or [bundled.CHALLENGES / name for name in ("oxygen", "cooling", "airlock")]
inputs = {"pushes": systems, "rounds": quick, "tasks": packages, "crowds": systems, "commands": quick}
inputs["statements"] = packages
inputs["languages"] = [word for word in sys.argv[1:] if word in LANGUAGES]
met = []
for name in [word for word in sys.argv[1:] if word in NAMES] or NAMES:
    with tempfile.TemporaryDirectory(prefix="dome-bench-") as scratch:
        met += importlib.import_module(f"tests.benchmarks.{name}").measure(Path(scratch), inputs.get(name))
sys.exit(0 if all(met) else 1)
