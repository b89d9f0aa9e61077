"""`dome check`: proves a contest or some challenges sound, once or whenever a file changes."""

import asyncio
import math
import queue
import time
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from pipeline import progress, wording
from pipeline.cli import failures, lookup, progress_bar, terminal
from pipeline.contest.challenges import LoadedChallenge, converted_statement, examine
from pipeline.contest.config import CONFIG
from pipeline.contest.contest import Contest, gather_contest
from pipeline.grading.cache import ResultCache
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.protocol import Findings, SolutionRow
from pipeline.model.documents import encode
from pipeline.model.errors import Problems
from pipeline.model.records import Clock
from pipeline.repos import checkouts, versions
from pipeline.repos.folders import read_working_folder
from pipeline.rules import icpc
from pipeline.rules.forecast import Fate, forecast
from pipeline.server import host
from pipeline.views import jury

if TYPE_CHECKING:
    from pipeline.cli.preview import Preview

_HEADINGS = ("Solution", "Expected", "Actual", "Slowest", "")
_ALTERED = (
    "git commits other bytes than are on disk, and `check` and `serve` both read git's: {}. "
    "If you do not mean that, look at `git check-attr --all FILE` and `git ls-files -v FILE`."
)


def once(folder: Path, names: list[str], jobs: int | None, as_json: bool, watcher: "_Watcher | None" = None) -> int:
    """Checks once, and returns the exit status. It goes on past what it cannot read, to list all problems at once."""
    unreadable = Problems()
    challenges: dict[str, LoadedChallenge] = {}
    fates: tuple[Fate, ...] = ()
    altered: list[str] = []
    paths = _paths(folder, names)
    if paths:
        for path in paths:
            name = path.resolve().name
            with unreadable.gather():
                working = lookup.working_folder(path)
                altered += [f"{name}/{each}" for each in working.altered]
                challenges[str(path) if name in challenges else name] = lookup.opened(path, working.files)
    else:
        working = read_working_folder(folder, is_trusted=True)
        contest, altered = gather_contest(working.files, unreadable), working.altered
        unreadable.extend(icpc.head_start_refusals(contest.spec))
        challenges |= contest.opened
        with unreadable.gather():
            _check_theme(contest)
        fates = () if unreadable else forecast(contest.spec, _opening_rounds(contest))
        if not unreadable and not as_json:
            terminal.say(*jury.outline(contest.spec, time.time()), *map(_forecast_line, fates))
            terminal.say(*contest.warnings(Clock().end(contest.spec.schedule) or math.inf))
    unserved = _against_the_commit(folder, paths, unreadable)
    if altered:
        unserved.append(_ALTERED.format(wording.some(altered, 5)))
    if not as_json:
        terminal.complain(*unreadable)
    found: dict[str, Findings] = {}
    if challenges:
        host.fetch_toolchains(challenges.values())
        with (
            host.sandboxes([folder, *paths]) as pool,
            host.executor(pool, jobs, None) as executor,
            progress_bar.shown(),
        ):
            grader = Grader(executor, watcher.results if watcher else None)
            found = asyncio.run((watcher.examine if watcher else _examine)(challenges, grader, as_json))
    problems = len(unreadable) + sum(len(each.problems) for each in found.values())
    if as_json:
        rows = [{"name": name, "ok": not found[name].problems, **encode(found[name])} for name in challenges]
        ahead = [asdict(fate) | {"lowest": _lowest(fate)} for fate in fates]
        report = {"ok": not problems, "problems": unreadable, "warnings": unserved}
        terminal.say_json(report | {"forecast": ahead, "challenges": rows})
    else:
        terminal.say(*unserved)
        terminal.say(f"{wording.count(problems, 'problem')} to fix." if problems else "All is sound.")
    return 2 if unreadable else 1 if problems else 0


def _check_theme(contest: Contest) -> None:
    if contest.theme:
        from pipeline.server import website  # Slow to import.

        website.check_theme(contest.theme, contest.spec.resources)


def _opening_rounds(contest: Contest) -> dict[str, int]:
    """Returns the round in which each challenge opens. A contest with no set start is taken to start now."""
    schedule = contest.spec.schedule
    start, rounds = schedule.start or time.time(), range(schedule.rounds + 1)

    def first(name: str) -> int:
        return bisect_left(rounds, True, 1, key=lambda n: name in contest.open_at(n, start + n * schedule.round_length))

    return {name: first(name) for name in contest.opened}


def _forecast_line(fate: Fate) -> str:
    team = "An idle team"
    if fate.fixes:
        count = "one" if len(fate.fixes) == 1 else len(fate.fixes)
        share = "every challenge" if fate.plan == "all" else f"the {count} with the fewest points"
        team = f"A team that fixes {share} by round {max(fate.fixes.values())}"
    if fate.died is not None:
        return f"{team} dies in round {fate.died}."
    return f"{team} survives (lowest: {', '.join(f'{name} {level}' for name, level in _lowest(fate).items())})."


