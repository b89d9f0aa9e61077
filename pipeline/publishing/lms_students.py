"""Tells which team each student of an LMS's gradebook is. It would rather match nobody than the wrong one."""

import re
from collections import Counter, defaultdict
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

        The same number can stand for different people in the two files, who may even share a family name. So one
        matching id is enough only if it is an e-mail address. Otherwise a second id, or the name, must match too.
        """
        ids = {_comparable(each): each for each in student.ids if _comparable(each)}
        alike = [(given, team) for key, given in ids.items() for team in self._by_cell.get(key, {}).values()]
        agreeing = Counter(team.id for _, team in alike)
        sure = {
            team.id: team
            for given, team in alike
            if "@" in given or agreeing[team.id] > 1 or _can_be_one_person(team.name, student.name)
        }
        if len(sure) > 1:
            return f"this could be {' or '.join(list(sure)[:3])}"
        if sure:
            return next(iter(sure.values()))
        if alike:
            return f"{alike[0][0]} belongs to {alike[0][1].name} in the teams file"
        return "the teams file has no such id or e-mail address"


def _comparable(cell: str) -> str:
    """Returns a cell in lower case, and a number without its leading zeros, which a spreadsheet drops."""
    text = cell.strip().casefold()
    return text.lstrip("0") if text.isdigit() else text


def _can_be_one_person(one: str, other: str) -> bool:
    """Tells whether one name has all the words of the other, in any order."""
    shorter, longer = sorted((set(re.findall(r"[a-z0-9]+", anyascii(name).lower())) for name in (one, other)), key=len)
    return bool(shorter) and shorter <= longer
