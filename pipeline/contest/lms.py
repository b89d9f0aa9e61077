"""The files that learning management systems export: Canvas's gradebook, and Moodle's participants and grades."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

from anyascii import anyascii

from pipeline.parsing.sheets import Row, Sheet, plain_heading


class Student(NamedTuple):
    name: str
    # What the LMS knows the student by, with its own id first. An e-mail address may be among them.
    ids: tuple[str, ...]


class Assignment(NamedTuple):
    """A column of marks."""

    column: int
    # Without Canvas's number and Moodle's "Assignment:". Any other activity keeps its kind, as in "Quiz: Week 1".
    title: str
    # The full mark, if the file gives one.
    points: Fraction | None = None
    comment_column: int | None = None


class Lms(Protocol):
    """One file's layout."""

    @property
    def name(self) -> str: ...

    def student(self, row: Row) -> Student | None:
        """Returns the student in a row, or None if the row is about something else."""

    def holds_marks(self, heading: str) -> bool:
        """Tells whether a column has marks, comments or totals, and so says nothing of who a student is."""

    def assignments(self, sheet: Sheet) -> list[Assignment]: ...


def recognise(headings: Sequence[str]) -> Lms | None:
    """Returns the layout of the file that has these headings, or None if no LMS wrote it."""
    columns: dict[str, int] = {}
    for column, heading in enumerate(headings):
        columns.setdefault(plain_heading(anyascii(heading)), column)
    return Canvas.of(columns) or Moodle.of(columns)


class Canvas(NamedTuple):
    """Its headings are the same in every language. Teachers often rename the first to `name`."""

    name_columns: tuple[int, ...]
    id_columns: tuple[int, ...]
    sis_id_column: int | None
    name: str = "Canvas"

    @staticmethod
    def of(columns: Mapping[str, int]) -> "Canvas | None":
        names = _among(columns, "student", "name")[:1] or _among(columns, "lastname", "firstname")
        if not (names and {"id", "sis_login_id", "section"} <= columns.keys()):
            return None
        return Canvas(names, _among(columns, "id", "sis_user_id", "sis_login_id"), columns.get("sis_user_id"))

    def student(self, row: Row) -> Student | None:
        name, ids = ", ".join(_filled(row, self.name_columns)), _filled(row, self.id_columns)
        # The rows about the assignments have no id, and the "Test Student" is the teacher's view of the course.
        is_about_assignments = not ids and name in ("", _POINTS_POSSIBLE)
        has_sis_id = self.sis_id_column is not None and row.cells[self.sis_id_column].strip()
        return None if is_about_assignments or (name == "Student, Test" and not has_sis_id) else Student(name, ids)

    def holds_marks(self, heading: str) -> bool:
        return bool(_CANVAS_ASSIGNMENT.fullmatch(heading.strip()) or _CANVAS_TOTAL.search(heading))

    def assignments(self, sheet: Sheet) -> list[Assignment]:
        rows = (row.cells for row in sheet.rows if _filled(row, self.name_columns) == (_POINTS_POSSIBLE,))
        points = next(rows, [""] * len(sheet.headings))
        return [
            Assignment(column, found[1], read_mark(points[column]))
            for column, heading in enumerate(sheet.headings)
            if (found := _CANVAS_ASSIGNMENT.fullmatch(heading.strip())) and not _CANVAS_TOTAL.search(heading)
        ]


class Moodle(NamedTuple):
    """Its headings are in the teacher's language, and its administrator chooses which ids there are."""

    name_columns: tuple[int, ...]
    id_columns: tuple[int, ...]
    name: str = "Moodle"

    @staticmethod
    def of(columns: Mapping[str, int]) -> "Moodle | None":
        first = _among(columns, "first_name", "prenom")[:1]
        last = _among(columns, "last_name", "surname", "nom_de_famille", "nom")[:1]
        return Moodle(first + last, _among(columns, *_MOODLE_IDS)) if first and last else None

    def student(self, row: Row) -> Student | None:
        return Student(" ".join(_filled(row, self.name_columns)), _filled(row, self.id_columns))

    def holds_marks(self, heading: str) -> bool:
        return bool(_MOODLE_ITEM.fullmatch(heading.strip())) or heading.strip() in _MOODLE_DOWNLOADED

    def assignments(self, sheet: Sheet) -> list[Assignment]:
        found: list[Assignment] = []
        for column, heading in enumerate(sheet.headings):
            if not (item := _MOODLE_ITEM.fullmatch(heading.strip())):
                continue
            title = _MOODLE_ASSIGNMENT.sub("", item["title"])
            if item["points"]:
                found.append(Assignment(column, title))
            # Two items can have one title. Each one's comments follow its marks.
            elif item["comments"] and found and found[-1].title == title:
                found[-1] = found[-1]._replace(comment_column=column)
        return found


_POINTS_POSSIBLE = "Points Possible"
_CANVAS_ASSIGNMENT = re.compile(r"(.*)\s\(\d+\)")
_CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_MOODLE_IDS = (
    *("id_number", "numero_d'identification"),
    *("username", "nom_d'utilisateur"),
    *("email_address", "adresse_de_courriel"),
)
_MOODLE_ITEM = re.compile(
    r"(?P<title>.*)\s\(((?P<points>Real|Brut)|(?P<comments>Feedback)|Percentage|Pourcentage|Letter|Lettre)\)",
    re.IGNORECASE,
)
_MOODLE_ASSIGNMENT = re.compile(r"^(Assignment|Devoir)\s?:\s*")
_MOODLE_DOWNLOADED = ("Last downloaded from this course", "Dernier téléchargement depuis ce cours")


def read_mark(cell: str) -> Fraction | None:
    """Returns the number in a cell, or None. As in Canvas, the last point or comma is the decimal one."""
    if not re.fullmatch(r"-?[0-9]{1,12}([.,][0-9]{1,12}){0,4}", cell.strip()):
        return None
    return Fraction(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))


def _among(columns: Mapping[str, int], *headings: str) -> tuple[int, ...]:
    return tuple(columns[heading] for heading in headings if heading in columns)


def _filled(row: Row, columns: Sequence[int]) -> tuple[str, ...]:
    return tuple(cell for column in columns if (cell := row.cells[column].strip()))
