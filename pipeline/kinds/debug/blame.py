"""Tells a program that this machine lacks from an entry's own failure.

Only a run of the fixed version can show that something is missing, so no team can fake that by what it prints.
"""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from pipeline import wording
from pipeline.kinds.debug.batch import NO_OUTPUT
from pipeline.kinds.debug.layout import Case
from pipeline.kinds.debug.suite import Suite, Trial
from pipeline.kinds.jobs import Runner
from pipeline.kinds.missing import Lack, lacks_in
from pipeline.kinds.remedies import remedies
from pipeline.kinds.scripts import scripts_among
from pipeline.model.errors import JudgeError
from pipeline.model.files import File, Tree
from pipeline.model.outcomes import Verdict

_DIVERTED_ERRORS = re.compile(r"(?<![\w&])2>>?[ \t]*[^\s&;|)`]+")
_INTERPRETER = re.compile(r"#![ \t]*([^ \t\n]+)")


class MissingProgram(JudgeError):
    def __init__(self, lacks: Collection[Lack], suite: Suite) -> None:
        names, settings = sorted(lack.name for lack in lacks), suite.settings
        where = "in its image" if settings.image else "on this machine"
        lines = [f"The fixed version needs what is missing {where}: {wording.some(names, 10)}."]
        scripts = suite.scripts() | scripts_among(suite.layout.fixed)
        lines += remedies(lacks, settings.pinned, scripts.values())
        if not settings.image:
            lines.append("Or install it under /usr, and restart any `dome serve`.")
        super().__init__("\n  ".join(lines))
        self.for_the_team = f"the judge lacks {wording.some(names)}, at no cost to you"


async def trial_of_entry(
    suite: Suite, entry: Tree, cases: Sequence[Case], run: Runner, ends_at: tuple[Verdict, ...] = ()
) -> Trial:
    """Runs an entry. Raises JudgeError if it fails where the fixed version cannot run either."""
    trial = await suite.trial(entry, cases, run, ends_at=ends_at)
    is_complaining, is_silent = bool(lacks_in(trial.notes)), NO_OUTPUT in trial.notes
    if is_complaining or is_silent or not trial.passed:
        case = next((case for case in cases if case.name in trial.failed), cases[0])
        # A program may have been removed since the fixed version last ran, so a complaint gets a run of its own.
        repeat = int(entry.id[:8], 16) if is_complaining else 0
        of_fixed = await require_programs(suite, case, run, repeat)
        if is_silent and NO_OUTPUT in of_fixed.notes:
            raise JudgeError(
                f"The fixed version gives no output on {case.name} either. This machine may lack a program that "
                "it needs. Run `dome check`."
            )
    return trial


async def require_programs(suite: Suite, case: Case, run: Runner, repeat: int = 0) -> Trial:
    """Runs the fixed version on one test. Raises MissingProgram if it fails because something is not installed."""
    fixed = suite.layout.fixed
    trial = await suite.trial(fixed, [case], run, repeat=repeat)
    if trial.verdict is not Verdict.ACCEPTED and not lacks_in(trial.notes):
        trial = await _showing_errors(suite).trial(fixed, [case], run, repeat=repeat)
    if lacks := lacks_in(trial.notes):
        files = suite.layout.harness | fixed
        raise MissingProgram({Lack(_interpreter_or_itself(name, files), sort) for name, sort in lacks}, suite)
    return trial


def _showing_errors(suite: Suite) -> Suite:
    """Returns the suite with each `2>/dev/null`, and the like, taken out of the command that runs a test."""
    if command := suite.settings.run:
        return replace(suite, settings=suite.settings.model_copy(update={"run": _DIVERTED_ERRORS.sub("", command)}))
    script = suite.layout.harness["tests.sh"].text()
    harness = suite.layout.harness | {"tests.sh": File.of(_DIVERTED_ERRORS.sub("", script).encode(), executable=True)}
    return replace(suite, layout=replace(suite.layout, harness=harness))


def _interpreter_or_itself(name: str, files: Tree) -> str:
    """Returns the interpreter of the script `name`, or else `name`. A shell names the script when it lacks that."""
    script = files.get(posixpath.normpath(name))
    first_line = _INTERPRETER.match(script.text()) if script else None
    return first_line[1] if first_line else name
