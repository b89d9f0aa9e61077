"""Pure functions that read a Dockerfile, and work out what it asks for."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from pipeline import wording
from pipeline.kinds.programs import Unbuildable
from pipeline.kinds.sources import script
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.parsing.settings import read_text

ALLOWED = ("FROM", "COPY", "WORKDIR", "ENV", "RUN", "CMD", "ENTRYPOINT")
LARGEST = 65_536
MOST_INSTRUCTIONS = 200
# An instruction other than a command may have so many words, and so many uses of variables.
MOST_WORDS = 100
LONGEST_PATH = 500
_SCRIPT = (b"#!", b"\xef\xbb\xbf#!")
_PIECE = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^\s'"\\])+|\s+|.""")
_VARIABLE = re.compile(r"\\(.)|\$(\w+)|\$\{(\w+)(?::([-+])([^{}]*))?\}")


@dataclass(frozen=True)
class Instruction:
    line: int
    name: str
    text: str

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Puts this instruction's line number before the message of any Unbuildable that is raised within."""
        try:
            yield
        except Unbuildable as error:
            raise Unbuildable(f"Dockerfile, line {self.line}: {error.args[0]}", *error.args[1:]) from None

    def listed(self) -> tuple[str, ...] | None:
        """Returns the arguments if they are written as a JSON list, and otherwise None."""
        if not re.match(r"""\[\s*["'\]\u2018\u201c]""", self.text) or not self.text.rstrip(",; ").endswith("]"):
            return None
        try:
            found = json.loads(self.text)
            if all(isinstance(word, str) and not re.search("[\0\ud800-\udfff]", word) for word in found):
                return tuple(found)
        except (ValueError, RecursionError):
            pass
        raise Unbuildable(f'The list cannot be read. Write it with straight double quotes: {self.name} ["a", "b"]')

    def argv(self) -> tuple[str, ...]:
        listed = self.listed()
        return ("/bin/sh", "-c", self.text) if listed is None else listed


def parse(files: Tree) -> list[Instruction]:
    """Returns the Dockerfile's checked instructions. The first is FROM, and its text is the base's name."""
    if not (file := files.get("Dockerfile") or files.get("dockerfile")):
        raise Unbuildable("Dockerfile is missing. Add it, with no extension to its name.")
    if file.size > LARGEST:
        raise Unbuildable(f"Dockerfile is over {wording.size(LARGEST)}. Move its commands into a script.")
    try:
        found = list(_instructions(read_text(file.read(), "Dockerfile")))
    except BadInput as error:
        raise Unbuildable(*error.problems) from None
    if not found or len(found) > MOST_INSTRUCTIONS:
        raise Unbuildable(f"Dockerfile should have from 1 to {MOST_INSTRUCTIONS} instructions, and has {len(found)}.")
    for each in found:
        with each.blamed():
            _check(each, each is found[0])
    return [replace(found[0], text=found[0].text.split()[0]), *found[1:]]


