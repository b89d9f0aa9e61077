"""Proves that a battle's task loads, that its own programs and its starter's pass its checks, and that bases start."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pipeline import wording
from pipeline.kinds.battle.battles import checked_rules, one_fight
from pipeline.kinds.battle.building import build_limits, build_programs, programs_in
from pipeline.kinds.battle.layout import Layout
from pipeline.kinds.battle.pairing import affordable
from pipeline.kinds.battle.programs import Image
from pipeline.kinds.battle.settings import BattleSettings
from pipeline.kinds.battle.trials import explain
from pipeline.kinds.fightable import ROLES
from pipeline.kinds.jobs import Runner
from pipeline.kinds.programs import Unbuildable
from pipeline.kinds.protocol import Findings
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.files import File, Tree

# A thorough check fights at these distances above the task's smallest size.
_STEPS = (0, 1, 5, 14)


async def check(layout: Layout, run: Runner, thorough: bool) -> Findings:
    """The quick form has the task's own programs fight once. The thorough one adds larger sizes, and the starter."""
    settings = layout.settings
    try:
        smallest = (await checked_rules(layout, run)).min_size
    except (JudgeError, BadInput) as error:
        return Findings((), (str(error),))
    proofs = []
    if own := programs_in(layout.files):
        sizes = [smallest + step for step in _STEPS] if thorough else [smallest]
        proofs.append(_prove_programs(layout, "The task's own", own, sizes, run))
    if thorough and (starter := programs_in(layout.files.under("starter"))):
        proofs.append(_prove_programs(layout, "The starter's", starter, [smallest], run))
    proofs += [_prove_base(settings, name, run) for name in settings.bases]
    found = [(True, f"The task loads, and its smallest size is {smallest}."), *await asyncio.gather(*proofs)]
    brief, teams = _brief(settings), 2 * affordable(settings.budget, settings.bank)
    found += [(True, brief), (True, f"The budget finds a new rival for {teams} teams a round. More take longer.")]
    warnings: tuple[str, ...] = ()
    if (question := settings.question_of_time()) and settings.has_contest:
        found.append((False, question))
    elif question:
        warnings = (f"Before this goes into a contest: {question}",)
    # Teams have been told the bank, so it must outlast a change to the schedule.
    return replace(Findings.of(found), brief=brief, settled={"bank": f"{settings.bank:f}s"}, warnings=warnings)


def _brief(settings: BattleSettings) -> str:
    """Returns the limits as teams are told them."""
    limits = [(role, settings.limits.for_role(role, settings.bank)) for role in ROLES]
    runs = ", ".join(f"{own.wall:g} s and {wording.size(own.memory)} for a {role}" for role, own in limits)
    return (
        f"A run has {runs}, and each has {settings.bank:g} s for a whole battle. "
        f"A build has {build_limits(settings).time:g} s and no network. Bases: {', '.join(settings.bases)}."
    )


async def _prove_programs(
    layout: Layout, whose: str, files: Tree, sizes: Sequence[int], run: Runner
) -> tuple[bool, str]:
    """Tells whether a generator and a solver fight each other at these sizes with no fault, with a line on that."""
    try:
        own = await build_programs(files, layout.settings, run)
        fights = await asyncio.gather(*(one_fight(layout, own, own, size, run) for size in sizes))
    except (Unbuildable, JudgeError) as error:
        return False, "\n  ".join([f"{whose} programs cannot fight.", *error.args])
    for each in fights:
        if each.fault:
            lines = *explain(each.fault, each.size), *each.fault.trace
            return False, "\n  ".join([f"{whose} programs do not pass its checks.", *lines])
    return True, f"{whose} programs score {', '.join(f'{f.score:g} at size {f.size}' for f in fights)}."


async def _prove_base(settings: BattleSettings, name: str, run: Runner) -> tuple[bool, str]:
    """Tells whether a base starts, with a line that says so. It fetches the toolchain, so that no push waits."""
    files = Tree({"Dockerfile": File.of(f"FROM {name}\nCMD true".encode())})
    try:
        image = await Image.of(files, settings, settings.limits.for_builds())
        if not (built := await run(image)).ok:
            raise Unbuildable(*built.notes)
    except (Unbuildable, JudgeError) as error:
        return False, "\n  ".join([f"The base {name} cannot be used.", *error.args])
    return True, f"The base {image.base} starts."
