"""Reads the lines of domjudge-problem.ini, which DOMjudge adds to an ICPC package."""

import re

from pipeline.model.files import Tree

INI = "domjudge-problem.ini"
INI_SETTING = re.compile(r"""^[ \t\xa0]*([\w-]+)[ \t\xa0]*=[ \t\xa0]*(?:"([^"]*)"|'([^']*)'|([^;\n]*))""", re.MULTILINE)


def ini_text(files: Tree) -> str:
    return "\n".join(files[INI].read().decode("utf-8-sig", errors="replace").splitlines()) if INI in files else ""


def ini_settings(files: Tree) -> dict[str, str]:
    return {key: "".join(values).strip() for key, *values in INI_SETTING.findall(ini_text(files))}
