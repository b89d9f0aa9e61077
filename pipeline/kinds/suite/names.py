"""The names of tests, such as tests/test_bank.py::Transfers::test_fee[20], and the patterns that match them."""

import re
from collections.abc import Iterator
from functools import lru_cache

# Where a hidden test stands beside visible ones, its name begins with this.
HIDDEN = "hidden/"
_END_OF_A_GROUP = re.compile(r"::|\[|/")


def groups_of(name: str) -> Iterator[str]:
    """Yields a name and then the groups that it is in, from the narrowest. The last is "", which holds every test."""
    yield name
    yield from reversed([name[: found.start()] for found in _END_OF_A_GROUP.finditer(name)])
    yield ""


def matches(pattern: str, name: str) -> bool:
    """Tells whether a pattern is a part of a name, or several parts in a row. `*` stands for any text."""
    return bool(_expression(pattern).search(name))


@lru_cache(1024)
def _expression(pattern: str) -> re.Pattern[str]:
    text = ".*".join(map(re.escape, pattern.strip("/").split("*")))
    return re.compile(rf"(?:^|::|/){text}(?:$|::|/|\[)")
