"""Which of the files that teams get tell them what a challenge asks."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache, cached_property
from locale import locale_alias
from urllib.parse import unquote

from pipeline.model.files import Tree
from pipeline.parsing.latex import picture_folders

_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp", ".pdf", ".eps")
# LaTeX's commands for pictures may leave out the extension. Elsewhere, a name must be whole, in brackets or quotes.
_TEX_PICTURE = r"\\(?:includegraphics\*?\s*(?:\[[^]]*\])?|illustration\s*\{[^}]*\})\s*\{+\s*([^{}]+?)\s*\}"
_QUOTED_NAME = r"""(?:[{"'<=]|\]\(|\]:)\s*([\w./%+@-][\w ./%+@,-]{0,200}\.\w+)"""


class StatementFiles:
    """A challenge's statement as it was written. A conversion is given nothing else, so it can show nothing private."""

    def __init__(self, starter: Tree, texts: Mapping[str, str], samples: str = "", attachments: str = "") -> None:
        self.starter = starter
        # The paths of the statement in each of its languages and formats, each with its language's code or "".
        self.texts = texts
        # The folders of the starter that hold the samples and the attachments, if it has such.
        self.samples, self.attachments = samples, attachments

    @cached_property
    def readme_alone(self) -> "StatementFiles":
        """Returns the text of a README.md or a statements.md, with no picture, sample or attachment."""
        texts = {path: language for path, language in self.texts.items() if path in ("README.md", "statements.md")}
        return StatementFiles(self.starter.where(texts.__contains__), texts)


def readme_statement(starter: Tree) -> StatementFiles:
    """Returns the statement of a kind that has a README at the top of its starter."""
    return StatementFiles(starter, translations(starter, "readme", "md"))


def translations(files: Tree, name: str, extensions: str) -> dict[str, str]:
    """Returns the language's code of each file with that name and extension, which are regular expressions.

    Only a language's code may follow the name, since any other word may mark a solution or a draft.
    """
    pattern = re.compile(rf"(?:{name})(?:[._-]([\w-]+))?\.(?:{extensions})", re.IGNORECASE)
    codes = {path: (found[1] or "").lower().replace("_", "-") for path in files if (found := pattern.fullmatch(path))}
    return {path: code for path, code in codes.items() if not code or code.replace("-", "_") in _languages()}


def pictures(folder: Tree, shown_in: Tree) -> Tree:
    """Returns the pictures in the folder that those statements show."""
    found = folder.where(lambda path: path.lower().endswith(_PICTURES) and not is_solution(path))
    if not found:
        return found
    text = "\n".join(file.text() for path, file in shown_in.items() if not path.lower().endswith(_PICTURES))
    names = {*re.findall(_TEX_PICTURE, text), *map(unquote, re.findall(_QUOTED_NAME, text))}
    named = {posixpath.normpath(posixpath.join(start, name)) for start in picture_folders(text) for name in names}
    return found.where(lambda path: not named.isdisjoint((path, posixpath.splitext(path)[0])))


def is_solution(path: str) -> bool:
    """Tells whether a file beside a statement has a name that keeps it private, whatever the statement says."""
    return any(part.startswith("solution") for part in path.lower().split("/"))


def readable_path(path: str) -> str:
    """Returns where a team's repository has a statement in a form that a person can read."""
    return f"{path[:-4]}.html" if path.lower().endswith(".tex") else path


@cache
def _languages() -> frozenset[str]:
    """Returns the codes that Python's table of locales has, such as pt and pt_br."""
    locales = [name for name in locale_alias if re.fullmatch(r"[a-z]{2,3}_[a-z]{2}|[a-z]{2}", name)]
    return frozenset((*locales, *(name.partition("_")[0] for name in locales)))
