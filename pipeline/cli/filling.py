"""`dome export csv --into`: puts the server's marks into an LMS's gradebook, and tells the teacher how that went."""

import json
from collections.abc import Sequence
from pathlib import Path

from pipeline import wording
from pipeline.cli import terminal
from pipeline.model.documents import decode
from pipeline.model.errors import BadInput
from pipeline.model.marks import Marks
from pipeline.publishing.lms_gradebook import LmsGradebook


class Filler:
    def __init__(self, file: Path, columns: Sequence[str]) -> None:
        """Reads the gradebook at once, so that a wrong file is refused before the export waits for anything."""
        if wrong := [text for text in columns if "=" not in text]:
            raise BadInput(f'--column {wording.clip(wrong[0])} should be like week-1="Homework 1".')
        self._chosen = {name: title for name, _, title in (text.partition("=") for text in columns)}
        self._gradebook = LmsGradebook.read(file.read_bytes(), str(file))

    def fill(self, marks: bytes) -> bytes:
        filled = self._gradebook.fill(decode(Marks, json.loads(marks)), self._chosen)
        terminal.complain(*filled.done)
        if filled.left_out:
            terminal.complain("Left as it was:", *(f"  {sentence}" for sentence in filled.left_out))
        return filled.content
