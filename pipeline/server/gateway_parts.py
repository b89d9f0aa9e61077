"""Makes the gateway of a running contest: the ways in for git, the signed-in pages, and the jury's commands."""

from pipeline.gateway.access import Access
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
from pipeline.gateway.pages import Page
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
from pipeline.pushes.spool import Spool
from pipeline.server.parts import Base, JuryParts, PublishingParts, PushParts, RoundParts, SubmissionParts
from pipeline.store.sessions import SessionStore, SignIn


class GatewayParts:
    """The parts that teams and the jury talk to. They begin with the stored sessions, `signed_in`."""

    def __init__(
        self,
        base: Base,
        rounds: RoundParts,
        submissions: SubmissionParts,
        publishing: PublishingParts,
        jury: JuryParts,
        pushes: PushParts,
        signed_in: dict[str, SignIn],
    ) -> None:
        state, repos, addresses, site, tasks = base.state, base.repos, base.addresses, base.site, base.tasks
        self.hooks = Hooks(pushes.intake, pushes.deploying, tasks)
        git_processes = GitProcesses(state, repos, base.paths.contest, self.hooks.open_line)
        spool = Spool(base.paths.spool)
        self.push_queue = PushQueue(
            state, repos, spool, rounds.issuer, pushes.intake, git_processes, tasks, base.faults
        )
        reception = Reception(state, repos, spool, self.push_queue, git_processes)

        signup_commands = SignupCommands(state, jury.signups, jury.desk, addresses)
        self.commands = {
            **JuryRoutes(state, jury.desk, addresses, publishing.dumps.write, site.slips).commands(),
            **SubmissionCommands(state, jury.desk, submissions.listing, submissions.records, addresses).commands(),
            **signup_commands.commands(),
        }

        team_desk = TeamDesk(
            state,
            publishing.boards,
            jury.questions,
            rounds.receipts,
            rounds.mailbox,
            submissions.hidden_tests,
            publishing.rivalries,
        )
        jury_site = JurySite(state, publishing.boards, site.page)
        pages = [
            *_team_pages(base, submissions, publishing, team_desk),
            *_jury_pages(base, submissions, publishing, jury, jury_site, signup_commands),
        ]
        self.sessions = Sessions(state, SessionStore(base.db), signed_in, addresses.url, base.faults)
        access = Access(state)
        visitors = Visitors(access, addresses.takes_tokens, addresses.url)
        renderer = PageRenderer(site.signed_in_page, site.header_version)
        self.web = Web(
            base.paths.site,
            self.sessions,
            visitors,
            SignInRoutes(state, access, visitors, renderer, jury.signups.why_not_open),
            SignUpRoutes(state, jury.signups, visitors, renderer, addresses),
            PageFrame(visitors, renderer),
            pages,
            git_processes,
            reception,
            team_desk,
            jury_site,
            addresses.url,
        )


def _team_pages(base: Base, submissions: SubmissionParts, publishing: PublishingParts, desk: TeamDesk) -> list[Page]:
    state, statements = base.state, publishing.statements
    return [
        *TeamPage(state, desk, submissions.listing, submissions.hidden_tests, base.addresses).pages(),
        StatementPage(state, statements.whole, statements.publicity).page(),
        MatchesPage(state, publishing.rivalries, base.attachments.read).page(),
    ]


def _jury_pages(
    base: Base,
    submissions: SubmissionParts,
    publishing: PublishingParts,
    jury: JuryParts,
    jury_site: JurySite,
    signup_commands: SignupCommands,
) -> list[Page]:
    state, tasks, desk, listing = base.state, base.tasks, jury.desk, submissions.listing
    frame = DeskFrame(state, jury.questions, tasks)
    return [
        OverviewPage(state, frame, desk, listing, jury_site, tasks, base.folder).page(),
        SubmissionListPage(state, frame, desk, listing).page(),
        SubmissionPage(
            state, frame, desk, listing, submissions.records, submissions.hidden_tests, base.addresses, tasks
        ).page(),
        QuestionsPage(state, frame, desk, jury.questions).page(),
        *TeamPages(state, frame, desk, publishing.boards, listing).pages(),
        SignupsPage(state, frame, signup_commands).page(),
        RejudgePage(state, frame, desk, jury.rejudging, tasks).page(),
        LogPage(frame, desk).page(),
    ]
