"""The Python packages that a task's code may import."""

import site
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from pipeline.kinds import libraries
from pipeline.model.errors import BadInput

_LIBRARY = "algobattle-base"


def version() -> str:
    try:
        return metadata.version(_LIBRARY)
    except metadata.PackageNotFoundError:
        raise BadInput(
            "An Algobattle 4.x task needs the extra gitdome[battle]. Install it with: "
            f"{sys.executable} -m pip install '{_LIBRARY}>=4.3.4,<5'"
        ) from None


@cache
def folders(dependencies: tuple[str, ...]) -> tuple[Path, ...]:
    """Returns the folders to import from. Ours come first, so that no dependency replaces the library's pydantic."""
    own = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
    return (*filter(Path.is_dir, map(Path, own)), *([libraries.fetched(dependencies)] if dependencies else []))
