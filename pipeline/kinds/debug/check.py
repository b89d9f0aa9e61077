"""Proves that a debug challenge is fair and gives nothing away."""

import asyncio
import re
from collections.abc import Iterator

from pipeline.kinds.debug.suite import TOO_SLOW, Suite, Trial
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import Findings
from pipeline.model import wording
from pipeline.model.outcomes import Verdict

# How make, env and timeout, the shells, and Perl say that something is not installed.
_MISSING = re.compile(
    r"(?:make(?:\[\d+\])?: |env: .|run command .)([\w.+-]+).?: (?:No such file or directory|Command not found)"
    r"|: ([\w.+-]+): (?:command )?not found"
    r"|Can't locate ([\w/]+\.pm) in @INC"
)


async def check(suite: Suite, run: Runner, thorough: bool) -> Findings:
    """The quick form leaves out the private suite, of which each round proves the part that it draws."""
    layout = suite.layout
    problems = list(_flaws(suite))
    proved = []
    # One test first: without its toolchain, the rest could fail slowly and say nothing more.
    first = await suite.trial(layout.fixed, layout.public[:1], run)
    if missing := _missing(first):
        return Findings((), (*problems, missing))
    if first.verdict is Verdict.BUILD_ERROR:
        return Findings((), (*problems, _with_notes("The fixed version (PRIVATE/src) does not build.", first)))

    cases, repeats = (suite.everything, (1, 2)) if thorough else (layout.public, (0,))
    trials = await asyncio.gather(*(suite.trial(layout.fixed, cases, run, repeat=n) for n in repeats))
    if any(trial.failed for trial in trials):
        problems.append(_missing(trials[0]) or _fixed_fails(trials[0], trials[-1]))
    else:
        slowest = max(test.seconds for trial in trials for test in trial.tests)
        proved.append(
            f"The fixed version passes all {len(cases)} tests twice "
            f"(slowest: {slowest:.3f} s of {suite.settings.limits.time:g} s)."
        )

    if thorough:
        bugged = await suite.trial(layout.bugged, layout.public, run, ends_at=TOO_SLOW)
        if bugged.verdict is Verdict.ACCEPTED:
            problems.append("The bugged version (PUBLIC/src) passes every public test. Add one that shows a bug.")
        elif bugged.verdict is Verdict.BUILD_ERROR:
            proved.append("The bugged version does not build, so it passes no test.")
        else:
            proved.append(f"The bugged version passes {bugged.passed} of {len(layout.public)} public tests.")

    if shown := await suite.first_that_shows_a_bug(suite.unseen, run):
        proved.append(f"The bugged version fails {shown.name}, one of {len(suite.unseen)} private-only tests.")
    elif not any(trial.failed for trial in trials):
        problems.append(
            "No private-only test fails the bugged version (PUBLIC/src) and passes the fixed one, so no round "
            "could tell them apart. Add to PRIVATE/tests an input that teams do not have and that shows a bug."
        )
    return Findings(tuple(proved), tuple(problems), suite.settings.limits.for_tests().brief)


def _flaws(suite: Suite) -> Iterator[str]:
    files = suite.layout.public_files
    if leaks := [path for path, file in files.items() if (file.origin or "").startswith("PRIVATE/")]:
        yield (
            f"{wording.some([f'PUBLIC/{path}' for path in leaks], 10)}: a link into PRIVATE/ "
            f"({files[leaks[0]].origin}), which would hand it to every team. "
            "If it is no secret, keep the file in PUBLIC/ and link the other way."
        )
    if "tests.sh" in files and not suite.settings.run:
        script = files["tests.sh"].read()
        if b"\r\n" in script:
            yield "PUBLIC/tests.sh has Windows line ends (CRLF), which break it. Save it with LF."
        if not script.startswith(b"#!"):
            yield "PUBLIC/tests.sh must begin with a line such as #!/bin/sh, with no byte-order mark before it."


def _missing(trial: Trial) -> str | None:
    notes = [*trial.notes, *(note for test in trial.tests for note in test.notes)]
    names = sorted({"".join(groups) for note in notes for groups in _MISSING.findall(note)})
    if not names:
        return None
    return (
        f"The fixed version needs what is missing on this machine: {wording.some(names, 10)}. "
        "Install that under /usr, or name conda-forge packages as `toolchain` in challenge.toml."
    )


def _fixed_fails(once: Trial, again: Trial) -> str:
    text = f"The fixed version (PRIVATE/src) passes {once.passed} of {len(once.tests)} tests."
    if unsteady := sorted(set(once.failed) ^ set(again.failed)):
        text += f" On a second run, {wording.some(unsteady)} came out differently: take out what depends on chance."
    failing = once if once.failed else again
    return _with_notes(f"{text} Fix it, or the tests that it fails: {wording.some(failing.failed)}.", failing)


def _with_notes(problem: str, trial: Trial) -> str:
    hint = ["Each \\r is a Windows line end. Save those files with LF."] * any("\\r" in n for n in trial.notes)
    return "\n".join([problem, *(f"  {note}" for note in (*trial.notes, *hint))])
