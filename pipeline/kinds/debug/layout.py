"""Reads a debug challenge's folder: its harness, its two versions and its tests."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator

from pipeline import wording
from pipeline.kinds.protocol import ChallengeSettings, Surroundings
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree
from pipeline.parsing.leftovers import is_leftover
from pipeline.parsing.settings import Number, Settings, read_json, validate

_COMPILE_GOAL = re.compile(r"^(?:[^\s:#=][^:#=\n]* )?compile(?: [^:#=\n]*)?:(?!=)", re.MULTILINE)
_DIFF_LINE = re.compile(r"^[^#\n]*?(?<![\w.$/-])diff((?:[ \t]+-[\w=-]+)*)[ \t]", re.MULTILINE)
# The options of diff that change what is equal, other than -b.
_OTHER_COMPARISON = re.compile(r"-[a-zA-Z]*[iwBZEI][a-zA-Z]*|--ignore-.*|--strip-trailing-cr")
# A file in an input that is a folder, or a companion such as NAME.orig: these are data, whatever they are called.
_TEST_DATA = re.compile(r"(PUBLIC|PRIVATE)/tests/([^/]+\.in/.+|[^/.]+\.(orig|rej|bak))")
_BUG_JSON = {"title": "title", "description": "description", "language": "language", "score_bonus": "points"}
_BOOSTS = {"o2boost": "oxygen", "zboost": "energy"}


def _probes(value: object) -> object:
    if value != "all" and (type(value) is not int or value < 1):
        raise ValueError('should be a whole number from 1 up, or "all"')
    return value


class _BugFile(Settings):
    """The keys of bug.json that we read."""

    title: str | None = None
    description: str | None = None
    language: str | None = None
    score_bonus: Number | None = None
    o2boost: Number | None = None
    zboost: Number | None = None


class DebugSettings(ChallengeSettings):
    """The settings in a debug challenge's challenge.toml."""

    # How many private tests each round draws.
    probes: Annotated[int | Literal["all"], BeforeValidator(_probes)] = 1
    build: str | None = None
    run: str | None = None

    def drawn_tests(self) -> int:
        return 0 if self.probes == "all" else self.probes

    def in_contest(self, contest: Surroundings) -> Self:
        """Makes probes = "all" the default where one round gives the mark, which must not depend on a draw."""
        is_given = contest.adds_up_rounds or "probes" in self.model_fields_set
        return self if is_given else self.model_copy(update={"probes": "all"})


@dataclass(frozen=True)
class Case:
    name: str
    # The input and its companions, by path in the work folder.
    given: Tree
    expected: File

    @property
    def input_id(self) -> str:
        """A hash that is equal for two tests with the same input, whatever their names."""
        start = len(f"tests/{self.name}")
        return Tree({path[start:]: File(file.id, 0, file.pieces) for path, file in self.given.items()}).id


@dataclass(frozen=True)
class Layout:
    """The files of a debug challenge, by their roles."""

    # All of PUBLIC/. The other fields hold no leftovers.
    public_files: Tree
    # All that an entry is built and run with: the public files, less sources, tests and prose.
    harness: Tree
    bugged: Tree
    fixed: Tree
    public: tuple[Case, ...]
    private: tuple[Case, ...]
    has_compile_goal: bool
    ignores_spacing: bool

    def entry_in(self, source: Tree, single_file: bool) -> Tree:
        """Returns the entry in a folder or in its src/, or else the bugged sources with one file in its place."""
        paths = list(self.bugged)
        if single_file:
            [(name, file)] = source.items()
            same = paths if len(paths) == 1 else [path for path in paths if posixpath.basename(path) == name]
            if len(same) != 1:
                raise BadInput(f"{name} must have the name of one of {wording.some(paths, 8)}. Or give the src folder.")
            return self.bugged | {same[0]: file}
        entry = source.where(lambda path: path.startswith("src/")) or source.at("src")
        if not entry.keys() & self.bugged.keys():
            raise BadInput(f"That folder has none of the sources: {wording.some(paths)}.")
        return entry


def recognises(files: Tree) -> bool:
    return any(path.startswith(("PUBLIC/", "PRIVATE/")) for path in files)


def manifests(files: Tree) -> Mapping[str, Mapping[str, Any]]:
    if "bug.json" not in files:
        return {}
    bug = read_json(files["bug.json"].read(), "bug.json")
    if not isinstance(bug, dict):
        raise BadInput('bug.json should hold one object, such as {"title": "Cooling"}.')
    # Other keys are the format's own, or the author's. One that looks like ours is a typo.
    known = list(_BugFile.model_fields)
    ours = {
        key: value for key, value in bug.items() if value is not None and get_close_matches(key.lower(), known, 1, 0.8)
    }
    read = validate(_BugFile, ours, lambda _: "bug.json")
    values = {name: value for key, name in _BUG_JSON.items() if (value := getattr(read, key)) is not None}
    if boosts := {name: value for key, name in _BOOSTS.items() if (value := getattr(read, key)) is not None}:
        values["produces"] = boosts
    return {"bug.json": values}


