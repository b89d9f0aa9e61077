"""`dome doctor`: tries each thing that a contest needs of this machine."""

import asyncio
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from pipeline.cli import host, terminal
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.limits import LimitSettings
from pipeline.repos.git import git
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Command
from pipeline.store import database, mongod

# The first with core.fsync, on which a durable push rests.
_OLDEST_GIT = (2, 36)


def check_programs() -> str:
    if missing := [name for name in ("git", "setpriv") if not shutil.which(name)]:
        raise BadInput(f"{missing[0]} is missing. Install the packages git and util-linux.")
    version = git(Path(), "version").strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        raise BadInput(
            f"{version} cannot flush a push to disk. Install git {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or later."
        )
    return version


def _sandbox() -> str:
    script = "for name in sh make diff; do command -v $name >/dev/null || echo $name; done"
    with host.sandboxes([]) as pool, Sandboxes(pool).open(LimitSettings().for_tests()) as sandbox:
        if missing := sandbox.run(Command(("sh", "-c", script), {})).log.decode().split():
            raise BadInput(f"The sandbox finds no {' or '.join(missing)} under /usr. Install the system's package.")
        if pool.cgroup:
            return f"isolated, with limits enforced by cgroup v{pool.cgroup.version}"
    return (
        "isolated, with watched limits: enough for `demo`, `check`, `grade` and `serve` on loopback.\n"
        f"To serve other machines it needs a cgroup. {host.CGROUP_FIX}"
    )


def _mongodb() -> str:
    async def version(folder: Path) -> str:
        async with mongod.private_server(folder) as url, database.connect(url) as db:
            return f"version {(await db.client.server_info())['version']} starts and answers"

    host.fetch(mongod.PACKAGES)
    with tempfile.TemporaryDirectory(prefix="dome-") as folder:
        return asyncio.run(version(Path(folder)))


def run(as_json: bool) -> int:
    checks: dict[str, Callable[[], str]] = {"git": check_programs, "sandbox": _sandbox, "mongodb": _mongodb}
    rows = []
    for name, check in checks.items():
        try:
            ok, detail = True, check()
        except (BadInput, JudgeError, OSError) as error:
            ok, detail = False, str(error)
        rows.append({"name": name, "ok": ok, "detail": detail})
        if not as_json:
            terminal.say(f"{'ok' if ok else 'FAIL':<4}  {name:<8} {detail}".replace("\n", "\n" + " " * 15))
    if as_json:
        terminal.say_json(rows)
    return 0 if all(row["ok"] for row in rows) else 1
