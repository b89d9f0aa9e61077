"""Carries out a plan: all of it, or none."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pipeline import progress, wording
from pipeline.importing.merging import Plan
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.repos import versions, workspace


def carry_out(plan: Plan, folder: Path, message: str) -> bool:
    """Writes the files and commits them. Returns whether there was anything to commit."""
    size = sum(file.size for files in plan.challenges.values() for file in files.values())
    # git keeps a second copy.
    if (free := shutil.disk_usage(folder).free) < 2 * size:
        raise BadInput(f"The import needs {wording.size(2 * size)}, and {folder} has {wording.size(free)}. Make room.")
    changed = [*(f"challenges/{name}" for name in plan.challenges), *plan.files]
    paths = [path for path in changed if plan.files.get(path, b"") is not None or workspace.is_tracked(folder / path)]
    paths += _uncommitted([f"challenges/{name}" for name in plan.present], folder)
    if not paths:
        return False
    progress.current().begin("Copying", size)
    with tempfile.TemporaryDirectory(prefix=".importing-", dir=folder) as scratch:
        # Should this process be killed, git passes over what it leaves.
        Path(scratch, ".gitignore").write_text("*\n")
        new = Path(scratch, "new")
        for name, files in plan.challenges.items():
            _write(files, new / "challenges" / name)
        _write(Tree({name: File.of(text) for name, text in plan.files.items() if text is not None}), new)
        progress.current().begin("Committing")
        with _swapped_in(changed, new, Path(scratch, "old"), folder):
            workspace.stage(folder, *(path for path in paths if (folder / path).exists()))
    workspace.commit(folder, message, *paths)
    return True


def _uncommitted(paths: list[str], folder: Path) -> list[str]:
    """Returns those of the folders that are not committed as they are, as after an import that was killed."""
    waiting = tuple(versions.uncommitted(folder)) if paths else ()
    return [path for path in paths if any(f"{path}/".startswith(up) or up.startswith(f"{path}/") for up in waiting)]


def _write(files: Tree, folder: Path) -> None:
    """Writes the files with their modes. Links come last, so that nothing can be written through one."""
    for parent in {os.path.dirname(path) for path in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for path, file in sorted(files.items(), key=lambda item: item[1].link):
        if file.link:
            os.symlink(file.read(), f"{folder}/{path}")
            continue
        descriptor = os.open(
            f"{folder}/{path}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777 if file.executable else 0o666
        )
        with open(descriptor, "wb") as target:
            for piece in file.pieces():
                progress.current().advance(target.write(piece))


@contextmanager
def _swapped_in(paths: Iterable[str], new: Path, old: Path, folder: Path) -> Iterator[None]:
    """Moves each path from `new` into the folder, and what was there to `old`. On a failure, all is moved back."""
    with ExitStack() as undo:

        def move(source: Path, target: Path) -> None:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            undo.callback(target.rename, source)

        for path in paths:
            # A challenge is never replaced: if one has appeared meanwhile, the next move fails.
            if (folder / path).is_file():
                if (new / path).is_file():
                    shutil.copymode(folder / path, new / path)
                move(folder / path, old / path)
            if (new / path).exists():
                move(new / path, folder / path)
        yield
        undo.pop_all()
