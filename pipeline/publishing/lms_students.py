"""Tells which team each student of an LMS's gradebook is. It would rather match nobody than the wrong one."""

import re
from collections import defaultdict
from collections.abc import Iterable

from anyascii import anyascii

from pipeline.contest.lms import Student
from pipeline.model.marks import TeamMarks


class TeamFinder:
    def __init__(self, teams: Iterable[TeamMarks]) -> None:
        self._by_cell: dict[str, dict[str, TeamMarks]] = defaultdict(dict)
        for team in teams:
            for cell in (team.id, *team.others):
                self._by_cell[_comparable(cell)][team.id] = team

    def find(self, student: Student) -> TeamMarks | str:
        """Returns a student's team, or else why there is none.

        A number in one file can be somebody else's in another, so an id counts only if the names share a word too.
        """
        alike = [(key, team) for key in student.ids for team in self._by_cell.get(_comparable(key), {}).values()]
        sure = {team.id: team for key, team in alike if "@" in key or _words(team.name) & _words(student.name)}
        if len(sure) > 1:
            return f"this could be {' or '.join(list(sure)[:3])}"
        if sure:
            return next(iter(sure.values()))
        if alike:
            return f"{alike[0][0]} belongs to {alike[0][1].name} in the teams file"
        return "the teams file has no such id or e-mail address"


def _comparable(cell: str) -> str:
    """A spreadsheet drops a number's leading zeros."""
    text = cell.strip().casefold()
    return text.lstrip("0") if text.isdigit() else text


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", anyascii(name).lower()))
