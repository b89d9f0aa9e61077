"""The settings in a suite's challenge.toml."""

from typing import Annotated

from pydantic import AfterValidator, Field

from pipeline.kinds.attempt_settings import AttemptSettings
from pipeline.parsing.settings import Number


def _dependency(text: str) -> str:
    if not text[:1].isalnum():
        raise ValueError('should begin with the name of a package, as in "numpy==2.3.1"')
    return text


class SuiteSettings(AttemptSettings):
    # A row of frameworks.py. Without one, it is "command" if `run` is given, and else "pytest".
    framework: str = ""
    # The files and folders that are read of a team's folder. `*` stands for any part of a name.
    sources: Annotated[tuple[str, ...], Field(min_length=1)] = ("src",)
    dependencies: tuple[Annotated[str, AfterValidator(_dependency)], ...] = ()
    # By pattern: the weight of each test that it matches.
    weights: dict[str, Annotated[Number, Field(ge=0)]] = Field(default_factory=dict)
    # For the framework "command": shell commands, and the file or folder of the XML that they leave, if any.
    build: str = ""
    run: str = ""
    run_one: str = ""
    report: str = ""
