"""The files at the top of each team's repository."""

from collections.abc import Mapping

from pipeline.model import wording
from pipeline.model.files import File, Tree
from pipeline.model.limits import PushLimits
from pipeline.model.terms import Terms

_ATTRIBUTES = "# Windows line ends break scripts, so text is kept with LF everywhere.\n* text=auto eol=lf\n"
_WELCOME = """\
# The contest has not started

When it does, this brings you the challenges:

    git pull --no-rebase

To check your credentials meanwhile:

    git push origin HEAD:try
"""
_README = """\
# {title}

Each folder is a challenge, with a README of its own.

{challenges}

## To hand in your work

    git add -A
    git commit -m "Say what you changed"
    git push origin HEAD:main

The push prints its verdicts, and the round that it counts for. A push counts if it reaches `main` before
the round's deadline, by the server's clock. There are {rounds} of {length}.

`git push origin HEAD:try` runs the public checks, and never counts.

If git says that your push is rejected because a teammate pushed first, run `git pull --no-rebase`
and push again.

## Limits

A file may be {file_size}. A commit may hold {files} files and folders, {tree_size} in all and {depth} levels
deep. You may push {per_minute} times a minute, and {upload_size} at a time.
"""


def welcome() -> Tree:
    return _top(_WELCOME)


def starter(terms: Terms, briefs: Mapping[str, str], limits: PushLimits) -> Tree:
    rows = [f"- `{c.name}/`: {(c.description or c.title).rstrip('.')}. {briefs[c.name]}" for c in terms.challenges]
    sizes = {name: wording.size(value) for name, value in limits if name.endswith("_size")}
    return _top(
        _README.format(
            title=terms.title,
            challenges="\n".join(rows),
            rounds=wording.count(terms.schedule.rounds, "round"),
            length=wording.duration(terms.schedule.round_length),
            **dict(limits) | sizes,
        )
    )


def _top(readme: str) -> Tree:
    return Tree({"README.md": File.of(readme.encode()), ".gitattributes": File.of(_ATTRIBUTES.encode())})
