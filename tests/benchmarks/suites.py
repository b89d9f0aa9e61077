"""A push to a suite with its verdict, against one bare run of the framework on the same tests."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pipeline import bundled
from pipeline.kinds import libraries
from pipeline.kinds.suite.python.framework import PYTEST
from pipeline.kinds.table import KINDS
from pipeline.sandbox.toolchains import PYTHON
from tests.benchmarks.junit_suites import bare_junit, junit_folders
from tests.benchmarks.stage import bare, contest_of, say, solve, timed, wait_until_idle
from tests.support.contests import write
from tests.support.servers import Server
from tests.support.suites import CALC

FACTOR, ALLOWANCE = 1.2, 0.150
REPEATS = 7


class Case(NamedTuple):
    folder: Path
    # Runs all the tests in a folder that holds the reference and both sets of tests.
    run_bare: Callable[[Path], None]


def bare_pytest(folder):
    bare(folder, "env", f"PYTHONPATH={libraries.fetched((PYTEST,))}", PYTHON, "-Sm", "pytest", "-q")


def cases(scratch):
    many = (
        "import pytest, calc\n@pytest.mark.parametrize('n', range(1000))\ndef test(n): assert calc.double(n) == n + n\n"
    )
    return {
        "pytest-scaffold": Case(KINDS["suite"].scaffold, bare_pytest),
        "pytest-spreadsheet": Case(bundled.ASSIGNMENT, bare_pytest),
        "pytest-1000-tests": Case(write(scratch / "many", CALC | {"PRIVATE/tests/test_many.py": many}), bare_pytest),
        **{name: Case(folder, bare_junit(folder)) for name, folder in junit_folders(scratch).items()},
    }


def measure(scratch, _):
    print(
        f"\nA push to a suite, median of {REPEATS} (target: {FACTOR} times the bare run, and {ALLOWANCE * 1000:.0f} ms)"
    )
    suites = cases(scratch)
    with Server(
        contest_of(scratch / "contest", {name: case.folder for name, case in suites.items()}, ["Otters"])
    ) as server:
        server.ask("start")
        clone = server.clone("otters")
        for name, case in suites.items():
            ours, bares = [], []
            for number in range(1, REPEATS + 1):
                solve(clone.folder / name, case.folder, number)
                clone.commit({})
                copy = shutil.copytree(clone.folder / name, scratch / f"{name}-{number}")
                shutil.copytree(case.folder / "PRIVATE/tests", copy / "tests", dirs_exist_ok=True)
                bares.append(timed(case.run_bare, copy))
                began = time.perf_counter()
                assert "  ok  " in clone.push()
                ours.append(time.perf_counter() - began)
                wait_until_idle(server)
            most = FACTOR * median(bares) + ALLOWANCE
            beside = f"bare {median(bares) * 1000:.0f}, target {most * 1000:.0f}"
            yield say(name, f"{median(ours) * 1000:.0f} ms", beside, median(ours) <= most)
