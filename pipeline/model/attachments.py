"""The files that a match leaves, such as an engine's own replay. Records name them, and their content lies apart."""

import base64
import gzip
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True)
class Attachment:
    name: str
    # Its size before compression.
    size: int
    # The SHA-256 of its content, under which that is stored, compressed with gzip.
    id: str
    compressed_size: int = 0


@dataclass(frozen=True, kw_only=True)
class WithAttachments:
    """A job's result that may have files. A server takes their content out as the result arrives, and stores it."""

    attachments: tuple[Attachment, ...] = ()
    # By id: the compressed content in base64, since a worker's results travel as JSON.
    carried: Mapping[str, str] = field(default_factory=dict)

    def attaching(self, files: Mapping[str, bytes]) -> Self:
        ids = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
        carried = {ids[name]: base64.b64encode(gzip.compress(files[name], 2, mtime=0)).decode() for name in ids}
        named = (Attachment(name, len(files[name]), id, len(carried[id]) * 3 // 4) for name, id in ids.items())
        return replace(self, attachments=tuple(named), carried=carried)

    def compressed(self) -> dict[str, bytes]:
        """Returns the compressed content that it still carries, by id."""
        return {id: base64.b64decode(text) for id, text in self.carried.items()}
