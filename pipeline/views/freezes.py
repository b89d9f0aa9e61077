"""What a frozen board shows. It depends on when each push came, and on no verdict of a push that came too late."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from pipeline.model.history import History, Key
from pipeline.model.pushes import Pushes
from pipeline.model.records import Clock, Event, Overrule, Receipt, Status
from pipeline.model.results import Results
from pipeline.model.spec import ContestSpec
from pipeline.rules.attempts import tally
from pipeline.views.interim import Interim


def last_round_on_show(clock: Clock) -> int:
    """Returns the last round of which the last freeze shows anything: the one that it came in, if the jury made it."""
    return (clock.freeze or 0) + bool(clock.freeze_receipt)


def hides(clock: Clock, round_number: int, receipt: int) -> bool:
    """Tells whether the push with that receipt, which counts for that round, came after the last freeze."""
    return round_number > (clock.freeze or 0) and receipt > clock.freeze_receipt


def _hidden_pushes(clock: Clock, pushes: Pushes, team: str) -> list[Receipt]:
    """Returns the pushes of a team that count and came after the last freeze, the latest first."""
    counted = (push for push in reversed(pushes.of(team)) if push.round)
    return list(takewhile(lambda push: hides(clock, push.round or 0, push.number), counted))


def hidden_overrules(clock: Clock, events: Sequence[Event]) -> list[Overrule]:
    """Returns the overrules that were made while the board has been frozen, whichever push they are about."""
    if clock.frozen_after is None:
        return []
    since = takewhile(lambda event: event.type != "freeze", reversed(events))
    return [event.overrule for event in since if event.overrule]


def hidden_attempts(
    spec: ContestSpec, clock: Clock, shown: Results, pushes: Pushes, sources: Mapping[int, Collection[str]]
) -> dict[Key, int]:
    """Returns, by team and unsolved task, how many hidden pushes changed it.

    It counts pushes and not attempts, since whether a push was an attempt depends on hidden verdicts.
    """
    changes = Counter(
        (team.id, name)
        for team in spec.teams
        for push in _hidden_pushes(clock, pushes, team.id)
        for name in sources.get(push.number, ())
    )
    return {key: n for key, n in changes.items() if not ((status := shown.status(key)) and status.tally.fraction == 1)}


class Freeze:
    """The results of the last freeze: its round, folded with the later attempts that were pushed before it."""

    def __init__(
        self,
        spec: ContestSpec,
        clock: Clock,
        latest: History,
        at_freeze: History,
        pushes: Pushes,
        before_overrules: Callable[[], Mapping[Key, Status | None]] = dict,
    ) -> None:
        """`spec` has the challenges of `last_round_on_show`, and `at_freeze` no round that the freeze hides.

        `before_overrules` returns the statuses that a hidden overrule has changed, as they would be without it.
        """
        self._before_overrules = before_overrules
        self._spec, self._clock, self._at_freeze, self._pushes = spec, clock, at_freeze, pushes
        self._policies = {challenge.name: challenge.policy for challenge in spec.challenges}
        self._round = last_round_on_show(clock)
        # By key: the status that was last looked at, and what is on show of it if that differs from the round's.
        self._cuts: dict[Key, tuple[Status, Status | None]] = {}
        self._followed: Mapping[Key, Status] | None = None
        is_ahead = at_freeze.last.number < self._round
        self.interim = Interim(spec, at_freeze, _public_events(clock, latest, at_freeze.last.number), is_ahead)
        self._is_settled = latest.last.number >= self._round
        if is_ahead and self._is_settled:
            then = {key: latest.as_of(key, self._round) for key in latest.statuses}
            self._show({key: status for key, status in then.items() if status and status.round == self._round})

    def follow(self, since: Mapping[Key, Status]) -> None:
        """Takes the statuses that differ from those of the latest round, hidden or not."""
        if not self._is_settled and since is not self._followed:
            self._followed = since
            self._show(since)

    def _show(self, statuses: Mapping[Key, Status]) -> None:
        if unchanged := self._before_overrules():
            statuses = {key: status for key, status in {**statuses, **unchanged}.items() if status}
        for key, status in statuses.items():
            seen, cut = self._cuts.get(key, (None, None))
            if seen is not status:
                fresh = self._without_hidden(status)
                self._cuts[key] = status, cut if cut == fresh else fresh
        self.interim.follow({key: cut for key in statuses if (cut := self._cuts[key][1])})

    def _without_hidden(self, status: Status) -> Status | None:
        """Returns a task's status by the attempts before the freeze, or None if the frozen round has just that."""
        if not (policy := self._policies.get(status.challenge)):
            return None
        hidden = {push.number for push in _hidden_pushes(self._clock, self._pushes, status.team)}
        attempts = tuple(attempt for attempt in status.attempts if attempt.receipt not in hidden)
        counted = tally(policy, attempts, self._spec.schedule)
        settled = self._at_freeze.statuses.get((status.team, status.challenge))
        if settled.tally == counted if settled else not attempts:
            return None
        shown = replace(status, round=self._round, commit="", entry="", attempts=attempts, overruled=())
        return replace(shown, tally=counted, provisional=bool(counted.pending))


def _public_events(clock: Clock, history: History, number: int) -> list[Event]:
    """Returns the events after that round that a frozen board shows: those before the freeze, and who is out."""
    later = [event for events in history.events[number + 1 :] for event in events]
    later += history.unsettled_events(clock)
    freeze = max((index for index, event in enumerate(later) if event.type == "freeze"), default=0)
    return [*later[:freeze], *(each for each in later[freeze:] if each.type in ("disqualification", "reinstatement"))]
