"""Chooses the C++ headers to precompile for a program."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.kinds.languages import CXX

_EVERYTHING = "bits/stdc++.h"
# These headers bring in most of what the compiler parses for a typical entry.
_HEAVY = ("iostream", "algorithm", "vector")
_PREAMBLE = re.compile(r"(?:\s+|//.*|/\*[\s\S]*?\*/|#\s*include\s*<[\w./]+>)*+")


@dataclass(frozen=True)
class Precompiled:
    headers: tuple[str, ...]

    @property
    def flags(self) -> str:
        """The compiler's flags, as words of a shell command. Until the headers are prepared, the real ones are used."""
        forced = (f"-include {header}" for header in self.headers if header != _EVERYTHING)
        return " ".join(['${PREPARED:+"-I$PREPARED"}', *forced])

    @property
    def command(self) -> str:
        """The command that precompiles them. It leaves a plain header too, for where g++ cannot use the other."""
        first, lines = self.headers[0], "".join(f"#include <{header}>\n" for header in self.headers)
        return (
            f"mkdir -p $(dirname {first}); echo '#include_next <{first}>' > {first}; echo '{lines}' > /tmp/all.h;"
            f" {CXX} -x c++-header /tmp/all.h -o {first}.gch"
        )


# A server precompiles these sets of headers at its start, and any other set once a program has wanted it.
USUAL = tuple(map(Precompiled, [(_EVERYTHING,), _HEAVY, ("iostream", "vector"), ("iostream",)]))


def precompiled(texts: Sequence[str]) -> Precompiled | None:
    """Returns the precompiled header that would speed up a build of these sources, if there is one."""
    if any(_EVERYTHING in text for text in texts):
        return Precompiled((_EVERYTHING,))
    # Standard headers may come in any order, so those that a file opens with can be moved to the front.
    opening = _PREAMBLE.match(texts[0]) if len(texts) == 1 else None
    named = re.findall(r"(?m)^\s*#\s*include\s*<(\w+)>", re.sub(r"/\*[\s\S]*?\*/", "", opening[0])) if opening else []
    headers = tuple(header for header in _HEAVY if header in named)
    return Precompiled(headers) if headers else None
