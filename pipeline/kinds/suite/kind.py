"""The suite kind: an attempt meets every test when it is pushed, and a try meets the visible ones."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from pipeline import wording
from pipeline.kinds.at_home import AtHome
from pipeline.kinds.bases import Base
from pipeline.kinds.evidence import TestData, evidence_of
from pipeline.kinds.failures import failure_lines
from pipeline.kinds.jobs import Runner
from pipeline.kinds.privacy import words_of
from pipeline.kinds.protocol import Findings, RoundInput, RoundResult, build_error
from pipeline.kinds.scripts import scripts_among
from pipeline.kinds.suite.check import check
from pipeline.kinds.suite.frameworks import framework_of
from pipeline.kinds.suite.layout import read_layout, sources_in
from pipeline.kinds.suite.marks import mark_of
from pipeline.kinds.suite.names import HIDDEN
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.kinds.suite.trials import Trials, passed
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import Audience, CaseResult, Detail, Grade, Outcome, Verdict, first_failure


class Suite:
    """The `Kind` of a suite challenge: its folders, its test framework and its settings."""

    def __init__(self, files: Tree, settings: SuiteSettings) -> None:
        self._settings = settings
        public, private = files.under("PUBLIC"), files.under("PRIVATE")
        self._framework = framework_of(settings, sources_in(private, settings.sources))
        # The tests run here with the very files that make them run at home.
        self._layout = read_layout(self._framework.home_files(public) | public, private, self.entry)
        self._trials = Trials(self._layout, self._framework)

    def starter(self) -> Tree:
        return self._layout.public

    def secrets(self) -> Tree:
        """Returns the hidden tests, and the reference's files that the starter has otherwise or not at all."""
        layout = self._layout
        private = layout.reference | {path: layout.hidden.given[path] for path in layout.hidden.tests}

        def is_secret(path: str) -> bool:
            file, public = private[path], layout.public.get(path)
            # A link to a public file says that it is no secret.
            return not (file.origin or "").startswith("PUBLIC/") and not (public and words_of(public) == words_of(file))

        return private.where(is_secret).at("PRIVATE")

    def bases(self) -> Mapping[str, Base]:
        return {}

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        return self._framework.libraries()

    def entry(self, folder: Tree) -> Tree:
        return sources_in(folder, self._settings.sources).where(self._framework.reads)

    def at_home(self) -> AtHome:
        public = {"framework", "sources", "dependencies", "build", "run", "run_one", "report"}
        settings = self._settings.model_dump(mode="json", include=public, exclude_defaults=True)
        home = self._framework.at_home()
        return replace(home, settings={**settings, **(home.settings or {})})

    def scripts(self) -> dict[str, str]:
        return {"challenge.toml": self._framework.commands()} | scripts_among(self._layout.public.at("PUBLIC"))

    def is_hidden(self, test: str) -> bool:
        return test.startswith(HIDDEN)

    async def check(self, run: Runner, thorough: bool) -> Findings:
        return await check(self._trials, self._settings, run, thorough)

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        trial = await self._trials.of_entry(self._entry_in(source, single_file), run)
        points = self._settings.points
        if trial.failure:
            return Grade(Verdict.BUILD_ERROR, Fraction(0), points, (), trial.failure)
        mark = mark_of(trial.tests, self._settings.weights, self._settings.is_all_or_nothing)
        return Grade(mark.verdict, mark.fraction * points, points, trial.tests)

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        trial = await self._trials.of_entry(entry, run, with_hidden=counts)
        if trial.failure:
            return build_error(trial.failure, trial.build_log)
        visible = [test for test in trial.tests if not self.is_hidden(test.name)]
        hidden = [test for test in trial.tests if self.is_hidden(test.name)]
        counted = ", ".join(_count(word, tests) for word, tests in (("visible", visible), ("hidden", hidden)) if tests)
        details = (Detail(Audience.TEAM, failure_lines(visible)),)
        evidence = evidence_of(trial.build_log, trial.tests)
        if not counts:
            verdict = first_failure(test.verdict for test in visible)
            return Outcome(verdict, summary=counted or "there are no visible tests", details=details, evidence=evidence)
        mark = mark_of(trial.tests, self._settings.weights, self._settings.is_all_or_nothing)
        summary = mark.verdict.words if self._settings.is_all_or_nothing else counted
        return Outcome(mark.verdict, mark.fraction, summary, mark.groups, details, evidence)

    async def on_round(self, round_input: RoundInput, run: Runner) -> RoundResult:
        """Returns no outcomes, since a round adds nothing to what the attempts have earned."""
        return RoundResult({})

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        return await self._trials.one_test(entry, test, run)

    def test_data(self, test: str) -> TestData | None:
        """Returns None, since a unit test is code, with no files of input and expected output."""
        return None

    def _entry_in(self, source: Tree, single_file: bool) -> Tree:
        """Returns the entry in a team's folder or in its src/, or else the starter with one file changed."""
        known = self._layout.starter | self._layout.reference
        if single_file:
            [(name, file)] = source.items()
            same = [path for path in known if len(known) == 1 or posixpath.basename(path) == name]
            if len(same) != 1:
                raise BadInput(f"{name} must have the name of one of {wording.some(list(known), 8)}. Or give a folder.")
            return self._layout.starter | {same[0]: file}
        entry = self.entry(source) or self.entry(source.at(self._settings.sources[0].strip("/")))
        if not entry.keys() & known.keys():
            raise BadInput(f"That folder has none of the sources: {wording.some(list(known))}.")
        return entry


def _count(word: str, tests: Sequence[CaseResult]) -> str:
    return f"{word} tests {len(passed(tests))}/{len(tests)}"
