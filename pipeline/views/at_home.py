"""What each team's repository says of building and running entries on the team's own computer."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pipeline.model.files import File, Tree
from pipeline.model.guides import Guide, are_few
from pipeline.model.team_clones import GRADING

_SCRIPT = "versions.sh"
_INTRODUCTION = f"""\
## On your own computer

The server judges with the versions below. **With another version, a correct program can fail at home, and a wrong one
can pass.** This compares yours with them:

    sh {_SCRIPT}

Type the build and run commands in the challenge's folder, and commit nothing that they make. On Windows, use WSL, or
Git Bash with the programs installed. On Linux with gitdome installed, `dome grade FOLDER` runs the public tests in the
server's own way, or says why it cannot.
"""
_ENVIRONMENT = """\
The server pins {pins}. To get the same with conda or mamba, type at the top of the repository:

    conda env create --file {path} --name {name}
    conda activate {name}
"""


def section(guides: Mapping[str, Guide]) -> str:
    """Returns the README's section. Challenges that are built and run alike share a part of it."""
    alike: dict[Guide, list[str]] = {}
    for name, guide in guides.items():
        alike.setdefault(replace(guide, grading=""), []).append(name)
    paths = _environment_paths(guides)
    parts = ["\n".join(_part(guide, names, paths.get(_environment(guide)))) for guide, names in alike.items()]
    return "\n".join([_INTRODUCTION, *parts, ""]) if parts else ""


def files(guides: Mapping[str, Guide]) -> Tree:
    """Returns the files that go with that section."""
    if not guides:
        return Tree()
    texts = {path: text for text, path in _environment_paths(guides).items()}
    texts[GRADING] = (
        "{\n" + ",\n".join(f"{json.dumps(name)}: {each.grading}" for name, each in guides.items()) + "\n}\n"
    )
    script = Path(__file__).with_name(_SCRIPT).read_text("utf-8")
    texts[_SCRIPT] = script.replace("@CHALLENGES@", "\n".join(_comparisons(guides)))
    return Tree({path: File.of(text.encode()) for path, text in texts.items()})


def _part(guide: Guide, names: list[str], environment: str | None) -> Iterator[str]:
    yield f"### {', '.join(names)}\n"
    if guide.versions:
        yield "| Type | On the server, it prints |\n|---|---|"
        yield from (f"| {_cell(each.command)} | {_cell(each.printed)} |" for each in guide.versions)
        yield ""
    if environment:
        yield _ENVIRONMENT.format(
            pins=f"`{' '.join([*guide.packages, *guide.pip])}`", path=environment, name=f"contest-{names[0]}"
        )
    if guide.commands:
        yield "```sh"
        yield from (f"# {purpose}\n{command}" for purpose, command in guide.commands)
        yield "```\n"
    yield from (f"{remark}\n" for remark in guide.remarks)


def _cell(text: str) -> str:
    return "`" + text.replace("`", "'").replace("|", "\\|") + "`"


def _environment(guide: Guide) -> str:
    """Returns the text of a guide's environment.yml, or nothing if it has no pins."""
    if not guide.packages:
        return ""
    lines = ["name: contest", "channels:", "  - conda-forge", "  - nodefaults", "dependencies:"]
    lines += (f"  - {json.dumps(package)}" for package in guide.packages)
    if guide.pip:
        lines += ["  - pip", "  - pip:", *(f"      - {json.dumps(requirement)}" for requirement in guide.pip)]
    return "\n".join([*lines, ""])


def _environment_paths(guides: Mapping[str, Guide]) -> dict[str, str]:
    """Returns the path of each environment, by its text. Of several, each is named for its first challenge.

    None lies in a challenge's folder, where it would be a part of the entry.
    """
    paths: dict[str, str] = {}
    for name, guide in guides.items():
        if text := _environment(guide):
            paths.setdefault(text, f"environment-{name}.yml")
    return dict.fromkeys(paths, "environment.yml") if len(paths) == 1 else paths


def _comparisons(guides: Mapping[str, Guide]) -> Iterator[str]:
    for name, guide in guides.items():
        if guide.versions:
            need = "needed" if are_few(guide.versions) else "optional"
            yield f'if [ "${{wanted:-{name}}}" = {name} ]; then'
            yield from (f"    compare {shlex.join([each.command, each.number, need])}" for each in guide.versions)
            yield "fi"
