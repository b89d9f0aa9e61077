"""What is prepared once for a toolchain, such as a precompiled header. It changes only how long things take."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from pipeline import conda, wording
from pipeline.kinds import prepared_folders
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.limits import MIB, Limits
from pipeline.sandbox import toolchains
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Command

# The name under which a language's commands find the prepared folder.
VARIABLE = "PREPARED"
_LIMITS = Limits(time=300, wall=300, memory=2048 * MIB, output=512 * MIB, disk=1024 * MIB, processes=256)
# The keys of the preparations that have failed in this process. The next process tries them again.
_failed: set[str] = set()
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Preparation:
    """A shell command that runs in an empty folder. What it leaves there is kept, and every sandbox can read it."""

    language: str
    command: str
    # The programs that the command's products depend on.
    needs: tuple[str, ...]
    pinned: conda.Packages

    @property
    def key(self) -> str:
        """The name of its folder on this machine. A worker prepares for its own programs, in its own cache."""
        toolchain = toolchains.toolchain(self.pinned)
        programs = [toolchain.identity(program) for program in self.needs]
        # Python finds compiled modules in one place only, so a package that came later would be compiled on each run.
        inputs = self.command, toolchain, programs, toolchains.python_packages(self.pinned)
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]

    @property
    def is_due(self) -> bool:
        """Whether it is still to be made: it is missing, has not failed in this process, and sandboxes would see it."""
        is_missing = self.key not in _failed and not prepared_folders.has(self.key)
        return is_missing and toolchains.sees_shared_folder(self.pinned)

    def use(self) -> Path | None:
        """Returns the prepared folder, or None if it is not ready or the command left nothing."""
        return prepared_folders.use(self.key) if toolchains.sees_shared_folder(self.pinned) else None

    def files(self) -> Tree:
        """Returns the files that the command starts with.

        The key covers neither these nor the `mounts`, so a subclass's command must change whenever they do.
        """
        return Tree()

    def mounts(self) -> tuple[Path, ...]:
        """Returns the host's folders that the command may read."""
        return ()

    def make_unless_begun(self, sandboxes: Sandboxes) -> None:
        """Prepares it, unless another job or process is doing so."""
        with prepared_folders.claim(self.key) as is_ours:
            if is_ours:
                self.make(sandboxes)

    def make(self, sandboxes: Sandboxes) -> None:
        """Prepares it if it is due. A failure is only logged, since everything works without a preparation."""
        if not self.is_due:
            return
        with sandboxes.open(_LIMITS, self.pinned, mounts=self.mounts()) as sandbox:
            run = sandbox.run(Command(("sh", "-ec", self.command), self.files(), collect=(".",)))
        try:
            if run.breach:
                raise JudgeError(run.breach.explain(_LIMITS))
            if run.status:
                raise JudgeError(" ".join([f"It ended with status {run.status}.", *wording.excerpt(run.log, 3)]))
            prepared_folders.put(self.key, run.files)
        except (JudgeError, OSError) as error:
            _failed.add(self.key)
            log.warning("Could not prepare %s, which will work, but more slowly. %s", self.language, error)


@runtime_checkable
class Compiles(Protocol):
    """A kind whose entries are built by the table of languages."""

    def preparations(self) -> Iterable[Preparation]:
        """Returns what would speed up its entries, for a server to prepare before the first one comes."""
