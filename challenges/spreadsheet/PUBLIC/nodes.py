"""The parts of a formula's tree."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Cell:
    address: str


@dataclass(frozen=True)
class Negation:
    operand: "Node"


@dataclass(frozen=True)
class Operation:
    symbol: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class Call:
    function: str
    first: str
    last: str


Node = Number | Cell | Negation | Operation | Call
