"""A round of a contest: the pairs that still hold are kept, and new ones meet as far as the budget allows."""

import asyncio
import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from pipeline import wording
from pipeline.kinds import head_to_head
from pipeline.kinds.battle import charts, pairing
from pipeline.kinds.battle.battles import Field, FoughtBattle
from pipeline.kinds.battle.meetings import Meeting, late_mark, marks, pools, results_of, shares
from pipeline.kinds.battle.stamps import Stamps
from pipeline.kinds.protocol import RoundInput, RoundResult, judge_error
from pipeline.kinds.rivals import for_each, placed, uncounted
from pipeline.kinds.ties import Pair
from pipeline.model.displays import Block
from pipeline.model.documents import decode, encode
from pipeline.model.draws import lot
from pipeline.model.errors import JudgeError, as_judge_error
from pipeline.model.matches import Bout, MatchRecord
from pipeline.model.outcomes import Outcome, Verdict


class Tournament:
    """The battles of one round of a contest. It does its long computations in a thread."""

    def __init__(self, field: Field, stamps: Stamps, round_input: RoundInput, likeness: Mapping[str, str]) -> None:
        """`likeness` has a hash for every team's entry, which is the same for copies."""
        self._field, self._stamps, self._input, self._likeness = field, stamps, round_input, likeness
        self._meetings: list[Meeting] = []
        # The pairs that are kept, and those that have fought in this round, with a result or not.
        self._known: set[Pair] = set()
        # The judge error of each battle that failed, by generator and solver.
        self._failures: dict[Pair, JudgeError] = {}
        # The two battles of each pair that has fought in this round.
        self._bouts: dict[Pair, tuple[Bout, ...]] = {}

    async def play(self, unbuilt: Mapping[str, Outcome]) -> RoundResult:
        """Plays the round. `unbuilt` has the outcome of each team that is not in the field."""
        settings, teams, seed = self._field.rules.settings, self._field.teams, self._input.seed
        most = pairing.affordable(settings.budget, settings.bank)
        again, outdated = await asyncio.to_thread(self._keep_what_holds, unbuilt)
        await self._meet(again)
        if len(teams) == 1 and not self._meetings:
            await self._meet((team, team) for team in teams)
        elif math.comb(len(teams), 2) <= min(most, pairing.MOST_PAIRS):
            await self._meet(pairing.new_pairs(teams, self._known, most, seed))
        elif settings.adds_up_rounds:
            left = most - await self._play_off(most // 2)
            await self._meet(await asyncio.to_thread(pairing.new_pairs, teams, self._known, left, seed))
            if self._input.is_final:
                await self._complete(math.inf)
        else:
            budget = math.inf if self._input.is_final else most
            # A changed entry meets its old rivals, so that no other team needs new ones.
            if len(outdated) <= budget:
                budget -= await self._meet(outdated)
            await self._complete(budget)
        return await self._result(unbuilt)

    async def place(self, team: str, final: Sequence[Meeting], fractions: Mapping[str, Fraction]) -> Outcome:
        """Returns the outcome of a late entry against the others in the field. It shares a place that it ties.

        `final` is what the final round left, and `fractions` are the marks that it gave.
        """
        rivals = [rival for rival in self._field.teams if rival != team]
        await self._meet((team, rival) for rival in rivals or [team])
        if not self._meetings:
            return judge_error(next(iter(self._failures.values())))

        def mark() -> Outcome:
            others = (each for each in final if team not in each.teams and each.teams[0] != each.teams[1])
            won = shares(self._field.rules, results_of([*others, *self._meetings]))
            pool = next(pool for pool in pools(won, self._likeness) if team in pool)
            equals = [fractions[other] for other in pool if other != team]
            return placed(max(equals, default=late_mark(team, won, fractions)), _against(won[team]))

        return await asyncio.to_thread(mark)

    def _keep_what_holds(self, unbuilt: Mapping[str, Outcome]) -> tuple[list[Pair], list[Pair]]:
        """Keeps those of the last state's meetings that still hold.

        Returns the other pairs in two lists: those that must fight again now, and those whose entries or task changed.
        """
        again, outdated = [], []
        # A judge error in one team's build takes no result from its rivals.
        in_doubt = {team for team, outcome in unbuilt.items() if outcome.verdict is Verdict.JUDGE_ERROR}
        present = self._field.teams.keys() | in_doubt
        for each in decode(list[Meeting], self._input.state or []):
            if len(present.intersection(each.teams)) < 2:
                continue
            if not in_doubt.isdisjoint(each.teams):
                self._meetings.append(each)
            elif not (renewed := self._stamps.renewed(each)) or self._input.salt not in ("", renewed.judging):
                again.append(each.teams)
            elif renewed.stamp != self._stamps.of(each.teams):
                outdated.append(each.teams)
            else:
                self._meetings.append(renewed)
        self._known.update(each.teams for each in self._meetings)
        return again, outdated

    async def _complete(self, budget: float) -> None:
        """Finds rivals for the teams that have too few, and plays off those that may be equals."""
        teams, seed = self._field.teams, self._input.seed
        budget -= await self._play_off(budget / 2)
        budget -= await self._meet(await asyncio.to_thread(pairing.needed_pairs, teams, self._known, budget, seed))
        while fought := await self._play_off(budget):
            budget -= fought

    async def _play_off(self, budget: float) -> int:
        """Fights up to `budget` pairs that may be equals, and returns how many that was."""

        def pairs() -> list[Pair]:
            likeness = {team: self._likeness[team] for team in self._field.teams}
            found = pairing.play_offs(likeness, results_of(self._meetings), self._known)
            return found[: int(max(min(budget, len(found)), 0))]

        return await self._meet(await asyncio.to_thread(pairs))

    async def _meet(self, pairs: Iterable[Pair]) -> int:
        """Fights both battles of each pair, and returns the number of pairs."""

        async def meet(pair: Pair) -> Meeting | None:
            self._known.add(pair)
            first, second = await asyncio.gather(self._battle(pair[::-1]), self._battle(pair))
            if not (first and second):
                return None
            self._bouts[pair] = tuple(charts.bout(each, self._field.bank) for each in (first, second))
            return Meeting(pair, self._stamps.of(pair), self._input.salt, (first.results, second.results))

        meetings = await for_each(pairs, meet)
        self._meetings += filter(None, meetings)
        return len(meetings)

    async def _battle(self, pair: Pair) -> FoughtBattle | None:
        try:
            with as_judge_error():
                return await self._field.battle(*pair)
        except JudgeError as error:
            self._failures[pair] = error
            return None

    async def _look_up(self, pair: Pair) -> FoughtBattle | None:
        """Returns a battle's fights for its chart. They are among the stored results."""
        return await self._battle(pair) if all(team in self._field.teams for team in pair) else None

    async def _result(self, unbuilt: Mapping[str, Outcome]) -> RoundResult:
        rules, uploads = self._field.rules, self._stamps.uploads

        def mark() -> tuple[dict[str, Fraction], dict[str, Outcome]]:
            found = marks(rules, won, self._likeness)
            # No tie is broken by id, since that would tell who is behind an alias.
            best = sorted(found, key=lambda team: (-found[team], uploads[team].id, lot(self._input.seed, team)))
            errors = {team: error for pair, error in self._failures.items() for team in pair}
            outcomes = {team: judge_error(error) for team, error in errors.items() if team not in found}
            outcomes |= {team: placed(found[team], _against(won[team])) for team in best}
            return {team: found[team] for team in best}, outcomes | dict(unbuilt)

        results = await asyncio.to_thread(results_of, self._meetings)
        won = await asyncio.to_thread(shares, rules, results)
        fractions, outcomes = await asyncio.to_thread(mark)
        failure = uncounted([*self._failures.values()], "battle")
        state = await asyncio.to_thread(list, map(encode, self._meetings))
        if not fractions:
            return RoundResult(outcomes, state, (), failure)
        tables = await asyncio.to_thread(charts.tables, rules, fractions, results, won)
        leaders = await charts.of_the_leaders(rules, tuple(fractions), results, self._look_up)
        return RoundResult(outcomes, state, (*tables, *self._new_battles(), leaders), failure)

    def _new_battles(self) -> Iterable[Block]:
        pairs = (each.teams for each in self._meetings if each.teams in self._bouts)
        return head_to_head.in_blocks(
            [MatchRecord(n, pair, bouts=self._bouts[pair]) for n, pair in enumerate(pairs, 1)]
        )


def _against(rivals: Mapping[str, Fraction]) -> str:
    return f"against {wording.count(len(rivals), 'rival')}"
