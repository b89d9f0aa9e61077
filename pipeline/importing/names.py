"""Turns other systems' ids into names that a challenge may have."""

from collections.abc import Iterable

from pipeline.contest.challenges import check_name
from pipeline.contest.teams import slug
from pipeline.model.errors import BadInput


def challenge_name(their_id: str, taken: Iterable[str] = ()) -> str:
    """Returns the id itself if it is fit, and else its plain words. Raises BadInput if that name is taken."""
    name = next(filter(_is_fit, (their_id, slug(their_id), f"{slug(their_id)}-problem")))
    if name.lower() in map(str.lower, taken):
        raise BadInput(f"Two challenges would be named {name}. Rename or remove one.")
    return name


def _is_fit(name: str) -> bool:
    try:
        check_name(name)
    except BadInput:
        return False
    return True
