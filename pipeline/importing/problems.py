"""Reads problem packages, as DOMjudge and BAPCtools keep them. The task kind reads all that is in the format itself."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline import wording
from pipeline.importing import domjudge_scores
from pipeline.importing.documents import PROBLEM
from pipeline.importing.found import Found
from pipeline.importing.generators import require_tests
from pipeline.importing.names import challenge_name
from pipeline.importing.source import MAX_TEXT, Source
from pipeline.model.errors import BadInput, Problems, located
from pipeline.model.files import File, Tree
from pipeline.parsing.ini import INI, ini_settings

FROM_POLYGON = (
    "This is a Polygon package. Download its full package for Linux, convert each problem with Polygon2DOMjudge "
    "(`pipx install p2d`, and then `p2d --code A -o A.zip PACKAGE.zip`), and import that zip."
)
_MARKS = r"(problem\.yaml|domjudge-problem\.ini|data/secret/.+|generators/generators\.yaml)"
_OF_A_PROBLEM, _IN_A_COLLECTION = re.compile(_MARKS), re.compile(rf"([^/.][^/]*)/{_MARKS}")
_ZIP = re.compile(r"[^/.][^/]*\.zip", re.IGNORECASE)
_STATEMENT = re.compile(r"(problem_)?statement/problem(\.[\w-]+)?\.(tex|md|pdf)")
# DOMjudge and BAPCtools also keep a finished statement at the top of the package.
_FINISHED_PDF = re.compile(r"problem(\.[a-z]{2,3}(-[A-Za-z]{2})?)?\.pdf")


@dataclass(frozen=True)
class Package:
    files: Tree
    # Its id in domjudge-problem.ini, or else the name of its folder or zip.
    id: str
    # Values for its table in contest.toml.
    table: Mapping[str, Any]


def is_problem(paths: Collection[str]) -> bool:
    return any(map(_OF_A_PROBLEM.fullmatch, paths))


def is_collection(paths: Collection[str]) -> bool:
    # Beside contest.xml, and beside a challenge's own settings, a zip is no problem.
    has_zips = any(map(_ZIP.fullmatch, paths)) and not any(path.endswith((".xml", ".toml")) for path in paths)
    return has_zips or any(map(_IN_A_COLLECTION.fullmatch, paths))


def read_one(source: Source) -> Found:
    found = Found("a problem package")
    _add(read_package(source, "", found), found)
    return found


def read_collection(source: Source) -> Found:
    found = Found("a folder of problem packages")
    add_all(source, found)
    # A task is worth 100 points by default, and a pass-fail problem of DOMjudge's 1. They must keep their proportions.
    plain = [found.tables[name] for name, files in found.challenges.items() if not domjudge_scores.is_scoring(files)]
    if any("points" in table for table in plain):
        for table in plain:
            table.setdefault("points", 1)
    return found


def add_all(source: Source, found: Found) -> None:
    """Adds each problem at the top of the source. A zip that has the name of a folder is taken for a copy of it."""
    folders = list(dict.fromkeys(each[1] for each in map(_IN_A_COLLECTION.fullmatch, source.files) if each))
    zips = [path for path in source.files if _ZIP.fullmatch(path) and path[:-4] not in folders]
    problems = Problems()
    for place in (*folders, *zips):
        with problems.gather():
            _add(read_package(source, place, found), found)
    problems.raise_any()


def _add(package: Package, found: Found) -> None:
    name = challenge_name(package.id, found.challenges)
    found.challenges[name], found.tables[name] = package.files, dict(package.table)


def read_package(source: Source, place: str, found: Found) -> Package:
    """Reads the folder or the zip at that place in the source. With no place, the source itself is the package."""
    if place in source.files:
        inner = source.inner_zip(place)
        with located(f"{place}: "):
            package = read_package(inner, "", found)
        found.ignored += [f"{place}/{path}" for path in inner.unused()]
        return package
    files = source.folder(place)
    with located(f"{place}: " if place else ""):
        if not is_problem(files):
            advice = f"This is no problem package: it has no {PROBLEM}, {INI} or data/secret/. Add them, or remove it."
            raise BadInput(FROM_POLYGON if "problem.xml" in files else advice)
        if large := [path for path in (PROBLEM, INI, ".timelimit") if path in files and files[path].size > MAX_TEXT]:
            raise BadInput(f"{large[0]} is over {wording.size(MAX_TEXT)}, the limit for settings. Shrink it.")
        has_tests = require_tests(files)
        rescored = domjudge_scores.rescored(files)
    ini = ini_settings(files)
    name = ini.get("externalid") or place.rpartition("/")[2] or source.name
    table = _table(ini)
    if rescored:
        files = rescored.files
        table |= {"points": rescored.best} if rescored.best else {}
        found.notes.append(f"The YAML files of {name} are rewritten, so that it scores as it does in DOMjudge.")
    if not has_tests:
        found.notes.append(f"{name} has no tests in data/secret/. Add some, or `dome serve` will refuse it.")
    # The task kind would go by .timelimit, which DOMjudge reads only if its own file has no limit.
    if ini.get("timelimit") and ".timelimit" in files:
        files = files.where(".timelimit".__ne__)
        found.ignored.append(f"{name}/.timelimit ({INI} has the limit)")
    if PROBLEM not in files:
        files |= {PROBLEM: File.of(b"# This file marks the folder as a problem package.\n")}
    return Package(_with_statement(files, name, found), name, table)


def _table(ini: Mapping[str, str]) -> dict[str, Any]:
    """Returns what DOMjudge takes from its own file, and the task kind does not."""
    table: dict[str, Any] = {"title": ini.get("name"), "label": ini.get("short-name"), "colour": ini.get("color")}
    if re.fullmatch(r"[0-9]{1,9}", points := ini.get("points", "")) and points != "1":
        table["points"] = int(points)
    return {key: value for key, value in table.items() if value not in (None, "")}


def _with_statement(files: Tree, name: str, found: Found) -> Tree:
    """Puts a statement where teams get it, if it lies only where DOMjudge looks."""
    folder = "statement" if files.under("statement") else "problem_statement"
    has_linked_folder = "statement" in files or "problem_statement" in files
    if has_linked_folder or any(map(_STATEMENT.fullmatch, files)):
        return files
    plain = files.where(lambda path: not files[path].link)

    def where(extension: str) -> str | None:
        return next((path for path in (f"{folder}/problem.{extension}", f"problem.{extension}") if path in plain), None)

    if pdfs := list(filter(_FINISHED_PDF.fullmatch, plain)):
        return files.where(lambda path: path not in pdfs) | {f"{folder}/{path}": files[path] for path in pdfs}
    if (page := where("html")) and "attachments" not in files:
        found.notes.append(f"The statement of {name} is in HTML, so teams get it as the attachment problem.html.")
        return Tree({"attachments/problem.html": files[page]}) | files.where(page.__ne__)
    if (text := where("txt")) and files[text].size <= MAX_TEXT:
        content = files[text].read().removeprefix(b"\xef\xbb\xbf")
        fence = max([b"``", *re.findall(rb"`+", content)]) + b"`"
        return files.where(text.__ne__) | {f"{folder}/problem.md": File.of(b"%s\n%s\n%s\n" % (fence, content, fence))}
    found.notes.append(f"{name} has no statement. Add {folder}/problem.md, .tex or .pdf to its folder.")
    return files
