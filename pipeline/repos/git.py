"""Runs the real git."""

import os
import subprocess
from pathlib import Path

from pipeline.model.errors import BadInput

AUTHOR = ("gitdome", "gitdome@localhost")
UPDATE_SUBMODULES = "git -c protocol.file.allow=always submodule update --init --recursive"
# Where git would look for a repository. We may be run from a hook, which inherits these.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH")


def git(folder: Path, *arguments: str | Path, unattended: float | None = None) -> str:
    """Under the organiser's own settings and credentials. `unattended` is a time limit, and forbids prompts."""
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    line = ["git", "-C", folder, "-c", "protocol.file.allow=always", *arguments]
    if unattended:
        line = ["setsid", "--wait", "timeout", "--verbose", str(unattended), *line]
        environment["GIT_TERMINAL_PROMPT"] = "0"
    done = subprocess.run(
        line, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise BadInput(*(done.stderr or done.stdout).strip().splitlines())
    return done.stdout


def serving_environment(is_trusted: bool = False) -> dict[str, str]:
    """For a git that a team talks to: no settings but the repository's, and none of our secrets."""
    return {
        "PATH": os.environ["PATH"],
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        # A small upload can unpack to gigabytes.
        "GIT_ALLOC_LIMIT": "0" if is_trusted else "256m",
    } | {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
