"""Writes a task's statement and attachments into a CLICS package."""

import mimetypes
import re
from collections.abc import Callable
from pathlib import Path

from pipeline.model.files import File
from pipeline.model.statements import Statement, Translation
from pipeline.views.package import Json

# Returns a page that needs no other file, from a title and a statement in one of its languages.
Standalone = Callable[[str, Statement, Translation], bytes]


def write_statement(title: str, statement: Statement, standalone: Standalone, folder: Path) -> Json:
    """Writes the files into a problem's folder, and returns the properties of the problem that refer to them."""
    found: Json = {}
    names: set[str] = set()

    def write(role: str, name: str, file: File) -> None:
        name = re.sub(r"[^\w.-]|^[.-]", "_", name, flags=re.ASCII)
        while name.lower() in names:
            name = f"_{name}"
        names.add(name.lower())
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as target:
            target.writelines(file.pieces())
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        href = f"problems/{folder.name}/{name}"
        found.setdefault(role, []).append({"href": href, "filename": name, "mime": kind})

    for attachment in statement.attachments:
        if attachment.address:
            write("attachments", attachment.name, statement.files[attachment.address])
    for translation in statement.translations:
        stem = f"statement.{translation.language}".removesuffix(".")
        if translation.pdf and translation.pdf.address:
            write("statement", f"{stem}.pdf", statement.files[translation.pdf.address])
        if translation.html or translation.typed:
            write("statement", f"{stem}.html", File.of(standalone(title, statement, translation)))
    return found
