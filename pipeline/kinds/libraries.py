"""Fetches, once, the Python packages that a challenge depends on."""

import hashlib
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from pipeline import conda, wording
from pipeline.model.errors import JudgeError

_installing = threading.Lock()


def are_fetched(dependencies: tuple[str, ...], install: bool, python: Path | None = None) -> bool:
    """Tells whether the packages are in the cache. With `install`, it fetches them first."""
    return (fetched if install else _home)(dependencies, python).exists()


def fetched(dependencies: tuple[str, ...], python: Path | None = None) -> Path:
    """Returns the packages' folder, and fetches them if they are missing. They are for `python`, or else our own."""
    if not (target := _home(dependencies, python)).exists():
        with _installing:
            if not target.exists():
                _install(dependencies, python, target)
    return target


def _home(dependencies: tuple[str, ...], python: Path | None) -> Path:
    interpreter = str(python) if python else sys.implementation.cache_tag
    return (
        conda.cache_folder() / "libraries" / hashlib.sha256(repr((interpreter, dependencies)).encode()).hexdigest()[:16]
    )


def _install(dependencies: tuple[str, ...], python: Path | None, target: Path) -> None:
    """Installs the packages, from wheels only: to build one from its source would run its code outside the sandbox."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        line = [sys.executable, "-Pm", "pip", *(["--python", str(python)] if python else [])]
        line += ["install", "--quiet", "--only-binary=:all:", "--target", "new"]
        done = subprocess.run([*line, *dependencies], capture_output=True, cwd=scratch, umask=0o022)
        if done.returncode:
            said = wording.ends(done.stderr.decode(errors="replace"), 2)
            raise JudgeError("\n  ".join([f"pip could not fetch the challenge's {', '.join(dependencies)}.", *said]))
        # Another process may have been quicker.
        with suppress(OSError):
            Path(scratch, "new").rename(target)
