"""The teams file: CSV from a spreadsheet or a learning management system, or a JSON list."""

import base64
import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, count
from typing import NamedTuple

from anyascii import anyascii

from pipeline import wording
from pipeline.contest import lms
from pipeline.model.errors import BadInput, Problems
from pipeline.model.spec import MAX_TEAMS, Team
from pipeline.parsing.settings import exact, read_json
from pipeline.parsing.sheets import plain_heading, read_sheet

MAX_NAME = 100
_ID_LENGTH = 36
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,35}")

_SSH_KEY = re.compile(r"((?:ssh|ecdsa|sk)-[\w@.-]+) +(AAAA[A-Za-z0-9+/]+=*)")

# Each cell with its heading.
Cells = list[tuple[str, str]]


class Row(NamedTuple):
    # Such as "row 7".
    place: str
    cells: Cells
    is_from_lms: bool = False


@dataclass(frozen=True)
class Enrolment:
    """A row of the teams file. Only the team is for others to see."""

    team: Team
    # Each key is its type and its base 64.
    ssh_keys: tuple[str, ...]
    # The columns that we do not read, by their headings.
    others: Mapping[str, str]
    # Whether it is a student's row in an export of Canvas or Moodle.
    is_from_lms: bool = False


def read_teams(content: bytes, where: str, resources: Collection[str]) -> tuple[Team, ...]:
    return tuple(row.team for row in read_roster(content, where, resources))


def read_roster(content: bytes, where: str, resources: Collection[str]) -> tuple[Enrolment, ...]:
    is_json = where.lower().endswith(".json")
    rows = list(_json_rows(content, where) if is_json else _csv_rows(content, where))
    if len(rows) > MAX_TEAMS:
        raise BadInput(f"{where} has {len(rows)} teams, and the limit is {MAX_TEAMS}. Split the contest.")
    teams = []
    places: dict[str, str] = {}
    names: dict[str, str] = {}
    problems = Problems()
    # A spreadsheet's "score" column is more likely last term's marks than a head start.
    head_starts = ["score", *resources] if is_json else []
    ours = {"name", "id", "category", "ssh_key", *head_starts}
    headed = [_columns(heading for heading, _ in row.cells) for row in rows]
    keyed = [
        {key: cell for key, (_, cell) in zip(columns, row.cells, strict=True)}
        for columns, row in zip(headed, rows, strict=True)
    ]
    for (place, row, is_from_lms), columns, cells, team_id in zip(rows, headed, keyed, _ids(keyed), strict=True):
        with problems.gather(f"{where}, {place}: "):
            team = _team(team_id, cells, head_starts)
            # Students may share a name, if each has an id.
            if (first := names.setdefault(team.name, place)) != place and not cells.get("id", "").strip():
                raise BadInput(f'"{team.name}" is in {first} too. Remove one, or give each an id.')
            if (first := places.setdefault(team.id.lower(), place)) != place:
                raise BadInput(f'"{team.name}" has the same id as {first} ({team.id}). Give one of them an id.')
            others = _by_heading([pair for key, pair in zip(columns, row, strict=True) if key not in ours])
            keys = " ".join(cell for key, (_, cell) in zip(columns, row, strict=True) if key == "ssh_key")
            teams.append(Enrolment(team, ssh_keys_in(keys), others, is_from_lms))
    problems.raise_any()
    return tuple(teams)


def _by_heading(cells: Cells) -> dict[str, str]:
    """Returns the cells that have a heading, by that heading. One that is repeated gets a number, from 2 on."""
    found: dict[str, str] = {}
    for heading, cell in cells:
        if name := " ".join(heading.split()):
            choices = chain([name], (f"{name} {number}" for number in count(2)))
            found[next(choice for choice in choices if choice not in found)] = cell
    return found


def _name(cells: Mapping[str, str]) -> str:
    return tidy_name(cells.get("name", ""))


def _ids(rows: Sequence[Mapping[str, str]]) -> Iterator[str]:
    """Yields each row's id. Long names that would be cut to the same id are told apart by a hash of the whole.

    None of them keeps the plain one, which would else pass from team to team as rows are sorted or removed.
    """
    given = [cells.get("id", "").strip() for cells in rows]
    plain = [own or slug(_name(cells)) for own, cells in zip(given, rows, strict=True)]
    uses = Counter(each.lower() for each in plain)
    for cells, own, team_id in zip(rows, given, plain, strict=True):
        if not own and uses[team_id] > 1 and len(whole := _plain_words(_name(cells))) > _ID_LENGTH:
            ending = f"-{_short_hash(whole)}"
            yield whole[: _ID_LENGTH - len(ending)].rstrip("-") + ending
        else:
            yield team_id


def tidy_name(typed: str) -> str:
    return unicodedata.normalize("NFC", " ".join(typed.split()))


