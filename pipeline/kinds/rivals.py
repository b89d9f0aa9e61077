"""What a round has in common in the kinds where teams meet."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Self, TypeVar

from pydantic import PrivateAttr

from pipeline import wording
from pipeline.kinds.programs import Unbuildable
from pipeline.kinds.protocol import ChallengeSettings, Surroundings, judge_error
from pipeline.model.errors import JudgeError, as_judge_error, describe
from pipeline.model.outcomes import Outcome, Verdict

T = TypeVar("T")
R = TypeVar("R")
# Where a field is too large for all to meet, a mark rests on this many rivals.
RIVALS = 6
# This many items at once keep many workers busy, and are few enough that starting them does not hold up the event loop.
_AT_ONCE = 256


class RivalrySettings(ChallengeSettings):
    """The settings of a kind in which teams meet, with what it must know of the contest's rules."""

    _adds_up_rounds: bool = PrivateAttr(True)

    @property
    def adds_up_rounds(self) -> bool:
        """Whether each round earns points of its own. If not, the tournament rests while no entry changes."""
        return self._adds_up_rounds

    def in_contest(self, contest: Surroundings) -> Self:
        settings = self.model_copy()
        settings._adds_up_rounds = contest.adds_up_rounds
        return settings


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[R]]) -> list[R]:
    """Returns what `work` makes of each item, in their order. It works on a bounded number of them at once."""
    waiting = list(enumerate(items))[::-1]
    done: dict[int, R] = {}

    async def take_turns() -> None:
        while waiting:
            number, item = waiting.pop()
            done[number] = await work(item)
            # A stored result comes without a pause, so give the event loop a turn.
            await asyncio.sleep(0)

    try:
        await asyncio.gather(*(take_turns() for _ in waiting[:_AT_ONCE]))
    finally:
        waiting.clear()
    return [done[number] for number in range(len(done))]


async def build_entries(
    entries: Mapping[str, T], build: Callable[[T], Awaitable[R]]
) -> tuple[dict[str, R], dict[str, Outcome]]:
    """Returns by team what was built, and the outcome of each of the others: a build error or a judge error."""

    async def enter(entry: T) -> R | Outcome:
        try:
            with as_judge_error(), suppress(Unbuildable):
                return await build(entry)
        except JudgeError as error:
            return judge_error(error)
        return Outcome(Verdict.BUILD_ERROR)

    found = dict(zip(entries, await for_each(entries.values(), enter), strict=True))
    built = {team: each for team, each in found.items() if not isinstance(each, Outcome)}
    return built, {team: each for team, each in found.items() if isinstance(each, Outcome)}


def stamp(*parts: object) -> str:
    """Returns a short hash of plain values, for a state to remember them by."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def placed(fraction: Fraction, summary: str = "") -> Outcome:
    """Returns the outcome of an entry that has earned this fraction among its rivals."""
    return Outcome(Verdict.ACCEPTED if fraction == 1 else Verdict.PARTIAL, fraction, summary)


def uncounted(failures: Sequence[JudgeError], noun: str) -> str:
    """Returns a line for the jury on how many meetings failed and why the first did, or "" if none failed."""
    return f"{wording.count(len(failures), noun)} did not count. {describe(failures[0])}" if failures else ""
