"""Container images in the user's cache, each named by its digest. `unpacking.py` puts them there."""

import json
import os
import posixpath
import re
from pathlib import Path
from typing import Any

from pipeline import conda
from pipeline.model.errors import JudgeError

_USUAL_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Linux follows as many in one path.
_MOST_LINKS = 40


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
