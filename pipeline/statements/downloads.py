"""Gathers the files that a statement's page offers: its pictures, samples, attachments and PDFs."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.limits import MIB
from pipeline.model.statements import Download, Listing, Sample
from pipeline.statements.texts import decoded

MAX_DOWNLOAD = 32 * MIB
MAX_SAMPLES = 20
MAX_LISTING = 16 * 1024
_ROLES: dict[str, Literal["input", "output", "dialogue"]] = {
    ".interaction": "dialogue",
    ".in": "input",
    ".ans": "output",
}


@dataclass
class Downloads:
    """The files that are published with one statement. They are named by their content."""

    starter: Tree
    # By its address on the site: each file, and its path in a team's repository.
    files: dict[str, File] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)

    def publish(self, path: str, file: File, extension: str) -> str:
        """Returns the file's address. A web server takes its type from that extension, so it must be a harmless one."""
        name = re.sub(r"[^A-Za-z0-9]+", "-", posixpath.splitext(posixpath.basename(path))[0])[:40].strip("-")
        address = f"files/{name or 'file'}-{file.id[:12]}{extension}"
        self.files[address], self.paths[address] = file, path
        return address

    def offer(self, path: str, name: str) -> Download:
        """Offers a file of the starter. A browser saves it under its own name, and opens none but a PDF."""
        file, extension = self.starter[path], ".pdf" if path.lower().endswith(".pdf") else ".bin"
        return Download(name, file.size, self.publish(path, file, extension) if file.size <= MAX_DOWNLOAD else "")

    def attachments(self, folder: str) -> tuple[Download, ...]:
        return tuple(self.offer(f"{folder}/{name}", name) for name in self.starter.under(folder))

    def samples(self, folder: str) -> tuple[tuple[Sample, ...], int]:
        """Returns the first samples, and how many more there are."""
        by_sample: dict[str, list[str]] = defaultdict(list)
        for path in self.starter.under(folder):
            by_sample[path.partition(".files/")[0] if ".files/" in path else posixpath.splitext(path)[0]].append(path)
        names = sorted(by_sample, key=wording.natural)
        shown = (Sample(name, self._listings(folder, name, by_sample[name])) for name in names[:MAX_SAMPLES])
        return tuple(shown), len(names[MAX_SAMPLES:])

    def _listings(self, folder: str, sample: str, paths: list[str]) -> tuple[Listing, ...]:
        roles = {sample + extension: role for extension, role in _ROLES.items() if sample + extension in paths}
        listings = []
        for path in dict.fromkeys([*roles, *paths]):
            file, text = self.starter[f"{folder}/{path}"], None
            if path in roles and file.size <= MAX_LISTING:
                with suppress(BadInput):
                    text = decoded(file)
            listings.append(Listing(roles.get(path, "other"), self.offer(f"{folder}/{path}", path), text))
        return tuple(listings)
