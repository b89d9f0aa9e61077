"""What the referee asks of a task in either format. This runs in the task's sandbox."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

Files = dict[str, bytes]


class Rejected(Exception):
    """The task's code has turned down a program's output. The first argument says which check did."""


class Checks(ABC):
    """A task's checks in either format, with the instance and the solutions of the one fight that is under way."""

    name: str
    min_size: int
    is_approximable = True

    def __init__(self) -> None:
        # The task's function that was called last.
        self.step = ""
        self.begin(0)

    def begin(self, size: int) -> None:
        self.size = size
        self.instance: Any = None
        self.certificate: Any = None
        self.solution: Any = None

    def call(self, owner: object, name: str, *arguments: object, **named: object) -> Any:
        """Calls one of the task's functions, and notes its name for the message of a failure."""
        self.step = name
        function: Callable[..., Any] = getattr(owner, name)
        return function(*arguments, **named)

    def memory(self, role: str, megabytes: float) -> float:
        """Returns the megabytes that a role gets at the present size, where the settings give it so many."""
        return megabytes

    @abstractmethod
    def take_instance(self, output: Files) -> Files:
        """Checks the generator's output, and returns the solver's input."""

    @abstractmethod
    def take_solution(self, output: Files) -> None:
        """Checks the solver's output, and keeps its solution."""

    @abstractmethod
    def rate(self, solution: Any) -> tuple[float, float]:
        """Returns a solution's score as the task's format has it, and its worth."""

    def history(self) -> Files:
        """Returns the files that each role could be shown of this fight, in a folder of the role's name."""
        return {}
