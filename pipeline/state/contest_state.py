"""The one owner of a running contest's state."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.background import Signal
from pipeline.contest.clashes import enrolment_of
from pipeline.contest.contest import Contest
from pipeline.contest.teams import Enrolment
from pipeline.model.deployments import Deployment, Deployments, Rejudge, plain_name
from pipeline.model.history import History, Settled
from pipeline.model.outcomes import Verdict
from pipeline.model.overrules import Overrules
from pipeline.model.pushes import Pushes
from pipeline.model.records import JURY, Clock, Event, Login, Overrule, Receipt, Round
from pipeline.model.signups import Signup, admissions_of
from pipeline.model.spec import Challenge, ContestSpec
from pipeline.rules.changes import ranking
from pipeline.rules.disclosure import Disclosure, disclosure
from pipeline.rules.lateness import Extensions
from pipeline.state.version_reader import VersionReader
from pipeline.store.contests import ContestStore
from pipeline.store.database import Database
from pipeline.store.drafts import DraftStore
from pipeline.store.logins import LoginStore
from pipeline.store.receipts import ReceiptStore
from pipeline.store.rounds import RoundStore
from pipeline.store.signups import SignupStore
from pipeline.views.freezes import hidden_overrules
from pipeline.views.signups import KEPT_OUT


@dataclass(frozen=True, eq=False)
class ContestState:
    """What the contest is at this moment. Anyone may read it, and only its own seven methods below can change it.

    Whoever calls one of those has stored the change, or a push's stamp, first. Each change sends every signal that
    was given to `subscribe`.
    """

    clock: Clock
    deployments: Deployments
    # The files and challenges of the latest deployment.
    contest: Contest
    # By team, and for the jury.
    logins: Mapping[str, Login]
    history: History
    pushes: Pushes
    # By id, whether they play, wait or have been removed.
    signups: Mapping[str, Signup] = field(default_factory=dict)
    _signals: list[Signal] = field(default_factory=list)
    _deployed: Signal = field(default_factory=Signal)

    @staticmethod
    async def load(db: Database, version_reader: VersionReader) -> "ContestState":
        """Reads the state of a contest that has been launched before."""
        contests = ContestStore(db)
        clock, deployments = await contests.clock(), await contests.deployments()
        signups = await SignupStore(db).all()
        deployments = replace(deployments, admissions=admissions_of(signups.values()))
        contest, logins = await version_reader.of(deployments.latest), await LoginStore(db).all()
        await DraftStore(db).take_over()
        receipts = await ReceiptStore(db).confirmed()
        history, pushes = await RoundStore(db).history(ranking(deployments.latest.spec), receipts), Pushes(receipts)
        return ContestState(clock, deployments, contest, logins, history, pushes, signups)

    @property
    def deployment(self) -> Deployment:
        return self.deployments.latest

    @property
    def spec(self) -> ContestSpec:
        """The spec that standings go by: the open challenges, each worth what any rejudge has made it."""
        return self.deployments.in_force(self.clock)

    @property
    def shown_challenges(self) -> Sequence[Challenge]:
        """The challenges that teams may know of: the open ones, and none before the start."""
        return self.spec.challenges if self.clock.round else ()

    @property
    def is_complete(self) -> bool:
        """Whether the contest is over, and its last round has settled."""
        return self.clock.ends_with(self.history.last.number)

    @property
    def basis(self) -> object:
        """A value that changes with each round, deployment, admission, rejudge and event, but not with a push."""
        return self.history, self.deployments, self.clock.round, len(self.clock.events)

    @property
    def upload_size(self) -> int:
        return self.contest.config.push.upload_size

    def events(self) -> list[Event]:
        return self.history.all_events(self.clock)

    def overrules(self) -> Overrules:
        return Overrules.among(self.events())

    def disclosures(self) -> dict[str, Disclosure]:
        """Returns whether teams may see their hidden tests now, for each open challenge that sets `feedback`."""
        deployment, opened = self.deployment, self.contest.opened
        asking = [each for each in deployment.spec.challenges if opened[each.name].settings.feedback != "never"]
        extensions = Extensions(self.events() if asking else ())
        return {
            each.name: disclosure(opened[each.name].settings.feedback, each, extensions, deployment.teams, self.clock)
            for each in asking
        }

    def corrections_to_make(self) -> list[tuple[Overrule, int]]:
        """Returns the overrules that earlier rounds have yet to take in, each with the first of those rounds.

        One that was made during a freeze reaches the rounds on show only after the thaw.
        """
        events = self.events()
        hidden, first_hidden = hidden_overrules(self.clock, events), (self.clock.freeze or 0) + 1
        latest = Overrules.among(events).latest()
        wanted = ((each, max(each.round, first_hidden) if each in hidden else each.round) for each in latest)
        return [(each, first) for each, first in wanted if first < self.deployments.first_round(each)]

    def pending_in_standings(self) -> list[tuple[Receipt, str]]:
        """Returns the attempts that were pending when the last round settled, each with its task."""
        played = self.deployments.of_round(self.history.last.number)
        return [
            (push, name)
            for (team, name), status in self.history.statuses.items()
            if status.tally.pending and team in played.teams and name in played.challenges
            for push in self.pushes.of(team)
            if push.number in {each.receipt for each in status.attempts if each.verdict is Verdict.JUDGE_ERROR}
        ]

    def user_id(self, typed: str) -> str:
        """Returns the id of the one team that has that id or name, or else just what was typed."""
        found = () if typed in self.logins else self.deployment.named(typed)
        return found[0] if len(found) == 1 else typed

    def token(self, user: str) -> str | None:
        """Returns the token of a team or of the jury, or None for one who is not in the contest."""
        return self.logins[user].token if user == JURY or user in self.deployment.teams else None

    def shown_alias(self, team: str) -> str:
        """Returns what the public board calls a team, or "" unless it shows aliases."""
        return self.logins[team].alias if self.contest.config.names == "aliases" else ""

    def enrolment(self, team: str) -> Enrolment | None:
        """Returns a team's row of the teams file, or what it gave when it signed up."""
        return enrolment_of(self.signups[team]) if team in self.signups else self.contest.roster.get(team)

    def ssh_keys(self, user: str) -> Sequence[str]:
        enrolment = self.enrolment(user)
        return enrolment.ssh_keys if enrolment and user in self.deployment.teams else ()

    def signup_named(self, typed: str) -> Signup | None:
        """Returns the sign-up with that id, or else the last with that name, which is the one in use if any is."""
        if typed in self.signups:
            return self.signups[typed]
        wanted = plain_name(typed)
        named = (each for each in self.signups.values() if wanted in (each.id, plain_name(each.name)))
        return max(named, key=lambda each: (each.status != "removed", each.time), default=None)

    def why_kept_out(self, token: str) -> str:
        """Returns what to tell a team that waits or has been removed, or "" if no such team has that token."""
        given = token.strip().encode(errors="replace")
        for each in self.signups.values():
            if each.status in KEPT_OUT and hmac.compare_digest(given, self.logins[each.id].token.encode()):
                return KEPT_OUT[each.status]
        return ""

    def why_key_is_kept_out(self, user: str, key: str) -> str:
        """Returns the same for the team with that id, if it signed up with that SSH key."""
        signup = self.signups.get(user)
        return KEPT_OUT.get(signup.status, "") if signup and key in signup.ssh_keys else ""

    def subscribe(self, *signals: Signal) -> None:
        """From now on, sends these signals after each change."""
        self._signals.extend(signals)

    async def until_replaced(self, deployment: Deployment) -> None:
        """Returns once a deployment other than that one is in force."""
        await self._deployed.until(lambda: self.deployment is not deployment)

    def set_clock(self, clock: Clock) -> None:
        """Sets the clock. A mere heartbeat wakes nobody."""
        self._change(is_news=replace(clock, heartbeat=self.clock.heartbeat) != self.clock, clock=clock)

    def set_logins(self, logins: Mapping[str, Login]) -> None:
        self._change(logins=logins)

    def set_signup(self, signup: Signup, login: Login) -> None:
        """Adds a sign-up, or replaces it with one that may have more admissions."""
        was, deployments = self.signups.get(signup.id), self.deployments
        if new := signup.admissions[len(was.admissions) if was else 0 :]:
            deployments = replace(deployments, admissions=(*deployments.admissions, *new))
        signups, logins = {**self.signups, signup.id: signup}, {**self.logins, signup.id: login}
        self._change(deployments=deployments, signups=signups, logins=logins)
        # A team that leaves or comes back has sessions to end or attempts to judge, as after a deploy.
        if was and was.admissions:
            self._deployed.send()

    def add_push(self, receipt: Receipt) -> None:
        self.pushes.add(receipt)
        self._change()

    def add_round(self, settled: Settled) -> None:
        self._change(history=self.history.after(settled))

    def add_deployment(self, deployment: Deployment, contest: Contest, opening: Round | None) -> None:
        """Puts a deployment in force. Before the start it replaces the only one, and `opening` replaces round 0."""
        deployments = replace(self.deployments, all=(*self.deployments.all[: deployment.number], deployment))
        history = History.opened(opening, ranking(deployment.spec)) if opening else self.history
        self._change(deployments=deployments, contest=contest, history=history)
        self._deployed.send()

    def add_rejudge(self, rejudge: Rejudge, history: History) -> None:
        """Puts a rejudge in effect, with the history that it has worked out."""
        deployments = replace(self.deployments, rejudges=(*self.deployments.rejudges, rejudge))
        self._change(deployments=deployments, history=history)

    def _change(self, is_news: bool = True, **fields: object) -> None:
        vars(self).update(fields)  # The class is frozen, so that nobody else can.
        for signal in self._signals if is_news else ():
            signal.send()
