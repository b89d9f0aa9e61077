"""A precompiled C++ header, made once for each toolchain. It changes only how long a build takes."""

import fcntl
import hashlib
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.model.limits import Limits
from pipeline.model.settings import MIB
from pipeline.sandbox import toolchains
from pipeline.sandbox.pool import Sandboxes
from pipeline.sandbox.runs import Command, Content

_LIMITS = Limits(time=120, wall=120, memory=2048 * MIB, output=512 * MIB, disk=1024 * MIB, processes=256)
_KEPT = 3


@dataclass(frozen=True)
class Precompiled:
    compiler: str
    header: str
    toolchain: toolchains.Toolchain

    @property
    def folder(self) -> Path:
        """For the compiler's include path. While it does not exist, the real header is used."""
        return toolchains.shared_folder() / hashlib.sha256(repr(self).encode()).hexdigest()[:16]

    def provide(self, sandboxes: Sandboxes) -> None:
        """Does without, if another job is making it or the cache cannot be written."""
        if self.folder.exists():
            return
        with suppress(OSError), (self.folder.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The plain header stands beside it for a file that includes it twice, or too late.
            files = {self.header: Content(f"#include_next <{self.header}>\n".encode())}
            line = f"{self.compiler} -w -x c++-header {self.header} -o {self.header}.gch"
            with sandboxes.open(_LIMITS, self.toolchain.pinned) as sandbox:
                run = sandbox.run(Command(("sh", "-c", line), files, collect=(".",)))
            draft = self.folder.with_name(".draft")
            for old in (draft, *sorted(draft.parent.glob("[!.]*"), key=lambda path: -path.stat().st_mtime)[_KEPT:]):
                shutil.rmtree(old, ignore_errors=True)
            (draft / self.header).parent.mkdir(parents=True)
            for path, content in run.files.items():
                if not run.status and not path.endswith("/"):
                    (draft / path).write_bytes(content.data)
            for made in (draft, *draft.rglob("*")):
                made.chmod(0o755)
            draft.rename(self.folder)
