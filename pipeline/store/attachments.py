"""The folder `attachments/`: the files that matches leave, compressed, each under the hash of its content."""

import os
import re
import tempfile
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path

_ID = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class AttachmentStore:
    """Every method blocks. Files are drafted in `staging`, a private folder on the same file system."""

    folder: Path
    staging: Path

    def put(self, contents: Mapping[str, bytes]) -> None:
        """Stores these files by id. They are on the disk when it returns, so that a stored result may name them."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for id, data in contents.items():
            with tempfile.NamedTemporaryFile(dir=self.staging, prefix="attachment", delete=False) as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
            os.replace(draft.name, self._path(id))

    def read(self, id: str) -> bytes:
        """Returns a file's compressed content, or nothing if it is gone."""
        try:
            return self._path(id).read_bytes()
        except FileNotFoundError:
            return b""

    def trim(self, on_show: Container[str], room: int) -> None:
        """Deletes the oldest of the files that are not on show, until the rest of those fit so many bytes."""
        files = {path: path.stat() for path in self.folder.glob("*") if path.name not in on_show}
        for path in sorted(files, key=lambda path: files[path].st_mtime_ns, reverse=True):
            room -= files[path].st_blocks * 512
            if room < 0:
                path.unlink()

    def _path(self, id: str) -> Path:
        if not _ID.fullmatch(id):
            raise ValueError(f"{id[:100]!r} is not the id of an attachment.")
        return self.folder / id
