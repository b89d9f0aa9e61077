"""`dome backup` and `dome restore`. A backup is a tar file of the state folder, with the database as BSON."""

import asyncio
import json
import os
import shutil
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from pipeline.cli import archive, databases, terminal
from pipeline.contest.config import CONFIG
from pipeline.model.errors import BadInput
from pipeline.model.state import State, check_format
from pipeline.repos import packing, workspace
from pipeline.repos.git import git
from pipeline.store import dumps
from pipeline.store import folder as state_folder
from pipeline.store.contests import Contests

_DUMP = "dump"
_LABEL = "state.json"


def backup(folder: Path, file: Path, mongo: str | None) -> None:
    """Each part is copied before those that it refers to, so that what happens meanwhile leaves it whole."""
    state, home = State.of(folder), file.resolve().parent
    if file.is_dir() or not home.is_dir() or home.is_relative_to(state.root):
        raise BadInput(f"{file} should be a file in a folder that exists, outside .dome.")
    archive.require_record(folder)
    if file.exists() and not _is_backup(file):
        raise BadInput(f"{file} exists, and is no earlier backup. Choose another name.")
    with tempfile.TemporaryDirectory(prefix=".dome-", dir=home) as scratch:
        draft, dump = Path(scratch, "draft"), Path(scratch, _DUMP)
        draft.touch(0o600)
        dump.mkdir()
        with packing.undisturbed(state), tarfile.open(draft, "w") as tar:
            for path in (state.root / _LABEL, state.ssh_key, state.ledger):
                _add(tar, path, state.root)
            archive.write(folder, archive.DUMP, dump, mongo)
            _add(tar, dump, dump.parent)
            for path in (state.teams, state.contest, state.shared / "objects", state.shared / "config"):
                _add(tar, path, state.root)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    workspace.keep_out_of_git(file)
    terminal.say(f"Wrote {file}. It holds every token and private test, so keep it to yourself.")


def _add(tar: tarfile.TarFile, path: Path, root: Path) -> None:
    if path.name.endswith((".lock", ".keep")) or path.name.startswith(("tmp_", ".tmp")):
        return
    # What git is writing comes and goes.
    with suppress(FileNotFoundError):
        info = tarfile.TarInfo(str(path.relative_to(root)))
        if path.is_dir():
            info.type = tarfile.DIRTYPE
            tar.addfile(info)
            # Refs before their objects, and an index before its pack.
            for entry in sorted(path.iterdir(), key=lambda entry: (entry.name == "objects", entry.name)):
                _add(tar, entry, root)
        else:
            with path.open("rb") as content:
                info.size = os.fstat(content.fileno()).st_size
                tar.addfile(info, content)


def _is_backup(file: Path) -> bool:
    with suppress(tarfile.TarError), tarfile.open(file) as tar:
        return (first := tar.next()) is not None and first.name == _LABEL
    return False


def restore(folder: Path, file: Path, mongo: str | None) -> None:
    state, is_new = State.of(folder), not any(folder.glob("*"))
    if state.root.exists():
        raise BadInput(f"{state.root} exists, and a restore never replaces a contest. Name another folder.")
    if folder.is_file() or not (is_new or (folder / CONFIG).exists()):
        raise BadInput(f"{folder} is neither empty nor a contest folder. Name a new one: dome restore FILE DIR")
    if not _is_backup(file):
        raise BadInput(f"{file} is not a backup that `dome backup` wrote.")
    state.root.mkdir(mode=0o700, parents=True)
    try:
        _unpack(file, state)
        with state_folder.hold(state):
            asyncio.run(_load(state, mongo))
        shutil.rmtree(state.root / _DUMP)
        if is_new:
            git(folder, "init", "--quiet", "--initial-branch=main")
            git(folder, "pull", "--quiet", "--update-shallow", "--no-recurse-submodules", state.contest, "main")
    except BaseException:
        shutil.rmtree(state.root)
        raise
    terminal.say(f"Restored {folder}. `dome serve` there goes on, and counts the time since the backup as downtime.")


def _unpack(file: Path, state: State) -> None:
    last = ""
    try:
        with tarfile.open(file) as tar:
            for member in tar:
                path, last = state.root / member.name, member.name
                if member.name.startswith("/") or ".." in member.name.split("/"):
                    raise tarfile.TarError(f"{member.name} leaves the folder")
                (path if member.isdir() else path.parent).mkdir(mode=0o700, parents=True, exist_ok=True)
                if member.isfile() and (content := tar.extractfile(member)):
                    path.touch(0o600)
                    with path.open("wb") as copy:
                        shutil.copyfileobj(content, copy)
                if member.name == _LABEL:
                    check_format(json.loads(path.read_bytes())["format"], str(file))
    except (tarfile.TarError, EOFError) as error:
        raise BadInput(f"{file} is damaged: {error}. Use another copy.") from None
    if last != "shared/config":
        raise BadInput(f"{file} is cut short. Use another copy.")


async def _load(state: State, mongo: str | None) -> None:
    async with databases.opened(state, mongo) as db:
        if await Contests(db).setup():
            raise BadInput(f"The database {db.name} holds a contest. Name a new one at the end of the --mongo URL.")
        await dumps.load(db, state.root / _DUMP)
