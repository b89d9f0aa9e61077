"""Reads JUnit XML, which an entry may have written."""

import re
from collections.abc import Iterable
from xml.etree import ElementTree

from pipeline import wording
from pipeline.kinds.suite.framework import SKIPPED, notes_of
from pipeline.model.outcomes import CaseResult, Verdict

_LONGEST_NAME = 300


def read_reports(reports: Iterable[bytes]) -> dict[str, CaseResult]:
    """Returns the tests of the reports that can be read, by name. Tests with one name are one, which each must pass."""
    found: dict[str, CaseResult] = {}
    for report in reports:
        for test in map(_result, _cases(report)):
            if test.name not in found or found[test.name].verdict is Verdict.ACCEPTED:
                found[test.name] = test
    return found


def _cases(report: bytes) -> Iterable[ElementTree.Element]:
    # Entities can make a small file huge, and no framework declares any. UTF-16 would hide them from this search.
    if b"<!ENTITY" in report.replace(b"\0", b""):
        return ()
    try:
        # Some tools put their cases straight under <testsuites>, and some nest their suites.
        return ElementTree.fromstring(report).iter("testcase")
    except (ElementTree.ParseError, LookupError, ValueError):
        return ()


def _result(case: ElementTree.Element) -> CaseResult:
    name = wording.clip(f"{case.get('classname', '')}::{case.get('name', '')}", _LONGEST_NAME)
    seconds = float(time) if re.fullmatch(r"\d{1,6}(\.\d{1,20})?", time := case.get("time", "")) else 0.0
    for child in case:
        if child.tag in ("failure", "error"):
            return CaseResult(name, Verdict.WRONG_ANSWER, seconds, notes_of(child.get("message") or child.text or ""))
    if case.find("skipped") is not None or case.get("status") in ("notrun", "skipped", "disabled"):
        return CaseResult(name, Verdict.WRONG_ANSWER, seconds, (SKIPPED,))
    return CaseResult(name, Verdict.ACCEPTED, seconds)
