"""Finds, by pure functions, the teams that their meetings cannot distinguish, and that so share a place."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction

Pair = tuple[str, str]
# By team and then by rival: the part of their meetings that the team won.
Shares = Mapping[str, Mapping[str, Fraction | float]]


def pair_of(team: str, rival: str) -> Pair:
    """Returns two teams in the order in which a state lists them."""
    return (team, rival) if team < rival else (rival, team)


def pools(likeness: Mapping[str, str], shares: Shares, level: Iterable[Pair]) -> list[list[str]]:
    """Splits the teams of `likeness` into pools, each of which shares a place.

    Copies, which have one likeness, are always in one pool. The `level` pairs have met and come out even. Each joins
    two pools, unless a rival has had different results against them, or a team of one has beaten a team of the other.
    """
    members: dict[str, list[str]] = {}
    # By pool and then by the rival's likeness: all the results. A program is even with itself.
    results: dict[str, dict[str, set[Fraction | float]]] = {}
    for team, own in likeness.items():
        members.setdefault(own, []).append(team)
        row = results.setdefault(own, {own: {0.5}})
        for rival, share in shares.get(team, {}).items():
            row.setdefault(likeness[rival], set()).add(share)
    pool_of = {own: own for own in members}
    for first, second in sorted({tuple(sorted((likeness[a], likeness[b]))) for a, b in level}):
        small, large = sorted((pool_of[first], pool_of[second]), key=lambda pool: len(results[pool]))
        kept = results[large]
        if small == large or any(seen.isdisjoint(kept.get(rival, seen)) for rival, seen in results[small].items()):
            continue
        for rival, seen in results.pop(small).items():
            kept.setdefault(rival, set()).update(seen)
        pool_of |= {likeness[team]: large for team in members[small]}
        members[large] += members.pop(small)
    return list(members.values())


def unbroken(likeness: Mapping[str, str], shares: Shares, level: Collection[Pair]) -> list[Pair]:
    """Returns the `level` pairs, less each chain of them in which some result tells two teams apart.

    A chain is a set of teams that are joined by level pairs. Where few pairs have met, any two teams are unlikely to
    have a rival in common. So one result that differs anywhere along a chain shows that teams come out even there
    without being equals.
    """
    whole = set(map(frozenset, pools(likeness, {}, level))) & set(map(frozenset, pools(likeness, shares, level)))
    teams = frozenset().union(*whole)
    return [pair for pair in level if pair[0] in teams]
