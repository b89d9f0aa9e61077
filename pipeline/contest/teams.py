"""The teams file: CSV from a spreadsheet, or a JSON list."""

import csv
import hashlib
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction

from anyascii import anyascii

from pipeline.model import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.settings import exact, read_json, read_text
from pipeline.model.terms import Team

MAX_TEAMS = 10_000
MAX_NAME = 100
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,35}")

# A place in the file, such as "row 7", and its cells by column.
Row = tuple[str, dict[str, str]]


def read_teams(content: bytes, where: str, resources: Collection[str]) -> tuple[Team, ...]:
    if where.lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
        raise BadInput(f"{where} is a workbook. Save it as CSV UTF-8, and use that file.")
    is_json = where.lower().endswith(".json")
    rows = list(_json_rows(content, where) if is_json else _csv_rows(content, where))
    if len(rows) > MAX_TEAMS:
        raise BadInput(f"{where} has {len(rows)} teams, and the limit is {MAX_TEAMS}. Split the contest.")
    teams = []
    places: dict[str, str] = {}
    names: dict[str, str] = {}
    problems = Problems()
    for place, cells in rows:
        with problems.gather(f"{where}, {place}: "):
            # A spreadsheet's "score" column is more likely last term's marks than a head start.
            team = _team(cells, ["score", *resources] if is_json else [])
            if (first := names.setdefault(team.name, place)) != place:
                raise BadInput(f'"{team.name}" is in {first} too. Remove one, or tell them apart by name.')
            if (first := places.setdefault(team.id.lower(), place)) != place:
                raise BadInput(f'"{team.name}" has the same id as {first} ({team.id}). Give one of them an id.')
            teams.append(team)
    problems.raise_any()
    return tuple(teams)


def _team(cells: dict[str, str], head_starts: list[str]) -> Team:
    name = unicodedata.normalize("NFC", " ".join(cells.get("name", "").split()))
    if not name:
        raise BadInput("the name is missing. Add it, or remove the team.")
    if len(name) > MAX_NAME or wording.printable(name) != name:
        raise BadInput(f'"{wording.clip(name, 40)}" should be at most {MAX_NAME} printable characters. Retype it.')
    team_id = cells.get("id", "").strip() or _slug(name)
    if not _ID.fullmatch(team_id):
        rule = "up to 36 plain letters, digits, - and _, beginning with a letter or digit"
        raise BadInput(f'the id "{wording.clip(team_id, 40)}" should be {rule}. Change it, or leave it empty.')
    levels: dict[str, Fraction] = {}
    for key in head_starts:
        try:
            levels |= {key: exact(cells[key])} if key in cells else {}
        except ValueError as error:
            raise BadInput(f"{key} {error}.") from None
    score = levels.pop("score", Fraction(0))
    if below := [key for key, level in levels.items() if level < 0]:
        raise BadInput(f"{below[0]} is below 0. Raise it.")
    return Team(team_id, name, " ".join(cells.get("category", "").split()), score, levels)


def _slug(name: str) -> str:
    plain = anyascii(name).lower().replace("'", "")
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:36].rstrip("-")
    return slug or f"team-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _columns(headings: Iterable[str]) -> list[str]:
    found = ["_".join(heading.lower().replace("_", " ").split()) for heading in headings]
    # Beside a column for the team, `name` is a person's.
    for ours, theirs in (("name", "team_name"), ("name", "team"), ("id", "team_id")):
        if theirs in found:
            found = [
                ours if key == theirs else "" if key == ours or (key == "team" and ours == "name") else key
                for key in found
            ]
    return found


def _json_rows(content: bytes, where: str) -> Iterator[Row]:
    items = read_json(content, where)
    if not isinstance(items, list):
        raise BadInput(f'{where} should hold a list, such as [{{"name": "Otters"}}, {{"name": "Herons"}}].')
    for number, item in enumerate(items, 1):
        fields = item if isinstance(item, dict) else {"name": item}
        cells = zip(_columns(fields), fields.values(), strict=True)
        yield (
            f"item {number}",
            {key: str(cell) for key, cell in cells if not isinstance(cell, list | dict | bool | None)},
        )


def _csv_rows(content: bytes, where: str) -> Iterator[Row]:
    text = read_text(content, where)
    # The separator is the one that brings out a `name` heading, and under it the most columns.
    found = [(len(header[1]), -header[0], mark) for mark in ",;\t" if (header := _header(text, mark))]
    if not found:
        raise BadInput(f"{where} has no column headed `name`. Put that word above the teams' names.")
    _, before, mark = max(found, key=lambda candidate: candidate[:2])
    columns: list[str] = []
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=mark, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if number == -before:
                columns = _columns(row)
                if twice := [key for key in ("name", "id", "category") if columns.count(key) > 1]:
                    raise BadInput(f"{where}, row {number}: two columns are headed `{twice[0]}`. Rename one.")
            elif columns and "".join(row).strip() and _columns(row) != columns:
                if "".join(row[len(columns) :]).strip():
                    advice = f"If a name holds a {mark!r}, put it in double quotes."
                    raise BadInput(f"{where}, row {number}: there are more cells than headings. {advice}")
                yield f"row {number}", dict(zip(columns, row, strict=False))
    except csv.Error as error:
        raise BadInput(f"{where}, row {number + 1}: {error}. Check the double quotes there.") from None


def _header(text: str, mark: str) -> tuple[int, list[str]] | None:
    """Title rows may stand above it."""
    for number, line in enumerate(text[:20_000].splitlines()[:20], 1):
        row = next(csv.reader([line], delimiter=mark, skipinitialspace=True))
        if "name" in _columns(row):
            return number, row
    return None
