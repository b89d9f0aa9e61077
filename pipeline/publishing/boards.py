"""Gives each audience its board and standings as of now. What a freeze hides is decided in `views/freezes.py`."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pipeline.model.board import Board, Proofs
from pipeline.model.history import History, Key
from pipeline.model.records import Standing, Status
from pipeline.model.results import Results
from pipeline.model.statements import Statement
from pipeline.state.contest_state import ContestState
from pipeline.store.rounds import RoundStore
from pipeline.views import boards, freezes, push
from pipeline.views.freezes import Freeze
from pipeline.views.interim import Interim


class PublicResults(NamedTuple):
    """All that attempts add to the public board. While two are equal, the public has nothing new to see."""

    shown: Results
    # While the board is frozen, by team and task: how many pushes it hides.
    hidden: Mapping[Key, int]


@dataclass
class Boards:
    """Works out boards and standings from the state, for the site, the feeds, the desk and each push."""

    state: ContestState
    rounds: RoundStore
    # Returns the statuses that attempts have changed since the last round.
    live_statuses: Callable[[], Mapping[Key, Status]]
    # By receipt: the tasks that it changed, which a frozen board shows as pending.
    changed_tasks: Mapping[int, Collection[str]]
    # Returns the statuses that an overrule has changed behind a freeze, as the public still sees them.
    before_hidden_overrules: Callable[[], Mapping[Key, Status | None]]
    # These return the statements of the version that is in force when they return: whole, and as the public sees them.
    statements: Callable[[], Awaitable[Mapping[str, Statement]]]
    public_statements: Callable[[], Awaitable[Mapping[str, Statement]]]
    # `FixProver` sets these: all that it has found, and the part of that which a frozen board may go by.
    proofs: Proofs = field(default_factory=dict)
    shown_proofs: Proofs = field(default_factory=dict)
    # Each is kept with what it was worked out from.
    _interim: tuple[object, Interim] | None = None
    _freeze: tuple[object, Freeze] | None = None
    _at_freeze: tuple[object, History] | None = None
    _hidden: tuple[object, Mapping[Key, int]] | None = None
    _jury_board: tuple[object, Board] | None = None
    _aliased: boards.AliasedDisplays = field(default_factory=boards.AliasedDisplays)

    def standings(self) -> Mapping[str, Standing]:
        """Returns the true standings by team, the best first."""
        return {standing.team: standing for standing in self.results().standings}

    def results(self) -> Results:
        """Returns the true results, with every verdict so far."""
        return self._latest().results()

    def status(self, team: str, challenge: str) -> Status | None:
        return self._latest().status((team, challenge))

    async def standing_line(self, team: str) -> str:
        """Returns what a team may know of its own place, as the last line of its push."""
        state, own = self.state, await self.own_standing(team)
        if not own:
            return "Your team is not in the contest."
        return push.standing(state.spec, *own, state.history.last.number, state.clock)

    async def own_standing(self, team: str) -> tuple[Standing, int] | None:
        """Returns the standing that a team may know, and how many teams have a rank, or None if it is not playing."""
        frozen, latest = await self._while_frozen(), self._latest()
        if not (now := latest.standing(team)):
            return None
        standing = boards.own(self.state.spec, now, frozen.standing(team) if frozen else None)
        return standing, (frozen or latest).ranked_teams

    async def for_the_jury(self) -> Board:
        """Returns the board with every result and every name, as the same object while it stays the same."""
        statements = await self.statements()
        freeze = await self._last_freeze()
        state, latest = self.state, self.results()
        basis = latest, replace(state.clock, heartbeat=0), statements, self.proofs
        if not self._jury_board or self._jury_board[0] != basis:
            at_freeze = freeze.results() if freeze else None
            board = boards.unfrozen(state.spec, state.clock, latest, statements, at_freeze)
            self._jury_board = basis, replace(board, proofs=self.proofs)
        return self._jury_board[1]

    async def for_the_public(self) -> Board:
        """Returns the board of the site and the feeds: frozen if it is, and under aliases if the contest has them."""
        board, _ = await self.public_board_and_results()
        return board

    async def public_board_and_results(self) -> tuple[Board, PublicResults]:
        statements = await self.public_statements()
        freeze = await self._last_freeze()
        # Nothing is awaited from here on, so all is of one moment.
        state = self.state
        if freeze and state.clock.frozen_after is not None:
            public = self._frozen_results(freeze)
            board = boards.frozen(state.spec, state.clock, state.history, statements, *public)
        else:
            public, at_freeze = PublicResults(self.results(), {}), freeze.results() if freeze else None
            board = boards.unfrozen(state.spec, state.clock, public.shown, statements, at_freeze)
        board = replace(board, proofs=self.shown_proofs if board.is_frozen else self.proofs)
        return boards.named(board, state.contest.config.names, state.logins, self._aliased), public

    async def public_results(self) -> PublicResults:
        frozen = await self._while_frozen()
        return self._frozen_results(frozen) if frozen else PublicResults(self.results(), {})

    async def shown_results(self) -> Results:
        frozen = await self._while_frozen()
        return frozen.results() if frozen else self.results()

    async def results_at_freeze(self) -> Results | None:
        """Returns what the last freeze shows, even after a thaw, or None if the board was never frozen."""
        freeze = await self._last_freeze()
        return freeze.results() if freeze else None

    def _frozen_results(self, frozen: Interim) -> PublicResults:
        state, shown = self.state, frozen.results()
        basis = shown, len(self.changed_tasks)
        if not self._hidden or self._hidden[0] != basis:
            hidden = freezes.hidden_attempts(state.spec, state.clock, shown, state.pushes, self.changed_tasks)
            self._hidden = basis, hidden
        return PublicResults(shown, self._hidden[1])

    def _latest(self) -> Interim:
        state, basis = self.state, self.state.basis
        if not self._interim or self._interim[0] != basis:
            self._interim = basis, Interim.after(state.history, state.deployments, state.clock)
        self._interim[1].follow(self.live_statuses())
        return self._interim[1]

    async def _while_frozen(self) -> Interim | None:
        """Returns what the public sees, or None if the board is not frozen."""
        freeze = await self._last_freeze() if self.state.clock.frozen_after is not None else None
        return freeze if self.state.clock.frozen_after is not None else None

    async def _last_freeze(self) -> Interim | None:
        """Returns what the last freeze shows, even after a thaw, or None if the board was never frozen."""
        state = self.state
        while (number := state.clock.freeze) is not None:
            latest, basis = state.history, self._freeze_basis()
            if self._freeze and self._freeze[0] == basis:
                self._freeze[1].follow(self.live_statuses())
                return self._freeze[1].interim
            at_freeze = await self._history_after(number, latest)
            # The contest may have moved on while that round was being read.
            if basis == self._freeze_basis():
                challenges = state.deployments.spec(freezes.last_round_on_show(state.clock)).challenges
                spec = replace(state.spec, challenges=challenges)
                freeze = Freeze(spec, state.clock, latest, at_freeze, state.pushes, self.before_hidden_overrules)
                self._freeze = basis, freeze
        return None

    async def _history_after(self, number: int, latest: History) -> History:
        """Returns the history as it was after that round, or the latest if that round has not settled."""
        if number >= latest.last.number:
            return latest
        basis = number, latest.last.revision
        if not self._at_freeze or self._at_freeze[0] != basis:
            self._at_freeze = basis, latest.back_to(await self.rounds.one(number))
        return self._at_freeze[1]

    def _freeze_basis(self) -> object:
        """Returns all that a freeze is worked out from. Once its rounds have settled, an idle round is none of that."""
        state, history = self.state, self.state.history
        if history.last.number <= freezes.last_round_on_show(state.clock):
            return state.basis
        return history.statuses, history.last.revision, state.deployments, len(state.events())
