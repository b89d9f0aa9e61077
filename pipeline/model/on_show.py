"""Which displays stay on show from round to round. That bounds what the matches take of memory, disk and the site."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline.model.displays import Display, Fixtures, Ratings, Replay
from pipeline.model.matches import PARTS_OF_THE_BUDGET, RECENT, Ladder, Matches, MatchRecord, Pairs


def after_round(shown: Sequence[Display], new: Sequence[Display]) -> tuple[Display, ...]:
    """Returns what is on show once a round has added these displays. Ratings and recent matches outlast their round."""
    renewed = {display.challenge for display in new}
    earlier = (each for each in shown if each.challenge not in renewed or isinstance(each.block, Ratings | Matches))
    return with_recent_matches([*earlier, *new])


def without_repeats(shown: Sequence[Display], new: Sequence[Display]) -> list[Display]:
    """Returns a round's displays, but for those of a challenge that has played nothing and would show the same."""

    def is_repeat(challenge: str) -> bool:
        own = [each for each in shown if each.challenge == challenge]
        last = max((each.round for each in own), default=0)
        tables = [each.block for each in own if each.round == last and not isinstance(each.block, Fixtures | Matches)]
        return tables == [each.block for each in new if each.challenge == challenge]

    repeats = set(filter(is_repeat, {display.challenge for display in new}))
    return [display for display in new if display.challenge not in repeats]


def with_recent_matches(displays: Iterable[Display]) -> tuple[Display, ...]:
    """Returns the displays by round, with only the matches that are still on show and the files that fit."""
    in_order = sorted(displays, key=lambda display: display.round)
    shelves = {each.challenge: _Shelf() for each in in_order}
    for display in in_order:
        if isinstance(display.block, Ladder):
            shelves[display.challenge].room = display.block.replay_space // PARTS_OF_THE_BUDGET
        elif isinstance(display.block, Pairs):
            shelves[display.challenge].pairs = {frozenset(each.teams) for each in display.block.results}
    kept = []
    for display in reversed(in_order):
        if not isinstance(display.block, Matches):
            kept.append(display)
        elif matches := tuple(shelves[display.challenge].take(display.block.matches))[::-1]:
            kept.append(display if matches == display.block.matches else replace(display, block=Matches(matches)))
    return tuple(reversed(kept))


def file_ids(displays: Iterable[Display]) -> Iterator[str]:
    """Yields the id of each stored file that these displays name."""
    for block in (display.block for display in displays):
        if isinstance(block, Matches):
            yield from (file.id for match in block.matches if match.files for file in match.files.all)
        elif isinstance(block, Replay):
            yield from (file.id for file in block.attachments)


def room_for_the_open_round(displays: Iterable[Display]) -> int:
    """Returns the bytes that the arenas among these displays allow for files that are not on show yet."""
    return sum(each.block.replay_space for each in displays if isinstance(each.block, Ladder)) // PARTS_OF_THE_BUDGET


class _Shelf:
    """Picks one challenge's matches, from the newest to the oldest."""

    def __init__(self) -> None:
        # The bytes that are left for files, and the pairs that count. A rejudge goes through old rounds, which no
        # longer state these, and must lose nothing there.
        self.room = math.inf
        self.pairs: set[frozenset[str]] | None = None
        self._met: set[frozenset[str]] = set()
        self._counts: Counter[str] = Counter()

    def take(self, matches: Sequence[MatchRecord]) -> Iterator[MatchRecord]:
        """Yields those of these matches that stay, the last first."""
        for match in reversed(matches):
            if match.bouts:
                if (pair := frozenset(match.seats)) not in self._met and (self.pairs is None or pair in self.pairs):
                    self._met.add(pair)
                    yield match
            elif is_recent(match.seats, self._counts):
                self.room -= match.files.size_on_disk if match.files else 0
                yield replace(match, files=None) if match.files and self.room < 0 else match


def is_recent(seats: Iterable[str], later: Counter[str]) -> bool:
    """Tells whether a match is among the last `RECENT` of any of its teams.

    `later` has how many later matches each seat has played, and this match is added to it.
    """
    is_wanted = False
    for seat in seats:
        later[seat] += 1
        is_wanted |= later[seat] <= RECENT and not seat.startswith("(")
    return is_wanted
