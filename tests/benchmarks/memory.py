"""What a huge test costs in memory, and what deploys leave behind. The baseline is the same work with a tiny test."""

import hashlib
import os
import random
import shutil
import subprocess
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from pipeline.repos.lfs import LfsStore
from tests.benchmarks.stage import peak_megabytes, verdict
from tests.support.commands import DOME, ENV, git, until
from tests.support.contests import make_contest, write
from tests.support.servers import Server

MB = 10**6
HUGE, MOST_MORE = 200 * MB, 50 * MB
# It prints one more line end, so that no shortcut for equal files applies.
COPY = """\
#include <stdio.h>
char piece[1 << 16];
int main() { for (int n; (n = fread(piece, 1, sizeof piece, stdin));) fwrite(piece, 1, n, stdout); puts(""); }
"""
TASK = {"sol.c": COPY, "statements.md": "Copy.\n", "challenge.toml": 'limits.time = "10s"\n'}
CHECKER = {"compare": '#!/bin/sh\ncmp -n "$(wc -c < "$2")" "$2" "$3" && echo 1\n'}
DEBUG = {
    "challenge.toml": 'run = "sh src/copy.sh"\nlimits = { time = "10s", output = "250 MB", disk = "250 MB" }\n',
    "PUBLIC/src/copy.sh": "echo\n",
    "PRIVATE/src/copy.sh": "cat\n",
    "PUBLIC/tests/a.in": "a\n",
    "PUBLIC/tests/a.res": "a\n",
}


def measure(scratch, _):
    print(
        f"\nPeak memory with a test of {HUGE // MB} MB, beside a tiny one (target: at most {MOST_MORE // MB} MB more)"
    )
    tiny, huge = (dict(_peaks(scratch / str(size), size)) for size in (1000, HUGE))
    for label, peak in huge.items():
        is_met = peak <= tiny[label] + MOST_MORE
        print(f"  {label:<48} {peak / MB:5.0f} MB   tiny {tiny[label] / MB:4.0f} MB   {verdict(is_met)}")
        yield is_met
    yield from _deploys(scratch / "deploys")


def _text(size, seed=0):
    """Yields lines of hexadecimal digits, which pack to about half."""
    chance = random.Random(seed)
    for start in range(0, size, MB):
        yield chance.randbytes(min(MB, size - start) * 50 // 101).hex("\n", 50).encode() + b"\n"


def _write_test(given, answer, size):
    """The answer has Windows line ends, so that it has to be tidied."""
    given.parent.mkdir(parents=True, exist_ok=True)
    with given.open("wb") as one, answer.open("wb") as other:
        for piece in _text(size):
            one.write(piece)
            other.write(piece.replace(b"\n", b"\r\n"))


def _zip(path, size, seed=0):
    """Writes a zip of one test, whose input and answer each have that size."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED) as archive:
        for name in ("1.in", "1.out"):
            with archive.open(name, "w") as member:
                member.writelines(_text(size, seed))


def _to_lfs(contest, path):
    with path.open("rb") as file:
        oid, size = hashlib.file_digest(file, "sha256").hexdigest(), path.stat().st_size
    stored = LfsStore(contest / ".git/lfs").path(oid)
    stored.parent.mkdir(parents=True, exist_ok=True)
    path.rename(stored)
    path.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n")


def _peak_of(*argv):
    """Returns the peak of the command, or of the largest process that it started, such as git."""
    process = subprocess.Popen([*DOME, *argv], env=ENV, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, said
    return usage.ru_maxrss * 1024


def _contest(folder):
    make_contest(folder, '[schedule]\nround_length = "1h"\n')
    # The organiser's own git need not pack well.
    git(folder, "config", "core.compression", "0")
    git(folder, "config", "core.bigFileThreshold", "1m")
    return folder


def _peaks(scratch, size):
    plain, zipped, debug = (write(scratch / name, files) for name, files in (("a", TASK), ("b", TASK), ("c", DEBUG)))
    _write_test(plain / "tests/1.in", plain / "tests/1.out", size)
    yield "`grade`, from a folder", _peak_of("grade", plain, plain / "sol.c", "--no-cache")
    checked = write(shutil.copytree(plain, scratch / "d", copy_function=os.link), CHECKER)
    git(checked, "init", "--quiet")
    yield "`check`, from a work tree, with a checker", _peak_of("check", checked)
    shutil.rmtree(checked / ".git")
    _zip(zipped / "tests.zip", size)
    yield "`check`, from a zip", _peak_of("check", zipped)
    (debug / "PRIVATE/tests").mkdir()
    for name in ("b.in", "b.res"):
        os.link(plain / "tests/1.in", debug / "PRIVATE/tests" / name)
    yield "`check` of a debug challenge", _peak_of("check", debug)

    contest = _contest(scratch / "contest")
    with Server(contest) as server:
        server.ask("start")
        team = server.clone("otters")
        for name, source in (("git", plain), ("lfs", checked), ("zip", zipped)):
            folder = source.rename(contest / "challenges" / name)
            if name == "lfs":
                for end in ("in", "out"):
                    _to_lfs(contest, folder / f"tests/1.{end}")
            assert "Deployed" in server.deploy({})
            assert "accepted" in team.push({f"{name}/entry.c": f"// {name}\n{COPY}"})
        yield "the server: deploys and attempts; git, LFS, zip", peak_megabytes(server) * MB
    shutil.rmtree(scratch)


def _disk(server):
    """Returns the size of the contest's repository, and of the nameless files that the server holds open."""
    files = [*(server.state / "contest.git").rglob("*.pack")]
    for link in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            if os.readlink(link).endswith("(deleted)"):
                files.append(link)
    with suppress(FileNotFoundError):
        return sum(file.stat().st_size for file in files)
    return _disk(server)


def _deploys(scratch, count=12, size=100 * MB):
    print(f"\n{count} deploys of a task with a zip of {size // MB} MB, which git sends four times more")
    contest = _contest(scratch / "contest")
    with Server(contest) as server:
        server.ask("start")
        _zip(write(contest / "challenges/copy", TASK) / "tests.zip", size // 2)
        server.deploy({})
        first = peak_megabytes(server) * MB, _disk(server)
        for number in range(count - 1):
            if number % 3 == 0:
                # With no ancestor in common, git sends every file again, as it does after a refusal.
                git(contest, "checkout", "--quiet", "--orphan", f"again-{number}")
            server.deploy({"challenges/copy/statements.md": f"Copy, edition {number}.\n"}, "+HEAD:main")
        began = time.monotonic()
        until(lambda: _disk(server) <= first[1] + MOST_MORE or time.monotonic() > began + 30)
        last = peak_megabytes(server) * MB, _disk(server)
    for label, before, after in zip(("the server's peak", "the disk"), first, last, strict=True):
        is_met = after <= before + MOST_MORE
        print(f"  {label:<48} {after / MB:5.0f} MB   after the first {before / MB:4.0f} MB   {verdict(is_met)}")
        yield is_met
