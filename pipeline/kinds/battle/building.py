"""Builds a team's two programs, the generator and the solver."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pipeline.kinds.battle.programs import Image
from pipeline.kinds.battle.settings import BattleSettings
from pipeline.kinds.fightable import ROLES, Role
from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import Unbuildable
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import Tree
from pipeline.model.limits import Limits
from pipeline.sandbox.runs import LOG_SIZE

Programs = Mapping[Role, Image]
# In a contest a build may take so many banks, or this long, so that a late push holds a round up little.
_BANKS_IN_A_BUILD, _SHORTEST_BUILD = 12, 60.0


def programs_in(folder: Tree) -> Tree:
    """Returns the files in a folder's generator/ and solver/."""
    return folder.where(lambda path: path.startswith(("generator/", "solver/")))


def build_limits(settings: BattleSettings, in_contest: bool = True) -> Limits:
    limits = settings.limits.for_builds()
    seconds = min(limits.time, max(settings.bank * _BANKS_IN_A_BUILD, _SHORTEST_BUILD))
    return replace(limits, time=seconds, wall=seconds) if in_contest else limits


async def build_programs(files: Tree, settings: BattleSettings, run: Runner, in_contest: bool = True) -> Programs:
    """Builds the generator/ and the solver/ in a folder. Raises Unbuildable with the faults of both."""
    limits = build_limits(settings, in_contest)
    images: dict[Role, Image] = {}

    async def build(role: Role) -> Sequence[str]:
        try:
            images[role] = await Image.of(files.under(role), settings, limits)
            notes = (await run(images[role])).notes
        except Unbuildable as error:
            notes = error.args
        if not notes:
            return ()
        return [f"{role}{'/' if notes[0].startswith('Dockerfile') else ': '}{notes[0]}", *notes[1:]]

    if faults := [line for lines in await asyncio.gather(*map(build, ROLES)) for line in lines]:
        raise Unbuildable(*faults, log=await build_log(images, run))
    return {role: images[role] for role in ROLES}


async def build_log(images: Programs, run: Runner) -> Excerpt:
    """Returns what the builds of these programs printed, each under its role."""
    log = Excerpt()
    for role in ROLES:
        if role in images and (own := (await run(images[role])).log).size:
            log = log.then(Excerpt.of(f"{role}:\n".encode(), LOG_SIZE), LOG_SIZE).then(own, LOG_SIZE)
    return log
