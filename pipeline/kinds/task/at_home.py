"""How a team builds its solution of a task, and runs the samples, on its own computer."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal

from pipeline import wording
from pipeline.kinds.at_home import AtHome, commands_of, installed, version_commands_of
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.programs import Compiler, MissingToolchain, Unbuildable
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.judging import Judging
from pipeline.kinds.task.model import Case, Group, Task
from pipeline.kinds.task.settings import TaskSettings
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade

# The time limit in a clone if the task sets none. One that the server works out says nothing of another computer.
_SECONDS_UNLESS_SET = 10.0
_OWN_BUILD = "The organisers' own script builds a solution, so only the versions are given here."
_INCLUDED = "The server builds your solution together with files of the organisers'."
_SAMPLES = "To run a sample, add `< samples/NAME.in` to the command, and compare the output with `samples/NAME.ans`."


class CloneSettings(TaskSettings):
    """What a team's clone is told, since it has none of the task's own files: how outputs are compared."""

    dialect: Literal["kjudge", "icpc"] = "icpc"
    flags: tuple[str, ...] = ()


def at_home(builder: Builder, as_written: Task) -> AtHome:
    """Returns what teams are told of the task's tools. `as_written` is the task before its tests were tidied."""
    task, languages = builder.task, installed(builder.compiler, builder.allowed)
    commands = () if task.scripts else tuple(commands_of(languages, "solution", builder.settings.limits.for_tests()))
    remarks = [_OWN_BUILD] if task.scripts else [_INCLUDED] if any(task.included.values()) else []
    settings: dict[str, Any] | None = None
    if _can_run_in_a_clone(as_written):
        remarks.append(_SAMPLES)
        settings = {"languages": list(languages), "dialect": task.dialect, "flags": next(task.root.samples()).flags}
    return AtHome(version_commands_of(languages), commands, remarks=tuple(remarks), settings=settings)


def _can_run_in_a_clone(task: Task) -> bool:
    """Tells whether teams have the very samples that are judged, and judging those takes nothing that they lack."""
    samples, given = list(task.root.samples()), task.public.under("samples")
    ours = sorted((case.input.id, case.answer.id) for case in samples)
    is_plain = not (task.checkers or task.scripts or any(task.included.values())) and task.stages == ((),)
    are_alike = len({case.flags for case in samples}) == 1 and not any(case.args or case.files for case in samples)
    has_own_limits = any(value for group in task.root.walk() if group.is_sample for _, value in group.limits or ())
    theirs = sorted((case.input.id, case.answer.id) for case in _cases(given, ()))
    return is_plain and are_alike and not has_own_limits and ours == theirs


def _cases(samples: Tree, flags: tuple[str, ...]) -> list[Case]:
    names = sorted((path.removesuffix(".in") for path in samples if path.endswith(".in")), key=wording.natural)
    paired = (name for name in names if f"{name}.ans" in samples)
    return [Case(f"samples/{name}", samples[f"{name}.in"], samples[f"{name}.ans"], flags=flags) for name in paired]


async def grade_in_clone(
    folder: Tree, source: Tree, settings: CloneSettings, languages: Mapping[str, Language], run: Runner
) -> Grade:
    if not (cases := _cases(folder.under("samples"), settings.flags)):
        raise BadInput("samples/ has no pair of NAME.in and NAME.ans. Bring them back with `git restore`.")
    root = Group("", tuple(cases))
    task = Task(root, Fraction(0), Fraction(1), False, False, settings.dialect, Tree(), ())
    builder = Builder(task, settings, Compiler(languages, settings.pinned, settings.limits.for_builds()))
    sources = source.where(lambda path: "/" not in path and not path.startswith(".") and builder.is_source(path))
    try:
        program = builder.entry(sources)
    except (Unbuildable, MissingToolchain) as error:
        raise BadInput(str(error)) from None
    seconds = settings.limits.time if "time" in settings.limits.model_fields_set else _SECONDS_UNLESS_SET
    trial = await Judging(builder, program, seconds, run, is_exhaustive=True).trial(root)
    tests = tuple(test.as_case(name, task) for name, test in trial.tests.items())
    return Grade(trial.verdict, Fraction(0), Fraction(0), tests, trial.notes)
