"""The debug kind: public tests on a push, and a secret draw of private ones each round."""

import asyncio
from dataclasses import replace
from fractions import Fraction
from functools import partial

from pipeline.kinds.at_home import AtHome
from pipeline.kinds.debug import layout
from pipeline.kinds.debug.at_home import at_home
from pipeline.kinds.debug.blame import require_programs, trial_of_entry
from pipeline.kinds.debug.check import check
from pipeline.kinds.debug.layout import Case, DebugSettings
from pipeline.kinds.debug.secrets import secrets
from pipeline.kinds.debug.suite import ANY_FAILURE, TOO_SLOW, Suite
from pipeline.kinds.evidence import TestData, evidence_of, joined
from pipeline.kinds.failures import failure_lines
from pipeline.kinds.jobs import Runner
from pipeline.kinds.protocol import Findings, RoundInput, RoundResult, or_judge_error
from pipeline.model import draws
from pipeline.model.documents import encode
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.outcomes import Audience, CaseResult, Detail, Grade, Outcome, Verdict, first_failure


class Debug:
    def __init__(self, files: Tree, settings: DebugSettings) -> None:
        self._layout = layout.read_layout(files, settings)
        self._settings = settings
        self._suite = Suite(self._layout, settings)

    def starter(self) -> Tree:
        return self._layout.public_files

    def public_test_data(self) -> set[str]:
        return {path for case in self._layout.public for path in case.given}

    def secrets(self) -> Tree:
        return secrets(self._layout, self._suite.unseen)

    def entry(self, folder: Tree) -> Tree:
        return folder.where(lambda path: path.startswith("src/"))

    async def check(self, run: Runner, thorough: bool) -> Findings:
        return await check(self._suite, run, thorough)

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        entry = self._layout.entry_in(source, single_file)
        cases = self._suite.everything
        trial = await trial_of_entry(self._suite, entry, cases, run)
        results = trial.tests or [CaseResult(case.name, trial.verdict) for case in cases]
        tests = (replace(result, name=name) for name, result in zip(self._suite.by_name, results, strict=False))
        points = self._settings.points
        score = points if trial.verdict is Verdict.ACCEPTED else Fraction(0)
        return Grade(trial.verdict, score, points, tuple(tests), () if trial.tests else trial.notes)

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        cases = self._layout.public
        trial = await trial_of_entry(self._suite, entry, cases, run, TOO_SLOW)
        summary = f"public tests {trial.passed}/{len(cases)}" if trial.tests else trial.verdict.words
        evidence = evidence_of(trial.build_log, self._suite.of_public_tests(trial.tests))
        if trial.verdict is Verdict.ACCEPTED:
            return Outcome(trial.verdict, Fraction(1), summary, evidence=evidence)
        if trial.failed:
            summary += f", first: {trial.failed[0]}"
            summary += "" if trial.verdict is Verdict.WRONG_ANSWER else f" ({trial.verdict.words})"
        notes = (failure_lines(trial.tests) or trial.notes) + self._line_end_hint(entry)
        return Outcome(trial.verdict, summary=summary, details=(Detail(Audience.TEAM, notes),), evidence=evidence)

    async def on_round(self, round_input: RoundInput, run: Runner) -> RoundResult:
        first, *rest = await self._draw(round_input.seed, run)

        async def probe(entry: Tree) -> Outcome:
            trials = []
            # The first test runs alone, so that for an unchanged entry it is the job that the bugged version failed.
            # With probes = "all" it is among the rest. Those are the same jobs in every round, so an entry that depends
            # on chance gets its stored results, and no new try.
            if self._settings.probes != "all":
                trials.append(await trial_of_entry(self._suite, entry, [first], run))
            if rest and all(trial.verdict is Verdict.ACCEPTED for trial in trials):
                trials.append(await trial_of_entry(self._suite, entry, rest, run, ANY_FAILURE))
            verdict, evidence = first_failure(trial.verdict for trial in trials), None
            if round_input.wants_evidence and trials:
                evidence = evidence_of(trials[0].build_log, (test for trial in trials for test in trial.tests))
            return Outcome(verdict, Fraction(verdict is Verdict.ACCEPTED), evidence=evidence)

        distinct = {entry.id: entry for entry in round_input.entries.values()}
        found = await asyncio.gather(*(or_judge_error(partial(probe, entry)) for entry in distinct.values()))
        outcomes = dict(zip(distinct, found, strict=True))
        drawn = list(dict.fromkeys(case.name for case in (first, *rest)))
        state = encode(draws.Draw(tuple(drawn), tuple(case.name for case in self._suite.unseen)))
        return RoundResult({team: outcomes[entry.id] for team, entry in round_input.entries.items()}, state)

    async def passes_all(self, entry: Tree, run: Runner) -> bool:
        cases = await self._suite.fair(self._suite.everything, run)
        if not cases:
            raise JudgeError("The fixed version passes no test. Run `dome check`.")
        return (await trial_of_entry(self._suite, entry, cases, run, ANY_FAILURE)).verdict is Verdict.ACCEPTED

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        if not (case := self._suite.by_name.get(test)):
            return None
        trial = await self._suite.trial(entry, [case], run, is_run_again=True)
        return replace(trial.tests[0], name=test) if trial.tests else CaseResult(test, trial.verdict, notes=trial.notes)

    def test_data(self, test: str) -> TestData | None:
        case = self._suite.by_name.get(test)
        return TestData(joined(case.given), case.expected) if case else None

    def at_home(self) -> AtHome:
        return at_home(self._layout, self._settings)

    def scripts(self) -> dict[str, str]:
        return self._suite.scripts()

    def is_hidden(self, test: str) -> bool:
        return test in self._suite.by_name and self._suite.by_name[test] not in self._layout.public

    async def _draw(self, seed: str, run: Runner) -> list[Case]:
        """Returns a round's tests. The first is one that teams lack, and that the bugged version fails."""

        def lot(case: Case) -> bytes:
            return draws.lot(seed, case.name)

        # Without its interpreter, the search below would run every test and find nothing.
        await require_programs(self._suite, self._layout.public[0], run)
        first = await self._suite.first_that_shows_a_bug(sorted(self._suite.unseen, key=lot), run)
        if not first:
            raise JudgeError("No private test tells the fixed version from the bugged one. Run `dome check`.")
        if self._settings.probes == "all":
            # The order is fixed, so that every round asks for the same batches.
            return [first, *await self._suite.fair(self._layout.private, run)]
        others = sorted((case for case in self._layout.private if case is not first), key=lot)
        return [first, *await self._suite.fair(others[: self._settings.probes - 1], run)]

    def _line_end_hint(self, entry: Tree) -> tuple[str, ...]:
        for path, given in self._layout.bugged.items():
            if path in entry and b"\r\n" in entry[path].read() and b"\r\n" not in given.read():
                return (f"{path} has Windows line ends (CRLF), which can break it. Save it with LF.",)
        return ()
