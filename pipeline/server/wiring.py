"""Puts the server together from its parts. It opens everything in order, and closes it in reverse."""

import asyncio
import logging
import resource
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.background import BackgroundTasks
from pipeline.gateway.addresses import Addresses
from pipeline.grading.grader import Grader
from pipeline.jury.desk import JuryDesk
from pipeline.model import zones
from pipeline.model.errors import BadInput
from pipeline.model.state_folder import StateFolder
from pipeline.repos import versions
from pipeline.repos.teams import TeamRepos
from pipeline.repos.watcher import watching_refs
from pipeline.server import databases, host
from pipeline.server.bind_address import Address
from pipeline.server.executors import GradingOptions
from pipeline.server.gateway_parts import GatewayParts
from pipeline.server.launch import Launch, report_problems
from pipeline.server.listeners import Listeners
from pipeline.server.packer import keep_large_files_packed, keep_packed
from pipeline.server.parts import CONVERTING, Base, JuryParts, PublishingParts, PushParts, RoundParts, SubmissionParts
from pipeline.server.replay_budget import keep_to_budget
from pipeline.server.statements import Statements
from pipeline.server.website import Website
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.version_reader import VersionReader
from pipeline.statements.library import StatementLibrary
from pipeline.store import disk
from pipeline.store import folder as state_folder
from pipeline.store.attachments import AttachmentStore
from pipeline.store.questions import QuestionStore
from pipeline.store.results import StoredResults
from pipeline.store.sessions import SessionStore
from pipeline.store.signups import SignupStore

# What runs beside the server once it is up: the demo's teams, or the lines that say where it is.
Companion = Callable[[ContestState, JuryDesk, Addresses], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Options:
    """The options of `dome serve`."""

    address: Address
    grading: GradingOptions = field(default_factory=GradingOptions)
    mongo: str | None = None
    publish: str | None = None


def serve(folder: Path, options: Options, companion: Companion) -> None:
    """Runs the contest in that folder until a signal stops it."""
    host.share_one_heap()
    host.check_programs()
    # Each waiting push holds several descriptors.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with suppress(asyncio.CancelledError):
        asyncio.run(_serve(folder.resolve(), options, companion))


async def _serve(folder: Path, options: Options, companion: Companion) -> None:
    """Opens what the server runs on: the state folder, the sockets, the sandbox, the database and the grader."""
    host.cancel_on_signals()
    host.await_children_without_threads()
    paths = StateFolder.of(folder)
    disk.require_room(paths.root if paths.root.exists() else folder)
    async with AsyncExitStack() as stack:
        launch = Launch(folder, paths, stack.enter_context(state_folder.hold(paths)), VersionReader(paths.contest))
        versions.equip(paths.contest, paths.shared)
        if not paths.ledger.exists():
            await launch.read_head()  # A broken contest is refused before anything is fetched or started.
        listeners = Listeners(options.address, paths, stack)
        pool = await asyncio.to_thread(stack.enter_context, host.sandboxes([folder]))
        if options.address.is_for_other_machines and not pool.cgroup:
            raise BadInput(
                f"Serving other machines needs a cgroup to hold teams' code to its limits. {host.CGROUP_FIX}"
            )
        db = await stack.enter_async_context(databases.opened(paths, options.mongo))
        executor = await stack.enter_async_context(options.grading.executor(pool, paths))
        queries = await stack.enter_async_context(aclosing(BackgroundTasks()))
        attachments = AttachmentStore(paths.attachments, paths.staging)
        grader = stack.enter_context(closing(Grader(executor, StoredResults(db, queries), attachments.put)))
        converting = await stack.enter_async_context(aclosing(BackgroundTasks()))
        statements = Statements(StatementLibrary(grader.runner(CONVERTING), converting))
        site = Website(folder, paths, options.publish, attachments.read)
        setup, has_new_version = await launch.choose_version(db, grader, statements)
        state, faults = await ContestState.load(db, launch.version_reader), Faults()
        _stamp_log_in(lambda: state.deployment.spec.timezone)
        base = Base(
            folder=folder,
            paths=paths,
            addresses=listeners.addresses,
            db=db,
            repos=TeamRepos(paths),
            attachments=attachments,
            grader=grader,
            version_reader=launch.version_reader,
            statements=statements,
            site=site,
            setup=setup,
            state=state,
            tasks=await stack.enter_async_context(aclosing(BackgroundTasks(faults.record_background_failure))),
            faults=faults,
        )
        jury = await _run_contest(base, listeners, has_new_version, stack)
        base.tasks.start(companion(state, jury, listeners.addresses))
        await asyncio.get_running_loop().create_future()


async def _run_contest(base: Base, listeners: Listeners, has_new_version: bool, stack: AsyncExitStack) -> JuryDesk:
    """Makes the parts from the bottom up, and goes on from wherever the contest was. Returns the jury's desk."""
    db, tasks, faults, theme_edited = base.db, base.tasks, base.faults, asyncio.Event()
    await stack.enter_async_context(base.site.running(theme_edited.set))
    rounds = RoundParts(base)
    submissions, publishing = SubmissionParts(base, rounds), PublishingParts(base, rounds)
    questions, invitation = await QuestionStore(db).all(), await SignupStore(db).invitation()
    jury = JuryParts(base, rounds, submissions, publishing, questions, invitation)
    pushes = PushParts(base, rounds, submissions, publishing, jury)
    gateway = GatewayParts(base, rounds, submissions, publishing, jury, pushes, await SessionStore(db).all())

    # The pushes that arrived before the stop must be known before the clock can close their round.
    await rounds.recover()
    gateway.push_queue.recover()
    await rounds.timekeeper.count_downtime(has_new_version)
    tasks.start(rounds.timekeeper.run())
    await publishing.publisher.publish()

    await pushes.start()
    rounds.start()
    publishing.start(theme_edited)
    jury.start()
    submissions.start()
    tasks.start(gateway.sessions.end_those_of_removed_teams())
    tasks.start(keep_packed(base.paths, faults))
    tasks.start(keep_large_files_packed(base.paths, faults))
    tasks.start(keep_to_budget(base.attachments, publishing.boards, faults))
    from_thread = asyncio.get_running_loop().call_soon_threadsafe
    stack.enter_context(watching_refs(base.paths, lambda team: from_thread(pushes.moved_refs.check_soon, team)))

    await listeners.open(gateway.hooks.answer, gateway.commands, gateway.web, tasks)
    stack.enter_context(gateway.push_queue.running())
    host.tell(*await pushes.deploying.resume())
    if not has_new_version:
        tasks.start(faults.retry_or_record("tell the teams of new versions", pushes.deploying.follow_the_host))
    if base.state.clock.round:
        tasks.start(report_problems(base.grader, base.state.contest))
    return jury.desk


def _stamp_log_in(zone: Callable[[], str]) -> None:
    """From now on, the log's lines have the time of the zone that `zone` names, and not the server's."""
    for handler in logging.getLogger().handlers:
        if handler.formatter:
            handler.formatter.converter = lambda time: zones.local(time or 0, zone()).timetuple()
