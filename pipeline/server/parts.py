"""Makes the parts of a running contest, in groups. Each group is given the groups below it, and starts its own work."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pipeline.background import BackgroundTasks
from pipeline.gateway.addresses import Addresses
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.jury.desk import JuryDesk
from pipeline.jury.overruling import Overruling
from pipeline.jury.questions import Questions
from pipeline.jury.rejudging import Rejudging
from pipeline.jury.signups import Signups
from pipeline.model.records import Question, Setup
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
from pipeline.repos.ledger import Ledger
from pipeline.repos.teams import TeamRepos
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
from pipeline.server.dump_writer import DumpWriter
from pipeline.server.launch import prepare
from pipeline.server.statement_documents import standalone
from pipeline.server.statements import Statements, StatementsInForce
from pipeline.server.website import Website
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.state.mailbox import Mailbox
from pipeline.state.version_reader import VersionReader
from pipeline.store.attachments import AttachmentStore
from pipeline.store.contests import ContestStore
from pipeline.store.database import Database
from pipeline.store.drafts import DraftStore
from pipeline.store.evidence import EvidenceStore
from pipeline.store.logins import LoginStore
from pipeline.store.notices import NoticeStore
from pipeline.store.questions import QuestionStore
from pipeline.store.receipts import ReceiptStore
from pipeline.store.rounds import RoundStore
from pipeline.store.signups import SignupStore
from pipeline.store.submissions import SubmissionStore
from pipeline.submissions.examining import Examiner
from pipeline.submissions.hidden_tests import HiddenTests
from pipeline.submissions.index import SubmissionIndex
from pipeline.submissions.listing import Submissions
from pipeline.submissions.records import Records

# The request under which the jobs run that convert statements.
CONVERTING = JobRequest(Urgency.PUSH, "/statements")


@dataclass(frozen=True)
class Base:
    """What the server has opened by the time that it knows which version runs. Every group is built on it."""

    # The contest's folder, and the state folder within it.
    folder: Path
    paths: StateFolder
    addresses: Addresses
    db: Database
    repos: TeamRepos
    attachments: AttachmentStore
    grader: Grader
    version_reader: VersionReader
    statements: Statements
    site: Website
    setup: Setup
    state: ContestState
    tasks: BackgroundTasks
    faults: Faults


class RoundParts:
    """The parts that keep the clock, time the pushes, and judge attempts and rounds."""

    def __init__(self, base: Base) -> None:
        db, state, reader, tasks, faults = base.db, base.state, base.version_reader, base.tasks, base.faults
        self._tasks = tasks
        self.store, self.receipts = RoundStore(db), ReceiptStore(db)
        self.mailbox = Mailbox(state, NoticeStore(db), faults)
        self.writer = DeploymentWriter(db, base.repos, reader, base.setup.welcome, base.statements.for_repositories)
        self.timekeeper = Timekeeper(state, ContestStore(db), self.writer, faults, lambda: self.issuer.last_number())
        self.issuer: ReceiptIssuer = ReceiptIssuer(state, self.timekeeper, self.receipts, base.repos, faults)
        self.entries, self.evidence = Entries(base.repos), EvidenceStore(db, tasks)
        self.known = KnownAttempts(state.pushes)
        self.live = LiveStatuses(state, self.known)
        self.attempts = Attempts(reader, self.entries, self.known, base.grader, self.evidence)
        self.pending = Pending(state, self.attempts, self.receipts, tasks, faults, self.mailbox)
        challenge_judge = ChallengeJudge(Lineups(reader, self.entries, state.pushes, base.setup.seed), base.grader)
        self.judge = Judge(challenge_judge, self.attempts)
        self.rehearser = Rehearser(state, challenge_judge, tasks, faults)
        self.settling = asyncio.Lock()
        self._scheduler = Scheduler(
            state,
            self.timekeeper,
            self.judge,
            self.pending,
            self.store,
            faults,
            self.issuer.wait_for_stamps,
            self.settling,
        )
        state.subscribe(self._scheduler.changed, self.attempts.changed)

    async def recover(self) -> None:
        """Reads the notices and verdicts of earlier launches, and decides the pushes that were landing at the stop."""
        await self.mailbox.recall()
        await self.issuer.recover()
        async for number, replies in self.receipts.replies():
            self.known.recall(number, replies)

    def start(self) -> None:
        """Starts all but the timekeeper, which must run before anything is published."""
        self._tasks.start(self._scheduler.run())
        self._tasks.start(self.rehearser.run())
        self._tasks.start(self.pending.retry_on_timer())
        self._tasks.start(self.pending.retry_after_deploys())
        self._tasks.start(self.pending.judge_what_is_let_in())
        self._tasks.start(self.pending.finish_rejudges())


class SubmissionParts:
    """The parts that list the submissions, and give the record and the hidden tests of each."""

    def __init__(self, base: Base, rounds: RoundParts) -> None:
        state, reader, issuer, store = base.state, base.version_reader, rounds.issuer, SubmissionStore(base.db)
        self._base, self._attempts = base, rounds.attempts
        index = SubmissionIndex(
            state, store, reader, rounds.entries, issuer.last_number, issuer.landing, rounds.receipts.wait_for_replies
        )
        self.listing = Submissions(state, index, store, rounds.known, rounds.live.now)
        examiner = Examiner(state, reader, rounds.entries, base.grader, rounds.evidence, base.setup.seed)
        self.records = Records(state, self.listing, reader, examiner)
        self.hidden_tests = HiddenTests(state, self.listing, reader, examiner, base.tasks)

    def start(self) -> None:
        self._base.tasks.start(self.listing.keep_warm(self._attempts.changed, self._base.faults))


class PublishingParts:
    """The parts that make each audience's board, and write the site, the ledger, exports and dumps."""

    def __init__(self, base: Base, rounds: RoundParts) -> None:
        state, reader, faults, entries, live = base.state, base.version_reader, base.faults, rounds.entries, rounds.live
        self._base = base
        self.statements = statements = StatementsInForce(base.statements, state, base.setup.public_statements)
        self.boards = boards = Boards(
            state,
            rounds.store,
            live.now,
            rounds.known.sources,
            live.before_hidden_overrules,
            statements.whole,
            statements.public,
        )
        self.rivalries = Rivalries(state, boards.results, boards.shown_results)
        self.rounds_lock = asyncio.Lock()
        ledger_writer = LedgerWriter(
            state, boards, rounds.store, rounds.receipts, Ledger(base.paths.ledger), base.setup.seed, self.rounds_lock
        )
        self.publisher = Publisher(
            state, boards, ledger_writer, base.site.write, rounds.rehearser.rehearse_soon, faults
        )
        proving = base.grader.runner(JobRequest(Urgency.LATER, "/firsts"))
        self._fix_prover = FixProver(
            state, boards, reader, entries, proving, faults, self.publisher.until_published, self.publisher.rebuild
        )
        unfinished = Unfinished(state, boards, reader, entries, rounds.issuer.landing, live.unjudged)
        package_writer = PackageWriter(state, boards, reader, entries, base.grader.runner(CONVERTING), standalone)
        exporter = Exporter(state, boards, reader, entries, unfinished, package_writer)
        self.dumps = DumpWriter(base.db, exporter, rounds.timekeeper, rounds.issuer, rounds.settling)
        state.subscribe(self.publisher.changed, self._fix_prover.changed)

    def start(self, theme_edited: asyncio.Event) -> None:
        tasks = self._base.tasks
        tasks.start(self.publisher.run())
        tasks.start(self.publisher.follow_verdicts())
        tasks.start(self._fix_prover.follow_rounds())
        tasks.start(self.publisher.rebuild_when(theme_edited))
        tasks.start(self.publisher.rebuild_when(self._base.statements.library.has_caught_up))


