"""What a team is told of a task and of its entry. Of a hidden test, this tells only the verdict and the stage."""

from dataclasses import replace
from fractions import Fraction

from pipeline import wording
from pipeline.kinds.statements import readable_path
from pipeline.kinds.task import scoring
from pipeline.kinds.task.building import Builder
from pipeline.kinds.task.judging import Trial
from pipeline.kinds.task.model import Group, Task
from pipeline.kinds.task.scoring import Scored
from pipeline.kinds.task.statements import statement_of
from pipeline.model.files import File
from pipeline.model.outcomes import Audience, Detail, Outcome, Verdict

_README = """\
# {title}

{statement}Put your solution in this folder, as one file: `solution{extension}`, for example. {streams}

The file's extension picks the language. The README one folder up lists the languages and the limits. It also says how
to run your solution on the samples, which costs nothing, and how to submit it.

Each submission counts as an attempt, unless its source is unchanged or does not build.
"""


def readme(builder: Builder) -> File:
    """Returns the README that teams get in the task's folder."""
    task, extensions = builder.task, builder.extensions()
    streams = "The statement says how it is called." if task.scripts else "It reads stdin and writes stdout."
    if task.is_interactive:
        streams = "It talks with the judge on stdin and stdout; flush after each message."
    readable = ", ".join(f"`{readable_path(path)}`" for path in statement_of(task.public).texts)
    text = _README.format(
        title=builder.settings.title or "The task",
        statement=f"Read the statement first: {readable}.\n\n" if readable else "",
        # The second language is the example, which is C++ unless the task limits its languages.
        extension=extensions[min(1, len(extensions) - 1)],
        streams=streams,
    )
    return File.of(text.encode())


def of_samples(task: Task, trial: Trial) -> Outcome:
    """Returns the outcome of a try, which runs only the samples and does not count."""
    passed = sum(test.verdict is Verdict.ACCEPTED for test in trial.tests.values())
    summary = f"samples {passed}/{len(trial.tests)}" if trial.tests else "it builds; there are no samples"
    lines = _failed_samples(task, trial.root) if trial.root else ()
    return Outcome(trial.verdict, summary=summary, details=(Detail(Audience.TEAM, lines),))


def of_attempt(task: Task, trial: Trial) -> Outcome:
    """Returns an attempt's outcome: its verdict and score, a line for each group, and the samples that it fails."""
    assert trial.root
    parts = scoring.subtasks(task, trial.root)
    summary = trial.verdict.words
    if task.is_scored:
        summary += f", score {wording.number(trial.score)}"
        if task.best > task.worst:
            summary += f" of {wording.number(task.best)}"
    named = [(part.item.name.removeprefix("secret/"), part) for part in parts]
    width = max((len(name) for name, _ in named), default=0)
    rows = [f"{name:<{width}}  {_group_result(task, part)}" for name, part in named]
    if trial.verdict is Verdict.ACCEPTED and not any(part.is_rejected for part in parts):
        rows = []
    shares = {name: part.score / task.best for name, part in named if part.is_counted and task.best}
    # The best of each group can be taken only where the score is their sum.
    groups = shares if scoring.adds_up(task, parts) and sum(shares.values(), Fraction(0)) == trial.fraction else {}
    details = Detail(Audience.TEAM, (*rows, *_failed_samples(task, trial.root)))
    return Outcome(trial.verdict, trial.fraction, summary, groups, (details,))


def of_whole_attempt(task: Task, trial: Trial) -> Outcome:
    """Returns an attempt's outcome under all-or-nothing rules: no score, and the verdict of its first failure."""
    assert trial.root
    if trial.verdict is Verdict.ACCEPTED:
        return replace(of_attempt(task, trial), summary=trial.verdict.words, details=())
    if not task.is_scored and trial.verdict is not Verdict.PARTIAL:
        return of_attempt(task, trial)
    verdicts = (trial.verdict, *(part.verdict for part in trial.root.walk() if part.test and part.is_rejected))
    verdict = next((each for each in verdicts if each not in (Verdict.PARTIAL, Verdict.ACCEPTED)), Verdict.WRONG_ANSWER)
    details = Detail(Audience.TEAM, _failed_samples(task, trial.root))
    return Outcome(verdict, summary=verdict.words, details=(details,))


def _group_result(task: Task, part: Scored) -> str:
    assert isinstance(part.item, Group)
    failed = next((each.test for each in part.walk() if each.test and each.is_rejected), None)
    words = part.verdict.words + (failed.where(task) if failed else "") if part.parts else "not run"
    best = scoring.best_of(part.item)
    is_worth = task.is_scored and part.is_counted and best
    return f"{words:<14} {wording.number(part.score)}/{wording.number(best)}" if is_worth else words


def _failed_samples(task: Task, root: Scored) -> tuple[str, ...]:
    from pipeline.kinds.failures import failure_lines  # `dome grade` starts sooner without it.

    groups = (group for group in root.walk() if isinstance(group.item, Group) and group.item.is_sample)
    parts = (part for group in groups for part in group.parts)
    return failure_lines(
        replace(part.test.as_case(part.item.name, task), verdict=part.verdict) for part in parts if part.test
    )
