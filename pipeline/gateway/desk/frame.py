"""What the jury's pages share: their common values, and the care that a form acts once, on what its page showed."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from pipeline.background import BackgroundTasks
from pipeline.gateway.pages import Action, Done, Shown, Visit
from pipeline.jury.questions import Questions
from pipeline.model.errors import BadInput
from pipeline.state.contest_state import ContestState
from pipeline.views import search
from pipeline.views.desk import Desk

CHANGED = "This has changed since your page showed it, so nothing was done. Look again, and then decide."
# Returns the revision of what a form acts on, which grows with each change. The form's field `seen` has its page's.
Revision = Callable[[Visit, Mapping[str, str]], object]


@dataclass(frozen=True)
class DeskFrame:
    state: ContestState
    questions: Questions
    tasks: BackgroundTasks
    # By path and fields: the forms of the last minute.
    _sent: TTLCache[object, asyncio.Task[Done]] = field(default_factory=lambda: TTLCache(100, 60))

    def shown(self, template: str, **values: object) -> Shown:
        return Shown(template, {"desk": self.common(), **values})

    def common(self) -> Desk:
        state, waiting = self.state, sum(not question.answer for question in self.questions.all)
        has_signup = state.contest.config.signup or state.signups
        teams = sum(each.status == "waiting" for each in state.signups.values()) if has_signup else None
        return Desk(state.spec, state.deployment.teams, state.clock.frozen_after is not None, waiting, teams)

    def team_sought(self, typed: str) -> str:
        """Returns the id of the one team that a filter's text finds, or else that text. No act may guess so."""
        if not typed or typed in self.state.logins:
            return typed
        found = search.teams(self.state.spec.teams, typed)
        return found.pop() if len(found) == 1 else typed

    def guarded(self, action: Action, revision: Revision) -> Action:
        """Refuses a form from a stale page. One that is sent twice, as by a double click, gets the first answer."""

        async def if_fresh(visit: Visit, form: Mapping[str, str]) -> Done:
            if form["seen"] != str(revision(visit, form)):
                raise BadInput(CHANGED)
            return await action(visit, form)

        async def once(visit: Visit, form: Mapping[str, str]) -> Done:
            key = tuple(visit.path.items()), tuple(form.items())
            first = self._sent.get(key)
            if not first or (first.done() and first.exception()):
                first = self._sent[key] = self.tasks.start(if_fresh(visit, form), may_fail=True)
            return await asyncio.shield(first)

        return once


def recorded(report: Mapping[str, Any]) -> Done:
    """Returns what to say of an act that adds an event, from the report that its command prints."""
    if report["is_new"]:
        return Done("Done: {text}", {"text": report["text"]})
    return Done("Nothing was added, since this stands already: {text}", {"text": report["text"]})
