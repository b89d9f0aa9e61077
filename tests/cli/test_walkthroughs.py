"""Follows each walk-through as its reader does, and holds the output that it shows against the real one."""

import re
import shlex
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path

import pytest

from tests.support.commands import dome, run
from tests.support.ordinary_user import PROJECT
from tests.support.servers import Server
from tests.support.signups import sign_up

# A block is a session at a terminal, or else a file, which the sentence before it names.
BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
# What differs from one run to the next.
CHANGING = re.compile(
    r"""http://\S+ | \d{4}-\d\d-\d\d | [+-]?\d+:\d\d(:\d\d)?  # addresses, dates and times
    | \b(\d+[dhms])+\b | [\d.]+\ (s|MiB|of\ 1\ s)\b  # what was measured
    | \b[0-9a-f]{7}\b | \b\w{4}-\w{4}-\w{4}\b | -[0-9a-f]{4}\b  # commits, invitation codes and the ends of ids
    """,
    re.X,
)


def steady(line):
    """Returns a line of output without its padding, and with a star for each part that changes."""
    return " ".join(CHANGING.sub("*", line.lstrip("\ufeff")).split())


class Reader:
    """Does what a page says, in a home folder of its own."""

    def __init__(self, home, monkeypatch, servers):
        self._home, self._monkeypatch, self._servers = str(home), monkeypatch, servers
        self._server = None

    def save(self, path, text):
        next_week = date.today() + timedelta(days=7)
        Path(path.replace("~", self._home)).write_text(re.sub(r"(?<=due = )[\d-]+", str(next_week), text))

    def type(self, line):
        """Returns the output of a command, which must succeed."""
        line = line.replace("~", self._home)
        match shlex.split(line):
            case ["cd", folder]:
                self._monkeypatch.chdir(folder)
                return ""
            case ["dome", "serve"]:
                self._server = self._servers.enter_context(Server(Path.cwd()))
                return self._server.log.read_text()
            case ["dome", "signup"]:
                output = dome(".", "signup")
                for name in ("Otters", "Herons"):
                    sign_up(self._server, name, code=re.search(r"code: (\S+)", output)[1])
                return output
            case ["dome", *arguments]:
                return dome(".", *arguments)
            case ["git", "clone", "ADDRESS", folder]:
                team = Path(folder).name.rpartition("-")[2]
                return run("git", "clone", self._server.clone_url(team), folder)
            case _:
                return run("bash", "-ec", line)


@pytest.mark.parametrize("event", ["dome", "icpc", "course", "bots"])
def test_a_walkthrough_works_and_shows_real_output(event, tmp_path, monkeypatch):
    (tmp_path / "gitdome").symlink_to(PROJECT)
    monkeypatch.chdir(tmp_path)
    typed, untrue = [], []
    with ExitStack() as servers:
        reader = Reader(tmp_path, monkeypatch, servers)
        for path, language, text in BLOCK.findall((PROJECT / f"docs/first-{event}.md").read_text()):
            if language != "console":
                reader.save(path, text)
            for command, shown in COMMAND.findall(text):
                typed.append(command)
                output = reader.type(command)
                printed = {"", "...", *map(steady, output.splitlines())}
                if lacking := [line for line in shown.splitlines() if steady(line) not in printed]:
                    untrue.append(f"$ {command}\n{output}does not have {lacking}")
    assert not untrue, "\n\n".join(untrue)
    assert any(command.startswith("dome verify") for command in typed)
