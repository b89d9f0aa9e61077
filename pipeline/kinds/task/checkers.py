"""How the organiser's programs are called, and what their answers mean. Their failures are judge errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pipeline import wording
from pipeline.kinds.task import decimals
from pipeline.kinds.task.model import Case, Tested
from pipeline.model.errors import JudgeError
from pipeline.model.outcomes import Verdict
from pipeline.model.streams import SMALL, Source, start_of
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import Command, Content, Contents, Run, Sources

ACCEPT, REJECT = 42, 43
_INPUT, _ANSWER, _OUTPUT, _FEEDBACK = (f".judge/{name}" for name in ("input", "answer", "output", "feedback/"))
_REPLY = ".reply"
_NEXT_PASS = f"{_FEEDBACK}nextpass.in"
_NOTHING = Content(b"")
_TRANSLATIONS = {
    "translate:success": "Output is correct",
    "translate:wrong": "Output isn't correct",
    "translate:partial": "Output is partially correct",
}


@dataclass(frozen=True)
class Helper:
    """One of the organiser's programs, built, in a sandbox of its own."""

    role: str
    argv: tuple[str, ...]
    files: Contents
    sandbox: Sandbox

    def call(self, args: Sequence[str], given: Sources, stdin: str | None, statuses: Sequence[int]) -> Run:
        argv, files = (*self.argv, *args), {**self.files, **given}
        command = Command(argv, files, stdin, _REPLY, (_REPLY,), deep_stack=True, output_file=_REPLY)
        return self.require_status(self.sandbox.run(command), statuses)

    def require_status(self, run: Run, statuses: Sequence[int]) -> Run:
        if run.breach:
            raise JudgeError(f"The {self.role} failed. {run.breach.explain(self.sandbox.limits)}")
        if run.status not in statuses:
            wanted = " or ".join(map(str, statuses))
            raise JudgeError(
                f"The {self.role} ended with status {run.status}, not {wanted}. {_last_log_line(run)}".strip()
            )
        return run


def _last_log_line(run: Run) -> str:
    return wording.clip(run.log.decode(errors="replace").strip().rpartition("\n")[2])


def _text(files: Contents, path: str) -> bytes:
    return files[path].data if path in files else b""


def output_of(run: Run) -> Source:
    """Returns what a run printed. If it removed that file, it printed nothing."""
    return run.output or _NOTHING


def _reply(run: Run) -> bytes:
    return start_of(output_of(run), SMALL)


def _number(text: bytes, role: str) -> Fraction:
    if (number := decimals.parse(text.strip().decode(errors="replace"))) is None:
        shown = wording.clip(text[:100].strip().decode(errors="replace"), 40)
        raise JudgeError(
            f'The {role} gave "{shown}" as a score. It should be a decimal number, at most {decimals.LARGEST:.0e}.'
        )
    return number


def call_compare(checker: Helper, case: Case, output: Source) -> Tested:
    """Calls a kjudge checker, whose three files have the names that kjudge gives them, and reads its first lines."""
    given = {"input": case.read_input(), "expected": case.read_answer(), "output": output}
    run = checker.call(tuple(given), given, None, (0,))
    if not 0 <= (share := _number(_reply(run).lstrip().partition(b"\n")[0], checker.role)) <= 1:
        raise JudgeError(f"The {checker.role} gave a score of {float(share):g}, which is not from 0 to 1.")
    said = "".join(wording.excerpt(run.log)[:1])
    verdict = Verdict.ACCEPTED if share == 1 else Verdict.PARTIAL if share else Verdict.WRONG_ANSWER
    return Tested(verdict, share=share, notes=(_TRANSLATIONS.get(said, said),) if said and share < 1 else ())


def call_between(between: Helper, case: Case, stage: int, output: Source) -> Source | Tested:
    """Calls the program `between`. Returns the next stage's input, or the test's result if it rejects the output."""
    given = {_INPUT: case.read_input(), _OUTPUT: output}
    run = between.call((_INPUT, str(stage)), given, _OUTPUT, (0, REJECT))
    return Tested(Verdict.WRONG_ANSWER, notes=wording.excerpt(run.log, 3)) if run.status else output_of(run)


def call_grader(grader: Helper, args: Sequence[str], results: str) -> tuple[str, Fraction]:
    """Calls a package's own grader on the results of a group's parts. Returns its verdict's code and its score."""
    run = grader.call(args, {_INPUT: Content(results.encode())}, _INPUT, (0,))
    words = _reply(run).split(maxsplit=2)
    if len(words) != 2 or words[0] not in (b"AC", b"WA", b"RTE", b"TLE"):
        raise JudgeError(f"The grader did not print a verdict and a score. {_last_log_line(run)}".strip())
    return words[0].decode(), _number(words[1], grader.role)


@dataclass
class Validation:
    """An ICPC output validator at work on one test. Its feedback folder is kept from pass to pass."""

    validator: Helper
    case: Case
    gives_scores: bool
    feedback: dict[str, Content] = field(default_factory=dict)

    def command(self, given: Source, output: Source | None) -> Command:
        """Returns the command that validates `output`, or with None the one for an interactive run."""
        files: dict[str, Source] = {**self.validator.files, _FEEDBACK: _NOTHING, **self.feedback}
        files |= {_INPUT: given, _ANSWER: self.case.read_answer(), _OUTPUT: output or _NOTHING}
        argv = (*self.validator.argv, _INPUT, _ANSWER, _FEEDBACK, *self.case.flags)
        return Command(
            argv,
            files,
            _OUTPUT,
            _REPLY,
            (_FEEDBACK[:-1],),
            deep_stack=True,
            may_close_early=True,
            output_file=_NEXT_PASS,
        )

    def read(self, run: Run) -> Source | Tested:
        """Returns what the validator's run gave: the next pass's input, or the test's result."""
        self.feedback = dict(self.validator.require_status(run, (ACCEPT, REJECT)).files)
        if run.output:
            if run.status != ACCEPT:
                raise JudgeError("The output validator wrote nextpass.in although it rejected the output.")
            return run.output
        score, share = (
            _number(_text(self.feedback, path), self.validator.role)
            if self.gives_scores and path in self.feedback
            else None
            for path in (f"{_FEEDBACK}score.txt", f"{_FEEDBACK}score_multiplier.txt")
        )
        if share is not None and not 0 <= share <= 1:
            raise JudgeError(f"The output validator gave a multiplier of {float(share):g}, which is not from 0 to 1.")
        message = _text(self.feedback, f"{_FEEDBACK}judgemessage.txt")[:500].decode(errors="replace")
        if run.status == ACCEPT:
            return Tested(Verdict.ACCEPTED, score=score, share=share, message=message)
        notes = wording.excerpt(_text(self.feedback, f"{_FEEDBACK}teammessage.txt")[:2000], 6)
        return Tested(Verdict.WRONG_ANSWER, notes=notes, message=message)
