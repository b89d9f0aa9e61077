"""Reads what a driver reports. The entry can write to the same pipe, so only signed lines are believed.

Before it loads the entry, the driver reads a key from stdin, as one line. It then writes lines to descriptor 3:

    SIGNATURE WORD NAME MESSAGE

NAME and MESSAGE are in base64. SIGNATURE is the HMAC-SHA256, in hexadecimal, of the count of its earlier lines, a space
and the rest of the line. WORD is one of:

    begin   a test starts, or a group is being loaded; with an empty name, neither is under way
    pass    of a test
    fail    of a test, or of a group and so of every test in it that has no result yet
    skip    as fail
    done    all that was ordered has run
"""

import base64
import hmac
import secrets
from collections.abc import Iterator
from typing import NamedTuple


class Step(NamedTuple):
    word: str
    name: str
    message: str


class StepReader:
    def __init__(self) -> None:
        self.key = secrets.token_hex(32).encode()
        # How many bytes have come since the last signed line.
        self.unsigned = 0
        self._count = 0
        self._rest = b""

    def read(self, data: bytes) -> Iterator[Step]:
        """Yields the steps that this much more of the pipe completes."""
        *lines, self._rest = (self._rest + data).split(b"\n")
        self.unsigned += len(data)
        for line in lines:
            signature, _, body = line.partition(b" ")
            if len(signature) == 64 and hmac.compare_digest(signature, self._signature(body)):
                self._count, self.unsigned = self._count + 1, 0
                word, name, message = [*body.split(b" "), b"", b""][:3]
                yield Step(word.decode(errors="replace"), _decoded(name), _decoded(message))

    def _signature(self, body: bytes) -> bytes:
        return hmac.digest(self.key, b"%d %b" % (self._count, body), "sha256").hex().encode()


def _decoded(text: bytes) -> str:
    try:
        return base64.b64decode(text).decode(errors="replace")
    except ValueError:
        return ""
