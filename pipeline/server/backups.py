"""`dome backup`. A backup is a tar file of the state folder, with the database as BSON."""

import os
import re
import tarfile
from contextlib import suppress
from pathlib import Path

from pipeline import progress
from pipeline.model.errors import BadInput
from pipeline.model.state_folder import DUMP, StateFolder
from pipeline.repos import packing
from pipeline.repos.disk import flush
from pipeline.server import dump_client, secret_files

LABEL = "state.json"
# What git has not finished. Teams and branches may be named like its scratch files, so those count only in a
# repository's own objects/. No ref and no team's repository can end in .lock.
_SCRATCH = re.compile(r".*\.lock|(teams/)?[^/]+/objects/(pack/|info/|\w\w/)?(tmp_[^/]*|\.tmp[^/]*|[^/]*\.keep)")
_LATE = {"objects": 1, "lfs": 2}


def backup(folder: Path, file: Path, mongo: str | None) -> None:
    """Writes a backup. Each part is copied before those that it refers to, so a running contest stays whole."""
    paths, home = StateFolder.of(folder), file.resolve().parent
    if file.is_dir() or not home.is_dir() or home.is_relative_to(paths.root):
        raise BadInput(f"{file} should be a file in a folder that exists, outside .dome.")
    dump_client.require_record(folder)
    if file.exists() and not is_backup(file):
        raise BadInput(f"{file} exists, and is no earlier backup. Choose another name.")
    secret_files.require_untracked(file)
    with secret_files.folder_for(file) as scratch:
        draft, dump = scratch / "draft", scratch / DUMP
        draft.touch(0o600)
        dump.mkdir()
        with packing.undisturbed(paths), tarfile.open(draft, "w") as tar:
            for path in (paths.root / LABEL, paths.ssh_key, paths.ledger, paths.spool):
                _add(tar, path, paths.root)
            dump_client.write(folder, DUMP, dump, mongo)
            progress.current().begin("Copying the repositories")
            _add(tar, dump, dump.parent)
            _add(tar, paths.attachments, paths.root)
            for path in (paths.teams, paths.contest, paths.shared / "objects", paths.shared / "config"):
                _add(tar, path, paths.root)
        flush(draft)
        secret_files.put_in_place(draft, file)


def _add(tar: tarfile.TarFile, path: Path, root: Path) -> None:
    if _SCRATCH.fullmatch(name := str(path.relative_to(root))):
        return
    # What git is writing comes and goes.
    with suppress(FileNotFoundError):
        info = tarfile.TarInfo(name)
        if path.is_dir():
            info.type = tarfile.DIRTYPE
            tar.addfile(info)
            # Refs before their objects, those before their Git LFS files, and an index before its pack.
            for entry in sorted(path.iterdir(), key=lambda entry: (_LATE.get(entry.name, 0), entry.name)):
                _add(tar, entry, root)
        else:
            with path.open("rb") as content:
                info.size = os.fstat(content.fileno()).st_size
                tar.addfile(info, content)


def is_backup(file: Path) -> bool:
    with suppress(tarfile.TarError), tarfile.open(file) as tar:
        return (first := tar.next()) is not None and first.name == LABEL
    return False
