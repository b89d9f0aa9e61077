"""Reads problems.yaml, in which CLICS and DOMjudge give each problem of a contest its label and colour."""

from collections.abc import Collection

from pydantic import AliasChoices, ConfigDict, Field

from pipeline import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.parsing.labels import Colour, Label
from pipeline.parsing.settings import Settings, read_yaml_as_text, validate

PROBLEM_LIST = "problems.yaml"
_SHAPE = "should list the problems, each as `- id: FOLDER` with `label: A` beneath it"


class Listed(Settings):
    """One problem of the list. `short-name` and `letter` are the keys of the older problemset.yaml."""

    model_config = ConfigDict(extra="ignore")

    id: str = Field(validation_alias=AliasChoices("id", "short-name"))
    label: Label = Field(validation_alias=AliasChoices("label", "letter"))
    name: str = ""
    # Beside `rgb`, `color` is only a description, in any words.
    colour: Colour = Field("", validation_alias=AliasChoices("rgb", "color", "colour"))
    time_limit: str = ""


def read_problem_list(content: bytes, folders: Collection[str]) -> dict[str, Listed]:
    """Returns the problems by the name of their folder, or raises BadInput with all that is wrong with them."""
    found: dict[str, Listed] = {}
    problems = Problems()
    for number, row in enumerate(_rows(content), 1):
        with problems.gather(f"{PROBLEM_LIST}, problem {number}"):
            listed = validate(Listed, row, lambda _: "")
            if listed.id not in folders:
                raise BadInput(
                    f': "{wording.clip(listed.id, 70)}" names no folder in challenges/. '
                    f"There is {wording.some(sorted(folders), 20) or 'none'}."
                )
            if found.setdefault(listed.id, listed) is not listed:
                raise BadInput(f": {listed.id} is listed twice. Remove one.")
    problems.raise_any()
    return found


def _rows(content: bytes) -> list[dict[str, object]]:
    rows = read_yaml_as_text(content, PROBLEM_LIST) or []
    if isinstance(rows, dict):
        rows = rows.get("problems")
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise BadInput(f"{PROBLEM_LIST} {_SHAPE}.")
    return [{key.lower(): value for key, value in row.items() if value not in ("null", "~")} for row in rows]
