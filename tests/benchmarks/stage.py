"""What the benchmarks share."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from pipeline.sandbox import toolchains
from tests.support.commands import git, run
from tests.support.contests import commit_all, make_contest
from tests.support.web import request


def timed(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def unpack_release(commit, folder):
    """Unpacks a commit of this repository's history into a new folder."""
    folder.mkdir()
    git(Path(__file__).parents[2], "archive", "--output", folder / "files.tar", commit)
    run("tar", "-xf", "files.tar", cwd=folder)


def peak_megabytes(server):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1000


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def contest_of(folder, challenges, teams):
    """`challenges` gives each name the folder to copy."""
    make_contest(folder, '[schedule]\nround_length = "1h"\n[push]\nper_minute = 1000\n', teams, {})
    for name, source in challenges.items():
        shutil.copytree(source, folder / "challenges" / name, symlinks=True)
    return commit_all(folder)


def solve(folder, challenge, blank_lines):
    """Puts in the fixed version, made unique by blank lines so that no earlier result can be used."""
    shutil.copytree(challenge / "PRIVATE/src", folder / "src", dirs_exist_ok=True)
    with max((path for path in (folder / "src").rglob("*") if path.is_file()), key=str).open("a") as source:
        source.write("\n" * blank_lines)


def median_of_five(action, *arguments):
    return median(timed(action, *arguments) for _ in range(5))


def load_page(url, headers):
    assert request(url, headers=headers).status == 200, url


def bare(folder, *argv):
    subprocess.run(argv, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=BARE_ENV, check=True)


def wait_until_idle(server, quiet=0.3):
    """Until it has had no job for so long, so that its work for the round slows no measurement."""
    since = time.monotonic()
    while time.monotonic() - since < quiet:
        time.sleep(0.1)
        since = time.monotonic() if server.ask("status")["backlog"] else since


def verdict(is_met):
    return "met" if is_met else "MISSED"


def say(label, figure, beside="", is_met=None):
    """Prints a figure's line, and returns whether it met its target, if it has one."""
    print(f"  {label:<28} {figure:>8}   {beside:<22} {'' if is_met is None else verdict(is_met)}", flush=True)
    return is_met


# The same programs as in the sandbox, and no version manager's slow shims.
BARE_ENV = {"PATH": ":".join(map(str, toolchains.search_path(()))), "LANG": "C.UTF-8"}
