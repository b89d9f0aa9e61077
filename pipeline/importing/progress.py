"""How far an import has come."""

from dataclasses import dataclass


@dataclass
class Progress:
    """The import keeps this up to date, and another thread may read it at any time."""

    step: str = "Reading"
    # These two count bytes. The total is 0 for a step that cannot tell.
    done: int = 0
    total: int = 0

    def begin(self, step: str, total: int = 0) -> None:
        self.step, self.done, self.total = step, 0, total
