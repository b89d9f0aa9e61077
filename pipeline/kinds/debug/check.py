"""Proves that a debug challenge is fair and gives nothing away."""

import asyncio
import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline import wording
from pipeline.kinds.debug.blame import MissingProgram, require_programs
from pipeline.kinds.debug.layout import Case
from pipeline.kinds.debug.secrets import copied_spacing_fixes
from pipeline.kinds.debug.suite import TOO_SLOW, Suite, Trial
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import Findings
from pipeline.kinds.remedies import older_releases
from pipeline.model.files import File
from pipeline.model.outcomes import Verdict
from pipeline.model.streams import start_of

# A correct entry is no copy of the fixed version, and a busy machine is slower.
_SAFE_SHARE_OF_THE_LIMIT = 0.5
_TIMEOUT = re.compile(r"^[^#\n]*(?<![\w-])timeout +[-\d$]", re.MULTILINE)


def _has_windows_line_ends(file: File) -> bool:
    """Returns whether this is text in which every line ends in CRLF. Binary data may hold those bytes by chance."""
    has_lines, last = False, b""
    for piece in file.pieces():
        if b"\0" in piece or (last + piece).count(b"\r\n") != piece.count(b"\n"):
            return False
        has_lines, last = has_lines or b"\n" in piece, piece[-1:]
    return has_lines


# What an editor may do to a test unasked: how to tell, and what to do about it.
_ENCODINGS: dict[str, tuple[Callable[[File], bool], str]] = {
    "Windows line ends (CRLF)": (_has_windows_line_ends, "Save each with LF."),
    "a byte-order mark": (
        lambda file: start_of(file, 3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE)),
        "Save each as UTF-8 without one.",
    ),
}


async def check(suite: Suite, run: Runner, thorough: bool) -> Findings:
    """Finds all that could reject a correct entry.

    The thorough form also looks for results that depend on chance, and for a public test that shows a bug.
    """
    flaws = (*_flaws(suite), *copied_spacing_fixes(suite.layout), *_unannounced_encodings(suite))
    try:
        found = await _run_both_versions(suite, run, thorough)
    except MissingProgram as missing:
        return Findings((), (*flaws, str(missing)))
    return replace(found, problems=(*flaws, *found.problems), warnings=(*_own_clocks(suite), *found.warnings))


def _own_clocks(suite: Suite) -> Iterator[str]:
    """Yields a warning for each of the harness's scripts that keeps a time limit of its own."""
    for place, script in suite.scripts().items():
        if not place.startswith("PUBLIC/src/") and _TIMEOUT.search(script):
            yield (
                f"{place} calls `timeout`, which also counts the wait for a core, so a correct entry may fail on a "
                "busy machine. Take it out: limits.time and limits.wall end a test that runs too long."
            )


async def _run_both_versions(suite: Suite, run: Runner, thorough: bool) -> Findings:
    layout, limit = suite.layout, suite.settings.limits.time
    problems, proved, warnings = [], [], []
    # One test runs first: without the toolchain, the rest could fail slowly and say nothing more.
    await require_programs(suite, layout.public[0], run)
    first = await suite.trial(layout.fixed, layout.public[:1], run)
    if first.verdict is Verdict.BUILD_ERROR:
        problem = _with_notes("The fixed version (PRIVATE/src) does not build.", first)
        return Findings((), (_with_older_releases(problem, suite),))

    cases, repeats = suite.everything, (0, 1) if thorough else (0,)
    trials = await asyncio.gather(*(suite.trial(layout.fixed, cases, run, repeat=n) for n in repeats))
    failed = {name for trial in trials for name in trial.failed}
    failing = [case for case in cases if case.name in failed]
    # Failures are stored, so one that a busy machine caused would otherwise stop every launch.
    if failing and not thorough and not (await suite.trial(layout.fixed, failing, run, repeat=1)).failed:
        warnings.append(f"The fixed version failed {wording.some(sorted(failed))}, and then passed. Run `dome check`.")
    elif failing:
        await require_programs(suite, failing[0], run)
        problems.append(_with_older_releases(_fixed_fails(trials[0], trials[-1], failing), suite))
    else:
        slowest = max((test for trial in trials for test in trial.tests), key=lambda test: test.seconds)
        proved.append(
            f"The fixed version passes all {len(cases)} tests {'twice' if thorough else 'once'} "
            f"(slowest: {slowest.seconds:.3f} s of {limit:g} s)."
        )
        if slowest.seconds > _SAFE_SHARE_OF_THE_LIMIT * limit:
            warnings.append(
                f"The fixed version takes {slowest.seconds:.2f} s of {limit:g} s on {slowest.name}, "
                "so a correct entry may run out of time. Raise limits.time."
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
    elif not failed:
        problems.append(
            "No private-only test fails the bugged version (PUBLIC/src) and passes the fixed one, so no round "
            "could tell them apart. Add to PRIVATE/tests an input that teams do not have and that shows a bug."
        )
    brief = wording.limits_of_a_test(suite.settings.limits.for_tests())
    return Findings(tuple(proved), tuple(problems), brief, warnings=tuple(warnings))


def _flaws(suite: Suite) -> Iterator[str]:
    """Yields what is wrong with the public files, as far as that shows without running anything."""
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


def _unannounced_encodings(suite: Suite) -> Iterator[str]:
    """Names the private inputs that an editor has changed in a way that no public input shows.

    The fixed version may cope with such an input, where another correct program fails.
    """

    def inputs(cases: Iterable[Case], has_it: Callable[[File], bool]) -> list[str]:
        return [f"PRIVATE/{path}" for case in cases for path, file in case.given.items() if has_it(file)]

    for what, (has_it, remedy) in _ENCODINGS.items():
        if not inputs(suite.layout.public, has_it) and (odd := inputs(suite.unseen, has_it)):
            yield (
                f"{wording.some(odd, 5)}: saved with {what}, which no public input has, so a correct entry may fail. "
                f"{remedy} If it is meant, add a public test that has it too."
            )


def _fixed_fails(once: Trial, again: Trial, cases: Sequence[Case]) -> str:
    text = f"The fixed version (PRIVATE/src) passes {once.passed} of {len(once.tests)} tests."
    if unsteady := sorted(set(once.failed) ^ set(again.failed)):
        text += f" On a second run, {wording.some(unsteady)} came out differently: take out what depends on chance."
    failing = once if once.failed else again
    lines = [_with_notes(f"{text} Fix it, or the tests that it fails: {wording.some(failing.failed)}.", failing)]
    for what, (has_it, remedy) in _ENCODINGS.items():
        if odd := [f"{case.name}.res" for case in cases if has_it(case.expected)]:
            lines.append(f"  {wording.some(odd, 5)}: saved with {what}. {remedy}")
    return "\n".join(lines)


def _with_older_releases(problem: str, suite: Suite) -> str:
    return "\n  ".join([problem, *older_releases(suite.scripts().values(), suite.settings.pinned)])


def _with_notes(problem: str, trial: Trial) -> str:
    lines = [problem, *(f"  {note}" for note in trial.notes)]
    if any("\\r" in note for note in trial.notes):
        lines.append("  Each \\r is a Windows line end.")
    return "\n".join(lines)
