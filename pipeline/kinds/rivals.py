"""What a round has in common in the kinds where teams meet."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from pipeline.kinds.programs import Unbuildable
from pipeline.kinds.protocol import Heat, judge_error
from pipeline.model import wording
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.outcomes import Outcome, Verdict

P = TypeVar("P")


async def build_entries(heat: Heat, build: Callable[[Tree], Awaitable[P]]) -> tuple[dict[str, P], dict[str, Outcome]]:
    """By team: what was built, and the outcome of each of the others."""
    built: dict[str, P] = {}
    outcomes: dict[str, Outcome] = {}

    async def enter(team: str) -> None:
        try:
            built[team] = await build(heat.entries[team])
        except Unbuildable:
            outcomes[team] = Outcome(Verdict.BUILD_ERROR)
        except JudgeError as error:
            outcomes[team] = judge_error(error)

    await asyncio.gather(*map(enter, heat.entries))
    return built, outcomes


def uncounted(failures: Sequence[JudgeError], noun: str) -> str:
    """For the jury. Empty if every meeting counted."""
    return f"{wording.count(len(failures), noun)} did not count. {failures[0]}" if failures else ""
