"""Which Python runs a suite's tests: the one of its toolchain or image, or else our own."""

import platform
import re
from pathlib import Path

from pipeline import conda
from pipeline.model.errors import BadInput, JudgeError
from pipeline.sandbox import images
from pipeline.sandbox.toolchains import image_in


def pinned_python(pinned: conda.Packages) -> str:
    """Returns the command that starts the challenge's own Python in a sandbox, or nothing if it has none."""
    return "python3" if image_in(pinned) else str(python_for_pip(pinned) or "")


def python_for_pip(pinned: conda.Packages) -> Path | None:
    """Returns the Python that pip should pick the libraries for, or None for our own. It may have to be fetched.

    An image's programs run only in a sandbox, which has no network. So a Python of the same release stands in.
    """
    if image := image_in(pinned):
        if (release := _release_in(image)) == ".".join(platform.python_version_tuple()[:2]):
            return None
        try:
            conda.fetch(pinned := (f"python={release}",))
        except BadInput as error:
            raise JudgeError(str(error)) from None
    return python if pinned and (python := conda.prefix(pinned) / "bin/python3").exists() else None


def _release_in(image: str) -> str:
    """Returns the release of an image's Python, such as 3.11. Every installation has python3 link to that name."""
    python = images.which(image, "python3")
    if not (found := python and re.fullmatch(r"python(3\.\d+)", python.name)):
        raise JudgeError(f"pytest needs a python3 that links to its release, such as python3.11. Add it to {image}.")
    return found[1]
