"""Reads the text of a statement."""

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.files import File
from pipeline.model.limits import MIB

MAX_TEXT = MIB


def decoded(file: File, subject: str = "It") -> str:
    """Returns a file's text with Unix line ends, or raises BadInput with a sentence about that subject."""
    if file.size > MAX_TEXT:
        raise BadInput(f"{subject} has {wording.size(file.size)}, and may have {wording.size(MAX_TEXT)}. Shorten it.")
    try:
        text = file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise BadInput(f"{subject} is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
