"""Finds where the groups of a 2025-09 scoring problem contradict each other, or cannot be scored as written."""

import posixpath
from collections.abc import Iterator

from pipeline import wording
from pipeline.kinds.task import scoring
from pipeline.kinds.task.model import Case, Group
from pipeline.kinds.task.package_data import MODERN
from pipeline.kinds.task.package_keys import MODERN_SCORES
from pipeline.kinds.task.package_yaml import read_yaml
from pipeline.model.files import Tree


def faults(files: Tree, root: Group, has_validator: bool) -> Iterator[str]:
    groups = {group.name: group for group in root.walk() if group.name}
    for index, (name, group) in enumerate(groups.items()):
        # The groups around this one are still being judged when it starts.
        choices = [other for other in list(groups)[:index] if not name.startswith(f"{other}/")]
        if name.startswith("secret"):
            found = (*_requirements(group, choices), *_maximums(group, has_validator))
            yield from (f"data/{name}/{MODERN}: {text}" for text in found)
    for path in files:
        name = posixpath.dirname(path).removeprefix("data/")
        is_group_file = path.startswith("data/secret/") and path.endswith(f"/{MODERN}") and ".files/" not in path
        if is_group_file and name not in groups:
            parent = groups.get(posixpath.dirname(name))
            yield from (f"{path}: {text}" for text in _lost_score_keys(files, path, parent))


def _requirements(group: Group, choices: list[str]) -> Iterator[str]:
    """Yields a fault for each group that this one requires, and that is not among the `choices`."""
    for name in group.requires:
        if name not in choices:
            advice = f"Choose among {wording.some(choices, 20)}." if choices else "Remove it."
            yield (
                f"require_pass names {wording.clip(name, 80)}, which is no group with tests "
                f"that comes before this one, so nobody could score here. {advice}"
            )


def _maximums(group: Group, has_validator: bool) -> Iterator[str]:
    """Yields a fault if the group's max_score does not fit what is in it."""
    inner = [item for item in group.items if isinstance(item, Group)]
    if inner and any(isinstance(item, Case) for item in group.items):
        yield f"max_score cannot be shared between tests and groups. Put every test in a folder that has a {MODERN}."
    elif group.best is None:
        if not inner and not has_validator:
            yield "without a max_score, an output validator must give each score, and there is none. Add either."
    elif unbounded := [item.name for item in inner if item.best is None]:
        yield f"max_score is {wording.number(group.best)}, so {wording.some(unbounded)} needs a max_score too. Add it."
    elif inner and (total := scoring.full_score(group)) > group.best:
        yield (
            f"max_score is {wording.number(group.best)}, and its groups can give {wording.number(total)}. "
            "Correct one of the numbers."
        )


def _lost_score_keys(files: Tree, path: str, parent: Group | None) -> Iterator[str]:
    """Says why a folder that has a group's file is no group, if its keys for scores are lost by that."""
    values = read_yaml(files, path)
    keys = ", ".join(key for key in values if key in MODERN_SCORES)
    if not keys:
        return
    if not any(name.endswith(".in") for name in files.under(posixpath.dirname(path))):
        yield f"{keys} is not acted on, since the group has no tests that git keeps. Commit them, or remove the group."
    elif not parent:
        yield f"{keys} is not acted on, since the folder around it is no group. Move the group up to data/secret/."
    elif values.get("score_aggregation", "pass-fail") != "pass-fail":
        yield f"score_aggregation is not acted on, since {parent.name} is pass-fail. Change one of the two."
