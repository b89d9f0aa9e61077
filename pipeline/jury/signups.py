"""Takes in the teams that sign up, and carries out what the jury decides of them."""

import asyncio
import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from pipeline import wording
from pipeline.contest import clashes
from pipeline.contest.contest import Contest
from pipeline.contest.lookalikes import looks
from pipeline.contest.teams import is_fit_name, slug, ssh_keys_in, tidy_name
from pipeline.model.errors import BadInput
from pipeline.model.records import Event, Login
from pipeline.model.signups import Admission, Signup, SignupStatus
from pipeline.model.spec import MAX_TEAMS, Team
from pipeline.repos.teams import TeamRepos
from pipeline.rounds.deployment_writer import DeploymentWriter
from pipeline.rounds.timekeeper import Timekeeper
from pipeline.state.contest_state import ContestState
from pipeline.state.faults import Faults
from pipeline.store.logins import new_login
from pipeline.store.signups import SignupStore
from pipeline.views import signups as view

# For so long, a form that is sent again is shown its token again.
_REPEAT_SECONDS = 3600
# The limit for all addresses together, unless `per_minute` is higher. The limit for each address is not enough, since
# behind some proxies a client can claim any address.
_TEAMS_A_MINUTE = 300
_LONGEST_KEYS = 4000
# None of these can be misread as another. Twelve of them are 59 bits, which no rate of guessing can find.
_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


