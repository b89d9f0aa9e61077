"""Reads domjudge-problem.ini, which DOMjudge adds to an ICPC package."""

from collections.abc import Iterator
from typing import Any

from pipeline import wording
from pipeline.kinds.task import decimals
from pipeline.kinds.task.package_yaml import Problem
from pipeline.kinds.task.settings import TaskSettings
from pipeline.model.files import Tree
from pipeline.parsing.ini import INI, INI_SETTING, ini_settings, ini_text

_COSMETIC = {"name", "color", "probid", "externalid", "shortname", "short-name"}


def _seconds(text: str) -> float | None:
    number = decimals.parse(text)
    return float(number) if number and 0.001 <= number <= 10**6 else None


def manifest(files: Tree) -> dict[str, Any]:
    """Returns the file's time limit as our setting. A limit that cannot be read is left to `faults`."""
    seconds = _seconds(ini_settings(files).get("timelimit", ""))
    return {"limits": {"time": f"{seconds:f}s"}} if seconds else {}


def faults(files: Tree, problem: Problem, settings: TaskSettings, has_validator: bool) -> Iterator[str]:
    """Names each key that bears on judging, and that we do not act on."""
    rest = (line.strip() for line in INI_SETTING.sub("", ini_text(files)).splitlines())
    if "\0" in ini_text(files):
        yield f"{INI}: this is not UTF-8 text (it may be UTF-16). Save the file as UTF-8."
    elif unread := [line for line in rest if line and not line.startswith((";", "#", "["))]:
        yield f'{INI}: "{wording.clip(unread[0], 40)}" is not acted on. Write each line as key = value.'
    for key, value in ini_settings(files).items():
        if not value or key in _COSMETIC:
            continue
        match key:
            case "timelimit":
                is_met, advice = bool(_seconds(value)), "Write it as a number of seconds, such as 2.5."
            case "points":
                is_met = value == "1" or "points" in settings.model_fields_set
                advice = "Set `points` in challenge.toml, where the default is 100 and not 1."
            case "special_run" | "special_compare":
                is_met = has_validator and (key == "special_compare" or problem.has("interactive"))
                advice = "Put that program in the package as its output validator, and ask for it in problem.yaml."
            case "special_compare_args":
                is_met = tuple(value.split()) == problem.validator_flags
                advice = "Give them in problem.yaml, as `validator_flags`."
            case "allow_submit" | "allow_judge":
                is_met, advice = value.lower() in ("1", "true"), "Remove it, and set `opens` in challenge.toml."
            case _:
                is_met, advice = False, "Remove it, or correct its name."
        if not is_met:
            yield f'{INI}: {key} = "{wording.clip(value, 40)}" is not acted on. {advice}'
