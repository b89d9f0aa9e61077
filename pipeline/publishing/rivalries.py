"""Gives signed-in teams and the jury the matches that each may see, as of now."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from pipeline.model.aliases import alias_id
from pipeline.model.results import Results
from pipeline.model.spec import Names
from pipeline.state.contest_state import ContestState
from pipeline.views.matches import Name, Rivalry, placing_in_words


@dataclass
class Rivalries:
    """Its rivalries take each team by its true id, and call the rivals what their audience does."""

    state: ContestState
    true_results: Callable[[], Results]
    # Returns what the public sees, which a freeze holds back.
    public_results: Callable[[], Awaitable[Results]]
    # By challenge, and whether it is the jury's. Each is kept with what it was worked out from.
    _known: dict[tuple[str, bool], tuple[object, Rivalry]] = field(default_factory=dict)

    async def for_teams(self, challenge: str) -> Rivalry:
        results = await self.public_results()
        return self._rivalry(challenge, False, results, self.state.contest.config.names)

    def for_the_jury(self, challenge: str) -> Rivalry:
        return self._rivalry(challenge, True, self.true_results(), "names")

    async def in_words(self, team: str, challenge: str) -> str:
        """Returns a team's place and wins in a challenge, or "" if it has none or the board is frozen."""
        if not any(each.name == challenge and each.has_rivals for each in self.state.spec.challenges):
            return ""
        rivalry = await self.for_teams(challenge)
        placing = rivalry.placing(team) if self.state.clock.frozen_after is None else None
        return placing_in_words(placing, rivalry.form(team)) if placing else ""

    def _rivalry(self, challenge: str, is_jurys: bool, results: Results, naming: Names) -> Rivalry:
        basis, known = (results, self.state.deployment.number), self._known.get((challenge, is_jurys))
        if not known or known[0] != basis:
            # The jury may have to look into the matches of a team that it has disqualified.
            out = {each.team for each in results.standings if each.is_disqualified and not is_jurys}
            names = {team: name for team, name in self._names(naming).items() if team not in out}
            displays = [each for each in results.history.displays if each.challenge == challenge]
            self._known[challenge, is_jurys] = known = basis, Rivalry.of(displays, names, known[1] if known else None)
        return known[1]

    def _names(self, naming: Names) -> Mapping[str, Name]:
        teams, logins = self.state.spec.teams, self.state.logins
        if naming == "aliases":
            return {team.id: Name(alias_id(logins[team.id].alias), logins[team.id].alias) for team in teams}
        return {team.id: Name(team.id, team.name) if naming == "names" else Name("", "") for team in teams}
