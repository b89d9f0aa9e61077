"""The standings between rounds: the last round, folded with the attempts judged since."""

from bisect import bisect_left, insort
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from pipeline.model.deployments import Deployments
from pipeline.model.history import History, Key
from pipeline.model.records import Clock, Event, Standing, Status
from pipeline.model.results import Results
from pipeline.model.spec import ContestSpec
from pipeline.rules import fold
from pipeline.rules.ranking import Merit, ranked
from pipeline.rules.table import RULES


class Interim:
    """Follows the attempts after one settled round. A verdict has only its own team folded again."""

    def __init__(
        self,
        spec: ContestSpec,
        history: History,
        events: Sequence[Event],
        has_next_round: bool,
        has_new_spec: bool = True,
    ) -> None:
        """`events` are those since the last round of `history`. With no next round, they alone move the standings.

        If that round was settled by the same spec, no team has to be folded until it has an attempt.
        """
        self._spec, self._history, self._events, self._has_next_round = spec, history, events, has_next_round
        self._teams = {team.id: team for team in spec.teams}
        self._settled = {standing.team: standing for standing in history.last.standings}
        self._merit = RULES[spec.rules].merit
        self._since: Mapping[Key, Status] = {}
        # While nothing has happened since that round, its order and its ranks hold.
        self._in_order: tuple[Standing, ...] | None = None
        if has_new_spec:
            rows = self._folded(self._teams)
        elif events or not history.last.number:
            rows = fold.meanwhile(spec, history.last.standings, events)
        else:
            rows = self._in_order = tuple(each for each in history.last.standings if each.team in self._teams)
        # By team. Their ranks are out of date.
        self._rows = {standing.team: standing for standing in rows}
        self._results: Results | None = None

    @staticmethod
    def after(history: History, deployments: Deployments, clock: Clock) -> "Interim":
        """Returns what follows the last round of that history, by the spec and the events that hold on that clock."""
        spec, last = deployments.in_force(clock), history.last.number
        has_next_round, has_new_spec = not clock.ends_with(last), spec != deployments.spec(last)
        return Interim(spec, history, history.unsettled_events(clock), has_next_round, has_new_spec)

    @cached_property
    def _merits(self) -> list[Merit]:
        """The merits of the teams that have a rank, in order, so that a push learns its rank without a sort."""
        return sorted(self._merit(row) for row in self._rows.values() if row.rank)

    def follow(self, since: Mapping[Key, Status]) -> None:
        """Takes the statuses that now differ from the round's. One that has not changed must be the same object."""
        if since is self._since:
            return
        before, self._since = self._since, since
        changed = {team for (team, name), status in since.items() if before.get((team, name)) is not status}
        changed |= {team for team, _ in before.keys() - since.keys()}
        if changed:
            self._results = self._in_order = None
            for row in self._folded(changed & self._teams.keys()):
                if row.rank:
                    del self._merits[bisect_left(self._merits, self._merit(self._rows[row.team]))]
                    insort(self._merits, self._merit(row))
                self._rows[row.team] = row

    @property
    def ranked_teams(self) -> int:
        return len(self._merits)

    def standing(self, team: str) -> Standing | None:
        """Returns a team's standing, or None if it is not in the contest."""
        row = self._rows.get(team)
        return replace(row, rank=bisect_left(self._merits, self._merit(row)) + 1) if row and row.rank else row

    def status(self, key: Key) -> Status | None:
        return self._since.get(key) or self._history.statuses.get(key)

    def results(self) -> Results:
        """Returns the results of all teams, as the same object for as long as they stay the same."""
        if not self._results:
            standings = self._in_order or ranked(self._spec, self._rows.values(), self._merit)
            self._results = Results(self._history, self._since, standings, self._events)
        return self._results

    def _folded(self, teams: Collection[str]) -> Sequence[Standing]:
        spec = replace(self._spec, teams=tuple(self._teams[team] for team in teams))
        settled = [self._settled[team] for team in teams if team in self._settled]
        if not self._has_next_round:
            return fold.meanwhile(spec, settled, self._events)
        keys = ((team, challenge.name) for team in teams for challenge in spec.challenges)
        tallies = {key: status.tally for key in keys if (status := self.status(key))}
        return fold.ahead(spec, settled, self._events, tallies)
