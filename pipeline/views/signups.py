"""What is said of signing up: to a visitor, in phrases that have their French, and to the jury."""

from collections.abc import Iterable, Iterator
from typing import Any

from pipeline import wording
from pipeline.model.records import Event
from pipeline.model.signups import Signup
from pipeline.model.spec import Team
from pipeline.views import search

CLOSED = "Sign-up is closed."
OVER = "The contest is over, so no new team can come in."
FULL = "This contest is full."
WRONG_CODE = "That is not the invitation code. Check it against what the organisers gave you."
TOO_MANY = "Too many sign-ups have come just now. Send this again in a minute."
NO_TICKET = "This form was not whole, so nothing was done. Send it again."
BAD_NAME = "A name should have 1 to 100 printable characters."
NAME_TAKEN = "That name is taken, or looks like one that is. If the team is yours, ask the organisers for its token."
BAD_KEY = "That is not a public key. Paste the whole line of the .pub file, which begins like ssh-ed25519 AAAA."
PRIVATE_KEY = "That is a private key, which is no longer secret. Make a new one, and paste its .pub file."
KEY_TAKEN = "Another team has that SSH key. Give another, or none."
AWAY = "The server cannot reach its data just now. Send this again in a moment."
GUESTS = "Since the contest is under way, a team that comes in now plays as a guest, with a score and no rank."
# By status: what a team that is not in the contest is told, once it has shown its own token or key.
KEPT_OUT = {
    "waiting": "The jury has not approved your team yet. Keep your token, and try again later.",
    "removed": "The jury has taken your team out of the contest. Ask the organisers.",
}


def not_playing(signup: Signup) -> str:
    """Returns the jury's refusal for an act on a team that waits or has been removed."""
    how = "waits for approval" if signup.status == "waiting" else "has been removed"
    return f"{signup.id} {how}. To let it in, run: dome signup --approve {signup.id}"


def listed(signups: Iterable[Signup], typed: str = "") -> list[Signup]:
    """Returns the sign-ups that hold what was typed: those that wait, the longest first, and then the newest."""
    found = list(signups)
    if typed:
        sought = search.teams((Team(each.id, each.name) for each in found), typed)
        found = [each for each in found if each.id in sought]
    return sorted(found, key=lambda each: (0, each.time) if each.status == "waiting" else (1, -each.time))


def rows(signups: Iterable[Signup], zone: str) -> list[dict[str, Any]]:
    return [
        {"id": each.id, "name": each.name, "time": wording.moment(each.time, zone), "status": each.status}
        for each in listed(signups)
    ]


def events(signups: Iterable[Signup]) -> Iterator[Event]:
    """Yields sign-ups and first approvals for the log. The clock has none, since it is stored whole at each event."""
    for signup in signups:
        yield Event("signup", signup.time, f'{signup.id} signed up as "{signup.name}".', signup.id)
        if signup.admissions and (approved := signup.admissions[0].time) != signup.time:
            yield Event("signup", approved, f"The jury let {signup.id} in.", signup.id)
