"""A row for each team and a mark for each challenge, for the jury alone."""

from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction

from pipeline import wording
from pipeline.model import grants
from pipeline.model.board import Board
from pipeline.model.history import Key
from pipeline.model.marks import Mark, Marks, TeamMarks
from pipeline.model.records import Event, Status
from pipeline.model.spec import Challenge, Team
from pipeline.rules.lateness import Extensions
from pipeline.views import spreadsheets


class Gradebook:
    """The teams are in the teams file's order. A mark is points times fraction, with any grants in that challenge."""

    def __init__(
        self, board: Board, events: Sequence[Event], others: Mapping[str, Mapping[str, str]], ungraded: Container[Key]
    ) -> None:
        """`others` has the other columns of the teams file.

        `ungraded` has the teams and challenges whose marks lack a push. An empty name stands for all, or for any.
        """
        self._board, self._others, self._ungraded = board, others, ungraded
        self._standings = {standing.team: standing for standing in board.standings}
        self._grants, self._extensions = grants.in_challenges(events), Extensions(events)

    def as_csv(self) -> bytes:
        """Returns our own gradebook. Its column `granted` has the grants that are in no challenge."""
        return spreadsheets.as_csv([self._row(team) for team in self._board.spec.teams])

    def for_an_lms(self, now: float) -> Marks:
        spec, teams = self._board.spec, []
        for team in spec.teams:
            marks = {challenge.name: self._for_an_lms(team.id, challenge, now) for challenge in spec.challenges}
            teams.append(TeamMarks(team.id, team.name, tuple(self._others.get(team.id, {}).values()), marks))
        return Marks(tuple(spec.challenges), tuple(teams))

    def _row(self, team: Team) -> dict[str, object]:
        standing, challenges = self._standings[team.id], self._board.spec.challenges
        marks = {challenge.name: wording.number(self._mark(team.id, challenge)) for challenge in challenges}
        elsewhere = standing.granted - sum(self._granted(team.id, challenge) for challenge in challenges)
        totals = {"granted": wording.number(elsewhere), "score": wording.number(standing.score)}
        results = totals | {
            "penalty": standing.penalty,
            "rank": standing.rank,
            "notes": ", ".join(self._notes(team.id)),
        }
        own = {"id": team.id, "name": team.name, "category": team.category}
        return spreadsheets.joined(own, self._others.get(team.id, {}), marks, results)

    def _notes(self, team: str) -> Iterator[str]:
        standing = self._standings[team]
        if standing.is_disqualified:
            yield "disqualified"
        if standing.died:
            yield f"died in round {standing.died}"
        if (team, "") in self._ungraded:
            yield "a push is not graded yet"
        for challenge in self._board.spec.challenges:
            if (status := self._status(team, challenge)) and status.provisional:
                yield f"{challenge.name} is provisional"
            if self._is_ungraded(team, challenge):
                yield f"{challenge.name} is not graded yet"
            yield from (f"{challenge.name}: {comment}" for comment in self._comments(team, challenge))

    def _for_an_lms(self, team: str, challenge: Challenge, now: float) -> Mark:
        """Returns a student's mark. It is left empty, and not 0, until time is up, since an LMS counts a 0 at once."""
        status = self._status(team, challenge)
        if self._standings[team].is_disqualified:
            return Mark(None, reason="disqualified")
        if (team, "") in self._ungraded or self._is_ungraded(team, challenge) or (status and status.provisional):
            return Mark(None, reason="not graded yet")
        points, comments = self._mark(team, challenge), self._comments(team, challenge)
        is_time_up = self._board.clock.is_over or now > self._extensions.due(challenge, team)
        return Mark(points if points or comments or is_time_up else None, comments)

    def _mark(self, team: str, challenge: Challenge) -> Fraction:
        status = self._status(team, challenge)
        return self._granted(team, challenge) + (challenge.points * status.tally.fraction if status else 0)

    def _granted(self, team: str, challenge: Challenge) -> Fraction:
        return self._board.grants.get((team, challenge.name), Fraction(0))

    def _comments(self, team: str, challenge: Challenge) -> tuple[str, ...]:
        given = self._grants.get((team, challenge.name), ())
        return tuple(f"{reason} ({wording.number(amount):+})" for amount, reason in given)

    def _status(self, team: str, challenge: Challenge) -> Status | None:
        statuses = self._board.history.get((team, challenge.name))
        return statuses[-1] if statuses else None

    def _is_ungraded(self, team: str, challenge: Challenge) -> bool:
        return (team, challenge.name) in self._ungraded or ("", challenge.name) in self._ungraded
