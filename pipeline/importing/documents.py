"""Reads the JSON and YAML files of a contest package, with every value as text."""

import re
from collections.abc import Mapping
from typing import Any

from pipeline.importing.source import Source
from pipeline.model.errors import BadInput
from pipeline.parsing.settings import read_json, read_yaml_as_text

Table = Mapping[str, Any]
PROBLEM = "problem.yaml"
NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]{1,15})?")


def read_document(source: Source, path: str) -> Any:
    return (read_json if path.endswith(".json") else read_yaml_as_text)(source.read(path), path)


def tables(value: object, where: str) -> list[Table]:
    """Returns a list of objects, with their keys in one spelling."""
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise BadInput(f"{where} should hold a list of objects, each with an `id`.")
    return list(map(table, value))


def table(value: Mapping[str, Any]) -> Table:
    return {key.strip().lower().replace("-", "_"): each for key, each in value.items()}


def text(values: Table, *keys: str) -> str:
    """Returns the first of those keys that has a plain value, or else ""."""
    for value in map(values.get, keys):
        if not isinstance(value, dict | list | None) and (found := str(value).strip()) not in ("", "null", "~"):
            return found
    return ""


def is_set(values: Table, key: str) -> bool:
    return text(values, key).lower() in ("true", "yes", "1")
