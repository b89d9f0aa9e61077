"""Loads a classic task, and gives it the base classes Problem, Parser and Verifier. This runs in the task's sandbox."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from math import isfinite
from types import ModuleType
from typing import Any

from pipeline.kinds.battle.task_checks import Checks, Files, Rejected


class Problem:
    name = ""
    approximable = False

    def generator_memory_scaler(self, memory: int, instance_size: int) -> int:
        return memory

    def solver_memory_scaler(self, memory: int, instance_size: int) -> int:
        return memory

    def __str__(self) -> str:
        return self.name


class Parser:
    def decode(self, raw_input: bytes) -> Any:
        return [tuple(words) for words in map(str.split, raw_input.decode().splitlines()) if words]

    def encode(self, input: Any) -> bytes:
        return "\n".join(" ".join(map(str, row)) for row in input).encode()

    def postprocess_instance(self, instance: Any, instance_size: int) -> Any:
        return instance


class Verifier:
    def verify_semantics_of_instance(self, instance: Any, instance_size: int) -> bool:
        return bool(instance)

    def verify_semantics_of_solution(self, solution: Any, instance_size: int, solution_type: bool) -> bool:
        return bool(solution)


_NEEDED = {
    "parser": ("split_into_instance_and_solution", "parse_instance", "parse_solution"),
    "verifier": ("verify_solution_against_instance", "calculate_approximation_ratio"),
}


def _load(folder: str) -> Any:
    """Returns the task's Problem. Our `algobattle` modules exist in this process only, since 4.x has the same names."""
    package = sys.modules["algobattle"] = ModuleType("algobattle")
    for base in (Problem, Parser, Verifier):
        name = base.__name__.lower()
        module = sys.modules[f"algobattle.{name}"] = ModuleType(f"algobattle.{name}")
        setattr(module, base.__name__, base)
        setattr(package, name, module)
    spec: Any = spec_from_file_location("problem", f"{folder}/__init__.py")
    spec.loader.exec_module(sys.modules.setdefault("problem", module_from_spec(spec)))
    problem = sys.modules["problem"].Problem()
    for part, methods in _NEEDED.items():
        for method in methods:
            getattr(getattr(problem, part), method)
    return problem


class Classic(Checks):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self._problem = problem = _load(folder)
        self._parser, self._verifier = problem.parser, problem.verifier
        self.name, self.min_size, self.is_approximable = problem.name, problem.n_start, problem.approximable

    def memory(self, role: str, megabytes: float) -> float:
        return float(self.call(self._problem, f"{role}_memory_scaler", round(megabytes), self.size))

    def take_instance(self, output: Files) -> Files:
        parser = self._parser
        instance, certificate = self.call(parser, "split_into_instance_and_solution", self._decode(output))
        instance = self.call(parser, "parse_instance", instance, self.size)
        certificate = self.call(parser, "parse_solution", certificate, self.size)
        self._require("instance", "verify_semantics_of_instance", instance, self.size)
        if not instance:
            raise Rejected("Its instance is empty.")
        self._verify("certificate", instance, certificate)
        stripped = self.call(parser, "postprocess_instance", instance, self.size)
        self.instance, self.certificate = instance if stripped is None else stripped, certificate
        return {"stdin": bytes(memoryview(self.call(parser, "encode", self.instance)))}

    def take_solution(self, output: Files) -> None:
        self.solution = self.call(self._parser, "parse_solution", self._decode(output), self.size)
        self._verify("solution", self.instance, self.solution)
        if not self.solution:
            raise Rejected("Its solution is empty.")

    def rate(self, solution: Any) -> tuple[float, float]:
        arguments = self.instance, self.size, self.certificate, solution
        ratio = float(self.call(self._verifier, "calculate_approximation_ratio", *arguments))
        if not (ratio > 0 and isfinite(ratio) and isfinite(1 / ratio)):
            raise Rejected(f"calculate_approximation_ratio gives {ratio}.")
        return ratio, 1 / ratio

    def _decode(self, output: Files) -> Any:
        if not output.get("stdout"):
            raise Rejected("It printed nothing.")
        return self.call(self._parser, "decode", output["stdout"])

    def _verify(self, what: str, instance: Any, solution: Any) -> None:
        self._require(what, "verify_semantics_of_solution", solution, self.size, what == "certificate")
        self._require(what, "verify_solution_against_instance", instance, solution, self.size, what == "certificate")

    def _require(self, what: str, check: str, *arguments: object) -> None:
        if not self.call(self._verifier, check, *arguments):
            raise Rejected(f"Its {what} fails {check}.")
