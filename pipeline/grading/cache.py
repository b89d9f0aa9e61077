"""Caches on disk, for builds, results and files that can be made or fetched again."""

import io
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from pipeline.model.limits import MIB
from pipeline.model.streams import Source, pieces_of
from pipeline.sandbox.runs import Content, Contents


class DiskCache:
    """A folder of bounded size. What was used longest ago goes first."""

    def __init__(self, folder: Path, capacity: int) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder
        self._capacity = capacity
        self._room = 0

    def __contains__(self, key: str) -> bool:
        return (self._folder / key).exists()

    def read(self, key: str) -> bytes | None:
        pieces = self.read_pieces(key)
        return None if pieces is None else b"".join(pieces)

    def read_pieces(self, key: str) -> Iterator[bytes] | None:
        try:
            os.utime(self._folder / key)
            file = (self._folder / key).open("rb")
        except FileNotFoundError:
            return None
        # Nothing here is flushed, so a power cut can leave a file torn.
        if file.read(4) != _checksum(pieces_of(file)):
            file.close()
            return None
        return _after_the_checksum(file)

    def write(self, key: str, data: bytes) -> None:
        self.write_pieces(key, Content(data))

    def write_pieces(self, key: str, source: Source) -> None:
        if self._room < _footprint(source.size):
            self._make_room()
        self._room -= _footprint(source.size)
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            file.write(_checksum(source.pieces()))
            file.writelines(source.pieces())
        os.replace(file.name, self._folder / key)

    def _make_room(self) -> None:
        found = []
        for entry in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                found.append((entry.stat().st_mtime, _footprint(entry.stat().st_size), entry.path))
        used = sum(size for _, size, _ in found)
        for _, size, path in sorted(found):
            if used <= self._capacity * 3 // 4:
                break
            Path(path).unlink(missing_ok=True)
            used -= size
        self._room = self._capacity - used


def _checksum(pieces: Iterable[bytes]) -> bytes:
    total = 0
    for piece in pieces:
        total = zlib.crc32(piece, total)
    return total.to_bytes(4)


def _after_the_checksum(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(4)
        yield from pieces_of(file)


def _footprint(size: int) -> int:
    """Returns about how much of the disk a file takes."""
    return size + 4096


class BuildCache:
    """Keeps the products of builds on disk, by the key of their job.

    A build is stored as a line of JSON that lists its files, and then their bytes. It may have come from a worker.
    """

    def __init__(self, folder: Path) -> None:
        # The builds as they are stored, which is also how they travel between machines.
        self.entries = DiskCache(folder, 2048 * MIB)

    def get(self, key: str) -> Contents | None:
        """Returns a build, or None if it is absent or malformed, and so has to be made again."""
        stream, files = io.BytesIO(self.entries.read(key) or b""), {}
        try:
            for row in json.loads(stream.readline()):
                match row:
                    case [str(path), int(size), bool(executable)] if len(data := stream.read(size)) == size:
                        files[path] = Content(data, executable)
                    case _:
                        return None
        except (ValueError, TypeError):
            return None
        return files

    def put(self, key: str, files: Contents) -> None:
        listing = json.dumps([(path, file.size, bool(file.executable)) for path, file in files.items()])
        self.entries.write(key, b"".join([listing.encode(), b"\n", *(file.data for file in files.values())]))


class ResultCache:
    """Jobs' results on disk, for the commands that have no database."""

    def __init__(self, folder: Path) -> None:
        self._cache = DiskCache(folder, 64 * MIB)

    async def get(self, key: str) -> Any | None:
        data = self._cache.read(key)
        return None if data is None else json.loads(data)

    async def put(self, key: str, result: Any) -> None:
        self._cache.write(key, json.dumps(result).encode())
