"""Decides which files are a task's statement, and leaves out of them what their readers were not meant to see."""

import posixpath
import re

from pipeline.kinds.statements import StatementFiles, is_solution, pictures, translations
from pipeline.kinds.task.model import Remarks
from pipeline.kinds.task.statement_comments import without_comments
from pipeline.model.files import Tree
from pipeline.parsing.latex import INCLUSION, included_paths

# A statement's name and extensions, in a package's folder for it, and at the top of a kjudge problem.
OF_A_PACKAGE = "problem", "tex|md|pdf"
OF_KJUDGE = "statements?", "md|pdf|html|txt"
# The jury's own files, in either format. Of the samples, only pictures are sure to be public.
_PRIVATE = (
    r"data/(?!sample/.*\.(png|jpe?g|svg|pdf)$).*|(tests|submissions|\w*validators?|graders|generators|include)/.*"
    r"|(sol|compare|between)([-_.\d][^/]*)?"
)
_TEX_TITLE = re.compile(r"\\problemname\s*\{((?:\\.|[^\\{}]|\{(?:\\.|[^\\{}])*\})*)\}")
# A legacy package gives this comment where its title has markup.
_PLAIN_TITLE = re.compile(r"^%%\s*plainproblemname:(.*)", re.MULTILINE)


def statement_of(starter: Tree) -> StatementFiles:
    in_folder = translations(starter.under("statement"), *OF_A_PACKAGE)
    texts = {f"statement/{path}": language for path, language in in_folder.items()} or translations(starter, *OF_KJUDGE)
    return StatementFiles(starter, texts, samples="samples", attachments="attachments")


def for_teams(folder: Tree, naming: tuple[str, str], remarks: Remarks) -> Tree:
    """Returns the statements in a folder, without their comments, and the files there that they include or show."""
    texts = _with_inclusions(folder, _statements(folder, naming))
    found = pictures(folder, texts).where(lambda path: not path.startswith(("tests/", "submissions/"))) | texts
    origins = {path: origin for path in found if (origin := folder[path].origin)}
    leaks = {path: origin for path, origin in origins.items() if re.fullmatch(_PRIVATE, origin) or is_solution(origin)}
    remarks.faults += [
        f"The statement's {path} is a link to {origin}, which is private. If teams may have it, put a copy there."
        for path, origin in leaks.items()
    ]
    return found.where(lambda path: path not in leaks)


def latex_title(folder: Tree) -> str:
    """Returns the title in a package's LaTeX statement, the English one first, or "" if none has one in plain text."""
    shown = _statements(folder, ("problem", "tex"))
    for path in sorted(shown, key=lambda path: (path not in ("problem.en.tex", "problem.tex"), path)):
        if plain := _PLAIN_TITLE.search(folder[path].text()):
            return " ".join(plain[1].split())
        marked = _TEX_TITLE.search(shown[path].text())
        if marked and not re.search(r"[\\${}%]", re.sub(r"\\[&%$#_]", "", marked[1])):
            return " ".join(marked[1].replace("\\", "").replace("~", " ").split())
    return ""


def _statements(folder: Tree, naming: tuple[str, str]) -> Tree:
    extensions = {path: posixpath.splitext(path)[1].lower() for path in translations(folder, *naming)}
    return Tree({path: without_comments(folder[path], extension) for path, extension in extensions.items()})


def _with_inclusions(folder: Tree, texts: Tree) -> Tree:
    """Returns the statements with every file of the folder that they include, directly or through another."""
    found = dict(texts)
    unread = [path for path in texts if path.lower().endswith(".tex")]
    for source in unread:
        for inclusion in re.finditer(INCLUSION, found[source].text()):
            path = next((each for each in included_paths(inclusion["name"] or "") if each in folder), None)
            if path and path not in found and not is_solution(path):
                found[path] = folder[path]
                if not inclusion["listing"]:
                    found[path] = without_comments(folder[path], ".tex")
                    unread.append(path)
    return Tree(found)
