"""What a signed-in team can ask for, on the web or over SSH."""

import time
from dataclasses import dataclass
from fractions import Fraction

from pipeline.jury.questions import Questions
from pipeline.model.errors import BadInput
from pipeline.model.grants import by_challenge, in_challenges
from pipeline.publishing.boards import Boards
from pipeline.publishing.rivalries import Rivalries
from pipeline.rounds.plan import RoundPlan
from pipeline.rules.disclosure import Disclosure
from pipeline.state.contest_state import ContestState
from pipeline.state.mailbox import Mailbox
from pipeline.store.receipts import ReceiptStore
from pipeline.submissions.hidden_tests import HiddenTests
from pipeline.views import team as view
from pipeline.views import team_page
from pipeline.views.messages import Message, as_lines
from pipeline.views.team_page import Overview

_LOGGED = 20


@dataclass(frozen=True)
class TeamDesk:
    """Answers a team's `status`, `log` and `ask`. Each raises BadInput to refuse."""

    state: ContestState
    boards: Boards
    questions: Questions
    receipts: ReceiptStore
    mailbox: Mailbox
    hidden_tests: HiddenTests
    rivalries: Rivalries

    async def status(self, team: str) -> list[str]:
        state = self.state
        standing = await self.boards.standing_line(team)
        spec, clock = state.spec, state.clock
        lines = [f"{spec.title}: {state.deployment.teams[team]}", view.clock_line(spec, clock, time.time()), standing]
        if alias := state.shown_alias(team):
            lines.append(f"On the scoreboard you are {alias}.")
        plan, challenges = RoundPlan.of(state, clock.round), state.shown_challenges
        width, is_frozen = max((len(c.name) for c in challenges), default=0), clock.frozen_after is not None
        grants, disclosures = by_challenge(state.events()), state.disclosures()
        for challenge in challenges:
            status, due = self.boards.status(team, challenge.name), plan.due(challenge, team)
            granted = grants.get((team, challenge.name), Fraction(0))
            placing = await self.rivalries.in_words(team, challenge.name)
            lines.append(view.challenge_line(challenge, status, placing, granted, due, is_frozen, width, spec.timezone))
            if disclosure := disclosures.get(challenge.name):
                lines += (f"    {line}" for line in await self.hidden_tests.of_latest(team, challenge.name, disclosure))
        news = self.messages(team)
        asked = [question for question in self.questions.all if question.team == team]
        return [*lines, *as_lines(news, spec.timezone, most=len(news)), *view.waiting(asked)]

    def messages(self, team: str) -> list[Message]:
        """Returns all that the team has been told, oldest first. It has nothing that a freeze hides."""
        return self.mailbox.of(team)

    async def overview(self, team: str) -> Overview:
        """Returns what `status` tells, for the team's page."""
        if not (own := await self.boards.own_standing(team)):
            raise BadInput("Your team is not in the contest.")
        state = self.state
        with_rivals = [each.name for each in state.spec.challenges if each.has_rivals]
        placings = {name: (await self.rivalries.for_teams(name)).placing(team) for name in with_rivals}
        spec, clock, plan = state.spec, state.clock, RoundPlan.of(state, state.clock.round)
        challenges, grants, disclosures = [], in_challenges(state.events()), state.disclosures()
        for challenge in state.shown_challenges:
            proved, status = state.deployment.proved[challenge.name], self.boards.status(team, challenge.name)
            due, granted = plan.due(challenge, team), grants.get((team, challenge.name), ())
            disclosure = disclosures.get(challenge.name, Disclosure.NEVER)
            challenges.append(team_page.own_challenge(challenge, proved, due, status, granted, disclosure, clock))
        return Overview(
            team_page.own_standing(spec, clock, *own),
            state.shown_alias(team),
            tuple(challenges),
            placings,
            team_page.messages(self.messages(team)),
            tuple(question for question in reversed(self.questions.all) if question.team == team),
        )

    async def log(self, team: str, receipt: int | None) -> list[str]:
        found = await self.receipts.of_team(team, receipt, _LOGGED)
        if receipt is not None and not found:
            raise BadInput("Your team has no receipt with that number.")
        hidden = () if receipt is None else await self.hidden_tests.of_receipt(found[0][0], found[0][1] or ())
        return [*view.log(found, self.state.spec), *hidden]

    async def ask(self, team: str, text: str) -> str:
        return await self.questions.ask(team, text)
