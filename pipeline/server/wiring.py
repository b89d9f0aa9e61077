"""The one place that puts the server together. It opens everything in order, and closes it in reverse."""

import asyncio
import logging
import resource
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, aclosing, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.background import BackgroundTasks
from pipeline.gateway.access import Access
from pipeline.gateway.addresses import Addresses
from pipeline.gateway.desk.frame import DeskFrame
from pipeline.gateway.desk.log import LogPage
from pipeline.gateway.desk.overview import OverviewPage
from pipeline.gateway.desk.questions import QuestionsPage
from pipeline.gateway.desk.rejudge import RejudgePage
from pipeline.gateway.desk.signups import SignupsPage
from pipeline.gateway.desk.submission import SubmissionPage
from pipeline.gateway.desk.submission_list import SubmissionListPage
from pipeline.gateway.desk.teams import TeamPages
from pipeline.gateway.git_processes import GitProcesses
from pipeline.gateway.hooks import Hooks
from pipeline.gateway.jury_routes import JuryRoutes
from pipeline.gateway.jury_site import JurySite
from pipeline.gateway.matches_page import MatchesPage
from pipeline.gateway.page_frame import PageFrame
from pipeline.gateway.page_renderer import PageRenderer
from pipeline.gateway.push_queue import PushQueue
from pipeline.gateway.reception import Reception
from pipeline.gateway.sessions import Sessions
from pipeline.gateway.sign_in import SignInRoutes
from pipeline.gateway.sign_up import SignUpRoutes
from pipeline.gateway.signup_commands import SignupCommands
from pipeline.gateway.statement_page import StatementPage
from pipeline.gateway.submission_commands import SubmissionCommands
from pipeline.gateway.team_desk import TeamDesk
from pipeline.gateway.team_page import TeamPage
from pipeline.gateway.visitors import Visitors
from pipeline.gateway.web import Web
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.jury.desk import JuryDesk
from pipeline.jury.overruling import Overruling
from pipeline.jury.questions import Questions
from pipeline.jury.rejudging import Rejudging
from pipeline.jury.signups import Signups
from pipeline.model import zones
from pipeline.model.errors import BadInput
from pipeline.model.state_folder import StateFolder
from pipeline.publishing.boards import Boards
from pipeline.publishing.exports import Exporter
from pipeline.publishing.fix_prover import FixProver
from pipeline.publishing.ledger_writer import LedgerWriter
from pipeline.publishing.package_writer import PackageWriter
from pipeline.publishing.publisher import Publisher
from pipeline.publishing.rivalries import Rivalries
from pipeline.publishing.unfinished import Unfinished
from pipeline.pushes.deploy_refusals import DeployRefusals
from pipeline.pushes.deploying import Deploying
from pipeline.pushes.feedback import Feedback
from pipeline.pushes.intake import Intake
from pipeline.pushes.moved_refs import MovedRefs
from pipeline.pushes.news import News
from pipeline.pushes.receipts import ReceiptIssuer
from pipeline.pushes.spool import Spool
from pipeline.repos import versions
from pipeline.repos.ledger import Ledger
from pipeline.repos.teams import TeamRepos
from pipeline.repos.watcher import watching_refs
from pipeline.rounds.attempts import Attempts
from pipeline.rounds.challenge_judge import ChallengeJudge
from pipeline.rounds.deployment_writer import DeploymentWriter
from pipeline.rounds.entries import Entries
from pipeline.rounds.judge import Judge
from pipeline.rounds.known_attempts import KnownAttempts
from pipeline.rounds.lineups import Lineups
from pipeline.rounds.live import LiveStatuses
from pipeline.rounds.pending import Pending
from pipeline.rounds.rehearser import Rehearser
from pipeline.rounds.scheduler import Scheduler
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.server import databases, host
from pipeline.server.bind_address import Address
from pipeline.server.dump_writer import DumpWriter
from pipeline.server.executors import GradingOptions
from pipeline.server.launch import Launch, prepare, report_problems
from pipeline.server.listeners import Listeners
from pipeline.server.packer import keep_large_files_packed, keep_packed
from pipeline.server.replay_budget import keep_to_budget
from pipeline.server.statement_documents import standalone
from pipeline.server.statements import Statements, StatementsInForce
from pipeline.server.website import Website
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.mailbox import Mailbox
from pipeline.state.version_reader import VersionReader
from pipeline.statements.library import StatementLibrary
from pipeline.store import disk
from pipeline.store import folder as state_folder
from pipeline.store.attachments import AttachmentStore
from pipeline.store.contests import ContestStore
from pipeline.store.database import Database
from pipeline.store.drafts import DraftStore
from pipeline.store.evidence import EvidenceStore
from pipeline.store.logins import LoginStore
from pipeline.store.notices import NoticeStore
from pipeline.store.questions import QuestionStore
from pipeline.store.receipts import ReceiptStore
from pipeline.store.results import StoredResults
from pipeline.store.rounds import RoundStore
from pipeline.store.sessions import SessionStore
from pipeline.store.signups import SignupStore
from pipeline.store.submissions import SubmissionStore
from pipeline.submissions.examining import Examiner
from pipeline.submissions.hidden_tests import HiddenTests
from pipeline.submissions.index import SubmissionIndex
from pipeline.submissions.listing import Submissions
from pipeline.submissions.records import Records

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
        site = Website(folder, paths, options.publish, attachments.read)
        await _run_contest(launch, db, grader, attachments, listeners, site, companion, stack)
        await asyncio.get_running_loop().create_future()


