"""Signing up, as a browser does it."""

import html
import re
import secrets
from typing import NamedTuple

from tests.support.contests import commit_all, make_contest, write
from tests.support.web import TAB, request


class Welcome(NamedTuple):
    id: str
    token: str
    clone: str


def contest_with_signup(folder, config="", signup="", teams=(), challenges=None):
    """Makes a contest that teams can sign up for. With no teams, it has no teams file."""
    make_contest(folder, f"{config}\n[signup]\n{signup}\n", teams, challenges)
    return folder if teams else commit_all(write(folder, {"teams.csv": None}))


def send(server, name, headers=None, **fields):
    form = {"ticket": secrets.token_hex(16), "name": name} | fields
    return request(f"{server.url}signup.html", None, "POST", form, TAB | (headers or {}))


def sign_up(server, name, **fields):
    answer = send(server, name, **fields)
    assert answer.status == 200, answer.text
    return Welcome(*(html.unescape(re.search(f'id="{key}">([^<]*)', answer.text)[1]) for key in Welcome._fields))
