"""What the author of an arena challenge imports.

    from pipeline.sdk import Design, Status

    class Highest(Design):
        def initialize(self, match):
            match.send_all("bid")

        def update(self, match, commands):
            match.state["bids"] = {agent: len(command) for command, agent in commands}
            return Status.FINISHED

        def get_results(self, match):
            return {"ranks": [-match.state["bids"].get(agent.id, 0) for agent in match.agents]}

A design runs in a sandbox with this module and the standard library, so this module needs nothing else.
"""

from __future__ import annotations

from collections import namedtuple
from enum import Enum
from functools import partial
from random import Random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, NamedTuple

    class Command(NamedTuple):
        command: str
        agent_id: int

else:
    # `typing` would add a third to the start of every match.
    Command = namedtuple("Command", "command agent_id")

# It does what `Command._make` does, in half the time.
_as_command = partial(tuple.__new__, Command)


class Status(Enum):
    FINISHED = "finished"


class Agent:
    """A bot in its seat. Ids count from 0."""

    def __init__(self, id: int, name: str) -> None:
        self.id = id
        self.name = name
        #: Why it was terminated, or None while it plays.
        self.terminated: str | None = None


class Design:
    """The rules of a game. design.py defines one subclass, and each match gets a new instance."""

    #: Whether `get_results` can judge a match that the cap on steps cut short. If not, that is a judge error.
    can_stop_early = False

    def initialize(self, match: Match) -> None:
        """Sets up `match.state`, and sends the first messages."""

    def update(self, match: Match, commands: list[Command]) -> Status | None:
        """Plays one step with every live bot's commands, which come by agent id and then in the order printed.

        Returns Status.FINISHED to end the match. Commands are whatever a bot printed, so check each.
        """
        raise NotImplementedError("The design has no update().")

    def get_results(self, match: Match) -> dict[str, Any]:
        """Returns a JSON object whose "ranks" has a number for each agent id: the lowest wins, and equal ones tie."""
        raise NotImplementedError("The design has no get_results().")


class Match:
    """One game. To test a design with no processes, make one, call `initialize`, and then `step`."""

    def __init__(self, names: Sequence[str], configs: Mapping[str, Any] | None = None, seed: int = 0) -> None:
        self.agents = [Agent(number, name) for number, name in enumerate(names)]
        #: The design keeps whatever it likes here.
        self.state: Any = {}
        self.configs = dict(configs or {})
        #: How many steps have been played.
        self.time_step = 0
        #: Use no other source of chance, so that a seed reproduces the match.
        self.random = Random(seed)
        #: The (agent id, text) of each message, and of each warning, since the last step began.
        self.messages: list[tuple[int, str]] = []
        self.warnings: list[tuple[int, str]] = []
        #: What `record` was last given since then.
        self.frame: tuple[list[str], str] | None = None
        #: The content of each file that `attach` was given, by its name.
        self.attachments: dict[str, bytes] = {}

    def send(self, message: object, agent: Agent | int) -> None:
        """Sends a bot the message and a newline. It never blocks."""
        self.messages.append((self._agent(agent).id, str(message)))

    def send_all(self, message: object) -> None:
        text = str(message)
        self.messages += [(agent.id, text) for agent in self.agents]

    def kill(self, agent: Agent | int, reason: str) -> None:
        """Terminates a bot. The match goes on, and the design decides what that costs it."""
        found = self._agent(agent)
        found.terminated = found.terminated or str(reason) or "The design gave no reason."

    def warn(self, agent: Agent | int, text: str) -> None:
        """Adds a line to that bot's log, which only its team reads."""
        self.warnings.append((self._agent(agent).id, str(text)))

    def record(self, rows: Iterable[str], caption: str = "") -> None:
        """Sets what the replay viewer draws for this step: a grid, with a character for each cell.

        `.` is empty, `#` a wall, `0` to `9` that agent, and `a` to `j` a cell in the colour of agent 0 to 9,
        and `A` to `J` a dot in it. Any other character is drawn as itself.
        """
        self.frame = list(map(str, rows)), str(caption)

    def attach(self, name: str, content: str | bytes) -> None:
        """Adds a file to the match's replay, for the challenge's own viewer or to download. It is public."""
        self.attachments[str(name)] = content.encode() if isinstance(content, str) else bytes(memoryview(content))

    def step(self, design: Design, commands: Iterable[tuple[str, int]]) -> Status | None:
        """Plays one step, as the engine does."""
        self.messages, self.warnings, self.frame = [], [], None
        status = design.update(self, list(map(_as_command, commands)))
        self.time_step += 1
        return status

    def _agent(self, agent: Agent | int) -> Agent:
        return agent if isinstance(agent, Agent) else self.agents[agent]
