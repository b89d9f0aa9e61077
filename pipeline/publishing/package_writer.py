"""Writes a CLICS contest package: the event feed, a file for each endpoint, and each submission's source."""

import asyncio
import gc
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TextIO

from pipeline import progress
from pipeline.contest.challenges import converted_statement
from pipeline.contest.contest import Contest
from pipeline.kinds.describable import Describable
from pipeline.kinds.jobs import Runner
from pipeline.model.deployments import Deployment
from pipeline.model.errors import BadInput, describe
from pipeline.model.files import Tree
from pipeline.model.spec import ContestSpec
from pipeline.publishing.boards import Boards
from pipeline.publishing.package_statements import Standalone, write_statement
from pipeline.rounds.entries import Entries, UnreadEntry
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.views import clics, package, package_attempts, package_limits
from pipeline.views.package import Json, Package
from pipeline.views.package_attempts import Submitted
from pipeline.views.package_times import times_of

# A repository that is no longer kept open has cycles, so all that was read of it stays until a full collection.
_TEAMS_BETWEEN_COLLECTIONS = 100
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class PackageWriter:
    state: ContestState
    boards: Boards
    version_reader: VersionReader
    entries: Entries
    # It meets the stored conversions of the statements.
    run: Runner
    standalone: Standalone

    async def write(self, target: Path, is_whole: bool) -> None:
        """Makes the folder `target`, or raises BadInput. Unless the results are whole, it calls none of them final."""
        board = await self.boards.for_the_jury()
        # Nothing is awaited in this paragraph, so all is of the board's moment.
        state = self.state
        clock, history, deployments, contest = state.clock, state.history, state.deployments, state.contest
        pushes = {team.id: state.pushes.of(team.id) for team in board.spec.teams}
        columns = {team: row.others for team, row in contest.roster.items()}
        aliases = {} if contest.config.names == "names" else {team: own.alias for team, own in state.logins.items()}

        package_limits.require_fit_settings(board.spec, clock)
        await asyncio.to_thread(package_limits.require_fit_standings, board)
        submitted = await asyncio.to_thread(package_attempts.submitted, board, pushes)
        times = times_of(board, clock, history, [each.push for each in submitted], is_whole)

        # By deployment and task: the kind that read the pushes of that time.
        kinds = {}
        for number, name in sorted({(each.push.deployment, each.challenge) for each in submitted}):
            kinds[number, name] = await self._task(deployments.first_with(name, number), name)
        tasks = {}
        for name in (challenge.name for challenge in board.spec.challenges):
            last = deployments.last_to_judge(name, clock.latest_round) or deployments.latest
            tasks[name] = await self._task(last, name)

        (target / "submissions").mkdir(parents=True)
        by_team: dict[str, list[Submitted]] = {}
        for each in submitted:
            by_team.setdefault(each.push.team, []).append(each)
        # A team at a time, since few repositories are kept open.
        used: dict[str, str] = {}
        for done, own in enumerate(progress.current().through("Writing the sources", by_team.values()), 1):
            used |= await asyncio.to_thread(self._write_sources, own, kinds, target / "submissions")
            if done % _TEAMS_BETWEEN_COLLECTIONS == 0:
                gc.collect()
        progress.current().begin("Writing the statements and the feed")
        files = await self._write_statements(board.spec, contest, deployments.latest, target / "problems")
        view = Package(board, times, columns, aliases, files)
        await asyncio.to_thread(_write_objects, view, tasks, submitted, used, target)

    async def _write_statements(
        self, spec: ContestSpec, contest: Contest, deployment: Deployment, folder: Path
    ) -> dict[str, Json]:
        """Writes each task's statement and attachments, and returns the references to them, by task."""
        found = {}
        for each in (each for each in spec.challenges if each.name in contest.opened):
            statement = await converted_statement(contest.opened[each.name], self.run)
            statement, own = statement.with_limits(deployment.proved[each.name].brief), clics.identifier(each.name)
            found[each.name] = await asyncio.to_thread(
                write_statement, each.title, statement, self.standalone, folder / own
            )
        return found

    async def _task(self, deployment: Deployment, name: str) -> Describable:
        kind = (await self.version_reader.kinds(deployment))[name]
        if not isinstance(kind, Describable):
            raise BadInput(f"A CLICS package knows only tasks, and {name} is, or was, of another kind.")
        return kind

    def _write_sources(
        self, submitted: Sequence[Submitted], kinds: Mapping[tuple[int, str], Describable], folder: Path
    ) -> dict[str, str]:
        """Writes an archive for each submission, and returns the language of each, by its id."""
        languages = {}
        for each in submitted:
            kind = kinds[each.push.deployment, each.challenge]
            entry = self.entries.at(each.push.team, each.push.commit, each.challenge, kind)
            if isinstance(entry, UnreadEntry):
                raise BadInput(f"The source of submission {each.id} cannot be read. {describe(entry.error)}")
            (folder / each.id).mkdir()
            _write_archive(entry, folder / each.id / package_attempts.ARCHIVE)
            languages[each.id] = kind.language_of(entry) or package.NO_LANGUAGE
        return languages


