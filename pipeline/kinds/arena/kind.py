"""The arena kind: a push spars with the house bot, and a round is a tournament."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from pipeline import bundled
from pipeline.kinds.arena import bots, report
from pipeline.kinds.arena.match import Game, Match
from pipeline.kinds.arena.ratings import Record, share
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.tournaments import Tournament
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import Language
from pipeline.kinds.programs import Compiler, MissingToolchain, Program, Unbuildable
from pipeline.kinds.protocol import Contender, Findings, Format, Heat, HeatResult, build_error
from pipeline.kinds.rivals import build_entries, uncounted
from pipeline.model import wording
from pipeline.model.documents import decode, encode
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.exhibits import Replay
from pipeline.model.files import Tree
from pipeline.model.matches import Played
from pipeline.model.outcomes import CaseResult, Grade, Outcome, Verdict

# The design needs none of these.
_NOT_THE_DESIGN = ("house/", "kits/", "README.md", "challenge.toml")


class Arena:
    def __init__(self, files: Tree, settings: ArenaSettings, languages: Mapping[str, Language]) -> None:
        if "design.py" not in files:
            raise BadInput("design.py is missing. Add it: `dome new arena NAME` makes one to start from.")
        self._files, self._settings = files, settings
        self._compiler = Compiler(languages, settings.toolchain, settings.limits.for_builds())
        design = files.where(lambda path: not path.startswith(_NOT_THE_DESIGN))
        # TOML's decimals and dates, as a design would get them from JSON.
        configs = json.dumps(
            settings.configs, default=lambda value: float(value) if hasattr(value, "as_tuple") else str(value)
        )
        self._game = Game(design, configs, settings.limits, settings.line_count)
        self._starter = files.where(lambda path: not path.startswith("house/"))

    def starter(self) -> Tree:
        return self._starter

    def entry(self, folder: Tree) -> Tree:
        """As at home, a bot may use what we gave it. But that alone is no bot."""
        files = folder.where(lambda path: not path.startswith("."))
        return Tree({}) if all(path in self._starter for path in files) else files

    async def _build(self, files: Tree, run: Runner, main: str | None = None) -> Program:
        program = bots.bot(self._compiler, files, main or bots.entry_file(self._compiler, files))
        if not (built := await program.build.through(run)).ok:
            raise Unbuildable(*built.notes)
        return program

    async def _house(self, run: Runner) -> Program:
        try:
            return await self._build(self._files.under("house"), run)
        except Unbuildable as error:
            raise JudgeError("\n  ".join(["The bot in house/ cannot be built.", *error.args])) from None

    async def _spar(self, bot: Program, run: Runner, players: int | None = None) -> list[Played]:
        """Against the house, from each seat."""
        house, seats = await self._house(run), range(players or self._settings.players[0])
        lineups = [[("you", bot) if seat == own else ("house", house) for seat in seats] for own in seats]
        matches = (Match(self._game, tuple(b for _, b in each), tuple(n for n, _ in each), 0) for each in lineups)
        return await asyncio.gather(*map(run, matches))

    async def on_push(self, entry: Tree, run: Runner, counts: bool) -> Outcome:
        try:
            bot = await self._build(entry, run)
        except Unbuildable as error:
            return build_error(error.args)
        tables = await asyncio.gather(*(self._spar(bot, run, size) for size in sorted({*self._settings.players})))
        outcomes = list(map(report.of_sparring, tables))
        return next((each for each in outcomes if each.verdict is not Verdict.ACCEPTED), outcomes[0])

    async def on_round(self, heat: Heat, run: Runner) -> HeatResult:
        programs, outcomes = await build_entries(heat, lambda entry: self._build(entry, run))
        failures: list[JudgeError] = []
        # Its stderr is read by nobody here, and a whole tournament's would fill the database.
        game = replace(self._game, limits=self._game.limits.model_copy(update={"stderr": 0}))

        async def play(seats: tuple[str | None, ...], seed: int) -> Played:
            playing = tuple([programs[team] if team else await self._house(run) for team in seats])
            return await run(Match(game, playing, report.names(seats), seed))

        async def rank(seats: tuple[str | None, ...], seed: int) -> tuple[int, ...] | None:
            try:
                return (await play(seats, seed)).ranks
            except JudgeError as error:
                failures.append(error)
                return None

        state = heat.state or {"records": {}, "idle": {}}
        entries = {team: entry.id for team, entry in heat.entries.items() if team in programs}
        records = decode(dict[str, Record], state["records"])
        tournament = Tournament(self._settings, heat.seed, entries, rank, records, state["idle"])
        try:
            ratings = await tournament.hold()
        except JudgeError as error:
            raise JudgeError(f"{error} {failures[0]}") from None
        if failures and not tournament.meetings:
            raise failures[0]
        # A team with no bot ranks below all, and earns nothing.
        ranks = [-ratings[team] if team in ratings else float("inf") for team in heat.entries]
        outcomes |= {team: report.placed(share(ranks, n)) for n, team in enumerate(heat.entries) if team in ratings}
        played = {team for meeting in tournament.meetings for team in meeting.seats}
        state = {
            "records": {team: encode(record) for team, record in tournament.records.items()},
            "idle": {team: state["idle"].get(team, 0) + 1 for team in entries if team not in played},
        }
        # Looked up again, since all of a tournament's transcripts might not fit in memory.
        replays = [
            Replay(report.names(m.seats), m.ranks, m.seed, (await play(m.seats, m.seed)).transcript)
            for m in report.to_replay(ratings, tournament.meetings)
        ]
        exhibits = (*report.tables(ratings, tournament.meetings), *replays)
        return HeatResult(outcomes, state, exhibits, uncounted(failures, "game"))

    async def play(
        self, contenders: Sequence[Contender], seed: int, run: Runner, is_timed: bool
    ) -> tuple[Played, dict[str, Sequence[str]]]:
        fewest, most = self._settings.players
        if not fewest <= len(contenders) <= most:
            raise BadInput(f"This game is for {fewest if fewest == most else f'{fewest} to {most}'} bots.")
        errors: dict[str, Sequence[str]] = {}

        async def build(contender: Contender) -> Program | None:
            try:
                return await self._build(contender.files, run, contender.main)
            except Unbuildable as error:
                errors[contender.name] = error.args
            except MissingToolchain as error:
                raise BadInput(str(error)) from None
            return None

        programs = tuple(await asyncio.gather(*map(build, contenders)))
        names = tuple(contender.name for contender in contenders)
        return await run(Match(replace(self._game, is_timed=is_timed), programs, names, seed)), errors

    async def grade(self, source: Tree, single_file: bool, run: Runner) -> Grade:
        points = self._settings.points
        try:
            bot = await self._build(
                source if single_file else self.entry(source), run, min(source) if single_file else None
            )
        except Unbuildable as error:
            return Grade(Verdict.BUILD_ERROR, Fraction(0), points, (), error.args)
        matches = await self._spar(bot, run)
        outcome = report.of_sparring(matches)
        own = ((seat, played.players[seat]) for seat, played in enumerate(matches))
        tests = tuple(CaseResult(f"seat {n}", p.verdict, p.seconds, (p.reason,) * bool(p.reason)) for n, p in own)
        return Grade(outcome.verdict, points * outcome.fraction, points, tests, (outcome.summary,))

    async def check(self, run: Runner, thorough: bool) -> Findings:
        limits, (fewest, most) = self._settings.limits, self._settings.players
        brief = f"{limits.time:g} s a turn, {limits.bank:g} s in the bank, and {wording.size(limits.memory)}."
        trials = [("house", self._files.under("house"), size) for size in sorted({fewest, most})]
        trials += [(f"kits/{name}", kit, fewest) for name, kit in self._files.under("kits").by_folder().items()]

        async def attempt(name: str, files: Tree, size: int) -> tuple[bool, str]:
            try:
                matches = await self._spar(await self._build(files, run), run, size)
            except MissingToolchain as error:
                return name != "house", f"{name}/ was not tried. {error}"
            except (Unbuildable, JudgeError) as error:
                return False, "\n  ".join([f"{name}/ cannot play.", *error.args])
            if fault := next((p for played in matches for p in played.players if p.reason), None):
                return False, "\n  ".join(
                    [f"With {name}/, a bot was terminated. {fault.reason}", *wording.ends(fault.log)]
                )
            turns = max(played.turns for played in matches)
            return True, f"{name}/ plays {size} seats, up to {turns} turns, {report.of_sparring(matches).summary}."

        found = await asyncio.gather(*(attempt(*trial) for trial in (trials if thorough else trials[:1])))
        # With a broken house or design, every other line would only say the same.
        found = found if found[0][0] else found[:1]
        return Findings(tuple(text for ok, text in found if ok), tuple(text for ok, text in found if not ok), brief)


FORMAT = Format(
    looks="a design.py",
    recognises=lambda files: "design.py" in files,
    settings=ArenaSettings,
    manifests=lambda files: {},
    open=Arena,
    scaffold=bundled.CHALLENGES / "rps",
    has_rivals=True,
)
