"""Proves that a debug challenge is fair and gives nothing away."""

import asyncio
import re
from collections.abc import Iterator

from pipeline.kinds.debug.suite import Suite, Trial
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import Findings
from pipeline.model import wording
from pipeline.model.outcomes import Verdict

# How make, bash, dash, env and timeout each say that a program is missing.
_MISSING = re.compile(
    r"(?:make(?:\[\d+\])?: |env: .|run command .)([\w.+-]+).?: (?:No such file or directory|Command not found)"
    r"|: ([\w.+-]+): (?:command )?not found"
)


async def check(suite: Suite, run: Runner, thorough: bool) -> Findings:
    layout = suite.layout
    problems = list(_flaws(suite))
    # One test first: without its toolchain, the rest would fail slowly and say nothing more.
    first = await suite.trial(layout.fixed, layout.public[:1], run)
    if missing := next((found for note in first.notes if (found := _MISSING.search(note))), None):
        advice = "Install it under /usr, or name its conda-forge package as `toolchain` in challenge.toml."
        return Findings(
            (), (*problems, f"It needs the program `{missing[1] or missing[2]}`, which is missing. {advice}")
        )
    if first.verdict is Verdict.BUILD_ERROR:
        return Findings((), (*problems, _with_notes("The fixed version (PRIVATE/src) does not build.", first)))

    proved = []
    if thorough:
        trials = [suite.trial(layout.fixed, suite.everything, run, impatient=False, repeat=n) for n in (1, 2)]
        once, again = await asyncio.gather(*trials)
        if once.failed or again.failed:
            problems.append(_fixed_fails(once, again))
        else:
            slowest = max(test.seconds for test in once.tests + again.tests)
            proved.append(
                f"The fixed version passes all {len(once.tests)} tests twice "
                f"(slowest: {slowest:.2f} s of {suite.settings.limits.time:g} s)."
            )
        bugged = await suite.trial(layout.bugged, layout.public, run)
        if bugged.verdict is Verdict.ACCEPTED:
            problems.append("The bugged version (PUBLIC/src) passes every public test. Add one that shows a bug.")
        elif bugged.verdict is Verdict.BUILD_ERROR:
            proved.append("The bugged version does not build.")
        else:
            proved.append(f"The bugged version passes {bugged.passed} of {len(layout.public)} public tests.")
    elif first.failed:
        problems.append(_with_notes(f"The fixed version (PRIVATE/src) fails the public test {first.failed[0]}.", first))

    if shown := await suite.first_that_shows_a_bug(suite.unseen, run):
        proved.append(f"The bugged version fails {shown.name}, of {len(suite.unseen)} tests that teams do not have.")
    else:
        problems.append(
            "The bugged version (PUBLIC/src) fails no private test that teams do not have, so doing nothing "
            "would earn points. Add to PRIVATE/tests a new input that shows a bug."
        )
    return Findings(tuple(proved), tuple(problems))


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


def _fixed_fails(once: Trial, again: Trial) -> str:
    text = f"The fixed version (PRIVATE/src) passes {once.passed} of {len(once.tests)} tests."
    if unsteady := sorted(set(once.failed) ^ set(again.failed)):
        text += f" On a second run, {wording.some(unsteady)} came out differently: take out what depends on chance."
    failing = once if once.failed else again
    return _with_notes(f"{text} Fix the program or the tests that it fails: {wording.some(failing.failed)}.", failing)


def _with_notes(problem: str, trial: Trial) -> str:
    hint = ["Each \\r is a Windows line end. Save those files with LF."] * any("\\r" in n for n in trial.notes)
    return "\n  ".join([problem, *trial.notes, *hint])
