"""The board for the jury, and what is left of it for the public."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from pipeline.model.aliases import alias_id
from pipeline.model.board import Board
from pipeline.model.chronicle import Chronicle
from pipeline.model.pushes import Pushes
from pipeline.model.records import Clock, Pass, Standing
from pipeline.model.terms import Names, Terms
from pipeline.rules import fold


def standings(
    terms: Terms, clock: Clock, chronicle: Chronicle, frozen: Chronicle | None = None
) -> tuple[Standing, ...]:
    """Of all that happens after a freeze, only who is disqualified shows."""
    if not frozen:
        return fold.meanwhile(terms, chronicle.last.standings, chronicle.unsettled_events(clock))
    events = (e for e in chronicle.all_events(clock) if e.type in ("disqualification", "reinstatement"))
    return fold.meanwhile(terms, frozen.last.standings, events)


def whole(
    terms: Terms, clock: Clock, chronicle: Chronicle, statements: Mapping[str, str], frozen: Chronicle | None = None
) -> Board:
    """With the results of `frozen` in place of the latest, if it is given."""
    shown = frozen or chronicle
    # The challenges are secret until the start.
    terms = terms if clock.round else replace(terms, challenges=())
    return Board(
        terms,
        replace(clock, heartbeat=0.0, events=(), seals=()),
        chronicle.last.number,
        shown.last.number,
        standings(terms, clock, chronicle, frozen),
        shown.timeline,
        shown.history,
        shown.exhibits,
        {challenge.name: statements.get(challenge.name, "") for challenge in terms.challenges},
        [event for event in chronicle.all_events(clock) if event.type == "announcement"],
        is_frozen=frozen is not None,
        thawed_from=None if frozen else clock.freeze,
    )


def with_hidden(board: Board, pushes: Pushes, sources: Mapping[int, Collection[str]]) -> Board:
    """Every push that changed a task counts, since whether it was an attempt depends on verdicts."""
    hidden = Counter(
        (team.id, name)
        for team in board.terms.teams
        for push in pushes.of(team.id)
        if board.round < (push.round or 0) <= board.closed
        for name in sources.get(push.number, ())
        if not ((known := board.history.get((team.id, name))) and known[-1].tally.fraction == 1)
    )
    return replace(board, hidden=dict(hidden))


def named(board: Board, names: Names, passes: Mapping[str, Pass]) -> Board:
    """Ids tell names, and so does any order that comes from them."""
    if names == "names":
        return board
    if names == "none":
        nobody = replace(board.terms, teams=())
        timeline = [replace(snapshot, seats={}) for snapshot in board.timeline]
        return replace(board, terms=nobody, standings=(), timeline=timeline, history={}, exhibits=(), hidden={})
    ids = {team: alias_id(each.alias) for team, each in passes.items()}
    teams = (replace(team, id=ids[team.id], name=passes[team.id].alias) for team in board.terms.teams)
    terms = replace(board.terms, teams=tuple(sorted(teams, key=lambda team: team.id)))
    # Most snapshots share their seats.
    distinct = {id(snapshot.seats): snapshot.seats for snapshot in board.timeline}
    seats = {key: {ids[team]: seat for team, seat in each.items()} for key, each in distinct.items()}
    return replace(
        board,
        terms=terms,
        standings=fold.meanwhile(terms, [replace(each, team=ids[each.team]) for each in board.standings], ()),
        timeline=[replace(snapshot, seats=seats[id(snapshot.seats)]) for snapshot in board.timeline],
        history={(ids[team], name): statuses for (team, name), statuses in board.history.items()},
        # A seat that is no team's, such as the house's, keeps its name.
        exhibits=[replace(each, block=each.block.renamed(lambda team: ids.get(team, team))) for each in board.exhibits],
        hidden={(ids[team], name): count for (team, name), count in board.hidden.items()},
    )


def own(terms: Terms, now: Standing, frozen: Standing | None) -> Standing:
    """While the board is frozen a team sees its old rank, and nothing new that its rivals have a part in."""
    if not frozen:
        return now
    rivalries = [challenge for challenge in terms.challenges if challenge.has_rivals]
    if any(amount for challenge in rivalries for amount in challenge.produces.values()):
        return frozen
    return replace(now, rank=frozen.rank, score=frozen.score if any(c.points for c in rivalries) else now.score)
