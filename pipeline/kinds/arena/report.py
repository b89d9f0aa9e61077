"""What a team is told of its bot, and what everyone is shown of a tournament."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations

from pipeline.kinds.arena.ratings import share
from pipeline.kinds.arena.tournaments import Meeting
from pipeline.model import wording
from pipeline.model.exhibits import Block, Fixtures, Matrix, Ratings
from pipeline.model.matches import Played
from pipeline.model.outcomes import Audience, Detail, Outcome, Verdict, first_failure

_HOUSE = "(house)"
_IN_THE_MATRIX = 24
_MOST_REPLAYS = 100
# A large round robin would not fit one document.
_ROWS_IN_A_BLOCK = 10_000


def of_sparring(matches: Sequence[Played]) -> Outcome:
    """The team's bot had seat 0 in the first match, seat 1 in the second, and so on."""
    own = [played.players[seat] for seat, played in enumerate(matches)]
    tally = Counter(played.result_of(seat) for seat, played in enumerate(matches))
    summary = f"against the house: won {tally['win']}, tied {tally['tie']}, lost {tally['loss']}"
    seat = next((seat for seat, player in enumerate(own) if player.reason), 0)
    lines = [f"In seat {seat}: {own[seat].reason}"] * bool(own[seat].reason)
    if log := own[seat].log.strip():
        lines += [f"Its log from seat {seat}:", *(f"  {line}" for line in wording.ends(log))]
    fraction = sum((share(played.ranks, seat) for seat, played in enumerate(matches)), Fraction(0)) / len(matches)
    verdict = first_failure(player.verdict for player in own)
    return Outcome(verdict, fraction, summary, details=(Detail(Audience.TEAM, tuple(lines)),))


def placed(fraction: Fraction) -> Outcome:
    return Outcome(Verdict.ACCEPTED if fraction == 1 else Verdict.PARTIAL, fraction)


def names(seats: Sequence[str | None]) -> tuple[str, ...]:
    return tuple(team or _HOUSE for team in seats)


def _best_first(ratings: Mapping[str, float]) -> list[str]:
    return sorted(ratings, key=lambda team: (-ratings[team], team))


def tables(ratings: Mapping[str, float], meetings: Sequence[Meeting]) -> Iterator[Block]:
    yield Ratings(ratings)
    for start in range(0, len(meetings), _ROWS_IN_A_BLOCK):
        yield Fixtures(tuple((names(m.seats), m.seed, m.ranks) for m in meetings[start : start + _ROWS_IN_A_BLOCK]))
    counts: Counter[tuple[str, str, int]] = Counter()
    for meeting in meetings:
        for (team, rank), (rival, other) in permutations(zip(*meeting.among_teams(), strict=True), 2):
            counts[team, rival, (rank > other) - (rank < other)] += 1

    def cell(team: str, rival: str) -> str:
        found = [counts[team, rival, result] for result in (-1, 0, 1)]
        return "\u2013".join(map(str, found)) if any(found) else ""

    shown = tuple(_best_first(ratings)[:_IN_THE_MATRIX])
    if meetings:
        yield Matrix(
            "Wins, ties and losses", shown, tuple(tuple(cell(team, rival) for rival in shown) for team in shown)
        )


def to_replay(ratings: Mapping[str, float], meetings: Sequence[Meeting]) -> list[Meeting]:
    """A match for each team, the best first."""
    latest = {team: meeting for meeting in meetings for team in meeting.seats}
    return list(dict.fromkeys(latest[team] for team in _best_first(ratings) if team in latest))[:_MOST_REPLAYS]
