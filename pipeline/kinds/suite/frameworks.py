"""Every test framework, by its name in challenge.toml."""

from collections.abc import Callable

from pipeline.kinds.suite.command import AnyCommand
from pipeline.kinds.suite.framework import Framework
from pipeline.kinds.suite.junit.framework import Junit
from pipeline.kinds.suite.python.framework import Pytest
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree

FRAMEWORKS: dict[str, Callable[[SuiteSettings, Tree], Framework]] = {
    "pytest": Pytest,
    "junit": Junit,
    "command": AnyCommand,
}


def framework_of(settings: SuiteSettings, reference: Tree) -> Framework:
    name = settings.framework or ("command" if settings.run else "pytest")
    if name not in FRAMEWORKS:
        raise BadInput(
            f'challenge.toml: framework is "{name}", and should be one of: {", ".join(FRAMEWORKS)}. '
            'With "command", any that writes JUnit XML will do.'
        )
    if name != "command" and (
        unused := [key for key in ("build", "run", "run_one", "report") if getattr(settings, key)]
    ):
        raise BadInput(f'challenge.toml: {unused[0]} goes only with framework = "command". Remove it.')
    return FRAMEWORKS[name](settings, reference)
