"""Container images in the user's cache, each named by its digest. `unpacking.py` puts them there."""

import hashlib
import json
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline import conda
from pipeline.model.errors import JudgeError

_USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Linux too follows at most this many links in one path.
_MOST_LINKS = 40
# This file lies beside an image's root folder, and holds the `hash_of_listing` that it was unpacked with.
LISTING = "listing.sha256"


def is_digest(text: str) -> bool:
    return bool(re.fullmatch(r"sha256:[0-9a-f]{64}", text))


def cache() -> Path:
    return conda.cache_folder() / "images"


def folder(digest: str) -> Path:
    return cache() / digest.removeprefix("sha256:")


def root(digest: str) -> Path:
    if not folder(digest).exists():
        raise JudgeError(f"The image {digest} is not on this machine. Run `dome unpack` here, with its source.")
    return folder(digest) / "root"


def hash_of_listing(top: Path) -> str:
    """Returns a hash of the name, mode and size of each file and link in a folder. No file is read."""

    def entries(place: str) -> Iterator[tuple[str, int, int]]:
        for entry in sorted(os.scandir(f"{top}/{place}"), key=lambda each: each.name):
            if entry.is_dir(follow_symlinks=False):
                yield from entries(f"{place}{entry.name}/")
            else:
                info = entry.stat(follow_symlinks=False)
                yield place + entry.name, info.st_mode, info.st_size

    return hashlib.sha256(ascii(list(entries(""))).encode()).hexdigest()


def is_intact(digest: str) -> bool:
    """Tells whether an image is here, with the files that it was unpacked with. Results are stored by its digest."""
    top, listing = folder(digest) / "root", folder(digest) / LISTING
    if not (top.is_dir() and top.with_name("config.json").exists()):
        return False
    # An earlier release wrote no listing.
    return not listing.exists() or listing.read_text() == hash_of_listing(top)


def require_intact(digest: str) -> None:
    top = root(digest)
    if not is_intact(digest):
        raise JudgeError(
            f"The image {digest} has lost, gained or changed files in {top}. Run `dome unpack` here, with its source, "
            "to restore it. To change an image, make a new one."
        )


def inode(digest: str) -> int:
    """Returns what tells this copy of an image from one that replaces it."""
    try:
        return root(digest).stat().st_ino
    except OSError as error:
        raise JudgeError(f"The image {digest} cannot be read: {error.strerror}. Run `dome unpack` again.") from None


def defaults(digest: str) -> dict[str, Any]:
    """Returns an image's Env, WorkingDir, Entrypoint and Cmd, where it has them."""
    return json.loads(root(digest).with_name("config.json").read_bytes()).get("config") or {}


def environment(digest: str) -> dict[str, str]:
    """Returns the variables that an image sets. There is always a PATH."""
    return {"PATH": _USUAL_PATH} | dict(entry.partition("=")[::2] for entry in defaults(digest).get("Env") or ())


def which(digest: str, program: str) -> Path | None:
    """Returns the file, on this machine, that a command starts in an image."""
    places = (posixpath.join(place, program) for place in environment(digest)["PATH"].split(":"))
    found = (resolve(root(digest), place) for place in places)
    return next((path for path in found if path and path.is_file() and os.access(path, os.X_OK)), None)


def resolve(top: Path, path: str) -> Path | None:
    """Returns where a path leads if `top` is the root folder, or None if its links go round in a circle."""
    here, left, links = top, path.split("/"), 0
    while left:
        if (name := left.pop(0)) == "..":
            here = here if here == top else here.parent
        elif (here / name).is_symlink():
            if (links := links + 1) > _MOST_LINKS:
                return None
            target = os.readlink(here / name)
            here, left = top if target.startswith("/") else here, target.split("/") + left
        else:
            here /= name
    return here
