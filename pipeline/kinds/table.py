"""Every kind of challenge. A folder is of the first kind that recognises it."""

from pipeline.kinds.arena import kind as arena
from pipeline.kinds.battle import kind as battle
from pipeline.kinds.debug import kind as debug
from pipeline.kinds.protocol import Format
from pipeline.kinds.task import kind as task

KINDS: dict[str, Format] = {
    "debug": debug.FORMAT,
    "arena": arena.FORMAT,
    "task": task.FORMAT,
    "battle": battle.FORMAT,
}
