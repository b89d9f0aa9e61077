"""`dome serve`: opens everything in order, and closes it in reverse."""

import asyncio
import resource
import signal
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from pipeline.cli import host, jury, lookup, terminal
from pipeline.cli.executors import Grading
from pipeline.cli.listening import Address
from pipeline.cli.opening import Opening
from pipeline.cli.website import Website
from pipeline.gateway import desk, hooks, sockets
from pipeline.gateway.access import Access, is_loopback
from pipeline.gateway.smart_http import SmartHttp
from pipeline.gateway.web import application
from pipeline.grading.grader import Grader
from pipeline.model import wording
from pipeline.model.errors import BadInput
from pipeline.model.state import State
from pipeline.repos.teams import TeamRepos
from pipeline.repos.watcher import watching_refs
from pipeline.rounds.live import Live, go_live
from pipeline.rounds.loops import Tasks
from pipeline.store import database, folder, mongod
from pipeline.store.contests import Contests
from pipeline.store.results import StoredResults

# Runs beside the server, once it is up.
Companion = Callable[[Live, Access], Coroutine[Any, Any, None]]
Answer = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


@dataclass(frozen=True)
class Options:
    address: Address
    grading: Grading = field(default_factory=Grading)
    mongo: str | None = None
    publish: str | None = None


def run(contest: Path, options: Options, companion: Companion | None = None) -> None:
    lookup.require_contest(contest)
    host.check_programs()
    terminal.show_log()
    # Each waiting push holds several descriptors.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with suppress(asyncio.CancelledError):
        asyncio.run(_serve(contest.resolve(), options, companion or partial(_announce, options.address)))


async def _serve(path: Path, options: Options, companion: Companion) -> None:
    address, mongo = options.address, options.mongo
    loop, main = asyncio.get_running_loop(), asyncio.current_task()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if main and signal.getsignal(number) is not signal.SIG_IGN:
            loop.add_signal_handler(number, lambda: main.cancelling() or main.cancel())
    state, tls = State.of(path), address.tls()
    async with AsyncExitStack() as stack:
        opening = Opening(path, state, stack.enter_context(folder.hold(state)))
        if not state.ledger.exists():
            _ = opening.head  # A broken contest is refused before anything is fetched or started.
        desk_socket = stack.enter_context(sockets.listen(state.run / desk.SOCKET))
        http_socket = stack.enter_context(address.bind())

        pool = await asyncio.to_thread(stack.enter_context, host.sandboxes([path]))
        if address.is_for_other_machines and not pool.cgroup:
            raise BadInput(
                f"Serving other machines needs a cgroup to hold teams' code to its limits. {host.CGROUP_FIX}"
            )
        if not mongo:
            await asyncio.to_thread(host.fetch, mongod.PACKAGES)
            mongo = await stack.enter_async_context(mongod.private_server(state.database))
        db = await stack.enter_async_context(database.connect(mongo))
        executor = await stack.enter_async_context(options.grading.executor(pool, state))
        grader = stack.enter_context(closing(Grader(executor, StoredResults(db))))
        contest, setup = await opening.open(db, grader)

        access = Access(address.handed_out(http_socket), await Contests(db).tokens(contest.terms))
        tasks = await stack.enter_async_context(aclosing(Tasks()))
        site = Website(path, state, options.publish)
        await stack.enter_async_context(site.running(lambda: live.publisher.rebuild()))
        live = await go_live(
            contest, setup, state, db, grader, tasks=tasks, write_site=site.write, address=access.receipt_url
        )
        stack.enter_context(watching_refs(state.teams, lambda team: loop.call_soon_threadsafe(live.intake.audit, team)))

        async def credentials() -> list[dict[str, str]]:
            return [{"team": team, "url": access.clone_url(team)} for team in access.tokens]

        commands = {"start": live.start, "round": live.close_round, "status": live.status, "credentials": credentials}
        for answer, sock in (
            (partial(hooks.answer_hook, live.intake), sockets.listen(state.run / hooks.SOCKET)),
            (partial(desk.answer_desk, commands), desk_socket),
        ):
            server = await asyncio.start_unix_server(partial(_take_call, tasks, answer), sock=sock, backlog=1024)
            stack.callback(server.close)
        git = SmartHttp(access, TeamRepos(state), contest.push.upload_size)
        http = web.AppRunner(
            application(state.site, git, live.intake.feedback.page), access_log=None, shutdown_timeout=1
        )
        await http.setup()
        stack.push_async_callback(http.cleanup)
        await web.SockSite(http, http_socket, ssl_context=tls, backlog=1024).start()

        tasks.start(companion(live, access))
        await loop.create_future()


def _take_call(tasks: Tasks, answer: Answer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    async def call() -> None:
        with closing(writer):
            await answer(reader, writer)

    tasks.start(call())


async def _announce(address: Address, live: Live, access: Access) -> None:
    terms, report = live.scheduler.terms, await live.status()
    counts = f"{wording.count(len(terms.teams), 'team')}, {wording.count(len(terms.challenges), 'challenge')}"
    terminal.say(f"{terms.title}: {counts}, version {report['version'][:7]}.", f"Scoreboard: {access.url}")
    if not is_loopback(address.host) and not address.certificate:
        terminal.say("Other machines get only the scoreboard: git needs --certificate, or a proxy with TLS and --url.")
    terminal.say(jury.describe_clock(report), "`dome credentials` prints each team's address. Ctrl-C stops the server.")
