"""Reads a push's request as it comes in: which refs it moves, and where it ends."""

import hashlib
import re

from pipeline.gateway.packets import NO_COMMIT, PUSH_OPTIONS
from pipeline.model.errors import BadInput
from pipeline.model.limits import MIB
from pipeline.model.records import MAIN, Update

# Stricter than git, so that git cannot read a ref out of a request that we did not.
_COMMAND = re.compile(rb"([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0- \x7f]{1,4096})(?:\0([^\0]*)|\n)?")
_SHALLOW = re.compile(rb"shallow [0-9a-f]{40}\n?")
_SIZE = re.compile(rb"[0-9a-f]{4}")
_MOST_BEFORE_THE_PACK = MIB
_CHECKSUM_BYTES = 20
_NO_PUSH = "That is not a push as git sends one. Use `git push`."


class PushRequest:
    """A list of commands, a list of the options of `git push -o` if there are any, and a pack unless all are deletions.

    Not every client closes its side after the pack. But a pack ends in the SHA-1 of all its other bytes, and the client
    then waits for the answer. So the end is known without unpacking anything.
    """

    def __init__(self) -> None:
        self.capabilities: set[str] = set()
        # Whether all that comes before the pack is in.
        self.has_commands = False
        self.option_count = 0
        self._is_among_options = False
        self.size = 0
        # Where the client takes `main` to be, if it moves that.
        self.main_before: str | None = None
        self._updates: dict[str, Update] = {}
        # Before the pack, a packet that is not yet whole. Within it, the last bytes, which the checksum has not had.
        self._rest = b""
        self._checksum = hashlib.sha1()

    @property
    def updates(self) -> list[Update]:
        return list(self._updates.values())

    @property
    def is_whole(self) -> bool:
        if not self.has_commands:
            return False
        return self._checksum.digest() == self._rest or not any(update.new for update in self._updates.values())

    def take(self, chunk: bytes) -> None:
        """Reads the next bytes, and raises BadInput if they cannot be part of a push."""
        self.size += len(chunk)
        self._rest += chunk
        if not self.has_commands:
            self._read_commands()
        if self.has_commands:
            self._checksum.update(memoryview(self._rest)[:-_CHECKSUM_BYTES])
            self._rest = self._rest[-_CHECKSUM_BYTES:]
        elif self.size > _MOST_BEFORE_THE_PACK:
            raise BadInput("That push moves far too many branches and tags, or has far too many options. Push fewer.")

    def _read_commands(self) -> None:
        data, start = self._rest, 0
        while not self.has_commands and len(data) >= start + 4:
            if not _SIZE.match(data, start):
                raise BadInput(_NO_PUSH)
            size = int(data[start : start + 4], 16)
            if 0 < size < 4:
                raise BadInput(_NO_PUSH)
            if start + size > len(data):
                break
            if size and self._is_among_options:
                self.option_count += 1
            elif size:
                self._read_command(data[start + 4 : start + size])
            elif PUSH_OPTIONS in self.capabilities and not self._is_among_options:
                self._is_among_options = True
            else:
                self.has_commands = True
            start += size or 4
        self._rest = data[start:]

    def _read_command(self, line: bytes) -> None:
        if _SHALLOW.fullmatch(line):
            return
        if not (found := _COMMAND.fullmatch(line)):
            raise BadInput(_NO_PUSH)
        old, new, ref, capabilities = (part.decode(errors="surrogateescape") for part in found.groups(b""))
        if ref in self._updates:
            raise BadInput(_NO_PUSH)
        self._updates[ref] = Update(ref, None if new == NO_COMMIT else new)
        if ref == MAIN:
            self.main_before = old
        self.capabilities.update(capabilities.split())