def _instructions(text: str) -> Iterator[Instruction]:
    first, joined = 0, ""
    # The last line ends an instruction that a stray backslash has left open.
    for number, line in enumerate([*re.split(r"\r\n?|\n", text), "\0"], 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        first = first or number
        joined += line.rstrip().removesuffix("\\").removesuffix("\0")
        if not line.rstrip().endswith("\\"):
            if words := joined.split(None, 1):
                yield Instruction(first, words[0].upper(), "".join(words[1:]).strip())
            first, joined = 0, ""


def _check(each: Instruction, is_first: bool) -> None:
    if each.name not in ALLOWED:
        raise Unbuildable(f"{wording.clip(each.name, 40)} is not supported. Use only {', '.join(ALLOWED)}.")
    if is_first != (each.name == "FROM"):
        raise Unbuildable("There must be one FROM, before all else. Build in a single stage.")
    if not each.text:
        raise Unbuildable(f"{each.name} has nothing after it. Complete the line, or remove it.")
    if each.text.startswith("--") or (each.name in ("RUN", "COPY") and re.search(r"(^|\s)<<-?['\"]?[A-Z]", each.text)):
        raise Unbuildable(f"{each.name} takes no --options and no <<here-documents. Write it without them.")
    if each.name in ("COPY", "WORKDIR", "ENV") and max(each.text.count("$"), len(each.text.split())) > MOST_WORDS:
        raise Unbuildable(f"{each.name} has over {MOST_WORDS} words or variables. Split it in two.")
    if is_first and not re.fullmatch(r"\S+(\s+as\s+\S+)?", each.text, re.IGNORECASE):
        raise Unbuildable("FROM takes one name. A comment needs a line of its own.")


@dataclass(frozen=True)
class Stage:
    """How a command would be started, as far as the Dockerfile has been read."""

    environment: dict[str, str]
    folder: str = "/"
    entrypoint: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    has_own_command: bool = False

    def after(self, each: Instruction) -> "Stage":
        match each.name:
            case "WORKDIR":
                return replace(self, folder=self._path(" ".join(self._words(each.text))))
            case "ENV":
                environment = self.environment | self._assignments(each.text)
                if sum(map(len, environment.values())) > LARGEST:
                    raise Unbuildable(f"The variables are over {wording.size(LARGEST)} together. Shorten them.")
                return replace(self, environment=environment)
            case "CMD":
                return replace(self, command=each.argv(), has_own_command=True)
            case "ENTRYPOINT":
                return replace(self, entrypoint=each.argv(), command=self.command if self.has_own_command else ())
        return self

    def copies(self, each: Instruction, files: Tree) -> Iterator[tuple[str, File]]:
        """Yields the files of a COPY, each with its path from the root.

        Only the build can tell whether a destination is a folder. So "a//b" stands for a/b if a is one, and else for a.
        """
        listed = each.listed()
        words = list(map(self._expand, listed)) if listed else self._words(each.text)
        if len(words) < 2:
            raise Unbuildable("COPY needs a source and a destination, such as: COPY main.py /")
        place = self._path(words[-1]).lstrip("/")
        found = [pair for source in words[:-1] for pair in _matches(source, files)]
        if not found:
            raise Unbuildable(f"Nothing beside the Dockerfile matches {wording.some(words[:-1])}. Commit it.")
        is_folder = not place or words[-1].endswith(("/", "/.")) or words[-1] == "." or len(found) > 1
        for path, rest in found:
            name = rest or posixpath.basename(path)
            target = posixpath.join(place, name) if rest or is_folder else f"{place}//{name}"
            # Windows loses a script's executable bit, and breaks its first line.
            yield target, script(files[path]) if files[path].read().startswith(_SCRIPT) else files[path]

    def _path(self, text: str) -> str:
        path = "/" + posixpath.normpath(posixpath.join(self.folder, text)).lstrip("/")
        if len(path) > LONGEST_PATH:
            raise Unbuildable(f"The path is over {LONGEST_PATH} characters. Shorten it.")
        return path

    def _assignments(self, text: str) -> dict[str, str]:
        name, *value = text.split(None, 1)
        if "=" not in name and value and not value[0].startswith("="):
            return {name: " ".join(self._words(value[0]))}
        parts = [word.partition("=") for word in self._words(text)]
        if not all(name and equals for name, equals, _ in parts):
            raise Unbuildable('Write it as ENV NAME="value", with no spaces around the =.')
        return {name: value for name, _, value in parts}

    def _words(self, text: str) -> list[str]:
        words: list[list[str]] = [[]]
        for piece in _PIECE.findall(text):
            if piece in ("'", '"'):
                raise Unbuildable("A quote is not closed. Close it.")
            if piece.isspace():
                words.append([])
            elif piece[0] == "'":
                words[-1].append(piece[1:-1])
            else:
                words[-1].append(self._expand(piece[1:-1] if piece[0] == '"' else piece))
        return ["".join(word) for word in words if word]

    def _expand(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            own = self.environment.get(found[2] or found[3], "")
            return found[1] or {"-": own or found[5], "+": own and found[5]}.get(found[4], own)

        return _VARIABLE.sub(value, text)


def _matches(source: str, files: Tree) -> list[tuple[str, str]]:
    """Returns the path of each file that `source` matches, and its path within the folder that matched, if one did."""
    patterns = [part for part in posixpath.normpath(source).split("/") if part not in ("", ".")]
    split = ((path, path.split("/")) for path in files)
    found = [
        (path, "/".join(parts[len(patterns) :]))
        for path, parts in split
        if len(parts) >= len(patterns) and all(map(fnmatchcase, parts, patterns))
    ]
    if not found and not re.search(r"[*?[]", source):
        raise Unbuildable(f"There is no {wording.clip(source)} beside the Dockerfile. Commit it, or correct its name.")
    return found
