"""Fills the marks into an LMS's own gradebook, and changes nothing else in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from anyascii import anyascii

from pipeline import wording
from pipeline.contest import lms
from pipeline.contest.lms import Assignment, Lms
from pipeline.model.errors import BadInput
from pipeline.model.marks import Mark, Marks, TeamMarks
from pipeline.model.spec import Challenge
from pipeline.parsing.sheets import Row, Sheet, read_sheet
from pipeline.publishing.lms_students import TeamFinder
from pipeline.views.spreadsheets import inert

# Canvas's words for a student who is excused, and for one who was not set that assignment.
_EXEMPT = ("EX", "N/A")


class Filled(NamedTuple):
    content: bytes
    # For the teacher: what went into which column, and then all that did not.
    done: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class LmsGradebook:
    where: str
    sheet: Sheet
    layout: Lms
    assignments: Sequence[Assignment]

    @staticmethod
    def read(content: bytes, where: str) -> "LmsGradebook":
        sheet = read_sheet(content, where, lms.recognise)
        if not (sheet and (layout := lms.recognise(sheet.headings))):
            raise BadInput(
                f"{where} is not a gradebook of Canvas, or of Moodle in English or French. "
                "Export it again as CSV, and keep its headings."
            )
        if not (assignments := layout.assignments(sheet)):
            raise BadInput(
                f"{where} has no column of marks. Make the assignments in {layout.name}, and export its gradebook "
                "again. In Moodle, export the grades as Real, and not the participants."
            )
        return LmsGradebook(where, sheet, layout, assignments)

    def fill(self, marks: Marks, chosen: Mapping[str, str]) -> Filled:
        """Returns the file with those marks. `chosen` has by challenge the column that the teacher has named."""
        columns = self._columns(marks.challenges, chosen)
        students, left_out = self._students(marks.teams)
        changes: dict[int, dict[int, str]] = defaultdict(dict)
        done = []
        for challenge in marks.challenges:
            if not (assignment := columns.get(challenge.name)):
                left_out.append(f"{challenge.name} has no column. Name one with --column {challenge.name}=TITLE.")
                continue
            given = replaced = 0
            factor = _factor(assignment, challenge)
            for row, team in students:
                mark, was = team.marks[challenge.name], row.cells[assignment.column].strip()
                is_exempt = was.upper() in _EXEMPT
                reason = f"the gradebook says {was}" if is_exempt and mark.points else mark.reason
                if reason:
                    left_out.append(f"{team.name} ({team.id}), {challenge.name}: {reason}.")
                elif mark.points is not None and not is_exempt:
                    cells = dict(_cells(row, assignment, factor, mark))
                    changes[row.number] |= cells
                    given += 1
                    replaced += assignment.column in cells and was not in ("", "-")
            done.append(self._summary(challenge, assignment, given, replaced))
        return Filled(self.sheet.with_cells({row: cells for row, cells in changes.items() if cells}), done, left_out)

    def _columns(self, challenges: Sequence[Challenge], chosen: Mapping[str, str]) -> dict[str, Assignment]:
        names = [challenge.name for challenge in challenges]
        titles = wording.some([each.title for each in self.assignments], 20)
        if unknown := [name for name in chosen if name not in names]:
            raise BadInput(f"--column: {wording.clip(unknown[0])} is not one of {wording.some(names, 20)}.")
        named = {name: self._headed(title) or self._titled(title) for name, title in chosen.items()}
        if lacking := [chosen[name] for name, assignment in named.items() if not assignment]:
            raise BadInput(f'{self.where} has no assignment "{wording.clip(lacking[0])}". It has: {titles}.')
        found: dict[str, Assignment] = {}
        for challenge in challenges:
            assignment = named.get(challenge.name) or self._titled(challenge.name, challenge.title)
            if not assignment or (challenge.name not in named and assignment in named.values()):
                continue
            if other := next((name for name, taken in found.items() if taken == assignment), None):
                raise BadInput(
                    f'{other} and {challenge.name} would both go into "{self._heading(assignment)}". '
                    "Give each its own column with --column CHALLENGE=TITLE."
                )
            found[challenge.name] = assignment
        if not found:
            raise BadInput(
                f"{self.where} has no assignment that is called like an open challenge ({wording.some(names, 20)}). "
                f"It has: {titles}. Pair them with --column CHALLENGE=TITLE."
            )
        return found

    def _headed(self, heading: str) -> Assignment | None:
        found = [each for each in self.assignments if self._heading(each).split() == heading.split()]
        return self._only(found, heading)

    def _titled(self, *titles: str) -> Assignment | None:
        wanted = {_comparable(title) for title in titles} - {""}
        return self._only([each for each in self.assignments if _comparable(each.title) in wanted], titles[0])

    def _only(self, found: Sequence[Assignment], asked_for: str) -> Assignment | None:
        if len(found) > 1:
            raise BadInput(
                f'{self.where}: "{wording.clip(asked_for)}" could be {wording.some([*map(self._heading, found)])}. '
                "Give the whole heading with --column CHALLENGE=HEADING, or export only one of them."
            )
        return found[0] if found else None

    def _students(self, teams: Sequence[TeamMarks]) -> tuple[list[tuple[Row, TeamMarks]], list[str]]:
        """Returns each row that has a team, and a sentence for each student or team that has no counterpart."""
        finder, found, unmatched = TeamFinder(teams), [], []
        for row in self.sheet.rows:
            if not (student := self.layout.student(row)):
                continue
            if isinstance(team := finder.find(student), str):
                unmatched.append(f"{student.name}, in row {row.number} of {self.where}: {team}.")
            else:
                found.append((row, team))
        if not found:
            raise BadInput(
                f"No student of {self.where} is in the teams file. Give that file a column with their e-mail "
                f"addresses or their ids in {self.layout.name}, and deploy it."
            )
        matched = {team.id for _, team in found}
        unmatched += (f"{team.name} ({team.id}): not in {self.where}." for team in teams if team.id not in matched)
        return found, unmatched

    def _summary(self, challenge: Challenge, assignment: Assignment, given: int, replaced: int) -> str:
        scale = f"out of {wording.number(challenge.points)}"
        if (factor := _factor(assignment, challenge)) != 1:
            scale = f"scaled from {wording.number(challenge.points)} to {wording.number(factor * challenge.points)}"
        text = f'{challenge.name}: {wording.count(given, "mark")} in "{self._heading(assignment)}", {scale}.'
        return text + (f" {replaced} took the place of another." if replaced else "")

    def _heading(self, assignment: Assignment) -> str:
        return self.sheet.headings[assignment.column].strip()


def _cells(row: Row, assignment: Assignment, factor: Fraction, mark: Mark) -> Iterator[tuple[int, str]]:
    """Yields each cell that changes, by its column. A comment that the LMS has already is kept."""
    text, was = _as_text((mark.points or 0) * factor), row.cells[assignment.column]
    if was != text and ((old := lms.read_mark(was)) is None or old != Fraction(text)):
        yield assignment.column, text
    if assignment.comment_column is not None:
        was = row.cells[assignment.comment_column].strip()
        if new := [comment for comment in mark.comments if comment not in was]:
            yield assignment.comment_column, str(inert(" ".join([was, *new]).strip()))


def _as_text(mark: Fraction) -> str:
    """Returns a mark with two decimals. A half is rounded up."""
    hundredths = (200 * mark.numerator + mark.denominator) // (2 * mark.denominator)
    return f"{hundredths / 100:.2f}"


def _factor(assignment: Assignment, challenge: Challenge) -> Fraction:
    return assignment.points / challenge.points if assignment.points and challenge.points else Fraction(1)


def _comparable(title: str) -> str:
    """Returns a title's words and numbers alone, so that "week-1" is "Week 1", but "Lab 1.1" is not "Lab 11"."""
    return " ".join(re.findall(r"[a-z]+|[0-9]+", anyascii(title).lower()))