def _write_archive(entry: Tree, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, file in entry.items():
            # A team chose the name. On Windows, a backslash in it would lead to another folder.
            with archive.open(path.replace("\\", "_"), "w") as member:
                member.writelines(file.pieces())


def _write_objects(
    view: Package, tasks: Mapping[str, Describable], submitted: Sequence[Submitted], used: Mapping[str, str], to: Path
) -> None:
    """Writes all the JSON. The feed has each object before any that refers to it, and the true state last."""
    spec, state = view.board.spec, view.state()
    facts = {name: task.facts() for name, task in tasks.items()}
    allowed = {code: extensions for each in facts.values() for code, extensions in each.languages.items()}
    languages = dict.fromkeys(sorted(set(used.values())), ()) | allowed
    single = {"api": package.api(metadata.version("gitdome")), "contest": view.contest(), "state": state}
    for name, value in (single | {"scoreboard": view.scoreboard()}).items():
        (to / f"{name}.json").write_text(f"{_to_json(value)}\n", encoding="utf-8")
    with (to / "event-feed.ndjson").open("w", encoding="utf-8") as file:
        feed = _Feed(file, to)
        feed.tell("contest", None, single["contest"])
        feed.add_all("judgement-types", package_attempts.judgement_types())
        feed.add_all("languages", package.languages(languages))
        feed.add_all("problems", view.problems(facts))
        feed.add_all("groups", view.groups())
        feed.add_all("organizations", view.organizations())
        feed.add_all("teams", view.teams())
        feed.tell("state", None, dict.fromkeys(state) | {"started": state["started"]})
        _add_attempts(feed, submitted, used, spec)
        feed.add_all("awards", view.awards(submitted))
        feed.tell("state", None, state)


@dataclass(frozen=True)
class _Feed:
    """Writes the event feed, and beside it each endpoint's own file, an object at a time."""

    file: TextIO
    folder: Path

    def tell(self, endpoint: str, object_id: str | None, data: Json) -> None:
        self.file.write(f"{_to_json({'type': endpoint, 'id': object_id, 'data': data})}\n")

    def add_all(self, endpoint: str, objects: Iterable[Json]) -> None:
        with self.collection(endpoint) as add:
            for data in objects:
                add(data)

    @contextmanager
    def collection(self, endpoint: str) -> Iterator[Callable[[Json], None]]:
        """Yields a function that adds an object to that endpoint."""
        with (self.folder / f"{endpoint}.json").open("w", encoding="utf-8") as own:
            separator = ""

            def add(data: Json) -> None:
                nonlocal separator
                self.tell(endpoint, data["id"], data)
                own.write(f"{separator}\n{_to_json(data)}")
                separator = ","

            own.write("[")
            yield add
            own.write("\n]\n")


def _add_attempts(feed: _Feed, submitted: Sequence[Submitted], used: Mapping[str, str], spec: ContestSpec) -> None:
    with feed.collection("submissions") as add_submission, feed.collection("judgements") as add_judgement:
        for each in submitted:
            add_submission(submission := package_attempts.submission(each, used[each.id], spec))
            if each.judgement_type:
                add_judgement(package_attempts.judgement(each, submission, spec))