@dataclass
class Signups:
    """Makes each change to a sign-up by one write, while the clock is held. None of them deploys anything."""

    state: ContestState
    timekeeper: Timekeeper
    writer: DeploymentWriter
    repos: TeamRepos
    store: SignupStore
    faults: Faults
    # Is given a team and challenges, and has its entries for those judged ahead of the deadline.
    rehearse: Callable[[str, Collection[str]], None]
    # The invitation code. Until the jury first asks for it there is none, and so no code is right.
    _code: str
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # What is taken under that version of the contest. `_put_in_force` keeps it up to date.
    _kept: tuple[Contest, clashes.Taken] | None = None

    def why_not_open(self) -> str:
        """Returns why no team can sign up now, or "" if one can."""
        state, settings = self.state, self.state.contest.config.signup
        if not (settings and settings.is_open(state.clock, time.time())):
            return view.CLOSED
        present = sum(each.status != "removed" for each in state.signups.values())
        return view.FULL if present >= min(settings.max_teams, MAX_TEAMS - len(state.contest.roster)) else ""

    def makes_guests(self) -> bool:
        """Tells whether a team that first comes in now takes no rank."""
        state, settings = self.state, self.state.contest.config.signup
        if state.clock.round <= 1:
            return False
        if settings and settings.late_guests is not None:
            return settings.late_guests
        # A living dome ranks above every dead one, so a fresh one in the last round would beat those that played.
        # While none has played there is nobody to beat, and a contest that started empty would have no ranks at all.
        before = state.deployments.spec(state.clock.round - 1)
        return bool(before.resources) and not all(team.is_guest for team in before.teams)

    def is_invitation(self, typed: str) -> bool:
        """Tells whether that is the code, whatever its case, spaces and dashes."""
        given, right = (re.sub(r"[^a-z0-9]", "", each.lower()) for each in (typed, self._code))
        return bool(right) and hmac.compare_digest(given, right)

    async def invitation(self, renew: bool = False) -> str:
        """Returns the invitation code, after making one if there is none or a new one is wanted."""
        if renew or not self._code:
            async with self._lock:
                if renew or not self._code:
                    code = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(3))
                    await self.faults.retry("store the invitation code", partial(self.store.save_invitation, code))
                    self._code = code
        return self._code

    def made_by(self, ticket: str, typed_name: str) -> Signup | None:
        """Returns the team that this very form has made, unless it has been removed or has a new token since."""
        name, since = tidy_name(typed_name), time.time() - _REPEAT_SECONDS
        for each in self.state.signups.values():
            is_recent = each.name == name and each.time > since and each.status != "removed"
            if is_recent and hmac.compare_digest(each.proof, _proof(ticket, self.state.logins[each.id])):
                return each
        return None

    async def register(self, ticket: str, typed_name: str, typed_keys: str) -> Signup:
        """Makes a team, or returns the one that this form has made already. Raises BadInput to refuse it."""
        name, keys = _read_name(typed_name), _read_keys(typed_keys)
        async with self._lock:
            if made := self.made_by(ticket, name):
                return made
            self._require_room_for(name, keys)
            team, must_wait = self._new_id(name), self._needs_approval()
            if not must_wait:
                await self.writer.make_repositories([team])
            async with self.timekeeper.advance_and_hold() as now:
                # A deploy or the end may have come meanwhile.
                self._require_room_for(name, keys)
                login = new_login({each.alias for each in self.state.logins.values()})
                signup = Signup(team, name, now, keys, _proof(ticket, login))
                if not (must_wait or self._needs_approval()):
                    [signup] = self._with_status([signup], "playing", now)
                await self._put_in_force([signup], {team: login})
            return signup

    async def approve(self, teams: Sequence[str]) -> list[str]:
        """Lets in those teams that wait or were removed. Returns the ids of those that were not in."""
        async with self._lock:
            signups = [each for each in self._found(teams) if each.status != "playing"]
            self._require_admissible(signups)
            await self.writer.make_repositories([each.id for each in signups])
            async with self.timekeeper.advance_and_hold() as now:
                # A deploy or the end may have come meanwhile.
                self._require_admissible(signups)
                await self._put_in_force(self._with_status(signups, "playing", now), self.state.logins)
                returning = (each.id for each in signups if each.admissions)
                events = (Event("signup", now, f"The jury let {team} back in.", team) for team in returning)
                await self.timekeeper.record_while_held(*events)
            return [each.id for each in signups]

    async def remove(self, teams: Sequence[str], reason: str) -> list[str]:
        """Takes those teams out, and keeps all that they have. Returns the ids of those that were not out."""
        reason = wording.typed(reason.strip() or "The jury has decided so.", "The reason", 300)
        async with self._lock:
            signups = [each for each in self._found(teams) if each.status != "removed"]
            async with self.timekeeper.advance_and_hold() as now:
                await self._put_in_force(self._with_status(signups, "removed", now), self.state.logins)
                events = (Event("removal", now, f"{each.id} is removed: {reason}", each.id) for each in signups)
                await self.timekeeper.record_while_held(*events)
            return [each.id for each in signups]

    def _found(self, teams: Sequence[str]) -> list[Signup]:
        return list({signup.id: signup for signup in map(self._find, teams)}.values())

    def _find(self, typed: str) -> Signup:
        # A row of the teams file may have taken the name of a team that was removed.
        if typed not in self.state.signups and self.state.deployments.all[-1].named(typed):
            raise BadInput(f"{wording.clip(typed)} is in {self.state.contest.config.teams}. Change that, and deploy.")
        if signup := self.state.signup_named(typed):
            return signup
        raise BadInput(f"No team has signed up as {wording.clip(typed)}. `dome signup` lists them.")

    def _needs_approval(self) -> bool:
        return bool((settings := self.state.contest.config.signup) and settings.approve)

    def _taken(self) -> clashes.Taken:
        present = (clashes.enrolment_of(each) for each in self.state.signups.values() if each.status != "removed")
        return clashes.Taken([*self.state.contest.roster.values(), *present])

    def _kept_taken(self) -> clashes.Taken:
        """Returns what `_taken` would, without going through all the teams for each sign-up."""
        if not self._kept or self._kept[0] is not self.state.contest:
            self._kept = self.state.contest, self._taken()
        return self._kept[1]

    def _require_room_for(self, name: str, keys: Sequence[str]) -> None:
        if reason := self.why_not_open():
            raise BadInput(reason)
        settings, now = self.state.contest.config.signup, time.time()
        recent = sum(0 <= now - each.time < 60 for each in self.state.signups.values())
        if settings and recent >= max(_TEAMS_A_MINUTE, settings.tries_a_minute):
            raise BadInput(view.TOO_MANY)
        if (taken := self._kept_taken()).has_name(name):
            raise BadInput(view.NAME_TAKEN)
        if taken.has_any_key(keys):
            raise BadInput(view.KEY_TAKEN)

    def _require_admissible(self, signups: Sequence[Signup]) -> None:
        if self.state.clock.is_over and not all(each.admissions for each in signups):
            raise BadInput(view.OVER)
        if not (returning := [each for each in signups if each.status == "removed"]):
            return
        # This one is added to, so it cannot be the one that is kept.
        taken = self._taken()
        for each in returning:
            if self.state.clock.is_over and self._has_uncounted_pushes(each):
                raise BadInput(
                    f"{each.id} cannot come back: it was removed before its last push had counted, and the contest is "
                    "over, so its score would be wrong."
                )
            if taken.has_name(each.name) or taken.has_any_key(each.ssh_keys):
                raise BadInput(f"Another team now has the name or an SSH key of {each.id}. Remove that one first.")
            taken.add(clashes.enrolment_of(each))

    def _has_uncounted_pushes(self, signup: Signup) -> bool:
        """Tells whether the team was out in the round of its last push, and in every round since."""
        state = self.state
        if not (pushed := max((push.round or 0 for push in state.pushes.of(signup.id)), default=0)):
            return False
        changes = (each.round for each in signup.admissions if pushed < each.round <= state.clock.latest_round)
        return not any(signup.id in state.deployments.of_round(number).teams for number in (pushed, *changes))

    def _new_id(self, name: str) -> str:
        """Returns an id that no team has ever had. Its random end leaves the plain ids to the teams file."""
        known = {team.lower() for team in self.state.logins}
        while True:
            team = f"{slug(name)[:31].rstrip('-')}-{secrets.token_hex(2)}"
            # A restored backup may have the repository of a team that its database does not.
            if team not in known and not self.repos.path(team).exists():
                return team

    def _with_status(self, signups: Sequence[Signup], status: SignupStatus, now: float) -> list[Signup]:
        """Returns the sign-ups with that status, each with the admission that brings it about in the open round."""
        state, is_in, are_guests = self.state, status == "playing", self.makes_guests()
        numbers, since = count(len(state.deployments.admissions)), max(state.clock.round, 1)

        def changed(signup: Signup) -> Signup:
            admissions = signup.admissions
            if is_in or signup.status == "playing":
                new_team = Team(signup.id, signup.name, is_guest=are_guests, has_signed_up=True)
                team = admissions[0].team if admissions else new_team
                admissions += (Admission(next(numbers), now, since, state.deployment.number, team, is_in),)
            return replace(signup, status=status, admissions=admissions)

        return list(map(changed, signups))

    async def _put_in_force(self, signups: Sequence[Signup], logins: Mapping[str, Login]) -> None:
        """Stores sign-ups, hands their teams the challenges, and only then lets others see them. Hold the clock."""
        if not signups:
            return
        await self.faults.retry("store a sign-up", partial(self.store.save, signups, logins))
        playing = [each for each in signups if each.status == "playing"]
        try:
            if playing and self.state.clock.round:
                await self.writer.hand_out_to(playing, self.state.deployments)
        finally:
            for each in signups:
                self.state.set_signup(each, logins[each.id])
                if each.status == "removed":
                    self._kept = None
                elif self._kept:
                    self._kept[1].add(clashes.enrolment_of(each))
        for each in playing:
            self.rehearse(each.id, self.state.deployment.challenges)


def _proof(ticket: str, login: Login) -> str:
    return hashlib.sha256(f"{ticket} {login.token}".encode()).hexdigest()


def _read_name(typed: str) -> str:
    if not (is_fit_name(name := tidy_name(typed)) and looks(name)):
        raise BadInput(view.BAD_NAME)
    return name


def _read_keys(typed: str) -> tuple[str, ...]:
    if "PRIVATE KEY" in typed:
        raise BadInput(view.PRIVATE_KEY)
    if len(typed) > _LONGEST_KEYS:
        raise BadInput(view.BAD_KEY)
    try:
        return ssh_keys_in(typed)
    except BadInput:
        raise BadInput(view.BAD_KEY) from None
