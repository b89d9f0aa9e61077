"""Names a file on disk by its content, as git would, and flushes one."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.files import File, blob_digest, blob_id_of
from pipeline.model.streams import pieces_of

# A file up to this size takes about as much memory as its name, and is not worth a second reading.
_TINY = 1024


def hash_file(path: str) -> File:
    """Returns the file byte for byte. Unless it is tiny, its content is not held, but read again on demand."""
    try:
        with open(path, "rb", buffering=0) as file:
            info = os.fstat(file.fileno())
            is_executable = bool(info.st_mode & 0o100)
            if info.st_size <= _TINY:
                return File.of(file.read(info.st_size), is_executable)
            blob = blob_id_of(pieces_of(file), info.st_size)
    except OSError as error:
        raise BadInput(f"{wording.printable(path)} cannot be read: {error.strerror}.") from None
    return File(blob, info.st_size, partial(read_unchanged, path, blob, info.st_size), is_executable)


def read_unchanged(path: str, blob: str, size: int) -> Iterator[bytes]:
    """Yields the file's content, and raises before its last piece unless it has that git id, which names results."""
    digest = blob_digest(size)
    with open(path, "rb", buffering=0) as file:
        pieces = pieces_of(file)
        piece = next(pieces, b"")
        digest.update(piece)
        for following in pieces:
            yield piece
            digest.update(piece := following)
    if digest.hexdigest() != blob:
        raise OSError(f"{path} changed while it was in use. Try again.")
    yield piece


def flush(path: Path) -> None:
    """Waits until a file or a folder is on the disk, so that a power cut after a rename cannot leave it empty."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
