"""Runs the visible tests in a team's clone, where there is no reference to say which of them count."""

from fractions import Fraction

from pipeline.kinds.jobs import Runner
from pipeline.kinds.suite.framework import Project
from pipeline.kinds.suite.frameworks import framework_of
from pipeline.kinds.suite.layout import sources_in, visible_side
from pipeline.kinds.suite.settings import SuiteSettings
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.model.outcomes import Grade, Verdict, first_failure


async def grade_in_clone(folder: Tree, source: Tree, settings: SuiteSettings, run: Runner) -> Grade:
    sources = sources_in(source, settings.sources) or source.at(settings.sources[0].strip("/"))
    framework = framework_of(settings, sources)
    side = visible_side(folder, sources_in(folder, settings.sources).where(framework.reads))
    results = await framework.run(Project(sources.where(framework.reads), side.given, side.tests), None, run)
    if results.failure:
        return Grade(Verdict.BUILD_ERROR, Fraction(0), Fraction(0), (), results.failure)
    if not results.tests:
        raise BadInput("This challenge has no visible tests.")
    verdict = first_failure(test.verdict for test in results.tests)
    return Grade(verdict, Fraction(0), Fraction(0), results.tests)
