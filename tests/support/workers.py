"""Real `dome worker` processes."""

import fcntl
import glob
import os
import secrets
import signal
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from pipeline import conda
from pipeline.grading.worker_keys import KeyStore
from pipeline.model.state_folder import StateFolder
from pipeline.sandbox import bubblewrap
from tests.support.commands import DOME, ENV, until
from tests.support.contests import adder
from tests.support.servers import Server, free_port

PATIENT = {"adder": adder({"challenge.toml": '[limits]\nwall = "5m"\n'})}


def serving(folder, *options, **more):
    """A server that takes workers. The network drill names its address, and the command that starts them."""
    host = os.environ.get("WORKERS_JOIN_AT", "127.0.0.1")
    return Server(folder, "--workers", f"{host}:{free_port()}", *options, **more)


def key_file(server):
    """What `dome credentials --worker` prints, in a file beside the server's log."""
    path = server.log.with_suffix(".key")
    path.touch(0o600)
    path.write_text(KeyStore(StateFolder.of(server.folder)).file_for_workers())
    return path


def scheduler_of(server):
    return until(lambda: next((pid for pid, line in server.children().items() if "remote.scheduler" in line), None))


class Worker:
    """A `dome worker` with a cache of its own. It shares only bubblewrap, downloads and the languages' proofs."""

    def __init__(self, key, name, *options, command=DOME, env=None):
        self.name = name
        self.log = key.with_name(f"{name}.log")
        self._line = [*os.environ.get("WORKERS_START_BY", "").split(), *command]
        self._line += ["worker", key, "--name", name, "--jobs", "1", *options]
        self._home = tempfile.TemporaryDirectory(prefix="dome-", dir="/var/tmp")
        self.cache = Path(self._home.name, "gitdome")
        (self.cache / "programs").mkdir(parents=True)
        for shared in (conda.prefix(bubblewrap.PACKAGES), *map(conda.cache_folder().joinpath, ("downloads", "proofs"))):
            shared.mkdir(exist_ok=True)
            (self.cache / shared.relative_to(conda.cache_folder())).symlink_to(shared)
        self._env = ENV | {"XDG_CACHE_HOME": self._home.name} | (env or {})

    def __enter__(self):
        # The first to start proves the languages for all.
        with (conda.cache_folder() / "worker-tests.lock").open("w") as lock, self.log.open("w") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.process = subprocess.Popen(self._line, env=self._env, stdout=log, stderr=log)
            until(lambda: any(map(self.said, ("Waiting for", "Working for"))) or self.process.poll() is not None, 300)
        return self

    def __exit__(self, *_):
        with self._home:
            if self.process.poll() is None:
                self.process.terminate()
                assert self.process.wait(60) == 0, self.log.read_text()
        assert not self.said("Traceback"), self.log.read_text()

    def said(self, words):
        return words in self.log.read_text()

    def joins(self, server, times=1):
        until(lambda: server.log.read_text().count(f"Worker {self.name} offers 1 slot.") >= times, 120)


class ServerWithWorker(Server):
    """A server that gives every job to a worker which it starts. It can stand in for a plain `Server`."""

    def __init__(self, folder, *options, **more):
        super().__init__(folder, "--workers", f"127.0.0.1:{free_port()}", "--prefer-workers", *options, **more)

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(self.launch().stop)
            stack.enter_context(Worker(key_file(self), f"{self.folder.name}-worker")).joins(self)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()


def running(word):
    """The ids of the processes that run `sleep WORD`, each with those of its ancestors."""
    found = {}
    for path in glob.glob("/proc/[0-9]*/cmdline"):
        with suppress(OSError):
            if Path(path).read_bytes() == f"sleep\0{word}\0".encode():
                line = [int(Path(path).parent.name)]
                while line[-1]:
                    line.append(int(Path(f"/proc/{line[-1]}/stat").read_text().rpartition(")")[2].split()[1]))
                found[line[0]] = line[1:]
    return found


def sleeper(word, host):
    """Waits until `sleep WORD` runs in a sandbox of that server or worker, and returns its id."""
    return until(lambda: next((pid for pid, above in running(word).items() if host.process.pid in above), None))


def stall(clone):
    """Pushes a right entry whose first test sleeps until it is woken. Returns the push, and what it sleeps for."""
    word = f"200.{secrets.randbelow(10**9)}"
    script = f"read a b; [ $a != 1 ] || {{ sleep {word}; }} 2>/dev/null; echo $((a + b))\n"
    return clone.start_push({"adder/src/add.sh": script}), word


def wake(push, word, host):
    """Ends the sleep on that server or worker, and checks that the team hears one verdict."""
    os.kill(sleeper(word, host), signal.SIGKILL)
    assert push.communicate()[1].count("public tests 2/2") == 1
