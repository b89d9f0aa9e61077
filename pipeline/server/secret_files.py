"""Writes files that hold secrets so that git never picks them up, even if the command is killed half way."""

import fcntl
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pipeline.model.errors import BadInput
from pipeline.repos import workspace

_SUFFIX = ".dome-draft"


def is_draft(path: Path) -> bool:
    return path.name.endswith(_SUFFIX)


def require_untracked(target: Path) -> None:
    if workspace.is_tracked(target.resolve()):
        raise BadInput(f"{target} is in git, and would be overwritten. Choose another name.")


@contextmanager
def folder_for(target: Path) -> Iterator[Path]:
    """Yields a private folder beside `target` that git ignores, and deletes those that killed commands left there."""
    target = target.resolve()
    for stale in target.parent.glob(f".*{_SUFFIX}"):
        # One that is locked is in use.
        with suppress(OSError), _locked(stale):
            shutil.rmtree(stale)
    folder = target.with_name(f".{target.name[:50]}{_SUFFIX}")
    workspace.keep_out_of_git(folder)
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        raise BadInput(f"Another command is writing {target}. Wait for it, or delete {folder}.") from None
    with ExitStack() as stack:
        stack.enter_context(_locked(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        # This also hides it from a repository that is made, or copied, after the command was killed.
        (folder / ".gitignore").write_text("*\n")
        # The name is new, since a server may still be writing for a command that was killed.
        yield Path(tempfile.mkdtemp(dir=folder))


def put_in_place(draft: Path, target: Path) -> None:
    workspace.keep_out_of_git(target := target.resolve())
    draft.replace(target)


def stdout_file() -> Path | None:
    """Returns the file to which the shell sends our output, if it is one. Under sudo, its path may be closed to us."""
    return Path(os.readlink("/proc/self/fd/1")) if os.path.isfile("/proc/self/fd/1") else None


def keep_stdout_out_of_git() -> None:
    """Makes `git add -A` pass over the file to which the shell sends our output, if it is in a work tree."""
    if (file := stdout_file()) and os.path.isfile(file):
        workspace.keep_out_of_git(file)


def keep_stdout_private() -> None:
    """Lets only its owner read the file to which the shell sends our output, or raises BadInput if it cannot."""
    if (file := stdout_file()) and os.fstat(1).st_mode & 0o077:
        try:
            os.fchmod(1, 0o600)
        except PermissionError:  # Under sudo, the file is another user's.
            raise BadInput(
                f"Other users may read {file}. Run `chmod 600` on it, and then this command again."
            ) from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Locks a folder for the block. Raises OSError if another process holds it."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)
