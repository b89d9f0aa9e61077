"""Tells whether a problem's tests have yet to be generated, and by what. No generator is run."""

import re

from pipeline.importing.source import MAX_TEXT
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.parsing.settings import read_yaml_as_text

_RULES = "generators/generators.yaml"
_SCRIPT = re.compile(r"(data|generators)/gen\w*\.(sh|py)")
# In generators.yaml, a table with one of these keys is a test, and any other is a group.
_OF_A_TEST = {"copy", "generate", "in"}


def require_tests(files: Tree) -> bool:
    """Raises BadInput if a tool has yet to make hidden tests. Else returns whether the package has any."""
    secret = files.where(lambda path: path.startswith("data/secret/"))
    inputs = [path for path in secret if path.endswith(".in") and ".files/" not in path]
    if "data" in files or "data/secret" in files:
        return True  # It is a link, which the task kind follows.
    if _RULES in files and len(inputs) < max(wanted := _hidden_tests_in_rules(files), 1):
        state = f"Only {len(inputs)} of its {wanted} or more hidden tests are" if inputs else "Its hidden tests are not"
        raise BadInput(
            f"{state} generated. Run BAPCtools' `bt generate` in the problem's folder (`pipx install bapctools`), "
            "and import again."
        )
    if not secret and (script := next(filter(_SCRIPT.fullmatch, files), None)):
        raise BadInput(f"Its hidden tests are not generated. Run its {script}, and import again.")
    return bool(secret)


def _hidden_tests_in_rules(files: Tree) -> int:
    """Returns a lower bound, since one rule may make many tests."""
    if files[_RULES].link or files[_RULES].size > MAX_TEXT:
        return 0
    rules = read_yaml_as_text(files[_RULES].read(), _RULES)
    data = rules.get("data") if isinstance(rules, dict) else None
    groups = [data.get("secret")] if isinstance(data, dict) else []
    count = 0
    for group in groups:
        members = group.get("data") if isinstance(group, dict) else None
        for table in members if isinstance(members, list) else [members]:
            for rule in table.values() if isinstance(table, dict) else ():
                if isinstance(rule, dict) and _OF_A_TEST.isdisjoint(rule):
                    groups.append(rule)
                elif rule not in ("", "null", "~"):
                    count += 1
    return count
