"""A 4.x task, loaded by the library algobattle-base. This runs in the task's sandbox."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import isnan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from algobattle.problem import Problem
from algobattle.util import AlgobattleBaseException, Role

from pipeline.kinds.battle.task_checks import Checks, Files, Rejected


class Modern(Checks):
    def __init__(self, name: str, file: str) -> None:
        super().__init__()
        self._problem = Problem.load_file(name, Path(file))
        self.name, self.min_size = name, self._problem.min_size

    def take_instance(self, output: Files) -> Files:
        with _folder(output) as folder:
            with _about("instance", output):
                path = folder / "instance"
                instance = self.call(self._problem.instance_cls, "decode", path, self.size, Role.generator)
                self.call(instance, "validate_instance")
            if instance.size > self.size:
                raise Rejected("Its instance is too large.", f"It has size {instance.size}, and may have {self.size}.")
            if self._problem.with_solution:
                with _about("certificate", output):
                    self.certificate = self._solution(folder, instance, Role.generator)
        self.instance = instance
        return self._encoded({"instance": instance}, Role.solver)

    def take_solution(self, output: Files) -> None:
        with _folder(output) as folder, _about("solution", output):
            self.solution = self._solution(folder, self.instance, Role.solver)

    def rate(self, solution: Any) -> tuple[float, float]:
        named = {"generator_solution": self.certificate, "solver_solution": solution}
        named = named if self._problem.with_solution else {"solution": solution}
        if isnan(score := float(self.call(self._problem, "score", self.instance, **named))):
            raise Rejected("Its score is not a number.")
        return (max(0.0, min(1.0, score)),) * 2

    def history(self) -> Files:
        parts = {"instance": self.instance, "generator_solution": self.certificate, "solver_solution": self.solution}
        parts = {name: part for name, part in parts.items() if part is not None}
        return {f"{role}/{path}": data for role in Role for path, data in self._encoded(parts, role).items()}

    def _solution(self, folder: Path, instance: Any, role: Role) -> Any:
        solution = self.call(self._problem.solution_cls, "decode", folder / "solution", self.size, role, instance)
        self.call(solution, "validate_solution", instance, role)
        return solution

    def _encoded(self, parts: Mapping[str, Any], role: Role) -> Files:
        with _folder({}) as folder:
            for name, part in parts.items():
                self.call(part, "encode", folder / name, role)
            return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextmanager
def _folder(files: Files) -> Iterator[Path]:
    with TemporaryDirectory() as name:
        for path, data in files.items():
            Path(name, path).parent.mkdir(parents=True, exist_ok=True)
            Path(name, path).write_bytes(data)
        yield Path(name)


@contextmanager
def _about(what: str, output: Files) -> Iterator[None]:
    stem = "instance" if what == "instance" else "solution"
    try:
        yield
    except AlgobattleBaseException as error:
        if not any(path.startswith(stem) for path in output):
            raise Rejected(f"It left no /output/{stem}.json, as a plain file.") from None
        # The first line is only a count of pydantic's, and each third one a link to its manual.
        detail = [line for line in str(error.detail or "").splitlines()[:20] if "errors.pydantic.dev" not in line]
        raise Rejected(f"Its {what} is not valid.", error.message, *detail) from None
