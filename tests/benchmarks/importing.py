"""`dome import` of a small and a large problem, beside only copying or unpacking its files and committing them."""

import random
import shutil
from statistics import median

from tests.benchmarks.stage import say, timed
from tests.support.commands import DOME, git, run
from tests.support.contests import commit_all, write
from tests.support.tasks import package

# By label: the number of tests, and the bytes of each input.
SIZES = {"5 tests": (0, 0), "60 MB": (30, 2 << 20), "4,000 files": (2000, 50)}
# As a multiple of the floor. That includes the start of any command that reads a contest.
TARGET = 2


def measure(scratch, _):
    print(f"\nImporting a problem, median of 3 (target: {TARGET} times the floor)")
    for label, (count, size) in SIZES.items():
        source = write(scratch / "sum", package())
        for number in range(count):
            text = random.Random(number).randbytes(size // 2).hex()
            write(source, {f"data/secret/{number}.in": text, f"data/secret/{number}.ans": f"{number}\n"})
        archive = shutil.make_archive(scratch / "sum", "zip", source)
        for form, path in {"folder": source, "zip": archive}.items():
            pairs = [
                (_in_new_contest(scratch, _import, path), _in_new_contest(scratch, _floor, path)) for _ in range(3)
            ]
            ours, floor = map(median, zip(*pairs, strict=True))
            yield say(
                f"{label}, as a {form}", f"{ours:.2f} s", f"{ours / floor:.2f} of {floor:.2f} s", ours <= TARGET * floor
            )
        shutil.rmtree(source)


def _in_new_contest(scratch, action, path):
    run(*DOME, "init", "--icpc", folder := scratch / "contest")
    # Else git would pack the new objects in the background, during the next measurement.
    git(folder, "config", "gc.auto", "0")
    seconds = timed(action, folder, path)
    shutil.rmtree(folder)
    return seconds


def _import(folder, path):
    run(*DOME, "-C", folder, "import", path)


def _floor(folder, path):
    run(*DOME, "-C", folder, "teams")
    (target := folder / "challenges").mkdir()
    if str(path).endswith(".zip"):
        shutil.unpack_archive(path, target / "sum")
    else:
        run("cp", "-r", path, target)
    commit_all(folder)
