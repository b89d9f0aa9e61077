"""Finds the programs and libraries that are not installed, from the errors that a build or a test printed."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from pipeline import wording


class Sort(StrEnum):
    PROGRAM = "program"
    PERL_MODULE = "Perl module"
    PYTHON_MODULE = "Python module"
    NODE_MODULE = "Node module"
    RUBY_LIBRARY = "Ruby library"
    C_LIBRARY = "C library"


class Lack(NamedTuple):
    """One thing that is not installed, by the name that the complaint gives it."""

    name: str
    sort: Sort = Sort.PROGRAM


_NAME = r"([\w./+@-]{1,80})"
# The errors that say that something is missing. Each pattern has one group, which is that thing's name.
_SORTS = {
    # make, env and timeout, and then the sandbox itself.
    rf"(?:make(?:\[\d+\])?: |env: \W?|run command \W){_NAME}\W?: (?:No such file|Command not found)": Sort.PROGRAM,
    r"^(make|\./tests\.sh): No such file or directory": Sort.PROGRAM,
    # The shells, of a command and of the interpreter that a script's first line names.
    rf": {_NAME}: (?:(?:command )?not found|bad interpreter|cannot execute: required file not found)": Sort.PROGRAM,
    r"line \d+: (/[\w./+-]{0,70}bin/[\w.+-]{1,40}): No such file or directory": Sort.PROGRAM,
    rf"Can't locate {_NAME} in @INC": Sort.PERL_MODULE,
    rf"No module named '{_NAME}'": Sort.PYTHON_MODULE,
    rf"Cannot find module '{_NAME}'": Sort.NODE_MODULE,
    rf"cannot load such file -- {_NAME}": Sort.RUBY_LIBRARY,
    rf"(?:fatal error|while loading shared libraries): {_NAME}: (?:No such file|cannot open shared)": Sort.C_LIBRARY,
    r"ld: cannot find (-l[\w.+-]{1,80})": Sort.C_LIBRARY,
}
_COMPLAINTS = re.compile("|".join(_SORTS))


def complaints(text: str) -> list[str]:
    """Returns the lines of a log that say that something is not installed."""
    return [wording.clip(line, 300) for line in text.splitlines() if _COMPLAINTS.search(line[:300])][:3]


def lacks_in(lines: Iterable[str]) -> set[Lack]:
    """Returns what those lines say is not installed. An entry can print anything, so its lines prove nothing."""
    found = (groups for line in lines for groups in _COMPLAINTS.findall(line))
    return {Lack(name, sort) for groups in found for name, sort in zip(groups, _SORTS.values(), strict=True) if name}