async def _run_contest(
    launch: Launch,
    db: Database,
    grader: Grader,
    attachments: AttachmentStore,
    listeners: Listeners,
    site: Website,
    companion: Companion,
    stack: AsyncExitStack,
) -> None:
    """Makes each part of the server from the bottom up, and then goes on from wherever the contest was."""
    folder, paths, reader, addresses = launch.folder, launch.paths, launch.version_reader, listeners.addresses
    converting = grader.runner(JobRequest(Urgency.PUSH, "/statements"))
    library = StatementLibrary(converting, await stack.enter_async_context(aclosing(BackgroundTasks())))
    statements = Statements(library)
    setup, has_new_version = await launch.choose_version(db, grader, statements)
    contests, receipts, rounds, repos = ContestStore(db), ReceiptStore(db), RoundStore(db), TeamRepos(paths)
    state, faults = await ContestState.load(db, reader), Faults()
    _stamp_log_in(lambda: state.deployment.spec.timezone)
    tasks = await stack.enter_async_context(aclosing(BackgroundTasks(faults.record_background_failure)))
    settling, rounds_lock, theme_edited = asyncio.Lock(), asyncio.Lock(), asyncio.Event()
    await stack.enter_async_context(site.running(theme_edited.set))

    mailbox = Mailbox(state, NoticeStore(db), faults)
    await mailbox.recall()

    # Rounds.
    writer = DeploymentWriter(db, repos, reader, setup.welcome, statements.for_repositories)
    timekeeper = Timekeeper(state, contests, writer, faults, lambda: issuer.last_number())
    issuer: ReceiptIssuer = ReceiptIssuer(state, timekeeper, receipts, repos, faults)
    entries, evidence = Entries(repos), EvidenceStore(db, tasks)
    attempts = Attempts(reader, entries, KnownAttempts(state.pushes), grader, evidence)
    challenge_judge = ChallengeJudge(Lineups(reader, entries, state.pushes, setup.seed), grader)
    judge = Judge(challenge_judge, attempts)
    pending = Pending(state, attempts, receipts, tasks, faults, mailbox)
    scheduler = Scheduler(state, timekeeper, judge, pending, rounds, faults, issuer.wait_for_stamps, settling)
    rehearser = Rehearser(state, challenge_judge, tasks, faults)

    # Submissions.
    live, submission_store = LiveStatuses(state, attempts.known), SubmissionStore(db)
    index = SubmissionIndex(
        state, submission_store, reader, entries, issuer.last_number, issuer.landing, receipts.wait_for_replies
    )
    submissions = Submissions(state, index, submission_store, attempts.known, live.now)
    examiner = Examiner(state, reader, entries, grader, evidence, setup.seed)
    records = Records(state, submissions, reader, examiner)
    hidden_tests = HiddenTests(state, submissions, reader, examiner, tasks)

    # Publishing.
    in_force = StatementsInForce(statements, state, setup.public_statements)
    boards = Boards(
        state, rounds, live.now, attempts.known.sources, live.before_hidden_overrules, in_force.whole, in_force.public
    )
    rivalries = Rivalries(state, boards.results, boards.shown_results)
    ledger_writer = LedgerWriter(state, boards, rounds, receipts, Ledger(paths.ledger), setup.seed, rounds_lock)
    publisher = Publisher(state, boards, ledger_writer, site.write, rehearser.rehearse_soon, faults)
    proving = grader.runner(JobRequest(Urgency.LATER, "/firsts"))
    fix_prover = FixProver(
        state, boards, reader, entries, proving, faults, publisher.until_published, publisher.rebuild
    )
    unfinished = Unfinished(state, boards, reader, entries, issuer.landing, live.unjudged)
    package_writer = PackageWriter(state, boards, reader, entries, converting, standalone)
    exporter = Exporter(state, boards, reader, entries, unfinished, package_writer)
    dumps = DumpWriter(db, exporter, timekeeper, issuer, settling)

    # The jury.
    questions = Questions(QuestionStore(db), await QuestionStore(db).all())
    drafts, locks = DraftStore(db), (settling, rounds_lock)
    rejudging = Rejudging(
        state, timekeeper, judge, attempts, pending, contests, rounds, drafts, tasks, faults, mailbox, *locks
    )
    overruling = Overruling(state, timekeeper, submissions, rejudging, pending, tasks, faults)
    signup_store, code = SignupStore(db), await SignupStore(db).invitation()
    signups = Signups(state, timekeeper, writer, repos, signup_store, faults, rehearser.rehearse_push, code)
    jury = JuryDesk(
        state,
        timekeeper,
        issuer.last_number,
        boards,
        publisher,
        questions,
        rejudging,
        overruling,
        pending,
        receipts,
        LoginStore(db),
        grader,
        faults,
        submissions,
    )

    # Pushes.
    on_graded, where_is = rehearser.rehearse_push, addresses.where_is
    feedback = Feedback(
        state,
        reader,
        entries,
        attempts,
        grader,
        receipts,
        evidence,
        hidden_tests,
        boards,
        rivalries,
        tasks,
        faults,
        on_graded,
        where_is,
    )
    intake = Intake(state, reader, repos, issuer, feedback, News(state, repos, questions.ask, mailbox), tasks)
    moved_refs = MovedRefs(state, timekeeper, repos, issuer, feedback, tasks, faults)
    refusals, prepare_version = DeployRefusals(state, reader, repos, paths.contest), partial(prepare, grader)
    deploying = Deploying(
        state, timekeeper, writer, reader, refusals, attempts, grader, folder, paths.contest, prepare_version, tasks
    )

    # The gateway.
    routes = JuryRoutes(state, jury, addresses, dumps.write, site.slips)
    jury_site = JurySite(state, boards, site.page)
    submission_commands = SubmissionCommands(state, jury, submissions, records, addresses)
    signup_commands = SignupCommands(state, signups, jury, addresses)
    hooks = Hooks(intake, deploying, tasks)
    access, git_processes = Access(state), GitProcesses(state, repos, paths.contest, hooks.open_line)
    spool = Spool(paths.spool)
    push_queue = PushQueue(state, repos, spool, issuer, intake, git_processes, tasks, faults)
    reception = Reception(state, repos, spool, push_queue, git_processes)
    teams = TeamDesk(state, boards, questions, receipts, mailbox, hidden_tests, rivalries)
    sessions = Sessions(state, SessionStore(db), await SessionStore(db).all(), addresses.url, faults)
    visitors = Visitors(access, addresses.takes_tokens, addresses.url)
    renderer = PageRenderer(site.signed_in_page, site.header_version)
    sign_in = SignInRoutes(state, access, visitors, renderer, signups.why_not_open)
    sign_up, frame = SignUpRoutes(state, signups, visitors, renderer, addresses), PageFrame(visitors, renderer)
    desk = DeskFrame(state, questions, tasks)
    pages = [
        *TeamPage(state, teams, submissions, hidden_tests, addresses).pages(),
        StatementPage(state, in_force.whole, in_force.publicity).page(),
        MatchesPage(state, rivalries, attachments.read).page(),
        OverviewPage(state, desk, jury, submissions, jury_site, tasks, folder).page(),
        SubmissionListPage(state, desk, jury, submissions).page(),
        SubmissionPage(state, desk, jury, submissions, records, addresses, tasks).page(),
        QuestionsPage(state, desk, jury, questions).page(),
        *TeamPages(state, desk, jury, boards, submissions).pages(),
        SignupsPage(state, desk, signup_commands).page(),
        RejudgePage(state, desk, jury, rejudging, tasks).page(),
        LogPage(desk, jury).page(),
    ]
    web = Web(
        paths.site,
        sessions,
        visitors,
        sign_in,
        sign_up,
        frame,
        pages,
        git_processes,
        reception,
        teams,
        jury_site,
        addresses.url,
    )

    # A change of state wakes the scheduler, the publisher, the prover, and those that wait on attempts.
    state.subscribe(scheduler.changed, publisher.changed, fix_prover.changed, attempts.changed)

    await issuer.recover()
    push_queue.recover()
    async for number, replies in receipts.replies():
        attempts.known.recall(number, replies)
    await timekeeper.count_downtime(has_new_version)
    tasks.start(timekeeper.run())
    await publisher.publish()
    for receipt in await receipts.ungraded():
        feedback.grade_later(receipt)
    for part in (scheduler, rehearser, publisher, moved_refs):
        tasks.start(part.run())
    tasks.start(rejudging.correct_final_standings())
    tasks.start(overruling.make_corrections())
    tasks.start(pending.retry_on_timer())
    tasks.start(pending.retry_after_deploys())
    tasks.start(pending.judge_what_is_let_in())
    tasks.start(publisher.follow_verdicts())
    tasks.start(fix_prover.follow_rounds())
    tasks.start(publisher.rebuild_when(theme_edited))
    tasks.start(publisher.rebuild_when(library.has_caught_up))
    tasks.start(sessions.end_those_of_removed_teams())
    tasks.start(submissions.keep_warm(attempts.changed, faults))
    tasks.start(keep_packed(paths, faults))
    tasks.start(keep_to_budget(attachments, boards, faults))
    tasks.start(keep_large_files_packed(paths, faults))
    from_thread = asyncio.get_running_loop().call_soon_threadsafe
    stack.enter_context(watching_refs(paths, lambda t: from_thread(lambda: tasks.start(moved_refs.check(t)))))
    commands = {**routes.commands(), **submission_commands.commands(), **signup_commands.commands()}
    await listeners.open(hooks.answer, commands, web, tasks)
    stack.enter_context(push_queue.running())
    host.tell(*await deploying.resume())
    if not has_new_version:
        tasks.start(faults.retry_or_record("tell the teams of new versions", deploying.follow_the_host))
    if state.clock.round:
        tasks.start(report_problems(grader, state.contest))
    tasks.start(companion(state, jury, addresses))


def _stamp_log_in(zone: Callable[[], str]) -> None:
    """From now on, the log's lines have the time of the zone that `zone` names, and not the server's."""
    for handler in logging.getLogger().handlers:
        if handler.formatter:
            handler.formatter.converter = lambda time: zones.local(time or 0, zone()).timetuple()
