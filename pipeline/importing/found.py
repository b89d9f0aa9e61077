"""What was found in a source, in our own terms."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.contest.teams import read_teams
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree

TEAMS_FILE = "teams.json"


@dataclass(frozen=True)
class Roster:
    """A teams file that has been read without fault."""

    name: str
    content: bytes
    count: int

    @staticmethod
    def of_file(name: str, content: bytes, where: str) -> "Roster":
        return Roster(name, content, len(read_teams(content, where, ("oxygen", "energy"))))

    @staticmethod
    def of_rows(rows: Sequence[Mapping[str, Any]], where: str, places: Sequence[str] = ()) -> "Roster":
        """Makes a JSON file, which unlike CSV holds head starts, and any name that a spreadsheet would run.

        A problem names `where` and the row's place there, which by default is its number in the list.
        """
        filled = [{key: value for key, value in row.items() if value not in ("", None, [])} for row in rows]
        lines = ",\n".join(f"  {json.dumps(row, ensure_ascii=False, default=str)}" for row in filled)
        content = f"[\n{lines}\n]\n".encode(errors="backslashreplace")

        def in_source(problem: str) -> str:
            if places:
                problem = re.sub(r"(?<=, |n |s )item (\d+)", lambda item: _place(item, places), problem)
            return where + problem.removeprefix(TEAMS_FILE)

        try:
            return Roster.of_file(TEAMS_FILE, content, TEAMS_FILE)
        except BadInput as error:
            raise BadInput(*map(in_source, error.problems)) from None


def _place(item: re.Match[str], places: Sequence[str]) -> str:
    return places[number - 1] if 0 < (number := int(item[1])) <= len(places) else item[0]


@dataclass
class Found:
    """All that is to be imported of one source. The reader of the source's format fills it in."""

    # Such as "a CS Games repository".
    format: str
    challenges: dict[str, Tree] = field(default_factory=dict)
    # Values for contest.toml, by their dotted keys, such as "schedule.rounds".
    settings: dict[str, Any] = field(default_factory=dict)
    # By challenge: values for its table in contest.toml, likewise. A problem that is only listed has one too.
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    roster: Roster | None = None
    # Values for contest.toml that say how those teams are shown and ranked. They are taken only with the roster.
    roster_settings: dict[str, Any] = field(default_factory=dict)
    # What the organiser should know, in whole sentences.
    notes: list[str] = field(default_factory=list)
    # The files and folders of the source that were not used.
    ignored: list[str] = field(default_factory=list)
