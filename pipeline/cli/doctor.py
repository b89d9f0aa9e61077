"""`dome doctor`: tries each thing that a contest needs of this machine."""

import asyncio
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pipeline import conda
from pipeline.cli import lookup, terminal
from pipeline.contest.challenges import LoadedChallenge
from pipeline.contest.config import CONFIG, languages
from pipeline.contest.contest import gather_contest
from pipeline.grading.grader import Grader
from pipeline.grading.inventory import is_pinned
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.bases import Supplied
from pipeline.kinds.converters import converters_for
from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import Compiler
from pipeline.kinds.proofs import Proof
from pipeline.model.errors import BadInput, JudgeError, Problems
from pipeline.parsing.limits import LimitSettings
from pipeline.repos.folders import read_folder
from pipeline.sandbox import images
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Command
from pipeline.sandbox.toolchains import image_in
from pipeline.server import host
from pipeline.store import database, mongod

_LOCK_TWICE = "import fcntl, os\nfor _ in 1, 2: fcntl.flock(os.open('/', 0), fcntl.LOCK_EX | fcntl.LOCK_NB)"
_LOCKS_ARE_SHARED = (
    "Sandboxes can signal to each other by file locks here, since this host intercepts system calls itself or has "
    "kernel.yama.ptrace_scope=3.\nFor a contest, change that, or give `serve` and `worker` the option --jobs 1."
)


@dataclass(frozen=True)
class Row:
    """One line of the report: what was tried, and how that went."""

    name: str
    # None for a language that is not installed, which is no fault unless a team wants it.
    ok: bool | None
    detail: str


def run(folder: Path, install: bool, as_json: bool) -> int:
    rows: list[Row] = []

    def report(row: Row) -> None:
        rows.append(row)
        if not as_json:
            mark = {True: "ok", False: "FAIL", None: "--"}[row.ok]
            terminal.say(f"{mark:<4}  {row.name:<10} {row.detail}".replace("\n", "\n" + " " * 17))

    config, opened = lookup.config(folder), challenges(folder)
    for name, check in {"git": host.check_programs, "sandbox": _sandbox, "mongodb": _mongodb}.items():
        report(_attempt(name, check))
    for row in supplies(folder, opened, install):
        report(row)
    if any(row.name == "sandbox" and row.ok for row in rows):
        ready = [pinned for pinned in _pins(folder, opened) if _is_ready(pinned)]
        compilers = [Compiler(languages(config), pinned, LimitSettings().for_builds()) for pinned in ready]
        with host.sandboxes([folder]) as pool, host.executor(pool, None, None) as executor:
            asyncio.run(_languages(compilers, Grader(executor, None).runner(JobRequest(Urgency.PUSH, "")), report))
    if as_json:
        terminal.say_json(list(map(vars, rows)))
    return 1 if any(row.ok is False for row in rows) else 0


def challenges(folder: Path) -> Collection[LoadedChallenge]:
    """Returns those of the contest's challenges that can be opened. A folder that is no contest has none."""
    if not (folder / CONFIG).exists():
        return ()
    return gather_contest(read_folder(folder, is_trusted=True), Problems()).opened.values()


def supplies(folder: Path, opened: Collection[LoadedChallenge], install: bool) -> Iterator[Row]:
    """Yields a row for each thing that the challenges would otherwise have to fetch during the event."""
    kinds = [each.kind for each in opened if isinstance(each.kind, Supplied)]
    bases = [base for kind in kinds for base in kind.bases().values()]
    for pinned in filter(None, dict.fromkeys([*_pins(folder, opened), *(base.toolchain for base in bases)])):
        if not image_in(pinned):
            yield _fetched("toolchain", ", ".join(pinned), partial(_has_toolchain, pinned, install))
    for pinned in dict.fromkeys(pinned for each in opened for pinned in converters_for(each.statement)):
        yield _fetched("statements", ", ".join(pinned), partial(_has_toolchain, pinned, install))
    for digest in filter(None, dict.fromkeys([*map(image_in, _pins(folder, opened)), *(base.image for base in bases)])):
        yield _attempt("image", partial(_image, digest))
    for names, is_here in {names: is_here for kind in kinds for names, is_here in kind.libraries().items()}.items():
        yield _fetched("libraries", names, partial(is_here, install))


