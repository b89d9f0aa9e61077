"""What a team is told of its bot, and what everyone is shown of a tournament."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations

from pipeline.kinds.arena.ratings import share
from pipeline.kinds.arena.tournaments import Meeting
from pipeline.model import wording
from pipeline.model.exhibits import Matrix, Ratings, Replay
from pipeline.model.matches import Played
from pipeline.model.outcomes import Audience, Detail, Outcome, Verdict, first_failure

HOUSE = "(house)"
_IN_THE_MATRIX = 24
_MOST_REPLAYS = 100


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


def exhibits(ratings: Mapping[str, float], meetings: Sequence[Meeting]) -> Iterator[Ratings | Matrix | Replay]:
    yield Ratings(ratings)
    best = sorted(ratings, key=lambda team: (-ratings[team], team))
    counts: Counter[tuple[str, str, int]] = Counter()
    for meeting in meetings:
        for (team, rank), (rival, other) in permutations(zip(*meeting.among_teams(), strict=True), 2):
            counts[team, rival, (rank > other) - (rank < other)] += 1

    def cell(team: str, rival: str) -> str:
        found = [counts[team, rival, result] for result in (-1, 0, 1)]
        return "\u2013".join(map(str, found)) if any(found) else ""

    shown = tuple(best[:_IN_THE_MATRIX])
    if meetings:
        yield Matrix(
            "Wins, ties and losses", shown, tuple(tuple(cell(team, rival) for rival in shown) for team in shown)
        )
    # A match for each team, the best first.
    latest = {team: index for index, meeting in enumerate(meetings) for team in meeting.seats}
    for index in list(dict.fromkeys(latest[team] for team in best if team in latest))[:_MOST_REPLAYS]:
        meeting = meetings[index]
        players = tuple(team or HOUSE for team in meeting.seats)
        yield Replay(players, tuple(meeting.played.ranks), meeting.seed, meeting.played.transcript)
