"""Runs `dome` and `git` as a user would."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

DOME = [str(Path(sys.executable).with_name("dome"))]
ENV = os.environ | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_AUTHOR_NAME": "tester",
    "GIT_AUTHOR_EMAIL": "tester@localhost",
    "GIT_COMMITTER_NAME": "tester",
    "GIT_COMMITTER_EMAIL": "tester@localhost",
    "no_proxy": "*",
}


def run(*argv, status=0, env=None, **options):
    """Returns stdout and stderr together. With `status=None`, any exit status will do."""
    done = subprocess.run(
        list(map(str, argv)), env=ENV | (env or {}), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    output = done.stdout.decode(errors="replace")
    assert status in (None, done.returncode), f"{argv} ended with {done.returncode}:\n{output}"
    assert "a fault in gitdome" not in output, output
    return output


def git(folder, *argv, **options):
    return run("git", "-C", folder, *argv, **options).strip()


def dome(folder, *argv, **options):
    return run(*DOME, "-C", folder, *argv, **options)


def dome_json(folder, *argv, status=0):
    done = subprocess.run([*DOME, "-C", folder, *map(str, argv), "--json"], env=ENV, capture_output=True, text=True)
    assert done.returncode in ([0, 1] if status is None else [status]), done.stdout + done.stderr
    return json.loads(done.stdout)


def until(condition, seconds=60):
    """Waits for something that happens by itself."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return value
