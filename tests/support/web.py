"""Requests to a server, as a program and as a browser makes them."""

import base64
import html
import http.client
import re
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

# What a browser says of a request that is to fill a tab, and of one that a script of the same origin makes.
TAB = {"Sec-Fetch-Site": "same-origin", "Sec-Fetch-Dest": "document"}
SCRIPT = TAB | {"Sec-Fetch-Dest": "empty"}


class Answer(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage


def words(page):
    """The text of a page without its tags, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def request(url, login=None, method="GET", form=None, headers=None):
    """Returns the `Answer` to one request. The path is sent exactly as written, and no redirect is followed."""
    parts = urlsplit(url)
    headers = {"Content-Type": "application/x-www-form-urlencoded"} | (headers or {})
    if login:
        headers["Authorization"] = f"Basic {base64.b64encode(':'.join(login).encode()).decode()}"
    with closing(http.client.HTTPConnection(parts.hostname, parts.port)) as connection:
        connection.request(method, url.partition(parts.netloc)[2], form and urlencode(form), headers)
        response = connection.getresponse()
        return Answer(response.status, response.read().decode(errors="replace"), response.headers)


def get(url, login=None, method="GET", form=None, headers=None):
    """Returns only the status and the text of the answer to a request."""
    return request(url, login, method, form, headers)[:2]


def session(server, login):
    """Signs in by the form, and returns the headers with which a browser would then open a page."""
    answer = request(f"{server.url}signin.html", None, "POST", {"team": login[0], "token": login[1]}, TAB)
    assert answer.status == 303, answer.text
    return TAB | {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


def seal_in(page):
    return re.search(r'data-seal="(\w+)"', page)[1]
