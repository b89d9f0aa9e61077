"""The keys of a server and of its workers, and the file that lets a worker in.

Each side has one certificate, which it signs itself and the other trusts. So no worker can pass for the server.
"""

import json
import os
import re
import socket
import ssl
import tempfile
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from pipeline.model.errors import BadInput
from pipeline.model.state_folder import StateFolder
from pipeline.parsing.settings import read_text
from pipeline.sandbox.exposure import exposing_folder

_NEW_FILE = "On the server, `dome credentials --worker > worker.key` makes one."
REVOKED = f"The server at {{address}} has other keys: this file was revoked, or is another contest's. {_NEW_FILE}"
_PEM = serialization.Encoding.PEM
_LARGEST_FILE = 1 << 16
_FILE = '''\
# This file lets a machine work for a gitdome server: dome worker THIS-FILE
# Keep it as secret as the server's own account. `dome credentials --worker --reset` revokes it.
# You may change the address, if workers know the server by another.
address = "{address}"
trusted = """
{trusted}"""
identity = """
{identity}"""
'''


@dataclass(frozen=True)
class Keys:
    """What one side needs: the scheduler's HOST:PORT, the certificates that it trusts, and its own with its key."""

    address: str
    trusted: str
    identity: str = field(repr=False)


def checked_address(text: str, where: str) -> str:
    found = re.fullmatch(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]{1,253}):(\d{1,5})", text.strip(), re.ASCII)
    if not found or not 0 < int(found[2]) < 65536:
        raise BadInput(f"{where} should be HOST:PORT, with a port from 1 to 65535, such as 0.0.0.0:8786 or [::1]:8786.")
    return found[0]


def require_out_of_sight(path: Path, what: str = "it") -> None:
    """Raises BadInput if teams' code could read the keys at that path."""
    if folder := exposing_folder(path):
        raise BadInput(
            f"Teams' code could read {path}, since sandboxes see {folder}. Keep {what} elsewhere, such as in your home."
        )


class KeyStore:
    """A contest's keys, in its state folder."""

    def __init__(self, paths: StateFolder) -> None:
        self._path = paths.worker_keys

    def open_at(self, address: str) -> None:
        """Notes where the scheduler listens, and makes the keys if there are none."""
        # The server hides its folder from its own sandboxes, but a worker on this machine would not.
        require_out_of_sight(self._path, "a contest that has workers")
        if not self._path.exists():
            self._write(_new_keys() | {"address": address})
        elif (stored := self._read())["address"] != address:
            self._write(stored | {"address": address})

    def reset(self) -> None:
        self._write(self._read() | _new_keys())

    def of_the_server(self) -> Keys:
        stored = self._read()
        return Keys(
            stored["address"], _certificate(stored["server"]) + _certificate(stored["worker"]), stored["server"]
        )

    def file_for_workers(self) -> str:
        stored = self._read()
        host, _, port = stored["address"].rpartition(":")
        address = f"{socket.gethostname() if host in ('0.0.0.0', '[::]') else host}:{port}"
        return _FILE.format(address=address, trusted=_certificate(stored["server"]), identity=stored["worker"])

    def _read(self) -> dict[str, str]:
        try:
            stored = json.loads(self._path.read_text())
            return {name: stored[name] for name in ("address", "server", "worker")}
        except FileNotFoundError:
            raise BadInput("This contest has no keys for workers yet. Run `dome serve --workers HOST:PORT`.") from None
        except (ValueError, KeyError, TypeError):
            raise BadInput(f"{self._path} is damaged. Delete it, and `dome serve --workers` makes new keys.") from None

    def _write(self, stored: dict[str, str]) -> None:
        with tempfile.NamedTemporaryFile("w", dir=self._path.parent, delete=False) as draft:
            # What root writes must stay readable to a server that runs as another user.
            with suppress(PermissionError):
                os.fchown(draft.fileno(), self._path.parent.stat().st_uid, -1)
            json.dump(stored, draft)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(self._path)


def read_file(path: Path) -> Keys:
    """Returns the keys in a worker's file. No message quotes that file, which holds a secret."""
    require_out_of_sight(path)
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}. {_NEW_FILE}") from None
    try:
        keys = Keys(**tomllib.loads(read_text(data, str(path))))
        ssl.create_default_context(cadata=_certificate(keys.trusted))
        key = serialization.load_pem_private_key(keys.identity.encode(), None)
        if key.public_key() != x509.load_pem_x509_certificate(keys.identity.encode()).public_key():
            raise ValueError
        return replace(keys, address=checked_address(keys.address, f"The address in {path}"))
    except (ValueError, TypeError, AttributeError, ssl.SSLError, UnsupportedAlgorithm):
        raise BadInput(f"{path} is not a worker's file, or is cut short. {_NEW_FILE}") from None


def _new_keys() -> dict[str, str]:
    return {side: _new_identity(side) for side in ("server", "worker")}


def _new_identity(side: str) -> str:
    """Returns a certificate and its key. It holds at any date, so that a wrong clock shuts nobody out."""
    key, serial = Ed25519PrivateKey.generate(), x509.random_serial_number()
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, f"gitdome {side}")])
    dates = datetime(1970, 1, 1), datetime(9999, 12, 31)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), serial, *dates).sign(key, None)
    private = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (certificate.public_bytes(_PEM) + private).decode()


def _certificate(identity: str) -> str:
    return x509.load_pem_x509_certificate(identity.encode()).public_bytes(_PEM).decode()
