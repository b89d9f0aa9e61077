"""What "up", "solved" and "first" mean for a challenge, in the sentences that the site and a team's README share."""

import textwrap
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from pipeline.model.spec import Challenge, ContestSpec
from pipeline.views.firsts import has_draw


class Sentence(NamedTuple):
    """A phrase of the site, and the number that fills its blank. "one|many" is a phrase with a plural."""

    phrase: str
    n: int = 0

    def __str__(self) -> str:
        forms = self.phrase.split("|")
        return forms[0 if self.n == 1 else -1].format(n=self.n)


@dataclass(frozen=True, eq=False)
class Meaning:
    """Equal meanings are one object, since each of a board's cells is compared with its meaning."""

    # When the system is up, or the challenge solved.
    up: tuple[Sentence, ...]
    # Who is first. It is empty where nobody can be.
    first: tuple[Sentence, ...]


_shared = cache(Meaning)


def meaning_of(spec: ContestSpec, challenge: Challenge) -> Meaning:
    up = _when_up(spec, challenge) if spec.rules == "dome" else _when_solved(spec, challenge)
    return _shared(up, () if challenge.has_rivals else _who_is_first(spec, challenge))


def _when_up(spec: ContestSpec, challenge: Challenge) -> tuple[Sentence, ...]:
    if challenge.policy:
        return (Sentence("It is up while your attempts count as accepted, and partly up while they earn a part."),)
    if challenge.has_rivals:
        return (Sentence("It is partly up by the share that you win against other teams, and up if you win it all."),)
    passes = Sentence("It is up in a round if your last push in time passes all the tests of that round.")
    if not has_draw(spec, challenge):
        return passes, _PRIVATE
    luck = Sentence("So a half fix can be up in one round and down in the next, whatever its push printed.")
    return passes, _draw(challenge), luck


def _when_solved(spec: ContestSpec, challenge: Challenge) -> tuple[Sentence, ...]:
    if challenge.policy:
        return (Sentence("It is solved when your attempts count as accepted."),)
    if challenge.has_rivals:
        return (Sentence("It earns the share that you win against other teams."),)
    passes = Sentence("It is solved if your last push in time passes all the tests that it is marked by.")
    if not has_draw(spec, challenge):
        return passes, _PRIVATE
    return passes, _draw(challenge), Sentence("Your files meet one draw, and keep that result until you change them.")


_PRIVATE = Sentence("Some of those may be private, so a push that passes the public tests can still fail.")


def _draw(challenge: Challenge) -> Sentence:
    if challenge.drawn_tests is None:
        return Sentence("Each round draws from the private tests by lot.")
    return Sentence(
        "Each round draws {n} private test by lot.|Each round draws up to {n} private tests by lot.",
        challenge.drawn_tests,
    )


def _who_is_first(spec: ContestSpec, challenge: Challenge) -> tuple[Sentence, ...]:
    if challenge.policy:
        who = Sentence("The star goes to the earliest push that solved it, while it stays solved.")
    elif has_draw(spec, challenge):
        who = Sentence(
            "The star goes to the earliest fix: files that pass every test, and not just those that were drawn."
        )
    else:
        who = Sentence("The star goes to the earliest fix: files that have passed, and never failed.")
    if spec.rules == "dome":
        return who, Sentence("Dead domes, guests and disqualified teams pass it on.")
    return who, Sentence("Guests and disqualified teams pass it on.")


def in_markdown(spec: ContestSpec) -> str:
    """Returns the README's section on when each challenge is up or solved. Those that are alike share a paragraph."""
    alike: dict[tuple[Sentence, ...], list[str]] = {}
    for challenge in spec.challenges:
        alike.setdefault(meaning_of(spec, challenge).up, []).append(f"`{challenge.name}`")
    paragraphs = ["## When a system is up" if spec.rules == "dome" else "## When a challenge is solved"]
    for sentences, names in alike.items():
        text = " ".join(map(str, sentences))
        text = f"{', '.join(names)}: {text}" if len(alike) > 1 else text
        paragraphs.append(textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False))
    return "".join(f"{paragraph}\n\n" for paragraph in paragraphs) if alike else ""
