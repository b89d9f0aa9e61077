"""The results that were used last, kept in memory."""

from typing import Any

# By the length of their repr.
_CAPACITY = 20_000_000


class Recent:
    def __init__(self) -> None:
        # Each with its size. What was used longest ago comes first.
        self._results: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def __contains__(self, key: str) -> bool:
        return key in self._results

    def use(self, key: str) -> Any:
        self._results[key] = self._results.pop(key)
        return self._results[key][0]

    def add(self, key: str, result: Any) -> None:
        if key not in self._results:
            self._results[key] = result, len(repr(result)) + len(key)
            self._size += self._results[key][1]
        while self._size > _CAPACITY and len(self._results) > 1:
            self._size -= self._results.pop(next(iter(self._results)))[1]
