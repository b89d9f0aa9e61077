"""The jury's solutions under submissions/, and what is expected of each."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from pipeline import wording
from pipeline.kinds.task.model import Expectation, Solution
from pipeline.kinds.task.package_yaml import LenientSettings, checked, read_yaml
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import Verdict
from pipeline.parsing.settings import Number

_PATH = "submissions/submissions.yaml"
# The folders whose name is an overall verdict.
VERDICT_FOLDERS = {
    "accepted": (Verdict.ACCEPTED,),
    "partially_accepted": (Verdict.PARTIAL,),
    "wrong_answer": (Verdict.WRONG_ANSWER,),
    "time_limit_exceeded": (Verdict.TIME_LIMIT,),
    "run_time_error": (Verdict.RUNTIME_ERROR, Verdict.MEMORY_LIMIT, Verdict.OUTPUT_LIMIT),
}
# In the 2025-09 format, a folder's name says what each test may give, and not what the overall verdict is.
_DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "accepted": {"permitted": ["AC"]},
    "rejected": {"required": ["RTE", "TLE", "WA"]},
    "wrong_answer": {"permitted": ["AC", "WA"], "required": ["WA"]},
    "time_limit_exceeded": {"permitted": ["AC", "TLE"], "required": ["TLE"]},
    "run_time_error": {"permitted": ["AC", "RTE"], "required": ["RTE"]},
    "brute_force": {"permitted": ["AC", "RTE", "TLE"], "required": ["RTE", "TLE"]},
}
_Codes = frozenset[Literal["AC", "WA", "TLE", "RTE"]]
_ScoreRange = Annotated[tuple[Number, Number], BeforeValidator(lambda v: v if isinstance(v, list) else [v, v])]


class _Rule(LenientSettings):
    permitted: _Codes | None = None
    required: _Codes | None = None
    score: _ScoreRange | None = None
    message: str = ""
    use_for_time_limit: Literal[True, False, "lower", "upper"] | None = None
    language: str | None = None
    entrypoint: str | None = None


def _programs(files: Tree) -> Iterator[tuple[str, str, Tree]]:
    """Yields the folder, the path and the files of each solution under submissions/."""
    for folder, tree in files.under("submissions").by_folder().items():
        singles = {path: Tree({path: file}) for path, file in tree.items() if "/" not in path}
        for name, program in sorted((singles | tree.by_folder()).items()):
            if not name.startswith("."):
                yield folder, f"{folder}/{name}", program


def by_folder(files: Tree) -> tuple[Solution, ...]:
    """Returns the solutions of a legacy package or a kjudge problem. Each must get its folder's verdict."""
    found = (each for each in _programs(files) if each[0] in VERDICT_FOLDERS)
    return tuple(
        Solution(name, tree, folder, timed_on=("*",) if folder == "accepted" else ()) for folder, name, tree in found
    )


def by_expectations(files: Tree) -> tuple[Solution, ...]:
    """Returns the solutions of a 2025-09 package. Each folder has default rules, and submissions.yaml adds to them."""
    given = {pattern: values for pattern, values in read_yaml(files, _PATH).items() if isinstance(values, dict)}
    patterns = {pattern: {**_DEFAULTS.get(pattern, {}), **given.get(pattern, {})} for pattern in {**_DEFAULTS, **given}}
    found = []
    for folder, name, tree in _programs(files):
        rules = [
            (scope, checked(_Rule, values, _PATH))
            for pattern, whole in patterns.items()
            if matches(pattern, name)
            for scope, values in [("*", whole), *whole.items()]
            if isinstance(values, dict) and scope != "authors"
        ]
        expectations = tuple(_expectation(str(scope), rule) for scope, rule in rules)
        uses = [rule for scope, rule in rules if scope == "*"]
        timed_on = tuple(
            expectation.scope
            for expectation, (_, rule) in zip(expectations, rules, strict=True)
            if "TLE" not in expectation.permitted and rule.use_for_time_limit is not False
        )
        language = next((rule.language for rule in reversed(uses) if rule.language), None)
        main = next((rule.entrypoint for rule in reversed(uses) if rule.entrypoint), None)
        if expectations or folder in VERDICT_FOLDERS:
            found.append(Solution(name, tree, folder, expectations, timed_on, language, main))
    return tuple(found)


def _expectation(scope: str, rule: _Rule) -> Expectation:
    any_verdict = Expectation().permitted
    permitted = frozenset(rule.permitted or any_verdict)
    if rule.use_for_time_limit == "lower":
        permitted -= {"TLE"}
    required = frozenset({"TLE"}) if rule.use_for_time_limit == "upper" else any_verdict
    return Expectation(scope, permitted, frozenset(rule.required or required), rule.score, rule.message)


def unknown_keys(files: Tree) -> Iterator[str]:
    """Names the keys of submissions.yaml that are not acted on. One of them may have been meant for the time limit."""
    known = {*_Rule.model_fields, "authors", "model_solution"}
    for pattern, whole in read_yaml(files, _PATH).items():
        if isinstance(whole, dict):
            scoped = [values for scope, values in whole.items() if isinstance(values, dict) and scope != "authors"]
            keys = {key for values in (whole, *scoped) for key, value in values.items() if not isinstance(value, dict)}
            for key in sorted(keys - known):
                yield f"{_PATH}: {wording.clip(f'{pattern}: {key}')} is not acted on. Correct its name, or remove it."


def matches(pattern: str, path: str) -> bool:
    """Tells whether the glob, with its braces, matches the path or a folder that holds it."""
    import bracex

    try:
        choices = bracex.expand(pattern.rstrip("/").replace(" ", ""))
    except bracex.ExpansionLimitException:
        raise BadInput(f"{_PATH}: the braces in {wording.clip(pattern, 80)} give too many choices. Use *.") from None
    # A brace with one choice in it, which the shell would leave alone, counts here.
    choices = [re.escape(re.sub("[{}]", "", choice)).replace(r"\*", "[^/]*") for choice in choices]
    return bool(re.fullmatch(f"(?:{'|'.join(choices)})(?:/.*)?", path.replace(" ", "")))
