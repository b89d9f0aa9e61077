"""A sheet of cells that hold numbers and formulas."""

import operator

from nodes import Call, Cell, Negation, Number, Operation
from spreadsheet.addresses import expand_range, parse_address
from spreadsheet.formulas import parse

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FUNCTIONS = {"SUM": sum, "MIN": min, "MAX": max}


class CycleError(Exception):
    """A cell needs its own value."""


class Sheet:
    def __init__(self):
        self._trees = {}
        # The values that have been worked out since the last change.
        self._values = {}

    def __setitem__(self, address, content):
        parse_address(address)
        if isinstance(content, str) and not content.startswith("="):
            raise ValueError("A formula begins with =.")
        self._trees[address] = parse(content[1:]) if isinstance(content, str) else Number(content)
        self._values.clear()

    def __getitem__(self, address):
        parse_address(address)
        # A long chain would overflow Python's own stack.
        stack, begun = [address], set()
        while stack:
            cell = stack[-1]
            if cell in self._values or cell not in self._trees:
                stack.pop()
            elif missing := [each for each in self._needs(self._trees[cell]) if each not in self._values]:
                begun.add(cell)
                if not begun.isdisjoint(missing):
                    raise CycleError(f"{cell} needs its own value.")
                stack += missing
            else:
                self._values[cell] = self._evaluate(self._trees[cell])
        return self._values.get(address, 0)

    def _needs(self, tree):
        """Returns the cells that a formula names, but for the empty ones."""
        match tree:
            case Cell(address):
                return [address] if address in self._trees else []
            case Negation(operand):
                return self._needs(operand)
            case Operation(_, left, right):
                return self._needs(left) + self._needs(right)
            case Call(_, first, last):
                return [address for address in expand_range(first, last) if address in self._trees]
        return []

    def _evaluate(self, tree):
        match tree:
            case Number(value):
                return value
            case Cell(address):
                return self._values.get(address, 0)
            case Negation(operand):
                return -self._evaluate(operand)
            case Operation(symbol, left, right):
                return _OPERATORS[symbol](self._evaluate(left), self._evaluate(right))
        return _FUNCTIONS[tree.function]([self._values[address] for address in self._needs(tree)] or [0])