def is_fit_name(name: str) -> bool:
    return len(name) <= MAX_NAME and wording.printable(name) == name


def is_fit_id(team_id: str) -> bool:
    return bool(_ID.fullmatch(team_id))


def _team(team_id: str, cells: dict[str, str], head_starts: list[str]) -> Team:
    if not (name := _name(cells)):
        raise BadInput("the name is missing. Add it, or remove the team.")
    if not is_fit_name(name):
        raise BadInput(f'"{wording.clip(name, 40)}" should be at most {MAX_NAME} printable characters. Retype it.')
    if not is_fit_id(team_id):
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


def ssh_keys_in(cell: str) -> tuple[str, ...]:
    """Returns the keys in a cell, which holds any number of lines of .pub files, with or without their comments."""
    advice = "Paste the whole line of the .pub file, which begins like ssh-ed25519 AAAA."
    if "PRIVATE KEY" in cell:
        raise BadInput(f"ssh_key holds a private key, which is no longer secret. Make a new one. {advice}")
    keys = _SSH_KEY.findall(cell)
    if cell.strip() and not (keys and all(_is_whole(*key) for key in keys)):
        raise BadInput(f"ssh_key is not a public key, or is cut short. {advice}")
    return tuple(map(" ".join, keys))


def _is_whole(kind: str, text: str) -> bool:
    """Tells whether a key is complete: a list of fields, each after its length, of which the first is its type."""
    data, fields = base64.b64decode(text) if len(text) % 4 == 0 and "===" not in text else b"", []
    while len(data) >= 4 and (end := 4 + int.from_bytes(data[:4])) <= len(data):
        fields.append(data[4:end])
        data = data[end:]
    return not data and len(fields) > 1 and fields[0] == kind.encode()


def slug(name: str) -> str:
    return _plain_words(name)[:_ID_LENGTH].rstrip("-") or f"team-{_short_hash(name)}"


def _plain_words(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", anyascii(name).lower().replace("'", "")))


def _short_hash(text: str) -> str:
    # A name that is not text is refused later, with its row.
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def _columns(headings: Iterable[str]) -> list[str]:
    """Returns our own key for each heading, such as "name" for "Team name", or "" for one that another displaces."""
    found = list(map(plain_heading, headings))
    found = ["ssh_key" if re.fullmatch(r"ssh[_-]?(public_)?keys?(_?\d+)?", key) else key for key in found]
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
        cells = ((key, " ".join(map(str, cell)) if isinstance(cell, list) else cell) for key, cell in fields.items())
        texts = [(key, str(cell)) for key, cell in cells if not isinstance(cell, dict | bool | None)]
        yield Row(f"item {number}", texts)


def _csv_rows(content: bytes, where: str) -> Iterator[Row]:
    sheet = read_sheet(content, where, lambda headings: "name" in _columns(headings) or lms.recognise(headings))
    if not sheet:
        raise BadInput(
            f"{where} has no column headed `name`, and is no export of Canvas, or of Moodle in English or French. "
            "Put that word above the teams' names."
        )
    columns, layout = _columns(sheet.headings), lms.recognise(sheet.headings)
    if twice := [key for key in ("name", "id", "category") if columns.count(key) > 1]:
        raise BadInput(f"{where}, row {sheet.header_number}: two columns are headed `{twice[0]}`. Rename one.")
    for row in sheet.rows:
        cells, student = list(zip(sheet.headings, row.cells, strict=True)), layout and layout.student(row)
        # A row that the teacher has given a team stays, though the LMS has no student there.
        if _columns(row.cells) == columns or (layout and not student and not _names_a_team(cells)):
            continue
        is_from_lms = bool(student) and not _names_a_team(cells)
        if layout and student and "name" not in columns:
            cells = _student_cells(student, [(head, cell) for head, cell in cells if not layout.holds_marks(head)])
        yield Row(f"row {row.number}", cells, is_from_lms)


def _names_a_team(cells: Cells) -> bool:
    return any(cell.strip() and plain_heading(heading) in ("team", "team_name") for heading, cell in cells)


def _student_cells(student: lms.Student, cells: Cells) -> Cells:
    """Returns an LMS's row with our own headings. An `id` in it comes before the id that the LMS has."""
    columns = _columns(heading for heading, _ in cells)
    own_ids = [cell.strip() for key, (_, cell) in zip(columns, cells, strict=True) if key == "id" and cell.strip()]
    lms_id = student.ids[0].partition("@")[0] if student.ids else ""
    team_id = own_ids[0] if own_ids else lms_id if not lms_id or is_fit_id(lms_id) else slug(lms_id)
    others = (pair for key, pair in zip(columns, cells, strict=True) if key not in ("id", "student"))
    return [("name", student.name), ("id", team_id), *others]
