"""Runs a command as someone other than root, when the tests themselves are root."""

import os
import stat
import sys
from pathlib import Path

from pipeline import conda
from pipeline.sandbox import bubblewrap

PROJECT = Path(__file__).parents[2]
UID = 12345


def as_ordinary_user(home):
    """Returns the start of a command line for a user who owns `home`, and can read Python and the project."""
    if os.geteuid():
        return []
    for path in (home, *home.rglob("*")):
        os.lchown(path, UID, UID)
    programs = conda.cache_folder() / "programs"
    needed = [Path(sys.base_prefix).resolve(), Path(sys.prefix), PROJECT, programs, home]
    parents = sorted({parent for path in needed for parent in path.parents})
    closed = [path for path in parents if not path.stat().st_mode & stat.S_IXOTH]
    # In a mount namespace of our own, an open folder stands in for each closed one, such as /root.
    line = [bubblewrap.program(), "--dev-bind", "/", "/"]
    for path in parents:
        if any(map(path.is_relative_to, closed)):
            line += ["--tmpfs" if path in closed else "--dir", path]
    for path in needed:
        line += ["--bind" if path == home else "--ro-bind", path, path]
    line += ["--setenv", "HOME", home, "--setenv", "XDG_CACHE_HOME", programs.parents[1], "--chdir", PROJECT]
    return [*line, "setpriv", "--reuid", str(UID), "--regid", str(UID), "--clear-groups"]
