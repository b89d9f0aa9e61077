"""Looks through a task's tests for ways of saving them that could trip a correct entry."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

from pipeline import wording
from pipeline.kinds.jobs import Job, JobTools, Runner
from pipeline.kinds.series import one_slice, run_series
from pipeline.kinds.task.model import Case, Remarks, Task
from pipeline.kinds.task.tidying import is_binary
from pipeline.model.streams import Source


class Trait(StrEnum):
    """Something that may be odd in the way that a test was saved."""

    TIDIED = "tidied"
    UTF_16 = "utf-16"
    NOT_UTF_8 = "not utf-8"
    TRAILING_SPACE = "trailing space"
    BLANK_LAST_LINE = "blank last line"


# Teams can allow for these traits if a sample shows them.
_SURPRISES = {
    Trait.NOT_UTF_8: "text that is not UTF-8",
    Trait.TRAILING_SPACE: "a space at the end of an input line",
    Trait.BLANK_LAST_LINE: "a blank line at the end of the input",
}


@dataclass(frozen=True)
class Inspected:
    # The traits of each test, in the order of the tests.
    traits: tuple[tuple[Trait, ...], ...]


@dataclass(frozen=True)
class Inspection(Job[Inspected]):
    """The job that finds the traits of some tests. Its result is stored, so a later launch need not read them."""

    result = Inspected
    semantics = 1

    cases: tuple[Case, ...]

    def execute(self, tools: JobTools) -> Inspected:
        return Inspected(one_slice(self.cases, _traits, lambda _: False))


def _traits(case: Case) -> tuple[Trait, ...]:
    given, answer = _Survey(case.read_input()), _Survey(case.read_answer())
    sides = (case.input_tidying, case.input), (case.answer_tidying, case.answer)
    found = {
        Trait.TIDIED: any(tidying.changes(file) for tidying, file in sides),
        Trait.UTF_16: given.is_utf_16 or answer.is_utf_16,
        Trait.NOT_UTF_8: given.is_other_text or answer.is_other_text,
        Trait.TRAILING_SPACE: given.is_text and given.has_trailing_space,
        Trait.BLANK_LAST_LINE: given.is_text and given.end == b"\n\n",
    }
    return tuple(trait for trait, is_present in found.items() if is_present)


class _Survey:
    """What one reading of an input or an answer shows."""

    def __init__(self, source: Source) -> None:
        self.is_text, self.has_trailing_space, self.end = True, False, b""
        start, has_nul, is_utf_8 = b"", False, True
        decoder = codecs.getincrementaldecoder("utf-8")()
        for piece in chain(source.pieces(), [b""]):
            start, joined = start or piece[:2], self.end + piece
            has_nul = has_nul or b"\0" in piece
            self.is_text = self.is_text and not is_binary(piece)
            self.has_trailing_space = self.has_trailing_space or b" \n" in joined or b"\t\n" in joined
            self.end = joined[-2:]
            try:
                decoder.decode(piece, final=not piece)
            except UnicodeDecodeError:
                is_utf_8 = False
        self.is_utf_16 = has_nul and start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        self.is_other_text = self.is_text and not is_utf_8


async def inspect(task: Task, run: Runner) -> dict[Trait, list[str]]:
    """Returns the names of the tests that have each trait. Raw tests are as their author wants them, and have none."""

    async def batch(part: tuple[Case, ...]) -> Sequence[tuple[Trait, ...]]:
        return (await run(Inspection(part))).traits

    cases = [case for case in task.root.cases() if not case.input_tidying.is_raw]
    distinct = {case.key: case for case in cases}
    traits = dict(zip(distinct, await run_series(list(distinct.values()), batch, lambda _: False, 1), strict=True))
    return {trait: [case.name for case in cases if trait in traits[case.key]] for trait in Trait}


def review_traits(task: Task, found: dict[Trait, list[str]], remarks: Remarks) -> None:
    """Adds a fault for tests in UTF-16, and a warning for each other odd trait that no sample shows to teams."""
    if names := found[Trait.UTF_16]:
        remarks.faults.append(f"The test {wording.some(names)} is UTF-16 text. Save its input and answer as UTF-8.")
    if task.is_interactive:
        return  # With an interactor, entries never see the files.
    samples = {case.name for case in task.root.samples()}
    for trait, words in _SURPRISES.items():
        if found[trait] and samples.isdisjoint(found[trait]):
            remarks.warnings.append(
                f"The test {wording.some(found[trait])} has {words}, and no sample does. That can trip a correct entry."
            )
