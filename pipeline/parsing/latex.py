"""Finds the files that LaTeX source names."""

import posixpath
import re

# Source in which a command is only text.
VERBATIM = (
    r"\\begin\{(?P<environment>[vV]erbatim\*?|lstlisting|minted|alltt)\}.*?\\end\{(?P=environment)\}"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^\w\s{\[])[^\n]*?(?P=fence)"
)
# A command that takes in another file, as LaTeX or as a listing. A match of verbatim text has no `name`.
INCLUSION = (
    rf"(?s){VERBATIM}|\\(?:input|include|(?P<listing>lstinputlisting|[vV]erbatim[iI]nput))"
    r"\s*(?:\[[^]]*\])?\s*\{\s*(?P<name>[^{}#]+?)\s*\}"
)


def included_paths(name: str, folder: str = "") -> tuple[str, str]:
    """Returns the paths that the name in an inclusion may stand for, the likelier first."""
    path = posixpath.normpath(posixpath.join(folder, name))
    return f"{path}.tex", path


def picture_folders(source: str) -> list[str]:
    """Returns the folders in which the source has LaTeX look for its pictures, from that of the source itself."""
    lists = re.findall(r"\\graphicspath\s*\{((?:\s*\{[^{}]*\})*)", source)
    return ["", *re.findall(r"\{([^{}]*)\}", "".join(lists))]
