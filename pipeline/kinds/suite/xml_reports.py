"""Reads JUnit XML, which an entry may have written."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree
from xml.parsers import expat

from pipeline import wording
from pipeline.kinds.suite.framework import SKIPPED, notes_of
from pipeline.model.outcomes import CaseResult, Verdict

_LONGEST_NAME = 300
# Reports are read outside the sandbox, where each tag takes time and memory.
_MOST_TAGS = 200_000


def read_reports(reports: Sequence[bytes]) -> dict[str, CaseResult]:
    """Returns the tests of the reports that can be read, by name. Tests with one name are one, which each must pass."""
    found: dict[str, CaseResult] = {}
    if sum(report.count(b"<") for report in reports) > _MOST_TAGS:
        return found
    for report in reports:
        for test in map(_result, _cases(report)):
            if test.name not in found or found[test.name].verdict is Verdict.ACCEPTED:
                found[test.name] = test
    return found


def _cases(report: bytes) -> Iterable[ElementTree.Element]:
    # A namespace, an entity or an attribute's default can make a small file huge. This parser expands no namespace.
    parser, builder = expat.ParserCreate(), ElementTree.TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse
    try:
        parser.Parse(report, True)
    except (expat.ExpatError, LookupError, ValueError):
        return ()
    # Some tools put their cases straight under <testsuites>, and some nest their suites.
    return builder.close().iter("testcase")


def _refuse(*declaration: object) -> None:
    raise ValueError("No framework declares anything in its reports.")


def _result(case: ElementTree.Element) -> CaseResult:
    name = wording.clip(f"{case.get('classname', '')}::{case.get('name', '')}", _LONGEST_NAME)
    seconds = float(time) if re.fullmatch(r"\d{1,6}(\.\d{1,20})?", time := case.get("time", "")) else 0.0
    for child in case:
        if child.tag in ("failure", "error"):
            return CaseResult(name, Verdict.WRONG_ANSWER, seconds, notes_of(child.get("message") or child.text or ""))
    if case.find("skipped") is not None or case.get("status") in ("notrun", "skipped", "disabled"):
        return CaseResult(name, Verdict.WRONG_ANSWER, seconds, (SKIPPED,))
    return CaseResult(name, Verdict.ACCEPTED, seconds)
