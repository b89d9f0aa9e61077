"""What everyone is shown of a round of battles."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from heapq import nsmallest

from pipeline.kinds import head_to_head
from pipeline.kinds.battle.battles import FoughtBattle
from pipeline.kinds.battle.fights import spent
from pipeline.kinds.battle.rules import Rules
from pipeline.kinds.fightable import Fight, Role
from pipeline.kinds.rivals import for_each
from pipeline.kinds.ties import Pair
from pipeline.model.displays import Battle, Battles, Block, End, Mark, Ratings, pack
from pipeline.model.matches import Bout, Cause, Loss, PairResult, Pairs
from pipeline.model.outcomes import Verdict

# All the battles of twelve teams.
_MOST_CHARTS = 132
_FIGHTS_IN_A_CHART = 300
_CAUSES: Mapping[Verdict, Cause] = {
    Verdict.TIME_LIMIT: "time",
    Verdict.MEMORY_LIMIT: "memory",
    Verdict.OUTPUT_LIMIT: "output",
    Verdict.WRONG_ANSWER: "invalid",
}


def tables(
    rules: Rules,
    fractions: Mapping[str, Fraction],
    results: Mapping[Pair, Sequence[float]],
    won: Mapping[str, Mapping[str, Fraction]],
) -> tuple[Block, ...]:
    """Returns the ratings and the pairs. `fractions` has the best team first, and each pair its generator."""
    places = {team: place for place, team in enumerate(fractions)}
    both = {
        (team, rival): (_reached(rules, results[rival, team]), _reached(rules, results[team, rival]))
        for team, rival in results
    }
    cells = {
        (team, rival): head_to_head.Result(" : ".join(reached), float(won[team][rival]) - 0.5)
        for (team, rival), reached in both.items()
        if team != rival
    }
    in_order = sorted(both, key=lambda pair: (places[pair[0]], places[pair[1]]))
    pairs = (PairResult((a, b), both[a, b], round(float(won[a][b]), 6)) for a, b in in_order if places[a] <= places[b])
    caption = "Sizes solved, for and against," if rules.is_by_size else "Scores, for and against,"
    return (
        Ratings({team: round(100 * float(fraction), 2) for team, fraction in fractions.items()}),
        head_to_head.matrix(caption, tuple(fractions), cells),
        Pairs(tuple(pairs), rules.is_by_size),
    )


async def of_the_leaders(
    rules: Rules,
    best_first: Sequence[str],
    results: Mapping[Pair, Sequence[float]],
    look_up: Callable[[Pair], Awaitable[FoughtBattle | None]],
) -> Battles:
    """Returns the charts of the challenge's page."""
    places = {team: place for place, team in enumerate(best_first)}
    charted = nsmallest(_MOST_CHARTS, results, key=lambda pair: (places[pair[1]], places[pair[0]]))
    played = zip(charted, await for_each(charted, look_up), strict=True)
    battles = (
        Battle(pair[1], pair[0], _reached(rules, results[pair]), tuple(_marks(each.fights)))
        for pair, each in played
        if each
    )
    return Battles(tuple(battles), rules.is_by_size)


def bout(battle: FoughtBattle, bank: float | None) -> Bout:
    """Returns a battle as its teams read it. Even an exit status is left out, since it could spell out an instance."""
    sizes: dict[tuple[Role, Cause], list[int]] = {}
    for each in battle.fights:
        if fault := each.fought.fault:
            sizes.setdefault((fault.role, _CAUSES.get(fault.verdict, "crash")), []).append(each.fought.size)
        elif not each.is_won:
            sizes.setdefault(("solver", "score"), []).append(each.fought.size)
    if bank and (role := spent([each.fought for each in battle.fights], bank)):
        sizes[role, "bank"] = [battle.fights[-1].fought.size]
    losses = tuple(Loss(role, cause, len(own), min(own)) for (role, cause), own in sizes.items())
    return Bout(pack(list(_marks(battle.fights))), losses)


def _reached(rules: Rules, results: Sequence[float]) -> str:
    return rules.words(sum(results) / len(results))


def _marks(fights: Sequence[Fight]) -> Iterator[Mark]:
    for each in fights[:_FIGHTS_IN_A_CHART]:
        fought = each.fought
        end: End = "forfeit" if fought.is_forfeit else "won" if each.is_won else "lost"
        yield each.round, fought.size, round(min(fought.worth, 1.0), 3), end
