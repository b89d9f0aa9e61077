"""The real OpenSSH client, with none of this user's settings."""

import shlex
import shutil
from urllib.parse import urlsplit

from pipeline import conda
from pipeline.server import host
from tests.support.commands import run
from tests.support.contests import write


def program(name):
    if found := shutil.which(name):
        return found
    host.fetch(("openssh",))
    return str(conda.prefix(("openssh",)) / "bin" / name)


def new_key(path):
    """Returns the line of its .pub file."""
    run(program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "a comment", "-f", path)
    return path.with_suffix(".pub").read_text().strip()


class SshClient:
    def __init__(self, folder, url, key=None, password=None, log_level="ERROR"):
        folder.mkdir()
        self.url, self.known_hosts = url, folder / "known_hosts"
        self._line = [program("ssh"), "-F", "none", "-o", "StrictHostKeyChecking=accept-new"]
        self._line += ["-o", f"LogLevel={log_level}"]
        self._line += ["-o", f"UserKnownHostsFile={self.known_hosts}", "-o", "NumberOfPasswordPrompts=1"]
        self._line += ["-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-i", str(key or "/dev/null")]
        self._line += ["-o", f"PreferredAuthentications={'publickey' if key else 'password'}"]
        asker = write(folder, {"ask": f"#!/bin/sh\necho {password}\n"}) / "ask"
        self.env = {
            "GIT_SSH_COMMAND": shlex.join(self._line),
            "SSH_ASKPASS": str(asker),
            "SSH_ASKPASS_REQUIRE": "force",
        }

    def run(self, *command, options=(), status=0):
        parts = urlsplit(self.url)
        target = "-p", parts.port, f"{parts.username}@127.0.0.1"
        return run(*self._line, *options, *target, *command, env=self.env, status=status, input=b"")
