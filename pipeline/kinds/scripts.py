"""Reads which programs a challenge's scripts call."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Protocol, runtime_checkable

from pipeline.model.files import Tree
from pipeline.model.streams import start_of

_MAKE_VARIABLES = {"$(CC)": "cc", "$(CXX)": "g++"}


@runtime_checkable
class Scripted(Protocol):
    """A kind in which the organiser's commands, and not a team's choice of language, decide which programs run."""

    def scripts(self) -> Mapping[str, str]:
        """Returns the shell commands that build and test an entry, by the place where they are written."""


def scripts_among(files: Tree) -> dict[str, str]:
    """Returns each Makefile and shell script, and of any other script the interpreter that its first line names."""
    found = {}
    for path, file in files.items():
        if posixpath.basename(path) == "Makefile" or path.endswith(".sh"):
            found[path] = file.text().removeprefix("#!")
        elif (start := start_of(file, 200)).startswith(b"#!"):
            found[path] = start[2:].partition(b"\n")[0].decode(errors="replace")
    return found


def words_in(scripts: Iterable[str]) -> list[str]:
    """Returns each word outside comments that could be a program or its path, in order."""
    lines = (line for script in scripts for line in script.splitlines() if not line.lstrip().startswith("#"))
    words = (word for line in lines for word in re.findall(r"\$\(\w+\)|[\w+/][\w+./-]*", line))
    return list(dict.fromkeys(_MAKE_VARIABLES.get(word, word) for word in words))
