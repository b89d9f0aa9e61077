"""The teams, challenges and marks that a new version takes off the board, and how to keep each of them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum

from pipeline import wording
from pipeline.contest.contest import Contest
from pipeline.contest.teams import Enrolment

# Two names that have less than this share of their letters in common are not taken for one name, corrected.
_ALIKE = 0.6


class Act(StrEnum):
    """What a commit message says, before a colon and the ids or names, to show that a departure is meant."""

    TAKE_OUT_TEAM = "Take out team"
    REASSIGN_TEAM = "Reassign team"
    TAKE_OUT_CHALLENGE = "Take out challenge"
    LOWER_MARKS = "Lower marks"


_STATEMENT = re.compile(rf"^[ \t]*({'|'.join(Act)})s?[ \t]*:(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Departure:
    """A team or a challenge that a new version takes off the board, an id that it gives away, or marks that it cuts."""

    act: Act
    # The id of the team, or the name of the challenge.
    name: str


def departures(old: Contest, new: Contest, closing: Collection[str]) -> Iterator[Departure]:
    """Yields the departures from `old` to `new`. `closing` names the open challenges that `new` would not have open."""
    names_under_a_new_id = {
        row.team.name
        for team, row in new.roster.items()
        if team not in old.roster or old.roster[team].team.name != row.team.name
    }
    for team, row in old.roster.items():
        if team not in new.roster:
            yield Departure(Act.TAKE_OUT_TEAM, team)
        elif new.roster[team].team.name != row.team.name and row.team.name in names_under_a_new_id:
            # This happens when a spreadsheet sorts the names and not the ids.
            yield Departure(Act.REASSIGN_TEAM, team)
    yield from (Departure(Act.TAKE_OUT_CHALLENGE, name) for name in sorted(closing))


def stated_in(messages: str) -> set[Departure]:
    """Returns the departures that those commit messages say are meant."""
    acts = {act.lower(): act for act in Act}
    return {
        Departure(acts[words.lower()], name)
        for words, names in _STATEMENT.findall(messages)
        for name in re.findall(r"[\w-]+", names)
    }


def refusal(found: Sequence[Departure], old: Contest, new: Contest) -> Iterator[str]:
    """Yields, for departures that would cost marks, how to keep the marks and how to say that they are to go."""
    for each in found[:20]:
        yield _EXPLAINERS[each.act](each.name, old, new)
    if len(found) > 20:
        yield f"The same holds for {len(found) - 20} more."
    names = {act: ", ".join(each.name for each in found if each.act is act) for act in Act}
    options = " ".join(f'-m "{act}: {listed}"' for act, listed in names.items() if listed)
    yield f"If you do mean it, say so in a commit, and push again:\n  git commit --allow-empty {options}"


def _team_taken_out(team: str, old: Contest, new: Contest) -> str:
    was = old.roster[team]
    successor = _successor(was, (row for other, row in new.roster.items() if other not in old.roster))
    row = f'the row of "{successor.team.name}"' if successor else "its row"
    return (
        f'{new.config.teams}: "{was.team.name}" ({team}) has results or pushes, and would leave the board. '
        f"If it is the same team under another name or id, write {team} in {row}, in a column headed id. "
        "The other rows may leave that column empty."
    )


def _successor(was: Enrolment, newcomers: Iterable[Enrolment]) -> Enrolment | None:
    """Returns the new row that is most like the old one, by its name and its other columns, if any is like it."""

    def likeness(row: Enrolment) -> float:
        before, after = (" ".join([each.team.name, *each.others.values()]).casefold() for each in (was, row))
        return SequenceMatcher(None, before, after).ratio()

    best = max(newcomers, key=lambda row: (row.team.name == was.team.name, likeness(row)), default=None)
    return best if best and (best.team.name == was.team.name or likeness(best) >= _ALIKE) else None


def _team_reassigned(team: str, old: Contest, new: Contest) -> str:
    was, now = old.roster[team].team.name, new.roster[team].team.name
    return (
        f'{new.config.teams}: the id {team}, with its results, would pass from "{was}" to "{now}". '
        f'To keep them where they are, write {team} as the id of "{was}".'
    )


def _challenge_taken_out(name: str, old: Contest, new: Contest) -> str:
    problem = f"challenges/{name}: It has results or pushes, and would leave the board"
    if name in new.opened:
        return f"{problem} until it opens again. To keep its marks, put `opens` back."

    def shared_files(other: str) -> int:
        folders = (old.files.under(f"challenges/{name}"), new.files.under(f"challenges/{other}"))
        return len(set.intersection(*({file.id for file in folder.values()} for folder in folders)))

    renamed = max((other for other in new.opened if other not in old.opened), key=shared_files, default=None)
    advice = f'A challenge keeps its folder: to rename it, set title = "..." under [challenges.{name}] in contest.toml.'
    if renamed and shared_files(renamed):
        advice += f" Move it back first:\n  git mv challenges/{renamed} challenges/{name}"
    return f"{problem}. {advice}"


def _marks_lowered(name: str, old: Contest, new: Contest) -> str:
    def terms(contest: Contest) -> str:
        own = contest.opened[name].settings
        points = f"points = {wording.number(own.points)}"
        if not own.due:
            return f"{points} and no due date"
        due = wording.moment(own.due, contest.spec.timezone)
        return f"{points}, due = {due} and late_factor = {wording.number(own.late_factor)}"

    return (
        f"challenges/{name}: What teams have pushed already would earn less. It has {terms(old)}, "
        f"and would have {terms(new)}. To keep their marks, put that back."
    )


_EXPLAINERS = {
    Act.TAKE_OUT_TEAM: _team_taken_out,
    Act.REASSIGN_TEAM: _team_reassigned,
    Act.TAKE_OUT_CHALLENGE: _challenge_taken_out,
    Act.LOWER_MARKS: _marks_lowered,
}
