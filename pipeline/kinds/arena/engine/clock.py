"""A bot's clock in a match whose turns only the engine knows. It runs in the seat's command.

A turn begins with the first message that follows something the bot has printed. It costs the longer of two times: the
bot's CPU time, and how long it took to answer, less any wait for a core.
"""

from __future__ import annotations

from time import monotonic

from pipeline.kinds.arena.wire import CPU, STARVED, too_slow_in_all, too_slow_in_turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The slots of a seat's page that follow those of its meter. The command writes the first three, which so outlast it.
# The supervisor writes when it last saw the command stopped, and when it last saw the engine wait for this bot alone.
TURN, SECONDS, CHECKSUM, PAUSED_AT, AWAITED_AT = range(3, 8)
PAGE_SIZE = 64


class Clock:
    """Times one bot by the messages that pass its command, and tells when it is out of time."""

    def __init__(self, page: memoryview[float], rules: dict[str, Any]) -> None:
        self._page, self._rules = page, rules
        self.turn, self._has_answered = 1, False
        self._allowed: float = rules["turn"] + rules["startup"]
        self._bank: float = rules["bank"]
        self._most: float = rules["match"] + rules["startup"]
        # What the earlier turns cost, the CPU time as this one began, and how long its answers have taken.
        self._earlier = self._cpu = self._answering = 0.0
        self.restart()

    def restart(self) -> None:
        """Notes the moment from which the bot's next answer is timed."""
        self._since, self._starved = monotonic(), self._page[STARVED]

    def note_message(self) -> None:
        """Notes that the engine has sent the bot something. If the bot has answered before, a new turn begins."""
        if self._has_answered:
            cpu = self._page[CPU]
            used = max(cpu - self._cpu, self._answering)
            self._earlier += used
            if used > self._allowed:
                self._bank -= used - self._allowed
            self._allowed, self._cpu, self._answering = self._rules["turn"], cpu, 0.0
            self._has_answered = False
            self.turn += 1
        self.restart()

    def note_answer(self) -> str:
        """Charges the bot for an answer, and says how it is out of time, if it is."""
        self._answering += self._silence(monotonic())
        self._has_answered = True
        self.restart()
        used = max(self._page[CPU] - self._cpu, self._answering)
        self._page[TURN], self._page[SECONDS] = self.turn, self._earlier + used
        return self._excess(used)

    def overrun(self, awaited_at: float) -> str:
        """Says how a silent bot is out of time, if it is. Silence counts up to when an answer was known to be due."""
        return self._excess(max(self._page[CPU] - self._cpu, self._answering + self._silence(awaited_at)))

    def _excess(self, used: float) -> str:
        if used > self._allowed + self._bank:
            return too_slow_in_turn(self.turn, used, self._allowed, self._bank)
        if (total := self._earlier + used) > self._most:
            return too_slow_in_all(self.turn, total, self._rules)
        return ""

    def _silence(self, until: float) -> float:
        starved = self._page[STARVED] - self._starved
        return max(until - max(self._since, self._page[PAUSED_AT]) - starved, 0.0)