def _lowest(fate: Fate) -> dict[str, float]:
    return {name: wording.number(level) for name, level in fate.lowest.items()}


def _against_the_commit(folder: Path, paths: list[Path], problems: Problems) -> list[str]:
    """Returns a warning of the edits that `serve` would not run. Other such differences go into `problems`."""
    root = folder.resolve()

    def is_checked(path: Path) -> bool:
        return not paths or any(
            path.is_relative_to(one) or one.is_relative_to(path) for one in map(Path.resolve, paths)
        )

    if not (root / CONFIG).exists():
        return []
    changed = [] if paths else ["everything"]
    if (root / ".git").exists():
        with problems.gather():
            checkouts.require_sha1(root, str(root))
            problems.extend(text for path, text in checkouts.stale_submodules(root) if is_checked(path))
        changed = [name for name in versions.uncommitted(root) if is_checked(root / name.strip('"'))]
    return [f"`serve` runs what is committed, and this is not: {wording.some(changed, 5)}."] if changed else []


def _paths(folder: Path, names: list[str]) -> list[Path]:
    """Returns the folders of the challenges to check, or none for the whole contest."""
    if names or (folder / CONFIG).exists():
        return [lookup.challenge_folder(folder, name) for name in dict.fromkeys(names)]
    if not lookup.is_challenge(folder):
        lookup.require_contest(folder)
    return [folder]


async def _examine(challenges: Mapping[str, LoadedChallenge], grader: Grader, quiet: bool) -> dict[str, Findings]:
    async def one(name: str) -> Findings:
        found = await examine(challenges[name], grader.runner(JobRequest(Urgency.PUSH, name)), thorough=True)
        if not quiet:
            terminal.say(f"{'FAIL' if found.problems else 'ok':<4}  {name}", *(f"        {t}" for t in found.proved))
            if found.solutions:
                terminal.say_table([_HEADINGS, *map(_cells, found.solutions)], indent=8)
            terminal.say(*(f"      ! {text}".replace("\n", "\n        ") for text in found.warnings))
            terminal.say(*(f"      - {text}".replace("\n", "\n        ") for text in found.problems))
        progress.current().advance()
        return found

    progress.current().begin(f"Checking {wording.count(len(challenges), 'challenge')}", len(challenges))
    return dict(zip(challenges, await asyncio.gather(*map(one, challenges)), strict=True))


def _cells(row: SolutionRow) -> tuple[str, ...]:
    actual = row.verdict.words + ("" if row.score is None else f" ({row.score:g})")
    time = f"{row.seconds:.2f} of {row.time_limit:g} s"
    return row.name, row.expected, actual, time, "" if row.ok else "<--"


@dataclass
class _Watcher:
    """What `--watch` keeps from one check to the next."""

    preview: "Preview"
    # With these, an edit to a statement runs no solution again.
    results: ResultCache
    _limits: dict[str, str] = field(default_factory=dict)

    async def examine(
        self, challenges: Mapping[str, LoadedChallenge], grader: Grader, quiet: bool
    ) -> dict[str, Findings]:
        """Checks the challenges. Their statements are shown before that, and again with the limits that it finds."""
        run = grader.runner(JobRequest(Urgency.PUSH, "/statements"))
        statements = {name: await converted_statement(challenge, run) for name, challenge in challenges.items()}

        def show(name: str) -> str:
            statement = statements[name].with_limits(self._limits.get(name, ""))
            return f"Preview of {name}: {self.preview.show(name, challenges[name].settings.title or name, statement)}"

        terminal.complain(*map(show, challenges))
        found = await _examine(challenges, grader, quiet)
        for name, findings in found.items():
            if self._limits.get(name) != findings.brief:
                self._limits[name] = findings.brief
                show(name)
        return found


def watch(folder: Path, names: list[str], jobs: int | None, as_json: bool) -> int:
    from watchdog.observers import Observer

    from pipeline.cli.preview import Preview
    from pipeline.server import edits

    changes: queue.Queue[Path] = queue.Queue()

    def changed(path: Path) -> None:
        if {".git", ".dome"}.isdisjoint(path.parts):
            changes.put(path)

    observer = Observer()
    for path in _paths(folder, names) or [folder]:
        edits.watch(observer, path.resolve(), changed, recursive=True)
    observer.start()
    preview = Preview()
    with suppress(KeyboardInterrupt), preview.serving(), TemporaryDirectory(prefix="dome-") as scratch:
        watcher = _Watcher(preview, ResultCache(Path(scratch)))
        while True:
            try:
                once(folder, names, jobs, as_json, watcher)
            except Exception as error:
                # Even a file that is saved while it is being read ends a check, and the next may well succeed.
                failures.report(error)
            terminal.complain("Watching for changes. Ctrl-C stops.")
            changes.get()
            with suppress(queue.Empty):
                while changes.get(timeout=edits.SETTLING_SECONDS):
                    pass
    observer.stop()
    return 0
