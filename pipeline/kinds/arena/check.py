"""Proves that an arena's house bot and each of its kits can play a whole match without being terminated."""

import asyncio
from dataclasses import replace

from pipeline import wording
from pipeline.kinds.arena import report
from pipeline.kinds.arena.bots import Practice
from pipeline.kinds.arena.engine.trials import ways_to_void
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import MissingToolchain, Unbuildable
from pipeline.kinds.protocol import Findings
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree


async def check(practice: Practice, kits: Tree, settings: ArenaSettings, run: Runner, thorough: bool) -> Findings:
    """The quick form plays the house at the smallest table. The thorough one adds the largest table, and the kits."""
    limits, (fewest, most) = settings.limits, settings.players
    brief = f"{limits.time:g} s a turn, {limits.bank:g} s in the bank, and {wording.size(limits.memory)}."
    trials = [("house", practice.house_files, size) for size in sorted({fewest, most})]
    trials += [(f"kits/{name}", kit, fewest) for name, kit in kits.by_folder().items()]
    found = await asyncio.gather(*(_prove(practice, *trial, run) for trial in (trials if thorough else trials[:1])))
    house_plays, _ = found[0]
    if not house_plays:
        # With a broken house or design, every other line would only say the same.
        return replace(Findings.of(found[:1]), brief=brief)
    return replace(Findings.of(found), brief=brief, warnings=await ways_to_void(practice, run) if thorough else ())


async def _prove(practice: Practice, name: str, files: Tree, size: int, run: Runner) -> tuple[bool, str]:
    """Tells whether the bot in the folder `name` can play the house at a table of this size, with a line on that."""
    try:
        matches = await practice.spar(await practice.build(files, run), run, size)
    except MissingToolchain as error:
        return name != "house", f"{name}/ was not tried. {error}"
    except Unbuildable as error:
        return False, "\n  ".join([f"{name}/ cannot play.", *error.args])
    except JudgeError as error:
        # A bot's faults end in a verdict, so this one is the game's.
        return False, str(error) if name == "house" else f"In a match of {name}/: {error}"
    if fault := next((player for played in matches for player in played.players if player.reason), None):
        return False, "\n  ".join([f"With {name}/, a bot was terminated. {fault.reason}", *wording.ends(fault.log)])
    turns = max(played.turns for played in matches)
    return True, f"{name}/ plays {size} seats, up to {turns} turns, {report.of_sparring(matches).summary}."
