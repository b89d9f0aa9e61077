"""Clears the lock files that a failed write leaves in a repository."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def unlocking(folder: Path, *patterns: str) -> Iterator[None]:
    """Around writes that nobody else makes. On a full disk dulwich leaves its lock, which would block every retry."""
    try:
        yield
    except BaseException:
        clear_locks(folder, *patterns)
        raise


def clear_locks(folder: Path, *patterns: str) -> None:
    for pattern in patterns:
        for lock in folder.glob(f"{pattern}.lock"):
            lock.unlink(missing_ok=True)
