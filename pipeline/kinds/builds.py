"""The job that builds an entry, for any kind."""

import logging
import posixpath
from dataclasses import dataclass, field
from pathlib import Path

from pipeline import wording
from pipeline.kinds.evidence import log_of
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.jvm import MainClassSearch
from pipeline.kinds.preparations import VARIABLE, Preparation
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import Tree
from pipeline.model.limits import Limits
from pipeline.sandbox.runs import Command, Content, Contents, Run, contents
from pipeline.sandbox.toolchains import Toolchain

# The file, among a build's products, that names the class to start.
MAIN_CLASS = ".main-class"
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Built:
    ok: bool
    notes: tuple[str, ...] = ()
    log: Excerpt = field(default_factory=Excerpt)


@dataclass(frozen=True)
class Build(Job[Built]):
    """The job that runs a build command, and keeps the folder that it leaves in the cache of builds."""

    result = Built
    semantics = 1
    is_kept_at_home = True

    files: Tree
    # The command is empty when there is nothing to build.
    argv: tuple[str, ...]
    limits: Limits
    toolchain: Toolchain
    preparation: Preparation | None = None
    # For a program on the JVM: how to pick the class to start, once it is built.
    main_class: MainClassSearch | None = None

    def execute(self, tools: JobTools) -> Built:
        done = self._run_prepared(tools, self.preparation) if self.preparation else self._run(tools, None)
        log = log_of(done)
        if done.breach:
            return Built(False, (done.breach.explain(self.limits),), log)
        if done.status:
            return Built(False, wording.excerpt(done.log) or (f"The build ended with status {done.status}.",), log)
        products = dict(done.files)
        if self.main_class:
            if not (found := self.main_class.find(products)):
                return Built(False, ("No class has a `main` that Java can start. Add one.",), log)
            products[MAIN_CLASS] = Content(f"{found}\n".encode())
        tools.builds.put(self.key, products)
        return Built(True, (), log)

    def _run_prepared(self, tools: JobTools, preparation: Preparation) -> Run:
        """Builds with the preparation if it is ready. No build fails for the lack of it, or for a fault in it."""
        tools.prepare(preparation)
        folder = preparation.use()
        done = self._run(tools, folder)
        if done.breach and not folder:
            preparation.make(tools.sandboxes)
            if folder := preparation.use():
                done = self._run(tools, folder)
        if folder and done.status and not done.breach and not self._blames_the_entry(done, folder):
            plain = self._run(tools, None)
            if not plain.status and not plain.breach:
                logger.warning("A build worked only without %s. If that recurs, delete that folder.", folder)
                return plain
        return done

    def _blames_the_entry(self, failed: Run, prepared: Path) -> bool:
        """Tells whether a compiler named a file of the entry, and no prepared one. A typo is then not built twice."""
        said = failed.log.decode(errors="replace")
        names_a_file = any(posixpath.basename(path) in said for path in self.files)
        return names_a_file and str(prepared) not in said and prepared.exists()

    def _run(self, tools: JobTools, prepared: Path | None) -> Run:
        argv = ("env", f"{VARIABLE}={prepared}", *self.argv) if prepared else self.argv
        with tools.sandboxes.open(self.limits, self.toolchain.pinned, mounts=self.mounts()) as sandbox:
            return sandbox.run(Command(argv, contents(self.files), collect=(".",)))

    def mounts(self) -> tuple[Path, ...]:
        """Returns the host's folders that the command may read. A subclass's fields must identify their content."""
        return ()

    async def through(self, run: Runner) -> Built:
        """Builds through `run`, and queues no job if there is nothing to build."""
        return await run(self) if self.argv else Built(True)

    def products(self, tools: JobTools) -> Contents | None:
        """Returns the work folder as the build leaves it. If the cache lacks it, builds again; None if that fails."""
        if self.preparation:
            # The program may have been built on another machine, or need no build.
            tools.prepare(self.preparation)
        if not self.argv:
            return contents(self.files)
        files = tools.builds.get(self.key)
        return tools.builds.get(self.key) if files is None and self.execute(tools).ok else files
