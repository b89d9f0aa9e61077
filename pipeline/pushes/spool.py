"""Keeps the request of each push on disk, from its first byte until git has taken it."""

import itertools
import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pipeline import wording
from pipeline.model.documents import decode, encode
from pipeline.model.errors import BadInput
from pipeline.model.limits import MIB
from pipeline.pushes.receipts import Arrival
from pipeline.repos.disk import flush

# Each team always has this much room, whatever the others hold.
OWN_BYTES = MIB
# In uploads of the largest size: the room for one team, and the room that all share beyond their own.
TEAM_UPLOADS = 2
SHARED_UPLOADS = 40
# A file begins with so many blanks. Its arrival is written over them, which needs no more room on the disk.
_LABEL_BYTES = 1024


@dataclass(eq=False)
class SpoolFile:
    """One request. Once it is labelled with its arrival, it outlives the server."""

    team: str
    path: Path
    size: int = 0

    def label(self, arrival: Arrival) -> None:
        with self.path.open("r+b", buffering=0) as file:
            file.write(json.dumps(encode(arrival)).encode())

    def flush(self) -> None:
        """Waits until the request would outlive a power cut too."""
        flush(self.path)
        flush(self.path.parent)

    def open_request(self) -> BinaryIO:
        file = self.path.open("rb", buffering=0)
        file.seek(_LABEL_BYTES)
        return file


class Spool:
    """The folder of requests, which is bounded for each team and in all."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, set[SpoolFile]] = defaultdict(set)
        # How much the teams hold beyond their own room.
        self._shared_bytes = 0
        self._names = itertools.count()

    def waiting(self) -> dict[Arrival, Path]:
        """Returns the pushes to `main` or `try` that a server left when it stopped, in the order of their arrival."""
        found = {}
        for path in self._folder.glob("*"):
            # One with no label had not yet arrived.
            with suppress(ValueError, FileNotFoundError), path.open("rb") as file:
                if (arrival := decode(Arrival, json.loads(file.read(_LABEL_BYTES)))).stamps:
                    found[arrival] = path
        return dict(sorted(found.items(), key=lambda item: item[0].stamps[0].number))

    def recover(self) -> dict[Arrival, SpoolFile]:
        """Returns the pushes that are `waiting`, and deletes all else. Call it first, at each launch."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        files = {arrival: SpoolFile(arrival.team, path) for arrival, path in self.waiting().items()}
        for path in set(self._folder.iterdir()) - {file.path for file in files.values()}:
            path.unlink()
        for file in files.values():
            self._files[file.team].add(file)
            self._resize(file, file.path.stat().st_size - _LABEL_BYTES)
        self._names = itertools.count(1 + max((int(file.path.name) for file in files.values()), default=0))
        return files

    def count(self, team: str) -> int:
        """Returns how many requests the team is sending, or has waiting."""
        return len(self._files[team])

    def new_file(self, team: str) -> SpoolFile:
        """Returns a file that must be discarded in the end. It is not on the disk until it has its first bytes."""
        self._files[team].add(file := SpoolFile(team, self._folder / str(next(self._names))))
        return file

    def append(self, file: SpoolFile, chunk: bytes, upload_size: int) -> None:
        """Adds to a request, or raises BadInput if there is no room for that."""
        held = self._held_by(file.team) + len(chunk)
        if file.size + len(chunk) > upload_size:
            raise BadInput(_too_large(upload_size))
        if held > max(OWN_BYTES, TEAM_UPLOADS * upload_size):
            raise BadInput("Your team is sending too much at once. Push again when its other pushes have ended.")
        if held > OWN_BYTES and self._shared_bytes + len(chunk) > SHARED_UPLOADS * upload_size:
            own = wording.size(OWN_BYTES)
            raise BadInput(f"The server is full of large pushes. Push again in a moment, or push less than {own}.")
        try:
            with file.path.open("ab") as content:
                content.write(chunk if file.size else b" " * _LABEL_BYTES + chunk)
        except OSError as error:
            raise BadInput(
                f"The server could not store this push: {error.strerror}. Tell the organisers, and push again."
            ) from None
        self._resize(file, file.size + len(chunk))

    def discard(self, file: SpoolFile) -> None:
        self._resize(file, 0)
        self._files[file.team].discard(file)
        # If it cannot be deleted now, the next launch does that.
        with suppress(OSError):
            file.path.unlink()

    def _held_by(self, team: str) -> int:
        return sum(file.size for file in self._files[team])

    def _resize(self, file: SpoolFile, size: int) -> None:
        before, file.size = self._held_by(file.team), size
        self._shared_bytes += max(self._held_by(file.team), OWN_BYTES) - max(before, OWN_BYTES)


def _too_large(limit: int) -> str:
    return (
        f"This push uploads more than {wording.size(limit)}, the limit.\n"
        "A large file stays in your commits even after you delete it. To make one commit without it:\n"
        "  git reset --soft origin/main\n  git rm -r --cached PATH\nThen commit and push again."
    )
