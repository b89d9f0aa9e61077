"""Tells the format of a source, and has it read."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

from pipeline.importing import clics, cs_games, problems
from pipeline.importing.found import Found
from pipeline.importing.source import Source, list_folder, open_folder, open_zip
from pipeline.model.errors import BadInput, located

Reader = Callable[[Source], Found]
# A source is of the first format that recognises its paths.
_FORMATS: tuple[tuple[Callable[[Collection[str]], bool], Reader], ...] = (
    (cs_games.recognises, cs_games.read),
    (clics.recognises, clics.read),
    (problems.is_problem, problems.read_one),
    (problems.is_collection, problems.read_collection),
)
_OF_POLYGON = re.compile(r"((problems/)?[^/]+/)?problem\.xml")


def read_source(path: Path, contest: Path) -> Found:
    """Reads the folder or the zip at `path`, and raises BadInput with all that is wrong with it."""
    real, contest = path.resolve(), contest.resolve()
    if real == contest:
        raise BadInput(f"{path} is the contest itself. Start one in another folder with `dome init`, and import there.")
    if real.is_dir():
        entries = list_folder(real, contest)
        # The wrong folder may be huge, so it is refused before any file is read.
        read = _reader(entries, path)
        source = open_folder(real, entries)
    elif real.is_file() and (path.suffix.lower() == ".zip" or _begins_like_a_zip(real)):
        source = open_zip(path)
        read = _reader(source.files, path)
    elif real.exists():
        raise BadInput(f"{path} is neither a folder nor a zip. Give the folder that it is in, or unpack it first.")
    else:
        raise BadInput(f"{path} does not exist. Give the path of a folder or a zip; clone a repository first.")
    with located(f"{path}: "):
        found = read(source)
    found.notes += source.notes
    found.ignored = sorted([*found.ignored, *source.unused()])
    return found


def _begins_like_a_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _reader(paths: Collection[str], where: Path) -> Reader:
    if read := next((read for recognises, read in _FORMATS if recognises(paths)), None):
        return read
    if any(map(_OF_POLYGON.fullmatch, paths)):
        raise BadInput(f"{where}: {problems.FROM_POLYGON}")
    raise BadInput(
        f"{where} is in no format that can be imported. A CS Games repository has bugs/NAME/PUBLIC/; a contest has "
        "contest.yaml or problems.yaml; a problem has problem.yaml or domjudge-problem.ini. "
        "A challenge of another kind needs no import: copy it to challenges/NAME, or use `dome add`."
    )
