"""Every kind of challenge. A folder is of the first kind that recognises it."""

from pipeline.kinds.arena import format as arena
from pipeline.kinds.battle import format as battle
from pipeline.kinds.debug import format as debug
from pipeline.kinds.protocol import Format
from pipeline.kinds.suite import format as suite
from pipeline.kinds.task import format as task

KINDS: dict[str, Format] = {
    "debug": debug.FORMAT,
    "arena": arena.FORMAT,
    "task": task.FORMAT,
    "battle": battle.FORMAT,
    "suite": suite.FORMAT,
}
