"""The marks as they go to a learning management system."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from pipeline.model.spec import Challenge

# The form of export that `--into` asks the server for.
MARKS = "marks"


@dataclass(frozen=True)
class Mark:
    # None if there is no mark to give: the team may still push, or has a reason.
    points: Fraction | None
    # The jury's grants in that challenge, each with its reason.
    comments: tuple[str, ...] = ()
    # Why the teacher must look at it, such as "not graded yet".
    reason: str = ""


@dataclass(frozen=True)
class TeamMarks:
    id: str
    name: str
    # The other cells of its row in the teams file, among which may be a student number or an e-mail address.
    others: tuple[str, ...]
    # By challenge.
    marks: Mapping[str, Mark]


@dataclass(frozen=True)
class Marks:
    challenges: tuple[Challenge, ...]
    teams: tuple[TeamMarks, ...]
