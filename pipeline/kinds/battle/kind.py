"""The battle kind: a push tries both programs, and a round pairs the teams."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations

from pipeline.kinds.at_home import AtHome
from pipeline.kinds.bases import Base
from pipeline.kinds.battle import configs, trials
from pipeline.kinds.battle.at_home import at_home
from pipeline.kinds.battle.battles import Field, checked_rules, ring_of
from pipeline.kinds.battle.building import Programs, build_log, build_programs, programs_in
from pipeline.kinds.battle.check import check
from pipeline.kinds.battle.layout import Layout
from pipeline.kinds.battle.meetings import Meeting, marks, results_of, shares
from pipeline.kinds.battle.pairing import for_a_late_entry
from pipeline.kinds.battle.programs import unpacked
from pipeline.kinds.battle.refereeing import Survey
from pipeline.kinds.battle.rules import Rules
from pipeline.kinds.battle.stamps import Stamps
from pipeline.kinds.battle.tournament import Tournament
from pipeline.kinds.evidence import KEPT, KEPT_AGAIN, TestData, evidence_of
from pipeline.kinds.fightable import ROLES, Campaign, Entrant, Fight
from pipeline.kinds.jobs import Runner
from pipeline.kinds.libraries import are_fetched
from pipeline.kinds.programs import Unbuildable
from pipeline.kinds.protocol import Findings, RoundInput, RoundResult, build_error
from pipeline.kinds.rivals import build_entries, placed
from pipeline.kinds.uploads import Upload, counted
from pipeline.model.documents import decode
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult, Grade, Outcome, Verdict


class Battle:
    """The `Kind` of a battle challenge: an Algobattle task in either format, with its settings."""

    def __init__(self, found: Layout) -> None:
        self._layout, self._task, self._settings = found, found.task, found.settings

    def starter(self) -> Tree:
        return self._layout.public

    def entry(self, folder: Tree) -> Upload:
        """Returns the upload. A program is built from its whole folder, but its notes count only if it names them."""
        generator, solver = (counted(folder.under(role)).at(role) for role in ROLES)
        return Upload(generator | solver, programs_in(folder))

    def at_home(self) -> AtHome:
        return at_home(self._settings)

    def teams(self) -> Mapping[str, tuple[str, str]]:
        return self._layout.teams

    def bases(self) -> Mapping[str, Base]:
        return self._settings.bases

    def libraries(self) -> Mapping[str, Callable[[bool], bool]]:
        wanted = self._task.dependencies
        return {", ".join(wanted): partial(are_fetched, wanted)} if wanted else {}

    def configured(self, name: str, content: bytes) -> "Battle":
        limits = self._settings.limits.model_copy(update=configs.read_ini(content, name))
        return Battle(replace(self._layout, settings=self._settings.model_copy(update={"limits": limits})))

    async def _build(self, files: Tree, run: Runner) -> Programs:
        return await build_programs(files, self._settings, run)

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        try:
            own = await self._build(self._upload(entry).folder, run)
        except Unbuildable as error:
            return build_error(error.args, error.log)
        tried = await trials.of_programs(self._layout, own, run, KEPT)
        evidence = evidence_of(await build_log(own, run), (each.case() for each in tried))
        return replace(trials.outcome(tried), evidence=evidence)

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        if test not in ROLES:
            return None
        try:
            own = await self._build(self._upload(entry).folder, run)
        except Unbuildable as error:
            return CaseResult(test, Verdict.BUILD_ERROR, notes=error.args)
        tried = await trials.of_programs(self._layout, own, run, KEPT_AGAIN)
        return next(each.case() for each in tried if each.role == test)

    def test_data(self, test: str) -> TestData | None:
        """Returns None, since a fight makes its own instance."""
        return None

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        points = self._settings.points
        try:
            own = await self._build(programs_in(source), run)
        except Unbuildable as error:
            return Grade(Verdict.BUILD_ERROR, Fraction(0), points, (), error.args)
        tried = await trials.of_programs(self._layout, own, run, KEPT)
        outcome = trials.outcome(tried)
        return Grade(outcome.verdict, points * outcome.fraction, points, tuple(each.case() for each in tried))

    async def on_round(self, round_input: RoundInput, run: Runner) -> RoundResult:
        uploads, likeness = await asyncio.to_thread(self._uploads, round_input.entries)
        programs, outcomes = await build_entries(uploads, lambda upload: self._build(upload.folder, run))
        field = await self._field(programs, run)
        stamps = Stamps(self._task, self._settings, uploads, programs)
        return await Tournament(field, stamps, round_input, likeness).play(outcomes)

    async def against_field(self, final: RoundInput, team: str, entry: Tree, run: Runner) -> Outcome:
        uploads, likeness = await asyncio.to_thread(self._uploads, final.entries)
        late = self._upload(entry)
        programs, outcomes = await build_entries({team: late}, lambda upload: self._build(upload.folder, run))
        if outcomes:
            return outcomes[team]
        field = await self._field(programs, run)
        stored = await asyncio.to_thread(decode, list[Meeting], final.state or [])
        meetings = [each for each in stored if all(name in uploads for name in each.teams)]
        rules = field.rules
        fractions = await asyncio.to_thread(lambda: marks(rules, shares(rules, results_of(meetings)), likeness))
        fractions.pop(team, None)
        if copied := next((rival for rival in fractions if likeness[rival] == late.likeness), None):
            return placed(fractions[copied])
        rivals = {rival: uploads[rival] for rival in for_a_late_entry(fractions)}
        built, _ = await build_entries(rivals, lambda upload: self._build(upload.folder, run))
        if rivals and not built:
            raise JudgeError("None of the final round's programs can be built again.")
        programs |= built
        stamps = Stamps(self._task, self._settings, uploads | {team: late}, programs)
        tournament = Tournament(replace(field, teams=programs), stamps, final, likeness | {team: late.likeness})
        return await tournament.place(team, meetings, fractions)

    def _upload(self, entry: Tree) -> Upload:
        """Returns an entry as an upload. Unless it is one already, it is taken for a team's whole folder."""
        return entry if isinstance(entry, Upload) else self.entry(entry)

    def _uploads(self, entries: Mapping[str, Tree]) -> tuple[dict[str, Upload], dict[str, str]]:
        """Returns each team's upload and its likeness. It reads files, so call it in a thread."""
        uploads = {team: self._upload(entry) for team, entry in entries.items()}
        return uploads, {team: upload.likeness for team, upload in uploads.items()}

    async def _field(self, programs: Mapping[str, Programs], run: Runner) -> Field:
        """Returns the field of a contest's round, under its limits."""
        facts, bank = await run(Survey(self._task)), self._settings.bank
        rules = Rules(self._settings, self._task.is_classic, facts.min_size)
        return Field(rules, ring_of(self._layout, keeps_logs=False, longest_check=bank), programs, run, bank)

    async def battle(self, entrants: Sequence[Entrant], run: Runner, tell: Callable[[Fight], None]) -> Campaign:
        rules = await checked_rules(self._layout, run)
        built: dict[str, Programs] = {}
        unbuilt: dict[str, Sequence[str]] = {}

        async def enter(team: Entrant) -> None:
            files = unpacked(team.generator).at("generator") | unpacked(team.solver).at("solver")
            try:
                built[team.name] = await build_programs(files, self._settings, run, in_contest=False)
            except Unbuildable as error:
                unbuilt[team.name] = error.args

        await asyncio.gather(*map(enter, entrants))
        names = [team.name for team in entrants if team.name in built]
        pairs = list(permutations(names, 2)) or [(name, name) for name in names]
        field = Field(rules, ring_of(self._layout, keeps_logs=True), built, run, tell=tell)
        played = dict(zip(pairs, await asyncio.gather(*(field.battle(*pair) for pair in pairs)), strict=True))
        won = shares(rules, {pair: each.results for pair, each in played.items()})
        points = {name: rules.points([*own.values()]) for name, own in won.items()}
        return Campaign(
            {team.name: points.get(team.name, Fraction(0)) for team in entrants},
            {pair: list(map(rules.words, each.results)) for pair, each in played.items()},
            [fight for each in played.values() for fight in each.fights],
            unbuilt,
            {name: {role: str(image.base) for role, image in built[name].items()} for name in names},
        )

    async def check(self, run: Runner, thorough: bool) -> Findings:
        return await check(self._layout, run, thorough)
