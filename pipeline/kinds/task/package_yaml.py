"""Reads the YAML files of an ICPC package. Unknown keys are passed over here, and reviewed in package_keys.py."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field

from pipeline.kinds.task import decimals
from pipeline.kinds.task.settings import PROBLEM
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.parsing.settings import Settings, exact, read_text, require_bounded_yaml, validate

Positive = Annotated[float, Field(gt=0, lt=1e9)]


def _words(value: object) -> object:
    return value if isinstance(value, list) else str(value or "").split()


def score(value: object) -> Fraction:
    """Returns a score that is written as the format's floating-point numbers are, or as a fraction."""
    number = decimals.parse(str(value))
    return exact(value) if number is None else number


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Score = Annotated[Fraction, BeforeValidator(score)]


class LenientSettings(Settings):
    model_config = ConfigDict(extra="ignore")


class _Multipliers(LenientSettings):
    ac_to_time_limit: Positive = 2.0


class ProblemLimits(LenientSettings):
    time_limit: Positive | None = None
    time_multiplier: Positive = 5.0
    time_multipliers: _Multipliers = Field(default_factory=_Multipliers.model_construct)
    time_resolution: Positive = 1.0
    memory: Positive = 2048
    output: Positive | None = None
    code: Positive | None = None
    compilation_time: Positive | None = None
    compilation_memory: Positive | None = None
    validation_time: Positive | None = None
    validation_memory: Positive | None = None
    validation_passes: Annotated[int, Field(ge=2, le=1000)] = 2


class _Grading(LenientSettings):
    objective: Literal["min", "max"] = "max"


class Problem(LenientSettings):
    """The settings in problem.yaml."""

    problem_format_version: str = "legacy"
    type: Words = ()
    name: str | dict[str, str] = ""
    validation: str = "default"
    validator_flags: Words = ()
    grading: _Grading = Field(default_factory=_Grading.model_construct)
    limits: ProblemLimits = Field(default_factory=ProblemLimits.model_construct)
    languages: Words = ()
    constants: dict[str, Any] = Field(default_factory=dict)

    @property
    def is_legacy(self) -> bool:
        return self.problem_format_version.startswith("legacy")

    @property
    def time_multiplier(self) -> float:
        """The multiplier under this version's own key or default, or under the other's key if that alone is given."""
        old, new = self.limits.time_multiplier, self.limits.time_multipliers.ac_to_time_limit
        has_old = "time_multiplier" in self.limits.model_fields_set
        has_new = "ac_to_time_limit" in self.limits.time_multipliers.model_fields_set
        return old if (self.is_legacy if has_old == has_new else has_old) else new

    @property
    def validator_gives_scores(self) -> bool:
        return not self.is_legacy or "score" in self.validation.split()

    def has(self, trait: str) -> bool:
        return trait in self.type or trait in self.validation.split()


class DataSettings(LenientSettings):
    """The settings in testdata.yaml, test_group.yaml, or a test's own YAML file."""

    args: Words = ()
    output_validator_args: Words = ()
    output_validator_flags: Words = ()
    on_reject: Literal["break", "continue"] = "break"
    grading: Literal["default", "custom"] = "default"
    grader_flags: Words = ()
    accept_score: Score = Field(default=1, validate_default=True)
    reject_score: Score = Field(default=0, validate_default=True)
    range: Words = ()
    max_score: Literal["unbounded"] | Score | None = None
    score_aggregation: Literal["pass-fail", "sum", "min"] | None = None
    require_pass: Words = ()
    static_validation_score: Any = None


S = TypeVar("S", bound=Settings)


def read_yaml(files: Tree, path: str) -> dict[str, Any]:
    """Returns the file's keys that have a value, or none if there is no such file."""
    if path not in files or not (text := read_text(files[path].read(), path)).strip():
        return {}
    import yaml

    try:
        require_bounded_yaml(text, path)
        found = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{path}: {' '.join(str(error).split())}. Fix the YAML there.") from None
    except RecursionError:
        raise BadInput(f"{path} is nested too deeply. Fix the YAML there.") from None
    if not isinstance(found, dict):
        raise BadInput(f"{path} should hold lines such as `key: value`.")
    return _without_blanks(found)


def _without_blanks(table: dict[Any, Any]) -> dict[str, Any]:
    given = ((str(key), value) for key, value in table.items() if value is not None)
    return {key: _without_blanks(value) if isinstance(value, dict) else value for key, value in given}


def checked(model: type[S], values: Mapping[str, Any], path: str) -> S:
    return validate(model, values, lambda _: path)


def read_problem(files: Tree) -> Problem:
    problem = checked(Problem, read_yaml(files, PROBLEM), PROBLEM)
    if not problem.is_legacy and not problem.problem_format_version.startswith(("2023-07", "2025-09")):
        raise BadInput(
            f"{PROBLEM}: version {problem.problem_format_version} is not one that we read: legacy or 2025-09."
        )
    if unknown := set(problem.type) - {"pass-fail", "scoring", "interactive", "multi-pass"}:
        raise BadInput(
            f"{PROBLEM}: type {min(unknown)} is not supported. Use pass-fail, scoring, interactive or multi-pass."
        )
    return problem
