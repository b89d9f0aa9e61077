"""The board for the jury, and what is left of it for the public."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.model.aliases import alias_id, without_telling_categories
from pipeline.model.board import Board, FrozenBoard, Snapshot
from pipeline.model.displays import Display
from pipeline.model.history import History, Key
from pipeline.model.records import Clock, Login, Standing
from pipeline.model.results import Results
from pipeline.model.spec import ContestSpec, Names
from pipeline.model.statements import Statement
from pipeline.rules import fold
from pipeline.rules.lateness import Extensions
from pipeline.rules.table import RULES


def unfrozen(
    spec: ContestSpec, clock: Clock, latest: Results, statements: Mapping[str, Statement], at_freeze: Results | None
) -> Board:
    """Returns the board with all results. It has the last freeze as the public saw it, for the reveal."""
    seen = FrozenBoard(Snapshot.of(at_freeze.standings), at_freeze.since, at_freeze.grants) if at_freeze else None
    board = _board(spec, clock, latest.history, statements, latest)
    moves = () if clock.freeze is None else tuple(latest.history.timeline.moves())
    return replace(board, thawed_from=clock.freeze, at_freeze=seen, moves=moves)


def frozen(
    spec: ContestSpec,
    clock: Clock,
    history: History,
    statements: Mapping[str, Statement],
    shown: Results,
    hidden: Mapping[Key, int],
) -> Board:
    """Returns the board with the results that a freeze shows. The latest `history` gives only rounds and events."""
    return replace(_board(spec, clock, history, statements, shown), is_frozen=True, hidden=hidden)


def _board(
    spec: ContestSpec, clock: Clock, history: History, statements: Mapping[str, Statement], shown: Results
) -> Board:
    events = history.all_events(clock)
    extensions = Extensions(events)
    challenges = tuple(replace(each, due=each.due and extensions.due(each, "")) for each in spec.challenges)
    # The challenges are secret until the start.
    spec = replace(spec, challenges=challenges if clock.round else ())
    return Board(
        spec,
        replace(clock, heartbeat=0.0, events=(), seals=()),
        history.last.number,
        shown.history.last.number,
        shown.standings,
        shown.history.timeline,
        shown.status_changes,
        shown.history.displays,
        {challenge.name: statements.get(challenge.name) or Statement() for challenge in spec.challenges},
        [event for event in events if event.type == "announcement"],
        is_ahead=bool(shown.since) and not RULES[spec.rules].adds_up_rounds,
        last_move=shown.history.timeline.last_move(),
        grants=shown.grants,
    )


@dataclass(frozen=True)
class _Reseated(Sequence[Snapshot]):
    """A timeline whose snapshots are changed as they are read, since a page reads few of them."""

    timeline: Sequence[Snapshot]
    change: Callable[[Snapshot], Snapshot]

    def __len__(self) -> int:
        return len(self.timeline)

    def __getitem__(self, number: Any) -> Any:
        return self.change(self.timeline[number])


class AliasedDisplays:
    """Renames displays for board after board. Most are those of the last board, and stay the same objects."""

    def __init__(self) -> None:
        # By the id of the original, which is kept so that no id is used again.
        self._known: dict[int, tuple[Display, Display]] = {}

    def of(self, displays: Sequence[Display], ids: Mapping[str, str]) -> list[Display]:
        def renamed(display: Display) -> tuple[Display, Display]:
            # A seat that is no team's, such as the house's, keeps its name.
            return display, replace(display, block=display.block.renamed(lambda team: ids.get(team, team)))

        self._known = {id(each): self._known.get(id(each)) or renamed(each) for each in displays}
        return [aliased for _, aliased in self._known.values()]


def named(board: Board, names: Names, logins: Mapping[str, Login], aliased: AliasedDisplays | None = None) -> Board:
    """Returns the board with names, aliases or no teams. Aliases also replace ids and their order, which tell names."""
    if names == "names":
        return board
    if names == "none":
        nobody = replace(board, spec=replace(board.spec, teams=()), standings=(), history={}, displays=(), hidden={})
        timeline = _Reseated(board.timeline, lambda snapshot: replace(snapshot, seats={}))
        return replace(nobody, timeline=timeline, at_freeze=None, grants={}, hides_teams=True)
    ids = {team: alias_id(each.alias) for team, each in logins.items()}
    discreet = without_telling_categories(board.spec.teams)
    teams = (replace(team, id=ids[team.id], name=logins[team.id].alias) for team in discreet)
    spec = replace(board.spec, teams=tuple(sorted(teams, key=lambda team: team.id)))
    # Most snapshots share their seats. The originals are kept, so that no id is used again.
    seats: dict[int, tuple[object, Mapping[str, int]]] = {}

    def reseated(snapshot: Snapshot) -> Snapshot:
        if (key := id(snapshot.seats)) not in seats:
            seats[key] = snapshot.seats, {ids[team]: seat for team, seat in snapshot.seats.items()}
        return replace(snapshot, seats=seats[key][1])

    def renamed(cells: Mapping[Key, Any]) -> dict[Key, Any]:
        return {(ids[team], name): value for (team, name), value in cells.items()}

    seen = board.at_freeze
    return replace(
        board,
        spec=spec,
        standings=fold.meanwhile(spec, [replace(each, team=ids[each.team]) for each in board.standings], ()),
        timeline=_Reseated(board.timeline, reseated),
        history=renamed(board.history),
        displays=(aliased or AliasedDisplays()).of(board.displays, ids),
        hidden=renamed(board.hidden),
        grants=renamed(board.grants),
        at_freeze=seen and FrozenBoard(reseated(seen.standings), renamed(seen.since), renamed(seen.grants)),
    )


def own(spec: ContestSpec, now: Standing, frozen: Standing | None) -> Standing:
    """Returns the standing that a team is shown: in a freeze, its old rank and nothing new that rivals affect."""
    if not frozen:
        return now
    # It is told at once that it is disqualified, but has no rank to see if it was so at the freeze.
    is_out = now.is_disqualified or frozen.is_disqualified
    rivalries = [challenge for challenge in spec.challenges if challenge.has_rivals]
    if any(amount for challenge in rivalries for amount in challenge.produces.values()):
        return replace(frozen, is_disqualified=is_out)
    score = frozen.score if any(challenge.points for challenge in rivalries) else now.score
    return replace(now, rank=frozen.rank, score=score, is_disqualified=is_out)
