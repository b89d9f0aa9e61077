"""When the names and messages of a challenge's hidden tests may be shown to its teams."""

from collections.abc import Container
from enum import StrEnum

from pipeline.model.records import Clock
from pipeline.model.spec import Challenge, FeedbackTime
from pipeline.rules.lateness import Extensions


class Disclosure(StrEnum):
    """Whether hidden tests are shown now, or else what they wait for."""

    SHOWN = "shown"
    NEVER = "never"
    AFTER_DUE = "after_due"
    AFTER_EXTENSIONS = "after_extensions"
    AFTER_END = "after_end"


def waits_for_the_end(challenge: Challenge) -> bool:
    """Tells whether a push can earn something for as long as the contest runs."""
    return challenge.due is None or challenge.late_factor > 0


def disclosure(
    feedback: FeedbackTime, challenge: Challenge, extensions: Extensions, teams: Container[str], clock: Clock
) -> Disclosure:
    """Returns what holds now. "after_due" waits until no team could gain from what another team tells it."""
    if feedback != "after_due":
        return Disclosure.SHOWN if feedback == "always" else Disclosure.NEVER
    if waits_for_the_end(challenge) and not clock.is_over:
        return Disclosure.AFTER_END
    if challenge.due is None:
        return Disclosure.SHOWN
    # Up to the heartbeat, every outage has moved its due dates. In a pause, the jury may be about to move one.
    now = clock.paused or clock.heartbeat
    if now <= extensions.due(challenge, ""):
        return Disclosure.AFTER_DUE
    is_extended = any(now <= extensions.due(challenge, team) for team in extensions.teams if team in teams)
    return Disclosure.AFTER_EXTENSIONS if is_extended else Disclosure.SHOWN
