"""Addresses of cells, such as AB12."""


def parse_address(address):
    raise NotImplementedError


def format_address(column, row):
    raise NotImplementedError


def expand_range(first, last):
    raise NotImplementedError
