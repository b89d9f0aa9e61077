"""Keeps the teams that sign up apart from each other, and from those of the teams file."""

from collections.abc import Iterable, Iterator, Mapping

from pipeline.contest.contest import Contest
from pipeline.contest.lookalikes import looks
from pipeline.contest.teams import Enrolment
from pipeline.model.signups import Signup
from pipeline.model.spec import Team

# A team of one of these names could pass for the jury, or for an arena's own bot.
_RESERVED = ("jury", "house", "(house)")


def enrolment_of(signup: Signup) -> Enrolment:
    return Enrolment(Team(signup.id, signup.name), signup.ssh_keys, {})


class Taken:
    """The names, ids and SSH keys of some teams, which no other team may have."""

    def __init__(self, teams: Iterable[Enrolment]) -> None:
        self._looks = {look for name in _RESERVED for look in looks(name)}
        self._keys: set[str] = set()
        for each in teams:
            self.add(each)

    def add(self, row: Enrolment) -> None:
        self._looks.update(looks(row.team.name), looks(row.team.id))
        self._keys.update(row.ssh_keys)

    def has_name(self, name: str) -> bool:
        """Tells whether a name looks like the name or the id of any of the teams."""
        return not self._looks.isdisjoint(looks(name))

    def has_any_key(self, keys: Iterable[str]) -> bool:
        return not self._keys.isdisjoint(keys)


def roster_refusals(contest: Contest, signups: Mapping[str, Signup]) -> Iterator[str]:
    """Yields a refusal for each row of the teams file that could be taken for a team that has signed up."""
    ids = {team.lower() for team in signups}
    present = [each for each in signups.values() if each.status != "removed"]
    by_look = {look: each for each in present for text in (each.name, each.id) for look in looks(text)}
    by_key = {key: each for each in present for key in each.ssh_keys}
    for row in contest.roster.values() if signups else ():
        team = row.team
        where = f'{contest.config.teams}: "{team.name}" ({team.id})'
        alike = [by_look[look] for look in looks(team.name) | looks(team.id) if look in by_look]
        sharing = [by_key[key] for key in row.ssh_keys if key in by_key]
        if team.id.lower() in ids:
            yield f"{where} has the id of a team that signed up, which keeps it even if it is removed. Give another id."
        elif alike or sharing:
            other = (alike or sharing)[0]
            yield (
                f'{where} {"looks like" if alike else "has an SSH key of"} "{other.name}", which has signed up. '
                f"Change or delete the row, or first run: dome signup --remove {other.id}"
            )
