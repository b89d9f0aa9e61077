"""An arena's part in a contest's round: from the teams' entries and the last state to marks, displays and the next."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from pipeline.kinds.arena import report
from pipeline.kinds.arena.bots import Practice
from pipeline.kinds.arena.bouts import Seats
from pipeline.kinds.arena.ratings import marks
from pipeline.kinds.arena.recording import RecordedMatch, files_of
from pipeline.kinds.arena.schedules import ENOUGH
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.state import Meeting, State, count
from pipeline.kinds.arena.tournaments import LARGEST_ROUND_ROBIN, Tournament, system_of
from pipeline.kinds.jobs import Runner
from pipeline.kinds.playable import PlayedMatch
from pipeline.kinds.programs import Program
from pipeline.kinds.protocol import RoundInput, RoundResult, judge_error
from pipeline.kinds.rivals import build_entries, for_each, placed, stamp, uncounted
from pipeline.kinds.uploads import Upload, counted
from pipeline.model.displays import Block
from pipeline.model.errors import JudgeError, as_judge_error
from pipeline.model.files import File, Tree
from pipeline.model.outcomes import Outcome, Verdict

# About what it takes to start a bot's sandbox, which none of the match's clocks counts.
_START_SECONDS = 0.005


class Round:
    """One round of an arena, from building the bots to marking them. It serves one call of `play` or `place`."""

    def __init__(
        self,
        settings: ArenaSettings,
        practice: Practice,
        read: Callable[[Tree], Upload],
        round_input: RoundInput,
        run: Runner,
    ) -> None:
        self._settings, self._practice, self._read, self._input, self._run = settings, practice, read, round_input, run
        self._start = system_of(settings).start
        self._entries = dict(round_input.entries)
        # The bots that have been built, by the id of their folder.
        self._programs: dict[str, Program] = {}
        self._failures: list[JudgeError] = []
        # The first judge error in each team's matches.
        self._errors: dict[str | None, JudgeError] = {}
        # What each team's seat has cost in each of its matches.
        self._seconds: dict[str, list[float]] = {}
        self._aftermaths: dict[Meeting, report.Aftermath] = {}

    async def play(self) -> RoundResult:
        round_input = self._input
        state = await asyncio.to_thread(State.read, round_input.state)
        uploads = await asyncio.to_thread(self._read_entries)
        await asyncio.to_thread(self._drop_outdated, state)
        to_build = await asyncio.to_thread(self._to_build, state, uploads)
        _, outcomes = await build_entries(to_build, self._build)
        entered = {team: upload for team, upload in uploads.items() if team not in outcomes}
        # A judge error in building it again takes no entry out of the field.
        errors = (team for team, outcome in outcomes.items() if outcome.verdict is Verdict.JUDGE_ERROR)
        entered |= {team: uploads[team] for team in errors if state.holds(team, uploads[team])}
        gone = state.records.keys() - entered.keys()
        await asyncio.to_thread(state.excuse, gone, self._start)
        await asyncio.to_thread(state.admit, entered, self._start)
        await self._learn_manners(state, [team for team, each in state.records.items() if not each.is_settled])
        tournament = Tournament(self._settings, round_input.seed, state, self._rank, round_input.is_final)
        if gone and tournament.rates_all_together():
            state.change(state.records, is_settled=False)
        await tournament.play()
        if self._settings.is_budget_in_time:
            await asyncio.to_thread(state.time_seats, self._seconds)

        def mark() -> dict[str, Outcome]:
            return {team: placed(each) for team, each in marks(state.ratings(), len(round_input.entries)).items()}

        outcomes = await asyncio.to_thread(mark) | outcomes
        outcomes |= {team: self._unjudged(team) for team in tournament.unjudged}
        displays = await self._displays(state, tournament.meetings)
        document = await asyncio.to_thread(state.to_document)
        return RoundResult(outcomes, document, displays, self._failure_for_jury(state))

    async def place(self, team: str, entry: Tree) -> Outcome:
        """Returns the outcome of a late entry in the field that the round has left. It shares a place that it ties."""
        state, upload = await asyncio.to_thread(State.read, self._input.state), self._read(entry)
        _, outcomes = await build_entries({team: upload}, self._build)
        if outcomes:
            return outcomes[team]
        self._entries[team] = upload
        teams = len(self._entries)

        def enter() -> Mapping[str, float]:
            state.dismiss(state.records.keys() - self._entries.keys())
            before = state.ratings()
            state.dismiss({team})
            # The oldest states do not say which entries are copies.
            unknown = [other for other, record in state.records.items() if not record.upload]
            state.admit({each: self._read(self._entries[each]) for each in (*unknown, team)}, self._start)
            return before

        def mark(before: Mapping[str, float]) -> Outcome:
            pool = next(pool for pool in state.pools() if team in pool)
            if equals := [other for other in pool if other != team]:
                return placed(max(map(marks(before, teams).__getitem__, equals)))
            if team in tournament.unjudged:
                return self._unjudged(team)
            return placed(marks(state.ratings(), teams)[team])

        before = await asyncio.to_thread(enter)
        await self._learn_manners(state, [team])
        tournament = Tournament(self._settings, self._input.seed, state, self._rank, True)
        await tournament.place(team)
        return await asyncio.to_thread(mark, before)

    def _read_entries(self) -> dict[str, Upload]:
        uploads = {team: self._read(entry) for team, entry in self._entries.items()}
        self._entries |= uploads
        return uploads

    def _drop_outdated(self, state: State) -> None:
        """Drops the results that a deploy or a rejudge has outdated, and notes in the state what holds now."""
        settings = self._settings
        scale = settings.rating if settings.tournament == "ladder" else settings.tournament
        now = self._stamp_of_the_game(scale)
        is_rejudge = self._input.salt not in ("", state.salt)
        if state.scale not in ("", scale):
            state.records, state.absent = {}, {}
        if is_rejudge or state.game not in ("", now):
            state.tallies, state.shown = {}, []
            state.change(state.records, is_settled=False, manner="")
            if not settings.adds_up_rounds:
                state.change(state.records, played=0)
        elif not state.game and not settings.adds_up_rounds:
            # The oldest states do not say who is settled.
            enough = min(ENOUGH, 2 * (len(state.records) - 1))
            state.change((team for team, each in state.records.items() if each.played >= enough), is_settled=True)
        state.game, state.scale, state.salt = now, scale, self._input.salt or state.salt

    def _stamp_of_the_game(self, scale: str) -> str:
        """Returns a hash of all that a tournament's results depend on, except the teams' bots."""
        settings, game = self._settings, self._practice.game
        # In a game for two the house only spars.
        house = counted(self._practice.house_files).id if settings.players[0] > 2 else ""
        limits = sorted(game.limits.model_dump(exclude_defaults=True, exclude={"stderr"}).items())
        rules = game.configs, limits, game.line_count, settings.players, settings.pinned
        # The configs may name a file, such as a map, that the design's code does not.
        design = counted(game.design | {".configs.json": File.of(game.configs.encode())})
        return stamp(design.id, house, rules, scale)

    def _to_build(self, state: State, uploads: Mapping[str, Upload]) -> dict[str, Upload]:
        """Returns the uploads to build now. A settled one whose folder is unchanged is built only if it has to play."""
        settled = {team: record.entry for team, record in state.records.items() if record.is_settled}
        built = {team for team in settled.keys() & uploads.keys() if uploads[team].folder.id.startswith(settled[team])}
        return {team: each for team, each in uploads.items() if team not in built}

    async def _build(self, upload: Upload) -> Program:
        if upload.folder.id not in self._programs:
            self._programs[upload.folder.id] = await self._practice.build(upload.folder, self._run)
        return self._programs[upload.folder.id]

    async def _program(self, team: str | None) -> Program:
        """Returns a team's built bot, or the house bot for None."""
        return await (self._build(self._read(self._entries[team])) if team else self._practice.house(self._run))

    async def _learn_manners(self, state: State, teams: Collection[str]) -> None:
        """Notes how these teams' bots play the house. Their pushes have played those matches already."""

        async def learn(team: str) -> None:
            with suppress(JudgeError), as_judge_error():
                matches = await self._practice.spar(await self._program(team), self._run)
                state.change([team], manner=stamp([(played.results, played.transcript) for played in matches]))

        await for_each([team for team in teams if not state.records[team].manner], learn)

    async def _play_match(self, seats: Seats, seed: int) -> PlayedMatch:
        """Plays one match. The design is told only the seats, so that nothing that it writes can name a team."""
        programs = tuple([await self._program(team) for team in seats])
        names = tuple(f"Player {seat}" if team else report.HOUSE for seat, team in enumerate(seats))
        return await self._run(RecordedMatch(self._practice.game, programs, names, seed))

    async def _rank(self, seats: Seats, seed: int) -> tuple[int, ...] | None:
        """Plays one match and returns its ranks. After a judge error it notes that, and returns None."""
        try:
            with as_judge_error():
                played = await self._play_match(seats, seed)
                if len(ranks := played.ranks) != len(seats):
                    raise JudgeError(f"The design gave {len(ranks)} ranks for {len(seats)} agents.")
                self._note_aftermath(Meeting(seats, seed, ranks), played)
                self._note_seconds(seats, played)
                return ranks
        except JudgeError as error:
            self._failures.append(error)
            for team in seats:
                self._errors.setdefault(team, error)
            return None

    def _note_aftermath(self, meeting: Meeting, played: PlayedMatch) -> None:
        reasons = tuple(player.reason for player in played.players)
        self._aftermaths[meeting] = report.Aftermath(reasons, files_of(played))

    def _note_seconds(self, seats: Seats, played: PlayedMatch) -> None:
        """Notes what each team's seat cost: its bot's start and turns, and its share of the design's time."""
        shared = _START_SECONDS + played.design_seconds / len(seats)
        for team, player in zip(seats, played.players, strict=False):
            if team:
                self._seconds.setdefault(team, []).append(player.seconds + shared)

    def _unjudged(self, team: str) -> Outcome:
        return judge_error(self._errors.get(team, self._failures[0]))

    def _failure_for_jury(self, state: State) -> str:
        lines = [uncounted(self._failures, "game")]
        if self._settings.tournament == "round_robin" and len(state.records) > LARGEST_ROUND_ROBIN:
            lines.append(
                f"A round robin is for up to {LARGEST_ROUND_ROBIN} bots, so this one is played as a ladder. "
                'Set tournament = "ladder".'
            )
        return " ".join(filter(None, lines))

    async def _displays(self, state: State, meetings: list[Meeting]) -> tuple[Block, ...]:
        async def record(meeting: Meeting) -> None:
            with suppress(JudgeError), as_judge_error():
                # Bots that use chance may not repeat their match.
                if (played := await self._play_match(meeting.seats, meeting.seed)).ranks == meeting.ranks:
                    self._note_aftermath(meeting, played)

        def blocks() -> tuple[Block, ...]:
            best, tallies = report.best_first(state.records, self._input.seed), state.tallies
            if self._settings.adds_up_rounds:
                tallies = {}
                count(tallies, meetings)
            return (
                *report.tables({team: state.records[team].rating for team in best}, meetings, tallies),
                report.ladder(self._settings, state, meetings, best),
                *report.recent([*filter(self._aftermaths.__contains__, earlier), *meetings], self._aftermaths),
            )

        # The state of an earlier release lists its replays, which a field at rest would otherwise be left without.
        earlier = [] if self._settings.adds_up_rounds else state.shown
        state.shown = []
        await for_each(earlier, record)
        return await asyncio.to_thread(blocks)
