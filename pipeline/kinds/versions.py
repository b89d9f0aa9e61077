"""Asks the programs that a sandbox sees for their versions."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline import wording
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.model.errors import JudgeError
from pipeline.model.guides import Version
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox.runs import Command
from pipeline.sandbox.toolchains import Toolchain


@dataclass(frozen=True)
class Answer:
    # It is empty if the command failed, or printed no number.
    line: str


@dataclass(frozen=True)
class AskVersion(Job[Answer]):
    """The job that runs one command. All challenges with the same toolchain share it."""

    result = Answer
    semantics = 1

    command: str
    toolchain: Toolchain

    def execute(self, tools: JobTools) -> Answer:
        with tools.sandboxes.open(LimitSettings().for_builds(), self.toolchain.pinned) as sandbox:
            run = sandbox.run(Command(("sh", "-c", self.command), {}))
        if run.breach:
            raise JudgeError(f"`{self.command}` did not end within the limits of a build.")
        lines = (line.strip() for line in wording.excerpt(run.log) if any(map(str.isdigit, line)))
        return Answer("" if run.status else next(lines, ""))


async def versions_of(commands: Sequence[str], toolchain: Toolchain, run: Runner) -> tuple[Version, ...]:
    """Returns what each command prints, and leaves out those that fail."""
    answers = await asyncio.gather(*(run(AskVersion(command, toolchain)) for command in commands))
    return tuple(Version(command, each.line) for command, each in zip(commands, answers, strict=True) if each.line)
