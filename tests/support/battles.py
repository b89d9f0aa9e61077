"""Small tasks in both formats, and programs for them."""

import io
import zipfile

from pipeline import bundled

BALLAST = bundled.CHALLENGES / "ballast"

# The instance is a number, and a solution is any word. The shorter the better, but "wrong" is none.
CLASSIC = """\
import logging, os, time
from algobattle.parser import Parser
from algobattle.problem import Problem
from algobattle.verifier import Verifier

class Words(Parser):
    def split_into_instance_and_solution(self, rows):
        return [row for row in rows if row[0] in ("i", "hint")], [row for row in rows if row[0] == "s"]
    def parse_instance(self, rows, size):
        return rows
    def parse_solution(self, rows, size):
        return [row[1] for row in rows if row[0] == "s"]
    def postprocess_instance(self, rows, size):
        return [row for row in rows if row[0] != "hint"]

class Judge(Verifier):
    def verify_solution_against_instance(self, instance, solution, size, is_certificate):
        while solution == ["spin"]:
            pass
        if solution == ["wait"]:
            time.sleep(999)
        if solution == ["exit"]:
            os._exit(1)
        if solution == ["wrong"]:
            logging.warning("That is wrong.")
        return solution != ["wrong"] and {"raise": []}.get(solution[0], [True])[0]
    def calculate_approximation_ratio(self, instance, size, certificate, solution):
        assert "unrated" not in certificate + solution
        return len(solution[0]) / len(certificate[0])

class Short(Problem):
    name, n_start, parser, verifier, approximable = "Short", 4, Words(), Judge(), True
    def solver_memory_scaler(self, memory, size):
        return 20 if size == 77 else memory
"""

# The solver must double the number.
MODERN = """\
from algobattle.problem import InstanceModel, Problem, SolutionModel
from algobattle.util import ValidationError

class Instance(InstanceModel):
    number: int
    @property
    def size(self):
        return self.number

class Solution(SolutionModel[Instance]):
    double: int
    def validate_solution(self, instance, role):
        if self.double != 2 * instance.number:
            raise ValidationError("That is not the double.")

Problem(name="Double", min_size=2, instance_cls=Instance, solution_cls=Solution)
"""
GENERATES = "read n; echo i $n; echo hint ab; echo s ab"
WRITES = """n=$(cat /input/max_size.txt); cd /output
echo "{\\"number\\": $n}" > instance.json; echo "{\\"double\\": $((2 * n))}" > solution.json"""
DOUBLES = """echo "{\\"double\\": $((2 * $(tr -dc 0-9 < /input/instance.json)))}" > /output/solution.json"""


def program(folder, script, dockerfile='FROM python:3\nCOPY main.sh /\nCMD ["./main.sh"]\n'):
    return {f"{folder}/Dockerfile": dockerfile, f"{folder}/main.sh": f"#!/bin/sh\n{script}\n"}


def up_to(most):
    return f"read _ n; [ $n -le {most} ] && echo s ab"


def classic(settings=""):
    files = {"problem.py": CLASSIC, "verifier.py": "", "__init__.py": "from .problem import Short as Problem\n"}
    files |= {"README.md": "Be short.\n", "challenge.toml": settings, "tests/test_verifier.py": ""}
    return files | program("generator", GENERATES) | program("solver", "echo s ab")


def modern(config=""):
    files = {"problem.py": MODERN, "algobattle.toml": f'[match]\nproblem = "Double"\n{config}'}
    return files | program("generator", WRITES) | program("solver", DOUBLES)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return buffer.getvalue()
