"""A real `dome serve`, and teams' clones of it."""

import glob
import json
import os
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from pymongo import MongoClient

from pipeline.gateway.jury_socket import ask
from pipeline.sandbox.cgroups import find_cgroup
from tests.support.commands import DOME, ENV, git, until
from tests.support.contests import commit_all, write
from tests.support.forks import start_dome
from tests.support.ledgers import verdicts_in


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def hold_up(server, hook, gate):
    """Makes a hook stop until `gate` is removed: after the server's answer for pre-receive, else before."""
    path = server.state / "shared/hooks" / hook
    relay = f"({path.read_text().splitlines()[-1]})"
    wait = f"touch {gate}; while [ -e {gate} ]; do sleep 0.02; done"
    path.write_text(f"#!/bin/sh\n{relay} || exit; {wait}\n" if hook == "pre-receive" else f"#!/bin/sh\n{wait}\n")


def family(first):
    """By process id, the command line of a process and of all that it has started."""
    found = [first]
    for parent in found:
        for listing in glob.glob(f"/proc/{parent}/task/*/children"):
            found += map(int, _of_process(Path(listing)).split())
    return {pid: _of_process(Path(f"/proc/{pid}/cmdline")) for pid in found}


def alive(pids):
    """Returns the processes that are alive, each with the time of its start, since an id is soon used again."""
    stats = {pid: _of_process(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split() for pid in pids}
    return {(pid, fields[19]) for pid, fields in stats.items() if fields and fields[0] != "Z"}


def have_ended(processes):
    """Tells whether all the processes that `alive` returned have ended."""
    return not processes & alive(pid for pid, _ in processes)


def cgroups_of(pids):
    """Returns the cgroups that are left of those processes which have ended."""
    group = find_cgroup()
    ended = [pid for pid in pids if group and not Path(f"/proc/{pid}").exists()]
    return [each for pid in ended for each in group.folders["pids"].glob(f"gitdome-{pid}-*")]


def _of_process(path):
    """Returns the text of a file in /proc, or nothing if its process or thread has just ended."""
    try:
        return path.read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _from_server(output):
    return "\n".join(line[8:].rstrip() for line in output.splitlines() if line.startswith("remote: ")) or output


class Server:
    """A `dome serve`. It may be forked, which is quick, unless a `command` or an `env` needs Python started anew."""

    def __init__(self, folder, *options, command=None, env=None):
        self.folder = folder
        self.state = folder / ".dome"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.log = folder.with_name(f"{folder.name}.log")
        self._line = [*(command or DOME), "-C", folder, "serve", "--port", str(self.port), *options]
        self._env = ENV | (env or {})
        self._may_fork = not (command or env)
        self.process = None
        # A test that makes the server fail sets it, since the log then has a traceback.
        self.is_meant_to_fail = False

    def __enter__(self):
        return self.launch()

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        self.log.write_text("")
        self.process = start_dome(self._line, self._env, self.log, self.log, self._may_fork)
        until(lambda: "Ctrl-C stops" in self.log.read_text() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(60) == 0, self.log.read_text()
        assert self.is_meant_to_fail or "Traceback" not in self.log.read_text(), self.log.read_text()

    def kill(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()

    def children(self):
        """By process id, the command line of everything that the server has started."""
        return {pid: line for pid, line in family(self.process.pid).items() if pid != self.process.pid}

    def ask(self, command, **arguments):
        """What `dome COMMAND --json` prints, without the wait for Python to start."""
        return ask(self.state / "run", command, **arguments)

    def deploy(self, files, ref="HEAD:main", status=0):
        """Commits changes to the contest and pushes them, as its organiser does."""
        commit_all(write(self.folder, files))
        return _from_server(git(self.folder, "push", ".dome/contest.git", ref, status=status))

    def clone_url(self, team):
        return self.ask("credentials", teams=[team])[0]["url"]

    def clone(self, team):
        folder = Path(tempfile.mkdtemp(prefix=f"{team}-", dir=self.folder.parent))
        git(folder, "clone", "--quiet", self.clone_url(team), ".")
        return Clone(folder)

    def repo(self, team):
        return self.state / "teams" / f"{team}.git"

    def standings(self):
        found = json.loads((self.state / "site/standings.json").read_text())
        return {team["id"]: team for team in found["teams"]}

    def scores(self):
        return {team: row["score"] for team, row in self.standings().items()}

    def public_files(self):
        site = self.state / "site"
        return {str(path.relative_to(site)): path.read_bytes() for path in site.rglob("*") if path.is_file()}

    def login(self, user):
        return user, self.ask("credentials", teams=[user])[0]["token"]

    def ledger(self, name, revision="main"):
        if name == "verdicts":
            return verdicts_in(self.state / "results.git", revision)
        return json.loads(git(self.state / "results.git", "show", f"{revision}:{name}.json"))

    @contextmanager
    def database(self):
        folder = os.open(self.state / "database", os.O_PATH)
        try:
            with MongoClient("mongodb://" + quote(f"/proc/self/fd/{folder}/mongo.sock", safe="")) as client:
                yield client.gitdome
        finally:
            os.close(folder)


class Clone:
    def __init__(self, folder, env=None):
        self.folder = folder
        self._env = env

    def commit(self, files):
        commit_all(write(self.folder, files))
        return git(self.folder, "rev-parse", "HEAD")

    def push(self, files=None, ref="HEAD:main", status=0):
        """Returns the lines from the server."""
        if files is not None:
            self.commit(files)
        return _from_server(git(self.folder, "push", "origin", ref, status=status, env=self._env))

    def pull(self, *arguments):
        return git(self.folder, "pull", "--no-rebase", "--no-edit", *arguments, env=self._env)

    def start_push(self, files):
        self.commit(files)
        line = ["git", "-C", self.folder, "push", "origin", "HEAD:main"]
        return subprocess.Popen(line, env=ENV, stderr=subprocess.PIPE, text=True, start_new_session=True)