def _pins(folder: Path, opened: Collection[LoadedChallenge]) -> list[conda.Packages]:
    """Returns each toolchain of the contest, its own first. The host's has no packages."""
    config = lookup.config(folder)
    own = (config.image,) if config.image else config.toolchain
    return list(dict.fromkeys([own, *(each.settings.pinned for each in opened)]))


def _is_ready(pinned: conda.Packages) -> bool:
    if image := image_in(pinned):
        return images.folder(image).exists()
    return not pinned or conda.is_fetched(pinned)


def _attempt(name: str, check: Callable[[], str]) -> Row:
    try:
        return Row(name, True, check())
    except (BadInput, JudgeError, OSError) as error:
        return Row(name, False, str(error))


def _sandbox() -> str:
    script = "for name in sh make diff; do command -v $name >/dev/null || echo $name; done"
    with host.sandboxes([]) as pool, Sandboxes(pool).open(LimitSettings().for_tests()) as sandbox:
        if missing := sandbox.run(Command(("sh", "-c", script), {})).log.decode().split():
            raise BadInput(f"The sandbox finds no {' or '.join(missing)} under /usr. Install the system's package.")
        # The runner grants any lock on a file that sandboxes share. The kernel would refuse the second.
        locks = sandbox.run(Command(("python3", "-Sc", _LOCK_TWICE), {}))
    caveat = f"\n{_LOCKS_ARE_SHARED}" if locks.status else ""
    if pool.cgroup:
        return f"isolated, with limits enforced by cgroup v{pool.cgroup.version}{caveat}"
    return (
        "isolated, with watched limits: enough for `demo`, `check`, `grade` and `serve` on loopback.\n"
        f"To serve other machines it needs a cgroup. {host.CGROUP_FIX}{caveat}"
    )


def _mongodb() -> str:
    async def version(folder: Path) -> str:
        async with mongod.private_server(folder) as url, database.connect(url) as db:
            return f"version {(await db.client.server_info())['version']} starts and answers"

    host.fetch(mongod.PACKAGES)
    with tempfile.TemporaryDirectory(prefix="dome-") as folder:
        return asyncio.run(version(Path(folder)))


def _has_toolchain(pinned: conda.Packages, install: bool) -> bool:
    conda.check_cache()
    if install:
        host.fetch_toolchain(pinned)
    return conda.is_fetched(pinned)


def _image(digest: str) -> str:
    images.require_intact(digest)
    return f"{digest}: unpacked"


def _fetched(name: str, what: str, is_here: Callable[[], bool]) -> Row:
    def check() -> str:
        if not is_here():
            raise BadInput(f"{what}: not fetched yet. Run `dome doctor --install` while you are online.")
        return f"{what}: fetched"

    return _attempt(name, check)


async def _languages(compilers: list[Compiler], run: Runner, report: Callable[[Row], None]) -> None:
    async def prove(compiler: Compiler, name: str) -> Row:
        try:
            compiler.require(name)
            proved = await run(Proof(compiler, name))
        except JudgeError as error:
            return Row(name, None if compiler.lacks(name) else False, str(error))
        return Row(name, proved.ok, f"{proved.detail} (pinned)" if is_pinned(compiler, name) else proved.detail)

    # A challenge's own toolchain is listed only for the languages that it brings.
    wanted = [(c, name) for c in compilers for name in c.languages if c is compilers[0] or is_pinned(c, name)]
    for proof in [asyncio.create_task(prove(*each)) for each in wanted]:
        report(await proof)
