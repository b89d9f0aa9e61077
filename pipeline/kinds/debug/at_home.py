"""How a team runs a debug challenge's public tests on its own computer."""

import shlex
from dataclasses import replace
from fractions import Fraction

from pipeline.kinds.at_home import AtHome, version_commands_in
from pipeline.kinds.debug.layout import DebugSettings, Layout, read_layout
from pipeline.kinds.debug.suite import Suite
from pipeline.kinds.jobs import Runner
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade
from pipeline.sandbox.toolchains import toolchain


class CloneSettings(DebugSettings):
    """What a team's clone is told, since its own files cannot tell it."""

    # The names at the top of the folder as it was handed out. Any other may be left from a build, and fool `make`.
    given: tuple[str, ...] = ()
    ignores_spacing: bool = False


def at_home(layout: Layout, settings: DebugSettings) -> AtHome:
    case = layout.public[0]
    given, expected, output = map(
        shlex.quote, (f"tests/{case.name}.in", f"tests/{case.name}.res", f"out/{case.name}.out")
    )
    run = f"./tests.sh {shlex.quote(case.name)}"
    if settings.run:
        stdin = f" < {given}" if f"tests/{case.name}.in" in case.given else ""
        run = f"sh -c {shlex.quote(settings.run)} run {given}{stdin} > {output}"
    build = settings.build or ("make compile" if layout.has_compile_goal else "")
    commands = (
        *([("Build", build)] if build else []),
        (f"Run the test {case.name}", f"mkdir -p out && {run}"),
        ("Compare its output", f"diff {'-b ' if layout.ignores_spacing else ''}{expected} {output}"),
        *([("Run all the tests", "make check")] if _has_check_goal(layout.harness) else []),
    )
    return AtHome(
        version_commands_in(Suite(layout, settings).scripts().values(), toolchain(settings.pinned)),
        commands,
        settings={
            "build": settings.build,
            "run": settings.run,
            "ignores_spacing": layout.ignores_spacing,
            "given": sorted({path.partition("/")[0] for path in layout.public_files}),
        },
    )


def _has_check_goal(harness: Tree) -> bool:
    return "Makefile" in harness and "\ncheck:" in f"\n{harness['Makefile'].text()}"


def _layout_of_clone(folder: Tree, settings: CloneSettings) -> Layout:
    """Returns a team's copy of the folder as a challenge that has nothing private."""
    folder = folder.where(lambda path: path.partition("/")[0] in settings.given)
    try:
        layout = read_layout(folder.at("PUBLIC") | folder.at("PRIVATE"), settings)
    except BadInput as error:
        problems = (line.replace("PUBLIC/", "") for line in error.problems if "PRIVATE/" not in line)
        raise BadInput(*problems) from None
    return replace(layout, ignores_spacing=settings.ignores_spacing)


async def grade_in_clone(folder: Tree, source: Tree, settings: CloneSettings, run: Runner) -> Grade:
    layout = _layout_of_clone(folder, settings)
    suite = Suite(layout, settings)
    trial = await suite.trial(layout.entry_in(source, len(source) == 1), layout.public, run)
    return Grade(trial.verdict, Fraction(0), Fraction(0), trial.tests, () if trial.tests else trial.notes)
