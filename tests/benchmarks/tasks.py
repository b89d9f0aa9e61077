"""Judging tasks on one core, compile included and cache off, against problemtools, which has no sandbox."""

import os
import random
import shutil
import subprocess
import sys
import tracemalloc
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from pipeline.kinds.task import tokens
from tests.benchmarks.stage import BARE_ENV, timed, verdict
from tests.support.commands import DOME
from tests.support.contests import write

VERIFY = [Path(sys.executable).with_name("verifyproblem")]
SUM = '#include <stdio.h>\nint main() { long a, b; scanf("%ld%ld", &a, &b); printf("%ld\\n", a + b); }\n'
# What `dome grade` needs of others' code before it can read a package. It ends as `dome` does, with no teardown.
LIBRARIES = """
import gc, os; gc.disable(); os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
import asyncio, pydantic, typer, yaml
pydantic.create_model("Settings", name=str)
print("imported", flush=True); os._exit(0)
"""
CPP = (".cpp", ".cc")


def measure(scratch, packages):
    print("\nTasks on one core, against problemtools")
    yield from _tiny_tests(scratch)
    yield from _archive(scratch, packages)
    yield from _comparison(scratch)


def _on_one_core(argv, must_say):
    core = max(os.sched_getaffinity(0))
    line = ["taskset", "--cpu-list", str(core), *map(str, argv)]
    done = subprocess.run(line, env=BARE_ENV | {"HOME": str(Path.home())}, capture_output=True, text=True)
    assert must_say in done.stdout, done.stdout + done.stderr


def _report(label, ours, theirs, target):
    ratio = theirs / ours
    figures = f"{ours:7.2f} s   problemtools {theirs:7.2f} s   {ratio:5.2f} times as fast"
    print(f"  {label:<34} {figures} (target: {target:g})   {verdict(ratio >= target)}")
    return ratio >= target


def _tiny_tests(scratch):
    chance = random.Random(1)
    files = {"problem.yaml": "name: Sum\n", "submissions/accepted/sum.c": SUM}
    for number in range(500):
        a, b = chance.randrange(10**9), chance.randrange(10**9)
        path = f"data/{'secret' if number else 'sample'}/{number:03}"
        files |= {f"{path}.in": f"{a} {b}\n", f"{path}.ans": f"{a + b}\n"}
    folder = write(scratch / "sum", files)
    grade = [*DOME, "grade", folder, folder / "submissions/accepted/sum.c", "--no-cache", "--jobs", "1"]
    bare = [sys.executable, "-IS", Path(__file__).with_name("bare_tests.py"), folder, scratch]
    libraries = [sys.executable, "-c", LIBRARIES]
    ours, theirs, floor, imports = [], [], [], []
    for _ in range(5):
        # A machine's speed drifts, so each of their runs lies between two of ours.
        ours.append(timed(_on_one_core, grade, "500 of 500 tests pass"))
        theirs.append(timed(_on_one_core, [*VERIFY, folder, "--parts", "submissions"], "sum.c (C) OK: AC"))
        ours.append(timed(_on_one_core, grade, "500 of 500 tests pass"))
        floor.append(timed(_on_one_core, bare, "500 pass"))
        imports.append(timed(_on_one_core, libraries, "imported"))
    yield _report("a C solution, 500 tiny tests", median(ours), median(theirs), 6)
    ratios = [2 * each / (before + after) for each, before, after in zip(theirs, ours[::2], ours[1::2], strict=True)]
    print(f"  {'':<34} from {min(ratios):.1f} to {max(ratios):.1f} times in single runs")
    for label, least in (
        ("the floor: bare processes", median(floor)),
        ("with our libraries' imports", median(floor) + median(imports)),
    ):
        print(f"  {label:<34} {least:7.2f} s   {median(theirs) / least:.1f} times")


def _archive(scratch, packages):
    if not packages:
        print("  an archive of C++ solutions: not measured. Name ICPC packages in CHALLENGES.")
        return
    ours = theirs = count = 0
    for package in packages:
        folder = shutil.copytree(package, scratch / package.name, symlinks=True)
        for solution in folder.glob("submissions/*/*"):
            count += solution.suffix in CPP
            if solution.suffix not in CPP:
                shutil.move(solution, scratch / f"other-{random.random()}")
        ours += timed(_on_one_core, [*DOME, "check", folder], "Expected")
        theirs += timed(_on_one_core, [*VERIFY, folder, "--parts", "submissions"], "Submission results")
    yield _report(f"{count} C++ solutions in {len(packages)} packages", ours, theirs, 2)


def _comparison(scratch):
    """The outputs differ from the answers throughout, so that no shortcut for equal files applies."""
    validator = Path(find_spec("problemtools").origin).with_name("support") / "default_validator"
    chance = random.Random(2)
    numbers = [chance.uniform(-1e4, 1e4) for _ in range(350_000)]
    answer, output = scratch / "answer", scratch / "output"
    for label, flags, wanted, given in (
        ("comparing 50 MB", [], "{:.0f}\n", "{:.0f} "),
        ("comparing 50 MB, with a tolerance", ["float_tolerance", "1e-6"], "{:.8f}\n", "{:.9f} "),
    ):
        text = "".join(map(wanted.format, numbers))
        copies = round(50_000_000 / len(text))
        answer.write_text(text * copies)
        output.write_text("".join(map(given.format, numbers)) * copies)

        def ours(flags=flags):
            with answer.open("rb") as left, output.open("rb") as right:
                assert tokens.from_flags(tuple(flags)).difference(left, right) is None

        def theirs(flags=flags):
            with output.open("rb") as stdin:
                assert subprocess.run([validator, answer, answer, scratch, *flags], stdin=stdin).returncode == 42

        yield _report(label, *(median(timed(side) for _ in range(3)) for side in (ours, theirs)), 0.5)
        tracemalloc.start()
        ours()
        print(f"  {'':<34} {tracemalloc.get_traced_memory()[1] / 2**20:7.1f} MiB at the peak")
        tracemalloc.stop()
