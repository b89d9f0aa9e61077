"""How the tests that an entry fails are shown to its team, for any kind."""

from collections.abc import Iterable

from pipeline import wording
from pipeline.model.outcomes import CaseResult, Verdict

# The first failing tests are shown with their messages, each cut to _MOST_LINES. The next _MOST_NAMED are only named.
MOST_EXPLAINED = 20
_MOST_LINES = 20
_MOST_NAMED = 50
_WIDTH = 300
# A message of more lines than this is shown once, however many tests have it.
_SHORT = 4


def failure_lines(tests: Iterable[CaseResult]) -> tuple[str, ...]:
    """Returns each test that fails, with its message below it. The lines are bounded, and safe on any terminal."""
    failed = [test for test in tests if test.verdict is not Verdict.ACCEPTED]
    lines: list[str] = []
    first_with: dict[tuple[str, ...], str] = {}
    last_shown: tuple[str, ...] = ()
    for test in failed[:MOST_EXPLAINED]:
        name, message = wording.some([test.name]), _message(test)
        if len(message) > _SHORT and message in first_with:
            where = "above" if message == last_shown else first_with[message]
            lines.append(f"{name}: {test.verdict.words}, with the same message as {where}")
        else:
            first_with[message], last_shown = name, message
            lines += [f"{name}: {test.verdict.words}", *(f"  {line}" for line in message)]
    if rest := [test.name for test in failed[MOST_EXPLAINED:]]:
        lines.append(f"Also failing: {wording.some(rest, _MOST_NAMED)}.")
    return tuple(lines)


def _message(test: CaseResult) -> tuple[str, ...]:
    """Returns a test's notes as lines. A long message loses its middle, since its end often gives the reason."""
    lines = [line for note in test.notes for line in note.split("\n")]
    if len(lines) > _MOST_LINES:
        lines = [*lines[: _MOST_LINES // 2], "...", *lines[1 - _MOST_LINES // 2 :]]
    return tuple(wording.clip(line, _WIDTH) for line in lines)
