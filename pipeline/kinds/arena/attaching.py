"""The limits on what a match attaches. It runs in the sandbox of the design or the engine, before that ends."""

from __future__ import annotations

import os
import sys

# The folder that comes back from the sandbox.
FOLDER = ".attachments"
MOST_FILES = 32
MOST_BYTES = 64 << 20
_LONGEST_NAME = 100


def check_name(name: str) -> None:
    is_plain = name.isascii() and name[:1].isalnum() and all(each.isalnum() or each in "._-" for each in name)
    if not is_plain or len(name) > _LONGEST_NAME:
        sys.exit(
            f"The match attaches {name[:200]!r}. A name has up to {_LONGEST_NAME} letters, digits, dots, dashes and "
            "underscores, and begins with a letter or a digit."
        )


def check_sizes(sizes: dict[str, int]) -> None:
    if len(sizes) > MOST_FILES:
        sys.exit(f"The match attaches {len(sizes)} files, and the limit is {MOST_FILES}. Pack them into one.")
    if (total := sum(sizes.values())) > MOST_BYTES:
        sys.exit(
            f"The match attaches {total / (1 << 20):.1f} MiB, and the limit is {MOST_BYTES >> 20} MiB. "
            f"The largest file is {max(sizes, key=sizes.__getitem__)}. Compress it, or record less."
        )


def attach(files: dict[str, bytes]) -> None:
    check_sizes({name: len(data) for name, data in files.items()})
    for name, data in files.items():
        check_name(name)
        os.makedirs(FOLDER, exist_ok=True)
        with open(f"{FOLDER}/{name}", "wb") as file:
            file.write(data)


def attach_folder(folder: str) -> None:
    """Attaches the files of a folder, which is moved."""
    sizes = {}
    for entry in os.scandir(folder):
        check_name(entry.name)
        if not entry.is_file(follow_symlinks=False):
            sys.exit(f"{folder}/{entry.name} is a folder or a link. A match can attach only plain files.")
        sizes[entry.name] = entry.stat().st_size
    check_sizes(sizes)
    os.rename(folder, FOLDER)
