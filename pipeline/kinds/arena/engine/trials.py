"""Tries whether a bot can make an engine fail. A match that fails moves no rating, so a losing bot would gain by it."""

import asyncio

from pipeline.kinds.arena.bots import Practice
from pipeline.kinds.arena.engine.game import EngineGame
from pipeline.kinds.jobs import Runner
from pipeline.model.errors import JudgeError
from pipeline.model.files import File, Tree

_BOTS = {
    "crashes at once": "exit 1",
    "prints nonsense": "while echo '?'; read -r line; do :; done",
    "never answers": "exec sleep 1000000",
}


async def ways_to_void(practice: Practice, run: Runner) -> tuple[str, ...]:
    """Returns a warning for each bad bot with which the game's engine fails, if it has one."""

    async def attempt(fault: str, source: str) -> str:
        try:
            bot = await practice.build(Tree({"bot": File.of(f"#!/bin/sh\n{source}\n".encode())}), run, "bot")
            await run(practice.match(bot, await practice.house(run), 0, practice.fewest))
        except JudgeError as error:
            return f"A bot that {fault} voids its match, and so never loses. Have the engine rank it last. {error}"
        return ""

    trials = _BOTS.items() if isinstance(practice.game, EngineGame) else ()
    return tuple(filter(None, await asyncio.gather(*(attempt(*trial) for trial in trials))))
