"""Gives source files the bytes and the names that their compilers need, whatever their authors saved them as."""

import codecs
import posixpath
import re
import sys
from dataclasses import dataclass, replace

from pipeline.model.files import File, Tree

_PYTHON, _PASCAL = (".py", ".py2", ".py3"), (".pas", ".pp")
# Comments and literals are matched only to be passed over. It is slow to compile, so that waits for its first use.
_JAVA_TOKEN = (
    r'//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|"""(?:\\[\s\S]|[^\\])*?(?:"""|\\?\Z)'
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|(?P<token>[\w$\x80-\U0010ffff]+|\S)"""
)
_PASCAL_UNIT = r"(?is)(?:[\s\ufeff]|\{.*?\}|\(\*.*?\*\)|//[^\n]*)*+unit\b"
_JAVA_NAME = re.compile(r"(?!\d)(?:[\w$]|[^\x00-\x7f])+")
# A file's name may have 255 bytes, ".class" included.
_LONGEST_JAVA_NAME = 240


def script(file: File) -> File:
    """Returns the file as an executable, rid of the byte-order mark and the line ends that would break a script."""
    content = file.read()
    if b"\0" not in content:
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return File.of(content, executable=True)


def cleaned(path: str, file: File) -> File:
    """Returns a source without what an editor may have added, and its compiler would refuse or print."""
    if path.endswith((".sh", ".bash")):
        return script(file)
    if path.endswith(_PYTHON + _PASCAL):
        return file  # To Python 2 and Free Pascal, a byte-order mark says how to read the strings.
    content = file.read()
    if path.endswith(".java"):
        # javac refuses a byte that is not UTF-8, even in a comment.
        clean = content.decode("utf-8-sig", errors="replace").encode()
    else:
        clean = content.removeprefix(codecs.BOM_UTF8)
    return file if clean == content else File.of(clean, file.executable)


def is_pascal_unit(path: str, file: File) -> bool:
    """Returns whether a source is a unit, which a program uses but which cannot be started."""
    return path.lower().endswith(_PASCAL) and bool(re.match(_PASCAL_UNIT, file.text()))


def is_name_in_the_way(path: str, file: File) -> bool:
    """Returns whether a program of this one file could fail because of what the file is called."""
    stem, extension = posixpath.splitext(path)
    if extension in _PYTHON:
        # Python would import the program in place of the library that has its name.
        imports = (line for line in file.text().splitlines() if "import" in line)
        return stem.lower() in sys.stdlib_module_names or any(stem in re.findall(r"\w+", line) for line in imports)
    if extension == ".go":
        # Go leaves out _name.go and name_test.go.
        return stem.startswith("_") or stem.endswith("_test")
    if extension == ".hs":
        return stem in ("Prelude", "Numeric", "Foreign")
    if extension == ".ts":
        return stem.endswith(".d")
    if extension == ".java":
        # javac would look in Scanner.java for a class Scanner. And a program with no class gets one of the file's name.
        is_mistaken = stem in _JAVA_NAME.findall(file.text()) and stem not in java_outline(file.text()).types
        return is_mistaken or not _JAVA_NAME.fullmatch(stem)
    # Free Pascal would take the program for any unit that has its name, and units bring in further units.
    return extension in _PASCAL


@dataclass(frozen=True)
class JavaOutline:
    """What a Java source declares at its top level."""

    # The package's name with a dot at its end, or nothing.
    package: str = ""
    types: tuple[str, ...] = ()
    # The public type, after which javac wants the file to be named, and where in the text its `public` begins.
    public: str = ""
    public_at: int = 0


def java_outline(text: str) -> JavaOutline:
    """Reads the top level of a Java source. A source that is not valid is left for javac to refuse."""
    outline, depth = JavaOutline(), 0
    types: list[str] = []
    # The tokens of the declaration that is being read, and where each begins.
    words: list[str] = []
    places: list[int] = []
    for found in re.finditer(_JAVA_TOKEN, text):
        if not (token := found["token"]):
            continue
        if token in "{(":
            depth += 1
        elif token in "})":
            depth -= 1
        if depth:
            continue
        if token in ";}":
            if words[:1] == ["package"]:
                outline = replace(outline, package="".join(words[1:]) + ".")
            words, places = [], []
            continue
        is_type = bool(words) and words[-1] in ("class", "interface", "enum", "record") and _JAVA_NAME.fullmatch(token)
        if is_type and len(token.encode()) <= _LONGEST_JAVA_NAME:
            types.append(token)
            if not outline.public and "public" in words:
                outline = replace(outline, public=token, public_at=places[words.index("public")])
            words, places = [], []
        words.append(token)
        places.append(found.start())
    return replace(outline, types=tuple(types))


def java_words(text: str) -> set[str]:
    """Returns the names and keywords in a Java source, outside its comments and literals."""
    return {token for token in re.findall(_JAVA_TOKEN, text) if _JAVA_NAME.fullmatch(token)}


def java_renamed(text: str, package: str, old: str, new: str) -> str:
    """Returns a Java source with a class of this package under a new name. `package` is as in JavaOutline."""

    def renamed(found: re.Match[str]) -> str:
        if found["token"] != old:
            return found[0]
        is_of_another = text.endswith(".", 0, found.start()) and not (
            package and text.endswith(package, 0, found.start())
        )
        return old if is_of_another else new

    return re.sub(_JAVA_TOKEN, renamed, text)


def java_file_name(path: str, file: File) -> str:
    """Returns the path that javac accepts for a source: one with a public type is named after that type."""
    public = java_outline(file.text()).public
    return posixpath.join(posixpath.dirname(path), f"{public}.java") if public else path


def without_public(file: File, unless_in: str) -> File:
    """Returns a Java source that compiles under any name, unless the script `unless_in` gives it the right one."""
    text = file.text()
    outline = java_outline(text)
    if not outline.public or f"{outline.public}.java" in unless_in:
        return file
    return File.of((text[: outline.public_at] + text[outline.public_at :].replace("public", " " * 6, 1)).encode())


def moved(files: Tree, old: str, new: str) -> Tree:
    """Returns the files with one of them under a new path."""
    return files if old == new else files.where(old.__ne__) | {new: files[old]}
