"""Makes files of the converted statements, for the teams' repositories, for exports and for an author's preview."""

import posixpath
from urllib.parse import quote

from pipeline.kinds.statements import readable_path
from pipeline.model.files import File, Tree
from pipeline.model.statements import Statement, Translation
from site_generator.documents import document
from site_generator.statements import page_name


def beside_the_sources(title: str, statement: Statement) -> Tree:
    """Returns each LaTeX statement as HTML, with the figures that were drawn for it, by their paths in the starter."""
    # The starter has all the other files already.
    files = {path: statement.files[address] for address, path in statement.paths.items() if path.endswith(".png")}
    for translation in statement.translations:
        if (path := readable_path(translation.path)) != translation.path:
            files[path] = File.of(_within_a_repository(title, statement, translation))
    return Tree(files)


def _within_a_repository(title: str, statement: Statement, translation: Translation) -> bytes:
    def link(path: str) -> str:
        return path and quote(posixpath.relpath(f"/{path}", f"/{posixpath.dirname(translation.path)}"))

    def page_of(other: Translation) -> str:
        return link(readable_path(other.path) or (statement.paths.get(other.pdf.address, "") if other.pdf else ""))

    return document(title, statement, translation, lambda address: link(statement.paths[address]), page_of)


def standalone(title: str, statement: Statement, translation: Translation) -> bytes:
    """Returns a page that holds its pictures, and links to no other file."""
    return document(title, statement, translation, statement.embedded, lambda _: "")


def preview(title: str, statement: Statement) -> dict[str, bytes]:
    """Returns a folder with the statement's pages, which list its problems, and its files."""
    notes = (*statement.problems, *statement.warnings)
    shown = {"index.html": statement.in_language("en")} | {page_name(each): each for each in statement.translations}
    pages = {name: document(title, statement, each, str, page_name, notes) for name, each in shown.items()}
    return pages | {address: file.read() for address, file in statement.files.items()}