def read_layout(files: Tree, settings: DebugSettings) -> Layout:
    if script := files.get("PUBLIC/tests.sh"):
        # An author on Windows cannot set the bit.
        files |= {"PUBLIC/tests.sh": replace(script, executable=True)}
    # An entry could read a leftover beside it, such as NAME.res~ or a backup of the fixed program.
    kept = files.where(lambda path: not is_leftover(path) or bool(_TEST_DATA.fullmatch(path)))
    public, private = kept.under("PUBLIC"), kept.under("PRIVATE")
    problems = Problems()
    for side, what in (("PUBLIC", "with the bugs"), ("PRIVATE", "without the bugs")):
        if not files.under(f"{side}/src"):
            problems.append(f"{side}/src/ is missing or empty. Put there the program {what}.")
    if "tests.sh" not in public and not settings.run:
        problems.append("PUBLIC/tests.sh is missing. Add it, or give a `run` command in challenge.toml.")
    ignores_spacing = False
    with problems.gather():
        ignores_spacing = _ignores_spacing(files)
    public_tests = _group(public.under("tests"), "PUBLIC", problems)
    private_tests = _group(private.under("tests"), "PRIVATE", problems)
    problems.raise_any()

    # A kind of companion that no public test has, such as NAME.key, may give the answer away.
    shared = {_companion(rest) for parts in public_tests.values() for rest in parts} - {".res"} | {".in"}
    not_harness = {f"tests/{name}{rest}" for name, parts in public_tests.items() for rest in parts}
    not_harness |= {"README.md", ".gitignore"}

    def cases(tests: dict[str, dict[str, File]]) -> Iterator[Case]:
        for name in sorted(tests, key=wording.natural):
            given = {f"tests/{name}{rest}": file for rest, file in tests[name].items() if _companion(rest) in shared}
            yield Case(name, Tree(given), tests[name][".res"])

    return Layout(
        public_files=files.under("PUBLIC"),
        harness=public.where(lambda path: path not in not_harness and not path.startswith(("src/", "out/"))),
        bugged=public.where(lambda path: path.startswith("src/")),
        fixed=private.where(lambda path: path.startswith("src/")),
        public=tuple(cases(public_tests)),
        private=tuple(cases(private_tests)),
        has_compile_goal="Makefile" in public and bool(_COMPILE_GOAL.search(public["Makefile"].text())),
        ignores_spacing=ignores_spacing,
    )


def _group(tests: Tree, side: str, problems: Problems) -> dict[str, dict[str, File]]:
    """Returns each test's files, by what follows the test's name in their paths."""
    tops = {path.partition("/")[0] for path in tests}
    inputs, answers = ({top.removesuffix(end) for top in tops if top.endswith(end)} for end in (".in", ".res"))
    unanswered = [f"{name}.in" for name in inputs if f"{name}.res" not in tests]
    for missing, lone in ((".res", unanswered), (".in", [f"{name}.res" for name in answers - inputs])):
        if lone:
            names = wording.some(sorted(lone))
            problems.append(f"{side}/tests/ has no {missing} file for {names}. Add it, and do not let git ignore it.")
    if not inputs:
        problems.append(f"{side}/tests/ has no tests. Each is a pair, NAME.in and NAME.res.")
    groups: dict[str, dict[str, File]] = defaultdict(dict)
    for path, file in tests.items():
        name = path.partition("/")[0]
        while (name := name.rpartition(".")[0]) and name not in inputs:
            pass
        if name:
            groups[name][path[len(name) :]] = file
    return groups


def _companion(rest: str) -> str:
    return rest.partition("/")[0]


def _ignores_spacing(files: Tree) -> bool:
    """Tells whether tests.sh compares with `diff -b`. The private script is the one that counts."""
    for path in ("PRIVATE/tests.sh", "PUBLIC/tests.sh"):
        if path in files and (lines := _DIFF_LINE.findall(files[path].text())):
            options = set(" ".join(lines).replace("--ignore-space-change", "-b").split())
            if other := sorted(filter(_OTHER_COMPARISON.fullmatch, options)):
                raise BadInput(f"{path} compares with `diff {other[0]}`. Use plain `diff`, or `diff -b`.")
            return any(re.fullmatch(r"-[a-zA-Z]*b[a-zA-Z0-9]*", option) for option in options)
    return False
