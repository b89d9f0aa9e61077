"""Tells the files that make a program what it is from those that only lie beside it, such as a README."""

import hashlib
import posixpath
import re
from collections.abc import Callable
from functools import cached_property

from pipeline.kinds.comments import may_act_on_comments, without_comments
from pipeline.model.files import File, Tree
from pipeline.parsing.leftovers import is_leftover

_NOTE = re.compile(
    r"(.*/)?((readme|notes?|todo|ideas|changelog|changes|licen[cs]e|copying|authors)(\.txt)?|\.git\w+"
    r"|.*\.(md|markdown|rst|adoc|org|tex|pdf|docx?|odt|png|jpe?g|gif|svg))",
    re.IGNORECASE | re.DOTALL,
)
# An import names these without their extension.
_MODULES = {"py", "js", "mjs", "cjs", "ts", "json", "java", "kt", "rs", "rb", "lua", "pm", "hs", "pas", "pp"}
# A program with one of these words lists a folder, and so can read files that it does not name.
_LISTINGS = {"listdir", "scandir", "iterdir", "glob", "rglob", "readdir", "readdirsync", "opendir", "listfiles"}
# As in "*.md" and f"{name}.md".
_ANY_STEM = re.compile(rb"""[*}"'`](\.\w{1,9})""")
_ONLY_LETTERS = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256)).lower()
# A larger file is taken for data, which names no other file and has no comments.
_LARGEST_SOURCE = 2 << 20


class Upload(Tree):
    """The files that count as a team's entry. The program runs with the whole `folder`, whichever of them count."""

    def __init__(self, counted: Tree, folder: Tree) -> None:
        super().__init__(counted)
        self.folder = folder

    @cached_property
    def likeness(self) -> str:
        """A short hash that is the same for copies of one program, also where they differ in their comments."""
        digest = hashlib.sha256()
        for path, file in self.items():
            is_literal = file.size > _LARGEST_SOURCE or may_act_on_comments(path, file.read())
            code = file.id.encode() if is_literal else without_comments(path, file.read())
            digest.update(ascii((path, len(code))).encode() + code)
        return digest.hexdigest()[:12]


def counted(files: Tree, is_given: Callable[[str], bool] = lambda path: False) -> Tree:
    """Returns a program's own files, with those notes and those files of the jury's that its code names.

    `is_given` tells the jury's files. A file that is named may name others in its turn.
    """
    spare = {path for path in files if is_given(path) or _is_note(path) or _is_text(path)}
    found = files.keys() - spare
    words: set[str] = set()
    while found and spare:
        for path in found:
            if not _is_note(path):
                words |= _words_in(path, files[path])
        found = {path for path in spare if _is_named(path, words)}
        spare -= found
    return files.where(lambda path: path not in spare)


def _is_note(path: str) -> bool:
    return bool(_NOTE.fullmatch(path)) or is_leftover(path)


def _is_text(path: str) -> bool:
    """Tells whether it is a .txt file, which may hold notes or data. CMake reads its own without being told to."""
    return path.lower().endswith(".txt") and not path.endswith("CMakeLists.txt")


def _words(text: bytes) -> set[str]:
    return set(text.translate(_ONLY_LETTERS).decode().split())


def _words_in(path: str, file: File) -> set[str]:
    """Returns the words of a file's code in lower case, and with its dot each extension that follows no fixed name."""
    if file.size > _LARGEST_SOURCE and posixpath.splitext(path)[1]:
        return set()
    code = without_comments(path, file.read())
    return _words(code) | {found.decode().lower() for found in _ANY_STEM.findall(code)}


def _is_named(path: str, words: set[str]) -> bool:
    """Tells whether code that has these words could read the file at this path."""
    folder, name = posixpath.split(path.lower())
    stem, dotted = posixpath.splitext(name)
    extension = dotted.removeprefix(".")
    has_folder, has_stem, has_extension = (
        _words(part.encode(errors="replace")) <= words for part in (folder, stem, extension)
    )
    lists_folders = not words.isdisjoint(_LISTINGS)
    if _is_note(path):
        is_of_a_kind = bool(extension) and (dotted in words or lists_folders)
        return has_folder and has_extension and (has_stem or is_of_a_kind)
    if lists_folders:
        return True
    if folder:
        # Code may name a text file from beside it, in a folder that only the build tool knows, such as Cargo's src/.
        return has_folder or (_is_text(path) and has_stem and has_extension)
    if name == "makefile" and "make" in words:
        return True
    if _is_text(path):
        return has_stem or has_extension
    return dotted in words or (has_stem and (has_extension or extension in _MODULES))
