"""The tournament in which each pair's loser drops out."""

import asyncio
from collections.abc import Sequence

from pipeline.kinds.arena.bouts import Bouts
from pipeline.kinds.arena.state import State
from pipeline.kinds.ties import Pair, pair_of

# A pair that keeps winning one game each is level after so many bouts.
_BOUTS_IN_A_TIE = 3


class Elimination:
    """One round's elimination, at tables of so many `seats`. It changes the state that it is given."""

    def __init__(self, state: State, bouts: Bouts, seats: int) -> None:
        self._state, self._bouts, self._seats = state, bouts, seats

    async def play(self) -> None:
        """Rates each team by the stage that it reaches. Teams that are not told apart go on together, as one."""
        state = self._state
        await self._bouts.play(await asyncio.to_thread(state.play_offs))
        sides = await asyncio.to_thread(self._draw_bracket)
        left, reached = state.bracket, dict.fromkeys(state.records, 1.0)
        while len(left) > 1 and len(sides) > 1:
            slots = list(zip(left[::2], left[1::2], strict=True))
            pairs = [pair_of(first, second) for first, second in slots if first and second]
            for bout in range(_BOUTS_IN_A_TIE):
                await self._bouts.play([pair for pair in pairs if self._is_undecided(pair, bout)])
            left = [self._advance(a, b, sides) if a and b else a or b for a, b in slots]
            reached |= {team: reached[team] + 1 for head in left if head for team in sides[head]}

        def finish() -> None:
            state.rate(reached)
            state.change(state.records, is_settled=True)
            self._bouts.count_matches()
            state.change(self._bouts.unjudged, is_settled=False)

        await asyncio.to_thread(finish)

    def _draw_bracket(self) -> dict[str, list[str]]:
        """Seats one team of each pool in the bracket. Returns each pool, by the team that plays for it."""
        seated = set(self._state.bracket)
        pools = self._state.pools(only_lookalikes=True)
        sides = {min(pool, key=lambda team: (team not in seated, self._bouts.team_lot(team))): pool for pool in pools}
        self._state.bracket = _bracket(self._state.bracket, sorted(sides, key=self._bouts.team_lot))
        return sides

    def _is_undecided(self, pair: Pair, bout: int) -> bool:
        """Tells whether a pair needs the bout of this number: it has not met, or it has as many wins as losses."""
        if not (tally := self._state.tallies.get(pair)):
            return bout == 0
        return tally.wins == tally.losses > 0 and sum(tally) < _BOUTS_IN_A_TIE * self._seats

    def _advance(self, first: str, second: str, sides: dict[str, list[str]]) -> str:
        """Returns the one of two teams that goes on, and takes the other out of `sides`."""
        pair = pair_of(first, second)
        tally = self._state.tallies.get(pair)
        if tally and tally.wins != tally.losses:
            winner, loser = pair if tally.wins > tally.losses else pair[::-1]
        else:
            # After judge errors, a bot that could play the house goes on before one that could not.
            loser, winner = self._bouts.by_content(pair)
        out = sides.pop(loser)
        if not tally:
            self._bouts.unjudged.update(out)
        elif tally.wins == tally.losses:
            sides[winner] += out
        return winner


def _bracket(before: Sequence[str | None], teams: Sequence[str]) -> list[str | None]:
    """Returns the first stage of an elimination, in which neighbours meet and None is a bye.

    Teams keep their slots of `before`, unless the field has halved. The others take free slots in the order given.
    """
    present, size = set(teams), 1 << max(len(teams) - 1, 1).bit_length()
    slots: list[str | None] = [None] * size
    if 0 < len(before) <= size:
        slots = [team if team in present else None for team in before]
    while len(slots) < size:
        slots = [each for team in slots for each in (team, None)]
    # Each pair of slots gets one team before any gets two.
    empty = [slot for slot in range(0, size, 2) if not slots[slot] and not slots[slot + 1]]
    free = dict.fromkeys([*empty, *(slot for slot in range(size) if not slots[slot])])
    seated = set(slots)
    for slot, team in zip(free, (team for team in teams if team not in seated), strict=False):
        slots[slot] = team
    return slots
