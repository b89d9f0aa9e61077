"""Which tasks each push changed, and to what."""

import sys
from collections.abc import Iterator, Mapping


class Sources(Mapping[int, Mapping[str, str]]):
    """By receipt: the source of each task that it changed.

    A large course has 200,000 receipts, so they are kept in two lists that are indexed by the receipt's number. One has
    the names of its tasks, and the other their sources, each joined by spaces.
    """

    def __init__(self) -> None:
        # None for a push that has not been read.
        self._tasks: list[str | None] = []
        self._sources: list[str] = []
        self._count = 0

    def add(self, receipt: int, sources: Mapping[str, str]) -> None:
        if receipt in self:
            sources = {**self[receipt], **sources}
        else:
            self._count += 1
        while len(self._tasks) <= receipt:
            self._sources.append("")
            self._tasks.append(None)
        self._sources[receipt] = sys.intern(" ".join(sources.values()))
        self._tasks[receipt] = sys.intern(" ".join(sources))

    def __getitem__(self, receipt: int) -> Mapping[str, str]:
        if receipt >= len(self._tasks) or (tasks := self._tasks[receipt]) is None:
            raise KeyError(receipt)
        return dict(zip(tasks.split(), self._sources[receipt].split(), strict=True))

    def __contains__(self, receipt: object) -> bool:
        return isinstance(receipt, int) and receipt < len(self._tasks) and self._tasks[receipt] is not None

    def __iter__(self) -> Iterator[int]:
        return (receipt for receipt, tasks in enumerate(self._tasks) if tasks is not None)

    def __len__(self) -> int:
        return self._count
