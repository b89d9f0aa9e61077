"""The arena kind: a push spars with the house bot, and a round is a tournament."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from pipeline.kinds.arena import report, viewers
from pipeline.kinds.arena.bots import Practice, is_started
from pipeline.kinds.arena.check import check
from pipeline.kinds.arena.games import NOT_THE_DESIGN, GameSource
from pipeline.kinds.arena.match import Match
from pipeline.kinds.arena.rounds import Round
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.at_home import AtHome, commands_of, installed, version_commands_of
from pipeline.kinds.evidence import KEPT, KEPT_AGAIN, TestData, evidence_of
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.playable import Contender, PlayedMatch
from pipeline.kinds.preparations import Preparation
from pipeline.kinds.programs import Compiler, MissingToolchain, Program, Unbuildable
from pipeline.kinds.protocol import Findings, RoundInput, RoundResult, build_error
from pipeline.kinds.uploads import Upload, counted
from pipeline.model.displays import Viewer
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult, Grade, Outcome, Verdict


class Arena:
    """The `Kind` of an arena challenge: its game, its house bot and its settings."""

    def __init__(self, files: Tree, settings: ArenaSettings, languages: Mapping[str, Language]) -> None:
        self._files, self._settings, self._source = files, settings, GameSource(files, settings)
        self._compiler = Compiler(languages, settings.pinned, settings.limits.for_builds())
        self._viewer_files = viewers.viewer_files(files, settings.viewer) if settings.viewer else Tree()
        self._starter = files.where(lambda path: not path.startswith("house/"))

    @cached_property
    def _practice(self) -> Practice:
        """The game with its house bot. It is made on first use, since toolchains are fetched after the opening."""
        game, settings = self._source.game(self._compiler), self._settings
        return Practice(game, self._compiler, self._files.under("house"), settings.players[0], settings.entry)

    def starter(self) -> Tree:
        return self._starter

    @cached_property
    def viewer(self) -> Viewer | None:
        return viewers.packed(self._viewer_files) if self._viewer_files else None

    def preparations(self) -> Iterable[Preparation]:
        return self._compiler.preparations(self._compiler.languages)

    def at_home(self) -> AtHome:
        compiler = self._practice.compiler
        languages = installed(compiler, compiler.languages)
        commands = commands_of(languages, "bot", self._settings.limits.for_tests())
        play = "Play two bots, on Linux with gitdome installed", "dome match . BOT BOT"
        return AtHome(version_commands_of(languages), (*commands, play))

    def entry(self, folder: Tree) -> Upload:
        """Returns a team's upload, in which a file of the starter's counts only if the bot names it.

        The upload is empty if the team has added no file, and has changed none that counts.
        """
        files = folder.where(lambda path: not path.startswith((".", *self._source.kept_from_bots)))
        own = counted(files, self._is_given)
        if all(path in self._starter for path in files) and all(own[path] == self._starter[path] for path in own):
            return Upload(Tree(), Tree())
        return Upload(own, files)

    def _is_given(self, path: str) -> bool:
        """Tells whether a file is the organiser's. A team that has not merged may still have kits that are gone."""
        return (path in self._starter or path.startswith(NOT_THE_DESIGN)) and not is_started(path, self._settings.entry)

    def _upload(self, entry: Tree) -> Upload:
        """Returns an entry as an upload. Unless it is one already, it is taken for a team's whole folder."""
        return entry if isinstance(entry, Upload) else self.entry(entry)

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        try:
            bot = await self._practice.build(self._upload(entry).folder, run)
        except Unbuildable as error:
            return build_error(error.args, error.log)
        sizes = sorted(set(self._settings.players))
        tables = await asyncio.gather(*(self._practice.spar(bot, run, size) for size in sizes))
        outcomes = list(map(report.of_sparring, tables))
        outcome = next((each for each in outcomes if each.verdict is not Verdict.ACCEPTED), outcomes[0])
        tests = (report.as_case(played, seat, KEPT) for table in tables for seat, played in enumerate(table))
        return replace(outcome, evidence=evidence_of((await bot.build.through(run)).log, tests))

    async def run_again(self, entry: Tree, test: str, run: Runner) -> CaseResult | None:
        seats = {report.test_name(seat, size): (seat, size) for size in self._settings.players for seat in range(size)}
        if test not in seats:
            return None
        try:
            bot = await self._practice.build(self._upload(entry).folder, run)
        except Unbuildable as error:
            return CaseResult(test, Verdict.BUILD_ERROR, notes=error.args)
        seat, size = seats[test]
        played = await run(self._practice.match(bot, await self._practice.house(run), seat, size))
        return report.as_case(played, seat, KEPT_AGAIN)

    def test_data(self, test: str) -> TestData | None:
        """Returns None, since a match has no files."""
        return None

    async def on_round(self, round_input: RoundInput, run: Runner) -> RoundResult:
        result = await Round(self._settings, self._practice, self._upload, round_input, run).play()
        viewer = await asyncio.to_thread(lambda: self.viewer)
        return replace(result, displays=(*result.displays, viewer)) if viewer else result

    async def against_field(self, final: RoundInput, team: str, entry: Tree, run: Runner) -> Outcome:
        return await Round(self._settings, self._practice, self._upload, final, run).place(team, entry)

    async def play(
        self, contenders: Sequence[Contender], seed: int, run: Runner, is_timed: bool
    ) -> tuple[PlayedMatch, dict[str, Sequence[str]]]:
        fewest, most = self._settings.players
        if not fewest <= len(contenders) <= most:
            raise BadInput(f"This game is for {fewest if fewest == most else f'{fewest} to {most}'} bots.")
        errors: dict[str, Sequence[str]] = {}

        async def build(contender: Contender) -> Program | None:
            try:
                files = contender.files.where(lambda path: not path.startswith(self._source.kept_from_bots))
                return await self._practice.build(files, run, contender.main)
            except Unbuildable as error:
                errors[contender.name] = error.args
            except MissingToolchain as error:
                raise BadInput(str(error)) from None
            return None

        programs = tuple(await asyncio.gather(*map(build, contenders)))
        names = tuple(contender.name for contender in contenders)
        return await run(Match(replace(self._practice.game, is_timed=is_timed), programs, names, seed)), errors

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        points = self._settings.points
        files, main = (source, min(source)) if single_file else (self.entry(source).folder, None)
        try:
            bot = await self._practice.build(files, run, main)
        except Unbuildable as error:
            return Grade(Verdict.BUILD_ERROR, Fraction(0), points, (), error.args)
        matches = await self._practice.spar(bot, run)
        outcome = report.of_sparring(matches)
        own = ((seat, played.players[seat]) for seat, played in enumerate(matches))
        tests = tuple(CaseResult(f"seat {n}", p.verdict, p.seconds, (p.reason,) if p.reason else ()) for n, p in own)
        return Grade(outcome.verdict, points * outcome.fraction, points, tests, (outcome.summary,))

    async def check(self, run: Runner, thorough: bool) -> Findings:
        return await check(self._practice, self._files.under("kits"), self._settings, run, thorough)
