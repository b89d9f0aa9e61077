"""Runs pandoc and Ghostscript on statements, in the sandbox. Each is fetched when a statement first needs it."""

import asyncio
import base64
import logging
import posixpath
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

from pipeline import conda, wording
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.statements import StatementFiles, pictures
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB, Limits
from pipeline.sandbox.runs import Command
from pipeline.sandbox.toolchains import Toolchain, toolchain

PANDOC = ("pandoc 3.12.*",)
GHOSTSCRIPT = ("ghostscript 10.*",)
# A result must fit in one document of the database.
_LIMITS = Limits(time=10, wall=30, memory=1024 * MIB, output=8 * MIB, disk=64 * MIB, processes=64)
# A launch or a deploy waits this long for a fetch, in case the network swallows requests. The fetch itself goes on.
_PATIENCE_SECONDS = 60
# All the statements that need a program wait for one fetch. Each is kept with the time when patience with it ends.
_fetching: dict[conda.Packages, tuple[Future[None], float]] = {}


@dataclass(frozen=True)
class Converted:
    # The files that the program wrote, in Base64.
    files: Mapping[str, str]
    # Why it failed, if it did.
    failure: str = ""

    def read(self, path: str) -> bytes:
        return base64.b64decode(self.files[path])


@dataclass(frozen=True)
class Conversion(Job[Converted]):
    """The job that runs a converter on one file, which it finds as `source`. It sees no other file of the contest."""

    result = Converted
    semantics = 1

    argv: tuple[str, ...]
    files: Tree
    products: tuple[str, ...]
    # It is no part of the key, so that an upgrade of the host's own programs converts nothing again.
    toolchain: Toolchain = field(repr=False)

    def execute(self, tools: JobTools) -> Converted:
        with tools.sandboxes.open(_LIMITS, self.toolchain.pinned) as sandbox:
            done = sandbox.run(Command(self.argv, self.files, collect=self.products))
        if done.breach:
            return Converted({}, done.breach.explain(_LIMITS))
        if done.status or not all(path in done.files for path in self.products):
            said = " ".join(" ".join(wording.excerpt(done.log, 3)).split())
            return Converted({}, said or f"{self.argv[0]} made nothing of it.")
        return Converted(
            {path: base64.b64encode(b"".join(file.pieces())).decode() for path, file in done.files.items()}
        )


async def convert_with(
    packages: conda.Packages, command: str, source: File, products: tuple[str, ...], run: Runner
) -> Converted:
    """Returns what the program makes of the file. Raises JudgeError if the program cannot be fetched."""
    if not conda.is_fetched(packages):
        await _until_fetched(packages)
    return await run(Conversion(tuple(command.split()), Tree({"source": source}), products, toolchain(packages)))


def converters_for(files: StatementFiles) -> Iterator[conda.Packages]:
    """Yields the programs that converting this statement takes."""
    for path in files.texts:
        if path.lower().endswith(".tex"):
            yield PANDOC
        folder = posixpath.dirname(path)
        shown = pictures(files.starter.under(folder) if folder else files.starter, files.starter.where(path.__eq__))
        if any(name.lower().endswith((".pdf", ".eps")) for name in shown):
            yield GHOSTSCRIPT


async def _until_fetched(packages: conda.Packages) -> None:
    if packages not in _fetching or _fetching[packages][0].done():
        begun: Future[None] = Future()
        # From now on, one who stops waiting cannot cancel it for the others.
        begun.set_running_or_notify_cancel()
        _fetching[packages] = begun, time.monotonic() + _PATIENCE_SECONDS
        # A pool's thread would keep the process from ending.
        threading.Thread(target=_fetch, args=(packages, begun), name="converters", daemon=True).start()
    fetch, patient_until = _fetching[packages]
    try:
        await asyncio.wait_for(asyncio.wrap_future(fetch), patient_until - time.monotonic())
    except TimeoutError:
        raise JudgeError(f"Fetching {packages[0]} takes too long. Run `dome doctor --install`.") from None
    except (BadInput, OSError) as error:
        raise JudgeError(str(error).partition("\n")[0]) from error


def _fetch(packages: conda.Packages, outcome: Future[None]) -> None:
    logging.getLogger("pipeline.notices").warning("Fetching %s from conda-forge, once, for statements.", packages[0])
    try:
        conda.check_cache()
        conda.fetch(packages)
    except Exception as error:
        outcome.set_exception(error)
    else:
        outcome.set_result(None)
