"""Turns the text of a formula into a tree of the classes in nodes.py."""


def parse(text):
    raise NotImplementedError
