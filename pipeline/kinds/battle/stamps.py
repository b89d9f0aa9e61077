"""Names what a pair's result depends on, so that the result is kept for as long as none of that changes."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from pipeline.kinds.battle.building import Programs
from pipeline.kinds.battle.layout import Task
from pipeline.kinds.battle.meetings import Meeting
from pipeline.kinds.battle.programs import Image
from pipeline.kinds.battle.settings import BattleSettings
from pipeline.kinds.protocol import ChallengeSettings
from pipeline.kinds.rivals import stamp
from pipeline.kinds.ties import Pair
from pipeline.kinds.uploads import Upload, counted
from pipeline.model.limits import MIB

# The settings that no fight depends on. Those of the base that a program names are part of that program.
_NOT_IN_A_FIGHT = {*ChallengeSettings.model_fields, "bases", "budget"} - {"limits"}
# The oldest states have longer stamps, made of the jobs that built the programs.
_OLD_LENGTH = 16


@dataclass(frozen=True)
class Stamps:
    """Makes the stamp of a pair of teams: a hash of their programs, the task and its settings."""

    task: Task
    settings: BattleSettings
    uploads: Mapping[str, Upload]
    programs: Mapping[str, Programs]

    @cached_property
    def _task_stamp(self) -> str:
        """Returns a hash of the task and its settings, without what an upgrade of ours or of the host would change."""
        task = self.task
        settings = self.settings.model_dump(exclude=_NOT_IN_A_FIGHT | {"battle_points"}, exclude_defaults=True)
        return stamp(counted(task.code).id, task.name, task.location, task.dependencies, settings)

    def of(self, pair: Pair) -> str:
        programs = [(self.uploads[team].id, [str(each.base) for each in self.programs[team].values()]) for team in pair]
        return stamp(self._task_stamp, programs)

    def renewed(self, meeting: Meeting) -> Meeting | None:
        """Returns a meeting with a stamp in today's form, or None if it has an old one that no longer holds."""
        if len(meeting.stamp) != _OLD_LENGTH:
            return meeting
        keys = [self._old_key(image) for team in meeting.teams for image in self.programs[team].values()]
        if not hashlib.sha256(repr((self._old_task_repr, keys)).encode()).hexdigest().startswith(meeting.stamp):
            return None
        return replace(meeting, stamp=self.of(meeting.teams), judging="")

    @cached_property
    def _old_task_repr(self) -> str:
        settings = self.settings.model_dump(exclude=_NOT_IN_A_FIGHT)
        settings["limits"].pop("build_output", None)
        return repr((self.task, settings))

    def _old_key(self, image: Image) -> str:
        output, disk = min(image.limits.output, 64 * MIB), max(self.settings.limits.disk, 256 * MIB)
        old = replace(image, limits=replace(image.limits, output=output, disk=disk))
        return hashlib.sha256(f"1 {old!r}".encode()).hexdigest()
