"""All that the settled rounds have come to. Only `views` may show it to anyone."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter

from pipeline.model import on_show
from pipeline.model.deployments import Reach
from pipeline.model.displays import Display, Ratings
from pipeline.model.records import Clock, Event, Round, Seal, Status
from pipeline.model.timeline import Ranking, Timeline

# A team and a challenge.
Key = tuple[str, str]
# A status, and the one that it took the place of.
Change = tuple[Status, Status | None]
_ROUND = attrgetter("round")


@dataclass(frozen=True)
class Settled:
    """What one settled round adds to the history."""

    round: Round
    changed: Sequence[Status] = ()
    displays: Sequence[Display] = ()


class Statuses(dict[Key, Status]):
    """The latest status of each key. It is never changed, so rounds that change no status search it only once."""

    @cached_property
    def provisional(self) -> Sequence[Key]:
        return [key for key, status in self.items() if status.provisional]

    @cached_property
    def latest_round(self) -> int:
        return max(map(_ROUND, self.values()), default=0)

    @staticmethod
    def last_of(changes: Mapping[Key, Sequence[Status]]) -> "Statuses":
        return Statuses({key: statuses[-1] for key, statuses in changes.items()})


@dataclass(frozen=True, eq=False)
class History:
    last: Round
    timeline: Timeline
    # By team and challenge: every status that it has had, oldest first, and the latest alone.
    status_changes: Mapping[Key, tuple[Status, ...]]
    statuses: Statuses
    # Each challenge's displays of the last round that had any, all its ratings, and its recent matches.
    displays: tuple[Display, ...]
    # The events of each round, from round 0 on, and when each closed.
    events: tuple[tuple[Event, ...], ...]
    closing_times: tuple[float, ...]

    @staticmethod
    def opened(opening: Round, ranking: Ranking) -> "History":
        timeline = Timeline(ranking).after(opening.standings)
        return History(opening, timeline, {}, Statuses(), (), ((),), (opening.seal.time,))

    def seal(self, number: int) -> Seal:
        return Seal(number, self.closing_times[number], self.events[number])

    def as_of(self, key: Key, number: int) -> Status | None:
        """Returns the status that a team's challenge had after that round, if it had any."""
        statuses = self.status_changes.get(key, ())
        return statuses[count - 1] if (count := bisect_right(statuses, number, key=_ROUND)) else None

    def changes(self, first: int, last: int, keys: Collection[Key] | None = None) -> Iterator[Change]:
        """Yields the statuses that came in these rounds, of these keys or of all, key by key."""
        if self.statuses.latest_round < first:
            return
        for key in sorted(
            key for key in (self.statuses if keys is None else keys) if self.statuses[key].round >= first
        ):
            statuses = self.status_changes[key]
            for index in range(bisect_right(statuses, first - 1, key=_ROUND), bisect_right(statuses, last, key=_ROUND)):
                yield statuses[index], statuses[index - 1] if index else None

    def changes_within(self, reach: Reach, last: int) -> Iterator[Change]:
        """Yields the statuses that some rejudges may have changed, up to the round `last`."""
        return self.changes(reach.first, last, [key for key in self.statuses if reach.covers(*key)])

    def after(self, settled: Settled) -> "History":
        done, changes, statuses = settled.round, self.status_changes, self.statuses
        if new := {(status.team, status.challenge): status for status in settled.changed}:
            changes = {**changes, **{key: (*changes.get(key, ()), status) for key, status in new.items()}}
            statuses = Statuses(statuses | new)
        timeline = self.timeline.after(() if done.standings is self.last.standings else done.standings)
        displays = on_show.after_round(self.displays, settled.displays) if settled.displays else self.displays
        events, times = (*self.events, done.seal.events), (*self.closing_times, done.seal.time)
        return History(done, timeline, changes, statuses, displays, events, times)

    def back_to(self, settled: Settled) -> "History":
        """Returns the history as it was after an earlier round, given that round with all the displays then on show."""
        number = settled.round.number
        cut = {key: each[: bisect_right(each, number, key=_ROUND)] for key, each in self.status_changes.items()}
        cut = {key: statuses for key, statuses in cut.items() if statuses}
        ratings = (each for each in self.displays if isinstance(each.block, Ratings) and each.round <= number)
        others = (each for each in settled.displays if not isinstance(each.block, Ratings))
        return History(
            replace(settled.round, standings=self.timeline.standings(number)),
            self.timeline.up_to(number),
            cut,
            Statuses.last_of(cut),
            on_show.with_recent_matches([*ratings, *others]),
            self.events[: number + 1],
            self.closing_times[: number + 1],
        )

    def only(self, teams: Collection[str]) -> "History":
        """Returns the history of these teams alone, ranked among themselves."""
        timeline = self.timeline.only(teams)
        changes = {key: each for key, each in self.status_changes.items() if key[0] in teams}
        return replace(
            self,
            last=replace(self.last, standings=timeline.standings(self.last.number)),
            timeline=timeline,
            status_changes=changes,
            statuses=Statuses.last_of(changes),
        )

    def with_part(self, part: "History", teams: Collection[str], first: int) -> "History":
        """Returns this history with the past of these teams taken from `part`, which differs from round `first` on."""
        timeline = self.timeline.with_part(part.timeline, first)
        changes = {key: each for key, each in self.status_changes.items() if key[0] not in teams}
        changes |= part.status_changes
        return replace(
            self,
            last=replace(self.last, standings=timeline.standings(self.last.number), revision=part.last.revision),
            timeline=timeline,
            status_changes=changes,
            statuses=Statuses.last_of(changes),
        )

    def unsettled_events(self, clock: Clock) -> list[Event]:
        """Returns the events after the last settled round: those of sealed rounds, and then those of the open one."""
        sealed = (event for seal in clock.seals if seal.round > self.last.number for event in seal.events)
        return [*sealed, *clock.events]

    def all_events(self, clock: Clock) -> list[Event]:
        return [*chain.from_iterable(filter(None, self.events)), *self.unsettled_events(clock)]
