"""The battle kind: a push tries both programs, and a round pairs the teams."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations

from pipeline import wording
from pipeline.kinds.at_home import AtHome
from pipeline.kinds.bases import Base
from pipeline.kinds.battle import configs, trials
from pipeline.kinds.battle.at_home import at_home
from pipeline.kinds.battle.battles import Field, Programs
from pipeline.kinds.battle.fights import Corner, Fights, Ring
from pipeline.kinds.battle.layout import Layout
from pipeline.kinds.battle.meetings import Meeting, marks, results_of, shares
from pipeline.kinds.battle.pairing import affordable, for_a_late_entry
from pipeline.kinds.battle.programs import Image, unpacked
from pipeline.kinds.battle.refereeing import Survey
from pipeline.kinds.battle.rules import Rules
from pipeline.kinds.battle.stamps import Stamps
from pipeline.kinds.battle.tournament import Tournament
from pipeline.kinds.evidence import KEPT, KEPT_AGAIN, TestData, evidence_of
from pipeline.kinds.fightable import ROLES, Campaign, Entrant, Fight, Fought, Role
from pipeline.kinds.jobs import Runner
from pipeline.kinds.libraries import are_fetched
from pipeline.kinds.programs import Unbuildable
from pipeline.kinds.protocol import Findings, RoundInput, RoundResult, build_error
from pipeline.kinds.rivals import build_entries, placed
from pipeline.kinds.uploads import Upload, counted
from pipeline.model.documents import decode
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import File, Tree
from pipeline.model.limits import Limits
from pipeline.model.outcomes import CaseResult, Grade, Outcome, Verdict
from pipeline.sandbox.runs import LOG_SIZE

# In a contest a build may take so many banks, or this long, so that a late push holds a round up little.
_BANKS_IN_A_BUILD, _SHORTEST_BUILD = 12, 60.0
# `dome check` fights this far above the smallest size.
_CHECKED = (0, 1, 5, 14)


class Battle:
    """The `Kind` of a battle challenge: an Algobattle task in either format, with its settings."""

    def __init__(self, found: Layout) -> None:
        self._layout, self._task, self._settings = found, found.task, found.settings

    def starter(self) -> Tree:
        return self._layout.public

    def entry(self, folder: Tree) -> Upload:
        """Returns the upload. A program is built from its whole folder, but its notes count only if it names them."""
        generator, solver = (counted(folder.under(role)).at(role) for role in ROLES)
        return Upload(generator | solver, _programs(folder))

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

    def _build_limits(self, in_contest: bool = True) -> Limits:
        limits = self._settings.limits.for_builds()
        seconds = min(limits.time, max(self._settings.bank * _BANKS_IN_A_BUILD, _SHORTEST_BUILD))
        return replace(limits, time=seconds, wall=seconds) if in_contest else limits

    async def _build(self, files: Tree, run: Runner, in_contest: bool = True) -> Programs:
        """Builds the generator/ and the solver/ in a folder. Raises Unbuildable with the faults of both."""
        limits = self._build_limits(in_contest)
        images: dict[Role, Image] = {}

        async def build(role: Role) -> Sequence[str]:
            try:
                images[role] = await Image.of(files.under(role), self._settings, limits)
                notes = (await run(images[role])).notes
            except Unbuildable as error:
                notes = error.args
            if not notes:
                return ()
            return [f"{role}{'/' if notes[0].startswith('Dockerfile') else ': '}{notes[0]}", *notes[1:]]

        if faults := [line for lines in await asyncio.gather(*map(build, ROLES)) for line in lines]:
            raise Unbuildable(*faults, log=await _build_log(images, run))
        return {role: images[role] for role in ROLES}

    async def _rules(self, run: Runner) -> Rules:
        facts = await run(Survey(self._task))
        rules = Rules(self._settings, self._task.is_classic, facts.min_size)
        if objection := rules.objection(facts.is_approximable):
            raise BadInput(objection)
        return rules

    def _ring(self, keeps_logs: bool, longest: float = float("inf")) -> Ring:
        settings = self._settings
        history = settings.history if settings.battle_type == "improving" else None
        seconds = min(settings.limits.verifier_time, longest)
        return Ring(self._task, seconds, settings.strict_timeouts, keeps_logs, history)

    async def _fight(self, run: Runner, kept: int, size: int, generating: Programs, solving: Programs) -> Fought:
        """Plays one fight under the limits of a contest's round, and keeps so many bytes of each stream."""
        limits, bank = self._settings.limits, self._settings.bank
        generator = Corner(generating["generator"], limits.for_role("generator", bank))
        solver = Corner(solving["solver"], limits.for_role("solver", bank))
        return (await run(Fights(replace(self._ring(True, bank), kept=kept), generator, solver, size, ()))).fights[0]

    async def _house(self, run: Runner) -> Programs | None:
        """Returns the task's own programs, or None if there are none. A package comes without them."""
        if not (files := _programs(self._layout.files)):
            return None
        try:
            return await self._build(files, run)
        except Unbuildable as error:
            raise JudgeError("\n  ".join(["The task's own programs do not build.", *error.args])) from None

    async def _try(self, own: Programs, run: Runner, kept: int = KEPT) -> list[trials.Trial]:
        """Tries each program against the task's other one, or against the team's own if the task has no working one."""
        facts, house = await asyncio.gather(run(Survey(self._task)), self._house(run))
        fight, other = partial(self._fight, run, kept, facts.min_size), house or own
        fights = await asyncio.gather(fight(own, other), fight(other, own))
        second = await fight(own, own) if fights[1].is_forfeit else fights[1]
        tried = zip(ROLES, (fights[0], second), strict=True)
        return [trials.Trial(role, str(own[role].base), fought) for role, fought in tried]

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        try:
            own = await self._build(self._upload(entry).folder, run)
        except Unbuildable as error:
            return build_error(error.args, error.log)
        tried = await self._try(own, run)
        evidence = evidence_of(await _build_log(own, run), (each.case() for each in tried))
        return replace(trials.outcome(tried), evidence=evidence)

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        if test not in ROLES:
            return None
        try:
            own = await self._build(self._upload(entry).folder, run)
        except Unbuildable as error:
            return CaseResult(test, Verdict.BUILD_ERROR, notes=error.args)
        return next(each.case() for each in await self._try(own, run, KEPT_AGAIN) if each.role == test)

    def test_data(self, test: str) -> TestData | None:
        """Returns None, since a fight makes its own instance."""
        return None

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        points = self._settings.points
        try:
            tried = await self._try(await self._build(_programs(source), run), run)
        except Unbuildable as error:
            return Grade(Verdict.BUILD_ERROR, Fraction(0), points, (), error.args)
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
        return entry if isinstance(entry, Upload) else self.entry(entry)

    def _uploads(self, entries: Mapping[str, Tree]) -> tuple[dict[str, Upload], dict[str, str]]:
        """Returns each team's upload and its likeness. It reads files, so call it in a thread."""
        uploads = {team: self._upload(entry) for team, entry in entries.items()}
        return uploads, {team: upload.likeness for team, upload in uploads.items()}

    async def _field(self, programs: Mapping[str, Programs], run: Runner) -> Field:
        """Returns the field of a contest's round, under its limits."""
        facts, bank = await run(Survey(self._task)), self._settings.bank
        rules = Rules(self._settings, self._task.is_classic, facts.min_size)
        return Field(rules, self._ring(False, bank), programs, run, bank)

    async def battle(self, entrants: Sequence[Entrant], run: Runner, tell: Callable[[Fight], None]) -> Campaign:
        rules = await self._rules(run)
        built: dict[str, Programs] = {}
        unbuilt: dict[str, Sequence[str]] = {}

        async def enter(team: Entrant) -> None:
            files = unpacked(team.generator).at("generator") | unpacked(team.solver).at("solver")
            try:
                built[team.name] = await self._build(files, run, in_contest=False)
            except Unbuildable as error:
                unbuilt[team.name] = error.args

        await asyncio.gather(*map(enter, entrants))
        names = [team.name for team in entrants if team.name in built]
        pairs = list(permutations(names, 2)) or [(name, name) for name in names]
        field = Field(rules, self._ring(True), built, run, tell=tell)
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
        try:
            rules = await self._rules(run)
        except (JudgeError, BadInput) as error:
            return Findings((), (str(error),))
        files, sizes = self._layout.files, [rules.min_size + step for step in (_CHECKED if thorough else _CHECKED[:1])]
        folders = {"The task's own": (_programs(files), sizes)}
        folders["The starter's"] = _programs(files.under("starter")), sizes[:1] if thorough else []
        attempts = [self._prove(name, *each, run) for name, each in folders.items() if all(each)]
        found = [(True, f"The task loads, and its smallest size is {rules.min_size}.")]
        found += await asyncio.gather(*attempts, *(self._prove_base(name, run) for name in self._settings.bases))
        brief, teams = self._brief(), 2 * affordable(self._settings.budget, self._settings.bank)
        found += [(True, brief), (True, f"The budget finds a new rival for {teams} teams a round. More take longer.")]
        warnings: tuple[str, ...] = ()
        if (question := self._settings.question_of_time()) and self._settings.has_contest:
            found.append((False, question))
        elif question:
            warnings = (f"Before this goes into a contest: {question}",)
        proved, problems = (tuple(text for ok, text in found if ok is wanted) for wanted in (True, False))
        # Teams have been told the bank, so it must outlast a change to the schedule.
        return Findings(proved, problems, brief, settled={"bank": f"{self._settings.bank:f}s"}, warnings=warnings)

    def _brief(self) -> str:
        settings = self._settings
        limits = [(role, settings.limits.for_role(role, settings.bank)) for role in ROLES]
        runs = ", ".join(f"{own.wall:g} s and {wording.size(own.memory)} for a {role}" for role, own in limits)
        return (
            f"A run has {runs}, and each has {settings.bank:g} s for a whole battle. "
            f"A build has {self._build_limits().time:g} s and no network. Bases: {', '.join(settings.bases)}."
        )

    async def _prove(self, whose: str, files: Tree, sizes: Sequence[int], run: Runner) -> tuple[bool, str]:
        try:
            own = await self._build(files, run)
            fights = await asyncio.gather(*(self._fight(run, 0, size, own, own) for size in sizes))
        except (Unbuildable, JudgeError) as error:
            return False, "\n  ".join([f"{whose} programs cannot fight.", *error.args])
        for each in fights:
            if each.fault:
                lines = *trials.explain(each.fault, each.size), *each.fault.trace
                return False, "\n  ".join([f"{whose} programs do not pass its checks.", *lines])
        return True, f"{whose} programs score {', '.join(f'{f.score:g} at size {f.size}' for f in fights)}."

    async def _prove_base(self, name: str, run: Runner) -> tuple[bool, str]:
        """Tells whether a base starts, with a line that says so. It fetches the toolchain, so that no push waits."""
        files = Tree({"Dockerfile": File.of(f"FROM {name}\nCMD true".encode())})
        try:
            image = await Image.of(files, self._settings, self._settings.limits.for_builds())
            if not (built := await run(image)).ok:
                raise Unbuildable(*built.notes)
        except (Unbuildable, JudgeError) as error:
            return False, "\n  ".join([f"The base {name} cannot be used.", *error.args])
        return True, f"The base {image.base} starts."


async def _build_log(images: Mapping[Role, Image], run: Runner) -> Excerpt:
    """Returns what the builds of these programs printed, each under its role."""
    log = Excerpt()
    for role in ROLES:
        if role in images and (own := (await run(images[role])).log).size:
            log = log.then(Excerpt.of(f"{role}:\n".encode(), LOG_SIZE), LOG_SIZE).then(own, LOG_SIZE)
    return log


def _programs(folder: Tree) -> Tree:
    return folder.where(lambda path: path.startswith(("generator/", "solver/")))
