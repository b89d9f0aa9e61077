"""Tells whether a place on this machine is safe for a key. A sandbox can hide a folder, but not one file in it."""

import os
import site
from pathlib import Path

from pipeline import conda
from pipeline.sandbox import image_view, toolchains

# No sandbox sees this part of /usr.
SOURCES = Path("/usr/src")


def exposing_folder(path: Path) -> Path | None:
    """Returns the folder through which some sandbox, of any toolchain or kind, could read that path, if any."""
    real, cache = Path(os.path.realpath(path)), conda.cache_folder()
    folders = [*toolchains.folders(()), *image_view.python_files(toolchains.PYTHON)]
    # Toolchains, images and libraries lie in the cache, whose parts may be links to other disks.
    folders += [cache, *cache.glob("*/"), *cache.glob("programs/*/")]
    # A battle's task imports from these.
    folders += map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    if real.is_relative_to(SOURCES):
        return None
    return next((folder for folder in folders if real.is_relative_to(os.path.realpath(folder))), None)
