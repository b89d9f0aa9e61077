"""A real Valkey and real `dome worker` processes."""

import fcntl
import glob
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import trustme

from pipeline import conda
from pipeline.sandbox import bubblewrap
from tests.support.commands import DOME, ENV, until
from tests.support.servers import free_port

VALKEY = ("valkey-server >=8",)
PASSWORD = "s3cret/+@pass"
QUOTED = "s3cret%2F+%40pass"
# It is 127.0.0.1, but gitdome does not know it for loopback, and so takes it for another machine.
ELSEWHERE = "127.1"


class Valkey:
    """With `tls`, it is set up as docs/workers.md says."""

    def __init__(self, folder, tls=False, password=PASSWORD):
        self.port = free_port()
        self._line = [conda.fetch(VALKEY) / "bin/valkey-server", "--bind", "127.0.0.1", "--save", "", "--dir", folder]
        self._line += ["--requirepass", password, "--logfile", "valkey.log"]
        self.authority = folder / f"authority-{self.port}.pem"
        self._url = f"redis://:{QUOTED}@127.0.0.1:{self.port}/{{}}"
        if tls:
            issuer, both = trustme.CA(), folder / f"broker-{self.port}.pem"
            issuer.cert_pem.write_to_path(self.authority)
            issuer.issue_cert(ELSEWHERE).private_key_and_cert_chain_pem.write_to_path(both)
            self._line += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            self._line += ["--tls-cert-file", both, "--tls-key-file", both]
            self._url = f"rediss://:{QUOTED}@{ELSEWHERE}:{self.port}/{{}}?ssl_ca_certs={self.authority}"
        else:
            self._line += ["--port", str(self.port)]

    def url(self, database=0):
        return self._url.format(database)

    def __enter__(self):
        return self.launch()

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        self.process = subprocess.Popen(self._line)

        def answers():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        until(answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


class Worker:
    """It has a cache of its own, but for what takes long to make: bubblewrap, downloads and the languages' proofs."""

    def __init__(self, folder, url, name, *options, command=DOME, env=None):
        self.name = name
        self.log = folder / f"{name}.log"
        self._line = [*command, "worker", "--name", name, "--jobs", "1", *options]
        self._home = tempfile.TemporaryDirectory(prefix="dome-", dir="/var/tmp")
        self.cache = Path(self._home.name, "gitdome")
        (self.cache / "programs").mkdir(parents=True)
        for shared in (conda.prefix(bubblewrap.PACKAGES), *map(conda.cache_folder().joinpath, ("downloads", "proofs"))):
            shared.mkdir(exist_ok=True)
            (self.cache / shared.relative_to(conda.cache_folder())).symlink_to(shared)
        self._env = ENV | {"DOME_BROKER_URL": url, "XDG_CACHE_HOME": self._home.name} | (env or {})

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