class JuryParts:
    """The parts that carry out the jury's acts. They begin with the stored `questions` and `invitation` code."""

    def __init__(
        self,
        base: Base,
        rounds: RoundParts,
        submissions: SubmissionParts,
        publishing: PublishingParts,
        questions: list[Question],
        invitation: str,
    ) -> None:
        db, state, tasks, faults, timekeeper = base.db, base.state, base.tasks, base.faults, rounds.timekeeper
        self._tasks = tasks
        self.questions = Questions(QuestionStore(db), questions)
        self.rejudging = Rejudging(
            state,
            timekeeper,
            rounds.judge,
            rounds.attempts,
            rounds.pending,
            rounds.live.now,
            ContestStore(db),
            rounds.store,
            DraftStore(db),
            tasks,
            faults,
            rounds.mailbox,
            rounds.settling,
            publishing.rounds_lock,
        )
        self._overruling = Overruling(
            state, timekeeper, submissions.listing, self.rejudging, rounds.pending, tasks, faults
        )
        rehearse = rounds.rehearser.rehearse_push
        self.signups = Signups(
            state, timekeeper, rounds.writer, base.repos, SignupStore(db), faults, rehearse, invitation
        )
        self.desk = JuryDesk(
            state,
            timekeeper,
            rounds.issuer.last_number,
            publishing.boards,
            publishing.publisher,
            self.questions,
            self.rejudging,
            self._overruling,
            rounds.pending,
            rounds.receipts,
            LoginStore(db),
            base.grader,
            faults,
            submissions.listing,
        )

    def start(self) -> None:
        self._tasks.start(self.rejudging.correct_final_standings())
        self._tasks.start(self._overruling.make_corrections())


class PushParts:
    """The parts that take in the teams' pushes and the organiser's deploys."""

    def __init__(
        self, base: Base, rounds: RoundParts, submissions: SubmissionParts, publishing: PublishingParts, jury: JuryParts
    ) -> None:
        state, reader, repos, tasks, faults = base.state, base.version_reader, base.repos, base.tasks, base.faults
        self._tasks, self._receipts = tasks, rounds.receipts
        self._feedback = feedback = Feedback(
            state,
            reader,
            rounds.entries,
            rounds.attempts,
            base.grader,
            rounds.receipts,
            rounds.evidence,
            submissions.hidden_tests,
            publishing.boards,
            publishing.rivalries,
            tasks,
            faults,
            rounds.rehearser.rehearse_push,
            base.addresses.where_is,
        )
        news = News(state, repos, jury.questions.ask, rounds.mailbox)
        self.intake = Intake(state, reader, repos, rounds.issuer, feedback, news, tasks)
        self.moved_refs = MovedRefs(state, rounds.timekeeper, repos, rounds.issuer, feedback, tasks, faults)
        self.deploying = Deploying(
            state,
            rounds.timekeeper,
            rounds.writer,
            reader,
            DeployRefusals(state, reader, repos, base.paths.contest),
            rounds.attempts,
            base.grader,
            base.folder,
            base.paths.contest,
            partial(prepare, base.grader),
            tasks,
        )

    async def start(self) -> None:
        """Grades the pushes that an earlier launch left ungraded, and starts to look for refs that were moved."""
        for receipt in await self._receipts.ungraded():
            self._feedback.grade_later(receipt)
        self._tasks.start(self.moved_refs.run())
