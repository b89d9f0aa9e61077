"""Addresses of cells, such as AB12."""

import re


def parse_address(address):
    if not (found := re.fullmatch(r"([A-Z]+)([1-9][0-9]*)", address)):
        raise ValueError(f"{address!r} is not an address.")
    column = 0
    for letter in found[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return column, int(found[2])


def format_address(column, row):
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def expand_range(first, last):
    (left, right), (top, bottom) = map(sorted, zip(parse_address(first), parse_address(last)))
    return [format_address(column, row) for row in range(top, bottom + 1) for column in range(left, right + 1)]
