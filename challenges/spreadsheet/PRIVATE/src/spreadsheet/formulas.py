"""Turns the text of a formula into a tree of the classes in nodes.py."""

import re
from collections import deque

from nodes import Call, Cell, Negation, Number, Operation
from spreadsheet.addresses import parse_address

_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|[A-Z]+[0-9]*|\S")
_END = ""


def parse(text):
    tokens = deque([*_TOKEN.findall(text), _END])
    tree = _sum(tokens)
    _expect(tokens, _END)
    return tree


def _sum(tokens):
    return _chain(tokens, ("+", "-"), _product)


def _product(tokens):
    return _chain(tokens, ("*", "/"), _term)


def _chain(tokens, symbols, operand):
    tree = operand(tokens)
    while tokens[0] in symbols:
        tree = Operation(tokens.popleft(), tree, operand(tokens))
    return tree


def _term(tokens):
    if tokens[0] == "-":
        tokens.popleft()
        return Negation(_term(tokens))
    if tokens[0] == "(":
        tokens.popleft()
        tree = _sum(tokens)
        _expect(tokens, ")")
        return tree
    if tokens[0] in ("SUM", "MIN", "MAX"):
        function = tokens.popleft()
        _expect(tokens, "(")
        first = _address(tokens)
        _expect(tokens, ":")
        last = _address(tokens)
        _expect(tokens, ")")
        return Call(function, first, last)
    return Number(float(tokens.popleft())) if tokens[0][:1].isdigit() else Cell(_address(tokens))


def _address(tokens):
    parse_address(tokens[0])
    return tokens.popleft()


def _expect(tokens, token):
    if (found := tokens.popleft()) != token:
        raise ValueError(f"Expected {token or 'the end'}, and found {found or 'the end'}.")
