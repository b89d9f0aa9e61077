"""What a team is told of its bot, and what everyone is shown of a tournament."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from pipeline import wording
from pipeline.kinds import head_to_head
from pipeline.kinds.arena.ratings import Record, share
from pipeline.kinds.arena.settings import ArenaSettings
from pipeline.kinds.arena.state import Meeting, State, Tally
from pipeline.kinds.playable import PlayedMatch
from pipeline.kinds.ties import Pair
from pipeline.model.displays import Block, Fixtures, Ratings
from pipeline.model.draws import lot
from pipeline.model.excerpts import Excerpt
from pipeline.model.matches import Ladder, MatchFiles, MatchRecord
from pipeline.model.on_show import is_recent
from pipeline.model.outcomes import Audience, CaseResult, Detail, Outcome, Printed, first_failure

HOUSE = "(house)"
# A large round robin would not fit one document.
_ROWS_IN_A_BLOCK = 2000


class Aftermath(NamedTuple):
    """What is shown of a match, beyond its ranks."""

    reasons: tuple[str, ...]
    files: MatchFiles


def of_sparring(matches: Sequence[PlayedMatch]) -> Outcome:
    """Returns the outcome of matches against the house, in which the bot had seat 0, then seat 1, and so on."""
    own = [played.players[seat] for seat, played in enumerate(matches)]
    tally = Counter(played.result_of(seat) for seat, played in enumerate(matches))
    summary = f"against the house: won {tally['win']}, tied {tally['tie']}, lost {tally['loss']}"
    seat = next((seat for seat, player in enumerate(own) if player.reason), 0)
    lines = [f"In seat {seat}: {own[seat].reason}"] if own[seat].reason else []
    if log := own[seat].log.strip():
        lines += [f"Its log from seat {seat}:", *(f"  {line}" for line in wording.ends(log))]
    fraction = sum((share(played.ranks, seat) for seat, played in enumerate(matches)), Fraction(0)) / len(matches)
    verdict = first_failure(player.verdict for player in own)
    return Outcome(verdict, fraction, summary, details=(Detail(Audience.TEAM, tuple(lines)),))


def test_name(seat: int, size: int) -> str:
    return f"seat-{seat}-of-{size}"


def as_case(played: PlayedMatch, seat: int, most: int) -> CaseResult:
    """Returns a match against the house as a test of the bot in that seat, with so many bytes of its log."""
    own = played.players[seat]
    printed = Printed(None, Excerpt.of(own.log.encode(), most), f"A {played.result_of(seat)} in {played.turns} turns.")
    notes = (own.reason,) if own.reason else ()
    return CaseResult(test_name(seat, len(played.players)), own.verdict, own.seconds, notes, own.memory, printed)


def names(seats: Sequence[str | None]) -> tuple[str, ...]:
    return tuple(team or HOUSE for team in seats)


def best_first(records: Mapping[str, Record], seed: str) -> list[str]:
    """Returns the teams by their ratings. No tie is broken by id, since that would tell who is behind an alias."""
    return sorted(records, key=lambda team: (-records[team].rating, records[team].upload, lot(seed, team)))


def tables(ratings: Mapping[str, float], meetings: Sequence[Meeting], tallies: Mapping[Pair, Tally]) -> Iterator[Block]:
    """Yields the ratings, which come with the best first, the round's matches, and the leaders' tallies."""
    yield Ratings(ratings)
    for start in range(0, len(meetings), _ROWS_IN_A_BLOCK):
        yield Fixtures(tuple((names(m.seats), m.seed, m.ranks) for m in meetings[start : start + _ROWS_IN_A_BLOCK]))

    results = {}
    for pair, tally in tallies.items():
        for teams, (wins, tied, losses) in ((pair, tally), (pair[::-1], tally[::-1])):
            results[teams] = head_to_head.Result(f"{wins}\u2013{tied}\u2013{losses}", wins - losses)
    if results:
        yield head_to_head.matrix("Wins, ties and losses", tuple(ratings), results)


def ladder(settings: ArenaSettings, state: State, meetings: Sequence[Meeting], best: Sequence[str]) -> Ladder:
    """Returns who has had no match in this round, and who needs none. A lone bot has nobody to wait for."""
    played = {team for meeting in meetings for team in meeting.seats}
    rivals = sorted(best) if len(best) > 1 else []
    settled = {team for team in rivals if state.records[team].is_settled and not settings.adds_up_rounds}
    idle = tuple(team for team in rivals if team not in played and team not in settled)
    return Ladder(idle, tuple(sorted(settled)), settings.replay_space)


def recent(meetings: Sequence[Meeting], aftermaths: Mapping[Meeting, Aftermath]) -> Iterator[Block]:
    """Yields the last few of each team's matches in this round."""
    later: Counter[str] = Counter()
    records = [
        MatchRecord(number, names(meeting.seats), meeting.ranks, meeting.seed, *aftermaths[meeting])
        for number, meeting in reversed(list(enumerate(meetings, 1)))
        if is_recent(names(meeting.seats), later)
    ]
    return head_to_head.in_blocks(records[::-1])
