"""Whatever is done to a battle's files, reading them gives a value or says what is wrong."""

from contextlib import suppress

import pytest
from hypothesis import given, settings

from pipeline.kinds.battle import dockerfile
from pipeline.kinds.programs import Unbuildable
from pipeline.model.files import File, Tree
from tests.properties.test_readers import EXAMPLES, damaged, problems_of
from tests.support.battles import classic, modern

PROJECT = """\
[match]
problem = "Double"
build_timeout = "00:10:00"
max_program_size = "50 MB"
strict_timeouts = true
generator = { timeout = 20.5, space = 4000000000, cpus = 1 }
solver = { timeout = 00:01:30, space = false }
[match.battle]
type = "Iterated"
rounds = 3
maximum_size = 500
minimum_score = 0.5
max_generator_errors = "unlimited"
scores = ["solver"]
[problem]
location = "problem.py"
dependencies = ["networkx>=3"]
[teams.a]
generator = "generator"
solver = "solver"
[project]
points = 100
"""
INI = "[run_parameters]\n# seconds\ntimeout_build = 600\ntimeout_solver = 0.5\nspace_solver: 2000\ncpus = 1\n"
OWN = 'bank = "9s"\nbudget = "1h"\napprox_ratio = 1.5\nlimits.solver_time = "2s"\nbases.node.toolchain = ["nodejs"]\n'
CASES = {"algobattle.toml": (PROJECT, modern()), "config.ini": (INI, classic()), "challenge.toml": (OWN, classic())}
DOCKERFILE = """\
FROM python:3 AS only
ENV A="b c" D=${A:-e} \\
    F='$g'
ENV H i
WORKDIR /app/$H
COPY *.py [a-z]* ./
COPY ["main.py", "${D:+j}"]
RUN ["sh", "-c", "true"]
ENTRYPOINT python main.py
CMD ["k"]
"""
for_damaged = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("name", CASES)
def test_a_damaged_config_gives_a_value_or_says_what_is_wrong(name):
    path, (text, task) = f"challenges/c/{name}", CASES[name]
    assert problems_of(path, text.encode(), task) == []

    @for_damaged
    @given(damaged(text))
    def read(content):
        assert all(isinstance(problem, str) and problem for problem in problems_of(path, content, task))

    read()


def words_of(content):
    """All that a build would hand to the sandbox."""
    files = Tree({"Dockerfile": File.of(content), "main.py": File.of(b"")})
    stage, words = dockerfile.Stage({}), []
    for each in dockerfile.parse(files):
        stage = stage.after(each)
        words += dict(stage.copies(each, files)) if each.name == "COPY" else each.argv() if each.name == "RUN" else ()
    return [*words, stage.folder, *stage.environment, *stage.environment.values(), *stage.entrypoint, *stage.command]


def test_a_damaged_dockerfile_gives_words_that_a_process_can_take_or_is_refused():
    assert "app/i/main.py" in words_of(DOCKERFILE.encode())

    @for_damaged
    @given(damaged(DOCKERFILE))
    def read(content):
        with suppress(Unbuildable):
            assert all(b"\0" not in word.encode() for word in words_of(content))

    read()
