"""How much is kept of what an entry prints, for any kind."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from pipeline.model.excerpts import Excerpt
from pipeline.model.limits import MIB
from pipeline.model.outcomes import CaseResult, Evidence, Printed, Verdict
from pipeline.model.streams import Content, Source, Stream
from pipeline.sandbox.runs import LOG_SIZE, Run

# KEPT bytes of each stream are kept, for the first KEPT_FAILURES failing tests. A test that is run again keeps more.
KEPT = 4096
KEPT_FAILURES = 5
KEPT_AGAIN = MIB
# Beyond this many tests, the evidence lists only failures.
MOST_TESTS = 5000
# This many failing tests keep their notes, which `feedback` may show to the team.
KEPT_NOTES = 100


class TestData(NamedTuple):
    """A test's own files. They are read from the contest's version when they are wanted, and never stored."""

    input: Source
    expected: Source


class Keeper:
    """Decides of which tests of one job the output is kept, so that the job's result stays small."""

    def __init__(self, is_run_again: bool) -> None:
        self._is_run_again = is_run_again
        self._failures = 0

    def printed(self, verdict: Verdict, run: Run, message: str = "") -> Printed | None:
        """Returns what to keep of the next test's output and log, or None to keep nothing."""
        if not self._is_run_again:
            if verdict is Verdict.ACCEPTED or self._failures == KEPT_FAILURES:
                return None
            self._failures += 1
        most = KEPT_AGAIN if self._is_run_again else KEPT
        return Printed(Excerpt.of(run.output, most) if run.output else None, log_of(run, most), message)


def log_size(is_run_again: bool) -> int:
    """Returns how much of its log a test's command should keep."""
    return KEPT_AGAIN if is_run_again else LOG_SIZE


def log_of(run: Run, most: int = LOG_SIZE) -> Excerpt:
    """Returns the first `most` bytes of a run's log, with the size of the whole."""
    start = Excerpt.of(run.log, most)
    return replace(start, size=run.logged, is_cut=True) if run.logged > len(run.log) else start


def joined(files: Mapping[str, Source]) -> Source:
    """Returns one file as it is, and several one after another, each under its name."""
    if len(files) == 1:
        return next(iter(files.values()))
    parts = [part for path, file in files.items() for part in (Content(_heading(path)), file)]

    def pieces() -> Iterator[bytes]:
        return (piece for part in parts for piece in part.pieces() if piece)

    return Stream(sum(part.size for part in parts), pieces)


def _heading(path: str) -> bytes:
    return f"\n==> {path} <==\n".encode(errors="backslashreplace")


def evidence_of(build_log: Excerpt, tests: Iterable[CaseResult]) -> Evidence:
    """Returns the evidence within its bounds. The first failing tests are kept whole, wherever they come."""
    kept: list[CaseResult] = []
    failures = 0
    for test in tests:
        if test.verdict is not Verdict.ACCEPTED and (failures := failures + 1) <= KEPT_FAILURES:
            kept.append(test)
        elif test.verdict is not Verdict.ACCEPTED and failures <= KEPT_NOTES:
            kept.append(replace(test, printed=None))
        elif len(kept) < MOST_TESTS:
            kept.append(replace(test, notes=(), printed=None) if test.notes or test.printed else test)
    return Evidence(build_log, tuple(kept))
